// Builds expressions: checks the types, inserts conversions and folds constants. An error throws Rejected.
#pragma once

#include <initializer_list>
#include <span>

#include "languages/glsl/check/unit.h"

namespace tessera::glsl {

Node makeLiteral(Unit& unit, Location at, Scalar scalar, uint32_t bits);
Node makeNumber(Unit& unit, const Token& token);
Node makeReference(Unit& unit, const Identifier& identifier);

Node makeIndex(Unit& unit, Location at, Node base, Node index);
Node makeSelection(Unit& unit, Node base, const Identifier& member);  // a field or a swizzle
Node makeLength(Unit& unit, Location at, Node base);

Node makeUnary(Unit& unit, const Token& op, Node operand);
Node makeIncrement(Unit& unit, const Token& op, Node target, bool isPostfix);
Node makeBinary(Unit& unit, const Token& op, Node left, Node right);
bool isAssignment(const Token& op);
Node makeAssignment(Unit& unit, const Token& op, Node target, Node value);
Node makeConditional(Unit& unit, Location at, Node condition, Node then, Node otherwise);
Node makeSequence(Unit& unit, Location at, std::span<const Node> operands);

Node makeConstructor(Unit& unit, Location at, const Type* type, std::span<const Node> arguments);
// From one value for each element, column, component or field, as an initializer list gives them.
Node makeAggregate(Unit& unit, Location at, const Type* type, std::span<const Node> parts);
Node makeCall(Unit& unit, const Identifier& callee, std::span<const Node> arguments);
Node makePrint(Unit& unit, Location at, std::string_view format, std::span<const Node> arguments);
// Whether a shader's own function would overload, or with these parameters redefine, a built-in one.
bool namesBuiltinFunction(const Unit& unit, std::string_view name);
bool matchesBuiltinFunction(const Unit& unit, std::string_view name, std::span<const Type* const> parameters);

bool convertsImplicitly(const Language& language, const Type& from, const Type& to);
// `what` is the place that needs the type, for the message.
Node convertTo(Unit& unit, Node value, const Type* type, std::string_view what);
Node expectCondition(Unit& unit, Node condition);
int32_t expectConstantInteger(Unit& unit, Node value, std::string_view what);
// Checks that the expression can be written, and notes that it is.
void markAssigned(Unit& unit, Node target);

// Stores a checked expression, or its value if that is constant.
Node finish(Unit& unit, Expression expression, std::span<const Node> operands);
inline Node finish(Unit& unit, const Expression& expression, std::initializer_list<Node> operands) {
    return finish(unit, expression, std::span(operands.begin(), operands.size()));
}
Node makeConstant(Unit& unit, Location at, const Type* type, std::span<const uint32_t> lastingWords);

}  // namespace tessera::glsl
