// Joins programs that were linked apart. Each has packed its varyings and numbered its resources as if it were alone,
// so the later one's finished code is renumbered to suit the earlier.
#include <algorithm>
#include <bit>

#include "ir/shader_ops.h"
#include "languages/glsl/compiler.h"
#include "languages/glsl/link/instructions.h"
#include "support/text.h"

namespace tessera::glsl {
namespace {

constexpr uint16_t kNone = OuterVarying::kNone;

uint16_t placeOf(const OuterVarying& varying) { return varying.words.front().place; }

bool isCounterpart(const OuterVarying& a, const OuterVarying& b) {
    const bool needsName = a.isBlock || placeOf(a) == kNone;
    return a.patch == b.patch && a.isBlock == b.isBlock && placeOf(a) == placeOf(b) && (!needsName || a.name == b.name);
}

// Word by word, so that an input may take the first components of a longer output.
uint16_t sourceOf(std::span<const OuterVarying> outputs, const OuterVarying& input, size_t word) {
    const uint16_t place = input.words[word].place;
    uint16_t byName = kNone;
    for (const OuterVarying& output : outputs) {
        if (output.patch != input.patch) continue;
        if (place != kNone && placeOf(output) != kNone) {
            const auto found = std::ranges::find(output.words, place, &OuterVarying::Word::place);
            if (found != output.words.end()) return found->component;
        } else if (output.name == input.name && output.isBlock == input.isBlock && word < output.words.size()) {
            byName = output.words[word].component;
        }
    }
    return byName;
}

}  // namespace

std::string findMismatch(const Reflection& producer, const Reflection& consumer) {
    for (const OuterVarying& input : consumer.outerInputs) {
        const auto output =
            std::ranges::find_if(producer.outerOutputs, [&](auto& each) { return isCounterpart(each, input); });
        if (output == producer.outerOutputs.end()) return text("the input '{}' matches no output", input.name);
        if (output->signature != input.signature)
            return text("the input '{}' differs from its output in type, precision or interpolation", input.name);
    }
    for (const OuterVarying& output : producer.outerOutputs) {
        if (std::ranges::none_of(consumer.outerInputs, [&](auto& each) { return isCounterpart(each, output); }))
            return text("the output '{}' matches no input", output.name);
    }
    return {};
}

void connectInputs(const Reflection& producer, const Reflection& consumer, pipeline::ShaderSource& first) {
    static_assert(pipeline::patch::kCount <= pipeline::varying::kCount);
    std::array<std::array<uint16_t, pipeline::varying::kCount>, 2> sources;  // of vertices, and of the patch
    for (uint16_t component = 0; component < pipeline::varying::kCount; ++component)
        sources[0][component] = sources[1][component] = component;

    const auto modes = first.layout.inputModes;
    for (const OuterVarying& input : consumer.outerInputs) {
        for (size_t word = 0; word < input.words.size(); ++word) {
            const uint16_t own = input.words[word].component;
            if (own == kNone) continue;
            const uint16_t source = sources[input.patch ? 1 : 0][own] = sourceOf(producer.outerOutputs, input, word);
            if (source != kNone) first.layout.inputModes[source] = modes[own];
        }
    }
    for (ir::Instruction& instruction : first.code.code) {
        if (!readsInput(instruction.op)) continue;
        auto slot = std::bit_cast<ir::InputSlot>(instruction.immediate);
        slot.component = sources[slot.vertex == ir::InputSlot::kPatch ? 1 : 0][slot.component];
        instruction.immediate = std::bit_cast<uint32_t>(slot);
        if (slot.component == kNone) instruction = {.op = ir::Op::Constant, .type = ir::Type::Word};
    }
}

void renumberResources(ir::Function& code, uint32_t firstBlock, uint32_t firstTexture) {
    for (ir::Instruction& instruction : code.code) {
        if (usesTexture(instruction.op)) instruction.immediate += firstTexture;
        const bool usesBlock = instruction.op == ir::Op::Uniform || accessesBuffer(instruction.op);
        if (usesBlock && ir::blockOf(instruction) < pipeline::kMaxProgramBlocks) instruction.immediate += firstBlock;
    }
}

}  // namespace tessera::glsl
