// ARB_vertex_program and ARB_fragment_program: program text to IR. Safe on any thread.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "shader/module.h"

namespace tessera::arb {

// What a program uses of the resources that the extensions limit.
struct Counts {
    uint32_t instructions = 0, arithmeticInstructions = 0, textureInstructions = 0, textureIndirections = 0;
    uint32_t temporaries = 0, parameters = 0, attributes = 0, addressRegisters = 0;
};

constexpr Counts kLimits = {16384, 16384, 16384, 16384, 1024, 4096, 16, 16};
constexpr uint32_t kEnvironmentParameters = 256, kLocalParameters = 4096;
constexpr uint32_t kTextureUnits = 16;

// Where the program finds its resources in a draw.
struct Target {
    pipeline::Stage stage = pipeline::Stage::Vertex;
    uint32_t constantBlock = 0;
    uint32_t firstTexture = 0;  // that of texture unit 0
};

// Floats `first` to `first + count - 1` of a value of GL's state, which has the name of GLSL's built-in uniform.
struct StateCopy {
    std::string name;
    uint32_t first = 0, count = 0;
    uint32_t destination = 0;  // in floats
};

// A run of program.env or program.local vectors.
struct ParameterCopy {
    bool local = false;
    uint32_t first = 0, count = 0;
    uint32_t destination = 0;  // in floats
};

// The constant block: its fixed contents, and what to copy into it before a draw.
struct Constants {
    std::vector<float> values;
    std::vector<StateCopy> state;
    std::vector<ParameterCopy> parameters;
};

struct Sampler {
    uint32_t unit = 0;
    pipeline::TextureKind kind = {};
    bool shadow = false;
};

struct Program {
    pipeline::ShaderSource shader;
    Constants constants;
    std::vector<Sampler> samplers;
    Counts counts;
};

struct LoadError {
    size_t position = 0;  // in bytes
    std::string message;
};

// Throws a LoadError whose message begins with the line and column.
Program assemble(std::string_view source, const Target& target);

}  // namespace tessera::arb
