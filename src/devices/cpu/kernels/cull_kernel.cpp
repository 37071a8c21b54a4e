// Sorts triangles into the invisible, the small, and those that need the general setup.
#include <bit>

#include "devices/cpu/kernels/generators.h"
#include "devices/cpu/kernels/mesh_jobs.h"
#include "devices/cpu/kernels/transpose.h"
#include "devices/cpu/kernels/triangle_vector.h"
#include "pipeline/geometry/triangle_rules.h"

namespace tessera::cpu {
namespace {

using ir::Bool;
using ir::Int;
using ir::Pointer;
using pipeline::bound;

// A larger triangle has enough blocks to repay a loop of its own.
constexpr int32_t kSmallPixels = 2048;
static_assert(kSmallPixels / (2 * kLargestBlockSide + 1) < pipeline::kPixelsWithoutDrift, "none needs new vertices");

// The kernel's job begins with a CullJob.
class Verdict {
public:
    Verdict(const TriangleVector& triangle, Bool exists, unsigned samples) : pixels_(triangle.pixels) {
        const Pointer job = ir::parameter(1), batch = loadPointer(job, bound(offsetof(CullJob, batch)));
        const PixelBounds viewport = PixelBounds::at(job, offsetof(CullJob, viewport));
        const Bool shows = facesEye(batch, triangle.area<0, triangle.area> 0) & (pixels_ & viewport).hasAny() &
                           triangle.mayCoverSample(samples);
        const Bool matters = exists & (shows | !triangle.isWithin(TriangleVector::kExactPixels));
        // The kernel that draws small triangles knows no limits but their edges.
        isSmall_ = matters & triangle.isWithin(kSmallPixels) & pixels_.liesWithin(viewport);
        small_ = ballot(isSmall_);
        others_ = ballot(matters) ^ small_;
    }

    Int small() const { return small_; }
    Bool hasAny() const { return (small_ | others_) != 0; }

    // Fills in a CulledVector.
    void write(Pointer vector, Int first) const {
        const Int tiles = pixels_.left >> kTileShift | pixels_.bottom >> kTileShift << 8 |
                          pixels_.right >> kTileShift << 16 | pixels_.top >> kTileShift << 24;
        storeLanes(vector, tiles, {}, {offsetof(CulledVector, tiles)});
        store(vector, first, {offsetof(CulledVector, first)});
        store(vector, small_, {offsetof(CulledVector, small)});
        store(vector, others_, {offsetof(CulledVector, others)});
        store(vector, ballot(tiles == firstWhere(tiles, isSmall_)), {offsetof(CulledVector, likeFirst)});
    }

private:
    PixelBounds pixels_;
    Bool isSmall_;
    Int small_, others_;
};

void storeWindowVertices(Pointer positions, Pointer vertices, unsigned lanes) {
    for (uint32_t first = 0; first < kClusterPositions; first += lanes) {
        const auto row = [&](size_t offset) { return loadLanes(positions, given(offset + first * sizeof(uint32_t))); };
        const auto header = [&](size_t word) { return row(word * sizeof(ClusterPositions::Row)); };
        storeByLane(vertices + first * uint32_t{sizeof(WindowVertex)},
                    std::array{row(offsetof(ClusterPositions, windowX)), header(1), header(2), header(3)},
                    sizeof(WindowVertex), lanes);
    }
}

}  // namespace

ir::Function generateCullKernel(const KernelInputs& inputs) {
    ir::Builder builder("cull");
    const Pointer job = ir::parameter(1), batch = loadPointer(job, given(offsetof(CullJob, batch)));
    const Int count = load(job, given(offsetof(CullJob, count)));
    const unsigned samples = inputs.linkage.earlyTests.coveredSamples();
    forRange(0, count, inputs.lanes, [&](Int first) {
        const Int number = first + ir::laneIndex();
        const auto slots = slotsOfPrimitives(batch, min(number, count - 1));
        const Verdict verdict(TriangleVector::fromSlots(batch, slots, samples), number < count, samples);
        const Pointer vectors = loadPointer(job, given(offsetof(CullJob, vectors)));
        verdict.write(vectors + first * static_cast<uint32_t>(sizeof(CulledVector) / inputs.lanes), first);
    });
    return builder.finish();
}

ir::Function generateClusterCullKernel(const KernelInputs& inputs) {
    ir::Builder builder("cluster cull");
    const Pointer job = ir::parameter(1), list = job + uint32_t{offsetof(ClusterCullJob, clusters)};
    const Pointer group = loadPointer(list, bound(offsetof(ClusterList, group)));
    const unsigned samples = inputs.linkage.earlyTests.coveredSamples();
    const ir::Variable<Int> listed;
    forRange(0, load(list, given(offsetof(ClusterList, count))), 1, [&](Int index) {
        const Int cluster = load(list + index, given(offsetof(ClusterList, numbers), 1));
        const Pointer positions =
            loadPointer(list, bound(offsetof(ClusterList, positions))) + cluster * uint32_t{sizeof(ClusterPositions)};
        const auto start = [&](size_t next) {
            return load(group + cluster * 2, given(offsetof(ClusterGroup, starts) + 2 * next, 2));
        };
        const Int end = start(1);
        const ir::Variable<Int> anySmall;
        forRange(start(0), end, inputs.lanes, [&](Int first) {
            const Int slots =
                loadLanes(loadPointer(group, bound(offsetof(ClusterGroup, corners))) + first * 4, given(0));
            const Verdict verdict(TriangleVector::fromCluster(positions, slots, samples), first + ir::laneIndex() < end,
                                  samples);
            verdict.write(loadPointer(job, bound(offsetof(CullJob, vectors))) + listed.get(), first);
            listed.set(listed.get() + select(verdict.hasAny(), Int(uint32_t{sizeof(CulledVector)}), Int(0)));
            anySmall.set(anySmall.get() | verdict.small());
        });
        when(anySmall.get() != 0, [&] {
            const Pointer vertices = loadPointer(job, given(offsetof(ClusterCullJob, windowVertices)));
            storeWindowVertices(positions, vertices + cluster * uint32_t{kClusterPositions * sizeof(WindowVertex)},
                                inputs.lanes);
        });
    });
    store(job, listed.get(), {offsetof(ClusterCullJob, vectorBytes)});
    return builder.finish();
}

}  // namespace tessera::cpu
