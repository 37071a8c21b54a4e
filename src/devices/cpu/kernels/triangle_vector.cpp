#include "devices/cpu/kernels/triangle_vector.h"

#include "pipeline/geometry/triangle_rules.h"
#include "pipeline/output/sample_pattern.h"

namespace tessera::cpu {

using namespace pipeline;
using ir::Bool;
using ir::Float;
using ir::Int;
using ir::Pointer;

PixelBounds PixelBounds::at(Pointer job, size_t offset) {
    const auto side = [&](size_t member) { return load(job, bound(offset + member)); };
    return {side(offsetof(Bounds, left)), side(offsetof(Bounds, bottom)), side(offsetof(Bounds, right)),
            side(offsetof(Bounds, top))};
}

PixelBounds PixelBounds::around(Int lowX, Int lowY, Int highX, Int highY, unsigned samples) {
    return {firstPixelFrom(lowX, samples), firstPixelFrom(lowY, samples), lastPixelBefore(highX, samples),
            lastPixelBefore(highY, samples)};
}

TriangleVector::TriangleVector(const std::array<Corner, 3>& at, unsigned samples) : corners(at) {
    const auto& [a, b, c] = corners;
    area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
    lowX = min(min(a.x, b.x), c.x);
    lowY = min(min(a.y, b.y), c.y);
    highX = max(max(a.x, b.x), c.x);
    highY = max(max(a.y, b.y), c.y);
    pixels = PixelBounds::around(lowX, lowY, highX, highY, samples);
}

TriangleVector TriangleVector::fromSlots(Pointer batch, std::span<const Int> slots, unsigned samples) {
    const Pointer vertices = loadPointer(batch, given(offsetof(TriangleBatch, windowVertices)));
    std::array<Corner, 3> corners;
    for (size_t i = 0; i < corners.size(); ++i) {
        const auto word = [&](size_t member) {
            return load(vertices, slots[i] * uint32_t{sizeof(WindowVertex)}, given(member));
        };
        corners[i] = {word(offsetof(WindowVertex, x)), word(offsetof(WindowVertex, y)),
                      floatFromBits(word(offsetof(WindowVertex, depth))),
                      floatFromBits(word(offsetof(WindowVertex, inverseW)))};
    }
    return {corners, samples};
}

TriangleVector TriangleVector::fromCluster(Pointer positions, Int corners, unsigned samples) {
    std::array<Corner, 3> found;
    for (uint32_t i = 0; i < found.size(); ++i) {
        const auto pick = [&](uint32_t row) {
            return loadWindow(positions + row, positions + (row + 64), corners >> i * ClusterGroup::kSlotBits);
        };
        const auto header = [&](size_t member) { return pick(static_cast<uint32_t>(member * kClusterPositions)); };
        found[i] = {pick(offsetof(ClusterPositions, windowX)), header(offsetof(VertexHeader, y)),
                    floatFromBits(header(offsetof(VertexHeader, depth))),
                    floatFromBits(header(offsetof(VertexHeader, inverseW)))};
    }
    return {found, samples};
}

Bool TriangleVector::isClipped() const { return lowX == WindowVertex::kClipped; }

Bool TriangleVector::isWithin(int32_t limit) const {
    constexpr int32_t kMargin = 2 * kLargestBlockSide + 2;
    const Int width = pixels.right - pixels.left + kMargin, height = pixels.top - pixels.bottom + kMargin;
    return (max(width, height) < limit) & (dot16(width, height) < limit) & !isClipped();
}

// Of all the places of one sample, take the last that is not beyond the bounds' upper right corner. If that lies
// outside the bounds, all do. If the bounds are smaller than a pixel it is the only candidate, and the edges decide. A
// word holds an x and a y, in 16 bits each.
Bool TriangleVector::mayCoverSample(unsigned samples) const {
    const auto pair = [](Int x, Int y) { return (x & 0xffff) | y << 16; };
    const auto& [a, b, c] = corners;
    const Int high = pair(highX, highY), width = highX - lowX, height = highY - lowY;
    const Int size = min(width, kSubpixels - 1) | min(height, kSubpixels - 1) << 16;

    // Twice the areas of the triangles that a point makes with the edges from a, signed as if all were
    // counterclockwise.
    const Int sign = shiftRightSigned(area, 31);
    const auto oriented = [&](Int slopes) { return sub16(slopes ^ sign, sign); };
    const Int alongAb = oriented(pair(a.y - b.y, b.x - a.x)), alongCa = oriented(pair(c.y - a.y, a.x - c.x));
    const Int highFromA = pair(highX - a.x, highY - a.y), whole = (area ^ sign) - sign;

    Int leastOutside = -1, bestInside = -1;
    for (unsigned sample = 0; sample < samples; ++sample) {
        const SampleOffset offset = sampleOffset(samples, sample);
        const auto inPixel = [](int steps) { return kHalfPixel + steps * kSubpixels / kSampleGrid; };
        const Int back = sub16(high, inPixel(offset.x) | inPixel(offset.y) << 16) & (kSubpixels - 1) * 0x10001;
        leastOutside = minUnsigned(leastOutside, subSaturate8(back, size));
        const Int fromA = sub16(highFromA, back), first = dot16(alongAb, fromA), second = dot16(alongCa, fromA);
        bestInside = max(bestInside, first | second | (whole - first - second));
    }
    return (leastOutside == 0) & ((bestInside > -1) | ((width | height) >= kSubpixels));
}

PixelPosition TriangleVector::referencePixel() const { return pixelAt({corners[0].x, corners[0].y}); }

std::array<PixelPosition, 3> TriangleVector::counterclockwise(Bool isClockwise) const {
    const auto& [a, b, c] = corners;
    return {{{a.x, a.y},
             {select(isClockwise, c.x, b.x), select(isClockwise, c.y, b.y)},
             {select(isClockwise, b.x, c.x), select(isClockwise, b.y, c.y)}}};
}

std::array<Plane, 4> TriangleVector::planes(Pointer batch, Float doubledArea) const {
    const auto batchFloat = [&](size_t member) { return loadFloat(batch, bound(member)); };
    const PixelPosition centre = centreOf(referencePixel());
    const Corner &a = corners[0], &b = corners[1], &c = corners[2];
    const TriangleSpread<Float> spread = {toFloat(b.x - a.x), toFloat(b.y - a.y), toFloat(c.x - a.x),
                                          toFloat(c.y - a.y), doubledArea};
    const auto through = [&](Float atA, Float atB, Float atC) {
        const auto slopes = spread.slopes(atA, atB, atC);
        return Plane{slopes[0], slopes[1], atA};
    };
    std::array<Plane, 4> result = {through(0.0f, b.inverseW, 0.0f), through(0.0f, 0.0f, c.inverseW),
                                   through(a.inverseW, b.inverseW, c.inverseW), through(a.depth, b.depth, c.depth)};

    Plane& depth = result[kDepth];
    const Int exponent = bitsOf(max(max(abs(a.depth), abs(b.depth)), abs(c.depth))) & kExponentBits;
    const Float scale =
        select(batchFlag(batch, offsetof(TriangleBatch, hasFloatDepth)), floatFromBits(exponent), Float(1.0f));
    const Float offset = polygonOffset(
        depth.perX, depth.perY, batchFloat(offsetof(TriangleBatch, depthResolution)) * scale,
        batchFloat(offsetof(TriangleBatch, offsetFactor)), batchFloat(offsetof(TriangleBatch, offsetUnits)),
        batchFloat(offsetof(TriangleBatch, offsetClamp)));
    depth.origin = select(batchFlag(batch, offsetof(TriangleBatch, offsetsDepth)), depth.origin + offset, depth.origin);

    for (Plane& plane : result)
        plane.origin = movedBy(plane.origin, plane.perX, plane.perY, toFloat(centre.x - a.x), toFloat(centre.y - a.y));
    return result;
}

Bool facesEye(Pointer batch, Bool isClockwise, Bool isCounterclockwise) {
    return (isClockwise & !batchFlag(batch, offsetof(TriangleBatch, cullsClockwise))) |
           (isCounterclockwise & !batchFlag(batch, offsetof(TriangleBatch, cullsCounterclockwise)));
}

Int flagsOf(Pointer batch, Bool isClockwise) {
    const Bool back = isClockwise ^ batchFlag(batch, offsetof(TriangleBatch, frontIsClockwise));
    return select(back, Int(0), Int(primitive_flag::kFrontFacing)) | primitive_flag::kFilledPolygon;
}

PixelPosition pixelAt(const PixelPosition& point) {
    return {shiftRightSigned(point.x, kSubpixelBits), shiftRightSigned(point.y, kSubpixelBits)};
}

PixelPosition centreOf(const PixelPosition& pixel) {
    return {(pixel.x << kSubpixelBits) + kHalfPixel, (pixel.y << kSubpixelBits) + kHalfPixel};
}

std::array<Int, 4> slotsOfPrimitives(Pointer batch, Int numbers) {
    const Pointer primitives = loadPointer(batch, given(offsetof(TriangleBatch, primitives)));
    const auto slotAt = [&](size_t offset) {
        const Int word = load(primitives, numbers * uint32_t{sizeof(Primitive)}, given(offset & ~size_t{3}));
        return offset % 4 == 0 ? word & 0xffff : word >> 16;
    };
    const auto corner = [&](size_t i) { return slotAt(offsetof(Primitive, corners) + i * sizeof(uint16_t)); };
    return {corner(0), corner(1), corner(2), slotAt(offsetof(Primitive, provoking))};
}

Int windowX(const ProjectedVertex& vertex) {
    return select((vertex.outcode & ~outcode::kSides) == 0, vertex.header[0], Int(WindowVertex::kClipped));
}

}  // namespace tessera::cpu
