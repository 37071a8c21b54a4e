// The loop around the tests and the fragment shader. A warp owns a tile and a thread four places in it, so drawing is
// in order without atomics. The places are the samples of one pixel, or without multisampling a pixel in each of four
// patches. The warp reads the chunks that its bins name, a figure in each lane, and turns them into a bit for each
// figure that covers a place. Each pixel, or each quad, then goes through its own figures.
#include "cuda/kernels/warp.h"
#include "pipeline/geometry/triangle_rules.h"

namespace tessera::cuda {
namespace {

constexpr uint32_t kNoFigure = ~0u;
constexpr unsigned kPlaces = 4, kFirstRowBit = 16;
static_assert(kPlaces == kMultisampleCount);

using PerPlace = std::array<uint32_t, kPlaces>;

// Brings the next patch's entry to the front.
void rotate(PerPlace& places) { places = {places[1], places[2], places[3], places[0]}; }

// A figure within a tile. Its edge functions count steps from the centre of the first pixel.
struct Piece {
    std::array<int32_t, 3> perX, perY, origin;
    uint32_t outside = ~0u;  // a bit for each column and row beyond its bounds
    bool hits = false, isSolid = false;
};

// They are constants, so the assembler drops what they rule out.
PixelTraits pixelTraits() {
    TESSERA_PASTE(pixelTraits);
    return {result<0>(), result<1>(), result<2>(), result<3>(), result<4>(), result<5>()};
}

class Tile {
public:
    // The shuffle shows the assembler that all lanes agree.
    Tile(const Round& round, const PixelJob& job) : round_(round), job_(job) {
        const uint32_t warp = fromLane(threadInBlock() / kWarpSize, 0);
        left_ = job.left + (2 * blockX() + warp % 2) * width();
        bottom_ = job.bottom + (2 * blockY() + warp / 2) * height();
    }

    [[gnu::always_inline]] void draw() {
        const Span slots = {job_.slots.begin, std::min(job_.slots.end, job_.attemptEnd - round_.progress->unfinished)};
        uint32_t groups = job_.groups;
        if ((groups & (groups - 1)) != 0) groups &= fromLane(readBins(0), 0) | 1;
        for (; groups != 0; groups &= groups - 1) {
            const uint32_t firstWord = lowestBit(groups) * kWarpSize, word = firstWord + lane();
            uint32_t named = word >= job_.firstWord && word <= job_.lastWord ? readBins(1 + word) : 0;
            named &=
                (word == job_.firstWord ? job_.ofFirstWord : ~0u) & (word == job_.lastWord ? job_.ofLastWord : ~0u);
            for (uint32_t lanes = ballot(named != 0); lanes != 0; lanes &= lanes - 1) {
                const uint32_t source = lowestBit(lanes), first = (firstWord + source) * Bins::kSlotsPerWord + lane();
                for (uint32_t bits = fromLane(named, source); bits != 0; bits &= bits - 1) {
                    const uint32_t slot = first + lowestBit(bits) * kWarpSize;
                    drawChunk(slot >= slots.begin && slot < slots.end ? slot : kNoFigure);
                }
            }
        }
        if (!traits_.defersShading) return;
#pragma nounroll
        for (uint32_t patch = 0; patch < patches(); ++patch, rotate(visible_)) shadeVisible(patch);
    }

private:
    bool multisampled() const { return traits_.samples > 1; }
    uint32_t patches() const { return multisampled() ? 1 : kPlaces; }
    int32_t width() const { return patchesAcross(traits_.samples) * kPatchWidth; }
    int32_t height() const { return patchesAcross(traits_.samples) * kPatchHeight; }
    // Samples lie on eighths of a pixel.
    int32_t stepBits() const { return traits_.perSample ? 3 : 0; }

    // Lanes go through a pair of rows column by column, as memory does, so that four make a quad.
    static int32_t column(uint32_t patch) { return (lane() >> 1 & (kPatchWidth - 1)) + patch % 2 * kPatchWidth; }
    static int32_t row(uint32_t patch) { return ((lane() & 1) | lane() >> 4 << 1) + patch / 2 * kPatchHeight; }

    // In steps from the lane's first pixel.
    SampleOffset offsetOf(unsigned place) const {
        if (traits_.perSample) return kSamplePattern[place];
        return multisampled() ? SampleOffset() : SampleOffset{column(place) - column(0), row(place) - row(0)};
    }

    uint32_t readBins(uint32_t word) const {
        const Bins& bins = round_.bins;
        uint32_t bits = 0;
#pragma unroll
        for (unsigned level = 0; level < Bins::kLevels; ++level) {
            const unsigned shift = Bins::shiftOf(level);
            const uint32_t cell = bins.firstCell[level] + (bottom_ >> shift) * bins.columns[level] + (left_ >> shift);
            bits |= bins.words[cell * bins.cellStride + word];
        }
        return bits;
    }

    // A view in which the figure at this offset is the first.
    const FigureBlock& blockFrom(uint32_t offset) const {
        return *reinterpret_cast<const FigureBlock*>(reinterpret_cast<const std::byte*>(round_.figures) + offset);
    }

    // The figures of one primitive come before those of the next, so a turn ends with the first lane that has more.
    [[gnu::always_inline]] void drawChunk(uint32_t figure) {
        for (uint32_t continuing = 1; continuing != 0;) {
            const uint32_t offset = offsetOfFigure(figure);
            FigureHead head = {};
            if (figure != kNoFigure) head = loadWhole(blockFrom(offset).heads[0]);
            continuing = ballot(head.next != 0);
            const bool isTaken = ((continuing ^ (continuing - 1)) >> lane() & 1) != 0;
            const Bounds part = head.bounds() & Bounds{left_, bottom_, left_ + width() - 1, bottom_ + height() - 1};
            const bool overlaps = isTaken && !part.empty() && head.layer() == blockZ();
            if (ballot(overlaps) != 0) {
                const Piece piece = cut(overlaps ? offset : 0, part, overlaps);
                if (const uint32_t hits = ballot(piece.hits); hits != 0) {
                    PerPlace covers = cover(hits, piece);
#pragma nounroll
                    for (uint32_t patch = 0; patch < patches(); ++patch) {
                        drawPieces(patch, hits, covers, offset, head.draw());
                        if (!multisampled()) rotate(covers), rotate(visible_);
                    }
                }
            }
            if (isTaken) figure = head.next != 0 ? head.next : kNoFigure;
        }
    }

    // The guard band keeps an edge function from changing by 2^30 across a tile, so clamping changes no sign.
    [[gnu::always_inline]] Piece cut(uint32_t offset, const Bounds& part, bool overlaps) const {
        const int32_t reach = traits_.perSample ? sampleReach(true) * 8 / kSubpixels : 0;
        const int32_t lastX = ((width() - 1) << stepBits()) + reach, lastY = ((height() - 1) << stepBits()) + reach;
        Piece piece;
        int32_t best = 0, worst = 0;  // only their signs count
#pragma unroll
        for (unsigned i = 0; i < 3; ++i) {
            const Edge edge = loadWhole(blockFrom(offset).edges[i][0]);
            const int64_t origin =
                multiplyAdd(edge.perX, left_ << stepBits(),
                            multiplyAdd(edge.perY, bottom_ << stepBits(), edge.origin >> (kSubpixelBits - stepBits())));
            piece.perX[i] = edge.perX;
            piece.perY[i] = edge.perY;
            piece.origin[i] = clampedTo30Bits(origin);
            const int32_t upX = std::max(edge.perX, 0), upY = std::max(edge.perY, 0), downX = edge.perX - upX,
                          downY = edge.perY - upY;
            best |= piece.origin[i] + upX * lastX + upY * lastY - (downX + downY) * reach;
            worst |= piece.origin[i] + downX * lastX + downY * lastY - (upX + upY) * reach;
        }
        const auto within = [](int32_t first, int32_t last) { return (2u << (last & 15)) - (1u << (first & 15)); };
        const uint32_t inside = within(part.left - left_, part.right - left_) |
                                within(part.bottom - bottom_, part.top - bottom_) << kFirstRowBit;
        piece.outside = ~inside;
        piece.hits = overlaps && best >= 0;
        piece.isSolid =
            overlaps && worst >= 0 && inside == (within(0, width() - 1) | within(0, height() - 1) << kFirstRowBit);
        return piece;
    }

    static int32_t clampedTo30Bits(int64_t value) {
        constexpr int32_t kLimit = 1 << 30;
        const auto low = static_cast<int32_t>(value), high = static_cast<int32_t>(value >> 32);
        return std::min(std::max(high == low >> 31 ? low : (high >> 31) ^ INT32_MAX, -kLimit), +kLimit);
    }

    // For each of this lane's places, the lanes whose pieces cover it.
    [[gnu::always_inline]] PerPlace cover(uint32_t hits, const Piece& piece) const {
        const uint32_t solid = ballot(piece.isSolid);
        PerPlace covers = {solid, solid, solid, solid};
        uint32_t partial = hits & ~solid;
        if (!multisampled()) {
            coverPatch<0>(partial, piece, covers), coverPatch<1>(partial, piece, covers);
            coverPatch<2>(partial, piece, covers), coverPatch<3>(partial, piece, covers);
        }
        coverPlaces<0, kPlaces>(partial, piece, covers);
        return covers;
    }

    // Takes from `lanes` the pieces that lie within one patch, as most small ones do.
    template <unsigned kPatch>
    [[gnu::always_inline]] void coverPatch(uint32_t& lanes, const Piece& piece, PerPlace& covers) const {
        constexpr uint32_t kInside = ((1u << kPatchWidth) - 1) << kPatch % 2 * kPatchWidth |
                                     ((1u << kPatchHeight) - 1) << (kFirstRowBit + kPatch / 2 * kPatchHeight);
        const uint32_t within = ballot((piece.outside | kInside) == ~0u) & lanes;
        lanes ^= within;
        coverPlaces<kPatch, kPatch + 1>(within, piece, covers);
    }

    template <unsigned kFirst, unsigned kEnd>
    [[gnu::always_inline]] void coverPlaces(uint32_t lanes, const Piece& piece, PerPlace& covers) const {
        while (lanes != 0) {
            const uint32_t source = highestBit(lanes), bit = 1u << source, outside = fromLane(piece.outside, source);
            lanes ^= bit;
            PerPlace signs;
#pragma unroll
            for (unsigned place = kFirst; place < kEnd; ++place) {
                const uint32_t patch = multisampled() ? 0 : place;
                signs[place] = outside << (31 - column(patch)) | outside << (31 - kFirstRowBit - row(patch));
            }
#pragma unroll
            for (unsigned i = 0; i < 3; ++i) {
                const uint32_t perX = fromLane(piece.perX[i], source), perY = fromLane(piece.perY[i], source);
                const uint32_t atCenter = fromLane(piece.origin[i], source) + perX * (column(0) << stepBits()) +
                                          perY * (row(0) << stepBits());
#pragma unroll
                for (unsigned place = kFirst; place < kEnd; ++place)
                    signs[place] |= atCenter + perX * offsetOf(place).x + perY * offsetOf(place).y;
            }
#pragma unroll
            for (unsigned place = kFirst; place < kEnd; ++place)
                covers[place] |= ~static_cast<uint32_t>(static_cast<int32_t>(signs[place]) >> 31) & bit;
        }
    }

    // Generated code wants one draw in all lanes, and in each a figure of that draw, even if it covers nothing there.
    [[gnu::always_inline]] void drawPieces(uint32_t patch, uint32_t hits, const PerPlace& covers, uint32_t figure,
                                           uint32_t drawIndex) {
        const bool shadesNow = traits_.shades && !traits_.defersShading;
        uint32_t covering = multisampled() ? covers[0] | covers[1] | covers[2] | covers[3] : covers[0];
        if (shadesNow && traits_.needsQuads) {
            covering |= fromPartner(covering, 1);
            covering |= fromPartner(covering, 2);
        }
        while (ballot(covering != 0) != 0) {
            const uint32_t first = lowestBit(hits), chosen = fromLane(drawIndex, first);
            const uint32_t ofDraw = hits & ballot(drawIndex == chosen);
            const DrawRecord& draw = round_.draws[chosen];
            uint32_t left = covering & ofDraw;
            hits ^= ofDraw;
            covering ^= left;
            while (ballot(left != 0) != 0) {
                const uint32_t bit = left & -left, source = left != 0 ? highestBit(bit) : first;
                left ^= bit;
                PixelCall call = callFor(patch, fromLane(figure, source),
                                         [&](unsigned sample) { return (covers[sample] & bit) != 0; });
                call.samples = TESSERA_CALL(testPixel, call, &draw.bindings, job_.targets, round_.figures);
                if (shadesNow && ballot(call.samples != 0) != 0)
                    call.samples =
                        TESSERA_CALL(shadeNow, call, &draw.bindings, job_.targets, round_.figures, round_.vertices);
                if (traits_.countsSamples) count(*draw.samplesPassed, call.samples);
#pragma unroll
                for (unsigned sample = 0; sample < kMultisampleCount; ++sample)
                    if (sample < traits_.samples && (call.samples >> sample & 1) != 0) visible_[sample] = call.figure;
            }
        }
    }

    // Shades each sample's last figure, with as many of one draw's figures at a time as there are pixels or quads.
    [[gnu::always_inline]] void shadeVisible(uint32_t patch) {
        for (;;) {
            uint32_t figure = visible_[0];
            if (multisampled()) figure = std::min(std::min(figure, visible_[1]), std::min(visible_[2], visible_[3]));
            if (traits_.needsQuads) {
                figure = std::min(figure, fromPartner(figure, 1));
                figure = std::min(figure, fromPartner(figure, 2));
            }
            const uint32_t busy = ballot(figure != kNoFigure);
            if (busy == 0) return;
            const uint32_t fallback = fromLane(figure, highestBit(busy));
            if (figure == kNoFigure) figure = fallback;
            uint32_t chosen = job_.onlyDraw;
            if (chosen == PixelJob::kSeveralDraws) {
                const uint32_t drawIndex = blockFrom(figure).heads[0].draw();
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
            samples |= (sample < traits_.samples && isCovered(sample) ? 1 : 0) << sample;
        return {static_cast<uint32_t>(left_ + column(patch)), static_cast<uint32_t>(bottom_ + row(patch)), blockZ(),
                figure, samples};
    }

    static void count(uint64_t& counter, uint32_t samples) {
        uint64_t total = 0;
#pragma unroll
        for (unsigned sample = 0; sample < kMultisampleCount; ++sample)
            total += __builtin_popcount(ballot((samples >> sample & 1) != 0));
        if (lane() == 0 && total != 0) atomicAdd(counter, total);
    }

    const PixelTraits traits_ = pixelTraits();
    const Round& round_;
    const PixelJob& job_;
    int32_t left_, bottom_;
    PerPlace visible_ = {kNoFigure, kNoFigure, kNoFigure, kNoFigure};  // by offset
};

}  // namespace

TESSERA_KERNEL run(const Round round, const PixelJob job) {
    declareCallRegisters();
    Tile(round, job).draw();
}

}  // namespace tessera::cuda
