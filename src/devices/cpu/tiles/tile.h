// How the CPU device divides a framebuffer.
#pragma once

#include <cstdint>

#include "pipeline/geometry/bounds.h"

namespace tessera::cpu {

// One thread draws a tile, whose pixels stay in its cache meanwhile.
constexpr int kTileShift = 6;
constexpr int32_t kTileSize = 1 << kTileShift;

constexpr int kLargestBlockShift = 2;
constexpr int32_t kLargestBlockSide = 1 << kLargestBlockShift;

constexpr uint32_t kMostBlocksInTile = kTileSize * kTileSize / 4;

constexpr uint32_t tilesAlong(uint32_t pixels) { return (pixels + kTileSize - 1) >> kTileShift; }

// In tiles.
struct TilePosition {
    uint32_t x, y, layer;
};

// The rows of a tile that one thread draws: whole blocks, and usually all.
struct Band {
    int32_t bottom, top;
};

using pipeline::Bounds;

inline bool isWholeBlocks(const Bounds& area) {
    return (area.left | area.bottom | (area.right + 1) | (area.top + 1)) % kLargestBlockSide == 0;
}

inline Bounds boundsOfTile(uint32_t x, uint32_t y) {
    const auto left = static_cast<int32_t>(x << kTileShift), bottom = static_cast<int32_t>(y << kTileShift);
    return {left, bottom, left + kTileSize - 1, bottom + kTileSize - 1};
}

// The tiles that these pixels touch.
inline Bounds tilesOf(const Bounds& area) {
    return {area.left >> kTileShift, area.bottom >> kTileShift, area.right >> kTileShift, area.top >> kTileShift};
}

// The pixels that one vector holds: 2x2, 4x2 or 4x4, aligned. Lanes go through its quads row by row.
struct BlockShape {
    explicit constexpr BlockShape(unsigned lanes) : width(lanes == 4 ? 2 : 4), height(lanes == 16 ? 4 : 2) {}
    // Of the block with this corner, among those of its tile.
    uint32_t indexAt(uint32_t x, uint32_t y) const { return (y >> (height / 2) << kTileShift | x) >> (width / 2); }

    int32_t width, height;
};

}  // namespace tessera::cpu
