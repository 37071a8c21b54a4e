// The loop around the tests and the fragment shader. A warp owns a tile, so drawing is in order without atomics. It
// takes a figure in each lane, and turns them into a bit for each figure that covers a place. Each pixel, or each quad,
// then goes through its own figures.
#include "devices/cuda/kernels/coverage.h"
#include "devices/cuda/kernels/figure_queue.h"

namespace tessera::cuda {
namespace {

// Brings the next patch's entry to the front.
void rotate(PerPlace& places) { places = {places[1], places[2], places[3], places[0]}; }

PixelTraits pixelTraits() {
    TESSERA_PASTE(pixelTraits);
    return {result<0>(), result<1>(), result<2>(), result<3>(), result<4>(), result<5>()};
}

class Painter {
public:
    Painter(const Round& round, const PixelJob& job) : round_(round), job_(job), tile_(pixelTraits(), job) {}

    [[gnu::always_inline]] void paint() {
        FigureQueue queue(round_, job_, tile_);
        for (bool isFull = true; isFull;) {
            const uint32_t figure = queue.take(), taken = ballot(figure != kNoFigure);
            if (taken == 0) break;
            drawFigures(figure);
            isFull = taken == ~0u;
        }
        if (!tile_.traits.defersShading) return;
#pragma nounroll
        for (uint32_t patch = 0; patch < tile_.patches(); ++patch, rotate(visible_)) shadeVisible(patch);
    }

private:
    [[gnu::always_inline]] void drawFigures(uint32_t figure) {
        const FigureBlock& block = blockFrom(round_, figure != kNoFigure ? figure : 0);
        const FigureHead head = loadWhole(block.heads[0]);
        const Piece piece(tile_, block, head.bounds(), figure != kNoFigure);
        uint32_t hits = ballot(piece.hits());
        if (hits == 0) return;
        PerPlace covers = piece.cover();
        // Generated code wants one draw in all lanes.
        do {
            const uint32_t draw = fromLane(head.draw(), lowestBit(hits)), ofDraw = hits & ballot(head.draw() == draw);
#pragma nounroll
            for (uint32_t patch = 0; patch < tile_.patches(); ++patch) {
                drawPatch(round_.draws[draw], patch, ofDraw, covers, figure);
                if (!tile_.multisampled()) rotate(covers), rotate(visible_);
            }
            hits ^= ofDraw;
        } while (hits != 0);
    }

    // Each lane needs a figure of the draw, even if none covers anything there.
    [[gnu::always_inline]] void drawPatch(const DrawRecord& draw, uint32_t patch, uint32_t ofDraw,
                                          const PerPlace& covers, uint32_t figure) {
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
                callFor(patch, fromLane(figure, source), [&](unsigned sample) { return (covers[sample] & bit) != 0; });
            call.samples = TESSERA_CALL(testPixel, call, &draw.bindings, job_.targets, round_.figures);
            if (shadesNow && any(call.samples != 0))
                call.samples =
                    TESSERA_CALL(shadeNow, call, &draw.bindings, job_.targets, round_.figures, round_.vertices);
            if (tile_.traits.countsSamples) count(*draw.samplesPassed, call.samples);
#pragma unroll
            for (unsigned sample = 0; sample < kMultisampleCount; ++sample)
                if (sample < tile_.traits.samples && (call.samples >> sample & 1) != 0) visible_[sample] = call.figure;
        }
    }

    // Shades each sample's last figure, with as many of one draw's figures at a time as there are pixels or quads.
    [[gnu::always_inline]] void shadeVisible(uint32_t patch) {
        for (;;) {
            uint32_t figure = visible_[0];
            if (tile_.multisampled())
                figure = std::min(std::min(figure, visible_[1]), std::min(visible_[2], visible_[3]));
            if (tile_.traits.needsQuads) {
                figure = std::min(figure, fromPartner(figure, 1));
                figure = std::min(figure, fromPartner(figure, 2));
            }
            const uint32_t busy = ballot(figure != kNoFigure);
            if (busy == 0) return;
            const uint32_t fallback = fromLane(figure, highestBit(busy));
            if (figure == kNoFigure) figure = fallback;
            uint32_t chosen = job_.onlyDraw;
            if (chosen == PixelJob::kSeveralDraws) {
                const uint32_t drawIndex = blockFrom(round_, figure).heads[0].draw();
                chosen = fromLane(drawIndex, highestBit(busy));
                if (drawIndex != chosen) figure = fallback;
            }
            const PixelCall call = callFor(patch, figure, [&](unsigned sample) { return visible_[sample] == figure; });
#pragma unroll
            for (unsigned sample = 0; sample < kMultisampleCount; ++sample)
                visible_[sample] = (call.samples >> sample & 1) != 0 ? kNoFigure : visible_[sample];
            TESSERA_CALL(shadeLater, call, &round_.draws[chosen].bindings, job_.targets, round_.figures,
                         round_.vertices);
        }
    }

    template <class Predicate>
    [[gnu::always_inline]] PixelCall callFor(uint32_t patch, uint32_t figure, const Predicate& isCovered) const {
        uint32_t samples = 0;
#pragma unroll
        for (unsigned sample = 0; sample < kMultisampleCount; ++sample)
            samples |= (sample < tile_.traits.samples && isCovered(sample) ? 1 : 0) << sample;
        return {static_cast<uint32_t>(tile_.left + Tile::column(patch)),
                static_cast<uint32_t>(tile_.bottom + Tile::row(patch)), blockZ(), figure, samples};
    }

    static void count(uint64_t& counter, uint32_t samples) {
        uint64_t total = 0;
#pragma unroll
        for (unsigned sample = 0; sample < kMultisampleCount; ++sample)
            total += __builtin_popcount(ballot((samples >> sample & 1) != 0));
        if (lane() == 0 && total != 0) atomicAdd(counter, total);
    }

    const Round& round_;
    const PixelJob& job_;
    const Tile tile_;
    PerPlace visible_ = {kNoFigure, kNoFigure, kNoFigure, kNoFigure};  // by offset
};

}  // namespace

TESSERA_KERNEL run(const Round round, const PixelJob job) {
    declareCallRegisters();
    Painter(round, job).paint();
}

}  // namespace tessera::cuda
