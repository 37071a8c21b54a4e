// The built-in functions of single floats and doubles.
#include <limits>
#include <numbers>
#include <utility>

#include "ir/math.h"
#include "languages/glsl/builtin/evaluators.h"

namespace tessera::glsl::evaluators {
namespace {

using ir::Bool;
using ir::Float;
using ir::Int;

Bool isInfinite(Real x) { return abs(x) == x.like(std::numeric_limits<double>::infinity()); }

// A NaN loses to a number, as on graphics hardware. The test folds away where either operand is a constant.
Real ignoringNan(Real (*extreme)(Real, Real), Real a, Real b) {
    if (constantBits(a)) std::swap(a, b);
    const Bool isNan = b != b;
    return choose(isNan, a, extreme(a, b));
}

// Where the exponent lies in the word that holds the sign.
struct Encoding {
    uint32_t shift, bias;

    explicit Encoding(Real x) : shift(x.isDouble() ? 20 : 23), bias(x.isDouble() ? 1023 : 127) {}
    uint32_t mask() const { return (2 * bias + 1) << shift; }
};

Int topWord(Real x) { return x.isDouble() ? x.asDouble().high : x.asInt(); }

Real withTopWord(Real x, Int top) { return x.isDouble() ? Component(ir::Double{x.asInt(), top}) : Component(top); }

Real powerOfTwo(Real like, Int exponent) {
    const Encoding encoding(like);
    return withTopWord(like.like(0), (exponent + encoding.bias) << encoding.shift);
}

}  // namespace

Components combine(Arguments in, FunctionRef<Component(const std::array<Component, 4>&)> function) {
    size_t size = 1;
    for (const Operand& operand : in) size = std::max(size, operand.value.size());
    return generate(size, [&](size_t i) {
        std::array<Component, 4> components;
        for (size_t k = 0; k < in.size(); ++k) components[k] = spread(in[k].value, i);
        return function(components);
    });
}

Float radians(Float x) { return x * static_cast<float>(std::numbers::pi / 180); }
Float degrees(Float x) { return x * static_cast<float>(180 / std::numbers::pi); }

// GLSL leaves a negative base open. Graphics hardware gives a NaN, and shaders count on max(pow(x, 8.), 0.) being zero
// there. They also count on pow(x, 2.) and pow(x, 4.) being products. An odd power suits both habits as it is.
Float power(Float x, Float y) {
    const Float magnitude = ir::pow(ir::abs(x), y);
    const Bool isOdd = ir::fract(y * 0.5f) == 0.5f, isProduct = (y == 0.f) | (y == 2.f) | (y == 4.f);
    const Float ofNegative =
        select(isOdd, -magnitude, select(isProduct, magnitude, Float(std::numeric_limits<float>::quiet_NaN())));
    return select(x < 0.f, ofNegative, magnitude);
}

Float derivativeX(Float x) { return constantBits(x) ? Float(0.f) : ddx(x); }
Float derivativeY(Float x) { return constantBits(x) ? Float(0.f) : ddy(x); }
Float derivativeWidth(Float x) { return ir::abs(derivativeX(x)) + ir::abs(derivativeY(x)); }

// The whole quad has those of its first pixel.
Float coarseDerivativeX(Float x) {
    return constantBits(x) ? Float(0.f) : floatFromBits(quadSwizzle(bitsOf(ddx(x)), {}));
}
Float coarseDerivativeY(Float x) {
    return constantBits(x) ? Float(0.f) : floatFromBits(quadSwizzle(bitsOf(ddy(x)), {}));
}
Float coarseDerivativeWidth(Float x) {
    const Float across = ir::abs(coarseDerivativeX(x));
    return across + ir::abs(coarseDerivativeY(x));
}

Real inverseRoot(Real x) { return x.isDouble() ? x.like(1) / sqrt(x) : Real(inverseSqrt(x.asFloat())); }
Real sign(Real x) { return choose(x.like(0) < x, x.like(1), choose(x < x.like(0), x.like(-1), x.like(0))); }
Real fraction(Real x) { return x.isDouble() ? x - floor(x) : Real(ir::fract(x.asFloat())); }

// Not fused: where the quotient rounds up to a whole number, the product must round with it. Even so it may come out
// a step too large, and shaders count on the result having the sign of y.
Real modulo(Real x, Real y) {
    const Real zero = x.like(0), rest = x - y * floor(x / y);
    return choose(zero < y, max(zero, rest), min(zero, rest));
}

Real minimum(Real a, Real b) { return ignoringNan(min, a, b); }
Real maximum(Real a, Real b) { return ignoringNan(max, a, b); }
Real clampBetween(Real x, Real low, Real high) { return min(max(x, low), high); }

Real blend(Real a, Real b, Real t) {
    return a.isDouble() ? a * (a.like(1) - t) + b * t : Real(ir::mix(a.asFloat(), b.asFloat(), t.asFloat()));
}

Real step(Real edge, Real x) { return choose(x < edge, x.like(0), x.like(1)); }

Real smoothStep(Real low, Real high, Real x) {
    const Real ratio = (x - low) / (high - low);
    const Real t = x.isDouble() ? clampBetween(ratio, x.like(0), x.like(1)) : Real(saturate(ratio.asFloat()));
    return t * t * fma(t, x.like(-2), x.like(3));
}

Components areNans(Arguments in) {
    return combine(in, [](const auto& x) { return Real(x[0]) != Real(x[0]); });
}

Components areInfinite(Arguments in) {
    return combine(in, [](const auto& x) { return isInfinite(x[0]); });
}

Components splitFraction(Arguments in) {
    Components result = combine(in, [](const auto& given) {
        const Real x = given[0];
        return choose(isInfinite(x), x.like(0), x - trunc(x));
    });
    for (const Component whole : each<trunc>(in)) result.push_back(whole);
    return result;
}

// A denormal counts as zero.
Components splitExponent(Arguments in) {
    Components fractions, exponents;
    for (const Real x : in[0].value) {
        const Encoding encoding(x);
        const Int top = topWord(x), field = top & encoding.mask();
        const Bool isZero = field == 0;
        const Int scaled = (top & ~encoding.mask()) | (encoding.bias - 1) << encoding.shift;
        const Real zero = withTopWord(x.like(0), top & 0x80000000u);
        fractions.push_back(choose(isZero, zero, withTopWord(x, scaled)));
        exponents.emplace_back(select(isZero, Int(0), (field >> encoding.shift) - (encoding.bias - 1)));
    }
    fractions.insert(fractions.end(), exponents.begin(), exponents.end());
    return fractions;
}

// In three steps, since no one factor spans the whole range.
Components scaleByExponent(Arguments in) {
    return combine(in, [](const auto& given) {
        const Real x = given[0];
        const int32_t most = x.isDouble() ? 2200 : 300;
        const Int exponent = clamp(given[1].asInt(), Int(-most), Int(most));
        const Int third = shiftRightSigned(exponent * (65536 / 3) + 32768, 16);
        const Real factor = powerOfTwo(x, third), rest = powerOfTwo(x, exponent - third - third);
        return x * rest * factor * factor;
    });
}

}  // namespace tessera::glsl::evaluators
