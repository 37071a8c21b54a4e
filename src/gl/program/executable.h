// The result of a successful link: shaders, their interface, and the values of their uniforms.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>

#include "gl/fixed/state_bindings.h"
#include "gl/program/program.h"
#include "gl/texture/units.h"

namespace tessera::gl {

// All that glUniform needs to know about one location.
struct UniformLocation {
    enum class Status : uint8_t { Unused, Inactive, Active };
    Status status = Status::Unused;
    bool isArray = false;
    glsl::BasicType type;
    uint32_t start = 0;     // a word of the default block, or for a sampler its texture
    uint32_t elements = 0;  // from this one to the end of the array
    uint32_t uniform = 0;   // index into Reflection::uniforms
};

using glsl::splitSubscript;
using glsl::SubscriptedName;

class Executable {
public:
    Executable(glsl::Program program, LinkInputs linkInputs);
    // What linking the same again gives. It reads only what never changes, so `linked` may be in use.
    Executable(const Executable& linked, LinkInputs linkInputs);
    Executable(const Executable&) = delete;
    Executable& operator=(const Executable&) = delete;

    // Both take "name" or "name[0]" for an array, and give -1 if there is no such uniform.
    GLint uniformIndex(std::string_view name) const;
    GLint uniformLocation(std::string_view name) const;

    // A texture unit to which samplers of different types are set, which forbids drawing.
    std::optional<unsigned> conflictingUnit() const;

    const LinkInputs inputs;
    const glsl::Reflection reflection;
    using Shaders = std::array<std::shared_ptr<pipeline::Shader>, pipeline::kStageCount>;
    const Shaders shaders;

    std::vector<UniformLocation> locations;
    std::vector<uint32_t> words;  // the default block
    StateBindings builtIns;
    std::vector<TextureUse> samplers;     // by texture index
    std::vector<uint32_t> blockBindings;  // by block index

private:
    Executable(glsl::Reflection linkedReflection, Shaders linkedShaders, LinkInputs linkInputs);
    void placeUniforms();
    void place(uint32_t index, uint32_t location);
    uint32_t findFreeLocations(uint32_t from, uint32_t count) const;

    std::unordered_map<std::string_view, uint32_t> indices_;
    std::vector<GLint> firstLocations_;
};

}  // namespace tessera::gl
