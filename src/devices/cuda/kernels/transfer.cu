// Copying and filling texels: a thread for each, with rows along the grid's y and layers along its z.
#include "devices/cuda/kernels/warp.h"

namespace tessera::cuda {
namespace {

std::byte* texelIn(const TexelView& view) {
    const int32_t row = blockY() + view.firstRow;
    return view.base + blockZ() * view.layerStride + (row >> 1) * view.pairStride + (row & 1) * view.oddRowStride +
           static_cast<int32_t>(threadInGrid()) * view.columnStride;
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

// Of one plane.
TESSERA_KERNEL fillTexels(const TexelView to, const TexelExtent extent, const uint32_t value, const uint32_t mask) {
    if (threadInGrid() >= extent.width) return;
#pragma nounroll
    for (uint32_t sample = 0; sample < extent.samples; ++sample) {
        std::byte* at = texelIn(to) + sample * to.sampleStride;
        const uint32_t kept = mask == ~0u ? 0 : loadElement(at, extent.elementBytes) & ~mask;
        storeElement(at, extent.elementBytes, kept | (value & mask));
    }
}

}  // namespace tessera::cuda
