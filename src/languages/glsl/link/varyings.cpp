// Packs the components that pass from one stage to the next.
#include "languages/glsl/link/varyings.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "languages/glsl/builtin/variables.h"
#include "languages/glsl/link/instructions.h"
#include "languages/glsl/link/interface.h"

namespace tessera::glsl {
namespace {

pipeline::VaryingMode modeOf(const Variable& input, uint32_t word) {
    using Mode = pipeline::Interpolation;
    const Type& element = input.type->withoutArray();
    const VaryingQualifiers& given = qualifiersAt(input, word);
    const bool isColor = input.builtin && input.builtin->has(BuiltinVariable::kColor);
    const Mode byDefault = isColor ? Mode::ShadeModel : element.isInteger() ? Mode::Flat : Mode::Smooth;
    const Mode modes[] = {byDefault, Mode::Smooth, Mode::Flat, Mode::NoPerspective};
    return {modes[static_cast<size_t>(given.interpolation)], given.centroid, given.sample};
}

// Where in the pixel a value is taken does not count.
void appendSignature(const Type& type, Precision precision, Interpolation interpolation, std::string& signature) {
    const Type& element = type.withoutArray();
    for (const Type* level = &type; level->isArray(); level = level->element) signature += text("[{}]", level->length);
    if (!element.isBlock()) signature += text("i{}", static_cast<int>(orSmooth(interpolation)));
    signature += text("p{}{}", element.hasFields() ? 0 : static_cast<int>(precision), element);
    for (const Field& field : element.fields) {
        signature += text("({}@{}", field.name, field.location);
        appendSignature(*field.type, field.precision, field.varying.interpolation, signature);
        signature += ')';
    }
}

}  // namespace

uint32_t builtinComponent(const Variable& variable, uint32_t word) {
    const BuiltinVariable* builtin = variable.builtin;
    if (variable.isBlock()) {
        const Field& member = fieldAt(variable.type->withoutArray(), word);
        builtin = findPerVertexMember(member.name);
        word -= member.offset;
    }
    // Cull distances count down from the last, so that stages agree on them without knowing each other.
    return builtin->slot + (builtin->has(BuiltinVariable::kCull) ? pipeline::kMaxClipDistances - 1 - word : word);
}

uint32_t Varyings::genericComponent(const Variable* output, const Variable& variable, uint32_t word) {
    const bool isPatch = variable.qualifiers.varying.patch;
    uint32_t& count = isPatch ? patchCount_ : vertexCount_;
    const uint32_t next = (isPatch ? pipeline::patch::kGeneric : pipeline::varying::kGeneric) + count;
    const auto [entry, isNew] = components_.emplace(std::pair(output ? output : &variable, word), next);
    if (!isNew) return entry->second;
    const int32_t most = isPatch ? linker_.limits.patchComponents : linker_.limits.varyingComponents;
    linker_.require(std::cmp_less_equal(++count, most), {}, "more than {} components {}pass from one stage to the next",
                    most, isPatch ? "of a patch " : "");
    if (output) bindings_.push_back({producer_->indexOf(*output), word, next});
    return next;
}

uint32_t Varyings::componentOf(const Variable& output, uint32_t word) {
    return output.builtin ? builtinComponent(output, word) : genericComponent(&output, output, word);
}

void Varyings::connect(const LinkedStage& consumer, pipeline::ShaderSource& source) {
    std::vector<const Variable*> outputs(consumer.globals.size());
    for (const Variable& input : consumer.globals) {
        if (producer_ && input.isInterface(StorageClass::In) && !input.builtin)
            outputs[consumer.indexOf(input)] = findOutput(*producer_, input);
    }
    for (ir::Instruction& instruction : source.code.code) {
        if (!readsInput(instruction.op)) continue;
        const auto standIn = std::bit_cast<ir::InputSlot>(instruction.immediate);
        const Variable &input = consumer.globals[standIn.vertex], *output = outputs[standIn.vertex];
        const uint32_t size = vertexType(consumer, input).components, word = standIn.component % size;
        linker_.require(!output || output->usage.assigned() || producer_->language.has({130, 100}), input.location,
                        "the fragment shader reads '{}', which the vertex shader never writes", input.name);

        const uint32_t component =
            input.builtin ? builtinComponent(input, word) : genericComponent(output, input, word);
        const uint32_t vertex = input.qualifiers.varying.patch ? ir::InputSlot::kPatch : standIn.component / size;
        instruction.immediate =
            std::bit_cast<uint32_t>(ir::InputSlot{static_cast<uint16_t>(component), static_cast<uint16_t>(vertex)});
        if (consumer.stage == Stage::Fragment) source.layout.inputModes[component] = modeOf(input, word);
    }
}

std::vector<OuterVarying> Varyings::expose(const LinkedStage& stage, StorageClass storage) {
    std::vector<OuterVarying> exposed;
    for (const Variable& varying : stage.globals) {
        if (!varying.isInterface(storage) || varying.builtin) continue;
        const Qualifiers& qualifiers = varying.qualifiers;
        const Type& type = vertexType(stage, varying);
        linker_.require(std::cmp_less_equal(type.components, linker_.limits.varyingComponents), varying.location,
                        "'{}' has more than {} components", varying.linkName(), linker_.limits.varyingComponents);
        OuterVarying& outer = exposed.emplace_back(
            OuterVarying{std::string(varying.linkName()), {}, qualifiers.varying.patch, varying.isBlock()});
        appendSignature(type, qualifiers.precision, qualifiers.varying.interpolation, outer.signature);
        const std::vector<uint16_t> places = placesOf(stage, varying);
        outer.words.resize(type.components);
        for (uint32_t word = 0; word < type.components; ++word) {
            if (!places.empty()) outer.words[word].place = places[word];
            if (storage == StorageClass::Out) componentOf(varying, word);
            if (const auto found = components_.find({&varying, word}); found != components_.end())
                outer.words[word].component = static_cast<uint16_t>(found->second);
        }
    }
    return exposed;
}

std::vector<ComponentBinding> Varyings::outputs() const {
    std::vector<ComponentBinding> bindings;
    appendBuiltinOutputs(*producer_, bindings);
    bindings.insert(bindings.end(), bindings_.begin(), bindings_.end());
    return bindings;
}

void appendBuiltinOutputs(const LinkedStage& stage, std::vector<ComponentBinding>& bindings) {
    for (const Variable& global : stage.globals) {
        if (!global.builtin || !global.usage.assigned() || global.builtin->role != BuiltinVariable::Role::Output)
            continue;
        // Elements of gl_TexCoord and gl_FragData that are never assigned keep the pipeline's defaults.
        const bool isSparse = global.type->isArray() && global.type->element->isVector();
        for (uint32_t word = 0; word < vertexType(stage, global).components; ++word) {
            if (isSparse && (global.usage.assignedElements >> word / 4 & 1) == 0) continue;
            bindings.push_back({stage.indexOf(global), word, builtinComponent(global, word)});
        }
    }
}

}  // namespace tessera::glsl
