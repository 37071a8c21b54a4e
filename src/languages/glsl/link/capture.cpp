// Finds the outputs that transform feedback captures, and lays them out in its buffers.
#include <algorithm>
#include <bitset>
#include <charconv>
#include <optional>
#include <utility>

#include "languages/glsl/builtin/variables.h"
#include "languages/glsl/link/varyings.h"
#include "languages/glsl/text/keywords.h"

namespace tessera::glsl {
namespace {

struct Captured {
    const Variable* output;
    Resource resource;
    uint32_t firstWord;

    uint32_t words() const { return resource.type.words() * resource.elements(); }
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
                        found = {&output, {requested, type}, leaf.offset + *element * type.words()};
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

class CaptureLayout {
public:
    CaptureLayout(Linker& linker, bool separately)
        : linker_(linker),
          reflection_(linker.reflection),
          mostWords_(separately ? linker.limits.captureSeparateComponents
                                : linker.limits.captureInterleavedComponents) {}

    void nextBuffer() {
        linker_.require(++buffer_ < pipeline::kMaxCaptureBuffers, {},
                        "varyings can be captured into at most {} buffers", pipeline::kMaxCaptureBuffers);
        hasStream_ = false;
    }

    // Returns the offset of the first word.
    uint32_t reserve(uint32_t words, const std::string& name) {
        uint32_t& stride = reflection_.captureStrides[buffer_];
        linker_.require(std::cmp_less_equal(stride / 4 + words, mostWords_), {},
                        "with '{}', more than {} components are captured into one buffer", name, mostWords_);
        return std::exchange(stride, stride + 4 * words);
    }

    CapturedVarying add(const Captured& captured, const std::string& name, Varyings& varyings) {
        const auto stream = static_cast<uint8_t>(std::max(captured.output->qualifiers.layout[LayoutId::Stream], 0));
        linker_.require(!std::exchange(hasStream_, true) || reflection_.captureStreams[buffer_] == stream, {},
                        "'{}' is captured into the buffer of another stream", name);
        reflection_.captureStreams[buffer_] = stream;
        const uint32_t offset = reserve(captured.words(), name);
        for (uint32_t i = 0; i < captured.words(); ++i) {
            const uint32_t component = varyings.componentOf(*captured.output, captured.firstWord + i);
            linker_.require(!taken_[component], {}, "'{}' is captured twice", name);
            taken_.set(component);
            reflection_.capturedComponents.push_back(
                {static_cast<uint16_t>(component), buffer_, offset + 4 * i, stream});
        }
        return {captured.resource, buffer_, static_cast<int32_t>(offset)};
    }

private:
    Linker& linker_;
    Reflection& reflection_;
    int32_t mostWords_;
    uint8_t buffer_ = 0;
    bool hasStream_ = false;
    std::bitset<pipeline::varying::kCount> taken_;
};

}  // namespace

void bindCapturedVaryings(Linker& linker, const LinkedStage& stage, const LinkRequest& request, Varyings& varyings) {
    // It may be asked to, but the evaluation shader that must follow it is the one that captures.
    if (stage.stage == Stage::TessControl) return;
    if (stage.describesCapture) return bindDeclaredCapture(linker, stage, varyings);
    const bool separately = request.captureSeparately;
    linker.require(
        !separately || std::cmp_less_equal(request.capturedVaryings.size(), linker.limits.captureSeparateAttributes),
        {}, "at most {} varyings can be captured separately", linker.limits.captureSeparateAttributes);

    std::vector<CapturedVarying>& listed = linker.reflection.capturedVaryings;
    CaptureLayout layout(linker, separately);
    for (const std::string& name : request.capturedVaryings) {
        const std::optional<uint32_t> gap = separately || stage.language.es ? std::nullopt : captureGap(name);
        if (gap == 0u || (separately && !listed.empty())) layout.nextBuffer();
        if (gap) {
            layout.reserve(*gap, name);
            listed.push_back({{name, {.rows = 0}, *gap}});
        } else {
            listed.push_back(layout.add(findCaptured(linker, stage, name), name, varyings));
        }
    }
}

}  // namespace tessera::glsl
