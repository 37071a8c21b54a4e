// The extended instruction set GLSL.std.450.
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "languages/spirv/translator.h"

namespace tessera::spirv {
namespace {

struct StandardFunction {
    uint32_t number;
    std::string_view name;
    Scalar integers = Scalar::Int;  // how it reads those among its operands
};

constexpr StandardFunction kStandardFunctions[] = {
    {GLSLstd450Round, "round"},
    {GLSLstd450RoundEven, "roundEven"},
    {GLSLstd450Trunc, "trunc"},
    {GLSLstd450FAbs, "abs"},
    {GLSLstd450SAbs, "abs"},
    {GLSLstd450FSign, "sign"},
    {GLSLstd450SSign, "sign"},
    {GLSLstd450Floor, "floor"},
    {GLSLstd450Ceil, "ceil"},
    {GLSLstd450Fract, "fract"},
    {GLSLstd450Radians, "radians"},
    {GLSLstd450Degrees, "degrees"},
    {GLSLstd450Sin, "sin"},
    {GLSLstd450Cos, "cos"},
    {GLSLstd450Tan, "tan"},
    {GLSLstd450Asin, "asin"},
    {GLSLstd450Acos, "acos"},
    {GLSLstd450Atan, "atan"},
    {GLSLstd450Sinh, "sinh"},
    {GLSLstd450Cosh, "cosh"},
    {GLSLstd450Tanh, "tanh"},
    {GLSLstd450Asinh, "asinh"},
    {GLSLstd450Acosh, "acosh"},
    {GLSLstd450Atanh, "atanh"},
    {GLSLstd450Atan2, "atan"},
    {GLSLstd450Pow, "pow"},
    {GLSLstd450Exp, "exp"},
    {GLSLstd450Log, "log"},
    {GLSLstd450Exp2, "exp2"},
    {GLSLstd450Log2, "log2"},
    {GLSLstd450Sqrt, "sqrt"},
    {GLSLstd450InverseSqrt, "inversesqrt"},
    {GLSLstd450Determinant, "determinant"},
    {GLSLstd450MatrixInverse, "inverse"},
    {GLSLstd450Modf, "modf"},
    {GLSLstd450ModfStruct, "modf"},
    {GLSLstd450FMin, "min"},
    {GLSLstd450UMin, "min", Scalar::Uint},
    {GLSLstd450SMin, "min"},
    {GLSLstd450NMin, "min"},
    {GLSLstd450FMax, "max"},
    {GLSLstd450UMax, "max", Scalar::Uint},
    {GLSLstd450SMax, "max"},
    {GLSLstd450NMax, "max"},
    {GLSLstd450FClamp, "clamp"},
    {GLSLstd450UClamp, "clamp", Scalar::Uint},
    {GLSLstd450SClamp, "clamp"},
    {GLSLstd450NClamp, "clamp"},
    {GLSLstd450FMix, "mix"},
    {GLSLstd450Step, "step"},
    {GLSLstd450SmoothStep, "smoothstep"},
    {GLSLstd450Fma, "fma"},
    {GLSLstd450Frexp, "frexp"},
    {GLSLstd450FrexpStruct, "frexp"},
    {GLSLstd450Ldexp, "ldexp"},
    {GLSLstd450PackSnorm4x8, "packSnorm4x8"},
    {GLSLstd450PackUnorm4x8, "packUnorm4x8"},
    {GLSLstd450PackSnorm2x16, "packSnorm2x16"},
    {GLSLstd450PackUnorm2x16, "packUnorm2x16"},
    {GLSLstd450PackHalf2x16, "packHalf2x16"},
    {GLSLstd450PackDouble2x32, "packDouble2x32", Scalar::Uint},
    {GLSLstd450UnpackSnorm2x16, "unpackSnorm2x16", Scalar::Uint},
    {GLSLstd450UnpackUnorm2x16, "unpackUnorm2x16", Scalar::Uint},
    {GLSLstd450UnpackHalf2x16, "unpackHalf2x16", Scalar::Uint},
    {GLSLstd450UnpackSnorm4x8, "unpackSnorm4x8", Scalar::Uint},
    {GLSLstd450UnpackUnorm4x8, "unpackUnorm4x8", Scalar::Uint},
    {GLSLstd450UnpackDouble2x32, "unpackDouble2x32"},
    {GLSLstd450Length, "length"},
    {GLSLstd450Distance, "distance"},
    {GLSLstd450Cross, "cross"},
    {GLSLstd450Normalize, "normalize"},
    {GLSLstd450FaceForward, "faceforward"},
    {GLSLstd450Reflect, "reflect"},
    {GLSLstd450Refract, "refract"},
    {GLSLstd450FindILsb, "findLSB"},
    {GLSLstd450FindSMsb, "findMSB"},
    {GLSLstd450FindUMsb, "findMSB", Scalar::Uint},
    {GLSLstd450InterpolateAtCentroid, "interpolateAtCentroid"},
    {GLSLstd450InterpolateAtSample, "interpolateAtSample"},
    {GLSLstd450InterpolateAtOffset, "interpolateAtOffset"},
};

}  // namespace

Node Translator::extended(const Instruction& instruction) {
    const uint32_t which = instruction[1];
    const auto* row = std::ranges::find(kStandardFunctions, which, &StandardFunction::number);
    require(instruction[0] == standardSet_ && row != std::end(kStandardFunctions),
            "the extended instruction {} is not one of GLSL.std.450", which);
    const bool isOfPointer = which >= GLSLstd450InterpolateAtCentroid && which <= GLSLstd450InterpolateAtOffset;
    std::vector<Node> arguments;
    if (row->name != "modf" && row->name != "frexp") {
        for (const Id id : instruction.from(2)) {
            const Node node = isOfPointer && arguments.empty() ? pointee(id) : value(id);
            arguments.push_back(node->type->isInteger() ? converted(node, row->integers) : node);
        }
        return call(row->name, std::move(arguments));
    }
    const Node whole = value(instruction[2]);
    require(whole->type->isReal(), "{} cannot take {}", row->name, *whole->type);
    const Type& second = row->name == "modf" ? *whole->type : *numericType(Scalar::Int, whole->type->basic.rows);
    const Node pair = callWithOutputs(row->name, {whole}, second, true);
    if (which == GLSLstd450ModfStruct || which == GLSLstd450FrexpStruct)
        return compose(valueType(instruction.type), [&](uint32_t i) { return part(pair, i); });
    const Node target = pointee(instruction[3]);
    store(target, part(pair, 1));
    return part(pair, 0);
}

}  // namespace tessera::spirv
