// The type rules of operators.
#include <algorithm>
#include <bit>

#include "languages/glsl/builtin/operators.h"
#include "languages/glsl/check/expressions.h"

namespace tessera::glsl {
namespace {

using Kind = Expression::Kind;

enum class Family : uint8_t { Arithmetic, Integer, Shift, Ordering, Equality, Logical };

struct BinaryOperator {
    Punctuator spelling;
    Operator op;
    Family family;
    Punctuator assigning = {};
};

constexpr BinaryOperator kBinaryOperators[] = {
    {"*", Operator::Multiply, Family::Arithmetic, "*="},
    {"+", Operator::Add, Family::Arithmetic, "+="},
    {"-", Operator::Subtract, Family::Arithmetic, "-="},
    {"/", Operator::Divide, Family::Arithmetic, "/="},
    {"%", Operator::Remainder, Family::Integer, "%="},
    {"&", Operator::BitAnd, Family::Integer, "&="},
    {"|", Operator::BitOr, Family::Integer, "|="},
    {"^", Operator::BitXor, Family::Integer, "^="},
    {"<<", Operator::ShiftLeft, Family::Shift, "<<="},
    {">>", Operator::ShiftRight, Family::Shift, ">>="},
    {"<", Operator::Less, Family::Ordering},
    {">", Operator::Greater, Family::Ordering},
    {"<=", Operator::LessEqual, Family::Ordering},
    {">=", Operator::GreaterEqual, Family::Ordering},
    {"==", Operator::Equal, Family::Equality},
    {"!=", Operator::NotEqual, Family::Equality},
    {"&&", Operator::And, Family::Logical},
    {"||", Operator::Or, Family::Logical},
    {"^^", Operator::Xor, Family::Logical},
};

const BinaryOperator* findOperator(const Token& token, Punctuator BinaryOperator::*spelling) {
    for (const BinaryOperator& row : kBinaryOperators) {
        if (token.kind == TokenKind::Punctuator && token.is(row.*spelling)) return &row;
    }
    return nullptr;
}

bool isCopyable(const Type& type) {
    return !type.contains(Type::kOpaque) && !type.isUnsized() && !type.withoutArray().isBlock();
}
bool isArithmetic(const Type& type) { return type.isNumeric() && !type.isOf(Scalar::Bool); }

// Converts either operand to the other's kind of scalar, if the language does. No two kinds convert both ways.
void balance(Unit& unit, Node& left, Node& right) {
    const auto promote = [&](Node& operand, Node other) {
        const BasicType& own = operand->type->basic;
        if (!operand->type->isNumeric() || other->type->isOf(own.scalar) || !other->type->isNumeric()) return;
        const Type* promoted = numericType(other->type->basic.scalar, own.rows, own.columns);
        if (promotionBetween(unit.language, *operand->type, *promoted) != Promotion::None)
            operand = convertTo(unit, operand, promoted, "");
    };
    promote(left, right);
    promote(right, left);
}

const Type* productType(const Type& left, const Type& right) {
    const unsigned inner = left.isMatrix() ? left.basic.columns : left.basic.rows;
    if (inner != right.basic.rows) return nullptr;
    if (left.isVector()) return numericType(left.basic.scalar, right.basic.columns);
    return numericType(left.basic.scalar, left.basic.rows, right.basic.columns);
}

const Type* arithmeticType(Operator op, const Type& left, const Type& right) {
    if (!isArithmetic(left) || !right.isOf(left.basic.scalar)) return nullptr;
    if (isMatrixProduct(op, left, right)) return productType(left, right);
    return left.isScalar() ? &right : right.isScalar() || &left == &right ? &left : nullptr;
}

// Null if the operator does not apply.
const Type* resultType(const BinaryOperator& row, const Type& left, const Type& right) {
    const auto boolIf = [](bool applies) { return applies ? numericType(Scalar::Bool) : nullptr; };
    switch (row.family) {
    case Family::Arithmetic: return arithmeticType(row.op, left, right);
    case Family::Integer: return left.isInteger() ? arithmeticType(row.op, left, right) : nullptr;
    case Family::Shift: {
        const bool fits = right.isScalar() || left.components == right.components;
        return left.isInteger() && right.isInteger() && fits ? &left : nullptr;
    }
    case Family::Ordering: return boolIf(&left == &right && left.isScalar() && isArithmetic(left));
    case Family::Equality: return boolIf(sameType(left, right) && isCopyable(left) && !left.isVoid());
    case Family::Logical: return boolIf(&left == &right && &left == numericType(Scalar::Bool));
    }
    return nullptr;
}

const Type* checkOperands(Unit& unit, const Token& token, const BinaryOperator& row, Node& left, Node& right) {
    const Type &givenLeft = *left->type, &givenRight = *right->type;
    if (row.family == Family::Integer || row.family == Family::Shift)
        unit.need(kIntegers, token.location, token.describe());
    if (row.family != Family::Shift) balance(unit, left, right);
    const Type* type = resultType(row, *left->type, *right->type);
    if (!type) unit.fail(token.location, "{} does not apply to {} and {}", token.describe(), givenLeft, givenRight);
    if (givenLeft.contains(Type::kArrays)) unit.need(kSince120, token.location, "comparing arrays");
    return type;
}

}  // namespace

Node makeUnary(Unit& unit, const Token& op, Node operand) {
    const Type& type = *operand->type;
    const Operator which = op.is("-")   ? Operator::Negate
                           : op.is("!") ? Operator::Not
                           : op.is("~") ? Operator::Complement
                                        : Operator::Plus;
    if (which == Operator::Complement) unit.need(kIntegers, op.location, "'~'");
    const bool applies = which == Operator::Not          ? &type == numericType(Scalar::Bool)
                         : which == Operator::Complement ? type.isInteger()
                                                         : isArithmetic(type);
    if (!applies) unit.fail(op.location, "{} does not apply to {}", op.describe(), type);
    return finish(unit, {.kind = Kind::Unary, .op = which, .location = op.location, .type = &type}, {operand});
}

Node makeIncrement(Unit& unit, const Token& op, Node target, bool isPostfix) {
    const Type& type = *target->type;
    if (!isArithmetic(type)) unit.fail(op.location, "{} does not apply to {}", op.describe(), type);
    markAssigned(unit, target);
    const uint64_t bits = type.isInteger()           ? 1
                          : type.isOf(Scalar::Float) ? std::bit_cast<uint32_t>(1.f)
                                                     : std::bit_cast<uint64_t>(1.0);
    const Node one = makeLiteral(unit, op.location, type.basic.scalar, bits);
    const Expression increment = {.kind = isPostfix ? Kind::PostIncrement : Kind::Assign,
                                  .op = op.is("++") ? Operator::Add : Operator::Subtract,
                                  .location = op.location,
                                  .type = &type};
    return finish(unit, increment, {target, one});
}

Node makeBinary(Unit& unit, const Token& op, Node left, Node right) {
    const BinaryOperator& row = *findOperator(op, &BinaryOperator::spelling);
    const Type* type = checkOperands(unit, op, row, left, right);
    return finish(unit, {.kind = Kind::Binary, .op = row.op, .location = op.location, .type = type}, {left, right});
}

bool isAssignment(const Token& op) { return op.is("=") || findOperator(op, &BinaryOperator::assigning); }

Node makeAssignment(Unit& unit, const Token& op, Node target, Node value) {
    markAssigned(unit, target);
    Expression assignment = {.kind = Kind::Assign, .location = op.location, .type = target->type};
    if (const BinaryOperator* row = findOperator(op, &BinaryOperator::assigning)) {
        Node left = target;
        const Type* result = checkOperands(unit, op, *row, left, value);
        unit.require(result == target->type, op.location, "the result is {}, which cannot be assigned to {}", *result,
                     *target->type);
        assignment.op = row->op;
    } else {
        if (target->type->contains(Type::kArrays)) unit.need({110, 300}, op.location, "assigning an array");
        value = convertTo(unit, value, target->type, "the assignment");
    }
    return finish(unit, assignment, {target, value});
}

Node makeConditional(Unit& unit, Location at, Node condition, Node then, Node otherwise) {
    expectCondition(unit, condition);
    balance(unit, then, otherwise);
    const Type& type = *then->type;
    unit.require(sameType(type, *otherwise->type), at, "the branches of '?:' differ in type: {} and {}", type,
                 *otherwise->type);
    unit.require(isCopyable(type), at, "'?:' does not apply to {}", type);
    if (type.contains(Type::kArrays)) unit.need(kSince120, at, "'?:' on arrays");
    if (condition->isConstant() && then->isConstant() && otherwise->isConstant())
        return condition->words[0] != 0 ? then : otherwise;
    return finish(unit, {.kind = Kind::Conditional, .location = at, .type = &type}, {condition, then, otherwise});
}

Node makeSequence(Unit& unit, Location at, std::span<const Node> operands) {
    const Type& type = *operands.back()->type;
    unit.require(!type.isUnsized() && !type.withoutArray().isBlock(), at, "',' does not apply to {}", type);
    // From 1.20 on a sequence is no constant expression, but shipped shaders initialise constants with one.
    const bool folds =
        (!unit.language.has(kSince120) || (unit.inConstantInitializer && !unit.language.has({430, 300}))) &&
        std::all_of(operands.begin(), operands.end(), [](Node each) { return each->isConstant(); });
    return folds ? operands.back() : finish(unit, {.kind = Kind::Sequence, .location = at, .type = &type}, operands);
}

}  // namespace tessera::glsl
