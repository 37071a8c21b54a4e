// The loops around the pipeline's stages, as IR. kernels/jobs.h and kernels/mesh_jobs.h have their arguments.
#pragma once

#include "pipeline/stages/linkage.h"
#include "pipeline/stages/position_shader.h"
#include "support/function_ref.h"

namespace tessera::cpu {

// KERNEL(kind, generator, what else it is specialised on than its kind).
#define TESSERA_CPU_KERNELS(KERNEL)                                                                                   \
    KERNEL(Vertex, generateVertexKernel, Vertices)         /* VertexJob. Without a geometry shader it projects too */ \
    KERNEL(Geometry, generateGeometryKernel, Vertices)     /* GeometryJob */                                          \
    KERNEL(Projection, generateProjectionKernel, Vertices) /* VertexJob, for what a geometry shader emitted */        \
    KERNEL(Cull, generateCullKernel, Sampling)             /* CullJob */                                              \
    KERNEL(Columns, generateColumnKernel, Vertices)        /* ColumnJob */                                            \
    KERNEL(Bounds, generateBoundsKernel, VerticesAndSampling) /* BoundsJob */                                         \
    KERNEL(Positions, generatePositionKernel, Vertices)       /* PositionJob */                                       \
    KERNEL(ClusterCull, generateClusterCullKernel, Sampling)  /* ClusterCullJob */                                    \
    KERNEL(Varyings, generateVaryingKernel, Vertices)         /* VertexJob, of which it writes only the vertices */   \
    KERNEL(Triangles, generateTriangleKernel, Tests)          /* TriangleJob */                                       \
    KERNEL(Raster, generateRasterKernel, Tests)               /* TileShapeJob */                                      \
    KERNEL(Solid, generateSolidKernel, Tests)                 /* TileShapeJob, for tile shapes that need no edges */  \
    KERNEL(Sparse, generateSparseKernel, Tests)               /* SparseJob */                                         \
    KERNEL(Scattered, generateScatteredKernel, Tests)         /* ScatteredJob */                                      \
    KERNEL(HarmlessTriangles, generateTriangleKernel, HarmlessTests)                                                  \
    KERNEL(HarmlessRaster, generateRasterKernel, HarmlessTests)                                                       \
    KERNEL(Blocks, generateBlockKernel, Shading)    /* ShadeJob, with one primitive in a vector */                    \
    KERNEL(Quads, generateQuadKernel, Shading)      /* ShadeJob, with a primitive for each quad of a vector */        \
    KERNEL(Marks, generateMarkKernel, Shading)      /* MarkJob */                                                     \
    KERNEL(Compute, generateComputeKernel, Compute) /* ComputeJob */

enum class KernelKind : uint8_t {
#define TESSERA_KERNEL(kind, generator, key) kind,
    TESSERA_CPU_KERNELS(TESSERA_KERNEL)
#undef TESSERA_KERNEL
        Count
};
constexpr auto kKernelKinds = static_cast<size_t>(KernelKind::Count);

struct KernelInputs {
    const pipeline::Shaders& shaders;
    const pipeline::Variant& variant;
    const pipeline::Linkage& linkage;
    unsigned lanes;
    FunctionRef<const pipeline::PositionShader&()> position;  // worked out when first asked for
};

#define TESSERA_KERNEL(kind, generator, key) ir::Function generator(const KernelInputs& inputs);
TESSERA_CPU_KERNELS(TESSERA_KERNEL)
#undef TESSERA_KERNEL

}  // namespace tessera::cpu
