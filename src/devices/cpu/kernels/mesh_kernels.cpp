// The kernels that run the position's part of a vertex shader: on a mesh's columns, and on their bounds.
#include "devices/cpu/kernels/generators.h"
#include "devices/cpu/kernels/mesh_jobs.h"
#include "devices/cpu/kernels/triangle_vector.h"
#include "ir/intervals.h"
#include "ir/optimize.h"
#include "ir/shader_ops.h"
#include "pipeline/geometry/triangle_rules.h"
#include "pipeline/stages/vertex_stage.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;
using ir::Bool;
using ir::Float;
using ir::Int;
using ir::Interval;
using ir::Pointer;

// The job is the kernel's second argument.
template <class Job>
Components positionFrom(const KernelInputs& inputs, FunctionRef<Int(uint32_t)> column) {
    const Pointer job = ir::parameter(1);
    std::vector<Int> columns;
    for (uint32_t i = 0; i < inputs.position().columns.size(); ++i) columns.push_back(column(i));
    const VertexIndices indices = {0, load(job, bound(offsetof(Job, instance))),
                                   load(job, bound(offsetof(Job, baseInstance)))};
    return shadePosition(*shaderOf(inputs.shaders, Stage::Vertex), inputs.position(), inputs.variant, ir::parameter(0),
                         indices, columns);
}

enum PlaceOutput : uint8_t { kPlaceX, kPlaceY, kPlaceW, kFirstMargin };

// From the columns, as its inputs, to a VertexPlace.
ir::Function placeFunction(const KernelInputs& inputs) {
    ir::Builder builder("place");
    const Components position =
        positionFrom<BoundsJob>(inputs, [](uint32_t column) { return ir::input({static_cast<uint16_t>(column)}); });
    const VertexPlace place = placeVertex(inputs.variant.modes.vertex, ir::parameter(0), position);
    uint32_t next = 0;
    for (const Float value : {place.x, place.y, place.w}) ir::output(next++, value);
    for (const Float margin : place.margins) ir::output(next++, margin);
    return ir::optimize(builder.finish());
}

// Narrows the viewport to the pixels that a cluster may touch, and returns whether there are any.
Bool narrowToCluster(const std::vector<std::optional<Interval>>& place, unsigned samples, PixelBounds& pixels) {
    Bool isClipped(false);
    for (size_t i = kFirstMargin; i < place.size(); ++i)
        if (place[i]) isClipped = isClipped | (place[i]->holds & (place[i]->high < 0.0f));

    if (!place.empty() && place[kPlaceX] && place[kPlaceY] && place[kPlaceW]) {
        // Corners are snapped, and those that clipping makes are computed in another precision.
        constexpr int32_t kRounding = 4;
        const auto snapped = [](Float at) { return roundToInt(clamp(at, -0x1p23f, 0x1p23f)); };
        const Interval &x = *place[kPlaceX], &y = *place[kPlaceY];
        const Bool projects = x.holds & y.holds & (place[kPlaceW]->low > 0.0f);
        const PixelBounds own = PixelBounds::around(snapped(x.low) - kRounding, snapped(y.low) - kRounding,
                                                    snapped(x.high) + kRounding, snapped(y.high) + kRounding, samples) &
                                pixels;
        pixels = {select(projects, own.left, pixels.left), select(projects, own.bottom, pixels.bottom),
                  select(projects, own.right, pixels.right), select(projects, own.top, pixels.top)};
    }
    return pixels.hasAny() & !isClipped;
}

}  // namespace

ir::Function generateColumnKernel(const KernelInputs& inputs) {
    ir::Builder builder("columns");
    const Pointer job = ir::parameter(1);
    const Int count = load(job, given(offsetof(ColumnJob, count)));
    forRange(0, count, inputs.lanes, [&](Int first) {
        const Int number = loadLanes(loadPointer(job, given(offsetof(ColumnJob, numbers))) + first * 4, given(0));
        Pointer column = loadPointer(job, given(offsetof(ColumnJob, columns))) + first * 4;
        for (const Int word : fetchColumns(inputs.position(), inputs.variant, ir::parameter(0), number)) {
            storeLanes(column, word);
            column = column + count * 4;
        }
    });
    return builder.finish();
}

// A cluster in each lane.
ir::Function generateBoundsKernel(const KernelInputs& inputs) {
    const ir::Function place = placeFunction(inputs);
    ir::Builder builder("bounds");
    const Pointer job = ir::parameter(1);
    forRange(0, load(job, given(offsetof(BoundsJob, count))), 1, [&](Int index) {
        const Pointer group =
            loadPointer(job, given(offsetof(BoundsJob, groups))) + index * uint32_t{sizeof(ClusterGroup)};
        const Pointer result =
            loadPointer(job, given(offsetof(BoundsJob, results))) + index * uint32_t{sizeof(GroupBounds)};
        const Int clusters = load(group, given(offsetof(ClusterGroup, clusters)));
        const ir::Variable<Int> visible;
        forRange(0, clusters, inputs.lanes, [&](Int first) {
            const Pointer bounds = loadPointer(group, given(offsetof(ClusterGroup, bounds))) + first * 4;
            const auto limit = [&](size_t row) {
                return floatFromBits(loadLanes(bounds, given(row * kClustersInGroup * sizeof(float))));
            };
            const auto column = [&](ir::InputSlot slot) {
                return Interval::between(limit(2 * size_t{slot.component}), limit(2 * size_t{slot.component} + 1));
            };
            PixelBounds pixels = PixelBounds::at(job, offsetof(BoundsJob, viewport));
            const Bool shows =
                narrowToCluster(inlineOverIntervals(place, column), inputs.linkage.earlyTests.coveredSamples(), pixels);
            visible.set(visible.get() | ballot(shows & (first + ir::laneIndex() < clusters)) << first);
            storeLanes(result + first * 4, pixels.left, {}, {offsetof(GroupBounds, left)});
            storeLanes(result + first * 4, pixels.bottom, {}, {offsetof(GroupBounds, bottom)});
            storeLanes(result + first * 4, pixels.right, {}, {offsetof(GroupBounds, right)});
            storeLanes(result + first * 4, pixels.top, {}, {offsetof(GroupBounds, top)});
        });
        store(result, visible.get(), {offsetof(GroupBounds, visible)});
    });
    return builder.finish();
}

ir::Function generatePositionKernel(const KernelInputs& inputs) {
    ir::Builder builder("positions");
    const Pointer list = ir::parameter(1);
    static_assert(offsetof(PositionJob, clusters) == 0);
    const Pointer group = loadPointer(list, bound(offsetof(ClusterList, group)));
    const auto clusterBytes = static_cast<uint32_t>(inputs.position().columns.size() * sizeof(ClusterPositions::Row));
    forRange(0, load(list, given(offsetof(ClusterList, count))) * kClusterPositions, inputs.lanes, [&](Int next) {
        const Int cluster =
            load(list + (next >> std::countr_zero(kClusterPositions)), given(offsetof(ClusterList, numbers), 1));
        const Int first = (next & (kClusterPositions - 1)) * 4;
        const Pointer columns =
            loadPointer(group, bound(offsetof(ClusterGroup, columns))) + (cluster * clusterBytes + first);
        Components components = positionFrom<PositionJob>(
            inputs, [&](uint32_t column) { return loadLanes(columns, given(column * sizeof(ClusterPositions::Row))); });
        const ProjectedVertex projected = projectVertex(inputs.variant.modes.vertex, ir::parameter(0), components);

        const Pointer result = loadPointer(list, bound(offsetof(ClusterList, positions))) +
                               (cluster * uint32_t{sizeof(ClusterPositions)} + first);
        for (size_t word = 0; word < projected.header.size(); ++word)
            storeLanes(result, projected.header[word], {}, {word * sizeof(ClusterPositions::Row)});
        storeLanes(result, projected.outcode, {}, {offsetof(ClusterPositions, outcodes)});
        storeLanes(result, windowX(projected), {}, {offsetof(ClusterPositions, windowX)});
    });
    return builder.finish();
}

}  // namespace tessera::cpu
