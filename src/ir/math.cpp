// Elementary functions as range reduction and a minimax polynomial. tests/ir/math_test.cpp bounds each one's error.
#include "ir/math.h"

#include <bit>
#include <initializer_list>
#include <iterator>
#include <limits>

namespace tessera::ir {
namespace {

constexpr float kPi = 3.14159274f, kPiRemainder = -8.74227766e-8f, kHalfPi = kPi / 2, kInversePi = 0.318309886f;
constexpr float kLog2E = 1.44269504f, kLn2 = 0.693147181f;
constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr uint32_t kSignBit = 0x80000000;
constexpr int kMantissaBits = 23;

// Coefficients run from the constant term up.
Float polynomial(Float x, std::initializer_list<float> coefficients) {
    auto term = std::rbegin(coefficients);
    Float sum = *term;
    while (++term != std::rend(coefficients)) sum = fma(sum, x, *term);
    return sum;
}

// x + x^3 * polynomial(x^2), which keeps the relative error small near zero.
Float oddSeries(Float x, std::initializer_list<float> coefficients) {
    const Float square = x * x;
    return fma(polynomial(square, coefficients), x * square, x);
}

// Unlike clamp(), which gives the lower bound.
Float clampKeepingNan(Float x, float low, float high) { return min(Float(high), max(Float(low), x)); }

Float flipSign(Float x, Int signBit) { return floatFromBits(bitsOf(x) ^ signBit); }
Float timesSignOf(Float x, Float sign) { return flipSign(x, bitsOf(sign) & kSignBit); }

// sin(x - halfTurns * pi), negated if `parity` is odd. The clamp matters only where x is too large to have a phase.
Float shiftedSine(Float x, Float halfTurns, Float parity) {
    const Float reduced = fma(halfTurns, -kPiRemainder, fma(halfTurns, -kPi, x));
    const Float sine = oddSeries(reduced, {-0.166666592f, 0.00833305563f, -0.000198087766f, 2.6046e-06f});
    return flipSign(clampKeepingNan(sine, -1.0f, 1.0f), truncToInt(parity) << 31);
}

// asin(x) up to a half, and acos(x) above, for a positive x. An x that rounding has pushed past one counts as one.
Float reducedArcsine(Float x) {
    const Bool large = x > 0.5f;
    const Float reduced = select(large, sqrt(max(fma(x, -0.5f, 0.5f), 0.0f)), x);
    const Float angle = oddSeries(reduced, {0.166655797f, 0.0754054078f, 0.0400341881f, 0.0499550516f});
    return select(large, angle + angle, angle);
}

// The angle of a point in the first quadrant.
Float quadrantAngle(Float y, Float x) {
    const Float ratio = select(x == y, Float(1.0f), min(x, y) / max(x, y));
    const Float angle =
        oddSeries(ratio, {-0.333284907f, 0.198978529f, -0.135444705f, 0.0848386923f, -0.0377943804f, 0.00810550746f});
    return select(y > x, kHalfPi - angle, angle);
}

// For a positive, finite x.
Float finiteLog2(Float x) {
    const Int exponent = shiftRightSigned(bitsOf(x) - std::bit_cast<uint32_t>(0.707106781f), kMantissaBits);
    const Float offset = floatFromBits(bitsOf(x) - (exponent << kMantissaBits)) - 1.0f;
    const Float slope = polynomial(offset, {1.44269496f, -0.721352791f, 0.48092325f, -0.360239478f, 0.287098319f,
                                            -0.248878662f, 0.234046608f, -0.145811266f});
    return fma(slope, offset, toFloat(exponent));
}

Float integerPower(Float x, unsigned exponent) {
    if (exponent <= 1) return exponent == 0 ? Float(1.0f) : x;
    const Float even = integerPower(x * x, exponent / 2);
    return exponent % 2 == 0 ? even : even * x;
}

// e^|x| / 2, which overflows no sooner than sinh and cosh do.
Float halfExponential(Float x) { return exp2(fma(abs(x), kLog2E, -1.0f)); }

}  // namespace

Float sin(Float x) {
    const Float halfTurns = roundEven(x * kInversePi);
    return shiftedSine(x, halfTurns, halfTurns);
}

Float cos(Float x) {
    const Float next = ceil(x * kInversePi);
    return shiftedSine(x, next - 0.5f, next);
}

Float tan(Float x) { return sin(x) / cos(x); }

Float asin(Float x) {
    const Float angle = reducedArcsine(abs(x));
    return timesSignOf(select(abs(x) > 0.5f, kHalfPi - angle, angle), x);
}

Float acos(Float x) {
    const Float angle = timesSignOf(reducedArcsine(abs(x)), x);
    return select(abs(x) > 0.5f, select(x < 0.0f, kPi + angle, angle), kHalfPi - angle);
}

Float atan(Float x) { return timesSignOf(quadrantAngle(abs(x), 1.0f), x); }

Float atan2(Float y, Float x) {
    const Float angle = select(y == 0.0f, Float(0.0f), quadrantAngle(abs(y), abs(x)));
    return timesSignOf(select(x < 0.0f, kPi - angle, angle), y);
}

Float sinh(Float x) {
    const Float half = halfExponential(x);
    return select(abs(x) < 0.5f, oddSeries(x, {1.0f / 6, 1.0f / 120, 1.0f / 5040}),
                  timesSignOf(half - 0.25f / half, x));
}

Float cosh(Float x) {
    const Float half = halfExponential(x);
    return half + 0.25f / half;
}

Float tanh(Float x) {
    const Float bounded = clampKeepingNan(x, -10.0f, 10.0f);
    return sinh(bounded) / cosh(bounded);
}

Float asinh(Float x) {
    const Float size = abs(x);
    const Float root = select(size > 4096.0f, size, sqrt(fma(x, x, 1.0f)));
    return select(size < 0.125f, oddSeries(x, {-1.0f / 6, 3.0f / 40, -15.0f / 336}), timesSignOf(log(size + root), x));
}

Float acosh(Float x) { return log(x + select(x > 4096.0f, x, sqrt(fma(x, x, -1.0f)))); }

Float atanh(Float x) {
    return select(abs(x) < 0.125f, oddSeries(x, {1.0f / 3, 1.0f / 5, 1.0f / 7}), 0.5f * log((1.0f + x) / (1.0f - x)));
}

Float exp2(Float x) {
    // The bounds give the exponent fields of zero and of infinity.
    const Float bounded = clampKeepingNan(x, -127.0f, 128.0f), whole = floor(bounded);
    const Float scale = floatFromBits(bitsOf(whole + (0x1p23f + 127)) << kMantissaBits);
    return scale *
           polynomial(bounded - whole, {1, 0.693151313f, 0.240164436f, 0.0557999656f, 0.00901695752f, 0.00186716425f});
}

Float log2(Float x) {
    const Float special = select(x == 0.0f, Float(-kInfinity), x * max(x, 0.0f) * kInfinity);
    return select((x > 0.0f) & (x < kInfinity), finiteLog2(x), special);
}

Float exp(Float x) { return exp2(x * kLog2E); }
Float log(Float x) { return log2(x) * kLn2; }

Float pow(Float x, Float y) {
    if (const auto bits = constantBits(y)) {
        const auto exponent = std::bit_cast<float>(*bits);
        if (exponent == 0.5f) return sqrt(abs(x));
        if (exponent >= 0 && exponent <= 256) {
            const auto whole = static_cast<unsigned>(exponent);
            if (static_cast<float>(whole) == exponent) return integerPower(x, whole);
        }
    }
    // A finite logarithm of zero makes pow(0, 0) one. The sum keeps a NaN.
    return exp2(y * select(abs(x) > 0.0f, finiteLog2(abs(x)), x + std::numeric_limits<float>::lowest()));
}

Float inverseSqrt(Float x) { return 1.0f / sqrt(x); }
Float fract(Float x) { return x - floor(x); }
// Exact at both ends, unlike a + t * (b - a).
Float mix(Float a, Float b, Float t) { return fma(t, b, fma(-t, a, a)); }

Float dot(std::span<const Float> a, std::span<const Float> b) {
    Float sum = a[0] * b[0];
    for (size_t i = 1; i < a.size(); ++i) sum = fma(a[i], b[i], sum);
    return sum;
}

Float unsignedToFloat(Int x) { return fma(toFloat(x >> 16), 65536.0f, toFloat(x & 0xffff)); }
Int truncToUnsigned(Float x) { return select(x >= 0x1p31f, truncToInt(x - 0x1p31f) ^ kSignBit, truncToInt(x)); }

Int divideSigned(Int a, Int b) {
    const Int sign = shiftRightSigned(a ^ b, 31);
    return (divideUnsigned(abs(a), abs(b)) ^ sign) - sign;
}

Int abs(Int x) { return max(x, -x); }

}  // namespace tessera::ir
