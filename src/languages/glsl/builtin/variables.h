// The built-in variables, constants and structures.
#pragma once

#include <span>
#include <string_view>

#include "languages/glsl/ast.h"

namespace tessera::glsl {

struct BuiltinVariable {
    enum class Role : uint8_t { Constant, Uniform, Input, System, Output };
    enum Trait : uint8_t {
        kUnsized = 1,    // an array that the shader sizes, up to `limit`
        kPerVertex = 2,  // a member of gl_PerVertex
        kColor = 4,      // follows the shade model unless it is redeclared
        kVec4s = 8,      // a constant that counts in vectors what `limit` counts in components
    };

    std::string_view name, type;
    Role role = Role::Constant;
    uint8_t stages = kInAllStages;
    Availability available;
    unsigned slot = 0;                 // its first component in the pipeline, or first system value
    int32_t Limits::*limit = nullptr;  // an array's length, or a constant's value
    uint8_t traits = 0;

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

const BuiltinStruct* findBuiltinStruct(std::string_view name);
const Type* makeType(Arena& arena, const BuiltinStruct& description);

}  // namespace tessera::glsl
