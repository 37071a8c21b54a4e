#include "pipeline/commands/clear.h"

#include <bit>

#include "support/float_mode.h"

namespace tessera::pipeline {
namespace {

// Which bits of each word a colour mask writes. Bits that belong to no channel are written too.
TexelBits writtenBits(Format format, unsigned channelMask) {
    const TexelLayout layout = layoutOf(format);
    TexelBits bits = {~0u, ~0u, ~0u, ~0u};
    // Where channels share a field, red comes last and decides.
    for (unsigned channel = 4; channel-- > 0;) {
        const BitField field = layout.fields[channel];
        if (field.bits == 0) continue;
        const uint32_t ofField = ~0u >> (32 - field.bits) << field.offset % 32;
        uint32_t& word = bits[field.offset / 32];
        word = (channelMask >> channel & 1) != 0 ? word | ofField : word & ~ofField;
    }
    return bits;
}

}  // namespace

void forEachClearedPlane(const Framebuffer& framebuffer, const Clear& clear,
                         FunctionRef<void(const PlaneClear&)> visit) {
    const FloatModeScope floatMode;
    const Bounds area = boundsWithin(framebuffer, clear.area);
    if (area.empty()) return;
    const auto clearPlane = [&](const Attachment& attachment, unsigned plane, uint32_t value, uint32_t mask) {
        if (mask != 0) visit({attachment.image, attachment.layer, framebuffer.layers, plane, area, value, mask});
    };
    for (unsigned target = 0; target < kMaxColorTargets; ++target) {
        const Attachment& color = framebuffer.colors[target];
        if (color.image == nullptr || clear.colorMasks[target] == 0) continue;
        const TexelBits value = packTexel(color.format, clear.color);
        const TexelBits mask = writtenBits(color.format, clear.colorMasks[target]);
        for (unsigned plane = 0; plane < layoutOf(color.format).planes(); ++plane)
            clearPlane(color, plane, value[plane], mask[plane]);
    }
    if (const Attachment& depth = framebuffer.depth; depth.image != nullptr && clear.clearsDepth)
        clearPlane(depth, 0, packTexel(depth.format, {std::bit_cast<uint32_t>(clear.depth)})[0], ~0u);
    if (const Attachment& stencil = framebuffer.stencil; stencil.image != nullptr && clear.stencilMask != 0)
        clearPlane(stencil, layoutOf(stencil.format).stencil.offset / 32, clear.stencil, clear.stencilMask | ~0xffu);
}

}  // namespace tessera::pipeline
