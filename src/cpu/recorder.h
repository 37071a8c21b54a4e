// Turns the client's draw state into a Draw. What has not changed is shared with the draw before.
#pragma once

#include "cpu/pass.h"

namespace tessera::cpu {

class Recorder {
public:
    Recorder(Pass& pass, const uint32_t& cancelled) : pass_(pass) { draw_.bindings.cancelled = &cancelled; }

    // Returns false, with nothing added, if the draw cannot join those that the pass has.
    bool record(const pipeline::DrawState& state, pipeline::Changes changes, const pipeline::DrawCall& call);
    // The next draw takes nothing from the last.
    void forget() { lastState_ = nullptr; }

private:
    void recordShaders(const pipeline::DrawState& state);
    void recordRaster(const pipeline::DrawState& state);
    void recordCounting(const pipeline::DrawState& state);
    void recordAttributes(const pipeline::DrawState& state);
    void recordTextures(const pipeline::DrawState& state, size_t stage);
    void findProgram();
    void recordConstants(const pipeline::DrawState& state, uint64_t changedBlocks);
    pipeline::ConstantView viewOf(const pipeline::ConstantBlock& block, size_t extent);
    void recordCall(const pipeline::DrawCall& call);

    // Notes whether the variant changes.
    template <class T>
    void specialize(T& part, const T& value);
    template <class T>
    void specialize(std::vector<T>& parts, size_t count);

    Pass& pass_;
    const pipeline::DrawState* lastState_ = nullptr;
    Draw draw_;
    pipeline::PrimitiveKind kind_ = pipeline::PrimitiveKind::Point;
    uint32_t shaderAttributes_ = 0;  // a bit for each slot
    uint8_t sampledAttachments_ = 0;

    pipeline::Variant variant_;
    bool variantChanged_ = true;
    std::shared_ptr<const Program> program_;

    // The latest copy of each block, and how many bytes of it are readable.
    struct KnownBlock {
        pipeline::ConstantView view;
        size_t extent;
    };
    std::array<KnownBlock, pipeline::kMaxConstantBlocks> blocks_ = {};
    uint64_t staleBlocks_ = 0;
};

}  // namespace tessera::cpu
