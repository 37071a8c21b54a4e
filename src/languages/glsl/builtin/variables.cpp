// The tables of built-in variables and structures. A shader pays only for the rows that it names.
#include "languages/glsl/builtin/variables.h"

#include <cstddef>
#include <vector>

#include "languages/glsl/name_table.h"
#include "languages/glsl/text/keywords.h"
#include "shader/attribute_slots.h"

namespace tessera::glsl {
namespace {

namespace attribute = pipeline::attribute;
namespace output = pipeline::fragment_output;
namespace varying = pipeline::varying;
using pipeline::SystemValue;
using enum BuiltinVariable::Role;
using enum BuiltinVariable::Trait;
using Limit = int32_t Limits::*;
using pipeline::CallConstants;

constexpr Availability kLegacy = kCompatibilityOnly;
constexpr Availability kDualSourceOutputs = {.extensions = extension::kDualSource, .removedFromEs = 300};
constexpr Availability kDrawParameters = {.extensions = extension::named("ARB_shader_draw_parameters")};
constexpr Availability kStencilExport = {.extensions = extension::named("ARB_shader_stencil_export")};
constexpr Availability kSampleShading = {
    400, 320, extension::named("ARB_sample_shading") | extension::named("OES_sample_variables")};
constexpr Availability kCoverage = {400, 320, extension::kGpuShader5Desktop | extension::named("OES_sample_variables")};
constexpr Availability kInstancedGeometry = {400, 320, extension::kGpuShader5Desktop | extension::kGeometry};
constexpr ExtensionSet kEarlyLayers = extension::named("ARB_shader_viewport_layer_array");
constexpr ExtensionSet kLateLayers = extension::named("ARB_fragment_layer_viewport");
constexpr uint8_t kBeforeFragment = kInVertex | kInEvaluation | kInGeometry;

constexpr BuiltinVariable state(std::string_view name, std::string_view type, Limit length = nullptr) {
    return {name, type, Uniform, kInAllStages, kLegacy, 0, length};
}

constexpr BuiltinVariable vertexInput(std::string_view name, std::string_view type, unsigned slot) {
    return {name, type, Input, kInVertex, kLegacy, 4 * slot};
}

constexpr BuiltinVariable system(std::string_view name, std::string_view type, uint8_t stages, Availability available,
                                 SystemValue first) {
    return {name, type, System, stages, available, static_cast<unsigned>(first)};
}

constexpr BuiltinVariable perVertex(std::string_view name, std::string_view type, Availability available, unsigned slot,
                                    uint8_t traits = 0, Limit length = nullptr) {
    return {name, type, Output, kBeforeFragment, available, slot, length, static_cast<uint8_t>(traits | kPerVertex)};
}

constexpr BuiltinVariable ofCall(std::string_view name, std::string_view type, uint8_t stages, Availability available,
                                 unsigned offset) {
    return {name, type, Call, stages, available, offset};
}

constexpr BuiltinVariable tessLevels(std::string_view name, uint8_t stage, unsigned slot, uint8_t length) {
    return {name,   "float", stage == kInControl ? Output : Input, stage, kTessellationShaders, slot, nullptr,
            kPatch, length};
}

constexpr BuiltinVariable boundingBox(std::string_view name, Availability available) {
    return {name, "vec4", Ignored, kInControl, available, 0, nullptr, kPatch, 2};
}

constexpr BuiltinVariable kPerVertexMembers[] = {
    perVertex("gl_Position", "vec4", kEverywhere, varying::kPosition),
    perVertex("gl_PointSize", "float", kEverywhere, varying::kPointSize),
    perVertex("gl_ClipDistance", "float", kClipDistances, varying::kClipDistance, kUnsized, &Limits::clipDistances),
    perVertex("gl_CullDistance", "float", kCullDistances, varying::kClipDistance, kUnsized | kCull,
              &Limits::clipDistances),
    perVertex("gl_ClipVertex", "vec4", kLegacy, varying::kClipVertex),
    perVertex("gl_FrontColor", "vec4", kLegacy, varying::kColor, kColor),
    perVertex("gl_BackColor", "vec4", kLegacy, varying::kBackColor, kColor),
    perVertex("gl_FrontSecondaryColor", "vec4", kLegacy, varying::kColor + 4, kColor),
    perVertex("gl_BackSecondaryColor", "vec4", kLegacy, varying::kBackColor + 4, kColor),
    perVertex("gl_TexCoord", "vec4", kLegacy, varying::kTextureCoordinate, kUnsized, &Limits::textureCoordinates),
    perVertex("gl_FogFragCoord", "float", kLegacy, varying::kFog),
};

constexpr auto kVariables = sortedByName<BuiltinVariable>({
    vertexInput("gl_Vertex", "vec4", attribute::kPosition),
    vertexInput("gl_Normal", "vec3", attribute::kNormal),
    vertexInput("gl_Color", "vec4", attribute::kColor),
    vertexInput("gl_SecondaryColor", "vec4", attribute::kSecondaryColor),
    vertexInput("gl_FogCoord", "float", attribute::kFog),
    vertexInput("gl_MultiTexCoord0", "vec4", attribute::kTextureCoordinate),
    vertexInput("gl_MultiTexCoord1", "vec4", attribute::kTextureCoordinate + 1),
    vertexInput("gl_MultiTexCoord2", "vec4", attribute::kTextureCoordinate + 2),
    vertexInput("gl_MultiTexCoord3", "vec4", attribute::kTextureCoordinate + 3),
    vertexInput("gl_MultiTexCoord4", "vec4", attribute::kTextureCoordinate + 4),
    vertexInput("gl_MultiTexCoord5", "vec4", attribute::kTextureCoordinate + 5),
    vertexInput("gl_MultiTexCoord6", "vec4", attribute::kTextureCoordinate + 6),
    vertexInput("gl_MultiTexCoord7", "vec4", attribute::kTextureCoordinate + 7),
    system("gl_VertexID", "int", kInVertex, kIntegers, SystemValue::VertexId),
    system("gl_InstanceID", "int", kInVertex, {140, 300, extension::kDrawInstanced | extension::kGpuShader4},
           SystemValue::InstanceId),
    system("gl_InstanceIDARB", "int", kInVertex, {.extensions = extension::kDrawInstanced}, SystemValue::InstanceId),
    system("gl_InstanceIDEXT", "int", kInVertex, {.extensions = extension::named("EXT_draw_instanced")},
           SystemValue::InstanceId),
    ofCall("gl_BaseVertex", "int", kInVertex, {460}, offsetof(CallConstants, baseVertex)),
    ofCall("gl_BaseInstance", "int", kInVertex, {460}, offsetof(CallConstants, baseInstance)),
    ofCall("gl_DrawID", "int", kInVertex, {460}, offsetof(CallConstants, drawId)),
    ofCall("gl_BaseVertexARB", "int", kInVertex, kDrawParameters, offsetof(CallConstants, baseVertex)),
    ofCall("gl_BaseInstanceARB", "int", kInVertex, kDrawParameters, offsetof(CallConstants, baseInstance)),
    ofCall("gl_DrawIDARB", "int", kInVertex, kDrawParameters, offsetof(CallConstants, drawId)),
    {"gl_Layer",
     "int",
     Output,
     kInVertex,
     {.extensions = kEarlyLayers | extension::named("AMD_vertex_shader_layer")},
     varying::kLayer},
    {"gl_ViewportIndex",
     "int",
     Output,
     kInVertex,
     {.extensions = kEarlyLayers | extension::named("AMD_vertex_shader_viewport_index")},
     varying::kViewportIndex},

    {"gl_in", "gl_PerVertex", Input, kInTessellation, kTessellationShaders},
    {"gl_out", "gl_PerVertex", Output, kInControl, kTessellationShaders},
    system("gl_PatchVerticesIn", "int", kInTessellation, kTessellationShaders, SystemValue::PatchVerticesIn),
    system("gl_PrimitiveID", "int", kInTessellation, kTessellationShaders, SystemValue::PrimitiveIdIn),
    system("gl_InvocationID", "int", kInControl, kTessellationShaders, SystemValue::InvocationId),
    system("gl_TessCoord", "vec3", kInEvaluation, kTessellationShaders, SystemValue::TessCoordU),
    tessLevels("gl_TessLevelOuter", kInControl, pipeline::patch::kOuterLevel, 4),
    tessLevels("gl_TessLevelInner", kInControl, pipeline::patch::kInnerLevel, 2),
    tessLevels("gl_TessLevelOuter", kInEvaluation, pipeline::patch::kOuterLevel, 4),
    tessLevels("gl_TessLevelInner", kInEvaluation, pipeline::patch::kInnerLevel, 2),
    boundingBox("gl_BoundingBox", {kNever, 320, extension::kEs32Compatibility}),
    boundingBox("gl_BoundingBoxEXT", {.extensions = extension::named("EXT_primitive_bounding_box")}),
    boundingBox("gl_BoundingBoxOES", {.extensions = extension::named("OES_primitive_bounding_box")}),
    {"gl_Layer", "int", Output, kInEvaluation, {.extensions = kEarlyLayers}, varying::kLayer},
    {"gl_ViewportIndex", "int", Output, kInEvaluation, {.extensions = kEarlyLayers}, varying::kViewportIndex},

    {"gl_in", "gl_PerVertex", Input, kInGeometry, kGeometryShaders},
    system("gl_PrimitiveIDIn", "int", kInGeometry, kGeometryShaders, SystemValue::PrimitiveIdIn),
    {"gl_PrimitiveID", "int", Output, kInGeometry, kGeometryShaders, varying::kPrimitiveId},
    {"gl_Layer", "int", Output, kInGeometry, kGeometryShaders, varying::kLayer},
    {"gl_ViewportIndex", "int", Output, kInGeometry, kViewportArrays, varying::kViewportIndex},
    system("gl_InvocationID", "int", kInGeometry, kInstancedGeometry, SystemValue::InvocationId),

    system("gl_FragCoord", "vec4", kInFragment, kEverywhere, SystemValue::FragCoordX),
    system("gl_FrontFacing", "bool", kInFragment, kEverywhere, SystemValue::FrontFacing),
    system("gl_PointCoord", "vec2", kInFragment, kEverywhere, SystemValue::PointCoordX),
    {"gl_PrimitiveID",
     "int",
     Input,
     kInFragment,
     {150, 320, extension::kGeometry | extension::kGpuShader4},
     varying::kPrimitiveId},
    {"gl_ClipDistance", "float", Input, kInFragment, kClipDistances, varying::kClipDistance, &Limits::clipDistances,
     kUnsized},
    {"gl_CullDistance", "float", Input, kInFragment, kCullDistances, varying::kClipDistance, &Limits::clipDistances,
     kUnsized | kCull},
    {"gl_Layer", "int", Input, kInFragment, {430, 320, kLateLayers | extension::kGeometry}, varying::kLayer},
    {"gl_ViewportIndex",
     "int",
     Input,
     kInFragment,
     {430, kNever, kLateLayers | extension::named("OES_viewport_array")},
     varying::kViewportIndex},
    system("gl_HelperInvocation", "bool", kInFragment, {450, 310, extension::kEs31Compatibility},
           SystemValue::HelperInvocation),
    system("gl_SampleID", "int", kInFragment, kSampleShading, SystemValue::SampleId),
    system("gl_SamplePosition", "vec2", kInFragment, kSampleShading, SystemValue::SamplePositionX),
    system("gl_NumSamples", "int", kInFragment, kSampleShading, SystemValue::SampleCount),
    {"gl_SampleMaskIn", "int", System, kInFragment, kCoverage, static_cast<unsigned>(SystemValue::SampleMaskIn),
     nullptr, 0, 1},
    {"gl_SampleMask", "int", Output, kInFragment, kSampleShading, output::kSampleMask, nullptr, 0, 1},
    {"gl_LastFragData",
     "vec4",
     Target,
     kInFragment,
     {.extensions = extension::kFramebufferFetch, .removedFromEs = 300},
     output::kColor,
     &Limits::drawBuffers},
    {"gl_Color", "vec4", Input, kInFragment, kLegacy, varying::kColor, nullptr, kColor},
    {"gl_SecondaryColor", "vec4", Input, kInFragment, kLegacy, varying::kColor + 4, nullptr, kColor},
    {"gl_TexCoord", "vec4", Input, kInFragment, kLegacy, varying::kTextureCoordinate, &Limits::textureCoordinates,
     kUnsized},
    {"gl_FogFragCoord", "float", Input, kInFragment, kLegacy, varying::kFog},
    {"gl_FragColor", "vec4", Output, kInFragment, kBeforeEs300, output::kColor},
    {"gl_FragData", "vec4", Output, kInFragment, kBeforeEs300, output::kColor, &Limits::drawBuffers},
    {"gl_SecondaryFragColorEXT", "vec4", Output, kInFragment, kDualSourceOutputs, output::kSecondSource},
    {"gl_SecondaryFragDataEXT", "vec4", Output, kInFragment, kDualSourceOutputs, output::kSecondSource,
     &Limits::dualSourceDrawBuffers},
    {"gl_FragDepth", "float", Output, kInFragment, {110, 300}, output::kDepth},
    {"gl_FragStencilRefARB", "int", Output, kInFragment, kStencilExport, output::kStencil},
    {"gl_FragDepthEXT",
     "float",
     Output,
     kInFragment,
     {.extensions = extension::named("EXT_frag_depth")},
     output::kDepth},

    ofCall("gl_NumWorkGroups", "uvec3", kInCompute, kComputeShaders, offsetof(CallConstants, groupCounts)),
    system("gl_WorkGroupID", "uvec3", kInCompute, kComputeShaders, SystemValue::GroupIdX),
    system("gl_LocalInvocationID", "uvec3", kInCompute, kComputeShaders, SystemValue::LocalIdX),
    system("gl_LocalInvocationIndex", "uint", kInCompute, kComputeShaders, SystemValue::LocalIndex),
    {"gl_GlobalInvocationID", "uvec3", GlobalId, kInCompute, kComputeShaders},

    {"gl_DepthRange", "gl_DepthRangeParameters", Uniform, kInAllStages, kEverywhere},
    state("gl_ModelViewMatrix", "mat4"),
    state("gl_ModelViewMatrixInverse", "mat4"),
    state("gl_ModelViewMatrixTranspose", "mat4"),
    state("gl_ModelViewMatrixInverseTranspose", "mat4"),
    state("gl_ProjectionMatrix", "mat4"),
    state("gl_ProjectionMatrixInverse", "mat4"),
    state("gl_ProjectionMatrixTranspose", "mat4"),
    state("gl_ProjectionMatrixInverseTranspose", "mat4"),
    state("gl_ModelViewProjectionMatrix", "mat4"),
    state("gl_ModelViewProjectionMatrixInverse", "mat4"),
    state("gl_ModelViewProjectionMatrixTranspose", "mat4"),
    state("gl_ModelViewProjectionMatrixInverseTranspose", "mat4"),
    state("gl_TextureMatrix", "mat4", &Limits::textureCoordinates),
    state("gl_TextureMatrixInverse", "mat4", &Limits::textureCoordinates),
    state("gl_TextureMatrixTranspose", "mat4", &Limits::textureCoordinates),
    state("gl_TextureMatrixInverseTranspose", "mat4", &Limits::textureCoordinates),
    state("gl_NormalMatrix", "mat3"),
    state("gl_NormalScale", "float"),
    state("gl_ClipPlane", "vec4", &Limits::clipDistances),
    state("gl_Point", "gl_PointParameters"),
    state("gl_FrontMaterial", "gl_MaterialParameters"),
    state("gl_BackMaterial", "gl_MaterialParameters"),
    state("gl_LightSource", "gl_LightSourceParameters", &Limits::lights),
    state("gl_LightModel", "gl_LightModelParameters"),
    state("gl_FrontLightModelProduct", "gl_LightModelProducts"),
    state("gl_BackLightModelProduct", "gl_LightModelProducts"),
    state("gl_FrontLightProduct", "gl_LightProducts", &Limits::lights),
    state("gl_BackLightProduct", "gl_LightProducts", &Limits::lights),
    state("gl_TextureEnvColor", "vec4", &Limits::textureUnits),
    state("gl_EyePlaneS", "vec4", &Limits::textureCoordinates),
    state("gl_EyePlaneT", "vec4", &Limits::textureCoordinates),
    state("gl_EyePlaneR", "vec4", &Limits::textureCoordinates),
    state("gl_EyePlaneQ", "vec4", &Limits::textureCoordinates),
    state("gl_ObjectPlaneS", "vec4", &Limits::textureCoordinates),
    state("gl_ObjectPlaneT", "vec4", &Limits::textureCoordinates),
    state("gl_ObjectPlaneR", "vec4", &Limits::textureCoordinates),
    state("gl_ObjectPlaneQ", "vec4", &Limits::textureCoordinates),
    state("gl_Fog", "gl_FogParameters"),
});

constexpr BuiltinStruct kStructs[] = {
    {"gl_DepthRangeParameters", "float near far diff", kEverywhere},
    {"gl_PointParameters",
     "float size sizeMin sizeMax fadeThresholdSize distanceConstantAttenuation distanceLinearAttenuation "
     "distanceQuadraticAttenuation"},
    {"gl_MaterialParameters", "vec4 emission ambient diffuse specular float shininess"},
    {"gl_LightSourceParameters",
     "vec4 ambient diffuse specular position halfVector vec3 spotDirection float spotExponent spotCutoff "
     "spotCosCutoff constantAttenuation linearAttenuation quadraticAttenuation"},
    {"gl_LightModelParameters", "vec4 ambient"},
    {"gl_LightModelProducts", "vec4 sceneColor"},
    {"gl_LightProducts", "vec4 ambient diffuse specular"},
    {"gl_FogParameters", "vec4 color float density start end scale"},
};

}  // namespace

std::span<const BuiltinVariable> builtinVariables() { return kVariables; }
std::span<const BuiltinVariable> perVertexMembers() { return kPerVertexMembers; }

const BuiltinVariable* findPerVertexMember(std::string_view name) {
    for (const BuiltinVariable& member : kPerVertexMembers) {
        if (member.name == name) return &member;
    }
    return nullptr;
}

const BuiltinVariable* findBuiltinVariable(std::string_view name, const Language& language) {
    const BuiltinVariable* found = findPerVertexMember(name);
    for (const BuiltinVariable& row : rowsNamed(kVariables, name)) {
        if (!found || language.isIn(row.stages)) found = &row;
    }
    return found ? found : findBuiltinConstant(name);
}

const BuiltinStruct* findBuiltinStruct(std::string_view name) {
    for (const BuiltinStruct& description : kStructs) {
        if (description.name == name) return &description;
    }
    return nullptr;
}

const Type* makeType(Arena& arena, const BuiltinStruct& description) {
    std::vector<Field> fields;
    const Type* type = nullptr;
    for (std::string_view rest = description.members; !rest.empty();) {
        const std::string_view word = takeUntil(rest, ' ');
        if (const Keyword* keyword = findKeyword(word)) {
            type = basicType(keyword->type);
        } else {
            fields.push_back({word, type, Precision::High});
        }
    }
    return recordType(arena, Type::Kind::Struct, description.name, fields);
}

}  // namespace tessera::glsl
