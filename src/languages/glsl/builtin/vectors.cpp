// The built-in functions of whole vectors and matrices.
#include "languages/glsl/builtin/evaluators.h"

namespace tessera::glsl::evaluators {
namespace {

Real dotOf(const Components& a, const Components& b) { return dotProduct(a.data(), 1, b.data(), a.size()); }
Real lengthOf(const Components& a) { return a.size() == 1 ? abs(a[0]) : sqrt(dotOf(a, a)); }

Components withoutColumnAndRow(const Components& matrix, size_t size, size_t column, size_t row) {
    Components rest;
    for (size_t i = 0; i < matrix.size(); ++i) {
        if (i / size != column && i % size != row) rest.push_back(matrix[i]);
    }
    return rest;
}

Real determinantOf(const Components& matrix, size_t size);

Real cofactor(const Components& matrix, size_t size, size_t column, size_t row) {
    const Real minor = determinantOf(withoutColumnAndRow(matrix, size, column, row), size - 1);
    return (column + row) % 2 == 0 ? minor : -minor;
}

// By Laplace expansion. The builder shares the minors that recur.
Real determinantOf(const Components& matrix, size_t size) {
    if (size == 1) return matrix[0];
    const Components cofactors = generate(size, [&](size_t row) { return cofactor(matrix, size, 0, row); });
    return dotProduct(matrix.data(), 1, cofactors.data(), size);
}

}  // namespace

Components dot(Arguments in) { return {dotOf(in[0].value, in[1].value)}; }
Components length(Arguments in) { return {lengthOf(in[0].value)}; }
Components distance(Arguments in) { return {lengthOf(componentwise<Operator::Subtract>(in))}; }

Components normalize(Arguments in) {
    const Components& x = in[0].value;
    if (x.size() == 1) return each<sign>(in);
    const Real scale = inverseRoot(dotOf(x, x));
    return generate(x.size(), [&](size_t i) { return Real(x[i]) * scale; });
}

// Not fused, so that the product of a vector with itself is zero.
Components cross(Arguments in) {
    const auto product = [&](size_t i, size_t j) { return Real(in[0].value[i % 3]) * Real(in[1].value[j % 3]); };
    return generate(3, [&](size_t i) {
        const Real positive = product(i + 1, i + 2);
        return positive - product(i + 2, i + 1);
    });
}

Components faceForward(Arguments in) {
    const Real cosine = dotOf(in[2].value, in[1].value);
    const ir::Bool keeps = cosine < cosine.like(0);
    return combine(in, [&](const auto& x) { return choose(keeps, x[0], -Real(x[0])); });
}

Components reflect(Arguments in) {
    const Real cosine = dotOf(in[1].value, in[0].value), scale = cosine * cosine.like(-2);
    return combine(in, [&](const auto& x) { return fma(scale, x[1], x[0]); });
}

Components refract(Arguments in) {
    const Real cosine = dotOf(in[1].value, in[0].value), ratio = in[2].value[0], zero = ratio.like(0);
    const Real k = fma(ratio * ratio, fma(cosine, cosine, ratio.like(-1)), ratio.like(1));
    const Real scale = -fma(ratio, cosine, sqrt(k));
    const ir::Bool reflects = k < zero;
    return combine(in, [&](const auto& x) { return choose(reflects, zero, fma(scale, x[1], ratio * Real(x[0]))); });
}

Components outerProduct(Arguments in) {
    const Components &column = in[0].value, &row = in[1].value;
    return generate(column.size() * row.size(),
                    [&](size_t i) { return Real(column[i % column.size()]) * Real(row[i / column.size()]); });
}

Components transpose(Arguments in) {
    const BasicType& from = in[0].type->basic;
    return generate(from.components(),
                    [&](size_t i) { return in[0].value[i % from.columns * from.rows + i / from.columns]; });
}

Components determinant(Arguments in) { return {determinantOf(in[0].value, in[0].type->basic.rows)}; }

Components inverse(Arguments in) {
    const size_t size = in[0].type->basic.rows;
    const Real whole = determinantOf(in[0].value, size), scale = whole.like(1) / whole;
    return generate(size * size, [&](size_t i) { return cofactor(in[0].value, size, i % size, i / size) * scale; });
}

}  // namespace tessera::glsl::evaluators
