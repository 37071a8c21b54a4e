// Texture sampling as IR.
#pragma once

#include "ir/shader_ops.h"
#include "pipeline/state.h"

namespace tessera::pipeline {

constexpr float kMaxLodBias = 16;
constexpr unsigned kMaxAnisotropy = 16;

// All that generated code is specialised on. Bytes alone, and equal whenever the code would be.
struct SamplerKey {
    SamplerMode mode;
    bool isHuge = false;        // as Image::isHuge(), of the first level
    bool readsStencil = false;  // the low byte of the last channel
};

// What generated code reads while it runs.
struct TextureDescriptor {
    const ImageMemory* levels = nullptr;
    const std::byte* texels = nullptr;  // these two are a buffer texture's, and the device sets them.
    int32_t texelCount = 0;             // 16 bytes at `texels` are readable even if the count is zero
    int32_t lastLevel = 0, samples = 0;
    float minLod = 0, maxLod = 0, lodBias = 0;  // the limits are not negative
    TexelBits border = {};
};

// Both run for every draw whose textures changed.
SamplerKey samplerKey(const TextureBinding& binding);
TextureDescriptor describeTexture(const TextureBinding& binding);

// The other operations ask only about sizes and counts.
constexpr bool readsTexels(ir::TextureOp op) {
    using enum ir::TextureOp;
    return op != Size && op != Levels && op != Samples && op != QueryLod;
}

// What is known of a vector's lookup. It changes no result.
enum class Locality : uint8_t {
    Unknown,
    Block,         // of 4 by 4 pixels, whose texels are often close enough to be read without gathers
    FirstOfBlock,  // and no earlier lookup of the shader has prefetched this texture for the blocks that follow
};

// `descriptor` may be read at any time. Only fragments have the neighbours that implicit derivatives need.
ir::Word4 accessTexture(const SamplerKey& key, ir::Pointer descriptor, const ir::TextureRequest& request, Stage stage,
                        Locality locality);

// Calls `visit` for each texel that a fragment's lookup in a flat texture of one level would read. The column or row
// may lie one past the end.
void visitTexels(const SamplerKey& key, ir::Pointer descriptor, const ir::TextureRequest& request,
                 FunctionRef<void(ir::Int x, ir::Int y)> visit);

}  // namespace tessera::pipeline
