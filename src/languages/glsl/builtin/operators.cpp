// Operators, conversions and constructors as IR.
#include "languages/glsl/builtin/operators.h"

#include "ir/math.h"
#include "languages/glsl/builtin/functions.h"
#include "languages/glsl/builtin/real.h"

namespace tessera::glsl {
namespace {

using ir::Bool;
using ir::Int;

Component applyToReals(Operator op, Real a, Real b) {
    switch (op) {
    case Operator::Add: return a + b;
    case Operator::Subtract: return a - b;
    case Operator::Multiply: return a * b;
    case Operator::Divide: return a / b;
    case Operator::Less: return a < b;
    case Operator::Greater: return b < a;
    case Operator::LessEqual: return a <= b;
    case Operator::GreaterEqual: return b <= a;
    case Operator::Equal: return a == b;
    default: return a != b;
    }
}

Component applyToIntegers(Operator op, bool isSigned, Int a, Int b) {
    const auto quotient = [&] { return isSigned ? divideSigned(a, b) : divideUnsigned(a, b); };
    switch (op) {
    case Operator::Add: return a + b;
    case Operator::Subtract: return a - b;
    case Operator::Multiply: return a * b;
    case Operator::Divide: return quotient();
    case Operator::Remainder: return a - quotient() * b;
    case Operator::ShiftLeft: return a << b;
    case Operator::ShiftRight: return isSigned ? shiftRightSigned(a, b) : a >> b;
    case Operator::BitAnd: return a & b;
    case Operator::BitOr: return a | b;
    case Operator::BitXor: return a ^ b;
    case Operator::Less: return isSigned ? a < b : lessUnsigned(a, b);
    case Operator::Greater: return isSigned ? a > b : lessUnsigned(b, a);
    case Operator::LessEqual: return isSigned ? a <= b : !lessUnsigned(b, a);
    case Operator::GreaterEqual: return isSigned ? a >= b : !lessUnsigned(a, b);
    case Operator::Equal: return a == b;
    default: return a != b;
    }
}

Component applyToBools(Operator op, Bool a, Bool b) {
    switch (op) {
    case Operator::And: return a & b;
    case Operator::Or: return a | b;
    case Operator::Equal: return !(a ^ b);
    default: return a ^ b;
    }
}

Component applyUnary(Operator op, Scalar scalar, Component a) {
    switch (op) {
    case Operator::Negate: return scalar == Scalar::Float || a.isDouble() ? Component(-Real(a)) : Component(-a.asInt());
    case Operator::Not: return !a.asBool();
    case Operator::Complement: return ~a.asInt();
    default: return a;
    }
}

// A vector is a row on the left and a column on the right.
Components multiplyMatrices(const Operand& left, const Operand& right) {
    const size_t inner = right.type->basic.rows, rows = left.value.size() / inner;
    return generate(rows * right.type->basic.columns, [&](size_t i) {
        return dotProduct(&left.value[i % rows], rows, &right.value[i / rows * inner], inner);
    });
}

Bool differ(const Operand& left, const Operand& right) {
    Bool any(false);
    size_t i = 0, nextWord = 0;
    forEachComponent(*left.type, Layout::Tight, 0, [&](uint32_t word, const Type& leaf) {
        if (word != nextWord) return;
        any = any | applyToScalars(Operator::NotEqual, leaf.basic.scalar, left.value[i], right.value[i]).asBool();
        nextWord += leaf.basic.scalarWords();
        ++i;
    });
    return any;
}

// From a scalar, which fills the diagonal, or from another matrix, beyond which lies the identity.
Components constructMatrix(const BasicType& to, const Operand& source) {
    const BasicType& from = source.type->basic;
    const auto given = [&](size_t i) { return convert(source.value[i], from.scalar, to.scalar); };
    const Real first = given(0);
    const bool fromMatrix = source.type->isMatrix();
    return generate(to.components(), [&](size_t i) -> Component {
        const size_t column = i / to.rows, row = i % to.rows;
        if (fromMatrix && column < from.columns && row < from.rows) return given(column * from.rows + row);
        return column != row ? first.like(0) : fromMatrix ? first.like(1) : first;
    });
}

Components construct(const Type& type, std::span<const Operand> operands) {
    if (type.isMatrix() && operands.size() == 1 && !operands[0].type->isVector()) {
        return constructMatrix(type.basic, operands[0]);
    }
    Components result;
    result.reserve(type.components);
    for (const Operand& operand : operands) {
        for (const Component component : operand.value) {
            if (type.isNumeric() && result.size() == type.basic.components()) break;
            const Scalar from = operand.type->basic.scalar;
            result.push_back(type.isNumeric() ? convert(component, from, type.basic.scalar) : component);
        }
    }
    if (type.isNumeric()) result.resize(type.basic.components(), Component(result[0]));
    return result;
}

}  // namespace

bool isMatrixProduct(Operator op, const Type& left, const Type& right) {
    return op == Operator::Multiply && (left.isMatrix() || right.isMatrix()) && !left.isScalar() && !right.isScalar();
}

Component applyToScalars(Operator op, Scalar scalar, Component a, Component b) {
    if (scalar == Scalar::Float || scalar == Scalar::Double) return applyToReals(op, a, b);
    if (scalar == Scalar::Bool) return applyToBools(op, a.asBool(), b.asBool());
    return applyToIntegers(op, scalar == Scalar::Int, a.asInt(), b.asInt());
}

Component dotProduct(const Component* a, size_t aStride, const Component* b, size_t count) {
    if (a->isDouble()) {
        Real sum = Real(a[0]) * Real(b[0]);
        for (size_t i = 1; i < count; ++i) sum = sum + Real(a[i * aStride]) * Real(b[i]);
        return sum;
    }
    ir::Float4 left, right;
    for (size_t i = 0; i < count; ++i) {
        left[i] = a[i * aStride].asFloat();
        right[i] = b[i].asFloat();
    }
    return ir::dot(std::span(left).first(count), std::span(right).first(count));
}

Components applyBinary(Operator op, const Operand& left, const Operand& right) {
    if (isMatrixProduct(op, *left.type, *right.type)) return multiplyMatrices(left, right);
    if (!left.type->isScalar() && op == Operator::Equal) return {!differ(left, right)};
    if (!left.type->isScalar() && op == Operator::NotEqual) return {differ(left, right)};
    return generate(std::max(left.value.size(), right.value.size()), [&](size_t i) {
        return applyToScalars(op, left.type->basic.scalar, spread(left.value, i), spread(right.value, i));
    });
}

Components evaluate(const Expression& expression, std::span<const Operand> operands) {
    switch (expression.kind) {
    case Expression::Kind::Binary: return applyBinary(expression.op, operands[0], operands[1]);
    case Expression::Kind::Construct: return construct(*expression.type, operands);
    case Expression::Kind::Builtin: return expression.builtin->evaluate(operands);
    default: break;
    }
    const Components& value = operands[0].value;
    return generate(value.size(),
                    [&](size_t i) { return applyUnary(expression.op, expression.type->basic.scalar, value[i]); });
}

}  // namespace tessera::glsl
