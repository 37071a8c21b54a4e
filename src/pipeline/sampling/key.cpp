// What the host prepares for a draw's textures.
#include <algorithm>

#include "pipeline/sampling/filter.h"
#include "pipeline/sampling/sampler.h"

namespace tessera::pipeline {
namespace {

bool reachesBorder(Wrap wrap) { return wrap == Wrap::ClampToBorder || wrap == Wrap::Clamp; }

bool isFilterable(const SamplerMode& mode) {
    return !mode.format.isInteger() && mode.kind != TextureKind::Buffer && !isMultisample(mode.kind);
}

bool readsStencil(Format format) { return format.hasStencil() && format.isInteger(); }

Format sampledFormat(Format format) {
    if (readsStencil(format)) return {format.hasDepth() ? Channels::Rg : Channels::R, Packing::Bits32, Encoding::Uint};
    if (format.hasDepth()) format.channels = Channels::Depth;
    return format;
}

TexelBits borderTexel(const TextureBinding& binding) {
    if (!readsStencil(binding.mode.format)) return packTexel(sampledFormat(binding.mode.format), binding.border);
    const uint32_t stencil = std::min(binding.border[0], 0xffu);
    return {stencil, stencil};
}

// A NaN gives `low`.
float bound(float value, float low, float high) { return std::min(high, std::max(low, value)); }

}  // namespace

SamplerKey samplerKey(const TextureBinding& binding) {
    SamplerMode mode = binding.mode;
    if (mode.kind == TextureKind::None || (mode.kind != TextureKind::Buffer && binding.chain == nullptr))
        return {{.format = {.encoding = mode.format.isInteger() ? Encoding::Uint : Encoding::Unorm}}};

    mode.format = sampledFormat(mode.format);
    if (!isFilterable(mode)) {
        mode.minify = mode.magnify = Filter::Nearest;
        mode.mip = std::min(mode.mip, MipFilter::Nearest);
    }
    if (binding.chain == nullptr || binding.chain->levels().size() == 1) mode.mip = MipFilter::None;
    mode.compares = mode.compares && mode.format.hasDepth();
    if (!mode.compares) mode.compare = Compare::LessEqual;

    const bool planar = mode.kind == TextureKind::Plane || mode.kind == TextureKind::PlaneArray;
    const bool stretches = planar && mode.minify == Filter::Linear;
    mode.maxAnisotropy = stretches ? std::clamp<uint8_t>(mode.maxAnisotropy, 1, kMaxAnisotropy) : 1;

    mode.seamless = mode.seamless && isCube(mode.kind);
    const unsigned wrapped = mode.seamless ? 0 : sampling::dimensionsOf(mode.kind);
    std::fill(mode.wrap.begin() + wrapped, mode.wrap.end(), Wrap::ClampToEdge);
    return {mode, binding.chain != nullptr && binding.chain->levels().front()->isHuge(),
            readsStencil(binding.mode.format)};
}

TextureDescriptor describeTexture(const TextureBinding& binding) {
    TextureDescriptor descriptor;
    if (binding.chain == nullptr) return descriptor;
    descriptor.levels = binding.chain->memory();
    descriptor.lastLevel = static_cast<int32_t>(binding.chain->levels().size()) - 1;
    descriptor.samples = static_cast<int32_t>(binding.chain->levels().front()->shape().samples);
    descriptor.minLod = bound(binding.minLod, 0, kMaxLevels);
    descriptor.maxLod = bound(binding.maxLod, 0, kMaxLevels);
    descriptor.lodBias = binding.lodBias;
    if (std::any_of(binding.mode.wrap.begin(), binding.mode.wrap.end(), reachesBorder))
        descriptor.border = borderTexel(binding);
    return descriptor;
}

}  // namespace tessera::pipeline
