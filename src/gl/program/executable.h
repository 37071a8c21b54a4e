// The result of a successful link: shaders, their interface, and the values of their uniforms.
#pragma once

#include <list>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "gl/fixed/state_bindings.h"
#include "gl/program/program.h"
#include "gl/program/resources.h"
#include "gl/texture/units.h"

namespace tessera::gl {

// All that glUniform needs to know about one location.
struct UniformLocation {
    enum class Status : uint8_t { Unused, Inactive, Active };
    Status status = Status::Unused;
    bool isArray = false;
    glsl::BasicType type;
    uint32_t start = 0;     // a word of the default block, or for a sampler or image its texture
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

    std::span<const GLint> firstLocations() const { return firstLocations_; }  // by index
    bool has(pipeline::Stage stage) const { return shaders[pipeline::indexOf(stage)] != nullptr; }

    using Shaders = std::array<std::shared_ptr<pipeline::Shader>, pipeline::kStageCount>;
    // Its shaders for a draw in which other programs come first, with so many blocks and textures between them.
    const Shaders& shadersBehind(const Executable& producer, uint32_t firstBlock, uint32_t firstTexture);

    const uint64_t serial;  // no other has the same, and it is not 0
    const LinkInputs inputs;
    const glsl::Reflection reflection;
    const Shaders shaders;
    bool hasSubroutines = false;
    uint16_t wideAttributes = 0;  // a bit for each location that holds a dvec3 or dvec4

    std::vector<UniformLocation> locations;
    std::vector<uint32_t> words;  // the default block
    StateBindings builtIns;
    std::vector<TextureUse> samplers;                          // with the images, by texture index
    std::vector<uint32_t> blockBindings;                       // from the draw's block 1 on
    std::map<GLenum, std::vector<ProgramResource>> resources;  // for the interfaces that have been asked about

private:
    struct Placement {
        uint64_t producer;
        uint32_t firstBlock, firstTexture;
        Shaders shaders;
    };

    Executable(glsl::Reflection linkedReflection, Shaders linkedShaders, LinkInputs linkInputs);
    void placeUniforms();
    std::pair<GLint, std::optional<uint32_t>> findUniform(std::string_view name) const;
    void place(uint32_t index, uint32_t location);
    uint32_t findFreeLocations(uint32_t from, uint32_t count) const;

    std::unordered_map<std::string_view, uint32_t> indices_;
    std::vector<GLint> firstLocations_;
    std::list<Placement> placements_;  // the latest first
};

// A texture unit to which samplers of different types are set, which forbids drawing.
std::optional<unsigned> conflictingUnit(std::span<const TextureUse> uses);

}  // namespace tessera::gl
