// The shapes whose bounds reach into a tile, in order. A chunk that the bins name mostly has only a few of them, so
// they queue up in shared memory until there is one for each lane.
#pragma once

#include "devices/cuda/kernels/tile.h"

namespace tessera::cuda {

// Less than a full warp is waiting when a chunk joins.
constexpr uint32_t kQueueLength = 2 * kWarpSize;
__attribute__((shared)) uint32_t queuedShapes[kBlockSize / kWarpSize][kQueueLength];

// Walks the bits of the tile's cells.
class Chunks {
public:
    Chunks(const Round& round, const PixelJob& job, const Tile& tile)
        : shapes_(round.shapes),
          footprints_(round.footprints),
          bins_(round.bins),
          job_(job),
          tile_(tile),
          groups_(job.groups) {
        if ((groups_ & (groups_ - 1)) != 0) groups_ &= fromLane(read(0), 0) | 1;
    }

    // Whether there is another. It then begins at firstSlot().
    [[gnu::always_inline]] bool advance() {
        bits_ &= bits_ - 1;
        if (bits_ != 0) return true;
        do {
            for (; holders_ == 0; groups_ &= groups_ - 1) {
                if (groups_ == 0) return false;
                readGroup(lowestBit(groups_));
            }
            const uint32_t holder = lowestBit(holders_);
            holders_ &= holders_ - 1;
            bits_ = fromLane(named_, holder);
            word_ = word_ / kWarpSize * kWarpSize + holder;
            if (tile_.traits.splits != 0 && footprints_ != nullptr) dropThoseElsewhere();
        } while (tile_.traits.splits != 0 && bits_ == 0);
        // Without multisampling, kernels that shade are better off with the registers that this takes.
        if ((tile_.multisampled() || tile_.traits.shades == 0) && __builtin_popcount(bits_) > 2) prefetchHeads();
        return true;
    }

    // In place of walking them.
    [[gnu::always_inline]] uint32_t count() {
        uint32_t sum = 0;
        for (; groups_ != 0; groups_ &= groups_ - 1) {
            readGroup(lowestBit(groups_));
            sum += __builtin_popcount(named_);
        }
        return overLanes(sum, std::plus());
    }

    uint32_t firstSlot() const { return word_ * Bins::kSlotsPerWord + lowestBit(bits_) * kWarpSize; }

private:
    // A lane for each chunk of the word.
    [[gnu::always_inline]] void dropThoseElsewhere() {
        const uint32_t footprint = (bits_ >> lane() & 1) != 0 ? footprints_[word_ * 32 + lane()] : 0;
        bits_ = ballot(Footprint::mayOverlap(footprint, Footprint::of(tile_.ownPart())));
    }

    // Otherwise the warp would wait for one chunk after another.
    [[gnu::always_inline]] void prefetchHeads() const {
        constexpr unsigned kHeadsInLine = 128 / sizeof(ShapeHead);
        const uint32_t chunk = word_ * 32 + ((bits_ >> lane() & 1) != 0 ? lane() : highestBit(bits_));
#pragma unroll
        for (unsigned i = 0; i < kWarpSize; i += kHeadsInLine) prefetch(&shapes_[chunk].heads[i]);
    }

    uint32_t read(uint32_t word) const {
        uint32_t bits = 0;
#pragma unroll
        for (unsigned level = 0; level < Bins::kLevels; ++level) {
            const unsigned shift = tile_.multisampled() ? bins_.shiftOf(level) : Bins::kCoarseShift + 2 * level;
            const uint32_t cell =
                bins_.firstCell[level] + (tile_.bottom >> shift) * bins_.columns[level] + (tile_.left >> shift);
            bits |= bins_.words[cell * bins_.cellStride + word];
        }
        return bits;
    }

    [[gnu::always_inline]] void readGroup(uint32_t group) {
        word_ = group * kWarpSize;
        const uint32_t word = word_ + lane();
        named_ = word >= job_.firstWord && word <= job_.lastWord ? read(1 + word) : 0;
        named_ &= (word == job_.firstWord ? job_.ofFirstWord : ~0u) & (word == job_.lastWord ? job_.ofLastWord : ~0u);
        holders_ = ballot(named_ != 0);
    }

    const ShapeBlock* shapes_;
    const uint32_t* footprints_;
    const Bins& bins_;
    const PixelJob& job_;
    const Tile& tile_;
    uint32_t groups_;                             // that are left
    uint32_t named_ = 0;                          // this lane's word of the current group
    uint32_t holders_ = 0, word_ = 0, bits_ = 0;  // the lanes whose words are left, and the current word with its bits
};

class ShapeQueue {
public:
    ShapeQueue(const Round& round, const PixelJob& job, const Tile& tile)
        : round_(round), tile_(tile), slots_(job.slots), chunks_(round, job, tile) {}

    // The offsets of the next shapes, from the first lane on. The lanes after them get kNoShape.
    [[gnu::always_inline]] uint32_t take() {
        while (length_ < kWarpSize) {
            if (continuing_ == 0) {
                if (!chunks_.advance()) break;
                const uint32_t slot = chunks_.firstSlot() + lane();
                shapeId_ = slot >= slots_.begin && slot < slots_.end ? slot : kNoShape;
            }
            addNextShapes();
        }
        syncLanes();
        const uint32_t offset = lane() < length_ ? entry(lane()) : kNoShape, waiting = entry(kWarpSize + lane());
        entry(lane()) = waiting;
        syncLanes();
        length_ -= std::min(length_, kWarpSize);
        return offset;
    }

private:
    uint32_t& entry(uint32_t position) const { return queuedShapes[tile_.warp][position]; }

    // The shapes of one primitive come before those of the next, so an iteration ends with the first lane that has
    // more.
    [[gnu::always_inline]] void addNextShapes() {
        const uint32_t offset = offsetOfShape(shapeId_);
        ShapeHead head = {};
        if (shapeId_ != kNoShape) head = loadWhole(blockFrom(round_, offset).heads[0]);
        bool joins = head.overlaps(tile_.ownPart()) && head.layer() == tile_.layer;
        continuing_ = ballot(head.next != 0);
        if (continuing_ != 0) {
            const bool isTaken = (continuing_ & lanesBefore()) == 0;
            joins &= isTaken;
            if (isTaken) shapeId_ = head.next != 0 ? head.next : kNoShape;
        }
        const uint32_t joining = ballot(joins);
        if (joins) entry(length_ + __builtin_popcount(joining & lanesBefore())) = offset;
        length_ += __builtin_popcount(joining);
    }

    const Round& round_;
    const Tile& tile_;
    const Span slots_;
    Chunks chunks_;
    uint32_t length_ = 0;
    uint32_t shapeId_ = kNoShape, continuing_ = 0;  // this lane's next of the chunk, and the lanes that had more
};

}  // namespace tessera::cuda
