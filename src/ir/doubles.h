// Double precision, on the current builder. Every operation is exactly rounded, and the same on every target.
// Denormals count as zero.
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
Double min(Double a, Double b);  // these two give b if either is a NaN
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
Int truncToInt(Double a);       // INT_MIN for a NaN and out of range
Int truncToUnsigned(Double a);  // modulo 2^32, for magnitudes below 2^51

}  // namespace tessera::ir
