// Constructors, and the choice among a function's overloads.
#include <algorithm>
#include <utility>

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
        unit.require(components < type.basic.components(), argument->location, "too many arguments for {}", type);
        components += given.basic.components();
        if (!type.isMatrix() || !given.isMatrix()) continue;
        unit.need({120, 100}, at, "making a matrix from a matrix");
        return unit.require(arguments.size() == 1, at, "a matrix that makes another must be the only argument");
    }
    unit.require(components >= type.basic.components() || components == 1, at, "{} needs {} components, but has {}",
                 type, type.basic.components(), components);
}

Promotion promotionFor(const Language& language, const Type& argument, const Variable& parameter) {
    switch (parameter.qualifiers.storage) {
    case StorageClass::In: return promotionBetween(language, argument, *parameter.type);
    case StorageClass::Out: return promotionBetween(language, *parameter.type, argument);
    default: return sameType(argument, *parameter.type) ? Promotion::Exact : Promotion::None;
    }
}

Promotion worstPromotion(const Language& language, Types arguments, const Function& function) {
    Promotion worst = arguments.size() == function.parameters.size() ? Promotion::Exact : Promotion::None;
    for (size_t i = 0; i < arguments.size() && worst != Promotion::None; ++i)
        worst = std::max(worst, promotionFor(language, *arguments[i], *function.parameters[i]));
    return worst;
}

bool isBetter(Promotion a, Promotion b) { return a < b && a != Promotion::ToUnsigned; }

// For some argument, and worse for none.
bool matchesBetter(const Language& language, Types arguments, const Function& first, const Function& second) {
    bool better = false;
    for (size_t i = 0; i < arguments.size(); ++i) {
        const Promotion a = promotionFor(language, *arguments[i], *first.parameters[i]);
        const Promotion b = promotionFor(language, *arguments[i], *second.parameters[i]);
        if (isBetter(b, a)) return false;
        better |= isBetter(a, b);
    }
    return better;
}

// Null if none is better than all the others.
const Function* bestMatch(const Language& language, Types arguments, std::span<const Function* const> candidates) {
    if (candidates.size() > 1 && !language.has(kUnsignedPromotion)) return nullptr;
    const Function* best = candidates[0];
    for (const Function* other : candidates) best = matchesBetter(language, arguments, *other, *best) ? other : best;
    const auto yields = [&](const Function* other) {
        return other == best || matchesBetter(language, arguments, *best, *other);
    };
    return std::ranges::all_of(candidates, yields) ? best : nullptr;
}

std::vector<const Type*> typesOf(std::span<const Node> arguments) {
    std::vector<const Type*> types;
    types.reserve(arguments.size());
    for (const Node argument : arguments) types.push_back(argument->type);
    return types;
}

std::string describeCall(std::string_view name, Types types) {
    std::string list;
    for (const Type* type : types) list += text("{}{}", list.empty() ? "" : ", ", *type);
    return text("{}({})", name, list);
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

Node callFunction(Unit& unit, Location at, const Function& function, std::span<const Node> arguments,
                  Node subroutine = nullptr) {
    std::vector<Node> operands(arguments.begin(), arguments.end());
    for (size_t i = 0; i < operands.size(); ++i) {
        const Variable& parameter = *function.parameters[i];
        if (parameter.qualifiers.storage == StorageClass::In) {
            operands[i] = convertTo(unit, operands[i], parameter.type, "the parameter");
        } else {
            markAssigned(unit, operands[i]);
        }
        const unsigned mayBeLost = unit.language.has({420, 310}) ? kRestrict : 0;
        const unsigned lost = operands[i]->memory & ~parameter.qualifiers.memory & ~mayBeLost;
        unit.require(lost == 0 || !parameter.type->contains(Type::kImages), operands[i]->location,
                     "the parameter must have the image's memory qualifiers");
    }
    if (subroutine) operands.push_back(subroutine);
    const Expression call = {.kind = Kind::Call, .location = at, .type = function.result, .function = &function};
    return unit.calls.emplace_back(finish(unit, call, operands));
}

}  // namespace

Node makeAggregate(Unit& unit, Location at, const Type* type, std::span<const Node> parts) {
    if (type->lacksSize() && !parts.empty()) {
        const Type* element = completes(*parts[0]->type, *type->element) ? parts[0]->type : type->element;
        type = unit.checkedDepth(arrayType(unit.arena, element, type->isUnsized() ? parts.size() : type->length), at);
        unit.require(!type->lacksSize(), at, "this element needs {}, not {}", *element, *parts[0]->type);
    }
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
    unit.require(!type->withoutArray().isVoid() && !type->contains(Type::kOpaque), at, "{} has no constructor", *type);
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
        unit.require(type.basic.rows == conversion.components && type.isReal() == conversion.takesFloats(),
                     arguments[i]->location, "'{}' cannot print {}; use %{}{}", conversion.spelling, type,
                     type.isVector() ? text("v{}", type.basic.rows) : "", type.isReal() ? 'f' : 'd');
    }
    unit.require(arguments.size() < pieces.size(), at, "the format has fewer conversions than there are arguments");
    return finish(unit, {.kind = Kind::Print, .location = at, .type = voidType(), .spelling = format}, arguments);
}

Node makeCall(Unit& unit, const Identifier& callee, std::span<const Node> arguments) {
    const Location at = callee.location;
    unit.require(!callee.name->symbol || !unit.language.has({120, 100}), at, "'{}' is a variable here, not a function",
                 callee.text());
    const std::vector<const Type*> types = typesOf(arguments);
    std::vector<const Function*> converting;
    for (const Function* function = callee.name->overloads; function; function = function->nextOverload) {
        const Promotion worst = worstPromotion(unit.language, types, *function);
        if (worst == Promotion::Exact) return callFunction(unit, at, *function, arguments);
        if (worst != Promotion::None) converting.push_back(function);
    }
    const bool hidesBuiltins = callee.name->overloads && !unit.language.has({130, 100});
    const BuiltinChoice builtin = hidesBuiltins ? BuiltinChoice() : chooseBuiltin(unit.language, callee.text(), types);
    if (builtin.exact || (builtin.overload.result && converting.empty()))
        return callBuiltin(unit, callee, builtin.overload, arguments);
    if (converting.empty()) failUnmatched(unit, callee, types);
    const Function* best = bestMatch(unit.language, types, converting);
    if (!best) unit.fail(at, "several functions match {}", describeCall(callee.text(), types));
    return callFunction(unit, at, *best, arguments);
}

Node makeSubroutineCall(Unit& unit, Location at, Node uniform, std::span<const Node> arguments) {
    const Function& signature = *uniform->type->signature;
    const std::vector<const Type*> types = typesOf(arguments);
    if (worstPromotion(unit.language, types, signature) == Promotion::None)
        unit.fail(at, "the subroutine type does not match {}", describeCall(signature.name, types));
    return callFunction(unit, at, signature, arguments, uniform);
}

}  // namespace tessera::glsl
