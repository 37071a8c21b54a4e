// What GLSL, assembly programs and fixed function all compile to.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>

#include "ir/function.h"
#include "shader/interface.h"

namespace tessera::pipeline {

// What a front end fills in.
struct ShaderSource {
    Stage stage = Stage::Vertex;
    ir::Function code;  // already optimised; an instruction that is in it counts as used

    // Fragment shaders.
    std::array<VaryingMode, varying::kCount> inputModes;
    bool broadcastColor = false;  // colour 0 goes to every target
    bool originUpperLeft = false, integerPixelCenters = false;

    // Geometry shaders.
    Topology inputTopology = Topology::Points, outputTopology = Topology::Points;
    uint32_t maxOutputVertices = 0;
};

using ComponentSet = std::bitset<varying::kCount>;

// What the code turns out to use.
struct ShaderUsage {
    ComponentSet inputs, outputs;
    std::vector<uint8_t> textures, constantBlocks;  // ascending
    uint32_t attributes = 0;                        // of a vertex shader: a bit for each slot among its inputs
    uint32_t systemValues = 0;                      // one bit each
    uint32_t lookups = 0;                           // in textures
    bool discards = false;

    bool reads(SystemValue value) const { return (systemValues >> static_cast<unsigned>(value) & 1) != 0; }
};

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
