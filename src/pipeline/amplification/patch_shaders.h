// The tessellation shaders, rewritten as stages that devices have. amplification/amplifier.h shows how they connect.
#pragma once

#include "pipeline/amplification/tessellator.h"
#include "pipeline/stages/records.h"

namespace tessera::pipeline {

constexpr uint8_t kControlPointBlock = kFirstTessellatorBlock, kPatchBlock = kControlPointBlock + 1,
                  kPatchConstantBlock = kPatchBlock + 1;

// What lies in kPatchConstantBlock. Patches are numbered through all the instances of a draw.
struct PatchConstants {
    uint32_t vertices, patchesPerInstance;
    uint32_t first, count;  // the patches that kPatchBlock is for
    TessLevels levels;      // if there is no control shader
};

// Where kPatchBlock has what a control shader writes for one patch: its TessLevels, its other own components, and its
// vertices.
class PatchLayout {
public:
    explicit PatchLayout(const Shader& control);

    uint32_t stride() const { return firstVertex_ + vertices_ * vertex_.stride(); }
    uint32_t vertices() const { return vertices_; }
    uint32_t patchesPerGroup() const { return patchesPerGroup_; }

    const VertexLayout& own() const { return own_; }
    const VertexLayout& vertex() const { return vertex_; }
    uint32_t firstVertex() const { return firstVertex_; }

private:
    VertexLayout own_, vertex_;
    uint32_t firstVertex_, vertices_, patchesPerGroup_;
};

// kControlPointBlock has vertices in this layout, for the first tessellation shader.
inline VertexLayout controlPointLayout(const Shader& reader) { return VertexLayout(reader.usage().inputs); }

// A work group has several patches, and kPatchBlock has room for whole groups.
ShaderSource controlAsCompute(const Shader& control);
// It takes DomainVertices, whose patches count from PatchConstants::first. `control` may be null.
// It also writes the number of the patch as varying::kPrimitiveId.
ShaderSource evaluationAsVertex(const Shader& evaluation, const Shader* control);

}  // namespace tessera::pipeline
