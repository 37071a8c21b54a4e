// Literals, names, subscripts and selections, and what all expressions share: conversion and folding.
#include "languages/glsl/check/expressions.h"

#include <algorithm>
#include <bit>

#include "languages/glsl/builtin/functions.h"
#include "languages/glsl/builtin/variables.h"
#include "languages/glsl/text/lexer.h"

namespace tessera::glsl {
namespace {

using Kind = Expression::Kind;

bool canFold(const Unit& unit, const Expression& expression, std::span<const Node> operands) {
    switch (expression.kind) {
    case Kind::Builtin:
        if (!expression.builtin->foldable || !unit.language.has({120, 100})) return false;
        [[fallthrough]];
    case Kind::Unary:
    case Kind::Binary:
    case Kind::Construct:
        return std::all_of(operands.begin(), operands.end(), [](Node each) { return each->isConstant(); });
    default: return false;
    }
}

Node fold(Unit& unit, const Expression& expression, std::span<const Node> operands) {
    std::vector<Operand> values;
    values.reserve(operands.size());
    for (const Node operand : operands) {
        unit.prepareToFold(operand->words.size(), expression.location);
        values.push_back({operand->type, constantComponents(*operand->type, operand->words)});
    }
    std::vector<uint32_t> words;
    words.reserve(expression.type->components);
    for (const Component component : splitDoubles(evaluate(expression, values)))
        words.push_back(ir::constantBits(component).value());
    return makeConstant(unit, expression.location, expression.type, unit.arena.copy(words));
}

unsigned ownCost(const Expression& expression) {
    switch (expression.kind) {
    case Kind::Unary:
    case Kind::Binary:
    case Kind::Conditional:
        return expression.type->contains(Type::kDoubles) ? 20 : std::min(expression.type->components, 4u);
    case Kind::Builtin: return expression.builtin->foldable ? 10 : Expression::kHighestCost;
    case Kind::Texture:
    case Kind::Call:
    case Kind::Print:
    case Kind::Assign:
    case Kind::PostIncrement: return Expression::kHighestCost;
    default: return 0;
    }
}

const BuiltinVariable* builtinNamedBy(Node node) {
    if (node->kind != Kind::Field) return node->variable ? node->variable->builtin : nullptr;
    return findPerVertexMember(node->operands[0]->type->fields[node->field].name);
}

void checkConstantIndex(Unit& unit, Location at, Node base, Node index) {
    const Type& type = *base->type;
    const uint32_t value = index->words[0];
    unit.require(static_cast<int32_t>(value) >= 0, at, "the index {} is negative", static_cast<int32_t>(value));
    if (type.runtimeSized) return;
    if (!type.isUnsized())
        return unit.require(value < partCount(type), at, "the index {} lies outside {}", value, type);
    if (const BuiltinVariable* builtin = builtinNamedBy(base); builtin && builtin->limit) {
        const auto most = static_cast<uint32_t>(unit.limits.*builtin->limit);
        unit.require(value < most, at, "{} has at most {} elements", builtin->name, most);
    }
    unit.enforce(kTypeSizeBound, (value + size_t{1}) * type.element->components, at);
    *type.usedLength = std::max(*type.usedLength, value + 1);
}

void checkDynamicIndex(Unit& unit, Location at, Node base) {
    const Type& type = *base->type;
    Variable* root = rootOf(base);
    if (root && !type.isVector()) root->usage.dynamicallyIndexed = true;
    if (!type.isArray()) return;
    const bool isControlOutput =
        base->variable && unit.language.stage == Stage::TessControl && root->isPerVertex(Stage::TessControl);
    unit.require(!type.isUnsized() || type.runtimeSized || isControlOutput, at,
                 "an array without a size needs a constant index");
    const Language& language = unit.language;
    const Type& element = type.withoutArray();
    const bool isFree = language.has(kGpuShader5);
    unit.require(!element.isSampler() || isFree || !language.has(kSince130), at,
                 "an array of samplers needs a constant index");
    unit.require(!element.isImage() || isFree || !language.es, at, "an array of images needs a constant index");
    if (!root) return;
    unit.require(!element.isBlock() || !root->isInterface(StorageClass::Uniform) || isFree, at,
                 "an array of uniform blocks needs a constant index");
    unit.require(!element.isBlock() || !root->isInterface(StorageClass::Buffer) || !language.es, at,
                 "an array of storage blocks needs a constant index");
    unit.require(!unit.language.has({kNever, 300}) || unit.language.stage != Stage::Fragment ||
                     !root->isInterface(StorageClass::Out) || root->builtin,
                 at, "an array of fragment outputs needs a constant index");
}

// GLSL ES gives the size of points to other stages than the first by extensions of their own.
void checkPointSize(Unit& unit, std::string_view name, Location at) {
    const Language& language = unit.language;
    if (!language.es || language.stage == Stage::Vertex || name != "gl_PointSize") return;
    constexpr ExtensionSet kOfGeometry = extension::named("geometry_point_size"),
                           kOfPatches = extension::named("tessellation_point_size");
    unit.need({.extensions = language.stage == Stage::Geometry ? kOfGeometry : kOfPatches}, at, name);
}

// Whether it takes the value of an operand, rather than its place.
bool readsOperand(const Expression& expression, size_t index, size_t count) {
    if (expression.isAccess() || expression.kind == Kind::Length) return index > 0;
    if (expression.kind == Kind::Assign) return index > 0 || expression.op != Operator::None;
    if (expression.kind == Kind::Sequence) return index + 1 == count;
    if (expression.builtin) return index + expression.builtin->outputs() < count;
    const Function* function = expression.function;
    return !function || index == function->parameters.size() ||
           function->parameters[index]->qualifiers.storage != StorageClass::Out;
}

bool isInvocationId(Node index) {
    return index->variable && index->variable->builtin && index->variable->name == "gl_InvocationID";
}

Node makeField(Unit& unit, Location at, Node base, uint32_t index) {
    const Field& field = base->type->fields[index];
    checkPointSize(unit, field.name, at);
    if (base->isConstant())
        return makeConstant(unit, at, field.type, base->words.subspan(field.offset, field.type->components));
    return finish(unit,
                  {.kind = Kind::Field, .memory = field.memory, .location = at, .type = field.type, .field = index},
                  {base});
}

Node makeSwizzle(Unit& unit, Node base, const Identifier& member) {
    const std::string_view letters = member.text();
    const Location at = member.location;
    const Type& type = *base->type;
    if (type.isScalar()) unit.need(kSince420, at, "a swizzle of a scalar");
    std::string_view set;
    for (const std::string_view candidate : {"xyzw", "rgba", "stpq"}) {
        if (letters.find_first_not_of(candidate) == std::string_view::npos) set = candidate;
    }
    unit.require(!set.empty() && letters.size() <= 4, at, "'{}' is not a swizzle: use up to four of xyzw, rgba or stpq",
                 letters);

    Expression swizzle = {.kind = Kind::Swizzle,
                          .location = at,
                          .type = numericType(type.basic.scalar, letters.size()),
                          .spelling = letters};
    std::vector<uint32_t> words;
    for (size_t i = 0; i < letters.size(); ++i) {
        swizzle.channels[i] = static_cast<uint8_t>(set.find(letters[i]));
        unit.require(swizzle.channels[i] < type.basic.rows, at, "{} has no component '{}'", type, letters[i]);
        const unsigned width = type.basic.scalarWords();
        for (unsigned k = 0; k < width && base->isConstant(); ++k)
            words.push_back(base->words[swizzle.channels[i] * width + k]);
    }
    return base->isConstant() ? makeConstant(unit, at, swizzle.type, unit.arena.copy(words))
                              : finish(unit, swizzle, {base});
}

}  // namespace

Node finish(Unit& unit, Expression expression, std::span<const Node> operands) {
    if (canFold(unit, expression, operands)) return fold(unit, expression, operands);
    size_t cost = ownCost(expression);
    for (const Node& operand : operands) {
        // Lowering walks along a chain such as a + b + c without recursion.
        const bool chained =
            expression.kind == Kind::Binary && operand->kind == Kind::Binary && &operand == &operands[0];
        expression.depth = std::max<uint16_t>(expression.depth, operand->depth + (chained ? 0 : 1));
        cost += operand->cost;
        if (operand->memory != 0 && readsOperand(expression, &operand - operands.data(), operands.size()))
            checkReadable(unit, operand);
    }
    if (expression.isAccess()) expression.memory |= operands[0]->memory;
    unit.enforce(kNestingBound, expression.depth, expression.location);
    expression.cost = static_cast<uint16_t>(std::min<size_t>(cost, Expression::kHighestCost));
    expression.operands = unit.arena.copy(operands);
    return unit.arena.make(expression);
}

Node makeConstant(Unit& unit, Location at, const Type* type, std::span<const uint32_t> lastingWords) {
    return unit.arena.make(Expression{.location = at, .type = type, .words = lastingWords});
}

Node makeLiteral(Unit& unit, Location at, Scalar scalar, uint64_t bits) {
    const std::array words = {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
    const Type* type = numericType(scalar);
    return makeConstant(unit, at, type, unit.arena.copy(std::span(words).first(type->components)));
}

Node makeNumber(Unit& unit, const Token& token) {
    const std::string_view spelling = token.name->text;
    const Location at = token.location;
    const std::optional<Number> number = parseNumber(spelling);
    unit.require(number.has_value(), at, "'{}' is not a number", spelling);
    if (number->scalar == Scalar::Uint) unit.need(kIntegers, at, "the suffix 'u'");
    if (number->scalar == Scalar::Double) unit.need(kDoubles, at, "the suffix 'lf'");
    // Desktop programs write 1.0f whatever their version.
    if (number->scalar == Scalar::Float && number->hasSuffix) unit.need({110, 300}, at, "the suffix 'f'");
    if (number->bits > UINT32_MAX && number->scalar != Scalar::Double) {
        unit.require(!unit.language.has(kSince130), at, "{} does not fit in 32 bits", spelling);
        unit.warn(at, "{} does not fit in 32 bits", spelling);
    }
    return makeLiteral(unit, at, number->scalar, number->bits);
}

Node makeReference(Unit& unit, const Identifier& identifier) {
    const Location at = identifier.location;
    const Symbol* symbol = unit.find(*identifier.name);
    unit.require(symbol || !identifier.name->overloads, at, "'{}' is a function, and needs a call", identifier.text());
    if (!symbol) unit.failUndeclared(identifier);
    Variable* variable = symbol->variable;
    unit.require(variable != nullptr, at, "'{}' is a type, not a variable", identifier.text());
    if (variable->qualifiers.isConst && variable->initializer && variable->initializer->isConstant()) {
        return unit.arena.make(Expression{
            .location = at, .type = variable->type, .words = variable->initializer->words, .spelling = variable->name});
    }
    unit.noteUse(*variable, at);
    checkPointSize(unit, variable->name, at);
    const Node reference = unit.arena.make(Expression{.kind = Kind::Variable,
                                                      .memory = variable->qualifiers.memory,
                                                      .location = at,
                                                      .type = variable->type,
                                                      .variable = variable});
    return symbol->member < 0 ? reference : makeField(unit, at, reference, symbol->member);
}

Node makeIndex(Unit& unit, Location at, Node base, Node index) {
    const Type& type = *base->type;
    unit.require(type.isArray() || type.isVector() || type.isMatrix(), at, "{} cannot be subscripted", type);
    unit.require(index->type->isScalar() && index->type->isInteger(), index->location,
                 "an index must be an integer, not {}", *index->type);
    const Type* part = partType(type);
    if (!index->isConstant()) {
        checkDynamicIndex(unit, at, base);
    } else {
        checkConstantIndex(unit, at, base, index);
        if (Variable* variable = base->variable) {
            --variable->usage.otherUses;
            variable->usage.reachedElements = std::max(variable->usage.reachedElements, index->words[0] + 1);
        }
        const size_t size = part->components;
        if (base->isConstant()) return makeConstant(unit, at, part, base->words.subspan(index->words[0] * size, size));
    }
    return finish(unit, {.kind = Kind::Index, .location = at, .type = part}, {base, index});
}

Node makeSelection(Unit& unit, Node base, const Identifier& member) {
    const Type& type = *base->type;
    if (type.isScalar() || type.isVector()) return makeSwizzle(unit, base, member);
    for (uint32_t i = 0; i < type.fields.size(); ++i) {
        if (type.fields[i].name == member.text()) return makeField(unit, member.location, base, i);
    }
    Suggestion suggestion(member.text());
    for (const Field& field : type.fields) suggestion.consider(field.name);
    unit.fail(member.location, "{} has no member '{}'{}", type, member.text(), suggestion.hint());
}

Node makeLength(Unit& unit, Location at, Node base) {
    const Type& type = *base->type;
    unit.require(type.isArray() || type.isVector() || type.isMatrix(), at, "{} has no length()", type);
    unit.need(type.isArray() ? kSince120 : kFreeQualifiers, at,
              type.isArray() ? "length()" : "length() of a vector or matrix");
    if (type.isUnsized()) {
        const bool isPerVertex = base->variable && base->variable->isPerVertex(unit.language.stage);
        unit.require(
            type.runtimeSized || (!isPerVertex && unit.language.has({430, kNever, extension::kStorageBuffers})), at,
            "an array without a size has no length()");
        return finish(unit, {.kind = Kind::Length, .location = at, .type = numericType(Scalar::Int)}, {base});
    }
    const Node length = makeLiteral(unit, at, Scalar::Int, partCount(type));
    if (base->cost == Expression::kHighestCost) return makeSequence(unit, at, std::array{base, length});
    // A local array that is only measured needs no storage.
    if (Variable* root = rootOf(base); root && !root->isGlobal) root->usage.referenced = --root->usage.references != 0;
    return length;
}

Promotion promotionBetween(const Language& language, const Type& from, const Type& to) {
    if (sameType(from, to)) return Promotion::Exact;
    if (!to.isNumeric() || &from != numericType(from.basic.scalar, to.basic.rows, to.basic.columns))
        return Promotion::None;
    if (to.isOf(Scalar::Double) && !from.isOf(Scalar::Bool))
        return from.isInteger() ? Promotion::IntegerToDouble : Promotion::FloatToDouble;
    if (to.isOf(Scalar::Float) && from.isInteger() && language.has({120, kNever, extension::kImplicitConversions}))
        return Promotion::ToFloat;
    const bool isToUnsigned = to.isOf(Scalar::Uint) && from.isOf(Scalar::Int);
    return isToUnsigned && language.has(kUnsignedPromotion) ? Promotion::ToUnsigned : Promotion::None;
}

void checkReadable(Unit& unit, Node value) {
    unit.require((value->memory & kWriteOnly) == 0 || value->type->contains(Type::kImages), value->location,
                 "a buffer variable that is 'writeonly' cannot be read");
}

Node convertTo(Unit& unit, Node value, const Type* type, std::string_view what) {
    checkReadable(unit, value);
    unit.require(!value->type->isUnsized(), value->location, "an array without a size cannot be copied");
    if (sameType(*value->type, *type)) return value;
    unit.require(promotionBetween(unit.language, *value->type, *type) != Promotion::None, value->location,
                 "{} needs {}, not {}", what, *type, *value->type);
    return finish(unit, {.kind = Kind::Construct, .location = value->location, .type = type}, {value});
}

Node expectCondition(Unit& unit, Node condition) {
    return convertTo(unit, condition, numericType(Scalar::Bool), "a condition");
}

int32_t expectConstantInteger(Unit& unit, Node value, std::string_view what) {
    unit.require(value->isConstant() && value->type->isScalar() && value->type->isInteger(), value->location,
                 "{} must be a constant integer", what);
    return static_cast<int32_t>(value->words[0]);
}

void markAssigned(Unit& unit, Node target) {
    const Location at = target->location;
    unit.require(!target->type->contains(Type::kOpaque), at, "{} cannot be written", *target->type);
    unit.require((target->memory & kReadOnly) == 0, at, "a buffer variable that is 'readonly' cannot be written");
    unit.require(!target->type->isUnsized(), at, "an array without a size cannot be written whole");
    unit.require(!target->type->withoutArray().isBlock(), at, "an interface block cannot be written whole");
    if (target->type->isArray()) unit.need({120, 100}, at, "writing a whole array");

    uint32_t elements = ~0u;
    Node index = nullptr;
    for (; target->isAccess(); target = target->operands[0]) {
        index = target->kind == Kind::Index ? target->operands[1] : nullptr;
        elements = index && index->isConstant() && index->words[0] < 32 ? 1u << index->words[0] : ~0u;
        if (target->kind != Kind::Swizzle) continue;
        unsigned channels = 0;
        for (size_t i = 0; i < target->type->basic.rows; ++i) channels |= 1u << target->channels[i];
        unit.require(std::popcount(channels) == target->type->basic.rows, at,
                     "a swizzle that repeats a component cannot be written");
    }
    unit.require(!target->isConstant(), at, "a constant cannot be written");
    unit.require(target->kind == Kind::Variable, at, "only a variable, or a part of one, can be written");
    Variable& variable = *target->variable;
    const bool isUniform = variable.isInterface(StorageClass::Uniform),
               isInput = variable.isInterface(StorageClass::In);
    unit.require(!isUniform && !isInput && !variable.qualifiers.isConst, at, "'{}' is {}, and cannot be written",
                 variable.linkName(),
                 isUniform ? "a uniform"
                 : isInput ? "an input"
                           : "const");
    unit.require(!variable.isPerVertex(unit.language.stage) || (index && isInvocationId(index)), at,
                 "a control shader can write only the vertex gl_InvocationID of '{}'", variable.name);
    variable.usage.assignedElements |= elements;
}

}  // namespace tessera::glsl
