// The table of instructions.
#include "languages/arb/instructions.h"

#include "ir/math.h"

namespace tessera::arb {
namespace {

using ir::Float;
using ir::Float4;

Float4 splat(Float x) { return {x, x, x, x}; }

// The adapters give a function of floats the signature of Opcode::evaluate.
template <Float (*function)(Float)>
Float4 unary(const Operands& in) {
    return {function(in[0][0]), function(in[0][1]), function(in[0][2]), function(in[0][3])};
}

template <Float (*function)(Float, Float)>
Float4 binary(const Operands& in) {
    Float4 result;
    for (size_t i = 0; i < 4; ++i) result[i] = function(in[0][i], in[1][i]);
    return result;
}

template <Float (*function)(Float, Float, Float)>
Float4 ternary(const Operands& in) {
    Float4 result;
    for (size_t i = 0; i < 4; ++i) result[i] = function(in[0][i], in[1][i], in[2][i]);
    return result;
}

template <Float (*function)(Float)>
Float4 scalar(const Operands& in) {
    return splat(function(in[0][0]));
}

Float reciprocal(Float x) { return Float(1.0f) / x; }
Float reciprocalRoot(Float x) { return ir::inverseSqrt(ir::abs(x)); }
Float isAtLeast(Float a, Float b) { return ir::select(a >= b, Float(1.0f), Float(0.0f)); }
Float isLess(Float a, Float b) { return ir::select(a < b, Float(1.0f), Float(0.0f)); }
Float choose(Float test, Float negative, Float other) { return ir::select(test < 0.0f, negative, other); }
Float interpolate(Float t, Float atOne, Float atZero) { return ir::mix(atZero, atOne, t); }
Float raise(Float base, Float exponent) { return ir::select(exponent == 0.0f, Float(1.0f), ir::pow(base, exponent)); }

Float dot(const Operands& in, size_t terms) {
    return ir::dot(std::span(in[0]).first(terms), std::span(in[1]).first(terms));
}

Float4 copy(const Operands& in) { return in[0]; }
Float4 dot3(const Operands& in) { return splat(dot(in, 3)); }
Float4 dot4(const Operands& in) { return splat(dot(in, 4)); }
Float4 homogeneousDot(const Operands& in) { return splat(dot(in, 3) + in[1][3]); }
Float4 distanceVector(const Operands& in) { return {1.0f, in[0][1] * in[1][1], in[0][2], in[1][3]}; }
Float4 power(const Operands& in) { return splat(raise(in[0][0], in[1][0])); }
Float4 cosineAndSine(const Operands& in) { return {ir::cos(in[0][0]), ir::sin(in[0][0]), 0.0f, 1.0f}; }

Float4 cross(const Operands& in) {
    const auto minor = [&](size_t i, size_t j) {
        const Float subtracted = in[0][j] * in[1][i];
        return in[0][i] * in[1][j] - subtracted;
    };
    return {minor(1, 2), minor(2, 0), minor(0, 1), 1.0f};
}

Float4 exponentialParts(const Operands& in) {
    const Float x = in[0][0];
    return {ir::exp2(ir::floor(x)), ir::fract(x), ir::exp2(x), 1.0f};
}

Float4 logarithmParts(const Operands& in) {
    const Float x = ir::abs(in[0][0]);
    const ir::Int bits = ir::bitsOf(x);
    return {ir::toFloat((bits >> 23) - 127), ir::floatFromBits((bits & 0x7fffff) | 0x3f800000), ir::log2(x), 1.0f};
}

Float4 lighting(const Operands& in) {
    constexpr float kLargestExponent = 128 - 1.0f / 256;
    const Float diffuse = ir::max(in[0][0], 0.0f), highlight = ir::max(in[0][1], 0.0f);
    const Float specular = raise(highlight, ir::clamp(in[0][3], -kLargestExponent, kLargestExponent));
    return {1.0f, diffuse, ir::select(diffuse > 0.0f, specular, Float(0.0f)), 1.0f};
}

Float4 plainCoordinates(const Operands& in) { return {in[0][0], in[0][1], in[0][2], Float()}; }

Float4 projectedCoordinates(const Operands& in) {
    const Float scale = reciprocal(in[0][3]);
    return {in[0][0] * scale, in[0][1] * scale, in[0][2] * scale, Float()};
}

constexpr Opcode kOpcodes[] = {
    {"ABS", Stages::Both, Form::Vector, 1, unary<ir::abs>},
    {"ADD", Stages::Both, Form::Vector, 2, binary<(ir::operator+)>},
    {"ARL", Stages::Vertex, Form::LoadAddress, 1, scalar<ir::floor>},
    {"CMP", Stages::Fragment, Form::Vector, 3, ternary<choose>},
    {"COS", Stages::Fragment, Form::Scalar, 1, scalar<ir::cos>},
    {"DP3", Stages::Both, Form::Vector, 2, dot3},
    {"DP4", Stages::Both, Form::Vector, 2, dot4},
    {"DPH", Stages::Both, Form::Vector, 2, homogeneousDot},
    {"DST", Stages::Both, Form::Vector, 2, distanceVector},
    {"EX2", Stages::Both, Form::Scalar, 1, scalar<ir::exp2>},
    {"EXP", Stages::Vertex, Form::Scalar, 1, exponentialParts},
    {"FLR", Stages::Both, Form::Vector, 1, unary<ir::floor>},
    {"FRC", Stages::Both, Form::Vector, 1, unary<ir::fract>},
    {"KIL", Stages::Fragment, Form::Kill, 1, copy},
    {"LG2", Stages::Both, Form::Scalar, 1, scalar<ir::log2>},
    {"LIT", Stages::Both, Form::Vector, 1, lighting},
    {"LOG", Stages::Vertex, Form::Scalar, 1, logarithmParts},
    {"LRP", Stages::Fragment, Form::Vector, 3, ternary<interpolate>},
    {"MAD", Stages::Both, Form::Vector, 3, ternary<ir::fma>},
    {"MAX", Stages::Both, Form::Vector, 2, binary<ir::max>},
    {"MIN", Stages::Both, Form::Vector, 2, binary<ir::min>},
    {"MOV", Stages::Both, Form::Vector, 1, copy},
    {"MUL", Stages::Both, Form::Vector, 2, binary<(ir::operator*)>},
    {"POW", Stages::Both, Form::Scalar, 2, power},
    {"RCP", Stages::Both, Form::Scalar, 1, scalar<reciprocal>},
    {"RSQ", Stages::Both, Form::Scalar, 1, scalar<reciprocalRoot>},
    {"SCS", Stages::Fragment, Form::Scalar, 1, cosineAndSine},
    {"SGE", Stages::Both, Form::Vector, 2, binary<isAtLeast>},
    {"SIN", Stages::Fragment, Form::Scalar, 1, scalar<ir::sin>},
    {"SLT", Stages::Both, Form::Vector, 2, binary<isLess>},
    {"SUB", Stages::Both, Form::Vector, 2, binary<(ir::operator-)>},
    {"SWZ", Stages::Both, Form::Swizzle, 1, copy},
    {"TEX", Stages::Fragment, Form::Sample, 1, plainCoordinates},
    {"TXB", Stages::Fragment, Form::Sample, 1, copy},
    {"TXP", Stages::Fragment, Form::Sample, 1, projectedCoordinates},
    {"XPD", Stages::Both, Form::Vector, 2, cross},
};

}  // namespace

Mnemonic findMnemonic(std::string_view word, pipeline::Stage stage) {
    constexpr std::string_view kSaturate = "_SAT";
    const bool saturates = stage == pipeline::Stage::Fragment && word.ends_with(kSaturate);
    if (saturates) word.remove_suffix(kSaturate.size());
    for (const Opcode& opcode : kOpcodes) {
        if (opcode.name == word && includes(opcode.stages, stage) && !(saturates && opcode.form == Form::Kill))
            return {&opcode, saturates};
    }
    return {};
}

}  // namespace tessera::arb
