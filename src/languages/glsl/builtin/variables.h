// The built-in variables, constants and structures.
#pragma once

#include <span>
#include <string_view>

#include "languages/glsl/ast.h"

namespace tessera::glsl {

struct BuiltinVariable {
    enum class Role : uint8_t {
        Constant,
        Uniform,
        Input,
        System,
        Output,
        GlobalId,
        Call,     // at byte `slot` of the CallConstants
        Target,   // the colours that the fragment would replace
        Ignored,  // an output that the pipeline has no use for
    };
    enum Trait : uint8_t {
        kUnsized = 1,    // an array that the shader sizes, up to `limit`
        kPerVertex = 2,  // a member of gl_PerVertex
        kColor = 4,      // follows the shade model unless it is redeclared
        kVec4s = 8,      // a constant that counts in vectors what `limit` counts in components
        kPatch = 16,     // its slot is one of pipeline::patch
        kCull = 32,      // its components follow those of gl_ClipDistance
    };

    std::string_view name, type;
    Role role = Role::Constant;
    uint8_t stages = kInAllStages;
    Availability available;
    unsigned slot = 0;                 // its first component or system value; the value of a constant without a `limit`
    int32_t Limits::*limit = nullptr;  // an array's length, or a constant's value
    uint8_t traits = 0;
    uint8_t length = 0;  // of an array that has no `limit`

    bool has(Trait trait) const { return (traits & trait) != 0; }
};

struct BuiltinStruct {
    std::string_view name;
    std::string_view members;  // a type's name holds for the members that follow it
    Availability available = kCompatibilityOnly;
};

std::span<const BuiltinVariable> builtinVariables();
// Of any version, but the given one's if it has one.
const BuiltinVariable* findBuiltinVariable(std::string_view name, const Language& language);
// The members of gl_PerVertex, in order.
std::span<const BuiltinVariable> perVertexMembers();
const BuiltinVariable* findPerVertexMember(std::string_view name);

std::span<const BuiltinVariable> builtinConstants();
const BuiltinVariable* findBuiltinConstant(std::string_view name);

const BuiltinStruct* findBuiltinStruct(std::string_view name);
const Type* makeType(Arena& arena, const BuiltinStruct& description);

}  // namespace tessera::glsl
