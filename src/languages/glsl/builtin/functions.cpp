// The built-in functions, but for those that read textures.
#include "languages/glsl/builtin/functions.h"

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>

#include "ir/math.h"
#include "languages/glsl/name_table.h"

namespace tessera::glsl {
namespace {

using ir::Bool;
using ir::Float;
using ir::Int;

// ---- Functions of single components

template <Float (*kFunction)(Float)>
Components each(Arguments in) {
    return generate(in[0].value.size(), [&](size_t i) { return kFunction(in[0].value[i].asFloat()); });
}

template <Bool (*kFunction)(Float)>
Components test(Arguments in) {
    return generate(in[0].value.size(), [&](size_t i) { return kFunction(in[0].value[i].asFloat()); });
}

Components combine(Arguments in, FunctionRef<Component(const std::array<Component, 3>&)> function) {
    size_t size = 1;
    for (const Operand& operand : in) size = std::max(size, operand.value.size());
    return generate(size, [&](size_t i) {
        std::array<Component, 3> components;
        for (size_t k = 0; k < in.size(); ++k) components[k] = spread(in[k].value, i);
        return function(components);
    });
}

template <Float (*kFunction)(Float, Float)>
Components each2(Arguments in) {
    return combine(in, [](const auto& x) { return kFunction(x[0].asFloat(), x[1].asFloat()); });
}

template <Float (*kFunction)(Float, Float, Float)>
Components each3(Arguments in) {
    return combine(in, [](const auto& x) { return kFunction(x[0].asFloat(), x[1].asFloat(), x[2].asFloat()); });
}

template <Operator kOperator>
Components componentwise(Arguments in) {
    return combine(in, [&](const auto& x) { return applyToScalars(kOperator, in[0].type->basic.scalar, x[0], x[1]); });
}

Float radians(Float x) { return x * static_cast<float>(std::numbers::pi / 180); }
Float degrees(Float x) { return x * static_cast<float>(180 / std::numbers::pi); }
Float sign(Float x) { return select(x > 0.f, Float(1.f), select(x < 0.f, Float(-1.f), Float(0.f))); }
Float step(Float edge, Float x) { return select(x < edge, Float(0.f), Float(1.f)); }
Float clampBetween(Float x, Float low, Float high) { return min(max(x, low), high); }
Bool isNan(Float x) { return x != x; }
Bool isInfinite(Float x) { return abs(x) == std::numeric_limits<float>::infinity(); }

// A NaN loses to a number, as on graphics hardware. The test folds away where either operand is a constant.
template <Float (*kExtreme)(Float, Float)>
Float ignoringNan(Float a, Float b) {
    if (constantBits(a)) std::swap(a, b);
    return select(isNan(b), a, kExtreme(a, b));
}

// Not fused: where the quotient rounds up to a whole number, the product must round with it. Even so it may come out
// a step too large, and shaders count on the result having the sign of y.
Float modulo(Float x, Float y) {
    const Float rest = x - y * floor(x / y);
    return select(y > 0.f, max(Float(0.f), rest), min(Float(0.f), rest));
}

// GLSL leaves a negative base open. Graphics hardware gives a NaN, and shaders count on max(pow(x, 8.), 0.) being zero
// there. They also count on pow(x, 2.) and pow(x, 4.) being products. An odd power suits both habits as it is.
Float power(Float x, Float y) {
    const Float magnitude = ir::pow(abs(x), y);
    const Bool isOdd = ir::fract(y * 0.5f) == 0.5f, isProduct = (y == 0.f) | (y == 2.f) | (y == 4.f);
    const Float ofNegative =
        select(isOdd, -magnitude, select(isProduct, magnitude, Float(std::numeric_limits<float>::quiet_NaN())));
    return select(x < 0.f, ofNegative, magnitude);
}

Float smoothStep(Float low, Float high, Float x) {
    const Float t = saturate((x - low) / (high - low));
    return t * t * fma(t, -2.f, 3.f);
}

Float derivativeX(Float x) { return constantBits(x) ? Float(0.f) : ddx(x); }
Float derivativeY(Float x) { return constantBits(x) ? Float(0.f) : ddy(x); }
Float derivativeWidth(Float x) { return abs(derivativeX(x)) + abs(derivativeY(x)); }

Int smaller(Arguments in, Int a, Int b) { return in[0].type->isOf(Scalar::Int) ? min(a, b) : minUnsigned(a, b); }
Int larger(Arguments in, Int a, Int b) { return in[0].type->isOf(Scalar::Int) ? max(a, b) : maxUnsigned(a, b); }

Components integerAbs(Arguments in) {
    return combine(in, [](const auto& x) { return ir::abs(x[0].asInt()); });
}

Components integerSign(Arguments in) {
    return combine(in, [](const auto& x) { return clamp(x[0].asInt(), Int(-1), Int(1)); });
}

Components integerMin(Arguments in) {
    return combine(in, [&](const auto& x) { return smaller(in, x[0].asInt(), x[1].asInt()); });
}

Components integerMax(Arguments in) {
    return combine(in, [&](const auto& x) { return larger(in, x[0].asInt(), x[1].asInt()); });
}

Components integerClamp(Arguments in) {
    return combine(in,
                   [&](const auto& x) { return smaller(in, larger(in, x[0].asInt(), x[1].asInt()), x[2].asInt()); });
}

Components mixByBools(Arguments in) {
    return combine(in, [](const auto& x) { return choose(x[2].asBool(), x[1], x[0]); });
}

Float fractionalPart(Float x) { return select(isInfinite(x), Float(0.f), x - trunc(x)); }

Components splitFraction(Arguments in) {
    Components result = each<fractionalPart>(in);
    for (const Component whole : each<ir::trunc>(in)) result.push_back(whole);
    return result;
}

Components sameBits(Arguments in) { return in[0].value; }

Components logicalNot(Arguments in) {
    return combine(in, [](const auto& x) { return !x[0].asBool(); });
}

template <Operator kOperator>
Components reduce(Arguments in) {
    Component result = Bool(kOperator == Operator::And);
    for (const Component x : in[0].value) result = applyToScalars(kOperator, Scalar::Bool, result, x);
    return {result};
}

// GLSL 4.40 settled that noise is zero, which is what drivers had always given.
template <size_t kSize>
Components noise(Arguments) {
    return Components(kSize, Float(0.f));
}

// ---- Packing

enum class Packed : uint8_t { Unsigned, Signed, Half };

template <Packed kKind>
Components pack(Arguments in) {
    const auto bits = static_cast<uint32_t>(32 / in[0].value.size());
    const uint32_t mask = (1u << bits) - 1;
    const auto scale = static_cast<float>(kKind == Packed::Signed ? mask >> 1 : mask);
    Int word = 0;
    for (uint32_t i = 0; i < in[0].value.size(); ++i) {
        const Float x = in[0].value[i].asFloat();
        const Int field = kKind == Packed::Half
                              ? floatToHalf(x)
                              : roundToInt(clamp(x, kKind == Packed::Signed ? -1.f : 0.f, 1.f) * scale);
        word = word | (field & mask) << i * bits;
    }
    return {word};
}

template <Packed kKind, uint32_t kCount>
Components unpack(Arguments in) {
    constexpr uint32_t kBits = 32 / kCount, kMask = (1u << kBits) - 1;
    return generate(kCount, [&](size_t i) {
        const Int top = in[0].value[0].asInt() << static_cast<uint32_t>((kCount - 1 - i) * kBits);
        if (kKind == Packed::Half) return halfToFloat(top >> (32 - kBits));
        if (kKind == Packed::Unsigned) return toFloat(top >> (32 - kBits)) / static_cast<float>(kMask);
        return max(toFloat(shiftRightSigned(top, 32 - kBits)) / static_cast<float>(kMask >> 1), -1.f);
    });
}

// ---- Geometry

Float dotOf(const Components& a, const Components& b) { return dotProduct(a.data(), 1, b.data(), a.size()); }
Float lengthOf(const Components& a) { return a.size() == 1 ? abs(a[0].asFloat()) : sqrt(dotOf(a, a)); }

Components dot(Arguments in) { return {dotOf(in[0].value, in[1].value)}; }
Components length(Arguments in) { return {lengthOf(in[0].value)}; }
Components distance(Arguments in) { return {lengthOf(componentwise<Operator::Subtract>(in))}; }

Components normalize(Arguments in) {
    const Components& x = in[0].value;
    if (x.size() == 1) return each<sign>(in);
    const Float scale = inverseSqrt(dotOf(x, x));
    return generate(x.size(), [&](size_t i) { return x[i].asFloat() * scale; });
}

// Not fused, so that the product of a vector with itself is zero.
Components cross(Arguments in) {
    const auto product = [&](size_t i, size_t j) {
        return in[0].value[i % 3].asFloat() * in[1].value[j % 3].asFloat();
    };
    return generate(3, [&](size_t i) {
        const Float positive = product(i + 1, i + 2);
        return positive - product(i + 2, i + 1);
    });
}

Components faceForward(Arguments in) {
    const Bool keeps = dotOf(in[2].value, in[1].value) < 0.f;
    return combine(in, [&](const auto& x) { return choose(keeps, x[0], -x[0].asFloat()); });
}

Components reflect(Arguments in) {
    const Float scale = dotOf(in[1].value, in[0].value) * -2.f;
    return combine(in, [&](const auto& x) { return fma(scale, x[1].asFloat(), x[0].asFloat()); });
}

Components refract(Arguments in) {
    const Float cosine = dotOf(in[1].value, in[0].value), ratio = in[2].value[0].asFloat();
    const Float k = fma(ratio * ratio, fma(cosine, cosine, -1.f), 1.f);
    const Float scale = -fma(ratio, cosine, sqrt(k));
    const Bool reflects = k < 0.f;
    return combine(in, [&](const auto& x) {
        return select(reflects, Float(0.f), fma(scale, x[1].asFloat(), ratio * x[0].asFloat()));
    });
}

// ---- Matrices

Components outerProduct(Arguments in) {
    const Components &column = in[0].value, &row = in[1].value;
    return generate(column.size() * row.size(),
                    [&](size_t i) { return column[i % column.size()].asFloat() * row[i / column.size()].asFloat(); });
}

Components transpose(Arguments in) {
    const BasicType& from = in[0].type->basic;
    return generate(from.components(),
                    [&](size_t i) { return in[0].value[i % from.columns * from.rows + i / from.columns]; });
}

Components withoutColumnAndRow(const Components& matrix, size_t size, size_t column, size_t row) {
    Components rest;
    for (size_t i = 0; i < matrix.size(); ++i) {
        if (i / size != column && i % size != row) rest.push_back(matrix[i]);
    }
    return rest;
}

Float determinantOf(const Components& matrix, size_t size);

Float cofactor(const Components& matrix, size_t size, size_t column, size_t row) {
    const Float minor = determinantOf(withoutColumnAndRow(matrix, size, column, row), size - 1);
    return (column + row) % 2 == 0 ? minor : -minor;
}

// By Laplace expansion. The builder shares the minors that recur.
Float determinantOf(const Components& matrix, size_t size) {
    if (size == 1) return matrix[0].asFloat();
    const Components cofactors = generate(size, [&](size_t row) { return cofactor(matrix, size, 0, row); });
    return dotProduct(matrix.data(), 1, cofactors.data(), size);
}

Components determinant(Arguments in) { return {determinantOf(in[0].value, in[0].type->basic.rows)}; }

Components inverse(Arguments in) {
    const size_t size = in[0].type->basic.rows;
    const Float scale = Float(1.f) / determinantOf(in[0].value, size);
    return generate(size * size, [&](size_t i) { return cofactor(in[0].value, size, i % size, i / size) * scale; });
}

// ---- Geometry shaders

template <ir::Op kOp>
Components perform(Arguments) {
    ir::Builder::current().emit(kOp);
    return {};
}

// Desktop programs take the integer min, max and clamp for granted.
constexpr Availability kIntegerRanges = {110, 300};
constexpr Availability kDerivatives = {110, 300, extension::kStandardDerivatives};
constexpr Availability kBitEncoding = {330, 300, extension::kBitEncoding};
constexpr Availability kPackHalves = {420, 300, extension::kPacking}, kPackBytes = {400, 310, extension::kPacking};
constexpr std::string_view kOrdering = "+B F F|+B I I|+B U U", kEquality = "+B F F|+B I I|+B U U|+B B B";

constexpr auto kFunctions = sortedByName<BuiltinFunction>({
    {"radians", "F F", each<radians>},
    {"degrees", "F F", each<degrees>},
    {"sin", "F F", each<ir::sin>},
    {"cos", "F F", each<ir::cos>},
    {"tan", "F F", each<ir::tan>},
    {"asin", "F F", each<ir::asin>},
    {"acos", "F F", each<ir::acos>},
    {"atan", "F F", each<ir::atan>},
    {"atan", "F F F", each2<ir::atan2>},
    {"sinh", "F F", each<ir::sinh>, kSince130},
    {"cosh", "F F", each<ir::cosh>, kSince130},
    {"tanh", "F F", each<ir::tanh>, kSince130},
    {"asinh", "F F", each<ir::asinh>, kSince130},
    {"acosh", "F F", each<ir::acosh>, kSince130},
    {"atanh", "F F", each<ir::atanh>, kSince130},
    {"pow", "F F F", each2<power>},
    {"exp", "F F", each<ir::exp>},
    {"log", "F F", each<ir::log>},
    {"exp2", "F F", each<ir::exp2>},
    {"log2", "F F", each<ir::log2>},
    {"sqrt", "F F", each<ir::sqrt>},
    {"inversesqrt", "F F", each<ir::inverseSqrt>},

    {"abs", "F F", each<ir::abs>},
    {"abs", "I I", integerAbs, kSince130},
    {"sign", "F F", each<sign>},
    {"sign", "I I", integerSign, kSince130},
    {"floor", "F F", each<ir::floor>},
    {"ceil", "F F", each<ir::ceil>},
    {"trunc", "F F", each<ir::trunc>, kSince130},
    {"round", "F F", each<ir::roundEven>, kSince130},
    {"roundEven", "F F", each<ir::roundEven>, kSince130},
    {"fract", "F F", each<ir::fract>},
    {"mod", "F F F|F F f", each2<modulo>},
    {"modf", "F F F&", splitFraction, kSince130, kInAllStages, false},
    {"min", "F F F|F F f", each2<ignoringNan<ir::min>>},
    {"min", "I I I|I I i|U U U|U U u", integerMin, kIntegerRanges},
    {"max", "F F F|F F f", each2<ignoringNan<ir::max>>},
    {"max", "I I I|I I i|U U U|U U u", integerMax, kIntegerRanges},
    {"clamp", "F F F F|F F f f", each3<clampBetween>},
    {"clamp", "I I I I|I I i i|U U U U|U U u u", integerClamp, kIntegerRanges},
    {"mix", "F F F F|F F F f", each3<ir::mix>},
    {"mix", "F F F B", mixByBools, kSince130},
    {"step", "F F F|F f F", each2<step>},
    {"smoothstep", "F F F F|F f f F", each3<smoothStep>},
    {"isnan", "B F", test<isNan>, kSince130},
    {"isinf", "B F", test<isInfinite>, kSince130},

    {"floatBitsToInt", "I F", sameBits, kBitEncoding},
    {"floatBitsToUint", "U F", sameBits, kBitEncoding},
    {"intBitsToFloat", "F I", sameBits, kBitEncoding},
    {"uintBitsToFloat", "F U", sameBits, kBitEncoding},
    {"packUnorm2x16", "u f2", pack<Packed::Unsigned>, kPackHalves},
    {"packSnorm2x16", "u f2", pack<Packed::Signed>, kPackHalves},
    {"packHalf2x16", "u f2", pack<Packed::Half>, kPackHalves},
    {"packUnorm4x8", "u f4", pack<Packed::Unsigned>, kPackBytes},
    {"packSnorm4x8", "u f4", pack<Packed::Signed>, kPackBytes},
    {"unpackUnorm2x16", "f2 u", unpack<Packed::Unsigned, 2>, kPackHalves},
    {"unpackSnorm2x16", "f2 u", unpack<Packed::Signed, 2>, kPackHalves},
    {"unpackHalf2x16", "f2 u", unpack<Packed::Half, 2>, kPackHalves},
    {"unpackUnorm4x8", "f4 u", unpack<Packed::Unsigned, 4>, kPackBytes},
    {"unpackSnorm4x8", "f4 u", unpack<Packed::Signed, 4>, kPackBytes},

    {"length", "f F", length},
    {"distance", "f F F", distance},
    {"dot", "f F F", dot},
    {"cross", "f3 f3 f3", cross},
    {"normalize", "F F", normalize},
    {"faceforward", "F F F F", faceForward},
    {"reflect", "F F F", reflect},
    {"refract", "F F F f", refract},
    // The checker writes this one out as a product.
    {"ftransform", "f4", nullptr, kCompatibilityOnly, kInVertex},

    {"matrixCompMult", "M M M", componentwise<Operator::Multiply>},
    {"outerProduct", "+O F G", outerProduct, kSince120},
    {"transpose", "T M", transpose, kSince120},
    {"determinant", "f S", determinant, {150, 300}},
    {"inverse", "S S", inverse, {140, 300}},

    {"lessThan", kOrdering, componentwise<Operator::Less>},
    {"lessThanEqual", kOrdering, componentwise<Operator::LessEqual>},
    {"greaterThan", kOrdering, componentwise<Operator::Greater>},
    {"greaterThanEqual", kOrdering, componentwise<Operator::GreaterEqual>},
    {"equal", kEquality, componentwise<Operator::Equal>},
    {"notEqual", kEquality, componentwise<Operator::NotEqual>},
    {"any", "+b B", reduce<Operator::Or>},
    {"all", "+b B", reduce<Operator::And>},
    {"not", "+B B", logicalNot},

    {"dFdx", "F F", each<derivativeX>, kDerivatives, kInFragment},
    {"dFdy", "F F", each<derivativeY>, kDerivatives, kInFragment},
    {"fwidth", "F F", each<derivativeWidth>, kDerivatives, kInFragment},
    {"noise1", "f F", noise<1>, kDesktop, kInAllStages, false},
    {"noise2", "f2 F", noise<2>, kDesktop, kInAllStages, false},
    {"noise3", "f3 F", noise<3>, kDesktop, kInAllStages, false},
    {"noise4", "f4 F", noise<4>, kDesktop, kInAllStages, false},
    {"EmitVertex", "v", perform<ir::Op::EmitVertex>, kDesktop, kInGeometry, false},
    {"EndPrimitive", "v", perform<ir::Op::EndPrimitive>, kDesktop, kInGeometry, false},
});

}  // namespace

std::span<const BuiltinFunction> builtinFunctions() { return kFunctions; }
std::span<const BuiltinFunction> builtinFunctionsNamed(std::string_view name) { return rowsNamed(kFunctions, name); }

}  // namespace tessera::glsl
