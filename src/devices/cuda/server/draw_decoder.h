// Rebuilds a client's DrawState from the draws of one pass, checking each part as it comes. The server then records the
// draws as any device does, so all that kernels read follows from checked state by the pipeline's own code.
#pragma once

#include <optional>

#include "devices/cuda/protocol/draws.h"
#include "devices/cuda/server/objects.h"

namespace tessera::cuda::server {

class DrawDecoder {
public:
    DrawDecoder(Objects& objects, protocol::Unpacker& body) : objects_(objects), body_(body) {}

    pipeline::PlaneClear readLoad();
    // Returns what has changed.
    pipeline::Changes readDraw();

    const pipeline::DrawState& state() const { return state_; }
    const pipeline::DrawCall& call() const { return call_; }
    // A dispatch, or a draw that writes buffers or images.
    bool needsOwnPass() const { return shadersNeedOwnPass_ || state_.capture.vertices != nullptr; }

private:
    pipeline::Attachment attachmentOf(const protocol::Attachment& attachment);
    pipeline::BufferRange rangeOf(const protocol::Range& range);
    pipeline::Counter* counterOf(Handle handle);
    void readFramebuffer();
    void readShaders();
    void readRaster();
    void readCounting();
    void readAttributes();
    void readTexture(pipeline::TextureBinding& binding);
    void readChain(uint32_t levels, pipeline::LayerRange layers);
    uint64_t readConstantBlock();

    Objects& objects_;
    protocol::Unpacker& body_;
    pipeline::DrawState state_;
    pipeline::DrawCall call_;
    bool shadersNeedOwnPass_ = false, mayHaveMisalignedUniforms_ = false;

    // What the state points to.
    std::array<std::optional<pipeline::Buffer>, pipeline::kMaxAttributes> arrays_;
    std::vector<std::shared_ptr<pipeline::MipChain>> chains_;
    std::vector<pipeline::CapturedComponent> captured_;
};

}  // namespace tessera::cuda::server
