// Versions, profiles and extensions: which language a shader is written in, and what that language has.
#pragma once

#include <string>
#include <string_view>

#include "languages/glsl/extensions.h"

namespace tessera::glsl {

using pipeline::Stage;

constexpr Availability kCompatibilityOnly = {.desktop = 110, .compatibilityOnly = true};
constexpr Availability kBeforeEs300 = {.desktop = 110, .es = 100, .removedFromEs = 300};
constexpr Availability kSince120 = {120, 300};
constexpr Availability kSince130 = {130, 300};
constexpr Availability kSince420 = {420, kNever, extension::k420Pack};
constexpr Availability kUniformBlocks = {140, 300, extension::kUniformBufferObject};
constexpr Availability kIntegers = {130, 300, extension::kGpuShader4};
constexpr Availability kDoubles = {400, kNever,
                                   extension::named("ARB_gpu_shader_fp64") | extension::named("vertex_attrib_64bit")};
constexpr Availability kGpuShader5 = {400, 320, extension::kGpuShader5};
constexpr Availability kSubroutines = {400, kNever, extension::named("ARB_shader_subroutine")};
constexpr Availability kGeometryShaders = {150, 320, extension::kGeometry};
constexpr Availability kTessellationShaders = {400, 320, extension::kTessellation};
constexpr Availability kComputeShaders = {430, 310, extension::kCompute};
constexpr Availability kStorageBlocks = {430, 310, extension::kStorageBuffers};
constexpr Availability kImages = {420, 310, extension::kImageLoadStore};
constexpr Availability kDesktopImages = {420, kNever, extension::kImageLoadStore};
constexpr Availability kAtomicCounters = {420, 310, extension::kAtomicCounters};
constexpr Availability kArraysOfArrays = {430, 310, extension::kArraysOfArrays};
constexpr Availability kVaryingLocations = {410, 310, extension::kSeparateShaders | extension::kEnhancedLayouts};
constexpr Availability kSampleInterpolation = {
    400, 320, extension::kGpuShader5Desktop | extension::named("OES_shader_multisample_interpolation")};
constexpr Availability kIoBlocks = {
    150, 320, extension::named("shader_io_blocks") | extension::kGeometry | extension::kTessellation};
constexpr Availability kClipDistances = {130, kNever, extension::kClipCullDistance};
constexpr Availability kCullDistances = {450, kNever,
                                         extension::kClipCullDistance | extension::named("ARB_cull_distance")};
constexpr Availability kEnhancedLayouts = {440, kNever, extension::kEnhancedLayouts};
constexpr Availability kSampleCounts = {450, kNever, extension::named("ARB_shader_texture_image_samples")};
constexpr Availability kViewportArrays = {410, kNever, extension::named("viewport_array")};
constexpr Availability kUniformLocations = {430, 310, extension::kExplicitUniformLocation};
constexpr Availability kConservativeDepth = {420, kNever, extension::named("ARB_conservative_depth")};
// With it come the rules that rank overloads.
constexpr Availability kUnsignedPromotion = {400, kNever,
                                             extension::kGpuShader5Desktop | extension::kImplicitConversions};
// Qualifiers in any order, and several layouts on one declaration.
constexpr Availability kFreeQualifiers = {420, 310, extension::k420Pack};

// A set of stages.
constexpr uint8_t stageBit(Stage stage) { return static_cast<uint8_t>(1 << static_cast<unsigned>(stage)); }
constexpr uint8_t kInVertex = stageBit(Stage::Vertex), kInGeometry = stageBit(Stage::Geometry);
constexpr uint8_t kInFragment = stageBit(Stage::Fragment), kInCompute = stageBit(Stage::Compute);
constexpr uint8_t kInControl = stageBit(Stage::TessControl), kInEvaluation = stageBit(Stage::TessEvaluation);
constexpr uint8_t kInTessellation = kInControl | kInEvaluation, kInAllStages = (1 << pipeline::kStageCount) - 1;
std::string_view stageName(Stage stage);

struct Language {
    Stage stage = Stage::Vertex;
    uint16_t version = 110;
    bool es = false, compatibility = true;
    bool allInvariant = false;  // by a #pragma. It matters only for matching, as every output is invariant in any case
    ExtensionSet enabled = 0;
    ExtensionSet warned = 0;  // enabled, but each use gets a warning
    bool spirv = false;       // the tree was made from a module, and its names only stand for locations and bindings

    bool hasInCore(const Availability& feature) const {
        if (es) return version >= feature.es && version < feature.removedFromEs;
        return version >= feature.desktop && (compatibility || !feature.compatibilityOnly);
    }
    bool has(const Availability& feature) const {
        return hasInCore(feature) || ((feature.extensions & enabled) != 0 && (!es || version < feature.removedFromEs));
    }
    bool isIn(uint8_t stages) const { return (stages & stageBit(stage)) != 0; }

    std::string name() const;
    // Such as "needs GLSL 1.30, but this is GLSL 1.10".
    std::string explainAbsence(const Availability& feature) const;
};

}  // namespace tessera::glsl
