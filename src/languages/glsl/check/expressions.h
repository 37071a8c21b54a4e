// Builds expressions: checks the types, inserts conversions and folds constants. An error throws Rejected.
#pragma once

#include <initializer_list>
#include <span>

#include "languages/glsl/builtin/functions.h"
#include "languages/glsl/check/unit.h"

namespace tessera::glsl {

Node makeLiteral(Unit& unit, Location at, Scalar scalar, uint64_t bits);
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
Node makeSubroutineCall(Unit& unit, Location at, Node uniform, std::span<const Node> arguments);
Node makePrint(Unit& unit, Location at, std::string_view format, std::span<const Node> arguments);

struct BuiltinChoice {
    Overload overload;  // without a result if none matches
    bool exact = false;
};

BuiltinChoice chooseBuiltin(const Language& language, std::string_view name, ArgumentTypes arguments);
Node callBuiltin(Unit& unit, const Identifier& callee, const Overload& overload, std::span<const Node> arguments);
bool namesBuiltinFunction(const Unit& unit, std::string_view name);
// Fails if another stage or language has such a function.
void explainMissingBuiltin(Unit& unit, const Identifier& callee);

// The implicit conversions, from the best on. But no rule ranks ToUnsigned against the two after it.
enum class Promotion : uint8_t { Exact, FloatToDouble, ToUnsigned, ToFloat, IntegerToDouble, None };
Promotion promotionBetween(const Language& language, const Type& from, const Type& to);
// `what` is the place that needs the type, for the message.
Node convertTo(Unit& unit, Node value, const Type* type, std::string_view what);
Node expectCondition(Unit& unit, Node condition);
int32_t expectConstantInteger(Unit& unit, Node value, std::string_view what);
void checkReadable(Unit& unit, Node value);
// Checks that the expression can be written, and notes that it is.
void markAssigned(Unit& unit, Node target);

// Stores a checked expression, or its value if that is constant.
Node finish(Unit& unit, Expression expression, std::span<const Node> operands);
inline Node finish(Unit& unit, const Expression& expression, std::initializer_list<Node> operands) {
    return finish(unit, expression, std::span(operands.begin(), operands.size()));
}
Node makeConstant(Unit& unit, Location at, const Type* type, std::span<const uint32_t> lastingWords);

}  // namespace tessera::glsl
