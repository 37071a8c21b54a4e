// Walks each piece's blocks without a branch on what they hold: small triangles would mispredict most of those.
#include <bit>

#include "cpu/kernels/generators.h"
#include "cpu/kernels/tile_access.h"
#include "ir/math.h"
#include "pipeline/sample_pattern.h"
#include "pipeline/sample_tests.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;
using ir::Bool;
using ir::Float;
using ir::Int;
using ir::Pointer;
using ir::Variable;
using Edges = std::array<Int, 3>;

// for (i = first; i <= last; i += step), where there is at least one turn.
void forEachStep(Int first, Int last, int32_t step, FunctionRef<void(Int)> body) {
    const Variable<Int> position(first);
    ir::loop([&](ir::Region region) {
        body(position.get());
        position.set(position.get() + step);
        region.exitIf(position.get() > last);
    });
}

class RasterGenerator {
public:
    RasterGenerator(const KernelInputs& inputs, bool solid)
        : solid_(solid),
          tests_(inputs.linkage.earlyTests),
          lists_(inputs.linkage.shades),
          lanes_(inputs.lanes),
          block_(inputs.lanes) {}

    void generate() {
        const Variable<Int> done;
        ir::loop([&](ir::Region region) {
            const Pointer pieces = loadPointer(job_, given(offsetof(RasterJob, pieces)));
            walk(loadPointer(pieces + done.get() * uint32_t{sizeof(void*)}, given(0)));
            done.set(done.get() + 1);
            region.exitIf(done.get() >= load(job_, given(offsetof(RasterJob, pieceCount))));
            if (lists_)
                region.exitIf(listed_.get() >=
                              load(job_, given(offsetof(RasterJob, enoughBlocks))) * uint32_t{sizeof(CoveredBlock)});
        });
        store(job_, done.get(), {offsetof(RasterJob, piecesDone)});
        store(job_, listed_.get(), {offsetof(RasterJob, blockBytes)});
        if (tests_.countsSamples) storeLanes(job_, passed_.get(), {}, {offsetof(RasterJob, samplesPassed)});
    }

private:
    Int word(size_t offset, uint32_t size = 4) const { return load(piece_, given(offset, size)); }
    Int fact(size_t offset, uint32_t size = 4) const { return word(offsetof(Piece, facts) + offset, size); }
    Int referenceCoordinate(size_t offset) const { return shiftRightSigned(fact(offset, 2) << 16, 16); }

    void readPiece(Pointer piece) {
        piece_ = piece;
        for (unsigned edge = 0; edge < 3; ++edge) {
            perX_[edge] = word(offsetof(Piece, perX) + 4 * edge);
            perY_[edge] = word(offsetof(Piece, perY) + 4 * edge);
            const Int eighths = fact(offsetof(PrimitiveFacts, eighths), 2) >> (3 * edge) & 7;
            for (unsigned sample = 0; tests_.perSample && sample < tests_.samples; ++sample) {
                const SampleOffset offset = kSamplePattern[sample];
                toSample_[sample][edge] =
                    shiftRightSigned(eighths + perX_[edge] * offset.x + perY_[edge] * offset.y, 3);
            }
        }
        depth_ = {floatFromBits(fact(offsetof(PrimitiveFacts, depthPerX))),
                  floatFromBits(fact(offsetof(PrimitiveFacts, depthPerY))),
                  floatFromBits(fact(offsetof(PrimitiveFacts, depth)))};
    }

    // For each lane's band of rows, stores the first and last column that the edges may leave.
    void findSpans(Int left, Int right) const {
        const Int band = ir::laneIndex() * bandHeight();
        const Float rightmost = toFloat(right);
        Float first = toFloat(left), last = rightmost;
        for (unsigned edge = 0; edge < 3; ++edge) {
            const Int bestRow = band + select(perY_[edge] > 0, Int(bandHeight() - 1), Int(0));
            const Int reach = tests_.perSample ? ((abs(perX_[edge]) + abs(perY_[edge])) >> 1) + 1 : Int(0);
            const Int best = word(offsetof(Piece, origin) + 4 * edge) + perY_[edge] * bestRow + reach;
            const Float crossing = toFloat(best) / -toFloat(perX_[edge]);
            first = select(perX_[edge] > 0, max(first, crossing), first);
            last = select(perX_[edge] < 0, min(last, crossing + 0.5f), last);
        }
        storeLanes(job_, truncToInt(min(first, rightmost)) | truncToInt(max(last, 0.0f)) << 8, {},
                   {offsetof(RasterJob, spans)});
    }

    int32_t bandHeight() const { return kTileSize / static_cast<int32_t>(lanes_); }

    void walk(Pointer piece) {
        readPiece(piece);
        const Int left = word(offsetof(Piece, left), 1), right = word(offsetof(Piece, right), 1);
        const Int bottom = word(offsetof(Piece, bottom), 1), top = word(offsetof(Piece, top), 1);
        const PixelPosition lane = positionInBlock();
        const PixelPosition fromReference = TileAccess::absolute(
            targets_,
            {-referenceCoordinate(offsetof(PrimitiveFacts, x)), -referenceCoordinate(offsetof(PrimitiveFacts, y))});

        constexpr int32_t kWorthNarrowing = 200;  // pixels
        const Bool narrowed = Bool(!solid_) & ((right - left - 4) * (top - bottom) >= kWorthNarrowing);
        when(narrowed, [&] { findSpans(left, right); });

        forEachStep(bottom & -block_.height, top, block_.height, [&](Int y) {
            const Int band = y >> std::countr_zero<uint32_t>(bandHeight());
            const Int span =
                select(narrowed, load(job_ + band * 4, ir::At{offsetof(RasterJob, spans)}), left | right << 8);
            const Int row = y + lane.y;
            const Int outsideRow = (row - bottom) | (top - row);
            const Float rowDistance = toFloat(row + fromReference.y);
            Edges atRow;
            for (unsigned edge = 0; edge < 3; ++edge)
                atRow[edge] = word(offsetof(Piece, origin) + 4 * edge) + perY_[edge] * row;

            forEachStep(span & (0x100 - block_.width), span >> 8, block_.width, [&](Int x) {
                const Int column = x + lane.x;
                Edges edges;
                for (unsigned edge = 0; edge < 3; ++edge) edges[edge] = atRow[edge] + perX_[edge] * column;
                const Coverage covered = cover(edges, outsideRow | (column - left) | (right - column), {column, row});
                test({x, y}, covered, depthsAtSamples(tests_, depth_, toFloat(column + fromReference.x), rowDistance));
            });
        });
    }

    // `outside` is negative beyond the piece's limits.
    Coverage cover(const Edges& edges, Int outside, const PixelPosition& pixel) const {
        Coverage covered;
        for (unsigned sample = 0; sample < tests_.samples; ++sample) {
            Int signs = outside;
            for (unsigned edge = 0; edge < 3; ++edge)
                signs = signs | (tests_.perSample ? edges[edge] + toSample_[sample][edge] : edges[edge]);
            covered[sample] = (Bool(solid_) | (signs > -1)) & Bool((tests_.sampleMask >> sample & 1) != 0);
            if (!tests_.polygonStipple) continue;
            const PixelPosition absolute = TileAccess::absolute(targets_, pixel);
            covered[sample] = covered[sample] & passesStipple(bindings_, flags(), absolute.x, absolute.y);
        }
        return covered;
    }

    void test(const PixelPosition& corner, const Coverage& covered, const SampleDepths& depths) {
        const TileAccess pixels(targets_, {corner}, lanes_);
        const Coverage passed = testSamples(tests_, bindings_, pixels, flags(), depths, covered);
        if (tests_.countsSamples) passed_.set(passed_.get() + countSamples(passed));
        if (lists_) list(corner, passed);
    }

    // Writes the entry in any case, and keeps it if it has a sample.
    void list(const PixelPosition& corner, const Coverage& passed) {
        std::array<Int, 2> mask = {0, 0};
        for (unsigned sample = 0; sample < tests_.samples; ++sample)
            mask[sample / 2] = mask[sample / 2] | ballot(passed[sample]) << (sample % 2 * CoveredBlock::kSampleShift);
        const Pointer entry = loadPointer(job_, given(offsetof(RasterJob, blocks))) + listed_.get();
        store(entry, loadPointer(piece_, given(offsetof(Piece, facts) + offsetof(PrimitiveFacts, record))),
              {offsetof(CoveredBlock, record)});
        store(entry, corner.x | corner.y << 16, {offsetof(CoveredBlock, x)});
        store(entry, mask[0], {offsetof(CoveredBlock, mask)});
        store(entry, mask[1], {offsetof(CoveredBlock, mask) + 4});
        listed_.set(listed_.get() + select((mask[0] | mask[1]) != 0, Int(uint32_t{sizeof(CoveredBlock)}), Int(0)));
    }

    Int flags() const { return fact(offsetof(PrimitiveFacts, flags), 2); }

    bool solid_;
    const TestMode& tests_;
    bool lists_;
    unsigned lanes_;
    BlockShape block_;
    Pointer bindings_ = ir::parameter(0), job_ = ir::parameter(1), targets_ = ir::parameter(2);
    Variable<Int> listed_, passed_;

    Pointer piece_;
    Edges perX_, perY_;
    std::array<Edges, kMultisampleCount> toSample_;
    Plane depth_;
};

}  // namespace

ir::Function generateRasterKernel(const KernelInputs& inputs) {
    ir::Builder builder("raster");
    RasterGenerator(inputs, false).generate();
    return builder.finish();
}

ir::Function generateSolidKernel(const KernelInputs& inputs) {
    ir::Builder builder("solid");
    RasterGenerator(inputs, true).generate();
    return builder.finish();
}

}  // namespace tessera::cpu
