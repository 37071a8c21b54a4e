// Adds a queue's draws to its passes, in the form that the device takes. It writes down only what has changed.
#pragma once

#include "pipeline/commands/pass.h"

namespace tessera::pipeline {

class Encoder {
public:
    virtual ~Encoder() = default;

    // Returns false, with nothing added, if the draw cannot join what the pass has.
    virtual bool encode(Pass& pass, const DrawState& state, Changes changes, const DrawCall& call) = 0;
    // The next draw takes nothing from the last, or not these parts of its state.
    void forget() { lastState_ = nullptr; }
    void invalidate(uint32_t parts) { staleParts_ |= parts; }

protected:
    // Adds to the changes all that the pass has not been told, and returns whether it can draw to the framebuffer.
    // Unless endDraw() follows, the next draw starts afresh.
    bool beginDraw(Pass& pass, const DrawState& state, Changes& changes) {
        changes.parts |= std::exchange(staleParts_, 0);
        if (std::exchange(lastState_, nullptr) != &state || !pass.hasFramebuffer()) changes = {};
        if ((changes.parts & Changes::kFramebuffer) == 0) return true;
        if (!pass.canDrawTo(state.framebuffer)) return false;
        if (!pass.hasFramebuffer()) pass.setFramebuffer(state.framebuffer);
        return true;
    }
    void endDraw(const DrawState& state) { lastState_ = &state; }

    // Of what reaches the rasteriser.
    static PrimitiveKind rasterizedKind(const DrawState& state, const DrawCall& call) {
        const Shader* geometry = state.shaders[static_cast<size_t>(Stage::Geometry)];
        return kindOf(geometry != nullptr ? geometry->source().layout.outputTopology : call.topology);
    }

private:
    const DrawState* lastState_ = nullptr;
    uint32_t staleParts_ = 0;
};

}  // namespace tessera::pipeline
