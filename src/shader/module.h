// What GLSL, assembly programs and fixed function all compile to.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>

#include "ir/function.h"
#include "shader/interface.h"

namespace tessera::pipeline {

// What a shader declares besides its code. Bytes alone, so that it can be hashed and sent as it is.
struct ShaderLayout {
    // Fragment shaders.
    std::array<VaryingMode, varying::kCount> inputModes;
    bool broadcastColor = false;  // colour 0 goes to every target
    bool originUpperLeft = false, integerPixelCenters = false;
    bool earlyTests = false;     // the depth and stencil tests come first, whatever the shader does
    bool runsPerSample = false;  // it names a sample's input or number, though its code may not use them

    // The stages before rasterisation. A bit for each of varying::kClipDistance that culls, and so does not clip.
    uint8_t cullMask = 0;
    TessMode tessellation;  // of an evaluation shader

    // Geometry shaders.
    Topology inputTopology = Topology::Points, outputTopology = Topology::Points;
    uint16_t invocations = 1;
    uint16_t maxOutputVertices = 0;  // of one invocation. For a control shader, the vertices of its patch

    // Compute shaders.
    std::array<uint16_t, 3> groupSize = {1, 1, 1};
    uint16_t sharedBytes = 0;

    // A bit for each operation from BlendOp::Multiply on that a fragment shader may be drawn with.
    uint16_t advancedBlendOps = 0;

    uint32_t groupInvocations() const { return uint32_t{groupSize[0]} * groupSize[1] * groupSize[2]; }
};
static_assert(std::has_unique_object_representations_v<ShaderLayout>);

// What a front end fills in.
struct ShaderSource {
    Stage stage = Stage::Vertex;
    ir::Function code;  // already optimised; an instruction that is in it counts as used
    ShaderLayout layout;
};

using ComponentSet = std::bitset<varying::kCount>;

// What the code turns out to use.
struct ShaderUsage {
    ComponentSet inputs, outputs;
    std::bitset<patch::kCount> patchInputs, patchOutputs;
    // Ascending. The blocks include the buffers, and the textures the images.
    std::vector<uint8_t> textures, constantBlocks;
    std::vector<uint8_t> buffers, writtenBuffers, images, writtenImages;
    uint32_t attributes = 0;    // of a vertex shader: a bit for each slot among its inputs
    uint32_t systemValues = 0;  // one bit each
    uint32_t lookups = 0;       // in textures
    uint8_t readTargets = 0;    // a bit for each colour target that a fragment shader fetches
    uint8_t streams = 0;        // a bit for each that a geometry shader emits to
    bool discards = false, hasBarriers = false;

    bool writesMemory() const { return !writtenBuffers.empty() || !writtenImages.empty(); }
    bool accessesMemory() const { return !buffers.empty() || !images.empty(); }
    bool reads(SystemValue value) const { return (systemValues >> static_cast<unsigned>(value) & 1) != 0; }
};

// The shaders of a draw that has only these two.
template <class Pointer>
std::array<Pointer, kStageCount> vertexAndFragment(Pointer vertex, std::type_identity_t<Pointer> fragment) {
    std::array<Pointer, kStageCount> shaders = {vertex};
    shaders[indexOf(Stage::Fragment)] = fragment;
    return shaders;
}

// Immutable, and shared freely between contexts and threads.
class Shader : public std::enable_shared_from_this<Shader> {
public:
    explicit Shader(ShaderSource source);
    const ShaderSource& source() const { return source_; }
    const ShaderUsage& usage() const { return usage_; }
    // A hash of the source, so that equal shaders share their kernels.
    const std::array<uint64_t, 2>& identity() const { return identity_; }

private:
    ShaderSource source_;
    ShaderUsage usage_;
    std::array<uint64_t, 2> identity_;
};

}  // namespace tessera::pipeline
