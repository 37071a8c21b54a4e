// Draws small triangles, a vector of them at a time, in three steps whose branches do not depend on their shapes:
//   1. With a triangle in each lane, set them up.
//   2. With a block in each lane, list the blocks that each triangle may touch.
//   3. With a pixel in each lane, test the listed blocks.
// Positions count from a triangle's reference pixel, and its edge functions are whole numbers held in floats.
#include <bit>

#include "devices/cpu/kernels/block_tests.h"
#include "devices/cpu/kernels/lane_list.h"
#include "devices/cpu/kernels/transpose.h"
#include "devices/cpu/kernels/triangle_vector.h"
#include "pipeline/geometry/triangle_rules.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;
using ir::Bool;
using ir::Float;
using ir::Int;
using ir::Pointer;

// What the first step leaves in TriangleScratch::fields. A plane or an edge takes three fields.
enum Field : uint8_t {
    kEdges = 0,
    kDepthPlane = 9,
    kTileX = 12,  // the tile's corner
    kTileY,
    kLimits,  // a byte each for left, bottom, right and top, within the tile
    kFlags,
    kCornerBlocks,  // of a tiny triangle: which lanes of its first patch it may touch
    kBestInBlock,   // for each edge: its origin, plus the most that it gains from a block's first pixel to any sample
    kToSample = kBestInBlock + 3,
    kDepthToSample = kToSample + 3 * kGroupSamples,
};
static_assert(kDepthToSample + kGroupSamples == TriangleScratch::kFields);

class TriangleGenerator {
public:
    explicit TriangleGenerator(const KernelInputs& inputs)
        : tests_(inputs.linkage.earlyTests),
          shades_(inputs.linkage.shades),
          lanes_(inputs.lanes),
          block_(inputs.lanes),
          patchColumns_(inputs.lanes == 16 ? 4 : 2),
          blockTests_(inputs) {}

    void generate() {
        blockTests_.forAllItems([&](Int done) {
            const Int count = min(load(job_, given(offsetof(RasterJob, count))) - done, Int(lanes_));
            const Pointer list = jobPointer(offsetof(TriangleJob, numbers)) + done * uint32_t{sizeof(uint16_t)};
            const Pointer records = jobPointer(offsetof(TriangleJob, records)) + done * kRecordBytes;
            const Bool areTiny =
                setUp(select(ir::laneIndex() < count, loadLanes(list, given(0, 2)), load(list, given(0, 2))), records);

            const LaneList blocks(scratch_ + uint32_t{offsetof(TriangleScratch, blocks)}, lanes_,
                                  [&](unsigned lane) { return rowInPatch(lane) << 8 | columnInPatch(lane); });
            const auto forEachTriangle = [&](FunctionRef<void(Int)> visit) { forEachStep(0, count * 4 - 1, 4, visit); };
            when(
                areTiny, [&] { forEachTriangle([&](Int triangle) { listCorner(triangle, blocks); }); },
                [&] { forEachTriangle([&](Int triangle) { listBlocks(triangle, blocks); }); });
            blocks.forEach([&](Pointer entry) { testBlock(entry, records); });
            return done + count;
        });
    }

private:
    static constexpr uint32_t kRecordBytes = sizeof(PrimitiveRecord);

    Pointer jobPointer(size_t member) const { return loadPointer(job_, bound(member)); }

    static size_t offsetOf(unsigned field) {
        return offsetof(TriangleScratch, fields) + field * sizeof(PerLane<float>);
    }
    void keep(unsigned field, ir::Handle value) const { storeLanes(scratch_, value, {}, {offsetOf(field)}); }
    void keep(unsigned field, const Plane& plane) const {
        for (const Float term : {plane.perX, plane.perY, plane.origin}) keep(field++, term);
    }
    // A triangle is named by four times its lane. That name comes from a loop or a list after the fields were written,
    // so they are stable for as long as it is known.
    Float kept(Int triangle, unsigned field) const { return loadFloat(scratch_ + triangle, given(offsetOf(field))); }
    Plane keptPlane(Int triangle, unsigned field) const {
        return {kept(triangle, field), kept(triangle, field + 1), kept(triangle, field + 2)};
    }

    // A triangle's slots and id. Of a mesh's there is no provoking vertex yet, and the id is its number in the draw.
    std::array<Int, 5> identify(Int numbers) const {
        const std::array<ir::Variable<Int>, 5> words;
        const auto gather = [&](size_t array) {
            return load(loadPointer(batch_, given(array)), numbers * 4, given(0));
        };
        const auto inMesh = [&] {
            const Int corners = gather(offsetof(TriangleBatch, corners));
            for (unsigned i = 0; i < 3; ++i)
                words[i].set(corners >> i * ClusterGroup::kSlotBits & ClusterGroup::kSlotMask);
            words[4].set(numbers + load(batch_, given(offsetof(TriangleBatch, firstTriangle))));
        };
        when(hasMesh_, inMesh, [&] {
            const std::array<Int, 4> slots = slotsOfPrimitives(batch_, numbers);
            for (unsigned i = 0; i < 4; ++i) words[i].set(slots[i]);
            words[4].set(gather(offsetof(TriangleBatch, ids)));
        });
        return {words[0].get(), words[1].get(), words[2].get(), words[3].get(), words[4].get()};
    }

    // Returns whether all the triangles lie within two blocks by two.
    Bool setUp(Int numbers, Pointer records) const {
        const std::array<Int, 5> identity = identify(numbers);
        const std::span slots = std::span(identity).first(4);
        const TriangleVector triangle = TriangleVector::fromSlots(batch_, slots, tests_.coveredSamples());
        const PixelBounds& pixels = triangle.pixels;
        const PixelPosition reference = triangle.referencePixel(), centre = centreOf(reference);
        const std::array<PixelPosition, 3> outline = triangle.counterclockwise(triangle.area < 0);
        std::array<Plane, 3> bestInBlock;
        for (unsigned edge = 0; edge < 3; ++edge)
            bestInBlock[edge] = keepEdge(edge, outline[edge], outline[(edge + 1) % 3], centre);

        const PixelPosition tile = TileAccess::absolute(targets_, {0, 0});
        keep(kTileX, toFloat(tile.x - reference.x));
        keep(kTileY, toFloat(tile.y - reference.y));
        const Int left = max(pixels.left - tile.x, 0) & -block_.width,
                  right = min(pixels.right - tile.x, kTileSize - 1);
        const Int bottom = TileAccess::lowestRow(targets_, pixels.bottom - tile.y) & -block_.height;
        const Int top = TileAccess::highestRow(targets_, pixels.top - tile.y);
        keep(kLimits, left | bottom << 8 | right << 16 | top << 24);
        const Bool areTiny = ballot((right - left >= 2 * block_.width) | (top - bottom >= 2 * block_.height)) == 0;
        when(areTiny, [&] {
            keep(kCornerBlocks, cornerBlocks(bestInBlock, toFloat(left + tile.x - reference.x),
                                             toFloat(bottom + tile.y - reference.y), right - left, top - bottom));
        });
        const Int flags = flagsOf(batch_, triangle.area < 0);
        keep(kFlags, flags);

        const std::array<Plane, 4> planes = triangle.planes(batch_, toFloat(triangle.area));
        keep(kDepthPlane, planes[kDepth]);
        for (unsigned sample = 0; tests_.perSample && sample < tests_.samples; ++sample)
            keep(kDepthToSample + sample, planes[kDepth].toSample(blockTests_.samples().offset(sample)));
        if (shades_) writeRecords(records, planes, {reference.x, reference.y, flags, identity[4]}, slots);
        return areTiny;
    }

    void writeRecords(Pointer records, const std::array<Plane, 4>& planes, const ir::Word4& facts,
                      std::span<const Int> slots) const {
        std::vector<Int> record;
        for (Float Plane::*term : {&Plane::perX, &Plane::perY, &Plane::origin})
            for (const Plane& plane : planes) record.push_back(bitsOf(plane.*term));
        record.insert(record.end(), facts.begin(), facts.end());
        storeByLane(records, record, kRecordBytes, lanes_);
        when(!hasMesh_, [&] {
            std::vector<Int> addresses;
            for (const Int slot : slots) appendAddress(addresses, slot);
            storeByLane(records + uint32_t{offsetof(PrimitiveRecord, vertices)}, addresses, kRecordBytes, lanes_);
        });
    }

    // Returns the plane of its best value in a block.
    Plane keepEdge(unsigned edge, const PixelPosition& from, const PixelPosition& to,
                   const PixelPosition& centre) const {
        const auto slopes = EdgeSlopes<Int>::between(from.x, from.y, to.x, to.y);
        const Int perX = slopes.perX, perY = slopes.perY;
        const Int exact = perX * (centre.x - from.x) + perY * (centre.y - from.y) + slopes.tieBias();
        const Plane plane = {toFloat(perX), toFloat(perY), toFloat(shiftRightSigned(exact, kSubpixelBits))};
        keep(kEdges + 3 * edge, plane);

        Float best = plane.origin;
        for (unsigned sample = 0; tests_.perSample && sample < tests_.samples; ++sample) {
            const Float gain =
                toFloat(edgeToSample(perX, perY, fractionOf(exact), blockTests_.samples().steps(sample)));
            keep(kToSample + 3 * sample + edge, gain);
            best = max(best, plane.origin + gain);
        }
        const Plane gains = {max(plane.perX, 0.0f), max(plane.perY, 0.0f), best};
        const Plane bestInBlock = {plane.perX, plane.perY, gains.at(block_.width - 1.0f, block_.height - 1.0f)};
        keep(kBestInBlock + edge, bestInBlock.origin);
        return bestInBlock;
    }

    // The two words of a pointer to the vertex.
    void appendAddress(std::vector<Int>& words, Int slot) const {
        const Int offset = slot * load(batch_, given(offsetof(TriangleBatch, stride)));
        const Int low = load(batch_, given(offsetof(TriangleBatch, vertices))) + offset;
        const Int high = load(batch_, given(offsetof(TriangleBatch, vertices) + 4));
        words.insert(words.end(), {low, select(lessUnsigned(low, offset), high + 1, high)});
    }

    // Each lane's coordinate in the tile, as a float, from a table with a vector for every `step` pixels.
    Float coordinates(Int first, int32_t step, FunctionRef<unsigned(unsigned)> ofLane) const {
        std::vector<uint32_t> vectors;
        for (int32_t start = 0; start < kTileSize; start += step)
            for (unsigned lane = 0; lane < lanes_; ++lane)
                vectors.push_back(std::bit_cast<uint32_t>(static_cast<float>(start + ofLane(lane))));
        return floatFromBits(loadLanes(ir::table(vectors) + first * (4 * lanes_ / step), given(0)));
    }

    // A patch is a vector of blocks.
    unsigned columnInPatch(unsigned lane) const { return lane % patchColumns_ * block_.width; }
    unsigned rowInPatch(unsigned lane) const { return lane / patchColumns_ * block_.height; }

    // With a triangle in each lane, as listBlocks() would find them. `x` and `y` lead to the first block.
    Int cornerBlocks(const std::array<Plane, 3>& bestInBlock, Float x, Float y, Int spareColumns, Int spareRows) const {
        Int lanes = 0;
        for (const unsigned lane : {0u, 1u, patchColumns_, patchColumns_ + 1}) {
            Int signs = (spareColumns - columnInPatch(lane)) | (spareRows - rowInPatch(lane));
            for (const Plane& edge : bestInBlock)
                signs = signs | bitsOf(edge.at(x + static_cast<float>(columnInPatch(lane)),
                                               y + static_cast<float>(rowInPatch(lane))));
            lanes = select(signs > -1, lanes | 1u << lane, lanes);
        }
        return lanes;
    }

    void listCorner(Int triangle, const LaneList& blocks) const {
        const Int first = load(scratch_ + triangle, {offsetOf(kLimits), ir::Memory::Mutable, 2});
        blocks.append(load(scratch_ + triangle, {offsetOf(kCornerBlocks), ir::Memory::Mutable, 1}),
                      triangle << 16 | first, LaneList::kLanesPerLookup);
    }

    void listBlocks(Int triangle, const LaneList& blocks) const {
        const auto limit = [&](size_t side) {
            return load(scratch_ + triangle, {offsetOf(kLimits) + side, ir::Memory::Mutable, 1});
        };
        const Int left = limit(0), right = limit(2), top = limit(3);
        const ir::Variable<Int> patchX(left), patchY(limit(1));
        ir::loop([&](ir::Region patches) {
            const Int x = patchX.get(), y = patchY.get();
            const Float column = coordinates(x, block_.width, [&](unsigned lane) { return columnInPatch(lane); });
            const Float row = coordinates(y, block_.height, [&](unsigned lane) { return rowInPatch(lane); });
            Int signs = bitsOf(toFloat(right) - column) | bitsOf(toFloat(top) - row);
            for (unsigned edge = 0; edge < 3; ++edge) {
                Plane best = keptPlane(triangle, kEdges + 3 * edge);
                best.origin = kept(triangle, kBestInBlock + edge);
                signs = signs | bitsOf(best.at(column + kept(triangle, kTileX), row + kept(triangle, kTileY)));
            }
            blocks.append(ballot(signs > -1), triangle << 16 | y << 8 | x);

            const Int nextX = x + patchColumns_ * block_.width;
            const Int nextY = select(nextX > right, y + lanes_ / patchColumns_ * block_.height, y);
            patches.exitIf(nextY > top);
            patchX.set(select(nextX > right, left, nextX));
            patchY.set(nextY);
        });
    }

    void testBlock(Pointer entry, Pointer records) {
        const auto byte = [&](size_t index) { return load(entry, {index, ir::Memory::Mutable, 1}); };
        const PixelPosition corner = {byte(0), byte(1)};
        const Int triangle = byte(2);
        const Float x = coordinates(corner.x, block_.width, &columnInBlock) + kept(triangle, kTileX);
        const Float y = coordinates(corner.y, block_.height, &rowInBlock) + kept(triangle, kTileY);
        Coverage covered;
        for (unsigned sample = 0; sample < tests_.samples; ++sample) {
            Int signs = 0;
            for (unsigned edge = 0; edge < 3; ++edge) {
                const Float atCentre = keptPlane(triangle, kEdges + 3 * edge).at(x, y);
                signs = signs |
                        bitsOf(tests_.perSample ? atCentre + kept(triangle, kToSample + 3 * sample + edge) : atCentre);
            }
            covered[sample] = signs > -1;
        }
        blockTests_.run(corner, covered,
                        depthsAtSamples(tests_, keptPlane(triangle, kDepthPlane).at(x, y),
                                        [&](unsigned sample) { return kept(triangle, kDepthToSample + sample); }),
                        bitsOf(kept(triangle, kFlags)), records + triangle * (kRecordBytes / 4));
    }

    const TestMode& tests_;
    bool shades_;
    unsigned lanes_;
    BlockShape block_;
    unsigned patchColumns_;
    BlockTests blockTests_;
    Pointer job_ = ir::parameter(1), targets_ = ir::parameter(2);
    Pointer batch_ = jobPointer(offsetof(TriangleJob, batch)), scratch_ = jobPointer(offsetof(TriangleJob, scratch));
    Bool hasMesh_ = batchFlag(batch_, offsetof(TriangleBatch, hasMesh));
};

}  // namespace

ir::Function generateTriangleKernel(const KernelInputs& inputs) {
    ir::Builder builder("triangles");
    TriangleGenerator(inputs).generate();
    return builder.finish();
}

}  // namespace tessera::cpu
