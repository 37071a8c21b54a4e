// Turns the client's draw state into a Draw. What has not changed is shared with the draw before.
#pragma once

#include "pipeline/commands/encoder.h"
#include "pipeline/commands/recorded_pass.h"

namespace tessera::pipeline {

class Stream;

// For passes that are RecordedPasses.
class Recorder final : public Encoder {
public:
    // Without a stream, every earlier command has run.
    explicit Recorder(Stream* stream) : stream_(stream) {}

    bool encode(Pass& pass, const DrawState& state, Changes changes, const DrawCall& call) override;

private:
    [[gnu::noinline]] void recordState(const DrawState& state, Changes changes, PrimitiveKind kind);
    void recordShaders(const DrawState& state);
    void recordRaster(const DrawState& state);
    void recordCounting(const DrawState& state);
    void recordAttributes(const DrawState& state);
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

    Stream* stream_;
    RecordedPass* pass_ = nullptr;
    const std::byte* zeros_ = nullptr;  // on the device, and enough for any vertex attribute
    Draw draw_;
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
    std::array<uint64_t, (kMaxConstantBlocks + 63) / 64> staleBlocks_ = {};
};

}  // namespace tessera::pipeline
