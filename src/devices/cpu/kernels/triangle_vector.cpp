#include "devices/cpu/kernels/triangle_vector.h"

#include "pipeline/geometry/triangle_rules.h"

namespace tessera::cpu {

using namespace pipeline;
using ir::Int;
using ir::Pointer;

TriangleVector::TriangleVector(Pointer batch, Int numbers, bool perSample) {
    const Pointer primitives = loadPointer(batch, given(offsetof(TriangleBatch, primitives)));
    const auto slotAt = [&](size_t offset) {
        const Int word = load(primitives, numbers * uint32_t{sizeof(Primitive)}, given(offset & ~size_t{3}));
        return offset % 4 == 0 ? word & 0xffff : word >> 16;
    };
    provoking = slotAt(offsetof(Primitive, provoking));

    const Pointer vertices = loadPointer(batch, given(offsetof(TriangleBatch, windowVertices)));
    for (size_t i = 0; i < corners.size(); ++i) {
        const Int slot = slotAt(offsetof(Primitive, corners) + i * sizeof(uint16_t));
        const auto word = [&](size_t member) {
            return load(vertices, slot * uint32_t{sizeof(WindowVertex)}, given(member));
        };
        corners[i] = {slot, word(offsetof(WindowVertex, x)), word(offsetof(WindowVertex, y)),
                      floatFromBits(word(offsetof(WindowVertex, depth))),
                      floatFromBits(word(offsetof(WindowVertex, inverseW)))};
    }

    const auto& [a, b, c] = corners;
    area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
    const int32_t reach = sampleReach(perSample);
    const auto first = [&](Int at) { return shiftRightSigned(at + (kHalfPixel - 1 - reach), kSubpixelBits); };
    const auto last = [&](Int at) { return shiftRightSigned(at - (kHalfPixel + 1 - reach), kSubpixelBits); };
    left = first(min(min(a.x, b.x), c.x));
    bottom = first(min(min(a.y, b.y), c.y));
    right = last(max(max(a.x, b.x), c.x));
    top = last(max(max(a.y, b.y), c.y));
}

ir::Bool TriangleVector::isWithin(int32_t pixels) const {
    constexpr int32_t kMargin = 2 * kLargestBlockSide + 2;
    const Int width = right - left + kMargin, height = top - bottom + kMargin;
    return (max(width, height) < pixels) & (dot16(width, height) < pixels) &
           (left > WindowVertex::kClipped / (2 * kSubpixels));
}

}  // namespace tessera::cpu
