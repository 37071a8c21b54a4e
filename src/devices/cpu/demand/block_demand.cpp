#include "devices/cpu/demand/block_demand.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tessera::cpu {
namespace {

constexpr int kCellShift = MarkTable::kCellShift;
// Most runs of cells are short, and copying a fixed number takes no branch. The lists have that many to spare.
constexpr size_t kAtOnce = 4;

uint32_t cellsAlong(uint32_t pixels) { return ((pixels - 1) >> kCellShift) + 1; }

// Clears a cell's marks, and returns a bit for each.
uint64_t takeMarks(std::byte* marks) {
    std::array<uint64_t, MarkTable::kCellBlocks / 8> rows;
    std::memcpy(rows.data(), marks, sizeof rows);
    uint64_t any = 0, bits = 0;
    for (const uint64_t row : rows) any |= row;
    if (any == 0) return 0;
    std::memset(marks, 0, sizeof rows);
    // The product moves the low bits of eight bytes next to each other.
    for (size_t i = 0; i < rows.size(); ++i) bits |= (rows[i] * 0x0102'0408'1020'4080 >> 56) << 8 * i;
    return bits;
}

}  // namespace

BlockDemand::BlockDemand(uint32_t width, uint32_t height)
    : width_(static_cast<int32_t>(width)),
      height_(static_cast<int32_t>(height)),
      columns_(cellsAlong(width)),
      cells_(columns_ * cellsAlong(height)),
      marks_(size_t{MarkTable::kCellBlocks} * cells_ + 1),
      drawn_(cells_),
      starts_(cells_ + 1) {}

MarkTable BlockDemand::markTable() {
    return {reinterpret_cast<uint8_t*>(marks_.data()), width_ - 1, height_ - 1, MarkTable::kCellBlocks * columns_,
            MarkTable::kCellBlocks * cells_};
}

void BlockDemand::want(uint32_t cell, uint64_t blocks) {
    drawn_[cell] |= blocks;
    const auto left = static_cast<int32_t>(cell % columns_ << kCellShift),
               bottom = static_cast<int32_t>(cell / columns_ << kCellShift);
    const auto first = static_cast<uint32_t>(blocks_.size());
    Bounds corners = {INT32_MAX, INT32_MAX, 0, 0};
    for (; blocks != 0; blocks &= blocks - 1) {
        const int32_t block = std::countr_zero(blocks);
        const int32_t x = left + block % 8 * kLargestBlockSide, y = bottom + block / 8 * kLargestBlockSide;
        blocks_.push_back({static_cast<uint16_t>(x), static_cast<uint16_t>(y)});
        corners = {std::min(corners.left, x), std::min(corners.bottom, y), std::max(corners.right, x), y};
    }
    const auto half = [](int32_t pixels) { return static_cast<float>(pixels + kLargestBlockSide - 1) / 2; };
    wanted_.push_back({half(corners.right + corners.left), half(corners.top + corners.bottom),
                       half(corners.right - corners.left), half(corners.top - corners.bottom), first,
                       static_cast<uint32_t>(blocks_.size() - 1)});
}

size_t BlockDemand::gather() {
    wanted_.clear();
    blocks_.clear();
    const uint32_t cells = cells_;
    std::byte* const marks = marks_.data();
    for (uint32_t cell = 0, count = 0; cell < cells; starts_[++cell] = count) {
        const uint64_t marked = takeMarks(marks + size_t{MarkTable::kCellBlocks} * cell);
        if (marked == 0 || (marked & ~drawn_[cell]) == 0) continue;
        want(cell, marked & ~drawn_[cell]);
        ++count;
    }
    const size_t count = blocks_.size();
    blocks_.resize(count + codegen::kMaxLanes);
    wanted_.resize(wanted_.size() + kAtOnce);
    return count;
}

void BlockDemand::forgetDrawn() { std::ranges::fill(drawn_, 0); }

std::span<const WantedCell> BlockDemand::runAlong(int32_t left, int32_t right, int32_t row) const {
    const uint32_t* starts = &starts_[row * size_t{columns_}];
    return {wanted_.data() + starts[left >> kCellShift], wanted_.data() + starts[(right >> kCellShift) + 1]};
}

bool BlockDemand::mayWant(const Bounds& area) const {
    for (int32_t row = area.bottom >> kCellShift; row <= area.top >> kCellShift; ++row)
        if (!runAlong(area.left, area.right, row).empty()) return true;
    return false;
}

std::span<const WantedCell> BlockDemand::cellsIn(const Slab& slab, std::vector<WantedCell>& room) const {
    if (room.size() < wanted_.size()) room.resize(wanted_.size());
    WantedCell* next = room.data();
    const Bounds& area = slab.area;
    const float perRow = slab.slope * (1 << kCellShift);
    const float low = slab.low + std::min(perRow, 0.0f), high = slab.high + std::max(perRow, 0.0f);
    for (int32_t row = area.bottom >> kCellShift; row <= area.top >> kCellShift; ++row) {
        const auto column = [&](float limit) {
            return std::clamp(static_cast<int32_t>(limit + perRow * static_cast<float>(row)), area.left, area.right);
        };
        const std::span run = runAlong(column(low), column(high), row);
        size_t copied = 0;
        do {
            std::memcpy(next + copied, run.data() + copied, kAtOnce * sizeof(WantedCell));
        } while ((copied += kAtOnce) < run.size());
        next += run.size();
    }
    return {room.data(), next};
}

}  // namespace tessera::cpu
