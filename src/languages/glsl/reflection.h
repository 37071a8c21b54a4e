// What a linked program tells its client about itself. Plain data, which a program binary can store as it is.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shader/module.h"

namespace tessera::glsl {

enum class Scalar : uint8_t { Float, Int, Uint, Bool };

// A scalar, vector, matrix or sampler.
struct BasicType {
    Scalar scalar = Scalar::Float;  // for a sampler, of its texels
    uint8_t rows = 1, columns = 1;  // a vector is one column
    pipeline::TextureKind texture = pipeline::TextureKind::None;
    bool shadow = false;

    constexpr bool isSampler() const { return texture != pipeline::TextureKind::None; }
    constexpr unsigned components() const { return unsigned{rows} * columns; }
    bool operator==(const BasicType&) const = default;
};

// A scalar, vector, matrix or sampler, or one array of these. Structures are split into their members.
struct Resource {
    std::string name;  // such as "lights[2].color". An array's has no "[0]" at its end
    BasicType type;
    uint32_t arraySize = 0;  // 0 if it is not an array
};

struct Attribute : Resource {
    int32_t location = -1;  // of its first column or element. -1 for built-ins, gl_VertexID among them
};

struct FragmentOutput : Resource {
    int32_t location = 0;
    uint8_t index = 0;  // 1 for the second source of blending
};

// Offsets and strides are in bytes. The default block is tightly packed by columns; a bool is true unless it is zero.
struct Uniform : Resource {
    int32_t block = -1;     // index into Reflection::blocks, or -1 for the default block
    int32_t location = -1;  // the shader's explicit location, or -1. Those of a program never overlap
    uint32_t offset = 0, arrayStride = 0, matrixStride = 0;
    bool rowMajor = false;
    // A sampler has no bytes. Element i is the draw's texture `sampler + i`, and begins on unit `binding + i`, or on
    // unit 0 if `binding` is negative.
    uint8_t sampler = 0;
    int32_t binding = -1;
    uint8_t stages = 0;  // a bit for each pipeline::Stage that uses it
};

// Block i is the draw's constant block i + 1. Every layout is std140. An array of blocks has an entry per element.
struct UniformBlock {
    std::string name;  // such as "Lights[1]"
    uint32_t size = 0, binding = 0;
    uint8_t stages = 0;
};

// Explicit locations that an inactive uniform holds: no other may get them, and writes to them are ignored.
struct LocationRange {
    uint32_t first = 0, count = 0;
};

struct Reflection {
    std::vector<Attribute> attributes;
    std::vector<FragmentOutput> outputs;  // those that the shader declares
    // The active ones. Built-in state, such as "gl_LightSource[0].diffuse", is in the default block like any other.
    std::vector<Uniform> uniforms;
    std::vector<LocationRange> inactiveLocations;
    std::vector<UniformBlock> blocks;
    std::vector<uint32_t> defaultBlock;  // the initial words of constant block 0, which all stages share
    uint32_t samplerCount = 0;           // the program uses the draw's textures 0 to samplerCount - 1
    bool scalarComparisons = false;      // a shadow sampler is read by a function that returns a float
    bool prints = false;                 // it calls debugPrintfEXT

    std::vector<Resource> capturedVaryings;  // as requested; "a[1]" is not an array
    std::vector<pipeline::CapturedComponent> capturedComponents;
    std::array<uint32_t, pipeline::kMaxCaptureBuffers> captureStrides = {};
};

// "lights[2].color[1]" is element 1 of "lights[2].color".
struct SubscriptedName {
    std::string_view base;
    std::optional<uint32_t> element;
};
SubscriptedName splitSubscript(std::string_view name);

}  // namespace tessera::glsl
