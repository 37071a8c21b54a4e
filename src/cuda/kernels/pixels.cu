// The loop around the tests and the fragment shader. A warp owns a patch of pixels and a thread one of them, so drawing
// is in order without atomics. The warp reads the chunks that its bins name, a figure in each lane, and turns them into
// a bit for each figure that covers the lane's own pixel. Each pixel, or each quad, then goes through its own figures.
#include "cuda/kernels/warp.h"

namespace tessera::cuda {

namespace {

constexpr uint32_t kNoFigure = ~0u;
constexpr int32_t kEighths = 8, kFarthestSample = 3;

using PerSample = std::array<uint32_t, kMultisampleCount>;

// The bits of a word that stand for numbers in the span, where bit 0 stands for `first`.
uint32_t bitsWithin(Span span, uint32_t first) {
    const auto below = [&](uint32_t end) {
        return end <= first ? 0 : end - first >= 32 ? ~0u : (1u << (end - first)) - 1;
    };
    return below(span.end) & ~below(span.begin);
}

// The units of this size that the span touches.
Span unitsOf(Span span, uint32_t size) { return {span.begin / size, divideUp(span.end, size)}; }

// A figure within a patch. Its edge functions count eighths of a pixel from the first pixel's centre.
struct Piece {
    std::array<int32_t, 3> perX, perY, origin;
    uint32_t lanes = 0;  // those within its bounds, or none if it misses
    bool isSolid = false;
};

// They are constants, so the assembler drops what they rule out.
PixelTraits pixelTraits() {
    TESSERA_PASTE(pixelTraits);
    return {result<0>(), result<1>(), result<2>(), result<3>(), result<4>(), result<5>()};
}

class Patch {
public:
    Patch(const Round& round, const PixelJob& job)
        : round_(round),
          targets_(job.targets),
          left_(job.left + (2 * blockX() + threadInBlock() / kWarpSize % 2) * kPatchWidth),
          bottom_(job.bottom + (2 * blockY() + threadInBlock() / kWarpSize / 2) * kPatchHeight) {}

    [[gnu::always_inline]] void draw(Span slots) {
        const Span chunks = unitsOf(slots, kWarpSize), words = unitsOf(slots, Bins::kSlotsPerWord);
        uint32_t groups = bitsWithin(unitsOf(slots, Bins::kSlotsPerGroup), 0);
        if ((groups & (groups - 1)) != 0) groups &= readBins(0) | 1;
        for (; groups != 0; groups &= groups - 1) {
            const uint32_t firstWord = lowestBit(groups) * kWarpSize, word = firstWord + lane();
            const uint32_t named =
                word >= words.begin && word < words.end ? readBins(1 + word) & bitsWithin(chunks, 32 * word) : 0;
            for (uint32_t lanes = ballot(named != 0); lanes != 0; lanes &= lanes - 1) {
                const uint32_t source = lowestBit(lanes);
                for (uint32_t bits = fromLane(named, source); bits != 0; bits &= bits - 1)
                    drawChunk(((firstWord + source) * 32 + lowestBit(bits)) * kWarpSize + lane(), slots);
            }
        }
        if (traits_.defersShading) shadeVisible();
    }

private:
    // Lanes go through a pair of rows column by column, as memory does, so that four make a quad.
    static int32_t column() { return lane() >> 1 & (kPatchWidth - 1); }
    static int32_t row() { return (lane() & 1) | lane() >> 4 << 1; }
    static uint32_t lanesFromColumn(int32_t first) { return (0xffffu << 2 * first & 0xffff) * 0x10001; }
    static uint32_t lanesFromRow(int32_t first) {
        return uint64_t{first % 2 != 0 ? 0xffffaaaa : ~0u} << first / 2 * 16;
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

    FigureHead headOf(uint32_t figure) const {
        return loadWhole(round_.figures[figure / kWarpSize].heads[figure % kWarpSize]);
    }

    // The figures of one primitive come before those of the next, so a turn ends with the first lane that has more.
    [[gnu::always_inline]] void drawChunk(uint32_t slot, Span slots) {
        uint32_t figure = slot >= slots.begin && slot < slots.end ? slot : kNoFigure;
        for (uint32_t continuing = 1; continuing != 0;) {
            FigureHead head = {};
            if (figure != kNoFigure) head = headOf(figure);
            continuing = ballot(head.next != 0);
            const bool isTaken = figure != kNoFigure && ((continuing ^ (continuing - 1)) >> lane() & 1) != 0;
            const Piece piece = isTaken ? cut(figure, head) : Piece();
            if (const uint32_t hits = ballot(piece.lanes != 0); hits != 0)
                drawPieces(hits, cover(hits, piece), offsetOfFigure(figure), head.draw());
            if (isTaken) figure = head.next != 0 ? head.next : kNoFigure;
        }
    }

    // The guard band keeps an edge function from changing by 2^30 across a patch, so clamping changes no sign.
    [[gnu::always_inline]] Piece cut(uint32_t figure, const FigureHead& head) const {
        const Bounds part = head.bounds() & Bounds{left_, bottom_, left_ + kPatchWidth - 1, bottom_ + kPatchHeight - 1};
        Piece piece;
        if (part.empty() || head.layer() != blockZ()) return piece;

        const int32_t reach = traits_.perSample ? kFarthestSample : 0;
        const int32_t halfWidth = (kPatchWidth - 1) * kEighths / 2, halfHeight = (kPatchHeight - 1) * kEighths / 2;
        int32_t best = 0, worst = 0;  // only their signs count
#pragma unroll
        for (unsigned i = 0; i < 3; ++i) {
            constexpr int64_t kLimit = 1 << 30;
            const Edge edge = loadWhole(round_.figures[figure / kWarpSize].edges[i][figure % kWarpSize]);
            const int64_t origin = (edge.origin >> (kSubpixelBits - 3)) + int64_t{edge.perX} * (left_ * kEighths) +
                                   int64_t{edge.perY} * (bottom_ * kEighths);
            piece.perX[i] = edge.perX;
            piece.perY[i] = edge.perY;
            piece.origin[i] = static_cast<int32_t>(std::clamp(origin, -kLimit, +kLimit));
            const int32_t middle = piece.origin[i] + edge.perX * halfWidth + edge.perY * halfHeight;
            const int32_t spread =
                __builtin_abs(edge.perX) * (halfWidth + reach) + __builtin_abs(edge.perY) * (halfHeight + reach);
            best |= middle + spread;
            worst |= middle - spread;
        }
        if (best < 0) return piece;
        piece.lanes = lanesFromColumn(part.left - left_) & ~lanesFromColumn(part.right + 1 - left_) &
                      lanesFromRow(part.bottom - bottom_) & ~lanesFromRow(part.top + 1 - bottom_);
        piece.isSolid = worst >= 0 && piece.lanes == ~0u;
        return piece;
    }

    // For each sample of this lane's pixel, the lanes whose pieces cover it.
    [[gnu::always_inline]] PerSample cover(uint32_t hits, const Piece& piece) const {
        const uint32_t solid = ballot(piece.isSolid);
        PerSample covers = {solid, solid, solid, solid};
        for (uint32_t partial = hits & ~solid; partial != 0; partial &= partial - 1) {
            const uint32_t source = lowestBit(partial), outside = ~fromLane(piece.lanes, source) << (31 - lane());
            PerSample signs = {outside, outside, outside, outside};
#pragma unroll
            for (unsigned i = 0; i < 3; ++i) {
                const uint32_t perX = fromLane(piece.perX[i], source), perY = fromLane(piece.perY[i], source);
                const uint32_t atCenter =
                    fromLane(piece.origin[i], source) + perX * (column() * kEighths) + perY * (row() * kEighths);
#pragma unroll
                for (unsigned sample = 0; sample < kMultisampleCount; ++sample) {
                    const SampleOffset offset = traits_.perSample ? kSamplePattern[sample] : SampleOffset();
                    signs[sample] |= atCenter + perX * offset.x + perY * offset.y;
                }
            }
#pragma unroll
            for (unsigned sample = 0; sample < kMultisampleCount; ++sample)
                covers[sample] |= ~signs[sample] >> 31 << source;
        }
        return covers;
    }

    // Generated code wants one draw in all lanes, and in each a figure of that draw, even if it covers nothing there.
    [[gnu::always_inline]] void drawPieces(uint32_t hits, const PerSample& covers, uint32_t figure,
                                           uint32_t drawIndex) {
        const bool shadesNow = traits_.shades && !traits_.defersShading;
        uint32_t covering = covers[0] | covers[1] | covers[2] | covers[3];
        if (shadesNow && traits_.needsQuads) {
            covering |= fromPartner(covering, 1);
            covering |= fromPartner(covering, 2);
        }
        while (hits != 0) {
            const uint32_t first = lowestBit(hits), chosen = fromLane(drawIndex, first);
            const uint32_t ofDraw = hits & ballot(drawIndex == chosen);
            const DrawRecord& draw = round_.draws[chosen];
            hits &= ~ofDraw;
            for (uint32_t left = covering & ofDraw; ballot(left != 0) != 0; left &= left - 1) {
                const uint32_t source = left != 0 ? lowestBit(left) : first;
                PixelCall call = callFor(fromLane(figure, source),
                                         [&](unsigned sample) { return (covers[sample] & left & -left) != 0; });
                call.samples = TESSERA_CALL(testPixel, call, &draw.bindings, targets_, round_.figures);
                if (shadesNow && ballot(call.samples != 0) != 0)
                    call.samples =
                        TESSERA_CALL(shadeNow, call, &draw.bindings, targets_, round_.figures, round_.vertices);
                if (traits_.countsSamples) count(*draw.samplesPassed, call.samples);
#pragma unroll
                for (unsigned sample = 0; sample < kMultisampleCount; ++sample)
                    if ((call.samples >> sample & 1) != 0) visible_[sample] = call.figure;
            }
        }
    }

    // Shades each sample's last figure, with as many of one draw's figures at a time as there are pixels or quads.
    [[gnu::always_inline]] void shadeVisible() {
        for (;;) {
            uint32_t figure = visible_[0];
            if (traits_.samples > 1)
                figure = std::min(std::min(figure, visible_[1]), std::min(visible_[2], visible_[3]));
            if (traits_.needsQuads) {
                figure = std::min(figure, fromPartner(figure, 1));
                figure = std::min(figure, fromPartner(figure, 2));
            }
            const uint32_t busy = ballot(figure != kNoFigure);
            if (busy == 0) return;
            const uint32_t fallback = fromLane(figure, lowestBit(busy));
            if (figure == kNoFigure) figure = fallback;
            const auto* head = reinterpret_cast<const std::byte*>(round_.figures) + figure;
            const uint32_t drawIndex = reinterpret_cast<const FigureHead*>(head)->draw();
            const uint32_t chosen = fromLane(drawIndex, lowestBit(busy));
            if (drawIndex != chosen) figure = fallback;

            const PixelCall call = callFor(figure, [&](unsigned sample) { return visible_[sample] == figure; });
            TESSERA_CALL(shadeLater, call, &round_.draws[chosen].bindings, targets_, round_.figures, round_.vertices);
#pragma unroll
            for (unsigned sample = 0; sample < kMultisampleCount; ++sample)
                visible_[sample] = visible_[sample] == figure ? kNoFigure : visible_[sample];
        }
    }

    template <class Predicate>
    [[gnu::always_inline]] PixelCall callFor(uint32_t figure, const Predicate& isCovered) const {
        uint32_t samples = 0;
#pragma unroll
        for (unsigned sample = 0; sample < kMultisampleCount; ++sample)
            samples |= (sample < traits_.samples && isCovered(sample) ? 1 : 0) << sample;
        return {static_cast<uint32_t>(left_ + column()), static_cast<uint32_t>(bottom_ + row()), blockZ(), figure,
                samples};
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
    const Target* targets_;
    int32_t left_, bottom_;
    PerSample visible_ = {kNoFigure, kNoFigure, kNoFigure, kNoFigure};  // by offset
};

}  // namespace

// Draws `slots`, as far as the attempt at setting up that ends at `attemptEnd` got.
TESSERA_KERNEL run(const Round round, const Span slots, const uint32_t attemptEnd, const PixelJob job) {
    declareCallRegisters();
    const uint32_t end = std::min(slots.end, attemptEnd - round.progress->unfinished);
    if (slots.begin < end) Patch(round, job).draw({slots.begin, end});
}

}  // namespace tessera::cuda
