// Sorts a batch's triangles into the invisible, the small, and those that need the general setup.
#include "devices/cpu/kernels/generators.h"
#include "devices/cpu/kernels/triangle_vector.h"
#include "pipeline/geometry/triangle_rules.h"

namespace tessera::cpu {

using ir::Bool;
using ir::Int;
using ir::Pointer;

// A larger triangle has enough blocks to repay a loop of its own.
constexpr int32_t kSmallPixels = 2048;
static_assert(kSmallPixels / (2 * kLargestBlockSide + 1) < pipeline::kPixelsWithoutDrift, "none needs new vertices");

ir::Function generateCullKernel(const KernelInputs& inputs) {
    ir::Builder builder("cull");
    const Pointer job = ir::parameter(1), batch = loadPointer(job, given(offsetof(CullJob, batch)));
    const Int count = load(job, given(offsetof(CullJob, count)));
    const auto limit = [&](size_t side) { return load(job, given(offsetof(CullJob, viewport) + side)); };
    const Int left = limit(offsetof(Bounds, left)), bottom = limit(offsetof(Bounds, bottom));
    const Int right = limit(offsetof(Bounds, right)), top = limit(offsetof(Bounds, top));

    forRange(0, count, inputs.lanes, [&](Int first) {
        const Int number = first + ir::laneIndex();
        const TriangleVector triangle(batch, min(number, count - 1), inputs.linkage.earlyTests.perSample);
        const Bool shows = ((triangle.area < 0) & !batchFlag(batch, offsetof(TriangleBatch, cullsClockwise))) |
                           ((triangle.area > 0) & !batchFlag(batch, offsetof(TriangleBatch, cullsCounterclockwise)));
        const Bool hasPixels = (max(triangle.left, left) <= min(triangle.right, right)) &
                               (max(triangle.bottom, bottom) <= min(triangle.top, top));
        // The kernel that draws small triangles knows no limits but their edges.
        const Bool isWhole = ((triangle.left - left) | (right - triangle.right) | (triangle.bottom - bottom) |
                              (top - triangle.top)) > -1;
        const Bool matters =
            (number < count) & ((shows & hasPixels) | !triangle.isWithin(TriangleVector::kExactPixels));
        const Bool small = matters & triangle.isWithin(kSmallPixels) & isWhole;

        const Int tiles = triangle.left >> kTileShift | triangle.bottom >> kTileShift << 8 |
                          triangle.right >> kTileShift << 16 | triangle.top >> kTileShift << 24;
        const Pointer result = loadPointer(job, given(offsetof(CullJob, vectors))) +
                               first * static_cast<uint32_t>(sizeof(CulledVector) / inputs.lanes);
        storeLanes(result, tiles, {}, {offsetof(CulledVector, tiles)});
        store(result, ballot(small), {offsetof(CulledVector, small)});
        store(result, ballot(matters & !small), {offsetof(CulledVector, others)});
        store(result, ballot(tiles == firstWhere(tiles, small)), {offsetof(CulledVector, likeFirst)});
    });
    return builder.finish();
}

}  // namespace tessera::cpu
