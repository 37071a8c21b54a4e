// The table of built-in constants.
#include "languages/glsl/builtin/variables.h"
#include "languages/glsl/name_table.h"

namespace tessera::glsl {
namespace {

using enum BuiltinVariable::Role;
using enum BuiltinVariable::Trait;

constexpr Availability kDualSource = {.extensions = extension::kDualSource};
constexpr Availability kEsLimits = {410, 100, extension::kEs2Compatibility};
constexpr Availability kPatchImages = {420, 320, extension::kImageLoadStore | extension::kTessellation};
constexpr Availability kPatchCounters = {420, 320, extension::kAtomicCounters | extension::kTessellation};
constexpr Availability kGeometryImages = {420, 320, extension::kImageLoadStore | extension::kGeometry};
constexpr Availability kGeometryCounters = {420, 320, extension::kAtomicCounters | extension::kGeometry};

constexpr BuiltinVariable constant(std::string_view name, int32_t Limits::*limit, Availability available,
                                   uint8_t traits = 0) {
    return {name, "int", Constant, kInAllStages, available, 0, limit, traits};
}

constexpr BuiltinVariable fixedConstant(std::string_view name, unsigned value, Availability available) {
    return {name, "int", Constant, kInAllStages, available, value};
}

constexpr auto kConstants = sortedByName<BuiltinVariable>({
    constant("gl_MaxLights", &Limits::lights, kCompatibilityOnly),
    constant("gl_MaxClipPlanes", &Limits::clipDistances, kCompatibilityOnly),
    constant("gl_MaxTextureUnits", &Limits::textureUnits, kCompatibilityOnly),
    constant("gl_MaxTextureCoords", &Limits::textureCoordinates, kCompatibilityOnly),
    constant("gl_MaxVertexAttribs", &Limits::vertexAttributes, kEverywhere),
    constant("gl_MaxDrawBuffers", &Limits::drawBuffers, kEverywhere),
    constant("gl_MaxDualSourceDrawBuffersEXT", &Limits::dualSourceDrawBuffers, kDualSource),
    constant("gl_MaxTextureImageUnits", &Limits::stageTextureUnits, kEverywhere),
    constant("gl_MaxVertexTextureImageUnits", &Limits::stageTextureUnits, kEverywhere),
    constant("gl_MaxGeometryTextureImageUnits", &Limits::stageTextureUnits, kGeometryShaders),
    constant("gl_MaxCombinedTextureImageUnits", &Limits::combinedTextureUnits, kEverywhere),
    constant("gl_MaxVertexUniformComponents", &Limits::stageUniformComponents, kDesktop),
    constant("gl_MaxGeometryUniformComponents", &Limits::stageUniformComponents, kGeometryShaders),
    constant("gl_MaxFragmentUniformComponents", &Limits::stageUniformComponents, kDesktop),
    constant("gl_MaxVertexUniformVectors", &Limits::stageUniformComponents, kEsLimits, kVec4s),
    constant("gl_MaxFragmentUniformVectors", &Limits::stageUniformComponents, kEsLimits, kVec4s),
    constant("gl_MaxVaryingFloats", &Limits::varyingComponents, kDesktop),
    constant("gl_MaxVaryingComponents", &Limits::varyingComponents, {130}),
    constant("gl_MaxVaryingVectors", &Limits::varyingComponents, {410, 100, 0, false, 300}, kVec4s),
    constant("gl_MaxVertexOutputComponents", &Limits::varyingComponents, {150}),
    constant("gl_MaxVertexOutputVectors", &Limits::varyingComponents, {.es = 300}, kVec4s),
    constant("gl_MaxGeometryInputComponents", &Limits::varyingComponents, kGeometryShaders),
    constant("gl_MaxGeometryOutputComponents", &Limits::varyingComponents, kGeometryShaders),
    constant("gl_MaxGeometryVaryingComponents", &Limits::varyingComponents, {150}),
    constant("gl_MaxFragmentInputComponents", &Limits::varyingComponents, {150}),
    constant("gl_MaxFragmentInputVectors", &Limits::varyingComponents, {.es = 300}, kVec4s),
    constant("gl_MaxGeometryOutputVertices", &Limits::geometryOutputVertices, kGeometryShaders),
    constant("gl_MaxGeometryTotalOutputComponents", &Limits::geometryTotalOutputComponents, kGeometryShaders),
    constant("gl_MaxClipDistances", &Limits::clipDistances, kClipDistances),
    constant("gl_MinProgramTexelOffset", &Limits::minTexelOffset, kIntegers),
    constant("gl_MaxProgramTexelOffset", &Limits::maxTexelOffset, kIntegers),
    constant("gl_MaxCullDistances", &Limits::clipDistances, kCullDistances),
    constant("gl_MaxCombinedClipAndCullDistances", &Limits::clipDistances, kCullDistances),
    fixedConstant("gl_MaxViewports", pipeline::kMaxViewports, kViewportArrays),
    constant("gl_MaxSamples", &Limits::samples,
             {450, 320, extension::named("OES_sample_variables") | extension::kEs31Compatibility}),
    fixedConstant("gl_MaxTransformFeedbackBuffers", pipeline::kMaxCaptureBuffers, kEnhancedLayouts),
    constant("gl_MaxTransformFeedbackInterleavedComponents", &Limits::captureInterleavedComponents, kEnhancedLayouts),

    constant("gl_MaxTessControlInputComponents", &Limits::varyingComponents, kTessellationShaders),
    constant("gl_MaxTessControlOutputComponents", &Limits::varyingComponents, kTessellationShaders),
    constant("gl_MaxTessControlTextureImageUnits", &Limits::stageTextureUnits, kTessellationShaders),
    constant("gl_MaxTessControlUniformComponents", &Limits::stageUniformComponents, kTessellationShaders),
    constant("gl_MaxTessEvaluationInputComponents", &Limits::varyingComponents, kTessellationShaders),
    constant("gl_MaxTessEvaluationOutputComponents", &Limits::varyingComponents, kTessellationShaders),
    constant("gl_MaxTessEvaluationTextureImageUnits", &Limits::stageTextureUnits, kTessellationShaders),
    constant("gl_MaxTessEvaluationUniformComponents", &Limits::stageUniformComponents, kTessellationShaders),
    constant("gl_MaxTessControlTotalOutputComponents", &Limits::controlTotalOutputComponents, kTessellationShaders),
    constant("gl_MaxTessPatchComponents", &Limits::patchComponents, kTessellationShaders),
    fixedConstant("gl_MaxPatchVertices", pipeline::kMaxPatchVertices, kTessellationShaders),
    fixedConstant("gl_MaxTessGenLevel", pipeline::kMaxTessLevel, kTessellationShaders),

    constant("gl_MaxVertexAtomicCounters", &Limits::stageCounters, kAtomicCounters),
    constant("gl_MaxVertexAtomicCounterBuffers", &Limits::stageCounterBuffers, kAtomicCounters),
    constant("gl_MaxVertexImageUniforms", &Limits::stageImageUniforms, kImages),
    constant("gl_MaxTessControlAtomicCounters", &Limits::stageCounters, kPatchCounters),
    constant("gl_MaxTessControlAtomicCounterBuffers", &Limits::stageCounterBuffers, kPatchCounters),
    constant("gl_MaxTessControlImageUniforms", &Limits::stageImageUniforms, kPatchImages),
    constant("gl_MaxTessEvaluationAtomicCounters", &Limits::stageCounters, kPatchCounters),
    constant("gl_MaxTessEvaluationAtomicCounterBuffers", &Limits::stageCounterBuffers, kPatchCounters),
    constant("gl_MaxTessEvaluationImageUniforms", &Limits::stageImageUniforms, kPatchImages),
    constant("gl_MaxGeometryAtomicCounters", &Limits::stageCounters, kGeometryCounters),
    constant("gl_MaxGeometryAtomicCounterBuffers", &Limits::stageCounterBuffers, kGeometryCounters),
    constant("gl_MaxGeometryImageUniforms", &Limits::stageImageUniforms, kGeometryImages),
    constant("gl_MaxFragmentAtomicCounters", &Limits::stageCounters, kAtomicCounters),
    constant("gl_MaxFragmentAtomicCounterBuffers", &Limits::stageCounterBuffers, kAtomicCounters),
    constant("gl_MaxFragmentImageUniforms", &Limits::stageImageUniforms, kImages),
    constant("gl_MaxComputeAtomicCounters", &Limits::stageCounters, kComputeShaders),
    constant("gl_MaxComputeAtomicCounterBuffers", &Limits::stageCounterBuffers, kComputeShaders),
    constant("gl_MaxComputeImageUniforms", &Limits::stageImageUniforms, kComputeShaders),
    constant("gl_MaxCombinedAtomicCounters", &Limits::combinedCounters, kAtomicCounters),
    constant("gl_MaxCombinedAtomicCounterBuffers", &Limits::combinedCounterBuffers, kAtomicCounters),
    constant("gl_MaxAtomicCounterBindings", &Limits::counterBufferBindings, kAtomicCounters),
    constant("gl_MaxAtomicCounterBufferSize", &Limits::counterBufferBytes, kAtomicCounters),
    constant("gl_MaxCombinedImageUniforms", &Limits::combinedImageUniforms, kImages),
    constant("gl_MaxImageUnits", &Limits::imageUnits, kImages),
    constant("gl_MaxImageSamples", &Limits::imageSamples, kDesktopImages),
    constant("gl_MaxCombinedImageUnitsAndFragmentOutputs", &Limits::combinedOutputResources, kDesktopImages),
    constant("gl_MaxCombinedShaderOutputResources", &Limits::combinedOutputResources,
             {430, 310, extension::kEs31Compatibility}),

    constant("gl_MaxComputeUniformComponents", &Limits::stageUniformComponents, kComputeShaders),
    constant("gl_MaxComputeTextureImageUnits", &Limits::stageTextureUnits, kComputeShaders),
    {"gl_MaxComputeWorkGroupCount", "ivec3", Constant, kInAllStages, kComputeShaders, pipeline::kMaxGroupCount},
    // The checker knows the values of these two.
    {"gl_MaxComputeWorkGroupSize", "ivec3", Constant, kInAllStages, kComputeShaders},
    {"gl_WorkGroupSize", "uvec3", Constant, kInCompute, kComputeShaders},
});

}  // namespace

std::span<const BuiltinVariable> builtinConstants() { return kConstants; }

const BuiltinVariable* findBuiltinConstant(std::string_view name) {
    const std::span<const BuiltinVariable> rows = rowsNamed(kConstants, name);
    return rows.empty() ? nullptr : rows.data();
}

}  // namespace tessera::glsl
