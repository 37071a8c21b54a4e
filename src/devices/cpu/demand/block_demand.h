// Which blocks of an image are wanted. A block here is kLargestBlockSide pixels square, whatever a vector holds.
//
//     marks, a byte for each block --gather()--> the cells that have wanted blocks, row by row --> their blocks
//
// So the cells in a rectangle are one run of that list for each of its rows.
#pragma once

#include <span>
#include <vector>

#include "devices/cpu/kernels/mesh_jobs.h"
#include "support/zeroed_memory.h"

namespace tessera::cpu {

// The points of a rectangle where x - slope * y lies between two limits. Clusters are often long and thin, and this
// fits one that lies at an angle. In pixels.
struct Slab {
    Bounds area;
    float slope = 0, low = 0, high = pipeline::kMaxImageSize;
};

class BlockDemand {
public:
    BlockDemand(uint32_t width, uint32_t height);

    MarkTable markTable();
    // The blocks that have been marked and are not drawn yet become the wanted ones, and count as drawn from now on.
    // Returns how many they are.
    size_t gather();
    void forgetDrawn();

    // These two go by the cells that an area of the image touches. `room` holds the result.
    bool mayWant(const Bounds& area) const;
    std::span<const WantedCell> cellsIn(const Slab& slab, std::vector<WantedCell>& room) const;

    const BlockCorner* blocks() const { return blocks_.data(); }
    std::span<const BlockCorner> blocksOf(const WantedCell& cell) const {
        return {&blocks_[cell.first], cell.last + 1 - cell.first};
    }

private:
    void want(uint32_t cell, uint64_t blocks);
    std::span<const WantedCell> runAlong(int32_t left, int32_t right, int32_t row) const;

    int32_t width_, height_;
    uint32_t columns_, cells_;
    ZeroedMemory marks_;
    std::vector<uint64_t> drawn_;  // for each cell, a bit for each block
    std::vector<BlockCorner> blocks_;
    std::vector<WantedCell> wanted_;
    std::vector<uint32_t> starts_;  // of each cell in that list, and then its end
};

}  // namespace tessera::cpu
