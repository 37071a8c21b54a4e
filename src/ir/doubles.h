// Double precision, on the current builder. Every operation is exactly rounded, and the same on every target.
#pragma once

#include "ir/typed.h"

namespace tessera::ir {

// As two words, which is how variables, varyings and memory hold it.
struct Double {
    Int low, high;
};

Double doubleConstant(double value);

Double operator+(Double a, Double b);
Double operator-(Double a, Double b);
Double operator*(Double a, Double b);
Double operator/(Double a, Double b);
Double operator-(Double a);
Double fma(Double a, Double b, Double c);
Double min(Double a, Double b);
Double max(Double a, Double b);
Double abs(Double a);
Double sqrt(Double a);
Double floor(Double a);
Double ceil(Double a);
Double trunc(Double a);
Double roundEven(Double a);
Bool operator<(Double a, Double b);
Bool operator<=(Double a, Double b);
Bool operator>(Double a, Double b);
Bool operator>=(Double a, Double b);
Bool operator==(Double a, Double b);
Bool operator!=(Double a, Double b);
Double select(Bool condition, Double a, Double b);

Double toDouble(Float a);
Double toDouble(Int a);
Double unsignedToDouble(Int a);
Float toFloat(Double a);
Int truncToInt(Double a);
Int truncToUnsigned(Double a);

}  // namespace tessera::ir
