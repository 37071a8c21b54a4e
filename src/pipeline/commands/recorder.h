// Turns the client's draw state into a Draw. What has not changed is shared with the draw before.
#pragma once

#include "pipeline/commands/pass.h"

namespace tessera::pipeline {

class Stream;

class Recorder {
public:
    explicit Recorder(Stream& stream) : stream_(stream) {}

    // Returns false, with nothing added, if the draw cannot join what the pass has.
    bool record(Pass& pass, const DrawState& state, Changes changes, const DrawCall& call);
    // The next draw takes nothing from the last, or not these parts of its state.
    void forget() { lastState_ = nullptr; }
    void invalidate(uint32_t parts) { staleParts_ |= parts; }

private:
    [[gnu::noinline]] void recordState(const DrawState& state, Changes changes, PrimitiveKind kind);
    void recordShaders(const DrawState& state);
    void recordRaster(const DrawState& state);
    void recordCounting(const DrawState& state);
    void recordAttributes(const DrawState& state);
    AttributeStream recordStream(const VertexAttribute& attribute);
    void recordTextures(const DrawState& state, size_t stage);
    void findProgram();
    void recordConstants(const DrawState& state, uint64_t changedBlocks);
    ConstantView viewOf(const ConstantBlock& block, size_t extent);
    void recordCall(const DrawCall& call);

    // Notes whether the variant changes.
    template <class T>
    void specialize(T& part, const T& value);
    template <class T>
    void specialize(std::vector<T>& parts, size_t count);

    Stream& stream_;
    Pass* pass_ = nullptr;
    const DrawState* lastState_ = nullptr;
    uint32_t staleParts_ = 0;
    Draw draw_;
    uint32_t shaderAttributes_ = 0;  // a bit for each slot
    uint8_t sampledAttachments_ = 0;

    Variant variant_;
    bool variantChanged_ = true;
    const Program* program_ = nullptr;  // which the pass keeps

    // The latest copy of each block, and how many bytes of it are readable.
    struct KnownBlock {
        ConstantView view;
        size_t extent;
    };
    std::array<KnownBlock, kMaxConstantBlocks> blocks_ = {};
    uint64_t staleBlocks_ = 0;
};

}  // namespace tessera::pipeline
