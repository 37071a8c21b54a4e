// Walks each tile shape's blocks, without a branch on what they hold.
#include <bit>

#include "devices/cpu/kernels/block_tests.h"
#include "ir/math.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;
using ir::Bool;
using ir::Float;
using ir::Int;
using ir::Pointer;

using Edges = std::array<Int, 3>;

class RasterGenerator {
public:
    RasterGenerator(const KernelInputs& inputs, bool solid)
        : solid_(solid),
          tests_(inputs.linkage.earlyTests),

          lanes_(inputs.lanes),
          block_(inputs.lanes),
          blockTests_(inputs) {}

    void generate() {
        blockTests_.forAllItems([&](Int done) {
            const Pointer tileShapes = loadPointer(job_, given(offsetof(TileShapeJob, tileShapes)));
            tileShape_ = loadPointer(tileShapes + done * uint32_t{sizeof(void*)}, given(0));
            const Int bottom = TileAccess::lowestRow(targets_, word(offsetof(TileShape, bottom), 1));
            const Int top = TileAccess::highestRow(targets_, word(offsetof(TileShape, top), 1));
            when(bottom <= top, [&] { walk(bottom, top); });
            return done + 1;
        });
    }

    void generateScattered() {
        blockTests_.forAllItems([&](Int done) {
            static_assert(offsetof(ScatteredBlock, shape) == 0);
            tileShape_ =
                loadPointer(job_, given(offsetof(ScatteredJob, blocks))) + done * uint32_t{sizeof(ScatteredBlock)};
            readTileShape();
            for (int32_t y = 0; y < kLargestBlockSide; y += block_.height)
                for (int32_t x = 0; x < kLargestBlockSide; x += block_.width) testScattered(x, y);
            return done + 1;
        });
    }

private:
    Int word(size_t offset, uint32_t size = 4) const { return load(tileShape_, given(offset, size)); }
    Int fact(size_t offset, uint32_t size = 4) const { return word(offsetof(TileShape, facts) + offset, size); }
    Int referenceCoordinate(size_t offset) const { return shiftRightSigned(fact(offset, 2) << 16, 16); }

    void readTileShape() {
        for (unsigned edge = 0; edge < 3; ++edge) {
            perX_[edge] = word(offsetof(TileShape, perX) + 4 * edge);
            perY_[edge] = word(offsetof(TileShape, perY) + 4 * edge);
            inFirstBlock_[edge] = word(offsetof(TileShape, origin) + 4 * edge) + perX_[edge] * positionInBlock().x +
                                  perY_[edge] * positionInBlock().y;
            const Int fraction =
                fact(offsetof(PrimitiveFacts, fractions), 2) >> (kSampleGridBits * edge) & (kSampleGrid - 1);
            for (unsigned sample = 0; tests_.perSample && sample < tests_.samples; ++sample)
                toSample_[sample][edge] =
                    edgeToSample(perX_[edge], perY_[edge], fraction, blockTests_.samples().steps(sample));
        }
        depth_ = {floatFromBits(fact(offsetof(PrimitiveFacts, depthPerX))),
                  floatFromBits(fact(offsetof(PrimitiveFacts, depthPerY))),
                  floatFromBits(fact(offsetof(PrimitiveFacts, depth)))};
    }

    // For each lane's rows, stores the first and last column that the edges may leave.
    void findSpans(Int left, Int right) const {
        const Int rows = ir::laneIndex() * rowsPerLane();
        const Float rightmost = toFloat(right);
        Float first = toFloat(left), last = rightmost;
        for (unsigned edge = 0; edge < 3; ++edge) {
            const Int bestRow = rows + select(perY_[edge] > 0, Int(rowsPerLane() - 1), Int(0));
            const Int reach = tests_.perSample ? ((abs(perX_[edge]) + abs(perY_[edge])) >> 1) + 1 : Int(0);
            const Int best = word(offsetof(TileShape, origin) + 4 * edge) + perY_[edge] * bestRow + reach;
            const Float crossing = toFloat(best) / -toFloat(perX_[edge]);
            first = select(perX_[edge] > 0, max(first, crossing), first);
            last = select(perX_[edge] < 0, min(last, crossing + 0.5f), last);
        }
        storeLanes(job_, truncToInt(min(first, rightmost)) | truncToInt(max(last, 0.0f)) << 8, {},
                   {offsetof(TileShapeJob, spans)});
    }

    int32_t rowsPerLane() const { return kTileSize / static_cast<int32_t>(lanes_); }

    void walk(Int bottom, Int top) {
        readTileShape();
        const Int left = word(offsetof(TileShape, left), 1), right = word(offsetof(TileShape, right), 1);

        const PixelPosition lane = positionInBlock();
        const PixelPosition fromReference = TileAccess::absolute(
            targets_,
            {-referenceCoordinate(offsetof(PrimitiveFacts, x)), -referenceCoordinate(offsetof(PrimitiveFacts, y))});

        constexpr int32_t kWorthNarrowing = 200;  // pixels
        const Bool narrowed = Bool(!solid_) & ((right - left - 4) * (top - bottom) >= kWorthNarrowing);
        when(narrowed, [&] { findSpans(left, right); });

        Edges step;
        for (unsigned edge = 0; edge < 3; ++edge) step[edge] = perX_[edge] * block_.width;
        forEachStep(bottom & -block_.height, top, block_.height, [&](Int y) {
            const Int rows = y >> std::countr_zero<uint32_t>(rowsPerLane());
            const Int span =
                select(narrowed, load(job_ + rows * 4, ir::At{offsetof(TileShapeJob, spans)}), left | right << 8);
            const Int first = span & (0x100 - block_.width), row = y + lane.y;
            const Float rowDistance = toFloat(row + fromReference.y);

            // These advance by exact steps, which are cheaper than products.
            const ir::Variable<Float> distance(toFloat(first + lane.x + fromReference.x));
            const ir::Variable<Int> fromLeft(
                select((row < bottom) | (row > top), Int(kTileSize), first + lane.x - left));
            const std::array<ir::Variable<Int>, 3> edges;
            for (unsigned edge = 0; edge < 3; ++edge)
                edges[edge].set(perX_[edge] * first + perY_[edge] * y + inFirstBlock_[edge]);

            forEachStep(first, span >> 8, block_.width, [&](Int x) {
                const Bool within = lessUnsigned(fromLeft.get(), right - left + 1);
                test({x, y}, cover({edges[0].get(), edges[1].get(), edges[2].get()}, within), distance.get(),
                     rowDistance);
                distance.set(distance.get() + static_cast<float>(block_.width));
                fromLeft.set(fromLeft.get() + block_.width);
                for (unsigned edge = 0; edge < 3; ++edge) edges[edge].set(edges[edge].get() + step[edge]);
            });
        });
    }

    // The vector at this place in a ScatteredBlock.
    void testScattered(int32_t x, int32_t y) {
        const auto isWithin = [&](Int at, size_t low, size_t high) {
            return (at >= word(low, 1)) & (at <= word(high, 1));
        };
        const PixelPosition lane = positionInBlock();
        const PixelPosition corner = {word(offsetof(ScatteredBlock, x)) + x, word(offsetof(ScatteredBlock, y)) + y};
        const Bool within = isWithin(lane.x + x, offsetof(TileShape, left), offsetof(TileShape, right)) &
                            isWithin(lane.y + y, offsetof(TileShape, bottom), offsetof(TileShape, top));
        Edges edges;
        for (unsigned edge = 0; edge < 3; ++edge) edges[edge] = inFirstBlock_[edge] + perX_[edge] * x + perY_[edge] * y;
        test(corner, cover(edges, within),
             toFloat(corner.x - referenceCoordinate(offsetof(PrimitiveFacts, x)) + lane.x),
             toFloat(corner.y - referenceCoordinate(offsetof(PrimitiveFacts, y)) + lane.y));
    }

    // `x` and `y` count from the reference pixel.
    void test(const PixelPosition& corner, const Coverage& covered, Float x, Float y) {
        blockTests_.run(corner, covered, depthsAtSamples(tests_, blockTests_.samples(), depth_, x, y),
                        fact(offsetof(PrimitiveFacts, flags), 2),
                        loadPointer(tileShape_, given(offsetof(TileShape, facts) + offsetof(PrimitiveFacts, record))));
    }

    Coverage cover(const Edges& edges, Bool withinLimits) const {
        Coverage covered;
        for (unsigned sample = 0; sample < tests_.samples; ++sample) {
            Int signs = 0;
            for (unsigned edge = 0; edge < 3; ++edge)
                signs = signs | (tests_.perSample ? edges[edge] + toSample_[sample][edge] : edges[edge]);
            covered[sample] = Bool(solid_) | (withinLimits & (signs > -1));
        }
        return covered;
    }

    bool solid_;
    const TestMode& tests_;

    unsigned lanes_;
    BlockShape block_;
    Pointer job_ = ir::parameter(1), targets_ = ir::parameter(2);
    BlockTests blockTests_;

    Pointer tileShape_;
    Edges perX_, perY_, inFirstBlock_;
    std::array<Edges, kGroupSamples> toSample_;
    Plane depth_;
};

}  // namespace

ir::Function generateRasterKernel(const KernelInputs& inputs) {
    ir::Builder builder("raster");
    RasterGenerator(inputs, false).generate();
    return builder.finish();
}

ir::Function generateScatteredKernel(const KernelInputs& inputs) {
    ir::Builder builder("scattered");
    RasterGenerator(inputs, false).generateScattered();
    return builder.finish();
}

ir::Function generateSolidKernel(const KernelInputs& inputs) {
    ir::Builder builder("solid");
    RasterGenerator(inputs, true).generate();
    return builder.finish();
}

}  // namespace tessera::cpu
