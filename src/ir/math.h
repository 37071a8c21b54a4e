// Functions built from basic operations alone, so that they give the same bits on every target.
#pragma once

#include <span>

#include "ir/typed.h"

namespace tessera::ir {

Float sin(Float x);
Float cos(Float x);
Float tan(Float x);
Float asin(Float x);
Float acos(Float x);
Float atan(Float x);
Float atan2(Float y, Float x);
Float sinh(Float x);
Float cosh(Float x);
Float tanh(Float x);
Float asinh(Float x);
Float acosh(Float x);
Float atanh(Float x);
Float exp2(Float x);
Float log2(Float x);
Float exp(Float x);
Float log(Float x);
Float pow(Float x, Float y);  // of the magnitude of x, unless y is a constant whole number
Float inverseSqrt(Float x);
Float fract(Float x);
Float mix(Float a, Float b, Float t);
// a[0] * b[0], then one fused multiply-add for each further term. Matrix products use it too, so that fixed function
// and shaders compute the same positions.
Float dot(std::span<const Float> a, std::span<const Float> b);

Float unsignedToFloat(Int x);
Int truncToUnsigned(Float x);
Int divideSigned(Int a, Int b);
Int abs(Int x);

}  // namespace tessera::ir
