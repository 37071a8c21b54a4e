// Gives a linked program's uniforms their locations and first values.
#include "gl/program/executable.h"

#include <algorithm>

namespace tessera::gl {
namespace {

uint32_t elementCount(const glsl::Resource& resource) { return std::max(resource.arraySize, 1u); }

pipeline::Encoding resultOf(glsl::Scalar scalar) {
    if (scalar == glsl::Scalar::Int) return pipeline::Encoding::Sint;
    return scalar == glsl::Scalar::Uint ? pipeline::Encoding::Uint : pipeline::Encoding::Float;
}

Executable::Shaders takeShaders(glsl::Program& program) {
    Executable::Shaders shaders;
    for (unsigned stage = 0; stage < pipeline::kStageCount; ++stage) {
        if (auto& source = program.stages[stage])
            shaders[stage] = std::make_shared<pipeline::Shader>(std::move(*source));
    }
    return shaders;
}

}  // namespace

Executable::Executable(glsl::Program program, LinkInputs linkInputs)
    : Executable(std::move(program.reflection), takeShaders(program), std::move(linkInputs)) {}

Executable::Executable(const Executable& linked, LinkInputs linkInputs)
    : Executable(linked.reflection, linked.shaders, std::move(linkInputs)) {}

Executable::Executable(glsl::Reflection linkedReflection, Shaders linkedShaders, LinkInputs linkInputs)
    : inputs(std::move(linkInputs)),
      reflection(std::move(linkedReflection)),
      shaders(std::move(linkedShaders)),
      words(reflection.defaultBlock),
      samplers(reflection.samplerCount),
      firstLocations_(reflection.uniforms.size(), -1) {
    for (const glsl::UniformBlock& block : reflection.blocks) blockBindings.push_back(block.binding);
    // A sampler that only dead code reads keeps its texture, which has no kind.
    for (size_t i = 0; i < samplers.size(); ++i) samplers[i].index = static_cast<uint8_t>(i);
    placeUniforms();
}

void Executable::placeUniforms() {
    for (const glsl::LocationRange& range : reflection.inactiveLocations) {
        locations.resize(std::max<size_t>(locations.size(), range.first + range.count));
        std::fill_n(locations.begin() + range.first, range.count, UniformLocation{UniformLocation::Status::Inactive});
    }
    std::vector<uint32_t> unplaced;
    for (uint32_t index = 0; index < reflection.uniforms.size(); ++index) {
        const glsl::Uniform& uniform = reflection.uniforms[index];
        indices_.emplace(uniform.name, index);
        if (uniform.name.starts_with("gl_")) {
            builtIns.bind(uniform.name, uniform.offset, uniform.arraySize);
        } else if (uniform.location >= 0) {
            place(index, static_cast<uint32_t>(uniform.location));
        } else if (uniform.block < 0) {
            unplaced.push_back(index);
        }
    }
    uint32_t location = 0;
    for (const uint32_t index : unplaced) {
        location = findFreeLocations(location, elementCount(reflection.uniforms[index]));
        place(index, location);
    }
}

uint32_t Executable::findFreeLocations(uint32_t from, uint32_t count) const {
    for (uint32_t location = from; location < from + count && location < locations.size(); ++location) {
        if (locations[location].status != UniformLocation::Status::Unused) from = location + 1;
    }
    return from;
}

void Executable::place(uint32_t index, uint32_t location) {
    const glsl::Uniform& uniform = reflection.uniforms[index];
    const glsl::BasicType& type = uniform.type;
    const uint32_t count = elementCount(uniform);
    firstLocations_[index] = static_cast<GLint>(location);
    locations.resize(std::max<size_t>(locations.size(), location + count));
    for (uint32_t element = 0; element < count; ++element) {
        const uint32_t start =
            type.isSampler() ? uniform.sampler + element : uniform.offset / 4 + element * type.components();
        locations[location + element] = {
            UniformLocation::Status::Active, uniform.arraySize != 0, type, start, count - element, index};
        if (!type.isSampler()) continue;
        const uint32_t unit = uniform.binding < 0 ? 0 : static_cast<uint32_t>(uniform.binding) + element;
        samplers[start] = {
            static_cast<uint8_t>(start), static_cast<uint8_t>(unit), type.texture, resultOf(type.scalar), type.shadow,
            reflection.scalarComparisons};
    }
}

GLint Executable::uniformIndex(std::string_view name) const {
    const auto [base, element] = splitSubscript(name);
    const auto found = indices_.find(base);
    if (found == indices_.end()) return -1;
    if (element && (*element != 0 || reflection.uniforms[found->second].arraySize == 0)) return -1;
    return static_cast<GLint>(found->second);
}

GLint Executable::uniformLocation(std::string_view name) const {
    const auto [base, element] = splitSubscript(name);
    const auto found = indices_.find(base);
    if (found == indices_.end() || firstLocations_[found->second] < 0) return -1;
    if (element && *element >= reflection.uniforms[found->second].arraySize) return -1;
    return firstLocations_[found->second] + static_cast<GLint>(element.value_or(0));
}

std::optional<unsigned> Executable::conflictingUnit() const {
    std::array<const TextureUse*, kMaxTextureUnits> firstUses = {};
    for (const TextureUse& use : samplers) {
        if (use.kind == TextureKind::None) continue;
        const TextureUse*& first = firstUses[use.unit];
        if (!first) first = &use;
        if (first->kind != use.kind || first->result != use.result || first->shadow != use.shadow) return use.unit;
    }
    return {};
}

}  // namespace tessera::gl
