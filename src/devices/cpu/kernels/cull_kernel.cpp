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
    Verdict(const TriangleVector& triangle, Bool exists, bool perSample) : pixels_(triangle.pixels) {
        const Pointer job = ir::parameter(1), batch = loadPointer(job, bound(offsetof(CullJob, batch)));
        const auto keeps = [&](size_t culls) { return load(batch, {culls, ir::Memory::Anytime, 1}) == 0; };
        const PixelBounds viewport = PixelBounds::at(job, offsetof(CullJob, viewport));
        const Bool shows = ((triangle.area < 0) & keeps(offsetof(TriangleBatch, cullsClockwise))) |
                           ((triangle.area > 0) & keeps(offsetof(TriangleBatch, cullsCounterclockwise)));
        // The kernel that draws small triangles knows no limits but their edges.
        const Bool isWhole = ((pixels_.left - viewport.left) | (viewport.right - pixels_.right) |
                              (pixels_.bottom - viewport.bottom) | (viewport.top - pixels_.top)) > -1;
        seen_ = pixels_ & viewport;
        isExact_ = triangle.isWithin(TriangleVector::kExactPixels);
        matters_ = exists & ((shows & seen_.hasAny() & triangle.mayCoverSample(perSample)) | !isExact_);
        isSmall_ = triangle.isWithin(kSmallPixels) & isWhole;
    }

    Bool matters() const { return matters_; }
    Bool isSmall() const { return isSmall_; }

    // False only if the triangle touches no block of the DemandTable at this offset in the job.
    Bool meetsDemand(size_t table) const {
        const Pointer job = ir::parameter(1);
        const auto block = [&](Int pixel) { return select(matters_ & isExact_, pixel, Int(0)) >> kLargestBlockShift; };
        const Int left = block(seen_.left), bottom = block(seen_.bottom);
        const Int columns = block(seen_.right) - left + 1, rows = block(seen_.top) - bottom + 1;
        const Int level = min((bitsOf(toFloat(rows)) >> 23) - 127, DemandTable::kLevels - 1);
        const Int start = level * load(job, bound(table + offsetof(DemandTable, levelStride))) + (left >> 3);
        const auto rowAt = [&](Int row) {
            return load(loadPointer(job, bound(table + offsetof(DemandTable, bits))),
                        start + row * load(job, bound(table + offsetof(DemandTable, rowStride))),
                        {.memory = ir::Memory::Stable, .alignment = 1});
        };
        const Int wanted = (rowAt(bottom) | rowAt(bottom + rows - (Int(1) << level))) >> (left & 7);
        return (wanted << (32 - columns) != 0) | (columns > 32 - 7) | (rows > 1 << DemandTable::kLevels) | !isExact_;
    }

    // Fills in a CulledVector.
    void write(Pointer vector, Int first, Bool matters) const {
        const Bool small = matters & isSmall_;
        const Int tiles = pixels_.left >> kTileShift | pixels_.bottom >> kTileShift << 8 |
                          pixels_.right >> kTileShift << 16 | pixels_.top >> kTileShift << 24;
        storeLanes(vector, tiles, {}, {offsetof(CulledVector, tiles)});
        store(vector, first, {offsetof(CulledVector, first)});
        store(vector, ballot(small), {offsetof(CulledVector, small)});
        store(vector, ballot(matters & !small), {offsetof(CulledVector, others)});
        store(vector, ballot(tiles == firstWhere(tiles, small)), {offsetof(CulledVector, likeFirst)});
    }

private:
    PixelBounds pixels_, seen_;
    Bool isExact_, matters_, isSmall_;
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
    const bool perSample = inputs.linkage.earlyTests.perSample;
    forRange(0, count, inputs.lanes, [&](Int first) {
        const Int number = first + ir::laneIndex();
        const auto slots = slotsOfPrimitives(batch, min(number, count - 1));
        const Verdict verdict(TriangleVector::fromSlots(batch, slots, perSample), number < count, perSample);
        const Pointer vectors = loadPointer(job, given(offsetof(CullJob, vectors)));
        verdict.write(vectors + first * static_cast<uint32_t>(sizeof(CulledVector) / inputs.lanes), first,
                      verdict.matters());
    });
    return builder.finish();
}

// A cluster's positions are few enough to be looked up by permutations.
ir::Function generateClusterCullKernel(const KernelInputs& inputs) {
    ir::Builder builder("cluster cull");
    const Pointer job = ir::parameter(1), list = job + uint32_t{offsetof(ClusterCullJob, clusters)};
    const Pointer group = loadPointer(list, bound(offsetof(ClusterList, group)));
    const bool perSample = inputs.linkage.earlyTests.perSample;
    const Bool hasDemand =
        Bool(!perSample) & (load(job, bound(offsetof(ClusterCullJob, demand) + offsetof(DemandTable, rowStride))) != 0);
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
            std::array<TriangleVector::Corner, 3> corners;
            for (uint32_t i = 0; i < corners.size(); ++i) {
                const auto pick = [&](uint32_t row) {
                    return loadWindow(positions + row, positions + (row + 64), slots >> i * ClusterGroup::kSlotBits);
                };
                corners[i] = {pick(offsetof(ClusterPositions, windowX)), pick(sizeof(ClusterPositions::Row))};
            }
            const Verdict verdict({corners, perSample}, first + ir::laneIndex() < end, perSample);
            const ir::Variable<Bool> matters(verdict.matters());
            when(hasDemand,
                 [&] { matters.set(verdict.matters() & verdict.meetsDemand(offsetof(ClusterCullJob, demand))); });
            verdict.write(loadPointer(job, bound(offsetof(CullJob, vectors))) + listed.get(), first, matters.get());
            listed.set(listed.get() + select(ballot(matters.get()) != 0, Int(uint32_t{sizeof(CulledVector)}), Int(0)));
            anySmall.set(anySmall.get() | ballot(matters.get() & verdict.isSmall()));
        });
        when((anySmall.get() != 0) & !hasDemand, [&] {
            const Pointer vertices = loadPointer(job, given(offsetof(ClusterCullJob, windowVertices)));
            storeWindowVertices(positions, vertices + cluster * uint32_t{kClusterPositions * sizeof(WindowVertex)},
                                inputs.lanes);
        });
    });
    store(job, listed.get(), {offsetof(ClusterCullJob, vectorBytes)});
    return builder.finish();
}

}  // namespace tessera::cpu
