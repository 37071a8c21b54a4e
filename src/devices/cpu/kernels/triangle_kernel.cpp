// Draws small triangles, a vector of them at a time, in three steps whose branches do not depend on their shapes:
//   1. With a triangle in each lane, set them up.
//   2. With a block in each lane, list the blocks that each triangle may touch.
//   3. With a pixel in each lane, test the listed blocks.
// Positions count from a triangle's reference pixel, and its edge functions are whole numbers held in floats.
#include <bit>

#include "devices/cpu/kernels/block_tests.h"
#include "devices/cpu/kernels/mesh_jobs.h"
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
using Corner = TriangleVector::Corner;

// What the first step leaves in TriangleScratch::fields. A plane or an edge takes three fields.
enum Field : uint8_t {
    kEdges = 0,
    kDepthPlane = 9,
    kTileX = 12,  // the tile's corner
    kTileY,
    kLimits,  // a byte each for left, bottom, right and top, within the tile
    kFlags,
    kBestInBlock,  // for each edge: its origin, plus the most that it gains from a block's first pixel to any sample
    kToSample = kBestInBlock + 3,
};
static_assert(kToSample + 3 * kMultisampleCount == TriangleScratch::kFields);

// Lanes are gathered eight at a time, through a table.
constexpr unsigned kLanesPerLookup = 8;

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
            setUp(select(ir::laneIndex() < count, loadLanes(list, given(0, 2)), load(list, given(0, 2))), records);

            const ir::Variable<Int> listed;
            forEachStep(0, count * 4 - 1, 4, [&](Int triangle) { listBlocks(triangle, listed); });
            when(listed.get() != 0, [&] {
                forEachStep(0, listed.get() - 1, 4, [&](Int entry) { testBlock(scratch_ + entry, records); });
            });
            return done + count;
        });
    }

private:
    static constexpr uint32_t kRecordBytes = sizeof(PrimitiveRecord);

    Pointer jobPointer(size_t member) const { return loadPointer(job_, given(member)); }
    Float batchFloat(size_t member) const { return loadFloat(batch_, given(member)); }

    static size_t offsetOf(unsigned field) {
        return offsetof(TriangleScratch, fields) + field * sizeof(PerLane<float>);
    }
    void keep(unsigned field, ir::Handle value) const { storeLanes(scratch_, value, {}, {offsetOf(field)}); }
    void keep(unsigned field, const Plane& plane) const {
        for (const Float term : {plane.perX, plane.perY, plane.origin}) keep(field++, term);
    }
    // A triangle is named by four times its lane.
    Float kept(Int triangle, unsigned field) const { return loadFloat(scratch_ + triangle, {offsetOf(field)}); }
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

    void setUp(Int numbers, Pointer records) const {
        const std::array<Int, 5> identity = identify(numbers);
        const std::span slots = std::span(identity).first(4);
        const TriangleVector triangle = TriangleVector::fromSlots(batch_, slots, tests_.perSample);
        const PixelBounds& pixels = triangle.pixels;
        const auto& [a, b, c] = triangle.corners;
        const PixelPosition reference = {shiftRightSigned(a.x, kSubpixelBits), shiftRightSigned(a.y, kSubpixelBits)};
        const PixelPosition centre = {(reference.x << kSubpixelBits) + kHalfPixel,
                                      (reference.y << kSubpixelBits) + kHalfPixel};
        const Bool clockwise = triangle.area < 0;
        const std::array<PixelPosition, 3> outline = {{{a.x, a.y},
                                                       {select(clockwise, c.x, b.x), select(clockwise, c.y, b.y)},
                                                       {select(clockwise, b.x, c.x), select(clockwise, b.y, c.y)}}};
        for (unsigned edge = 0; edge < 3; ++edge) keepEdge(edge, outline[edge], outline[(edge + 1) % 3], centre);

        const PixelPosition tile = TileAccess::absolute(targets_, {0, 0});
        keep(kTileX, toFloat(tile.x - reference.x));
        keep(kTileY, toFloat(tile.y - reference.y));
        keep(kLimits, (max(pixels.left - tile.x, 0) & -block_.width) |
                          (TileAccess::lowestRow(targets_, pixels.bottom - tile.y) & -block_.height) << 8 |
                          min(pixels.right - tile.x, kTileSize - 1) << 16 |
                          TileAccess::highestRow(targets_, pixels.top - tile.y) << 24);
        const Bool back = clockwise ^ batchFlag(batch_, offsetof(TriangleBatch, frontIsClockwise));
        const Int flags = select(back, Int(0), Int(primitive_flag::kFrontFacing)) | primitive_flag::kFilledPolygon;
        keep(kFlags, flags);

        const std::array<Plane, 4> planes = planesOf(triangle, centre);
        keep(kDepthPlane, planes[kDepth]);
        if (!shades_) return;
        std::vector<Int> record;
        for (Float Plane::*term : {&Plane::perX, &Plane::perY, &Plane::origin})
            for (const Plane& plane : planes) record.push_back(bitsOf(plane.*term));
        record.insert(record.end(), {reference.x, reference.y, flags, identity[4]});
        storeByLane(records, record, kRecordBytes, lanes_);
        when(!hasMesh_, [&] {
            std::vector<Int> addresses;
            for (const Int slot : slots) appendAddress(addresses, slot);
            storeByLane(records + uint32_t{offsetof(PrimitiveRecord, vertices)}, addresses, kRecordBytes, lanes_);
        });
    }

    void keepEdge(unsigned edge, const PixelPosition& from, const PixelPosition& to,
                  const PixelPosition& centre) const {
        const auto slopes = EdgeSlopes<Int>::between(from.x, from.y, to.x, to.y);
        const Int perX = slopes.perX, perY = slopes.perY;
        const Int exact = perX * (centre.x - from.x) + perY * (centre.y - from.y) + slopes.tieBias();
        const Plane plane = {toFloat(perX), toFloat(perY), toFloat(shiftRightSigned(exact, kSubpixelBits))};
        keep(kEdges + 3 * edge, plane);

        Float best = plane.origin;
        for (unsigned sample = 0; tests_.perSample && sample < tests_.samples; ++sample) {
            const Float gain = toFloat(edgeToSample(perX, perY, exact >> (kSubpixelBits - 3) & 7, sample));
            keep(kToSample + 3 * sample + edge, gain);
            best = max(best, plane.origin + gain);
        }
        const Plane gains = {max(plane.perX, 0.0f), max(plane.perY, 0.0f), best};
        keep(kBestInBlock + edge, gains.at(block_.width - 1.0f, block_.height - 1.0f));
    }

    // Indexed by PlaneIndex.
    std::array<Plane, 4> planesOf(const TriangleVector& triangle, const PixelPosition& centre) const {
        const Corner &a = triangle.corners[0], &b = triangle.corners[1], &c = triangle.corners[2];
        const TriangleSpread<Float> spread = {toFloat(b.x - a.x), toFloat(b.y - a.y), toFloat(c.x - a.x),
                                              toFloat(c.y - a.y), toFloat(triangle.area)};
        const auto through = [&](Float atA, Float atB, Float atC) {
            const auto slopes = spread.slopes(atA, atB, atC);
            return Plane{slopes[0], slopes[1], atA};
        };
        std::array<Plane, 4> planes = {through(0.0f, b.inverseW, 0.0f), through(0.0f, 0.0f, c.inverseW),
                                       through(a.inverseW, b.inverseW, c.inverseW), through(a.depth, b.depth, c.depth)};

        Plane& depth = planes[kDepth];
        const Int exponent = bitsOf(max(max(abs(a.depth), abs(b.depth)), abs(c.depth))) & kExponentBits;
        const Float scale =
            select(batchFlag(batch_, offsetof(TriangleBatch, hasFloatDepth)), floatFromBits(exponent), Float(1.0f));
        const Float offset = polygonOffset(
            depth.perX, depth.perY, batchFloat(offsetof(TriangleBatch, depthResolution)) * scale,
            batchFloat(offsetof(TriangleBatch, offsetFactor)), batchFloat(offsetof(TriangleBatch, offsetUnits)));
        depth.origin =
            select(batchFlag(batch_, offsetof(TriangleBatch, offsetsDepth)), depth.origin + offset, depth.origin);

        for (Plane& plane : planes)
            plane.origin =
                movedBy(plane.origin, plane.perX, plane.perY, toFloat(centre.x - a.x), toFloat(centre.y - a.y));
        return planes;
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

    void listBlocks(Int triangle, const ir::Variable<Int>& listed) const {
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
            append(ballot(signs > -1), triangle << 16 | y << 8 | x, listed);

            const Int nextX = x + patchColumns_ * block_.width;
            const Int nextY = select(nextX > right, y + lanes_ / patchColumns_ * block_.height, y);
            patches.exitIf(nextY > top);
            patchX.set(select(nextX > right, left, nextX));
            patchY.set(nextY);
        });
    }

    // Lists the chosen lanes' blocks. A row of the table has their offsets in the patch, in 16 bits each.
    void append(Int chosen, Int patch, const ir::Variable<Int>& listed) const {
        const unsigned group = std::min(lanes_, kLanesPerLookup), rowWords = group / 2;
        std::vector<uint32_t> offsets(((size_t{1} << group) + 1) * rowWords), bytes;
        for (uint32_t mask = 0; mask < 1u << group; ++mask) {
            uint32_t place = 0;
            for (uint32_t rest = mask; rest != 0; rest &= rest - 1, ++place) {
                const unsigned lane = std::countr_zero(rest);
                offsets[mask * rowWords + place / 2] |= (rowInPatch(lane) << 8 | columnInPatch(lane)) << place % 2 * 16;
            }
            bytes.push_back(4 * place);
        }
        const Pointer offsetTable = ir::table(offsets), byteTable = ir::table(bytes);
        for (unsigned first = 0; first < lanes_; first += group) {
            const Int mask = chosen >> first & 0xff;
            const Int entries = loadLanes(offsetTable + mask * (4 * rowWords), given(0, 2)) + patch;
            storeLanes(scratch_ + listed.get(), entries + (rowInPatch(first) << 8), {},
                       {offsetof(TriangleScratch, blocks)});
            listed.set(listed.get() + load(byteTable, mask * 4, given(0)));
        }
    }

    void testBlock(Pointer entry, Pointer records) {
        const auto byte = [&](size_t index) {
            return load(entry, {offsetof(TriangleScratch, blocks) + index, ir::Memory::Mutable, 1});
        };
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
        blockTests_.run(corner, covered, depthsAtSamples(tests_, keptPlane(triangle, kDepthPlane), x, y),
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
