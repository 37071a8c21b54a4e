// A small triangle in each lane, as the kernels that cull and draw them see it.
#pragma once

#include "devices/cpu/kernels/jobs.h"
#include "pipeline/stages/vertex_stage.h"

namespace tessera::cpu {

// Bounds, in each lane.
struct PixelBounds {
    // Reads those that lie at this offset.
    static PixelBounds at(ir::Pointer job, size_t offset);
    // The pixels with a sample in a box of sub-pixels, whose right and top sides are open.
    static PixelBounds around(ir::Int lowX, ir::Int lowY, ir::Int highX, ir::Int highY, bool perSample);

    PixelBounds operator&(const PixelBounds& other) const {
        return {max(left, other.left), max(bottom, other.bottom), min(right, other.right), min(top, other.top)};
    }
    ir::Bool hasAny() const { return (left <= right) & (bottom <= top); }

    ir::Int left, bottom, right, top;
};

struct TriangleVector {
    struct Corner {
        ir::Int x, y;
        ir::Float depth, inverseW;
    };

    TriangleVector(const std::array<Corner, 3>& at, bool perSample);
    // From the WindowVertex at each slot of a TriangleBatch.
    static TriangleVector fromSlots(ir::Pointer batch, std::span<const ir::Int> slots, bool perSample);

    // Below this many pixels, the area does not wrap and edge functions are exact in a float.
    static constexpr int32_t kExactPixels = 1 << 15;
    // Whether it needs no clipping, and its bounds with a margin of blocks have fewer pixels than that.
    ir::Bool isWithin(int32_t limit) const;
    // False only if no sample is inside, for a triangle within kExactPixels.
    ir::Bool mayCoverSample(bool perSample) const;

    std::array<Corner, 3> corners;
    ir::Int area;                      // twice that, and positive if counterclockwise
    ir::Int lowX, lowY, highX, highY;  // in sub-pixels
    PixelBounds pixels;                // that may have a covered sample
};

// The slots of the three corners and the provoking vertex, in a TriangleBatch without a mesh.
std::array<ir::Int, 4> slotsOfPrimitives(ir::Pointer batch, ir::Int numbers);

// WindowVertex::x.
ir::Int windowX(const pipeline::ProjectedVertex& vertex);

inline ir::Bool batchFlag(ir::Pointer batch, size_t member) { return load(batch, given(member, 1)) != 0; }

}  // namespace tessera::cpu
