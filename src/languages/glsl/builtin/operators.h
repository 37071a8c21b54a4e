// What operators and constructors compute. On constant operands the builder folds the same code, so a constant
// expression has the bits that it would have at run time.
#pragma once

#include <span>

#include "languages/glsl/ast.h"
#include "languages/glsl/builtin/components.h"

namespace tessera::glsl {

struct Operand {
    const Type* type = nullptr;
    Components value;
};

// A product in the sense of linear algebra.
bool isMatrixProduct(Operator op, const Type& left, const Type& right);
Component applyToScalars(Operator op, Scalar scalar, Component a, Component b);
Components applyBinary(Operator op, const Operand& left, const Operand& right);
// `count` products of a[i * aStride] and b[i].
Component dotProduct(const Component* a, size_t aStride, const Component* b, size_t count);

// Of a Unary, Binary, Construct or Builtin expression.
Components evaluate(const Expression& expression, std::span<const Operand> operands);

}  // namespace tessera::glsl
