// Writes a queue's draws as protocol/draws.h describes them, and tells each pass what they use.
#pragma once

#include "devices/cuda/client/pass.h"
#include "devices/cuda/protocol/draws.h"
#include "pipeline/commands/encoder.h"

namespace tessera::cuda::client {

class DrawEncoder final : public pipeline::Encoder {
public:
    bool encode(pipeline::Pass& pass, const pipeline::DrawState& state, pipeline::Changes changes,
                const pipeline::DrawCall& call) override;

private:
    // Returns the parts that it has written.
    [[gnu::noinline]] uint32_t encodeState(const pipeline::DrawState& state, uint32_t parts,
                                           pipeline::PrimitiveKind kind);
    void encodeFramebuffer(const pipeline::Framebuffer& framebuffer);
    void encodeShaders(const pipeline::DrawState& state);
    void encodeCounting(const pipeline::DrawState& state);
    void encodeAttributes(const pipeline::DrawState& state, uint32_t slots);
    void encodeTexture(const pipeline::TextureBinding& binding);
    void encodeConstants(uint32_t block, const pipeline::ConstantBlock& constants);
    protocol::Range keep(const pipeline::BufferRange& range);

    Pass* pass_ = nullptr;
    pipeline::PrimitiveKind kind_ = pipeline::PrimitiveKind::Point;
    std::array<uint64_t, (pipeline::kMaxConstantBlocks + 63) / 64> usedBlocks_ = {};  // a bit each
    bool writesMemory_ = false;
    uint8_t sampledAttachments_ = 0;
};

}  // namespace tessera::cuda::client
