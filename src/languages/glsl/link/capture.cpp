// Finds the outputs that transform feedback captures, and lays them out in its buffers.
#include <algorithm>
#include <bitset>
#include <charconv>
#include <optional>

#include "languages/glsl/builtin/variables.h"
#include "languages/glsl/link/varyings.h"
#include "languages/glsl/text/keywords.h"

namespace tessera::glsl {
namespace {

struct Captured {
    const Variable* output;
    Resource resource;
    uint32_t firstWord;

    uint32_t words() const { return resource.type.components() * std::max(resource.arraySize, 1u); }
};

// For "name[3]".
std::optional<uint32_t> elementNamed(std::string_view requested, const Leaf& leaf) {
    if (!requested.starts_with(leaf.name + "[") || !requested.ends_with("]")) return std::nullopt;
    uint32_t element = 0;
    const auto [end, error] = std::from_chars(&requested[leaf.name.size() + 1], &requested.back(), element);
    return error == std::errc() && end == &requested.back() && element < leaf.type.length ? std::optional(element)
                                                                                          : std::nullopt;
}

std::optional<Captured> findIn(const Variable& output, const std::string& requested) {
    std::optional<Captured> found;
    forEachLeaf(std::string(output.name.empty() ? "" : output.linkName()), *output.type, Layout::Tight,
                [&](const Leaf& leaf) {
                    const BasicType& type = leaf.type.withoutArray().basic;
                    if (leaf.name == requested) found = {&output, leaf.resource(), leaf.offset};
                    if (const auto element = elementNamed(requested, leaf))
                        found = {&output, {requested, type}, leaf.offset + *element * type.components()};
                });
    return found;
}

Captured findCaptured(Linker& linker, const LinkedStage& stage, const std::string& requested) {
    for (const Variable& output : stage.globals) {
        if (!output.isInterface(StorageClass::Out) ||
            !(output.name.empty() || requested.starts_with(output.linkName())))
            continue;
        if (std::optional<Captured> found = findIn(output, requested)) return std::move(*found);
    }
    // A built-in that the shader never names is an output all the same.
    const BuiltinVariable* builtin = findPerVertexMember(requested);
    linker.require(builtin && !builtin->limit && stage.language.has(builtin->available), {},
                   "'{}' is to be captured, but is not an output of the {} shader", requested, stageName(stage.stage));
    const Type* type = basicType(findKeyword(builtin->type)->type);
    return *findIn(*linker.arena.make(Variable{.name = builtin->name, .type = type, .builtin = builtin}), requested);
}

}  // namespace

void bindCapturedVaryings(Linker& linker, const LinkedStage& stage, const LinkRequest& request, Varyings& varyings) {
    const Limits& limits = linker.limits;
    Reflection& reflection = linker.reflection;
    const auto mostWords = static_cast<uint32_t>(request.captureSeparately ? limits.captureSeparateComponents
                                                                           : limits.captureInterleavedComponents);
    linker.require(!request.captureSeparately ||
                       request.capturedVaryings.size() <= static_cast<size_t>(limits.captureSeparateAttributes),
                   {}, "at most {} varyings can be captured separately", limits.captureSeparateAttributes);

    std::bitset<pipeline::varying::kCount> taken;
    for (const std::string& name : request.capturedVaryings) {
        const Captured captured = findCaptured(linker, stage, name);
        const auto buffer = static_cast<uint8_t>(request.captureSeparately ? reflection.capturedVaryings.size() : 0);
        uint32_t& stride = reflection.captureStrides[buffer];
        linker.require(stride / 4 + captured.words() <= mostWords, {},
                       "with '{}', more than {} components are captured into one buffer", name, mostWords);
        for (uint32_t i = 0; i < captured.words(); ++i, stride += 4) {
            const uint32_t component = varyings.componentOf(*captured.output, captured.firstWord + i);
            linker.require(!taken[component], {}, "'{}' is captured twice", name);
            taken.set(component);
            reflection.capturedComponents.push_back({static_cast<uint16_t>(component), buffer, stride});
        }
        reflection.capturedVaryings.push_back(captured.resource);
    }
}

}  // namespace tessera::glsl
