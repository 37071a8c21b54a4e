// Operators, conversions and constructors as IR.
#include "languages/glsl/builtin/operators.h"

#include "ir/math.h"
#include "languages/glsl/builtin/functions.h"

namespace tessera::glsl {
namespace {

using ir::Bool;
using ir::Float;
using ir::Int;

Component applyToFloats(Operator op, Float a, Float b) {
    switch (op) {
    case Operator::Add: return a + b;
    case Operator::Subtract: return a - b;
    case Operator::Multiply: return a * b;
    case Operator::Divide: return a / b;
    case Operator::Less: return a < b;
    case Operator::Greater: return a > b;
    case Operator::LessEqual: return a <= b;
    case Operator::GreaterEqual: return a >= b;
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
    case Operator::Negate: return scalar == Scalar::Float ? Component(-a.asFloat()) : Component(-a.asInt());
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
    forEachComponent(*left.type, Layout::Tight, 0, [&](uint32_t i, const Type& leaf) {
        any = any | applyToScalars(Operator::NotEqual, leaf.basic.scalar, left.value[i], right.value[i]).asBool();
    });
    return any;
}

// From a scalar, which fills the diagonal, or from another matrix, beyond which lies the identity.
Components constructMatrix(const BasicType& to, const Operand& source) {
    const BasicType& from = source.type->basic;
    const bool fromMatrix = source.type->isMatrix();
    const Component diagonal = fromMatrix ? Component(Float(1.f)) : convert(source.value[0], from.scalar, to.scalar);
    return generate(to.components(), [&](size_t i) {
        const size_t column = i / to.rows, row = i % to.rows;
        if (fromMatrix && column < from.columns && row < from.rows) return source.value[column * from.rows + row];
        return column == row ? diagonal : Component(Float(0.f));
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
            if (result.size() == type.components) break;
            const Scalar from = operand.type->basic.scalar;
            result.push_back(type.isNumeric() ? convert(component, from, type.basic.scalar) : component);
        }
    }
    result.resize(type.components, Component(result[0]));
    return result;
}

}  // namespace

Component constantComponent(Scalar scalar, uint32_t bits) {
    return scalar == Scalar::Bool ? Component(Bool(bits != 0)) : Component(Int(bits));
}

Components constantComponents(const Type& type, std::span<const uint32_t> words) {
    Components result(words.size());
    forEachComponent(type, Layout::Tight, 0,
                     [&](uint32_t i, const Type& leaf) { result[i] = constantComponent(leaf.basic.scalar, words[i]); });
    return result;
}

Component convert(Component value, Scalar from, Scalar to) {
    if (from == to) return value;
    if (from == Scalar::Bool) return select(value.asBool(), to == Scalar::Float ? bitsOf(Float(1.f)) : Int(1), Int(0));
    if (to == Scalar::Bool) return from == Scalar::Float ? value.asFloat() != Float(0.f) : value.asInt() != Int(0);
    if (from == Scalar::Float)
        return to == Scalar::Int ? truncToInt(value.asFloat()) : truncToUnsigned(value.asFloat());
    if (to == Scalar::Float) return from == Scalar::Int ? toFloat(value.asInt()) : unsignedToFloat(value.asInt());
    return value;
}

bool isMatrixProduct(Operator op, const Type& left, const Type& right) {
    return op == Operator::Multiply && (left.isMatrix() || right.isMatrix()) && !left.isScalar() && !right.isScalar();
}

Component applyToScalars(Operator op, Scalar scalar, Component a, Component b) {
    if (scalar == Scalar::Float) return applyToFloats(op, a.asFloat(), b.asFloat());
    if (scalar == Scalar::Bool) return applyToBools(op, a.asBool(), b.asBool());
    return applyToIntegers(op, scalar == Scalar::Int, a.asInt(), b.asInt());
}

ir::Float dotProduct(const Component* a, size_t aStride, const Component* b, size_t count) {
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
