// Work on texels that needs no shader. But for fills, rows go along the grid's y and layers along its z.
#include "devices/cuda/kernels/warp.h"
// The above comes first.
#include "pipeline/formats/field_rules.h"
#include "pipeline/formats/resolve_rule.h"

namespace tessera::cuda {
namespace {

std::byte* texelIn(const TexelView& view, int32_t column = threadInGrid(), int32_t row = blockY(),
                   uint32_t layer = blockZ()) {
    row += view.firstRow;
    return view.base + layer * view.layerStride + (row >> 1) * view.pairStride + (row & 1) * view.oddRowStride +
           column * view.columnStride;
}

uint32_t loadElement(const std::byte* at, uint32_t bytes) {
    return bytes == 4   ? *reinterpret_cast<const uint32_t*>(at)
           : bytes == 2 ? *reinterpret_cast<const uint16_t*>(at)
                        : *reinterpret_cast<const uint8_t*>(at);
}

void storeElement(std::byte* at, uint32_t bytes, uint32_t value) {
    if (bytes == 4) *reinterpret_cast<uint32_t*>(at) = value;
    if (bytes == 2) *reinterpret_cast<uint16_t*>(at) = value;
    if (bytes == 1) *reinterpret_cast<uint8_t*>(at) = value;
}

}  // namespace

TESSERA_KERNEL copyTexels(const TexelView from, const TexelView to, const TexelExtent extent,
                          const uint32_t swapsRedBlue) {
    if (threadInGrid() >= extent.width) return;
#pragma nounroll
    for (uint32_t plane = 0; plane < extent.planes; ++plane) {
#pragma nounroll
        for (uint32_t sample = 0; sample < extent.samples; ++sample) {
            const auto at = [&](const TexelView& view) {
                return texelIn(view) + (plane * view.planeStride + sample * view.sampleStride);
            };
            uint32_t value = loadElement(at(from), extent.elementBytes);
            if (swapsRedBlue != 0) value = (value & 0xff00ff00) | (value >> 16 & 0xff) | (value & 0xff) << 16;
            storeElement(at(to), extent.elementBytes, value);
        }
    }
}

// From the first plane to rows of bytes. A thread writes four of those, since a bus moves whole words much faster.
TESSERA_KERNEL packTexels(const TexelView from, const TexelView to, const uint32_t width, const TexelPacking packing) {
    const uint32_t first = 4 * threadInGrid(), end = width * packing.bytes;
    if (first >= end) return;
    const auto texel = [&](uint32_t column) { return loadElement(texelIn(from, std::min(column, width - 1)), 4); };
    uint32_t word = texel(first / packing.bytes);
    if (packing.bytes == 3) {
        const uint32_t shift = first % 3 * 8;
        word = (word & 0xffffff) >> shift | texel(first / 3 + 1) << (24 - shift);
    } else if (packing.depthBits != 0) {
        const auto depth = static_cast<float>(static_cast<int32_t>(word & rules::lowBits(packing.depthBits)));
        word = std::bit_cast<uint32_t>(rules::fromUnorm(depth, packing.depthBits));
    }
    std::byte* const at = texelIn(to, 0) + first;
    if (reinterpret_cast<uintptr_t>(at) % 4 == 0 && first + 4 <= end) return storeElement(at, 4, word);
#pragma unroll
    for (uint32_t i = 0; i < 4; ++i)
        if (first + i < end) storeElement(at + i, 1, word >> 8 * i);
}

// The mean of so many of the first plane's samples, which are words.
TESSERA_KERNEL resolveTexels(const TexelView from, const TexelView to, const uint32_t width, const uint32_t samples) {
    if (threadInGrid() >= width) return;
    const auto fetch = [&](uint32_t sample) { return loadElement(texelIn(from) + sample * from.sampleStride, 4); };
    // The usual count is a constant, so that its loads are all under way at once.
    storeElement(texelIn(to), 4, samples == 4 ? rules::meanOfBytes<uint32_t>(4, fetch) : rules::meanOfBytes<uint32_t>(samples, fetch));
}

// Several fills that do not overlap, one for each z of the grid. The blocks of each stride over its texels.
TESSERA_KERNEL fillTexels(const Fills fills) {
    // An index that is not constant would have the parameter copied to local memory.
    Fill fill = fills[0];
#pragma unroll
    for (uint32_t i = 1; i < fills.size(); ++i)
        if (i == blockZ()) fill = fills[i];
#pragma nounroll
    for (uint32_t column = threadInGrid(); column < fill.width; column += blocksX() * kBlockSize) {
#pragma nounroll
        for (uint32_t slice = 0; slice < fill.layers * fill.samples; ++slice) {
#pragma nounroll
            for (uint32_t row = blockY(); row < fill.height; row += blocksY()) {
                std::byte* const at =
                    texelIn(fill.to, column, row, slice / fill.samples) + slice % fill.samples * fill.to.sampleStride;
                const uint32_t kept = fill.mask == ~0u ? 0 : loadElement(at, fill.elementBytes) & ~fill.mask;
                storeElement(at, fill.elementBytes, kept | (fill.value & fill.mask));
            }
        }
    }
}

}  // namespace tessera::cuda
