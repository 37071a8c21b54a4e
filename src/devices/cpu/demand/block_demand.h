// Which blocks of an image are wanted. A block here is kLargestBlockSide pixels square, whatever a vector holds.
//
//     marks, a byte each --gather()--> wanted, a bit each --> drawn
#pragma once

#include <bit>
#include <vector>

#include "devices/cpu/kernels/mesh_jobs.h"
#include "support/zeroed_memory.h"

namespace tessera::cpu {

class BlockDemand {
public:
    BlockDemand(uint32_t width, uint32_t height);

    MarkTable markTable();
    // The blocks that have been marked and are not drawn yet become the wanted ones, and count as drawn from now on.
    // Returns how many they are.
    size_t gather();
    void forgetDrawn();

    DemandTable table() const { return {wanted_.data(), rowWords_ * 8, levelWords() * 8}; }
    // These two take pixels of the image.
    bool wantsAny(const Bounds& area) const;
    template <class Visit>
    void forEachWanted(const Bounds& area, const Visit& visit) const {
        const Bounds blocks = blocksOf(area);
        for (int32_t word = blocks.left / 64; word <= blocks.right / 64; ++word) {
            const uint64_t within = columnsIn(blocks, word), *row = &wanted_[blocks.bottom * rowWords_ + word];
            for (int32_t y = blocks.bottom; y <= blocks.top; ++y, row += rowWords_)
                for (uint64_t bits = *row & within; bits != 0; bits &= bits - 1)
                    visit((64 * word + std::countr_zero(bits)) * kLargestBlockSide, y * kLargestBlockSide);
        }
    }

private:
    static Bounds blocksOf(const Bounds& area) {
        return {area.left >> kLargestBlockShift, area.bottom >> kLargestBlockShift, area.right >> kLargestBlockShift,
                area.top >> kLargestBlockShift};
    }
    static uint64_t columnsIn(const Bounds& blocks, int32_t word) {
        return ~uint64_t{0} << std::max(blocks.left - 64 * word, 0) &
               ~uint64_t{0} >> std::max(64 * word + 63 - blocks.right, 0);
    }
    uint32_t levelWords() const { return rows_ * rowWords_; }

    int32_t width_, height_;
    uint32_t rows_, rowWords_;
    ZeroedMemory marks_;
    std::vector<uint64_t> wanted_;  // the levels of a DemandTable
    std::vector<uint64_t> drawn_;
};

}  // namespace tessera::cpu
