// Turns the textures and samplers on the units into a draw's texture bindings.
#include <algorithm>

#include "gl/buffer/buffer.h"
#include "gl/hooks.h"
#include "gl/state/render_state.h"
#include "gl/texture/borders.h"
#include "gl/texture/decoding.h"
#include "gl/texture/targets.h"
#include "gl/texture/units.h"
#include "pipeline/sampling/sampler.h"

namespace tessera::gl {
namespace {

using pipeline::Swizzle;
using Swizzles = std::array<Swizzle, 4>;

const SamplerParameters& samplerFor(const TextureUnit& unit, const Texture& texture) {
    return unit.sampler ? unit.sampler->parameters : texture.parameters().sampler;
}

// OES_depth_texture's unsized formats read as luminance.
GLenum depthModeOf(const Context& context, const Texture& texture, const StoredImage& image, const TextureUse& use) {
    if (context.isEs() && !image.isSized()) return GL_LUMINANCE;
    const GLenum mode = texture.parameters().depthMode;
    return mode == GL_ALPHA && use.scalarComparison ? GL_INTENSITY : mode;
}

// The sampler gives depth as (d, 0, 0, 1).
Swizzles throughDepthMode(Swizzles swizzles, GLenum depthMode) {
    const bool inColor = depthMode == GL_LUMINANCE || depthMode == GL_INTENSITY;
    const Swizzles channels = {depthMode == GL_ALPHA ? Swizzle::Zero : Swizzle::Red,
                               inColor ? Swizzle::Red : Swizzle::Zero, inColor ? Swizzle::Red : Swizzle::Zero,
                               depthMode == GL_ALPHA || depthMode == GL_INTENSITY ? Swizzle::Red : Swizzle::One};
    for (Swizzle& swizzle : swizzles) {
        if (swizzle <= Swizzle::Alpha) swizzle = channels[static_cast<size_t>(swizzle)];
    }
    return swizzles;
}

void describeBuffer(const Texture& texture, pipeline::TextureBinding& binding) {
    binding.mode.kind = TextureKind::Buffer;
    binding.mode.format = texture.bufferFormat->storage;
    binding.texels = bufferTexels(texture);
}

void describeImages(Context& context, const TextureUnit& unit, Texture& texture, const TextureUse& use,
                    pipeline::TextureBinding& binding) {
    const SamplerParameters& sampler = samplerFor(unit, texture);
    const StoredImage& base = *texture.levels().baseImage;
    pipeline::SamplerMode& mode = binding.mode;
    mode.kind = sampledKind(texture.kind);
    // An external texture gives its colours in their own encoding.
    const bool isExternal = texture.kind == kExternalKind;
    mode.format = sampler.decodesSrgb && !isExternal ? base.format->storage : withoutSrgb(base.format->storage);
    mode.fetchesSrgb = mode.format != base.format->storage && !isExternal;
    mode.magnify = sampler.magnify;
    mode.minify = sampler.minify;
    mode.mip = hasMipmaps(texture.kind) ? sampler.mip : pipeline::MipFilter::None;
    mode.wrap = sampler.wrap;
    mode.swizzle = texture.parameters().swizzle;
    if (texture.readsStencil(*base.format)) {
        mode.format.encoding = pipeline::Encoding::Uint;
    } else if (mode.format.hasDepth()) {
        mode.swizzle = throughDepthMode(mode.swizzle, depthModeOf(context, texture, base, use));
        mode.compares = sampler.compares && use.shadow;
        mode.compare = sampler.compare;
    }
    mode.seamless = context.render->seamlessCubeMaps;
    mode.maxAnisotropy = static_cast<uint8_t>(sampler.maxAnisotropy);
    binding.chain = texture.levels().chain.get();
    binding.minLod = sampler.minLod;
    binding.maxLod = sampler.maxLod;
    binding.lodBias = std::clamp(sampler.lodBias + unit.lodBias, -pipeline::kMaxLodBias, pipeline::kMaxLodBias);
    binding.border = sampler.border;
    if (base.blocks) bindBlocksOrDecode(context, texture, binding);
    if (base.frame) bindBorders(context, texture, binding);
}

void describe(Context& context, const TextureUse& use, pipeline::TextureBinding& binding) {
    binding = {};
    binding.mode.format = {pipeline::Channels::Rgba, pipeline::Packing::Bits32, use.result};
    if (use.kind == TextureKind::None) return;
    if (use.isImage) return bindImageUnit(context, use.unit, binding);
    const TextureUnit& unit = context.texture->units[use.unit];
    Texture& texture = unit.texture(use.kind);
    if (use.kind == TextureKind::Buffer) {
        describeBuffer(texture, binding);
    } else if (texture.isComplete(context, samplerFor(unit, texture))) {
        describeImages(context, unit, texture, use, binding);
    }
}

}  // namespace

pipeline::BufferRange bufferTexels(const Texture& texture) {
    if (!texture.buffer || texture.bufferOffset >= texture.buffer->size()) return {};
    const size_t largest = size_t{kMaxBufferTexels} * pipeline::layoutOf(texture.bufferFormat->storage).bytes;
    const size_t size = std::min({texture.buffer->size() - texture.bufferOffset, texture.bufferSize, largest});
    return {texture.buffer->storage.get(), texture.bufferOffset, size};
}

void setTextureUses(Context& context, TextureUser user, std::span<const TextureUse> uses) {
    std::vector<TextureUse>& kept = context.texture->uses[static_cast<size_t>(user)];
    if (std::equal(uses.begin(), uses.end(), kept.begin(), kept.end())) return;
    kept.assign(uses.begin(), uses.end());
    context.markDirty(dirty::kTextures);
}

void updateTextures(Context& context) {
    for (const std::vector<TextureUse>& uses : context.texture->uses) {
        for (const TextureUse& use : uses) describe(context, use, context.drawState.textures[use.index]);
    }
    context.changes.parts |= pipeline::Changes::kTextures;
}

EnabledTexture enabledTexture(Context& context, unsigned unit, uint32_t enabledKinds) {
    using enum TextureKind;
    const TextureUnit& bindings = context.texture->units[unit];
    for (const TextureKind kind : {Cube, Volume, Rectangle, Plane, Line}) {
        if ((enabledKinds >> static_cast<unsigned>(kind) & 1) == 0) continue;
        Texture& texture = bindings.texture(kind);
        const SamplerParameters& sampler = samplerFor(bindings, texture);
        if (!texture.isComplete(context, sampler)) break;
        const pipeline::Format format = texture.levels().baseImage->format->storage;
        if (texture.readsStencil(*texture.levels().baseImage->format)) break;
        if (format.hasDepth()) return {kind, texture.parameters().depthMode, sampler.compares};
        return {kind, baseFormat(format)};
    }
    return {};
}

}  // namespace tessera::gl
