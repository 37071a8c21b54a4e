// What the built-in functions compute from the values of their arguments. The results of out parameters follow the
// function's own.
#pragma once

#include <array>

#include "languages/glsl/builtin/functions.h"
#include "languages/glsl/builtin/real.h"

namespace tessera::glsl::evaluators {

// Applies a function to each component of the arguments in turn.
Components combine(Arguments in, FunctionRef<Component(const std::array<Component, 4>&)> function);

template <ir::Float (*kFunction)(ir::Float)>
Components ofFloat(Arguments in) {
    return combine(in, [](const auto& x) { return kFunction(x[0].asFloat()); });
}

template <ir::Float (*kFunction)(ir::Float, ir::Float)>
Components ofFloats(Arguments in) {
    return combine(in, [](const auto& x) { return kFunction(x[0].asFloat(), x[1].asFloat()); });
}

template <Real (*kFunction)(Real)>
Components each(Arguments in) {
    return combine(in, [](const auto& x) { return kFunction(x[0]); });
}

template <Real (*kFunction)(Real, Real)>
Components each2(Arguments in) {
    return combine(in, [](const auto& x) { return kFunction(x[0], x[1]); });
}

template <Real (*kFunction)(Real, Real, Real)>
Components each3(Arguments in) {
    return combine(in, [](const auto& x) { return kFunction(x[0], x[1], x[2]); });
}

template <Operator kOperator>
Components componentwise(Arguments in) {
    return combine(in, [&](const auto& x) { return applyToScalars(kOperator, in[0].type->basic.scalar, x[0], x[1]); });
}

// ---- Real numbers (reals.cpp)
ir::Float radians(ir::Float x);
ir::Float degrees(ir::Float x);
ir::Float power(ir::Float x, ir::Float y);
ir::Float derivativeX(ir::Float x);
ir::Float derivativeY(ir::Float x);
ir::Float derivativeWidth(ir::Float x);
ir::Float coarseDerivativeX(ir::Float x);
ir::Float coarseDerivativeY(ir::Float x);
ir::Float coarseDerivativeWidth(ir::Float x);
Real inverseRoot(Real x);
Real sign(Real x);
Real fraction(Real x);
Real modulo(Real x, Real y);
Real minimum(Real a, Real b);
Real maximum(Real a, Real b);
Real clampBetween(Real x, Real low, Real high);
Real blend(Real a, Real b, Real t);
Real step(Real edge, Real x);
Real smoothStep(Real low, Real high, Real x);
Components areNans(Arguments in);
Components areInfinite(Arguments in);
Components splitFraction(Arguments in);
Components splitExponent(Arguments in);
Components scaleByExponent(Arguments in);

// ---- Integers and their bits (integers.cpp)
Components integerAbs(Arguments in);
Components integerSign(Arguments in);
Components integerMin(Arguments in);
Components integerMax(Arguments in);
Components integerClamp(Arguments in);
Components addWithCarry(Arguments in);
Components subtractWithBorrow(Arguments in);
Components multiplyExtended(Arguments in);
Components extractBits(Arguments in);
Components insertBits(Arguments in);
Components reverseBits(Arguments in);
Components countBits(Arguments in);
Components lowestBit(Arguments in);
Components highestBit(Arguments in);

// ---- Vectors and matrices (vectors.cpp)
Components dot(Arguments in);
Components length(Arguments in);
Components distance(Arguments in);
Components normalize(Arguments in);
Components cross(Arguments in);
Components faceForward(Arguments in);
Components reflect(Arguments in);
Components refract(Arguments in);
Components outerProduct(Arguments in);
Components transpose(Arguments in);
Components determinant(Arguments in);
Components inverse(Arguments in);

}  // namespace tessera::glsl::evaluators
