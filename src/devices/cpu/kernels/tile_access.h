// A vector's pixels in the targets of a tile, for the raster and shading kernels.
#pragma once

#include <vector>

#include "devices/cpu/kernels/jobs.h"

namespace tessera::cpu {

// From the tile's corner.
struct PixelPosition {
    ir::Int x, y;
};

// Where each lane's pixel lies in its block, and in its quad.
constexpr unsigned columnInBlock(unsigned lane) { return lane >> 1 & 3; }
constexpr unsigned rowInBlock(unsigned lane) { return (lane & 1) | (lane >> 3 << 1); }
PixelPosition positionInBlock();
PixelPosition positionInQuad();

// One corner for a block, or one for each quad of the vector. `targets` is the TileTargets.
class TileAccess final : public pipeline::PixelAccess {
public:
    TileAccess(ir::Pointer targets, std::vector<PixelPosition> corners, unsigned lanes)
        : targets_(targets), corners_(std::move(corners)), lanes_(lanes) {}

    ir::Int firstSample() const override;
    ir::Int load(const pipeline::TargetWord& word) const override;
    void store(const pipeline::TargetWord& word, ir::Int value, ir::Bool where) const override;

    // Narrows rows of the tile to its Band.
    static ir::Int lowestRow(ir::Pointer targets, ir::Int row);
    static ir::Int highestRow(ir::Pointer targets, ir::Int row);
    // The pixel in the framebuffer.
    static PixelPosition absolute(ir::Pointer targets, const PixelPosition& inTile);

private:
    // Of each contiguous run of lanes.
    std::vector<ir::Pointer> addresses(const pipeline::TargetWord& word) const;

    ir::Pointer targets_;
    std::vector<PixelPosition> corners_;
    unsigned lanes_;
};

}  // namespace tessera::cpu
