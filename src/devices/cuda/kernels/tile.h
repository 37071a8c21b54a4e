// The pixels that a warp owns. Each lane has four samples among them: those of one pixel, or without multisampling
// the centre of a pixel in each of four patches.
#pragma once

#include "devices/cuda/kernels/warp.h"

namespace tessera::cuda {

constexpr unsigned kSamplesPerLane = 4;
static_assert(kSamplesPerLane == kGroupSamples);

using PerLaneSample = std::array<uint32_t, kSamplesPerLane>;

constexpr uint32_t kNoShape = ~0u;

struct Tile {
    // They are constants, so the assembler drops what they rule out.
    PixelTraits traits;
    uint32_t warp;  // within the block
    int32_t left, bottom;
    uint32_t layer;
    bool isSplit = false;

    // The one that the warp's place in the grid stands for.
    Tile(const PixelTraits& constants, const PixelJob& job)
        : traits(constants),
          warp(warpInBlock()),
          left(job.left + (2 * blockX() + warp % 2) * width()),
          bottom(job.bottom + (2 * blockY() + warp / 2) * height()),
          layer(traits.splits != 0 ? 0 : job.firstLayer + blockZ()) {}
    // From an entry of PixelJob::tiles.
    Tile(const PixelTraits& constants, uint32_t corner)
        : traits(constants), warp(warpInBlock()), left(corner & 0xffff), bottom(corner >> 16), layer(0) {}

    // The shuffle shows the assembler that all lanes agree.
    static uint32_t warpInBlock() { return fromLane(threadInBlock() / kWarpSize, 0); }

    bool multisampled() const { return traits.samples > 1; }
    uint32_t patches() const { return multisampled() ? 1 : kSamplesPerLane; }
    int32_t width() const { return patchesAcross(traits.samples) * kPatchWidth; }
    int32_t height() const { return patchesAcross(traits.samples) * kPatchHeight; }
    Bounds bounds() const { return {left, bottom, left + width() - 1, bottom + height() - 1}; }

    // The pixels that this warp draws.
    Bounds ownPart() const {
        if (traits.splits == 0 || !isSplit) return bounds();
        const int32_t side = width() / kPartsAcross;
        const int32_t x = left + blockZ() % kPartsAcross * side, y = bottom + blockZ() / kPartsAcross * side;
        return {x, y, x + side - 1, y + side - 1};
    }

    // A quad leaves most lanes idle. So each of its samples gets one, with the same sample of the four pixels in a quad
    // of lanes, and the shapes that share a pixel are shaded side by side.
    bool spreadsSamples() const { return traits.spreadsSamples != 0 && isSplit; }
    // The lane that would otherwise have this one's pixel.
    uint32_t pixelLane() const { return spreadsSamples() ? 4 * blockZ() + lane() % 4 : lane(); }

    // Lanes go through a pair of rows column by column, as memory does, so that four make a quad.
    static int32_t column(uint32_t patch, uint32_t of = lane()) {
        return (of >> 1 & (kPatchWidth - 1)) + patch % 2 * kPatchWidth;
    }
    static int32_t row(uint32_t patch, uint32_t of = lane()) {
        return ((of & 1) | of >> 4 << 1) + patch / 2 * kPatchHeight;
    }
};

// By a whole warp. A tile is four pairs of rows, each of eight quadwords.
inline void clearTile(const DepthClear& clear, int32_t left, int32_t bottom) {
    const int32_t pair = bottom / 2 + lane() / 8, offset = left * 8 + lane() % 8 * 16;
    if (pair < clear.pairs && offset < clear.pairStride)
        *reinterpret_cast<Quadword*>(clear.base + pair * clear.pairStride + offset) = Quadword{} + clear.value;
}

// A view in which the shape at this offset is the first.
inline const ShapeBlock& blockFrom(const Round& round, uint32_t offset) {
    return *reinterpret_cast<const ShapeBlock*>(reinterpret_cast<const std::byte*>(round.shapes) + offset);
}

}  // namespace tessera::cuda
