// Transform feedback that a stage describes itself, with xfb_buffer, xfb_offset and xfb_stride.
#include <algorithm>
#include <utility>

#include "languages/glsl/check/declarations.h"
#include "languages/glsl/link/interface.h"
#include "languages/glsl/link/varyings.h"

namespace tessera::glsl {
namespace {

// A variable, or a member of one block, that has an offset.
struct PlacedOutput {
    const Variable* output;
    std::string name;
    const Type* type;
    uint32_t firstWord;
    int32_t buffer, offset;

    uint32_t end() const { return offset + capturedBytes(*type); }
    uint8_t stream() const { return static_cast<uint8_t>(std::max(output->qualifiers.layout[LayoutId::Stream], 0)); }
};

void appendPlacedMembers(const Variable& output, const Type& type, const std::string& name, uint32_t word,
                         std::vector<PlacedOutput>& placed) {
    for (uint32_t i = 0; i < type.length; ++i)
        appendPlacedMembers(output, *type.element, text("{}[{}]", name, i), word + i * type.element->components,
                            placed);
    for (const Field& field : type.fields) {
        if (field.captureOffset < 0) continue;
        const auto element = static_cast<int32_t>(word / type.components);
        placed.push_back({&output, output.name.empty() ? std::string(field.name) : text("{}.{}", name, field.name),
                          field.type, word + field.offset, output.qualifiers.layout[LayoutId::CaptureBuffer] + element,
                          field.captureOffset});
    }
}

// By buffer, and then by offset.
std::vector<PlacedOutput> findPlacedOutputs(const LinkedStage& stage) {
    std::vector<PlacedOutput> placed;
    for (const Variable& output : stage.globals) {
        const LayoutQualifiers& layout = output.qualifiers.layout;
        if (!layout.has(LayoutId::CaptureBuffer)) continue;
        const Type& type = vertexType(stage, output);
        if (output.isBlock()) {
            appendPlacedMembers(output, type, std::string(output.linkName()), 0, placed);
        } else if (layout.has(LayoutId::CaptureOffset)) {
            placed.push_back({&output, std::string(output.name), &type, 0, layout[LayoutId::CaptureBuffer],
                              layout[LayoutId::CaptureOffset]});
        }
    }
    std::ranges::stable_sort(placed, {}, [](const PlacedOutput& each) { return std::pair(each.buffer, each.offset); });
    return placed;
}

}  // namespace

void checkDeclaredCapture(Linker& linker, const LinkedStage& stage) {
    if (!stage.describesCapture) return;
    const std::vector<PlacedOutput> placed = findPlacedOutputs(stage);
    const PlacedOutput* previous = nullptr;
    for (const PlacedOutput& each : placed) {
        const Location at = each.output->location;
        if (previous && previous->buffer == each.buffer) {
            linker.require(std::cmp_less_equal(previous->end(), each.offset), at,
                           "'{}' and '{}' overlap in the xfb_buffer {}", previous->name, each.name, each.buffer);
            linker.require(previous->stream() == each.stream(), at,
                           "'{}' is captured into the buffer of another stream", each.name);
        }
        previous = &each;
        const std::optional<uint32_t> stride = stage.captureStrides[each.buffer];
        if (!stride) continue;
        linker.require(each.end() <= *stride, at, "'{}' ends at byte {}, beyond the xfb_stride {}", each.name,
                       each.end(), *stride);
        linker.require(!each.type->contains(Type::kDoubles) || *stride % 8 == 0, at,
                       "'{}' has doubles, so the xfb_stride must be a multiple of 8, not {}", each.name, *stride);
    }
}

void bindDeclaredCapture(Linker& linker, const LinkedStage& stage, Varyings& varyings) {
    Reflection& reflection = linker.reflection;
    std::array<bool, pipeline::kMaxCaptureBuffers> hasDoubles = {};
    for (const PlacedOutput& each : findPlacedOutputs(stage)) {
        const auto buffer = static_cast<uint8_t>(each.buffer);
        hasDoubles[buffer] |= each.type->contains(Type::kDoubles);
        const uint32_t padding = hasDoubles[buffer] ? each.end() % 8 : 0;
        reflection.captureStrides[buffer] = stage.captureStrides[buffer].value_or(each.end() + padding);
        reflection.captureStreams[buffer] = each.stream();
        forEachLeaf(each.name, *each.type, Layout::Tight, [&](const Leaf& leaf) {
            const uint32_t offset = each.offset + capturedOffset(*each.type, leaf.offset);
            reflection.capturedVaryings.push_back({leaf.resource(), buffer, static_cast<int32_t>(offset)});
            // What the shader never writes keeps its room, and the buffer its contents there.
            if (!each.output->usage.assigned()) return;
            for (uint32_t i = 0; i < leaf.type.components; ++i) {
                const uint32_t component = varyings.componentOf(*each.output, each.firstWord + leaf.offset + i);
                reflection.capturedComponents.push_back(
                    {static_cast<uint16_t>(component), buffer, offset + 4 * i, each.stream()});
            }
        });
    }
}

}  // namespace tessera::glsl
