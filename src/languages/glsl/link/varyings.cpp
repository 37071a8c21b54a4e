// Matches outputs with inputs by name, and packs their components.
#include "languages/glsl/link/varyings.h"

#include <algorithm>
#include <bit>

#include "languages/glsl/builtin/variables.h"

namespace tessera::glsl {
namespace {

bool isSmooth(Interpolation mode) { return mode == Interpolation::Unspecified || mode == Interpolation::Smooth; }

// A geometry shader has an array of each input.
const Type& perVertexType(const LinkedStage& consumer, const Variable& input) {
    return consumer.stage == Stage::Geometry ? *input.type->element : *input.type;
}

void reportUndeclared(Linker& linker, const LinkedStage& producer, const LinkedStage& consumer, const Variable& input) {
    Suggestion suggestion(input.linkName());
    for (const Variable& global : producer.globals) {
        if (global.isInterface(StorageClass::Out)) suggestion.consider(global.linkName());
    }
    linker.check(false, input.location, "the {} shader reads '{}', which the {} shader does not declare{}",
                 stageName(consumer.stage), input.linkName(), stageName(producer.stage), suggestion.hint());
}

void checkVarying(Linker& linker, const LinkedStage& producer, const LinkedStage& consumer, const Variable& input) {
    const std::string_view name = input.linkName(), from = stageName(producer.stage), to = stageName(consumer.stage);
    const Variable* output = producer.find(StorageClass::Out, name);
    if (!output) {
        // Desktop shaders share a library of functions, and only what main can reach counts there.
        if (input.usage.referenced && consumer.language.es) reportUndeclared(linker, producer, consumer, input);
        return;
    }
    const Type& type = perVertexType(consumer, input);
    if (!commonType(linker.arena, output->type, &type)) {
        linker.require(!type.withoutArray().hasFields(), input.location,
                       "the {} and {} shaders disagree on the members or size of '{}'", from, to, name);
        linker.fail(input.location, "'{}' is {} in the {} shader, but {} in the {} shader", name, *output->type, from,
                    type, to);
    }
    const VaryingQualifiers &a = output->qualifiers.varying, &b = input.qualifiers.varying;
    linker.check(a.interpolation == b.interpolation || (isSmooth(a.interpolation) && isSmooth(b.interpolation)),
                 input.location, "the {} and {} shaders interpolate '{}' differently", from, to, name);
    linker.check(a.invariant == b.invariant || producer.language.allInvariant || consumer.language.has({420, 300}),
                 input.location, "'{}' must be invariant in both the {} and the {} shader, or in neither", name, from,
                 to);
}

void checkBuiltinInput(Linker& linker, const LinkedStage& producer, const LinkedStage& consumer,
                       const Variable& input) {
    const auto counterpart = [&](std::string_view name) { return producer.find(StorageClass::Out, name); };
    if (input.builtin->has(BuiltinVariable::kColor) && input.usage.referenced) {
        for (const std::string_view side : {"gl_Front", "gl_Back"}) {
            const Variable* color = counterpart(text("{}{}", side, input.name.substr(3)));
            if (!color || !color->usage.referenced ||
                color->qualifiers.varying.interpolation == input.qualifiers.varying.interpolation)
                continue;
            linker.fail({}, "{} and {} must be declared with the same interpolation", color->name, input.name);
        }
    }
    if (consumer.language.es && input.qualifiers.varying.invariant) {
        const std::string_view source = input.name == "gl_FragCoord" ? "gl_Position" : "gl_PointSize";
        const Variable* output = counterpart(source);
        linker.check(producer.language.allInvariant || (output && output->qualifiers.varying.invariant), {},
                     "{} can be invariant only if {} is", input.name, source);
    }
    if (input.isBlock()) {
        const Type* redeclared = producer.perVertexOutputs;
        const auto isMember = [](const Variable& global) {
            return global.builtin && global.builtin->has(BuiltinVariable::kPerVertex);
        };
        const auto sameName = [](const Field& a, const Field& b) { return a.name == b.name; };
        const std::span<const Field> fields = input.type->element->fields;
        const bool agree =
            !redeclared ? !input.redeclared || std::none_of(producer.globals.begin(), producer.globals.end(), isMember)
                        : std::equal(fields.begin(), fields.end(), redeclared->fields.begin(), redeclared->fields.end(),
                                     sameName);
        linker.check(agree, {}, "the vertex and geometry shaders must redeclare gl_PerVertex alike");
    }
}

const Field& fieldAt(const Type& block, uint32_t word) {
    return *(std::partition_point(block.fields.begin(), block.fields.end(),
                                  [&](const Field& field) { return field.offset <= word; }) -
             1);
}

uint32_t builtinComponent(const Variable& variable, uint32_t word) {
    if (!variable.isBlock()) return variable.builtin->slot + word;
    const Field& member = fieldAt(*variable.type->element, word);
    return findPerVertexMember(member.name)->slot + word - member.offset;
}

pipeline::VaryingMode modeOf(const Variable& input, uint32_t word) {
    using Mode = pipeline::Interpolation;
    const Type& element = input.type->withoutArray();
    const VaryingQualifiers& given =
        input.isBlock() ? fieldAt(element, word % element.components).varying : input.qualifiers.varying;
    const bool isColor = input.builtin && input.builtin->has(BuiltinVariable::kColor);
    const Mode byDefault = isColor ? Mode::ShadeModel : element.isInteger() ? Mode::Flat : Mode::Smooth;
    const Mode modes[] = {byDefault, Mode::Smooth, Mode::Flat, Mode::NoPerspective};
    return {modes[static_cast<size_t>(given.interpolation)], given.centroid};
}

}  // namespace

void checkInterface(Linker& linker, const LinkedStage& producer, const LinkedStage& consumer) {
    for (const Variable& input : consumer.globals) {
        if (input.isInterface(StorageClass::In))
            (input.builtin ? checkBuiltinInput : checkVarying)(linker, producer, consumer, input);
    }
}

void checkInputsAreDeclared(Linker& linker, const LinkedStage& producer, const LinkedStage& consumer,
                            const ir::Function& code) {
    std::vector<bool> isRead(consumer.globals.size());
    for (const ir::Instruction& instruction : code.code) {
        if (instruction.op == ir::Op::Input) isRead[std::bit_cast<ir::InputSlot>(instruction.immediate).vertex] = true;
    }
    for (const Variable& input : consumer.globals) {
        if (isRead[consumer.indexOf(input)] && !input.builtin && !producer.find(StorageClass::Out, input.linkName()))
            reportUndeclared(linker, producer, consumer, input);
    }
}

uint32_t Varyings::genericComponent(const Variable* output, const Variable& variable, uint32_t word) {
    const auto next = static_cast<uint32_t>(pipeline::varying::kGeneric + components_.size());
    const auto [entry, isNew] = components_.emplace(std::pair(output ? output : &variable, word), next);
    linker_.require(components_.size() <= static_cast<size_t>(linker_.limits.varyingComponents), {},
                    "more than {} components pass from one stage to the next", linker_.limits.varyingComponents);
    if (isNew && output) bindings_.push_back({producer_->indexOf(*output), word, next});
    return entry->second;
}

uint32_t Varyings::componentOf(const Variable& output, uint32_t word) {
    return output.builtin ? builtinComponent(output, word) : genericComponent(&output, output, word);
}

void Varyings::connect(const LinkedStage& consumer, pipeline::ShaderSource& source) {
    for (ir::Instruction& instruction : source.code.code) {
        if (instruction.op != ir::Op::Input) continue;
        const auto standIn = std::bit_cast<ir::InputSlot>(instruction.immediate);
        const Variable& input = consumer.globals[standIn.vertex];
        const uint32_t size = perVertexType(consumer, input).components, word = standIn.component % size;
        const Variable* output =
            producer_ && !input.builtin ? producer_->find(StorageClass::Out, input.linkName()) : nullptr;
        linker_.require(!output || output->usage.assigned() || producer_->language.has({130, 100}), input.location,
                        "the fragment shader reads '{}', which the vertex shader never writes", input.name);

        const uint32_t component =
            input.builtin ? builtinComponent(input, word) : genericComponent(output, input, word);
        instruction.immediate = std::bit_cast<uint32_t>(
            ir::InputSlot{static_cast<uint16_t>(component), static_cast<uint16_t>(standIn.component / size)});
        if (consumer.stage == Stage::Fragment) source.layout.inputModes[component] = modeOf(input, word);
    }
}

std::vector<ComponentBinding> Varyings::outputs() const {
    std::vector<ComponentBinding> bindings;
    appendBuiltinOutputs(*producer_, bindings);
    bindings.insert(bindings.end(), bindings_.begin(), bindings_.end());
    return bindings;
}

void appendBuiltinOutputs(const LinkedStage& stage, std::vector<ComponentBinding>& bindings) {
    for (const Variable& global : stage.globals) {
        if (!global.builtin || !global.usage.assigned()) continue;
        // Elements of gl_TexCoord and gl_FragData that are never assigned keep the pipeline's defaults.
        const bool isSparse = global.type->isArray() && global.type->element->isVector();
        for (uint32_t word = 0; word < global.type->components; ++word) {
            if (isSparse && (global.usage.assignedElements >> word / 4 & 1) == 0) continue;
            bindings.push_back({stage.indexOf(global), word, global.builtin->slot + word});
        }
    }
}

}  // namespace tessera::glsl
