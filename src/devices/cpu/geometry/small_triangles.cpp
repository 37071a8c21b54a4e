#include "devices/cpu/geometry/small_triangles.h"

#include <bit>

#include "pipeline/geometry/triangle_rules.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;

// Bins the vector's small triangles, and calls `setUpRun` with the mask of each run of the others, in their order.
template <class SetUpRun>
void binVector(const TriangleBatch& batch, const CulledVector& vector, Chunk& chunk, const SetUpRun& setUpRun) {
    for (uint32_t small = vector.small, others = vector.others; (small | others) != 0;) {
        const uint32_t next = small & ((others & -others) - 1);
        if (next != 0) chunk.addTriangles(batch, next, vector);
        small &= ~next;
        const uint32_t run = others & ((small & -small) - 1);
        if (run != 0) setUpRun(run);
        others &= ~run;
    }
}

void setUpSome(const Draw& draw, uint32_t drawIndex, const AssembledPrimitives& batch, size_t first, size_t count,
               Chunk& chunk) {
    uint32_t noStipple = 0;
    setUp(draw, drawIndex, {batch.kind, batch.primitives.subspan(first, count), batch.ids + first, batch.vertices},
          chunk, noStipple);
}

}  // namespace

TriangleBatch describeTriangles(const Draw& draw, uint32_t drawIndex) {
    const RasterSetup& raster = *draw.raster;
    const Winding winding(raster.state);
    return {
        .stride = draw.program->linkage().layout.stride(),
        .draw = drawIndex,
        .hasMesh = draw.mesh != nullptr,
        .frontIsClockwise = winding.frontIsClockwise,
        .cullsClockwise = winding.cullsClockwise,
        .cullsCounterclockwise = winding.cullsCounterclockwise,
        .offsetsDepth = raster.state.offsetEnabled[static_cast<size_t>(FillMode::Fill)],
        .hasFloatDepth = raster.depthFormat.encoding == Encoding::Float,
        .depthResolution = depthResolution(raster.depthFormat),
        .offsetFactor = raster.state.offsetFactor,
        .offsetUnits = offsetUnitsFor(raster.depthFormat, raster.state.offsetUnits),
        .offsetClamp = raster.state.offsetClamp,
    };
}

void binSmallTriangles(const Draw& draw, uint32_t drawIndex, const AssembledPrimitives& batch,
                       const WindowVertex* windowVertices, Chunk& chunk, Arena& scratch) {
    TriangleBatch& triangles = *chunk.arena().copy(describeTriangles(draw, drawIndex));
    triangles.windowVertices = windowVertices;
    triangles.primitives = batch.primitives.data();
    triangles.ids = batch.ids;
    triangles.vertices = batch.vertices.data;

    const auto count = static_cast<uint32_t>(batch.primitives.size());
    const unsigned lanes = codegen::hostTarget().lanes(), vectors = (count + lanes - 1) / lanes;
    const CullJob job = {&triangles, scratch.allocateArray<CulledVector>(vectors), count, draw.raster->viewport};
    draw.run(KernelKind::Cull, &job);
    for (const CulledVector& vector : std::span(job.vectors, vectors)) {
        // Culled triangles within a run are culled again.
        binVector(triangles, vector, chunk, [&](uint32_t run) {
            const uint32_t first = std::countr_zero(run);
            setUpSome(draw, drawIndex, batch, vector.first + first, std::bit_width(run) - first, chunk);
        });
    }
}

void binClusters(const Draw& draw, uint32_t drawIndex, const ClusterSet& clusters, ClusterWorker& worker,
                 Chunk& chunk) {
    TriangleBatch& triangles = *chunk.arena().copy(describeTriangles(draw, drawIndex));
    auto* const vertices = chunk.arena().allocateArray<WindowVertex>(std::bit_width(clusters.mask) * kClusterPositions);
    triangles.windowVertices = vertices;
    triangles.corners = clusters.group->corners;
    triangles.firstTriangle = clusters.group->firstTriangle;
    triangles.instance = clusters.instance;
    worker.transform(draw, clusters);
    const std::span vectors = worker.cull(draw, triangles, vertices);

    for (CulledVector& vector : vectors)
        for (uint32_t rest = vector.others; rest != 0; rest &= rest - 1)
            if (!worker.list(draw, vector.first + std::countr_zero(rest))) vector.others ^= rest & -rest;
    const AssembledPrimitives others = worker.assemble(draw, chunk.arena());
    size_t done = 0;
    for (const CulledVector& vector : vectors) {
        binVector(triangles, vector, chunk, [&](uint32_t run) {
            setUpSome(draw, drawIndex, others, done, std::popcount(run), chunk);
            done += std::popcount(run);
        });
    }
}

}  // namespace tessera::cpu
