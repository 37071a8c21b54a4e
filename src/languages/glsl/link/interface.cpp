// Matches outputs with inputs: by location if they have one, and otherwise by name.
#include "languages/glsl/link/interface.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "languages/glsl/builtin/variables.h"
#include "languages/glsl/link/instructions.h"

namespace tessera::glsl {
namespace {

// Negative if it has none.
int32_t firstLocation(const Variable& varying) {
    const std::span<const Field> members = varying.type->withoutArray().fields;
    return varying.isBlock() && !members.empty() ? members.front().location
                                                 : varying.qualifiers.layout[LayoutId::Location];
}

uint32_t firstComponent(const Variable& varying) {
    const std::span<const Field> members = varying.type->withoutArray().fields;
    return members.empty() ? std::max(varying.qualifiers.layout[LayoutId::Component], 0) : members.front().component;
}

// The members of a block lie this far from their own locations.
void appendPlaces(const Type& type, uint32_t location, uint32_t component, std::vector<uint16_t>& places) {
    if (type.isArray()) {
        const uint32_t stride = locationCount(*type.element);
        for (uint32_t i = 0; i < type.length; ++i)
            appendPlaces(*type.element, location + i * stride, component, places);
    } else if (type.hasFields()) {
        for (const Field& field : type.fields) {
            appendPlaces(*field.type, type.isBlock() ? location + field.location : location, field.component, places);
            if (!type.isBlock()) location += locationCount(*field.type);
        }
    } else {
        const uint32_t words = type.basic.columnWords(), stride = words > 4 ? 8 : 4;
        for (uint32_t word = 0; word < type.components; ++word) {
            const uint64_t place = uint64_t{4} * location + component + word / words * stride + word % words;
            places.push_back(static_cast<uint16_t>(std::min<uint64_t>(place, OuterVarying::kNone)));
        }
    }
}

// The word of a varying that has a component of a location.
struct Occupant {
    const Variable* varying = nullptr;
    uint32_t word = 0;

    const Type& type() const {
        const Type& element = varying->type->withoutArray();
        return element.isBlock() ? *fieldAt(element, word % element.components).type : element;
    }
};

using Occupants = std::array<Occupant, 4>;

void occupy(Linker& linker, Occupants& occupants, uint32_t place, const Occupant& next) {
    const VaryingQualifiers& own = qualifiersAt(*next.varying, next.word);
    for (uint32_t component = 0; component < occupants.size(); ++component) {
        const Occupant& other = occupants[component];
        if (!other.varying) continue;
        const auto require = [&](bool holds, std::string_view fault) {
            linker.require(holds, next.varying->location, "'{}' and '{}' share location {}{}",
                           other.varying->linkName(), next.varying->linkName(), place / 4, fault);
        };
        require(component != place % 4, "");
        const VaryingQualifiers& others = qualifiersAt(*other.varying, other.word);
        if (&own == &others) continue;
        require(mayShareLocation(other.type(), next.type()), ", but not their kind of number");
        require(orSmooth(own.interpolation) == orSmooth(others.interpolation) && own.centroid == others.centroid &&
                    own.sample == others.sample,
                ", but are interpolated differently");
    }
    occupants[place % 4] = next;
}

void checkLocationsOf(Linker& linker, const LinkedStage& stage, StorageClass storage) {
    // A patch has locations of its own, unless a component shows that the shader means to share one.
    const auto hasComponent = [](const Variable& varying) {
        return varying.qualifiers.layout.has(LayoutId::Component);
    };
    std::array<std::array<Occupants, pipeline::kMaxGenericVaryings>, 2> locations = {};
    for (const Variable& varying : stage.globals) {
        if (!varying.isInterface(storage) || varying.builtin || firstLocation(varying) < 0) continue;
        const bool isPatch = varying.qualifiers.varying.patch;
        const auto count =
            std::min<uint32_t>((isPatch ? linker.limits.patchComponents : linker.limits.varyingComponents) / 4,
                               pipeline::kMaxGenericVaryings);
        const auto requireRoom = [&](bool fits) {
            linker.require(fits, varying.location, "'{}' does not fit at location {}, as there are only {}",
                           varying.linkName(), firstLocation(varying), count);
        };
        requireRoom(vertexType(stage, varying).components <= 4 * count);
        const std::vector<uint16_t> places = placesOf(stage, varying);
        for (uint32_t word = 0; word < places.size(); ++word) {
            requireRoom(places[word] / 4u < count);
            // Some generators of SPIR-V give one location to all outputs that no stage reads.
            if (stage.language.spirv && storage == StorageClass::Out) continue;
            occupy(linker, locations[isPatch ? 1 : 0][places[word] / 4], places[word], {&varying, word});
            for (const Occupant& other : locations[isPatch ? 0 : 1][places[word] / 4]) {
                linker.require(!other.varying || !(hasComponent(varying) || hasComponent(*other.varying)),
                               varying.location, "'{}' shares location {}, but only one there is of the patch",
                               varying.linkName(), places[word] / 4);
            }
        }
    }
}

void reportUndeclared(Linker& linker, const LinkedStage& producer, const LinkedStage& consumer, const Variable& input) {
    Suggestion suggestion(input.linkName());
    for (const Variable& global : producer.globals) {
        if (global.isInterface(StorageClass::Out)) suggestion.consider(global.linkName());
    }
    linker.check(false, input.location, "the {} shader reads '{}', which the {} shader does not declare{}",
                 stageName(consumer.stage), input.linkName(), stageName(producer.stage), suggestion.hint());
}

// Later languages let the fragment shader decide more and more of how it is interpolated.
Leeway leewayFor(const Language& language, const Variable& input) {
    return {language.has({430, 310}), language.has({430}), !language.es && firstLocation(input) >= 0, true};
}

void checkVarying(Linker& linker, const LinkedStage& producer, const LinkedStage& consumer, const Variable& input) {
    const std::string_view name = input.linkName(), from = stageName(producer.stage), to = stageName(consumer.stage);
    const Variable* output = findOutput(producer, input);
    if (!output) {
        // Desktop shaders share a library of functions, and only what main can reach counts there.
        if (input.usage.referenced && consumer.language.es) reportUndeclared(linker, producer, consumer, input);
        return;
    }
    const VaryingQualifiers &a = output->qualifiers.varying, &b = input.qualifiers.varying;
    linker.require(a.patch == b.patch, input.location,
                   "'{}' must be of the patch in both the {} and the {} shader, or in neither", name, from, to);
    linker.check(consumer.stage != Stage::Fragment || !input.usage.referenced ||
                     output->qualifiers.layout[LayoutId::Stream] <= 0,
                 input.location, "the fragment shader reads '{}', which is not of stream 0", name);
    const Leeway leeway = leewayFor(consumer.language, input);
    const Type &given = vertexType(producer, *output), &taken = vertexType(consumer, input);
    const bool takesFirstComponents = consumer.language.spirv && given.isVector() && taken.isOf(given.basic.scalar) &&
                                      !taken.isMatrix() && !taken.basic.isDouble() &&
                                      taken.components < given.components;
    if (!takesFirstComponents && !commonType(linker.arena, &given, &taken, leeway)) {
        linker.require(!taken.withoutArray().hasFields(), input.location,
                       "the {} and {} shaders disagree on the members or size of '{}'", from, to, name);
        linker.fail(input.location, "'{}' is {} in the {} shader, but {} in the {} shader", name, given, from, taken,
                    to);
    }
    linker.check((orSmooth(a.interpolation) == orSmooth(b.interpolation) || leeway.interpolation) &&
                     (a.sample == b.sample || leeway.sampling || consumer.language.es),
                 input.location, "the {} and {} shaders interpolate '{}' differently", from, to, name);
    linker.check(a.invariant == b.invariant || producer.language.allInvariant || consumer.language.has({420, 300}),
                 input.location, "'{}' must be invariant in both the {} and the {} shader, or in neither", name, from,
                 to);
}

void checkPerVertexInput(Linker& linker, const LinkedStage& producer, const LinkedStage& consumer,
                         const Variable& input) {
    const auto memberNames = [&](const Type& block) {
        std::vector<std::string_view> names;
        for (const Field& member : block.withoutArray().fields) names.push_back(member.name);
        if (consumer.language.es) std::erase(names, "gl_PointSize");
        return names;
    };
    const Type* redeclared = producer.perVertexOutputs;
    linker.check(redeclared || !linker.separable || consumer.language.es || !input.usage.referenced, {},
                 "the {} shader of a separable program must redeclare gl_PerVertex", stageName(producer.stage));
    const bool agree = redeclared
                           ? memberNames(*redeclared) == memberNames(*input.type)
                           : !input.redeclared || consumer.language.es ||
                                 std::none_of(producer.globals.begin(), producer.globals.end(), isPerVertexOutput);
    linker.check(agree, {}, "the {} and {} shaders must redeclare gl_PerVertex alike", stageName(producer.stage),
                 stageName(consumer.stage));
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
    if (input.isBlock()) checkPerVertexInput(linker, producer, consumer, input);
}

}  // namespace

const Type& vertexType(const LinkedStage& stage, const Variable& varying) {
    return varying.isPerVertex(stage.stage) ? *varying.type->element : *varying.type;
}

std::vector<uint16_t> placesOf(const LinkedStage& stage, const Variable& varying) {
    std::vector<uint16_t> places;
    if (const int32_t location = firstLocation(varying); location >= 0)
        appendPlaces(vertexType(stage, varying), varying.isBlock() ? 0 : location, firstComponent(varying), places);
    return places;
}

const VaryingQualifiers& qualifiersAt(const Variable& varying, uint32_t word) {
    const Type& element = varying.type->withoutArray();
    return element.isBlock() ? fieldAt(element, word % element.components).varying : varying.qualifiers.varying;
}

bool mayShareLocation(const Type& a, const Type& b) {
    const Type &x = a.withoutArray(), &y = b.withoutArray();
    return x.isNumeric() && y.isNumeric() && x.contents == y.contents;
}

const Variable* findOutput(const LinkedStage& producer, const Variable& input) {
    const int32_t location = firstLocation(input);
    const Variable* namesake = producer.find(StorageClass::Out, input.linkName());
    if (namesake && input.isBlock() && producer.language.es) return namesake;
    if (location >= 0) {
        for (const Variable& output : producer.globals) {
            if (output.isInterface(StorageClass::Out) && !output.builtin && firstLocation(output) == location &&
                firstComponent(output) == firstComponent(input) &&
                output.qualifiers.varying.patch == input.qualifiers.varying.patch)
                return &output;
        }
    }
    if (!namesake) return nullptr;
    // Desktop programs count on a location that only one side gives.
    const int located = (location >= 0 ? 1 : 0) + (firstLocation(*namesake) >= 0 ? 1 : 0);
    return located <= (producer.language.es ? 0 : 1) ? namesake : nullptr;
}

void checkVaryingLocations(Linker& linker, const LinkedStage& stage) {
    if (stage.stage != Stage::Vertex) checkLocationsOf(linker, stage, StorageClass::In);
    if (stage.stage != Stage::Fragment) checkLocationsOf(linker, stage, StorageClass::Out);
}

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
        if (readsInput(instruction.op)) isRead[std::bit_cast<ir::InputSlot>(instruction.immediate).vertex] = true;
    }
    for (const Variable& input : consumer.globals) {
        if (isRead[consumer.indexOf(input)] && !input.builtin && !findOutput(producer, input))
            reportUndeclared(linker, producer, consumer, input);
    }
}

}  // namespace tessera::glsl
