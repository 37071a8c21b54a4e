// A small triangle in each lane, as the kernels that cull and draw them see it.
#pragma once

#include "devices/cpu/kernels/mesh_jobs.h"
#include "devices/cpu/kernels/tile_access.h"
#include "pipeline/output/sample_tests.h"
#include "pipeline/stages/vertex_stage.h"

namespace tessera::cpu {

// Bounds, in each lane.
struct PixelBounds {
    // Reads those that lie at this offset.
    static PixelBounds at(ir::Pointer job, size_t offset);
    // The pixels with a sample in a box of sub-pixels, whose right and top sides are open.
    static PixelBounds around(ir::Int lowX, ir::Int lowY, ir::Int highX, ir::Int highY, unsigned samples);

    PixelBounds operator&(const PixelBounds& other) const {
        return {max(left, other.left), max(bottom, other.bottom), min(right, other.right), min(top, other.top)};
    }
    ir::Bool liesWithin(const PixelBounds& other) const {
        return ((left - other.left) | (other.right - right) | (bottom - other.bottom) | (other.top - top)) > -1;
    }
    ir::Bool hasAny() const { return (left <= right) & (bottom <= top); }

    ir::Int left, bottom, right, top;
};

struct TriangleVector {
    struct Corner {
        ir::Int x, y;
        ir::Float depth, inverseW;
    };

    TriangleVector(const std::array<Corner, 3>& at, unsigned samples);
    // From the WindowVertex at each slot of a TriangleBatch.
    static TriangleVector fromSlots(ir::Pointer batch, std::span<const ir::Int> slots, unsigned samples);

    // From ClusterPositions, which are few enough to be looked up by permutations. `corners` are a ClusterGroup's.
    static TriangleVector fromCluster(ir::Pointer positions, ir::Int corners, unsigned samples);

    ir::Bool isClipped() const;
    // Below this many pixels, the area does not wrap and edge functions are exact in a float.
    static constexpr int32_t kExactPixels = 1 << 15;
    // Whether it needs no clipping, and its bounds with a margin of blocks have fewer pixels than that.
    ir::Bool isWithin(int32_t limit) const;
    // False only if no sample is inside, for a triangle within kExactPixels.
    ir::Bool mayCoverSample(unsigned samples) const;

    PixelPosition referencePixel() const;
    std::array<PixelPosition, 3> counterclockwise(ir::Bool isClockwise) const;
    // Indexed by PlaneIndex, and with the polygon offset of the TriangleBatch.
    std::array<pipeline::Plane, 4> planes(ir::Pointer batch, ir::Float doubledArea) const;

    std::array<Corner, 3> corners;
    ir::Int area;                      // twice that, and positive if counterclockwise
    ir::Int lowX, lowY, highX, highY;  // in sub-pixels
    PixelBounds pixels;                // that may have a covered sample
};

// The slots of the three corners and the provoking vertex, in a TriangleBatch without a mesh.
std::array<ir::Int, 4> slotsOfPrimitives(ir::Pointer batch, ir::Int numbers);

// Whether the batch's culling leaves a triangle, and its primitive flags.
ir::Bool facesEye(ir::Pointer batch, ir::Bool isClockwise, ir::Bool isCounterclockwise);
ir::Int flagsOf(ir::Pointer batch, ir::Bool isClockwise);

// Between sub-pixels and pixels.
PixelPosition pixelAt(const PixelPosition& point);
PixelPosition centreOf(const PixelPosition& pixel);

// WindowVertex::x.
ir::Int windowX(const pipeline::ProjectedVertex& vertex);

inline ir::Bool batchFlag(ir::Pointer batch, size_t member) {
    return load(batch, {member, ir::Memory::Anytime, 1}) != 0;
}

}  // namespace tessera::cpu
