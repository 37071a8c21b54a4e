#include "devices/cpu/geometry/small_triangles.h"

#include <bit>

#include "pipeline/geometry/triangle_rules.h"
#include "support/settings.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;

const TriangleBatch& describe(const Draw& draw, uint32_t drawIndex, const AssembledPrimitives& batch,
                              const WindowVertex* windowVertices, Arena& arena) {
    const RasterSetup& raster = *draw.raster;
    const Winding winding(raster.state);
    return *arena.copy(TriangleBatch{
        .primitives = batch.primitives.data(),
        .ids = batch.ids,
        .windowVertices = windowVertices,
        .vertices = batch.vertices.data,
        .stride = draw.program->linkage().layout.stride(),
        .draw = drawIndex,
        .frontIsClockwise = winding.frontIsClockwise,
        .cullsClockwise = winding.cullsClockwise,
        .cullsCounterclockwise = winding.cullsCounterclockwise,
        .offsetsDepth = raster.state.offsetEnabled[static_cast<size_t>(FillMode::Fill)],
        .hasFloatDepth = raster.depthFormat.encoding == Encoding::Float,
        .depthResolution = depthResolution(raster.depthFormat),
        .offsetFactor = raster.state.offsetFactor,
        .offsetUnits = offsetUnitsFor(raster.depthFormat, raster.state.offsetUnits),
    });
}

}  // namespace

bool takesSmallTriangles(const Draw& draw, PrimitiveKind kind, size_t count) {
    constexpr size_t kWorthAVector = 4;
    return kind == PrimitiveKind::Polygon && count >= kWorthAVector && draw.geometryShader() == nullptr &&
           draw.program->drawsPixels() && draw.raster->layers == 1 && isFilled(draw.raster->state) &&
           !draw.program->modes().fragment.smooth && !debugging(DebugFlag::NoFastPaths);
}

void binSmallTriangles(const Draw& draw, uint32_t drawIndex, const AssembledPrimitives& batch,
                       const WindowVertex* windowVertices, Chunk& chunk, Arena& scratch) {
    const auto count = static_cast<uint32_t>(batch.primitives.size());
    const unsigned lanes = codegen::hostTarget().lanes();
    const CullJob job = {&describe(draw, drawIndex, batch, windowVertices, chunk.arena()),
                         scratch.allocateArray<CulledVector>((count + lanes - 1) / lanes), count,
                         draw.raster->viewport};
    draw.run(KernelKind::Cull, &job);

    const CulledVector* vector = job.vectors;
    for (uint32_t first = 0; first < count; first += lanes, ++vector) {
        uint32_t small = vector->small, others = vector->others;
        while ((small | others) != 0) {
            const uint32_t next = small & ((others & -others) - 1);
            if (next != 0) chunk.addTriangles(*job.batch, first, next, *vector);
            small &= ~next;

            const uint32_t run = others & ((small & -small) - 1);
            if (run == 0) continue;
            // Culled triangles in between are culled again.
            const uint32_t begin = first + std::countr_zero(run), end = first + std::bit_width(run);
            uint32_t noStipple = 0;
            setUp(draw, drawIndex,
                  {batch.kind, batch.primitives.subspan(begin, end - begin), batch.ids + begin, batch.vertices}, chunk,
                  noStipple);
            others &= ~run;
        }
    }
}

}  // namespace tessera::cpu
