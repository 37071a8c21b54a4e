// The tables of built-in variables. A shader pays only for the rows that it names.
#include "languages/glsl/builtin/variables.h"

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

constexpr Availability kLegacy = kCompatibilityOnly, kSince150 = {150};
constexpr Availability kDualSource = {.extensions = extension::kDualSource};
constexpr Availability kDualSourceOutputs = {.extensions = extension::kDualSource, .removedFromEs = 300};
constexpr Availability kEsLimits = {410, 100, extension::kEs2Compatibility};
constexpr uint8_t kBeforeFragment = kInVertex | kInGeometry;

constexpr BuiltinVariable constant(std::string_view name, Limit limit, Availability available, uint8_t traits = 0) {
    return {name, "int", Constant, kInAllStages, available, 0, limit, traits};
}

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

constexpr BuiltinVariable kPerVertexMembers[] = {
    perVertex("gl_Position", "vec4", kEverywhere, varying::kPosition),
    perVertex("gl_PointSize", "float", kEverywhere, varying::kPointSize),
    perVertex("gl_ClipDistance", "float", {130}, varying::kClipDistance, kUnsized, &Limits::clipDistances),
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
    system("gl_VertexID", "int", kInVertex, kSince130, SystemValue::VertexId),
    system("gl_InstanceID", "int", kInVertex, {140, 300, extension::kDrawInstanced}, SystemValue::InstanceId),
    system("gl_InstanceIDARB", "int", kInVertex, {.extensions = extension::kDrawInstanced}, SystemValue::InstanceId),
    system("gl_InstanceIDEXT", "int", kInVertex, {.extensions = extension::kDrawInstancedEs}, SystemValue::InstanceId),

    {"gl_in", "gl_PerVertex", Input, kInGeometry, kSince150},
    system("gl_PrimitiveIDIn", "int", kInGeometry, kSince150, SystemValue::PrimitiveIdIn),
    {"gl_PrimitiveID", "int", Output, kInGeometry, kSince150, varying::kPrimitiveId},
    {"gl_Layer", "int", Output, kInGeometry, kSince150, varying::kLayer},

    system("gl_FragCoord", "vec4", kInFragment, kEverywhere, SystemValue::FragCoordX),
    system("gl_FrontFacing", "bool", kInFragment, kEverywhere, SystemValue::FrontFacing),
    system("gl_PointCoord", "vec2", kInFragment, kEverywhere, SystemValue::PointCoordX),
    {"gl_PrimitiveID", "int", Input, kInFragment, kSince150, varying::kPrimitiveId},
    {"gl_ClipDistance", "float", Input, kInFragment, {130}, varying::kClipDistance, &Limits::clipDistances, kUnsized},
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
    {"gl_FragDepthEXT", "float", Output, kInFragment, {.extensions = extension::kFragDepth}, output::kDepth},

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

    constant("gl_MaxLights", &Limits::lights, kLegacy),
    constant("gl_MaxClipPlanes", &Limits::clipDistances, kLegacy),
    constant("gl_MaxTextureUnits", &Limits::textureUnits, kLegacy),
    constant("gl_MaxTextureCoords", &Limits::textureCoordinates, kLegacy),
    constant("gl_MaxVertexAttribs", &Limits::vertexAttributes, kEverywhere),
    constant("gl_MaxDrawBuffers", &Limits::drawBuffers, kEverywhere),
    constant("gl_MaxDualSourceDrawBuffersEXT", &Limits::dualSourceDrawBuffers, kDualSource),
    constant("gl_MaxTextureImageUnits", &Limits::stageTextureUnits, kEverywhere),
    constant("gl_MaxVertexTextureImageUnits", &Limits::stageTextureUnits, kEverywhere),
    constant("gl_MaxGeometryTextureImageUnits", &Limits::stageTextureUnits, kSince150),
    constant("gl_MaxCombinedTextureImageUnits", &Limits::combinedTextureUnits, kEverywhere),
    constant("gl_MaxVertexUniformComponents", &Limits::stageUniformComponents, kDesktop),
    constant("gl_MaxGeometryUniformComponents", &Limits::stageUniformComponents, kSince150),
    constant("gl_MaxFragmentUniformComponents", &Limits::stageUniformComponents, kDesktop),
    constant("gl_MaxVertexUniformVectors", &Limits::stageUniformComponents, kEsLimits, kVec4s),
    constant("gl_MaxFragmentUniformVectors", &Limits::stageUniformComponents, kEsLimits, kVec4s),
    constant("gl_MaxVaryingFloats", &Limits::varyingComponents, kDesktop),
    constant("gl_MaxVaryingComponents", &Limits::varyingComponents, {130}),
    constant("gl_MaxVaryingVectors", &Limits::varyingComponents, {.es = 100, .removedFromEs = 300}, kVec4s),
    constant("gl_MaxVertexOutputComponents", &Limits::varyingComponents, kSince150),
    constant("gl_MaxVertexOutputVectors", &Limits::varyingComponents, {.es = 300}, kVec4s),
    constant("gl_MaxGeometryInputComponents", &Limits::varyingComponents, kSince150),
    constant("gl_MaxGeometryOutputComponents", &Limits::varyingComponents, kSince150),
    constant("gl_MaxGeometryVaryingComponents", &Limits::varyingComponents, kSince150),
    constant("gl_MaxFragmentInputComponents", &Limits::varyingComponents, kSince150),
    constant("gl_MaxFragmentInputVectors", &Limits::varyingComponents, {.es = 300}, kVec4s),
    constant("gl_MaxGeometryOutputVertices", &Limits::geometryOutputVertices, kSince150),
    constant("gl_MaxGeometryTotalOutputComponents", &Limits::geometryTotalOutputComponents, kSince150),
    constant("gl_MaxClipDistances", &Limits::clipDistances, {130}),
    constant("gl_MinProgramTexelOffset", &Limits::minTexelOffset, kSince130),
    constant("gl_MaxProgramTexelOffset", &Limits::maxTexelOffset, kSince130),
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
    return found;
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
