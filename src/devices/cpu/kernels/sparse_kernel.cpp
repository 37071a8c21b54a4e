// Tests the triangles of one cluster on the wanted blocks of some cells, a vector of triangles at a time:
//   1. With a triangle in each lane, set them up, and list for each cell those that may touch it.
//   2. With a block in each lane, list the cell's blocks that such a triangle may touch.
//   3. With a pixel in each lane, test those.
// Only the last step is exact. Its edge functions are integers, which reach further than floats.
#include "devices/cpu/kernels/block_tests.h"
#include "devices/cpu/kernels/lane_list.h"
#include "devices/cpu/kernels/triangle_vector.h"
#include "pipeline/geometry/triangle_rules.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;
using ir::Bool;
using ir::Float;
using ir::Int;
using ir::Pointer;

// Below this many pixels on a side, the area and the edge functions fit their words.
constexpr int32_t kSparseSide = 1000;

// What the first step leaves in SparseJob::fields. A plane or an edge takes three fields.
enum SparseField : uint8_t {
    kSparseEdges = 0,
    kSparseDepth = 9,
    kReferenceX = 12,
    kReferenceY,
    kSparseFlags,
    kBlockReach,  // a Reach
};

// Tells whether a triangle may touch a box of pixels. It errs on the side of touching.
struct Reach {
    static constexpr unsigned kFields = 13;

    // The box is given by its middle, and by how far its pixels lie from that.
    Bool touches(Float x, Float y, Float halfWidth, Float halfHeight) const {
        Int signs = bitsOf(x + halfWidth - left) | bitsOf(right - (x - halfWidth)) | bitsOf(y + halfHeight - bottom) |
                    bitsOf(top - (y - halfHeight));
        for (const Plane& edge : edges)
            signs = signs | bitsOf(Plane{abs(edge.perX), abs(edge.perY), edge.at(x, y)}.at(halfWidth, halfHeight));
        return signs > -1;
    }
    // For boxes of this size, which then count as their first pixel.
    Reach grownBy(Float side) const {
        Reach grown = {edges, left - (side - 1.0f), bottom - (side - 1.0f), right, top};
        for (Plane& edge : grown.edges)
            edge.origin = fma(max(edge.perX, 0.0f) + max(edge.perY, 0.0f), side - 1.0f, edge.origin);
        return grown;
    }
    Bool touches(Float x, Float y) const {
        Int signs = bitsOf(x - left) | bitsOf(right - x) | bitsOf(y - bottom) | bitsOf(top - y);
        for (const Plane& edge : edges) signs = signs | bitsOf(edge.at(x, y));
        return signs > -1;
    }

    std::array<Plane, 3> edges;
    Float left, bottom, right, top;
};
static_assert(kBlockReach + Reach::kFields == SparseJob::kFields);

struct IntegerEdge {
    Int perX, perY, origin;
    Int at(Int x, Int y) const { return perX * x + perY * y + origin; }
};

// Twice the area, which needs more than 32 bits, rounded once.
Float wideArea(const TriangleVector& triangle) {
    const auto &a = triangle.corners[0], &b = triangle.corners[1], &c = triangle.corners[2];
    const auto cross = [&](FunctionRef<Int(Int)> part) {
        return part(b.x - a.x) * (c.y - a.y) - part(c.x - a.x) * (b.y - a.y);
    };
    const Int low = cross([](Int x) { return x & 0xff; });
    const Int high = cross([](Int x) { return shiftRightSigned(x, 8); }) + shiftRightSigned(low, 8);
    return fma(toFloat(shiftRightSigned(high, 12)), 0x1p20f, toFloat((high & 0xfff) << 8 | (low & 0xff)));
}

class SparseGenerator {
public:
    explicit SparseGenerator(const KernelInputs& inputs)
        : tests_(inputs.linkage.earlyTests), lanes_(inputs.lanes), block_(inputs.lanes), blockTests_(inputs) {}

    void generate() {
        const Pointer batch = loadPointer(job_, bound(offsetof(SparseJob, batch)));
        const Int begin = load(job_, given(offsetof(SparseJob, begin))),
                  end = load(job_, given(offsetof(SparseJob, end)));
        const ir::Variable<Int> others[2];
        forRange(begin, end, lanes_, [&](Int first) {
            const Pointer corners = loadPointer(batch, bound(offsetof(TriangleBatch, corners))) + first * 4;
            const Pointer positions = loadPointer(job_, bound(offsetof(SparseJob, positions)));
            const TriangleVector triangle = TriangleVector::fromCluster(positions, loadLanes(corners, given(0)), 1);
            const Float area = wideArea(triangle);
            const Bool exists = first + ir::laneIndex() < end, isShown = facesEye(batch, area<0.0f, area> 0.0f);
            const PixelBounds& pixels = triangle.pixels;
            const Bool isPlain = (!triangle.isClipped()) &
                                 pixels.liesWithin(PixelBounds::at(job_, offsetof(SparseJob, viewport))) &
                                 (max(pixels.right - pixels.left, pixels.top - pixels.bottom) < kSparseSide);
            const Int rest = ballot(exists & !isPlain), place = first - begin;
            others[0].set(others[0].get() | select(place < 32, rest << place, Int(0)));
            others[1].set(others[1].get() | select(place < 32, Int(0), rest << place));
            const Int drawn = ballot(exists & isPlain & isShown);
            when(drawn != 0, [&] { draw(batch, triangle, area, drawn); });
        });
        for (size_t i = 0; i < 2; ++i) store(job_, others[i].get(), {offsetof(SparseJob, others) + 4 * i});
    }

private:
    static size_t offsetOf(unsigned field) { return offsetof(SparseJob, fields) + field * sizeof(PerLane<uint32_t>); }
    void keep(unsigned field, std::initializer_list<ir::Handle> values) const {
        for (const ir::Handle value : values) storeLanes(job_, value, {}, {offsetOf(field++)});
    }
    // A triangle is named by four times its lane, and as in the triangle kernel its fields are stable by then.
    Int kept(Int triangle, unsigned field) const { return load(job_ + triangle, given(offsetOf(field))); }

    static IntegerEdge edgeBetween(const PixelPosition& from, const PixelPosition& to, const PixelPosition& reference) {
        const auto slopes = EdgeSlopes<Int>::between(from.x, from.y, to.x, to.y);
        const PixelPosition pixel = pixelAt(from), centre = centreOf(pixel);
        const Int exact = slopes.perX * (centre.x - from.x) + slopes.perY * (centre.y - from.y) + slopes.tieBias();
        const IntegerEdge fromOwnPixel = {slopes.perX, slopes.perY, shiftRightSigned(exact, kSubpixelBits)};
        return {slopes.perX, slopes.perY, fromOwnPixel.at(reference.x - pixel.x, reference.y - pixel.y)};
    }

    static Reach reachOf(const TriangleVector& triangle, const std::array<IntegerEdge, 3>& edges) {
        const PixelPosition reference = triangle.referencePixel();
        const PixelBounds& pixels = triangle.pixels;
        Reach reach = {{}, toFloat(pixels.left), toFloat(pixels.bottom), toFloat(pixels.right), toFloat(pixels.top)};
        for (unsigned i = 0; i < 3; ++i) {
            const Plane edge = {toFloat(edges[i].perX), toFloat(edges[i].perY), toFloat(edges[i].origin)};
            // At any place in an image, a sixteenth of a pixel is far more than the rounding.
            const Float gain = (abs(edge.perX) + abs(edge.perY)) * 0x1p-4f;
            reach.edges[i] = {edge.perX, edge.perY, edge.at(-toFloat(reference.x), -toFloat(reference.y)) + gain};
        }
        return reach;
    }

    void keep(const Reach& reach) const {
        unsigned field = kBlockReach;
        for (const Plane& edge : reach.edges)
            keep(std::exchange(field, field + 3), {edge.perX, edge.perY, edge.origin});
        keep(field, {reach.left, reach.bottom, reach.right, reach.top});
    }

    Reach keptReach(Int triangle) const {
        const auto at = [&](unsigned field) { return floatFromBits(kept(triangle, kBlockReach + field)); };
        return {{{{at(0), at(1), at(2)}, {at(3), at(4), at(5)}, {at(6), at(7), at(8)}}}, at(9), at(10), at(11), at(12)};
    }

    // An entry of either list has the triangle in its low byte, and above that the number of a cell or a block.
    void draw(Pointer batch, const TriangleVector& triangle, Float area, Int drawn) {
        const PixelPosition reference = triangle.referencePixel();
        const std::array<PixelPosition, 3> outline = triangle.counterclockwise(area < 0.0f);
        std::array<IntegerEdge, 3> edges;
        for (unsigned i = 0; i < 3; ++i) {
            edges[i] = edgeBetween(outline[i], outline[(i + 1) % 3], reference);
            keep(kSparseEdges + 3 * i, {edges[i].perX, edges[i].perY, edges[i].origin});
        }
        const Plane depth = triangle.planes(batch, area)[kDepth];
        keep(kSparseDepth,
             {depth.perX, depth.perY, depth.origin, reference.x, reference.y, flagsOf(batch, area < 0.0f)});
        const Reach reach = reachOf(triangle, edges);
        keep(reach.grownBy(float{kLargestBlockSide}));

        const LaneList cells(job_ + uint32_t{offsetof(SparseJob, cellPairs)}, lanes_,
                             [](unsigned lane) { return 4 * lane; });
        forEachStep(0, load(job_, given(offsetof(SparseJob, cellCount))) - 1, 1, [&](Int number) {
            const auto field = [&](size_t member) { return loadFloat(cellAt(number), given(member)); };
            cells.append(
                ballot(reach.touches(field(offsetof(WantedCell, x)), field(offsetof(WantedCell, y)),
                                     field(offsetof(WantedCell, halfWidth)), field(offsetof(WantedCell, halfHeight)))) &
                    drawn,
                number << 8);
        });
        const LaneList blocks(job_ + uint32_t{offsetof(SparseJob, blockPairs)}, lanes_,
                              [](unsigned lane) { return lane << 8; });
        cells.forEach([&](Pointer pair) { listBlocks(load(pair), blocks); });
        blocks.forEach([&](Pointer pair) {
            const Int both = load(pair), corner = load(blockAt(both >> 8), given(0));
            for (int32_t y = 0; y < kLargestBlockSide; y += block_.height)
                for (int32_t x = 0; x < kLargestBlockSide; x += block_.width)
                    test(both & 0xff, {(corner & 0xffff) + x, (corner >> 16) + y});
        });
    }

    Pointer cellAt(Int number) const {
        return loadPointer(job_, bound(offsetof(SparseJob, cells))) + number * uint32_t{sizeof(WantedCell)};
    }
    Pointer blockAt(Int number) const {
        return loadPointer(job_, bound(offsetof(SparseJob, blocks))) + number * uint32_t{sizeof(BlockCorner)};
    }

    void listBlocks(Int pair, const LaneList& blocks) const {
        const Pointer cell = cellAt(pair >> 8);
        const Int triangle = pair & 0xff, last = load(cell, given(offsetof(WantedCell, last)));
        forEachStep(load(cell, given(offsetof(WantedCell, first))), last, static_cast<int32_t>(lanes_), [&](Int first) {
            const Int corners = loadLanes(blockAt(first), given(0));
            const Bool touches = keptReach(triangle).touches(toFloat(corners & 0xffff), toFloat(corners >> 16));
            blocks.append(ballot(touches & (ir::laneIndex() <= last - first)), first << 8 | triangle);
        });
    }

    void test(Int triangle, const PixelPosition& corner) {
        const auto field = [&](unsigned index) { return kept(triangle, index); };
        const Int x = corner.x + positionInBlock().x - field(kReferenceX),
                  y = corner.y + positionInBlock().y - field(kReferenceY);
        Int signs = 0;
        for (unsigned edge = kSparseEdges; edge < kSparseDepth; edge += 3)
            signs = signs | IntegerEdge{field(edge), field(edge + 1), field(edge + 2)}.at(x, y);
        const Plane depth = {floatFromBits(field(kSparseDepth)), floatFromBits(field(kSparseDepth + 1)),
                             floatFromBits(field(kSparseDepth + 2))};
        blockTests_.run(corner, {signs > -1},
                        depthsAtSamples(tests_, blockTests_.samples(), depth, toFloat(x), toFloat(y)),
                        field(kSparseFlags), {});
    }

    const TestMode& tests_;
    unsigned lanes_;
    BlockShape block_;
    BlockTests blockTests_;
    Pointer job_ = ir::parameter(1);
};

}  // namespace

ir::Function generateSparseKernel(const KernelInputs& inputs) {
    ir::Builder builder("sparse");
    SparseGenerator(inputs).generate();
    return builder.finish();
}

}  // namespace tessera::cpu
