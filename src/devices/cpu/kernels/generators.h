// The loops around the pipeline's stages, as IR. kernels/jobs.h has their arguments.
#pragma once

#include "pipeline/stages/linkage.h"

namespace tessera::cpu {

enum class KernelKind : uint8_t {
    Vertex,      // VertexJob. Without a geometry shader it projects too
    Geometry,    // GeometryJob
    Projection,  // VertexJob, for what a geometry shader emitted
    Cull,        // CullJob
    Triangles,   // TriangleJob
    Raster,      // TileShapeJob
    Solid,       // TileShapeJob, for tile shapes that need no edges
    Blocks,      // ShadeJob, with one primitive in a vector
    Quads,       // ShadeJob, with a primitive for each quad of a vector
};
constexpr unsigned kKernelKinds = 9;

struct KernelInputs {
    const pipeline::Shaders& shaders;
    const pipeline::Variant& variant;
    const pipeline::Linkage& linkage;
    unsigned lanes;
};

ir::Function generateVertexKernel(const KernelInputs& inputs);
ir::Function generateGeometryKernel(const KernelInputs& inputs);
ir::Function generateProjectionKernel(const KernelInputs& inputs);
ir::Function generateCullKernel(const KernelInputs& inputs);
ir::Function generateTriangleKernel(const KernelInputs& inputs);
ir::Function generateRasterKernel(const KernelInputs& inputs);
ir::Function generateSolidKernel(const KernelInputs& inputs);
ir::Function generateBlockKernel(const KernelInputs& inputs);
ir::Function generateQuadKernel(const KernelInputs& inputs);

}  // namespace tessera::cpu
