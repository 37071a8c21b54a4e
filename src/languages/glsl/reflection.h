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

enum class Scalar : uint8_t { Float, Int, Uint, Bool, Double };

// A scalar, vector or matrix, or an opaque type: a sampler, image, atomic counter or subroutine.
struct BasicType {
    // A sampler has a texture, and None; a samplerExternalOES has a Plane, and External.
    enum class Opaque : uint8_t { None, Image, Counter, Subroutine, External };

    Scalar scalar = Scalar::Float;  // for a sampler or image, of its texels
    uint8_t rows = 1, columns = 1;  // a vector is one column
    pipeline::TextureKind texture = pipeline::TextureKind::None;
    bool shadow = false;
    Opaque opaque = Opaque::None;

    constexpr bool hasTexture() const { return texture != pipeline::TextureKind::None; }
    constexpr bool isSampler() const { return hasTexture() && !isImage(); }
    constexpr bool isImage() const { return opaque == Opaque::Image; }
    constexpr bool isExternal() const { return opaque == Opaque::External; }
    constexpr bool isCounter() const { return opaque == Opaque::Counter; }
    constexpr bool isDouble() const { return scalar == Scalar::Double; }
    constexpr unsigned components() const { return unsigned{rows} * columns; }
    constexpr unsigned scalarWords() const { return isDouble() ? 2 : 1; }
    constexpr unsigned columnWords() const { return scalarWords() * rows; }
    constexpr unsigned words() const { return columnWords() * columns; }
    bool operator==(const BasicType&) const = default;
};

// A basic type, or one array of it. Structures are split into their members, and outer arrays into their elements.
struct Resource {
    std::string name;  // such as "lights[2].color". An array's has no "[0]" at its end
    BasicType type;
    uint32_t arraySize = 0;  // 0 if it is not an array

    uint32_t elements() const { return arraySize != 0 ? arraySize : 1; }
};

// An input of the program's first stage, or an output of its last.
struct Port : Resource {
    int32_t location = -1;       // of its first column or element. -1 for built-ins, and for varyings without one
    uint8_t locationStride = 1;  // from one element to the next
    uint8_t index = 0;           // 1 for the second source of blending
    bool patch = false;
    uint8_t stages = 0;     // a bit for its pipeline::Stage
    uint8_t component = 0;  // the first that it has of each location
};
using Attribute = Port;

// Or a member of a storage block. Offsets and strides are in bytes. The default block is tightly packed by columns; a
// bool is true unless it is zero.
struct Uniform : Resource {
    int32_t block = -1;     // index into the blocks of its kind, or -1 for the default block
    int32_t location = -1;  // the shader's explicit location, or -1. Those of a program never overlap
    uint32_t offset = 0, arrayStride = 0, matrixStride = 0;
    bool rowMajor = false;
    // Samplers and images have no bytes. Element i is the draw's texture `sampler + i`, and begins on unit
    // `binding + i`, or on unit 0 if `binding` is negative.
    uint8_t sampler = 0;
    int32_t binding = -1;
    uint8_t stages = 0;          // a bit for each pipeline::Stage that uses it
    int32_t counterBuffer = -1;  // of an atomic counter, which lies at `offset` in it

    // In a storage block. An array whose size follows from the buffer's counts as having one element.
    bool isUnsized = false;
    uint32_t topLevelSize = 1, topLevelStride = 0;  // of the block's member that holds it

    bool hasLocation() const { return block < 0 && counterBuffer < 0 && !name.starts_with("gl_"); }
};

// A uniform block, a storage block or a buffer of atomic counters. An array of blocks has an entry per element.
struct UniformBlock {
    std::string name;  // such as "Lights[1]"
    uint32_t size = 0, binding = 0;
    uint8_t stages = 0;
    uint32_t first = 0;  // the entry of the array's first element, which its members name
};

// Explicit locations that an inactive uniform holds: no other may get them, and writes to them are ignored.
struct LocationRange {
    uint32_t first = 0, count = 0;
};

struct Subroutine {
    std::string name;
    uint32_t index = 0;
};

// Element i is word `firstWord + i` of the default block, and holds the index of a subroutine.
struct SubroutineUniform : Resource {
    uint32_t location = 0, firstWord = 0;
    std::vector<uint32_t> compatible;
};

struct StageSubroutines {
    std::vector<Subroutine> functions;
    std::vector<SubroutineUniform> uniforms;
    uint32_t locations = 0;  // one beyond the highest
};

// A varying by which a separable program meets another.
struct OuterVarying {
    static constexpr uint16_t kNone = 0xffff;
    struct Word {
        uint16_t component = kNone;  // kNone for an input that is not read
        uint16_t place = kNone;      // four times its location, plus the channel
    };

    std::string name;       // a block's own
    std::string signature;  // its type and qualifiers, for comparing
    bool patch = false, isBlock = false;
    std::vector<Word> words;  // of one vertex
};

// "a[1]" is not an array. gl_NextBuffer and gl_SkipComponents have no rows, their size, and no place.
struct CapturedVarying : Resource {
    int32_t buffer = -1, offset = -1;  // the binding point, and the byte in each vertex
};

struct Reflection {
    std::vector<Port> attributes;
    std::vector<Port> inputs;  // of a first stage that is not the vertex stage
    std::vector<Port> outputs;
    // The active ones. Built-in state, such as "gl_LightSource[0].diffuse", is in the default block like any other.
    std::vector<Uniform> uniforms, bufferVariables;
    std::vector<LocationRange> inactiveLocations;
    // These are the draw's blocks from 1 on, in this order.
    std::vector<UniformBlock> blocks, storageBlocks, counterBuffers;
    std::vector<uint32_t> defaultBlock;  // the initial words of constant block 0, which all stages share
    uint32_t samplerCount = 0;           // with the images: the program uses the draw's textures below this
    uint32_t counterCount = 0;           // summed over the stages
    bool scalarComparisons = false;      // a shadow sampler is read by a function that returns a float
    bool prints = false;                 // it calls debugPrintfEXT
    std::array<StageSubroutines, pipeline::kStageCount> subroutines;
    std::vector<OuterVarying> outerInputs, outerOutputs;

    std::vector<CapturedVarying> capturedVaryings;  // as requested, or as the shader's layouts say
    std::vector<pipeline::CapturedComponent> capturedComponents;
    std::array<uint32_t, pipeline::kMaxCaptureBuffers> captureStrides = {};  // 0 for a buffer that is not used
    std::array<uint8_t, pipeline::kMaxCaptureBuffers> captureStreams = {};

    uint32_t firstStorageBlock() const { return 1 + static_cast<uint32_t>(blocks.size()); }
    uint32_t firstCounterBuffer() const { return firstStorageBlock() + static_cast<uint32_t>(storageBlocks.size()); }
    uint32_t blockCount() const { return firstCounterBuffer() + static_cast<uint32_t>(counterBuffers.size()); }
};

// "lights[2].color[1]" is element 1 of "lights[2].color".
struct SubscriptedName {
    std::string_view base;
    std::optional<uint32_t> element;
};
SubscriptedName splitSubscript(std::string_view name);

// In a list of captured varyings: the words that gl_SkipComponents leaves out, or 0 for gl_NextBuffer.
std::optional<uint32_t> captureGap(std::string_view name);

}  // namespace tessera::glsl
