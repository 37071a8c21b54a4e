// The pixels that a warp owns. A thread has four places among them: the samples of one pixel, or without multisampling
// a pixel in each of four patches.
#pragma once

#include "devices/cuda/kernels/warp.h"

namespace tessera::cuda {

constexpr unsigned kPlaces = 4;
static_assert(kPlaces == kMultisampleCount);

using PerPlace = std::array<uint32_t, kPlaces>;

constexpr uint32_t kNoFigure = ~0u;

struct Tile {
    // They are constants, so the assembler drops what they rule out.
    PixelTraits traits;
    uint32_t warp;  // within the block
    int32_t left, bottom;

    // The shuffle shows the assembler that all lanes agree.
    Tile(const PixelTraits& constants, const PixelJob& job)
        : traits(constants),
          warp(fromLane(threadInBlock() / kWarpSize, 0)),
          left(job.left + (2 * blockX() + warp % 2) * width()),
          bottom(job.bottom + (2 * blockY() + warp / 2) * height()) {}

    bool multisampled() const { return traits.samples > 1; }
    uint32_t patches() const { return multisampled() ? 1 : kPlaces; }
    int32_t width() const { return patchesAcross(traits.samples) * kPatchWidth; }
    int32_t height() const { return patchesAcross(traits.samples) * kPatchHeight; }
    Bounds bounds() const { return {left, bottom, left + width() - 1, bottom + height() - 1}; }

    // Lanes go through a pair of rows column by column, as memory does, so that four make a quad.
    static int32_t column(uint32_t patch) { return (lane() >> 1 & (kPatchWidth - 1)) + patch % 2 * kPatchWidth; }
    static int32_t row(uint32_t patch) { return ((lane() & 1) | lane() >> 4 << 1) + patch / 2 * kPatchHeight; }
};

// A view in which the figure at this offset is the first.
inline const FigureBlock& blockFrom(const Round& round, uint32_t offset) {
    return *reinterpret_cast<const FigureBlock*>(reinterpret_cast<const std::byte*>(round.figures) + offset);
}

}  // namespace tessera::cuda
