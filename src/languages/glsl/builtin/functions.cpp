// The table of built-in functions, but for those that take a sampler.
#include "languages/glsl/builtin/functions.h"

#include "ir/math.h"
#include "languages/glsl/builtin/evaluators.h"
#include "languages/glsl/name_table.h"

namespace tessera::glsl::evaluators {
namespace {

using ir::AtomicOp;
using ir::Bool;
using ir::Float;
using ir::Int;
using Form = BuiltinFunction::Form;

Components mixByBools(Arguments in) {
    return combine(in, [](const auto& x) { return choose(x[2].asBool(), x[1], x[0]); });
}

Components sameBits(Arguments in) { return in[0].value; }

Components alwaysTrue(Arguments) { return {Bool(true)}; }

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

Components fence(Arguments) {
    ir::fence();
    return {};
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
        return ir::max(toFloat(shiftRightSigned(top, 32 - kBits)) / static_cast<float>(kMask >> 1), -1.f);
    });
}

Components packDouble(Arguments in) { return joinDoubles(*numericType(Scalar::Double), in[0].value); }
Components unpackDouble(Arguments in) { return splitDoubles(in[0].value); }

// ---- The table

// Desktop programs take the integer min, max and clamp for granted.
constexpr Availability kIntegerRanges = {110, 300};
constexpr Availability kDerivatives = {110, 300, extension::named("OES_standard_derivatives")};
constexpr Availability kDerivativeControl = {450, kNever, extension::named("ARB_derivative_control")};
constexpr Availability kIntegerMix = {450, 310,
                                      extension::named("EXT_shader_integer_mix") | extension::kEs31Compatibility};
constexpr Availability kBitEncoding = {330, 300, extension::kBitEncoding | extension::kGpuShader5Desktop};
constexpr Availability kPackHalves = {420, 300, extension::kPacking};
constexpr Availability kPackWords = {400, 300, extension::kPacking | extension::kGpuShader5Desktop};
constexpr Availability kPackBytes = {400, 310, extension::kPacking | extension::kGpuShader5Desktop};
constexpr Availability kBitFields = {400, 310, extension::kGpuShader5Desktop};
constexpr Availability kStreams = {400, kNever, extension::kGpuShader5Desktop};
constexpr Availability kMemoryAtomics = {430, 310, extension::kStorageBuffers | extension::kCompute};
constexpr Availability kImageAtomics = {420, 320,
                                        extension::kImageLoadStore | extension::named("OES_shader_image_atomic")};
constexpr std::string_view kOrdering = "*+B F F|+B I I|+B U U", kEquality = "*+B F F|+B I I|+B U U|+B B B";

constexpr BuiltinFunction special(std::string_view name, std::string_view signatures, Form form, Availability available,
                                  uint8_t stages = kInAllStages) {
    return {name, signatures, nullptr, available, stages, false, form};
}

constexpr BuiltinFunction onMemory(std::string_view name, AtomicOp op) {
    const std::string_view signatures = op == AtomicOp::CompareExchange ? "i i i i|u u u u" : "i i i|u u u";
    return {name, signatures, nullptr, kMemoryAtomics, kInAllStages, false, Form::Atomic, op};
}

constexpr BuiltinFunction onImage(std::string_view name, AtomicOp op, std::string_view signatures = "n X P n",
                                  Availability available = kImageAtomics) {
    return {name, signatures, nullptr, available, kInAllStages, false, Form::ImageAtomic, op};
}

constexpr BuiltinFunction onCounter(std::string_view name, int8_t step) {
    return {name, "u c", nullptr, kAtomicCounters, kInAllStages, false, Form::Counter, AtomicOp::Add, step};
}

// GLSL 4.60 took over the functions of two extensions, without their suffix.
constexpr Availability from460(std::string_view name, ExtensionSet origin) {
    return name.ends_with("ARB") ? Availability{.extensions = origin} : Availability{460};
}

constexpr BuiltinFunction counterOp(std::string_view name, AtomicOp op, int8_t sign = 1) {
    const std::string_view signatures = op == AtomicOp::CompareExchange ? "u c u u" : "u c u";
    const Availability available = from460(name, extension::named("ARB_shader_atomic_counter_ops"));
    return {name, signatures, nullptr, available, kInAllStages, false, Form::Counter, op, sign};
}

// Each invocation is a group of its own, so that no result depends on the width of the processor's vectors.
constexpr BuiltinFunction vote(std::string_view name, Components (*evaluate)(Arguments)) {
    return {name, "b b", evaluate, from460(name, extension::named("ARB_shader_group_vote")), kInAllStages, false};
}

constexpr BuiltinFunction memoryBarrier(std::string_view name, Availability available, uint8_t stages = kInAllStages) {
    return {name, "v", fence, available, stages, false};
}

constexpr auto kFunctions = sortedByName<BuiltinFunction>({
    {"radians", "F F", ofFloat<radians>},
    {"degrees", "F F", ofFloat<degrees>},
    {"sin", "F F", ofFloat<ir::sin>},
    {"cos", "F F", ofFloat<ir::cos>},
    {"tan", "F F", ofFloat<ir::tan>},
    {"asin", "F F", ofFloat<ir::asin>},
    {"acos", "F F", ofFloat<ir::acos>},
    {"atan", "F F", ofFloat<ir::atan>},
    {"atan", "F F F", ofFloats<ir::atan2>},
    {"sinh", "F F", ofFloat<ir::sinh>, kSince130},
    {"cosh", "F F", ofFloat<ir::cosh>, kSince130},
    {"tanh", "F F", ofFloat<ir::tanh>, kSince130},
    {"asinh", "F F", ofFloat<ir::asinh>, kSince130},
    {"acosh", "F F", ofFloat<ir::acosh>, kSince130},
    {"atanh", "F F", ofFloat<ir::atanh>, kSince130},
    {"pow", "F F F", ofFloats<power>},
    {"exp", "F F", ofFloat<ir::exp>},
    {"log", "F F", ofFloat<ir::log>},
    {"exp2", "F F", ofFloat<ir::exp2>},
    {"log2", "F F", ofFloat<ir::log2>},
    {"sqrt", "*F F", each<sqrt>},
    {"inversesqrt", "*F F", each<inverseRoot>},

    {"abs", "*F F", each<abs>},
    {"abs", "I I", integerAbs, kIntegers},
    {"sign", "*F F", each<sign>},
    {"sign", "I I", integerSign, kIntegers},
    {"floor", "*F F", each<floor>},
    {"ceil", "*F F", each<ceil>},
    {"trunc", "*F F", each<trunc>, kSince130},
    {"truncate", "F F", each<trunc>, {.extensions = extension::kGpuShader4}},
    {"round", "*F F", each<roundEven>, kIntegers},
    {"roundEven", "*F F", each<roundEven>, kSince130},
    {"fract", "*F F", each<fraction>},
    {"mod", "*F F F|*F F f", each2<modulo>},
    {"modf", "*F F F&", splitFraction, kSince130, kInAllStages, false},
    {"min", "*F F F|*F F f", each2<minimum>},
    {"min", "I I I|I I i|U U U|U U u", integerMin, kIntegerRanges},
    {"max", "*F F F|*F F f", each2<maximum>},
    {"max", "I I I|I I i|U U U|U U u", integerMax, kIntegerRanges},
    {"clamp", "*F F F F|*F F f f", each3<clampBetween>},
    {"clamp", "I I I I|I I i i|U U U U|U U u u", integerClamp, kIntegerRanges},
    {"mix", "*F F F F|*F F F f", each3<blend>},
    {"mix", "*F F F B", mixByBools, kSince130},
    {"mix", "I I I B|U U U B|B B B B", mixByBools, kIntegerMix},
    {"step", "*F F F|*F f F", each2<step>},
    {"smoothstep", "*F F F F|*F f f F", each3<smoothStep>},
    {"isnan", "*B F", areNans, kSince130},
    {"isinf", "*B F", areInfinite, kSince130},
    {"fma", "F F F F", each3<fma>, kGpuShader5},
    {"fma", "D D D D", each3<fma>, kDoubles},
    {"frexp", "F F I&", splitExponent, kBitFields, kInAllStages, false},
    {"frexp", "D D I&", splitExponent, kDoubles, kInAllStages, false},
    {"ldexp", "F F I", scaleByExponent, kBitFields},
    {"ldexp", "D D I", scaleByExponent, kDoubles},

    {"uaddCarry", "U U U U&", addWithCarry, kBitFields, kInAllStages, false},
    {"usubBorrow", "U U U U&", subtractWithBorrow, kBitFields, kInAllStages, false},
    {"umulExtended", "v U U U& U&", multiplyExtended, kBitFields, kInAllStages, false},
    {"imulExtended", "v I I I& I&", multiplyExtended, kBitFields, kInAllStages, false},
    {"bitfieldExtract", "I I i i|U U i i", extractBits, kBitFields},
    {"bitfieldInsert", "I I I i i|U U U i i", insertBits, kBitFields},
    {"bitfieldReverse", "I I|U U", reverseBits, kBitFields},
    {"bitCount", "I I|I U", countBits, kBitFields},
    {"findLSB", "I I|I U", lowestBit, kBitFields},
    {"findMSB", "I I|I U", highestBit, kBitFields},

    {"floatBitsToInt", "I F", sameBits, kBitEncoding},
    {"floatBitsToUint", "U F", sameBits, kBitEncoding},
    {"intBitsToFloat", "F I", sameBits, kBitEncoding},
    {"uintBitsToFloat", "F U", sameBits, kBitEncoding},
    {"packUnorm2x16", "u f2", pack<Packed::Unsigned>, kPackWords},
    {"packSnorm2x16", "u f2", pack<Packed::Signed>, kPackHalves},
    {"packHalf2x16", "u f2", pack<Packed::Half>, kPackHalves},
    {"packUnorm4x8", "u f4", pack<Packed::Unsigned>, kPackBytes},
    {"packSnorm4x8", "u f4", pack<Packed::Signed>, kPackBytes},
    {"unpackUnorm2x16", "f2 u", unpack<Packed::Unsigned, 2>, kPackWords},
    {"unpackSnorm2x16", "f2 u", unpack<Packed::Signed, 2>, kPackHalves},
    {"unpackHalf2x16", "f2 u", unpack<Packed::Half, 2>, kPackHalves},
    {"unpackUnorm4x8", "f4 u", unpack<Packed::Unsigned, 4>, kPackBytes},
    {"unpackSnorm4x8", "f4 u", unpack<Packed::Signed, 4>, kPackBytes},
    {"packDouble2x32", "d u2", packDouble, kDoubles},
    {"unpackDouble2x32", "u2 d", unpackDouble, kDoubles},

    {"length", "*f F", length},
    {"distance", "*f F F", distance},
    {"dot", "*f F F", dot},
    {"cross", "*f3 f3 f3", cross},
    {"normalize", "*F F", normalize},
    {"faceforward", "*F F F F", faceForward},
    {"reflect", "*F F F", reflect},
    {"refract", "*F F F f", refract},
    special("ftransform", "f4", Form::Transform, kCompatibilityOnly, kInVertex),

    {"matrixCompMult", "*M M M", componentwise<Operator::Multiply>},
    {"outerProduct", "*+O F G", outerProduct, kSince120},
    {"transpose", "*T M", transpose, kSince120},
    {"determinant", "*f S", determinant, {150, 300}},
    {"inverse", "*S S", inverse, {140, 300}},

    {"lessThan", kOrdering, componentwise<Operator::Less>},
    {"lessThanEqual", kOrdering, componentwise<Operator::LessEqual>},
    {"greaterThan", kOrdering, componentwise<Operator::Greater>},
    {"greaterThanEqual", kOrdering, componentwise<Operator::GreaterEqual>},
    {"equal", kEquality, componentwise<Operator::Equal>},
    {"notEqual", kEquality, componentwise<Operator::NotEqual>},
    {"any", "+b B", reduce<Operator::Or>},
    {"all", "+b B", reduce<Operator::And>},
    {"not", "+B B", logicalNot},

    {"dFdx", "F F", ofFloat<derivativeX>, kDerivatives, kInFragment},
    {"dFdy", "F F", ofFloat<derivativeY>, kDerivatives, kInFragment},
    {"fwidth", "F F", ofFloat<derivativeWidth>, kDerivatives, kInFragment},
    {"dFdxFine", "F F", ofFloat<derivativeX>, kDerivativeControl, kInFragment},
    {"dFdyFine", "F F", ofFloat<derivativeY>, kDerivativeControl, kInFragment},
    {"fwidthFine", "F F", ofFloat<derivativeWidth>, kDerivativeControl, kInFragment},
    {"dFdxCoarse", "F F", ofFloat<coarseDerivativeX>, kDerivativeControl, kInFragment},
    {"dFdyCoarse", "F F", ofFloat<coarseDerivativeY>, kDerivativeControl, kInFragment},
    {"fwidthCoarse", "F F", ofFloat<coarseDerivativeWidth>, kDerivativeControl, kInFragment},
    {"noise1", "f F", noise<1>, kDesktop, kInAllStages, false},
    {"noise2", "f2 F", noise<2>, kDesktop, kInAllStages, false},
    {"noise3", "f3 F", noise<3>, kDesktop, kInAllStages, false},
    {"noise4", "f4 F", noise<4>, kDesktop, kInAllStages, false},
    special("interpolateAtCentroid", "F F", Form::Interpolate, kSampleInterpolation, kInFragment),
    special("interpolateAtSample", "F F i", Form::Interpolate, kSampleInterpolation, kInFragment),
    special("interpolateAtOffset", "F F f2", Form::Interpolate, kSampleInterpolation, kInFragment),

    special("EmitVertex", "v", Form::Emit, {110, 320, extension::kGeometry}, kInGeometry),
    special("EndPrimitive", "v", Form::End, {110, 320, extension::kGeometry}, kInGeometry),
    special("EmitStreamVertex", "v i", Form::Emit, kStreams, kInGeometry),
    special("EndStreamPrimitive", "v i", Form::End, kStreams, kInGeometry),

    vote("anyInvocation", sameBits),
    vote("allInvocations", sameBits),
    vote("allInvocationsEqual", alwaysTrue),
    vote("anyInvocationARB", sameBits),
    vote("allInvocationsARB", sameBits),
    vote("allInvocationsEqualARB", alwaysTrue),

    special("barrier", "v", Form::Barrier, kEverywhere, kInControl | kInCompute),
    memoryBarrier("memoryBarrier", {420, 310, extension::kImageLoadStore | extension::kCompute}),
    memoryBarrier("memoryBarrierAtomicCounter", kComputeShaders),
    memoryBarrier("memoryBarrierBuffer", kMemoryAtomics),
    memoryBarrier("memoryBarrierImage", kComputeShaders),
    memoryBarrier("memoryBarrierShared", kComputeShaders, kInCompute),
    memoryBarrier("groupMemoryBarrier", kComputeShaders, kInCompute),

    onCounter("atomicCounter", 0),
    onCounter("atomicCounterIncrement", 1),
    onCounter("atomicCounterDecrement", -1),
    counterOp("atomicCounterAdd", AtomicOp::Add),
    counterOp("atomicCounterSubtract", AtomicOp::Add, -1),
    counterOp("atomicCounterMin", AtomicOp::UMin),
    counterOp("atomicCounterMax", AtomicOp::UMax),
    counterOp("atomicCounterAnd", AtomicOp::And),
    counterOp("atomicCounterOr", AtomicOp::Or),
    counterOp("atomicCounterXor", AtomicOp::Xor),
    counterOp("atomicCounterExchange", AtomicOp::Exchange),
    counterOp("atomicCounterCompSwap", AtomicOp::CompareExchange),
    counterOp("atomicCounterAddARB", AtomicOp::Add),
    counterOp("atomicCounterSubtractARB", AtomicOp::Add, -1),
    counterOp("atomicCounterMinARB", AtomicOp::UMin),
    counterOp("atomicCounterMaxARB", AtomicOp::UMax),
    counterOp("atomicCounterAndARB", AtomicOp::And),
    counterOp("atomicCounterOrARB", AtomicOp::Or),
    counterOp("atomicCounterXorARB", AtomicOp::Xor),
    counterOp("atomicCounterExchangeARB", AtomicOp::Exchange),
    counterOp("atomicCounterCompSwapARB", AtomicOp::CompareExchange),
    onMemory("atomicAdd", AtomicOp::Add),
    onMemory("atomicMin", AtomicOp::IMin),
    onMemory("atomicMax", AtomicOp::IMax),
    onMemory("atomicAnd", AtomicOp::And),
    onMemory("atomicOr", AtomicOp::Or),
    onMemory("atomicXor", AtomicOp::Xor),
    onMemory("atomicExchange", AtomicOp::Exchange),
    onMemory("atomicCompSwap", AtomicOp::CompareExchange),

    special("imageLoad", "t X P", Form::ImageLoad, kImages),
    special("imageStore", "v X P t", Form::ImageStore, kImages),
    special("imageSize", "Z X", Form::ImageSize, {430, 310, extension::named("ARB_shader_image_size")}),
    special("imageSamples", "i W", Form::ImageSamples, kSampleCounts),
    onImage("imageAtomicAdd", AtomicOp::Add),
    onImage("imageAtomicMin", AtomicOp::IMin),
    onImage("imageAtomicMax", AtomicOp::IMax),
    onImage("imageAtomicAnd", AtomicOp::And),
    onImage("imageAtomicOr", AtomicOp::Or),
    onImage("imageAtomicXor", AtomicOp::Xor),
    onImage("imageAtomicExchange", AtomicOp::Exchange),
    onImage("imageAtomicExchange", AtomicOp::Exchange, "f Y P f",
            {450, 320, extension::named("OES_shader_image_atomic") | extension::kEs31Compatibility}),
    onImage("imageAtomicCompSwap", AtomicOp::CompareExchange, "n X P n n"),
});

}  // namespace
}  // namespace tessera::glsl::evaluators

namespace tessera::glsl {

std::span<const BuiltinFunction> builtinFunctions() { return evaluators::kFunctions; }
std::span<const BuiltinFunction> builtinFunctionsNamed(std::string_view name) {
    return rowsNamed(evaluators::kFunctions, name);
}

}  // namespace tessera::glsl
