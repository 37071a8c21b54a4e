// Constructors, and the choice among a function's overloads.
#include <algorithm>
#include <utility>

#include "languages/glsl/builtin/functions.h"
#include "languages/glsl/check/expressions.h"
#include "languages/glsl/print_format.h"

namespace tessera::glsl {
namespace {

using Kind = Expression::Kind;
using Types = std::span<const Type* const>;

void checkNumericArguments(Unit& unit, Location at, const Type& type, std::span<const Node> arguments) {
    uint32_t components = 0;
    for (const Node argument : arguments) {
        const Type& given = *argument->type;
        unit.require(given.isNumeric(), argument->location, "{} cannot be made from {}", type, given);
        unit.require(components < type.components, argument->location, "too many arguments for {}", type);
        components += given.components;
        if (!type.isMatrix() || !given.isMatrix()) continue;
        unit.need({120, 100}, at, "making a matrix from a matrix");
        return unit.require(arguments.size() == 1, at, "a matrix that makes another must be the only argument");
    }
    unit.require(components >= type.components || components == 1, at, "{} needs {} components, but has {}", type,
                 type.components, components);
}

enum class Match : uint8_t { None, Converted, Exact };

Match matchArgument(const Language& language, const Type& argument, const Type& parameter, StorageClass direction) {
    if (sameType(argument, parameter)) return Match::Exact;
    const bool converts = direction == StorageClass::Out ? convertsImplicitly(language, parameter, argument)
                                                         : convertsImplicitly(language, argument, parameter);
    return converts && direction != StorageClass::InOut ? Match::Converted : Match::None;
}

Match match(const Language& language, Types arguments, const Function& function) {
    Match result = arguments.size() == function.parameters.size() ? Match::Exact : Match::None;
    for (size_t i = 0; i < arguments.size() && result != Match::None; ++i) {
        const Variable& parameter = *function.parameters[i];
        result =
            std::min(result, matchArgument(language, *arguments[i], *parameter.type, parameter.qualifiers.storage));
    }
    return result;
}

Match match(const Language& language, Types arguments, const Overload& overload) {
    Match result = arguments.size() == overload.parameterCount ? Match::Exact : Match::None;
    for (size_t i = 0; i < arguments.size() && result != Match::None; ++i) {
        const bool isOut = overload.lastIsOut && i + 1 == arguments.size();
        result = std::min(result, matchArgument(language, *arguments[i], *overload.parameters[i],
                                                isOut ? StorageClass::InOut : StorageClass::In));
    }
    return result;
}

bool isUsable(const Language& language, const BuiltinFunction& function) {
    return language.isIn(function.stages) && language.has(function.available);
}

// The explicit levels of GLSL 1.10 are for vertex shaders.
bool lacksLevels(const Language& language, const TextureFunction& function) {
    return function.op == ir::TextureOp::SampleLod && language.stage == Stage::Fragment &&
           !language.has({130, 300, extension::kTextureLod}) &&
           function.available.extensions != extension::kTextureLodEs;
}

bool isUsable(const Language& language, const TextureFunction& function) {
    return language.has(function.available) && !lacksLevels(language, function);
}

struct BuiltinChoice {
    Match match = Match::None;
    Overload overload;
};

BuiltinChoice chooseBuiltin(const Language& language, std::string_view name, Types arguments) {
    BuiltinChoice best;
    const auto consider = [&](const Overload& overload) {
        if (const Match quality = match(language, arguments, overload); quality > best.match)
            best = {quality, overload};
    };
    for (const BuiltinFunction& function : builtinFunctionsNamed(name)) {
        if (isUsable(language, function)) forEachOverload(function, arguments, consider);
    }
    if (best.match != Match::None || arguments.empty()) return best;
    for (const TextureFunction& function : textureFunctionsNamed(name)) {
        // GLSL ES has no textureOffset for a sampler2DArrayShadow.
        const BasicType& sampler = arguments[0]->basic;
        if (language.es && function.name == "textureOffset" && sampler.shadow &&
            sampler.texture == TextureKind::PlaneArray)
            continue;
        if (isUsable(language, function)) forEachOverload(function, *arguments[0], language.stage, consider);
    }
    return best;
}

std::string describeCall(std::string_view name, Types types) {
    std::string list;
    for (const Type* type : types) list += text("{}{}", list.empty() ? "" : ", ", *type);
    return text("{}({})", name, list);
}

void explainMissingBuiltin(Unit& unit, const Identifier& callee) {
    const Language& language = unit.language;
    const auto& [name, at] = callee;
    for (const BuiltinFunction& function : builtinFunctionsNamed(name->text)) {
        unit.require(language.isIn(function.stages), at, "a {} shader cannot call '{}'", stageName(language.stage),
                     name->text);
        unit.fail(at, "'{}' {}", name->text, language.explainAbsence(function.available));
    }
    for (const TextureFunction& function : textureFunctionsNamed(name->text)) {
        const bool exists = language.has(function.available);
        unit.fail(
            at, "'{}' {}{}", name->text, exists ? "in a fragment shader " : "",
            language.explainAbsence(exists ? Availability{130, kNever, extension::kTextureLod} : function.available));
    }
}

[[noreturn]] void failUnmatched(Unit& unit, const Identifier& callee, Types arguments) {
    constexpr size_t kMostCandidates = 4;
    if (!callee.name->overloads && !namesBuiltinFunction(unit, callee.text())) {
        explainMissingBuiltin(unit, callee);
        unit.failUndeclared(callee);
    }
    std::string candidates;
    size_t count = 0;
    for (const Function* each = callee.name->overloads; each && count++ < kMostCandidates; each = each->nextOverload) {
        std::vector<const Type*> types;
        for (const Variable* parameter : each->parameters) types.push_back(parameter->type);
        candidates += (count == 1 ? "; there is " : " and ") + describeCall(each->name, types);
    }
    unit.fail(callee.location, "no function matches {}{}", describeCall(callee.text(), arguments), candidates);
}

Node callFunction(Unit& unit, Location at, const Function& function, std::span<const Node> arguments) {
    std::vector<Node> operands(arguments.begin(), arguments.end());
    for (size_t i = 0; i < operands.size(); ++i) {
        const Variable& parameter = *function.parameters[i];
        if (parameter.qualifiers.storage == StorageClass::In) {
            operands[i] = convertTo(unit, operands[i], parameter.type, "the parameter");
        } else {
            markAssigned(unit, operands[i]);
        }
    }
    const Expression call = {.kind = Kind::Call, .location = at, .type = function.result, .function = &function};
    return unit.calls.emplace_back(finish(unit, call, operands));
}

void checkTexelOffset(Unit& unit, Node offset) {
    unit.require(offset->isConstant(), offset->location, "a texel offset must be constant");
    for (const uint32_t word : offset->words) {
        const auto value = static_cast<int32_t>(word);
        unit.require(value >= unit.limits.minTexelOffset && value <= unit.limits.maxTexelOffset, offset->location,
                     "the texel offset {} is not between {} and {}", value, unit.limits.minTexelOffset,
                     unit.limits.maxTexelOffset);
    }
}

Node fixedTransform(Unit& unit, Location at) {
    const Node matrix = makeReference(unit, {unit.names.intern("gl_ModelViewProjectionMatrix"), at});
    const Node vertex = makeReference(unit, {unit.names.intern("gl_Vertex"), at});
    return makeBinary(unit, {.kind = TokenKind::Punctuator, .punctuator = "*", .location = at}, matrix, vertex);
}

Node callBuiltin(Unit& unit, const Identifier& callee, const Overload& overload, std::span<const Node> arguments) {
    const Location at = callee.location;
    const auto& [builtin, texture] = std::pair(overload.builtin, overload.texture);
    unit.need(builtin ? builtin->available : texture->available, at, callee.text());
    if (builtin && !builtin->evaluate) return fixedTransform(unit, at);

    std::array<Node, std::tuple_size_v<decltype(overload.parameters)>> operands = {};
    for (size_t i = 0; i < arguments.size(); ++i)
        operands[i] = convertTo(unit, arguments[i], overload.parameters[i], "");
    if (overload.lastIsOut) markAssigned(unit, arguments.back());
    if (texture && texture->has(TextureFunction::kOffset)) {
        checkTexelOffset(unit, operands[offsetArgument(*texture, arguments[0]->type->basic)]);
    }
    const Expression call = {.kind = builtin ? Kind::Builtin : Kind::Texture,
                             .location = at,
                             .type = overload.result,
                             .builtin = builtin,
                             .texture = texture};
    return finish(unit, call, std::span(operands).first(arguments.size()));
}

}  // namespace

Node makeAggregate(Unit& unit, Location at, const Type* type, std::span<const Node> parts) {
    if (type->isUnsized()) type = unit.checkedDepth(arrayType(unit.arena, type->element, parts.size()), at);
    const size_t count = type->hasFields() ? type->fields.size() : partCount(*type);
    unit.require(parts.size() == count && count > 0, at, "{} needs {} values, not {}", *type, count, parts.size());
    std::vector<Node> operands(count);
    for (size_t i = 0; i < count; ++i) {
        operands[i] = type->hasFields() ? convertTo(unit, parts[i], type->fields[i].type, "this member")
                                        : convertTo(unit, parts[i], partType(*type), "this element");
    }
    return finish(unit, {.kind = Kind::Construct, .location = at, .type = type}, operands);
}

Node makeConstructor(Unit& unit, Location at, const Type* type, std::span<const Node> arguments) {
    unit.require(!type->withoutArray().isVoid() && !type->contains(Type::kSamplers), at, "{} has no constructor",
                 *type);
    unit.require(!arguments.empty(), at, "the constructor of {} needs arguments", *type);
    if (type->isArray()) unit.need(kSince120, at, "an array constructor");
    if (!type->isNumeric()) return makeAggregate(unit, at, type, arguments);
    checkNumericArguments(unit, at, *type, arguments);
    return finish(unit, {.kind = Kind::Construct, .location = at, .type = type}, arguments);
}

Node makePrint(Unit& unit, Location at, std::string_view format, std::span<const Node> arguments) {
    const std::vector<PrintPiece> pieces = splitFormat(format);
    for (size_t i = 0; i + 1 < pieces.size(); ++i) {
        const Conversion conversion(pieces[i].conversion);
        unit.require(conversion.letter != 0, at, "'{}' is not a conversion such as %d, %.2f or %v3f",
                     conversion.spelling);
        unit.require(i < arguments.size(), at, "'{}' has no argument", conversion.spelling);
        const Type& type = *arguments[i]->type;
        unit.require(type.isScalar() || type.isVector(), arguments[i]->location,
                     "{} cannot be printed: only scalars and vectors can", type);
        unit.require(type.components == conversion.components && type.isOf(Scalar::Float) == conversion.takesFloats(),
                     arguments[i]->location, "'{}' cannot print {}; use %{}{}", conversion.spelling, type,
                     type.isVector() ? text("v{}", type.components) : "", type.isOf(Scalar::Float) ? 'f' : 'd');
    }
    unit.require(arguments.size() < pieces.size(), at, "the format has fewer conversions than there are arguments");
    return finish(unit, {.kind = Kind::Print, .location = at, .type = voidType(), .spelling = format}, arguments);
}

bool namesBuiltinFunction(const Unit& unit, std::string_view name) {
    const auto anyUsable = [&](auto rows) {
        return std::any_of(rows.begin(), rows.end(), [&](const auto& row) { return isUsable(unit.language, row); });
    };
    return anyUsable(builtinFunctionsNamed(name)) || anyUsable(textureFunctionsNamed(name));
}

bool matchesBuiltinFunction(const Unit& unit, std::string_view name, Types parameters) {
    return chooseBuiltin(unit.language, name, parameters).match == Match::Exact;
}

Node makeCall(Unit& unit, const Identifier& callee, std::span<const Node> arguments) {
    const Location at = callee.location;
    unit.require(!callee.name->symbol || !unit.language.has({120, 100}), at, "'{}' is a variable here, not a function",
                 callee.text());
    std::vector<const Type*> types;
    types.reserve(arguments.size());
    for (const Node argument : arguments) types.push_back(argument->type);

    const Function* converting = nullptr;
    bool ambiguous = false;
    for (const Function* function = callee.name->overloads; function; function = function->nextOverload) {
        const Match quality = match(unit.language, types, *function);
        if (quality == Match::Exact) return callFunction(unit, at, *function, arguments);
        if (quality == Match::Converted) ambiguous = std::exchange(converting, function) != nullptr;
    }
    const bool hidesBuiltins = callee.name->overloads && !unit.language.has({130, 100});
    const BuiltinChoice builtin = hidesBuiltins ? BuiltinChoice() : chooseBuiltin(unit.language, callee.text(), types);
    if (builtin.match > (converting ? Match::Converted : Match::None))
        return callBuiltin(unit, callee, builtin.overload, arguments);
    if (!converting) failUnmatched(unit, callee, types);
    if (ambiguous) unit.fail(at, "several functions match {}", describeCall(callee.text(), types));
    return callFunction(unit, at, *converting, arguments);
}

}  // namespace tessera::glsl
