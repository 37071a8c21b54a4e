#include "devices/cpu/kernels/triangle_vector.h"

#include "pipeline/geometry/triangle_rules.h"
#include "pipeline/output/sample_pattern.h"

namespace tessera::cpu {

using namespace pipeline;
using ir::Bool;
using ir::Int;
using ir::Pointer;

PixelBounds PixelBounds::at(Pointer job, size_t offset) {
    const auto side = [&](size_t member) { return load(job, bound(offset + member)); };
    return {side(offsetof(Bounds, left)), side(offsetof(Bounds, bottom)), side(offsetof(Bounds, right)),
            side(offsetof(Bounds, top))};
}

PixelBounds PixelBounds::around(Int lowX, Int lowY, Int highX, Int highY, bool perSample) {
    return {firstPixelFrom(lowX, perSample), firstPixelFrom(lowY, perSample), lastPixelBefore(highX, perSample),
            lastPixelBefore(highY, perSample)};
}

TriangleVector::TriangleVector(const std::array<Corner, 3>& at, bool perSample) : corners(at) {
    const auto& [a, b, c] = corners;
    area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
    lowX = min(min(a.x, b.x), c.x);
    lowY = min(min(a.y, b.y), c.y);
    highX = max(max(a.x, b.x), c.x);
    highY = max(max(a.y, b.y), c.y);
    pixels = PixelBounds::around(lowX, lowY, highX, highY, perSample);
}

TriangleVector TriangleVector::fromSlots(Pointer batch, std::span<const Int> slots, bool perSample) {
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
    return {corners, perSample};
}

Bool TriangleVector::isWithin(int32_t limit) const {
    constexpr int32_t kMargin = 2 * kLargestBlockSide + 2;
    const Int width = pixels.right - pixels.left + kMargin, height = pixels.top - pixels.bottom + kMargin;
    return (max(width, height) < limit) & (dot16(width, height) < limit) &
           (pixels.left > WindowVertex::kClipped / (2 * kSubpixels));
}

// Of all the places of one sample, take the last that is not beyond the bounds' upper right corner. If that lies
// outside the bounds, all do. If the bounds are smaller than a pixel it is the only candidate, and the edges decide. A
// word holds an x and a y, in 16 bits each.
Bool TriangleVector::mayCoverSample(bool perSample) const {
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
    for (unsigned sample = 0; sample < (perSample ? kMultisampleCount : 1); ++sample) {
        const SampleOffset offset = perSample ? kSamplePattern[sample] : SampleOffset{};
        const auto inPixel = [](int eighths) { return kHalfPixel + eighths * kSubpixels / 8; };
        const Int back = sub16(high, inPixel(offset.x) | inPixel(offset.y) << 16) & (kSubpixels - 1) * 0x10001;
        leastOutside = minUnsigned(leastOutside, subSaturate8(back, size));
        const Int fromA = sub16(highFromA, back), first = dot16(alongAb, fromA), second = dot16(alongCa, fromA);
        bestInside = max(bestInside, first | second | (whole - first - second));
    }
    return (leastOutside == 0) & ((bestInside > -1) | ((width | height) >= kSubpixels));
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
