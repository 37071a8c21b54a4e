// The shaders of one stage, joined into a whole.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "languages/glsl/ast.h"

namespace tessera::glsl {

// What the steps of one link share.
struct Linker : Diagnostics {
    explicit Linker(const Limits& limits) : limits(limits) {}

    const Limits& limits;
    Arena arena;
    Reflection reflection;
    uint32_t sharedWords = 0;
    bool separable = false, traces = false;
    Trace trace;
};

struct LinkedStage {
    Stage stage = Stage::Vertex;
    Language language;  // the highest version among its shaders
    // One for all the declarations of a name. All arrays have their sizes, but for those that stages share.
    std::vector<Variable> globals;
    std::unordered_map<const Variable*, uint32_t> globalIndices;
    std::unordered_map<const Function*, const Function*> definitions;  // of prototypes; null if there is none
    const Function* main = nullptr;
    LayoutQualifiers inputLayout, outputLayout;
    const Type* perVertexOutputs = nullptr;
    bool discards = false;
    uint8_t streams = 0;
    bool describesCapture = false;
    CaptureStrides captureStrides;
    // The functions that a subroutine uniform can choose, each with the value that chooses it.
    std::vector<std::pair<uint32_t, const Function*>> subroutines;

    const Variable* find(StorageClass storage, std::string_view linkName) const;
    bool assigns(std::string_view output) const;
    uint32_t indexOf(const Variable& global) const { return static_cast<uint32_t>(&global - globals.data()); }

    // Blocks of inputs, outputs, uniforms and buffers each have names of their own, apart from those of variables.
    std::array<std::unordered_map<std::string_view, uint32_t>, 5> names;
};

LinkedStage joinShaders(Linker& linker, std::span<const Shader* const> shaders);

// Whether it is a built-in output of gl_PerVertex, or the whole of that.
bool isPerVertexOutput(const Variable& global);

// Fills in LinkedStage::subroutines, from the functions that have a subroutine type.
void numberSubroutines(Linker& linker, LinkedStage& stage, std::span<const Function* const> functions);
bool canStandFor(const Function& function, std::string_view subroutineType);

inline Interpolation orSmooth(Interpolation mode) {
    return mode == Interpolation::Unspecified ? Interpolation::Smooth : mode;
}

// What two declarations may differ in.
struct Leeway {
    bool sampling = false;  // where in the pixel the members of a block are interpolated
    bool interpolation = false;
    bool name = false;  // of a structure or block
    bool capture = false;
};

// The type that two shaders' declarations agree on, or null. An array with a size agrees with one without.
const Type* commonType(Arena& arena, const Type* a, const Type* b, Leeway leeway = {});
// Checks another declaration of a global against the first, and adds to that what it says.
void mergeDeclaration(Linker& linker, Variable& merged, const Variable& other);

}  // namespace tessera::glsl
