// Declares built-in variables as those of GLSL. Each member of a block of them becomes a variable of its own.
#include <algorithm>

#include "languages/glsl/builtin/variables.h"
#include "languages/spirv/translator.h"

namespace tessera::spirv {
namespace {

using Role = glsl::BuiltinVariable::Role;

struct BuiltinName {
    uint32_t builtin;
    std::string_view name;
};

// The first row that suits the stage and direction counts.
constexpr BuiltinName kBuiltinNames[] = {
    {spv::BuiltInPosition, "gl_Position"},
    {spv::BuiltInPointSize, "gl_PointSize"},
    {spv::BuiltInClipDistance, "gl_ClipDistance"},
    {spv::BuiltInCullDistance, "gl_CullDistance"},
    {spv::BuiltInVertexId, "gl_VertexID"},
    {spv::BuiltInVertexIndex, "gl_VertexID"},
    {spv::BuiltInInstanceId, "gl_InstanceID"},
    {spv::BuiltInBaseVertex, "gl_BaseVertexARB"},
    {spv::BuiltInBaseInstance, "gl_BaseInstanceARB"},
    {spv::BuiltInDrawIndex, "gl_DrawIDARB"},
    {spv::BuiltInPrimitiveId, "gl_PrimitiveID"},
    {spv::BuiltInPrimitiveId, "gl_PrimitiveIDIn"},
    {spv::BuiltInInvocationId, "gl_InvocationID"},
    {spv::BuiltInLayer, "gl_Layer"},
    {spv::BuiltInViewportIndex, "gl_ViewportIndex"},
    {spv::BuiltInTessLevelOuter, "gl_TessLevelOuter"},
    {spv::BuiltInTessLevelInner, "gl_TessLevelInner"},
    {spv::BuiltInTessCoord, "gl_TessCoord"},
    {spv::BuiltInPatchVertices, "gl_PatchVerticesIn"},
    {spv::BuiltInFragCoord, "gl_FragCoord"},
    {spv::BuiltInPointCoord, "gl_PointCoord"},
    {spv::BuiltInFrontFacing, "gl_FrontFacing"},
    {spv::BuiltInSampleId, "gl_SampleID"},
    {spv::BuiltInSamplePosition, "gl_SamplePosition"},
    {spv::BuiltInSampleMask, "gl_SampleMask"},
    {spv::BuiltInSampleMask, "gl_SampleMaskIn"},
    {spv::BuiltInFragDepth, "gl_FragDepth"},
    {spv::BuiltInFragStencilRefEXT, "gl_FragStencilRefARB"},
    {spv::BuiltInHelperInvocation, "gl_HelperInvocation"},
    {spv::BuiltInNumWorkgroups, "gl_NumWorkGroups"},
    {spv::BuiltInWorkgroupId, "gl_WorkGroupID"},
    {spv::BuiltInLocalInvocationId, "gl_LocalInvocationID"},
    {spv::BuiltInGlobalInvocationId, "gl_GlobalInvocationID"},
    {spv::BuiltInLocalInvocationIndex, "gl_LocalInvocationIndex"},
};

const glsl::BuiltinVariable* findBuiltin(uint32_t builtin, const glsl::Language& language, const Qualifiers& given) {
    for (const BuiltinName& row : kBuiltinNames) {
        const auto* found = row.builtin == builtin ? findBuiltinVariable(row.name, language) : nullptr;
        if (!found) continue;
        if (found->has(glsl::BuiltinVariable::kPerVertex) && isSizedByVertices(language.stage, given)) return found;
        if (language.isIn(found->stages) && (found->role == Role::Output) == (given.storage == StorageClass::Out))
            return found;
    }
    return nullptr;
}

// Integers may have either sign.
bool suitsBuiltin(const Type& given, const Type& original, uint32_t mostElements) {
    if (original.isArray()) {
        return given.isArray() &&
               (original.isUnsized() ? given.length <= mostElements : given.length == original.length) &&
               suitsBuiltin(*given.element, *original.element, 0);
    }
    return &given == &original ||
           (given.isInteger() && original.isInteger() && given.components == original.components);
}

}  // namespace

Node Translator::builtinVariable(uint32_t builtin, StorageClass storage, const Type* type, Target decorated, Id id) {
    Variable variable = {.type = type, .qualifiers = {storage}};
    const glsl::BuiltinVariable* found = findBuiltin(builtin, unit_.language, variable.qualifiers);
    if (!found)
        unit_.fail(at_, "a {} shader has no such {} as the built-in {}", stageName(stage_),
                   storage == StorageClass::In ? "input" : "output", builtin);
    variable.name = found->name;
    variable.builtin = found;
    variable.qualifiers.varying.patch = found->has(glsl::BuiltinVariable::kPatch);
    if (builtin == spv::BuiltInFragCoord) variable.qualifiers.layout = fragCoordLayout_;
    if (storage == StorageClass::Out && stage_ != Stage::Fragment) {
        describeCapture({id}, variable.qualifiers.layout);
        describeCapture(decorated, variable.qualifiers.layout);
        declareCapturedVariable(unit_, variable.qualifiers.layout, *type, at_);
    }
    if (found->has(glsl::BuiltinVariable::kPerVertex) && isSizedByVertices(stage_, variable.qualifiers)) {
        require(type->isArray(), "{} must be an array, with an element for each vertex", found->name);
        type = type->element;
        glsl::BuiltinVariable* ofVertices = arena_.make(*found);
        ofVertices->role = storage == StorageClass::In ? Role::Input : Role::Output;
        variable.builtin = ofVertices;
        variable.name = arena_.copyText(text("gl_{}.{}", storage == StorageClass::In ? "in" : "out", found->name));
    }
    require(suitsBuiltin(*type, *unit_.typeOf(*found), unit_.limits.clipDistances), "{} cannot be {}", found->name,
            *type);
    return addGlobal(variable);
}

Node Translator::builtinMember(const Instruction& block, uint32_t member) {
    Node& known = builtinMembers_[{block.result, member}];
    if (known) return known;
    const TypeInfo& type = typeInfo(block.type);
    const std::span<const Field> fields = type.type->withoutArray().fields;
    const std::optional<uint32_t> builtin = module_.decoration({type.element, member}, spv::DecorationBuiltIn);
    if (!builtin || member >= fields.size())
        unit_.fail(at_, "member {} of %{} is not a built-in", member, block.result);
    return known = builtinVariable(*builtin, block[0] == spv::StorageClassInput ? StorageClass::In : StorageClass::Out,
                                   withElement(*type.type, fields[member].type), {type.element, member}, block.result);
}

}  // namespace tessera::spirv
