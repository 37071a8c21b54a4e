// Gives a linked program's uniforms their locations and first values.
#include "gl/program/executable.h"

#include <algorithm>
#include <atomic>
#include <bitset>

namespace tessera::gl {
namespace {

std::atomic<uint64_t> lastSerial = 0;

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
    : serial(++lastSerial),
      inputs(std::move(linkInputs)),
      reflection(std::move(linkedReflection)),
      shaders(std::move(linkedShaders)),
      words(reflection.defaultBlock),
      samplers(reflection.samplerCount),
      firstLocations_(reflection.uniforms.size(), -1) {
    for (const auto* blocks : {&reflection.blocks, &reflection.storageBlocks, &reflection.counterBuffers}) {
        for (const glsl::UniformBlock& block : *blocks) blockBindings.push_back(block.binding);
    }
    for (const glsl::StageSubroutines& stage : reflection.subroutines) hasSubroutines |= !stage.uniforms.empty();
    for (const glsl::Port& attribute : reflection.attributes) {
        if (attribute.type.columnWords() > 4)
            wideAttributes |= ((1u << attribute.elements() * attribute.type.columns) - 1) << attribute.location;
    }
    placeUniforms();

    // A sampler that the code does not use keeps its texture, which has no kind, and so conflicts with no other.
    std::bitset<pipeline::kMaxTextures> used;
    for (const auto& shader : shaders) {
        for (const uint8_t texture : shader ? shader->usage().textures : std::span<const uint8_t>()) used.set(texture);
    }
    for (size_t i = 0; i < samplers.size(); ++i) {
        samplers[i].index = static_cast<uint8_t>(i);
        if (!used[i]) samplers[i].kind = TextureKind::None;
    }
}

void Executable::placeUniforms() {
    for (const glsl::LocationRange& range : reflection.inactiveLocations) {
        locations.resize(std::max<size_t>(locations.size(), range.first + range.count));
        std::fill_n(locations.begin() + range.first, range.count, UniformLocation{UniformLocation::Status::Inactive});
    }
    std::vector<uint32_t> unplaced;
    for (uint32_t index = 0; index < reflection.uniforms.size(); ++index) {
        const glsl::Uniform& uniform = reflection.uniforms[index];
        if (!uniform.name.empty()) indices_.emplace(uniform.name, index);
        if (uniform.name.starts_with("gl_")) {
            builtIns.bind(uniform.name, uniform.offset, uniform.arraySize);
        } else if (uniform.location >= 0) {
            place(index, static_cast<uint32_t>(uniform.location));
        } else if (uniform.hasLocation()) {
            unplaced.push_back(index);
        }
    }
    uint32_t location = 0;
    for (const uint32_t index : unplaced) {
        location = findFreeLocations(location, reflection.uniforms[index].elements());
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
    const uint32_t count = uniform.elements();
    firstLocations_[index] = static_cast<GLint>(location);
    locations.resize(std::max<size_t>(locations.size(), location + count));
    for (uint32_t element = 0; element < count; ++element) {
        const uint32_t start =
            type.hasTexture() ? uniform.sampler + element : uniform.offset / 4 + element * type.words();
        locations[location + element] = {
            UniformLocation::Status::Active, uniform.arraySize != 0, type, start, count - element, index};
        if (!type.hasTexture()) continue;
        const uint32_t unit = uniform.binding < 0 ? 0 : static_cast<uint32_t>(uniform.binding) + element;
        samplers[start] = {static_cast<uint8_t>(start),
                           static_cast<uint8_t>(unit),
                           type.isExternal() ? kExternalKind : type.texture,
                           resultOf(type.scalar),
                           type.shadow,
                           reflection.scalarComparisons,
                           type.isImage()};
    }
}

// The index, and the element that the name selects. "a[1]" may be a whole array, within an array of arrays.
std::pair<GLint, std::optional<uint32_t>> Executable::findUniform(std::string_view name) const {
    if (const auto whole = indices_.find(name); whole != indices_.end()) return {whole->second, std::nullopt};
    const auto [base, element] = splitSubscript(name);
    const auto found = element ? indices_.find(base) : indices_.end();
    if (found == indices_.end() || element >= reflection.uniforms[found->second].arraySize) return {-1, std::nullopt};
    return {found->second, element};
}

GLint Executable::uniformIndex(std::string_view name) const {
    const auto [index, element] = findUniform(name);
    return element.value_or(0) == 0 ? index : -1;
}

GLint Executable::uniformLocation(std::string_view name) const {
    const auto [index, element] = findUniform(name);
    if (index < 0 || firstLocations_[index] < 0) return -1;
    return firstLocations_[index] + static_cast<GLint>(element.value_or(0));
}

const Executable::Shaders& Executable::shadersBehind(const Executable& producer, uint32_t firstBlock,
                                                     uint32_t firstTexture) {
    for (const Placement& each : placements_) {
        if (each.producer == producer.serial && each.firstBlock == firstBlock && each.firstTexture == firstTexture)
            return each.shaders;
    }
    Shaders placed;
    bool isFirst = true;
    for (size_t stage = 0; stage < pipeline::kStageCount; ++stage) {
        if (!shaders[stage]) continue;
        pipeline::ShaderSource source = shaders[stage]->source();
        if (std::exchange(isFirst, false)) glsl::connectInputs(producer.reflection, reflection, source);
        glsl::renumberResources(source.code, firstBlock, firstTexture);
        placed[stage] = std::make_shared<pipeline::Shader>(std::move(source));
    }
    constexpr size_t kMostPlacements = 64;
    if (placements_.size() == kMostPlacements) placements_.pop_back();
    return placements_.emplace_front(Placement{producer.serial, firstBlock, firstTexture, std::move(placed)}).shaders;
}

std::optional<unsigned> conflictingUnit(std::span<const TextureUse> uses) {
    std::array<const TextureUse*, kMaxTextureUnits> firstUses = {};
    for (const TextureUse& use : uses) {
        if (use.kind == TextureKind::None || use.isImage) continue;
        const TextureUse*& first = firstUses[use.unit];
        if (!first) first = &use;
        if (first->kind != use.kind || first->result != use.result || first->shadow != use.shadow) return use.unit;
    }
    return {};
}

}  // namespace tessera::gl
