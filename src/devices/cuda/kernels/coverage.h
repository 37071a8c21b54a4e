// Rasterisation within a tile. It starts with a shape in each lane, and ends with a word for each sample of each lane,
// whose bit i says that the shape of lane i covers that sample.
//
// A shape that covers the whole tile needs no test. Otherwise there are two ways, and each shape takes the cheaper:
//   walking   its lane visits its few pixels, and sets its bit in shared memory. All lanes walk at once
//   sending   it is broadcast, and every lane tests its own samples. Shapes are sent one after another
// Both evaluate the same integer edge functions, so they give the same bits.
#pragma once

#include "devices/cuda/kernels/tile.h"
// The above comes first.
#include "pipeline/geometry/triangle_rules.h"

namespace tessera::cuda {

// By row, column and sample.
__attribute__((shared, aligned(16))) uint32_t walkedCovers[kBlockSize / kWarpSize][kWarpSize * kSamplesPerLane];

// A shape within a tile. Its edge functions count steps from the centre of the first pixel.
class TileShape {
public:
    // The guard band keeps an edge function from changing by 2^30 across a tile, so clamping changes no sign. With
    // the finest steps that holds only from the tile's middle.
    [[gnu::always_inline]] TileShape(const Tile& tile, const PixelJob& job, const ShapeBlock& shapeId,
                                     const Bounds& bounds, bool exists)
        : tile_(tile), job_(job) {
        const int32_t reach = !tile.traits.perSample ? 0
                                                     : (hasFineSteps() ? sampleReach(kMaxSamples) : sampleReach(4)) >>
                                                           (kSubpixelBits - stepBits());
        const int32_t middleX = hasFineSteps() ? kPatchWidth / 2 * kSampleGrid : 0,
                      middleY = hasFineSteps() ? kPatchHeight / 2 * kSampleGrid : 0;
        const int32_t lastX = ((tile.width() - 1) << stepBits()) + reach,
                      lastY = ((tile.height() - 1) << stepBits()) + reach;
        int32_t best = 0, worst = 0;  // only their signs count
#pragma unroll
        for (unsigned i = 0; i < 3; ++i) {
            const Edge edge = loadWhole(shapeId.edges[i][0]);
            const int32_t inMiddle =
                clampedTo30Bits(multiplyAdd(edge.perX, (tile.left << stepBits()) + middleX,
                                            multiplyAdd(edge.perY, (tile.bottom << stepBits()) + middleY,
                                                        edge.origin >> (kSubpixelBits - stepBits()))));
            const int32_t origin = inMiddle - edge.perX * middleX - edge.perY * middleY;
            perX_[i] = edge.perX, perY_[i] = edge.perY, origin_[i] = origin;
            const int32_t upX = std::max(edge.perX, 0), upY = std::max(edge.perY, 0), downX = edge.perX - upX,
                          downY = edge.perY - upY;
            best |= origin + upX * lastX + upY * lastY - (downX + downY) * reach;
            worst |= origin + downX * lastX + downY * lastY - (upX + upY) * reach;
        }
        const Bounds part = bounds & tile.bounds();
        part_ = {part.left - tile.left, part.bottom - tile.bottom, part.right - tile.left, part.top - tile.bottom};
        hits_ = exists && best >= 0;
        isSolid_ = exists && worst >= 0 && pixels() == tile.width() * tile.height();
    }

    // False only if it covers nothing.
    bool hits() const { return hits_; }

    // For each of this lane's samples, the lanes whose shapes cover it.
    [[gnu::always_inline]] PerLaneSample cover() const {
        const uint32_t solid = ballot(isSolid_);
        PerLaneSample covers = {solid, solid, solid, solid};
        const bool isPartial = hits_ && !isSolid_;
        const uint32_t partial = ballot(isPartial);
        if (partial == 0) return covers;

        // Sending takes a step for each shape, and walking one for each pixel of the largest.
        const int32_t pixelsPerSending = tile_.multisampled() ? 2 : 3, mostPixels = tile_.multisampled() ? 12 : 24;
        const bool walks =
            isPartial && pixels() <= std::min(pixelsPerSending * (__builtin_popcount(partial) - 1), mostPixels);
        const uint32_t walking = ballot(walks);
        if (walking != 0) addWalked(walks, covers);
        if (walking != partial) addSent(partial ^ walking, covers);
        return covers;
    }

private:
    static constexpr unsigned kFirstRowBit = 16;

    static int32_t clampedTo30Bits(int64_t value) {
        constexpr int32_t kLimit = 1 << 30;
        return std::min(std::max(saturated(value), -kLimit), +kLimit);
    }

    static uint32_t unlessNegative(int32_t signs, uint32_t bit) { return ~static_cast<uint32_t>(signs >> 31) & bit; }

    bool hasFineSteps() const { return tile_.traits.perSample && tile_.traits.hasGroups; }
    int32_t stepBits() const { return hasFineSteps() ? kSampleGridBits : tile_.traits.perSample ? kEighthBits : 0; }
    int32_t pixels() const { return (part_.right - part_.left + 1) * (part_.top - part_.bottom + 1); }

    uint32_t valueAt(uint32_t perX, uint32_t perY, uint32_t origin, uint32_t column, uint32_t row) const {
        return multiplyAdd(perX, column << stepBits(), multiplyAdd(perY, row << stepBits(), origin));
    }

    SampleOffset offsetOfSample(unsigned sample) const {
        if (hasFineSteps()) return job_.sampleOffsets[sample];
        return tile_.traits.perSample ? offsetInEighths(tile_.traits.samples, sample) : SampleOffset();
    }

    // In steps from the lane's first pixel.
    SampleOffset offsetOfLaneSample(unsigned own) const {
        if (tile_.multisampled()) return offsetOfSample(own);
        return {Tile::column(own) - Tile::column(0), Tile::row(own) - Tile::row(0)};
    }

    int32_t wordsPerPixel() const { return tile_.multisampled() ? kSamplesPerLane : 1; }
    int32_t indexOf(int32_t column, int32_t row) const { return (row * tile_.width() + column) * wordsPerPixel(); }

    uint32_t& walkedAt(unsigned own) const {
        const SampleOffset offset = offsetOfLaneSample(own);
        return walkedCovers[tile_.warp][indexOf(Tile::column(0), Tile::row(0)) +
                                        (tile_.multisampled() ? own : indexOf(offset.x, offset.y))];
    }

    [[gnu::always_inline]] void addWalked(bool walks, PerLaneSample& covers) const {
#pragma unroll
        for (unsigned own = 0; own < kSamplesPerLane; ++own) walkedAt(own) = covers[own];
        syncLanes();
        walk(walks);
        syncLanes();
#pragma unroll
        for (unsigned own = 0; own < kSamplesPerLane; ++own) covers[own] = walkedAt(own);
    }

    // The warp takes as many iterations as its largest shape has pixels, and idle lanes set no bit. If lanes left a
    // loop with atomics one by one, the assembler would doubt in the whole kernel that they are together.
    [[gnu::always_inline]] void walk(bool walks) const {
        const int32_t last = indexOf(part_.right, part_.top);
        int32_t column = part_.left, row = part_.bottom;
#pragma nounroll
        do {
            const int32_t index = walks ? indexOf(column, row) : lane() * wordsPerPixel();
            std::array<uint32_t, 3> values;
#pragma unroll
            for (unsigned i = 0; i < 3; ++i) values[i] = valueAt(perX_[i], perY_[i], origin_[i], column, row);
#pragma unroll
            for (unsigned sample = 0; sample < kGroupSamples; ++sample) {
                const SampleOffset offset = offsetOfSample(sample);
                uint32_t signs = 0;
#pragma unroll
                for (unsigned i = 0; i < 3; ++i) signs |= values[i] + perX_[i] * offset.x + perY_[i] * offset.y;
                if (sample < tile_.traits.samples)
                    atomicOr(walkedCovers[tile_.warp][index + sample],
                             unlessNegative(signs, uint32_t{walks} << lane()));
            }
            row += column == part_.right ? 1 : 0;
            column = column == part_.right ? part_.left : column + 1;
            walks &= index != last;
        } while (any(walks));
    }

    [[gnu::always_inline]] void addSent(uint32_t lanes, PerLaneSample& covers) const {
        const auto within = [](int32_t first, int32_t last) { return (2u << (last & 15)) - (1u << (first & 15)); };
        // A bit for each column and row beyond the bounds.
        const uint32_t beyond = ~(within(part_.left, part_.right) | within(part_.bottom, part_.top) << kFirstRowBit);
        do {
            const uint32_t source = highestBit(lanes), bit = 1u << source, outside = fromLane(beyond, source);
            lanes ^= bit;
            PerLaneSample signs;
#pragma unroll
            for (unsigned own = 0; own < kSamplesPerLane; ++own) {
                const uint32_t patch = tile_.multisampled() ? 0 : own;
                const uint32_t columnBit = Tile::column(patch), rowBit = kFirstRowBit + Tile::row(patch);
                signs[own] = outside << (31 - columnBit) | outside << (31 - rowBit);
            }
#pragma unroll
            for (unsigned i = 0; i < 3; ++i) {
                const uint32_t perX = fromLane(perX_[i], source), perY = fromLane(perY_[i], source);
                const uint32_t atCenter =
                    valueAt(perX, perY, fromLane(origin_[i], source), Tile::column(0), Tile::row(0));
#pragma unroll
                for (unsigned own = 0; own < kSamplesPerLane; ++own)
                    signs[own] |= atCenter + perX * offsetOfLaneSample(own).x + perY * offsetOfLaneSample(own).y;
            }
#pragma unroll
            for (unsigned own = 0; own < kSamplesPerLane; ++own) covers[own] |= unlessNegative(signs[own], bit);
        } while (lanes != 0);
    }

    const Tile& tile_;
    const PixelJob& job_;
    std::array<uint32_t, 3> perX_, perY_, origin_;  // their sums wrap
    Bounds part_;                                   // of the tile, from its corner
    bool hits_, isSolid_;
};

}  // namespace tessera::cuda
