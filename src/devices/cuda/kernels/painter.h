// The loop around the generated tests and fragment shader. One warp owns a tile, so its pixels are
// drawn in order without atomics or locks.
//
// The warp takes the next 32 shapes that reach its tile, one in each lane, and transposes them: each lane ends up with
// a word for each of its own samples, in which bit i says that shape i covers it. A lane then goes through the set bits
// from the lowest. So different lanes work on different shapes at once, and small triangles still fill the warp.
//
// Where every draw is opaque, shading is deferred. The tests only note the last shape that passed at each sample, and
// the shader runs once for that at the end.
#pragma once

#include "devices/cuda/kernels/coverage.h"
#include "devices/cuda/kernels/shape_queue.h"

namespace tessera::cuda {

// Brings the next patch's entry to the front.
inline void rotate(PerLaneSample& entries) { entries = {entries[1], entries[2], entries[3], entries[0]}; }

[[gnu::always_inline]] inline PixelTraits pixelTraits() {
    TESSERA_PASTE(pixelTraits);
    return {result<0>(), result<1>(), result<2>(), result<3>(), result<4>(),
            result<5>(), result<6>(), result<7>(), result<8>(), result<9>()};
}

class Painter {
public:
    Painter(const Round& round, const PixelJob& job, const Tile& tile) : round_(round), job_(job), tile_(tile) {}

    [[gnu::always_inline]] void paint() {
        ShapeQueue queue(round_, job_, tile_);
        for (bool isFull = true; isFull;) {
            const uint32_t shapeId = queue.take(), taken = ballot(shapeId != kNoShape);
            if (taken == 0) break;
            drawShapes(shapeId);
            isFull = taken == ~0u;
        }
        if (!tile_.traits.defersShading) return;
#pragma nounroll
        for (uint32_t patch = 0; patch < tile_.patches(); ++patch, rotate(visible_)) shadeVisible(patch);
    }

private:
    [[gnu::always_inline]] void drawShapes(uint32_t shapeId) {
        const ShapeBlock& block = blockFrom(round_, shapeId != kNoShape ? shapeId : 0);
        const ShapeHead head = loadWhole(block.heads[0]);
        prefetch(&block.planes[kDepth][0]);
        const TileShape tileShape(tile_, job_, block,
                                  tile_.traits.splits != 0 ? head.bounds() & tile_.ownPart() : head.bounds(),
                                  shapeId != kNoShape);
        uint32_t hits = ballot(tileShape.hits());
        if (hits == 0) return;
        PerLaneSample covers = tileShape.cover();
        if (tile_.spreadsSamples()) spread(covers);
        // Generated code wants one draw in all lanes.
        do {
            const uint32_t draw = fromLane(head.draw(), lowestBit(hits)), ofDraw = hits & ballot(head.draw() == draw);
#pragma nounroll
            for (uint32_t patch = 0; patch < tile_.patches(); ++patch) {
                drawPatch(round_.draws[draw], patch, ofDraw, covers, shapeId);
                if (!tile_.multisampled()) rotate(covers), rotate(visible_);
            }
            hits ^= ofDraw;
        } while (hits != 0);
    }

    [[gnu::always_inline]] void spread(PerLaneSample& covers) const {
#pragma unroll
        for (unsigned sample = 0; sample < kSamplesPerLane; ++sample) {
            const uint32_t shapes = fromLane(covers[sample], tile_.pixelLane());
            covers[sample] = lane() / 4 == sample ? shapes : 0;
        }
    }

    // Each lane needs a shape of the draw, even if none covers anything there.
    [[gnu::always_inline]] void drawPatch(const DrawRecord& draw, uint32_t patch, uint32_t ofDraw,
                                          const PerLaneSample& covers, uint32_t shapeId) {
        const bool shadesNow = tile_.traits.shades && !tile_.traits.defersShading;
        uint32_t left = ofDraw & (tile_.multisampled() ? covers[0] | covers[1] | covers[2] | covers[3] : covers[0]);
        if (shadesNow && tile_.traits.needsQuads) {
            left |= fromPartner(left, 1);
            left |= fromPartner(left, 2);
        }
        while (any(left != 0)) {
            const uint32_t bit = left & -left, source = highestBit(std::max(bit, ofDraw & -ofDraw));
            left ^= bit;
            PixelCall call =
                callFor(patch, fromLane(shapeId, source), [&](unsigned sample) { return (covers[sample] & bit) != 0; });
            call.samples = TESSERA_CALL(testPixel, call, &draw.bindings, job_.targets, round_.shapes);
            if (shadesNow && any(call.samples != 0))
                call.samples =
                    TESSERA_CALL(shadeNow, call, &draw.bindings, outputsOf(draw), round_.shapes, round_.vertices);
            if (tile_.traits.countsSamples) count(*draw.samplesPassed, call.samples);
#pragma unroll
            for (unsigned sample = 0; sample < kGroupSamples; ++sample)
                if (sample < tile_.traits.samples && (call.samples >> sample & 1) != 0) visible_[sample] = call.shapeId;
        }
    }

    // Shades each sample's last shape, with as many of one draw's shapes at a time as there are pixels or quads.
    [[gnu::always_inline]] void shadeVisible(uint32_t patch) {
        for (;;) {
            uint32_t shapeId = visible_[0];
            if (tile_.multisampled())
                shapeId = std::min(std::min(shapeId, visible_[1]), std::min(visible_[2], visible_[3]));
            if (tile_.traits.needsQuads) {
                shapeId = std::min(shapeId, fromPartner(shapeId, 1));
                shapeId = std::min(shapeId, fromPartner(shapeId, 2));
            }
            const uint32_t busy = ballot(shapeId != kNoShape);
            if (busy == 0) return;
            const uint32_t fallback = fromLane(shapeId, highestBit(busy));
            if (shapeId == kNoShape) shapeId = fallback;
            uint32_t chosen = job_.onlyDraw;
            if (chosen == PixelJob::kSeveralDraws) {
                const uint32_t drawIndex = blockFrom(round_, shapeId).heads[0].draw();
                chosen = fromLane(drawIndex, highestBit(busy));
                if (drawIndex != chosen) shapeId = fallback;
            }
            const PixelCall call =
                callFor(patch, shapeId, [&](unsigned sample) { return visible_[sample] == shapeId; });
#pragma unroll
            for (unsigned sample = 0; sample < kGroupSamples; ++sample)
                visible_[sample] = (call.samples >> sample & 1) != 0 ? kNoShape : visible_[sample];
            TESSERA_CALL(shadeLater, call, &round_.draws[chosen].bindings, job_.targets, round_.shapes,
                         round_.vertices);
        }
    }

    const void* outputsOf(const DrawRecord& draw) const {
        return tile_.traits.marks ? static_cast<const void*>(draw.markTables) : job_.targets;
    }

    template <class Predicate>
    [[gnu::always_inline]] PixelCall callFor(uint32_t patch, uint32_t shapeId, const Predicate& isCovered) const {
        uint32_t samples = 0;
#pragma unroll
        for (unsigned sample = 0; sample < kGroupSamples; ++sample)
            samples |= (sample < tile_.traits.samples && isCovered(sample) ? 1 : 0) << sample;
        return {static_cast<uint32_t>(tile_.left + Tile::column(patch, tile_.pixelLane())),
                static_cast<uint32_t>(tile_.bottom + Tile::row(patch, tile_.pixelLane())),
                tile_.layer,
                job_.firstSample,
                shapeId,
                samples};
    }

    static void count(uint64_t& counter, uint32_t samples) {
        uint64_t total = 0;
#pragma unroll
        for (unsigned sample = 0; sample < kGroupSamples; ++sample)
            total += __builtin_popcount(ballot((samples >> sample & 1) != 0));
        if (lane() == 0 && total != 0) atomicAdd(counter, total);
    }

    const Round& round_;
    const PixelJob& job_;
    const Tile tile_;
    PerLaneSample visible_ = {kNoShape, kNoShape, kNoShape, kNoShape};  // by offset
};

}  // namespace tessera::cuda
