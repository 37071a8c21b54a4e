// How the CPU device divides a framebuffer.
#pragma once

#include <algorithm>
#include <cstdint>

namespace tessera::cpu {

// One thread draws a tile, whose pixels stay in its cache meanwhile.
constexpr int kTileShift = 6;
constexpr int32_t kTileSize = 1 << kTileShift;

constexpr int32_t kLargestBlockSide = 4;

constexpr uint32_t tilesAlong(uint32_t pixels) { return (pixels + kTileSize - 1) >> kTileShift; }

// In tiles.
struct TilePosition {
    uint32_t x, y, layer;
};

// Pixels, with the limits included.
struct Bounds {
    int32_t left, bottom, right, top;

    bool empty() const { return left > right || bottom > top; }
    bool isWholeBlocks() const { return (left | bottom | (right + 1) | (top + 1)) % kLargestBlockSide == 0; }
    bool operator==(const Bounds&) const = default;
    Bounds operator&(const Bounds& other) const {
        return {std::max(left, other.left), std::max(bottom, other.bottom), std::min(right, other.right),
                std::min(top, other.top)};
    }

    static Bounds ofTile(uint32_t x, uint32_t y) {
        const auto left = static_cast<int32_t>(x << kTileShift), bottom = static_cast<int32_t>(y << kTileShift);
        return {left, bottom, left + kTileSize - 1, bottom + kTileSize - 1};
    }
    // The tiles that these pixels touch.
    Bounds tiles() const { return {left >> kTileShift, bottom >> kTileShift, right >> kTileShift, top >> kTileShift}; }
};

// The pixels that one vector holds: 2x2, 4x2 or 4x4, aligned. Lanes go through its quads row by row.
struct BlockShape {
    explicit constexpr BlockShape(unsigned lanes) : width(lanes == 4 ? 2 : 4), height(lanes == 16 ? 4 : 2) {}
    int32_t width, height;
};

}  // namespace tessera::cpu
