#include "devices/cpu/demand/block_demand.h"

#include <algorithm>
#include <cstring>

namespace tessera::cpu {

BlockDemand::BlockDemand(uint32_t width, uint32_t height)
    : width_(static_cast<int32_t>(width)),
      height_(static_cast<int32_t>(height)),
      rows_((height + kLargestBlockSide - 1) / kLargestBlockSide),
      rowWords_((width + 64 * kLargestBlockSide - 1) / (64 * kLargestBlockSide)),
      marks_(size_t{64} * levelWords() + 1),
      wanted_(size_t{DemandTable::kLevels} * levelWords() + 1),
      drawn_(levelWords()) {}

MarkTable BlockDemand::markTable() {
    return {reinterpret_cast<uint8_t*>(marks_.data()), width_ - 1, height_ - 1, 64 * rowWords_, 64 * levelWords()};
}

size_t BlockDemand::gather() {
    size_t count = 0;
    const size_t words = levelWords();
    for (size_t word = 0; word < words; ++word) {
        std::array<uint64_t, 8> marks;
        std::memcpy(marks.data(), marks_.data() + sizeof marks * word, sizeof marks);
        uint64_t any = 0, bits = 0;
        for (const uint64_t eight : marks) any |= eight;
        if (any != 0) {
            // The product moves the low bits of eight bytes next to each other.
            for (size_t i = 0; i < marks.size(); ++i) bits |= (marks[i] * 0x0102'0408'1020'4080 >> 56) << 8 * i;
            std::memset(marks_.data() + sizeof marks * word, 0, sizeof marks);
            bits &= ~drawn_[word];
            drawn_[word] |= bits;
            count += std::popcount(bits);
        }
        wanted_[word] = bits;
    }
    for (size_t level = 1; level < DemandTable::kLevels && count != 0; ++level) {
        const uint64_t* below = &wanted_[(level - 1) * words];
        const size_t further = size_t{rowWords_} << (level - 1);
        for (size_t word = 0; word + further < words; ++word)
            wanted_[level * words + word] = below[word] | below[word + further];
    }
    return count;
}

void BlockDemand::forgetDrawn() { std::ranges::fill(drawn_, 0); }

bool BlockDemand::wantsAny(const Bounds& area) const {
    const Bounds blocks = blocksOf(area);
    const auto rows = static_cast<uint32_t>(blocks.top - blocks.bottom + 1);
    const int32_t level = std::min<int32_t>(std::bit_width(rows), DemandTable::kLevels) - 1, step = 1 << level;
    for (int32_t y = blocks.bottom; y <= blocks.top; y += step) {
        const uint64_t* row = &wanted_[level * levelWords() + std::min(y, blocks.top + 1 - step) * rowWords_];
        for (int32_t word = blocks.left / 64; word <= blocks.right / 64; ++word)
            if ((row[word] & columnsIn(blocks, word)) != 0) return true;
    }
    return false;
}

}  // namespace tessera::cpu
