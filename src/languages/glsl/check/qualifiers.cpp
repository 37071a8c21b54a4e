// Which qualifiers and types go with which kind of declaration.
#include <algorithm>

#include "languages/glsl/check/declarations.h"

namespace tessera::glsl {
namespace {

bool isVertexInput(const Unit& unit, StorageClass storage) {
    return unit.language.stage == Stage::Vertex && storage == StorageClass::In;
}

bool isFragmentOutput(const Unit& unit, StorageClass storage) {
    return unit.language.stage == Stage::Fragment && storage == StorageClass::Out;
}

void checkVaryingType(Unit& unit, StorageClass storage, const VaryingQualifiers& varying, const Type& type,
                      Location at) {
    const Language& language = unit.language;
    if (type.contains(Type::kStructs)) unit.need({150, 300}, at, "a structure between stages");
    const bool isInterpolated =
        (language.es && language.version < 310) || (language.stage == Stage::Fragment && storage == StorageClass::In);
    unit.check(!isInterpolated || !type.contains(Type::kIntegers | Type::kDoubles) ||
                   varying.interpolation == Interpolation::Flat,
               at, "{} cannot be interpolated, and must be 'flat'",
               type.contains(Type::kIntegers) ? "integers" : "doubles");
}

}  // namespace

void forbidQualifiers(Unit& unit, const Qualifiers& qualifiers, Location at, std::string_view what) {
    const bool isPlain = qualifiers.storage == StorageClass::None && !qualifiers.isConst &&
                         qualifiers.varying == VaryingQualifiers() && qualifiers.layout == LayoutQualifiers() &&
                         qualifiers.memory == 0 && !qualifiers.subroutine;
    unit.check(isPlain, at, "{} can have no qualifier but a precision", what);
}

StorageClass resolveStorage(Unit& unit, StorageClass given, Location at) {
    const Stage stage = unit.language.stage;
    switch (given) {
    case StorageClass::Attribute:
        unit.check(stage == Stage::Vertex, at, "only a vertex shader has attributes");
        return StorageClass::In;
    case StorageClass::Varying:
        unit.require(!unit.language.isIn(kInTessellation | kInCompute), at, "a {} shader has no 'varying'",
                     stageName(stage));
        return stage == Stage::Fragment ? StorageClass::In : StorageClass::Out;
    case StorageClass::In:
    case StorageClass::Out: {
        constexpr ExtensionSet kLayouts = extension::kExplicitAttribLocation | extension::kFragmentCoordConventions |
                                          extension::named("ARB_separate_shader_objects") | extension::kGpuShader4 |
                                          kConservativeDepth.extensions;
        unit.need({130, 300, kLayouts}, at, "'in' or 'out' on a global variable");
        unit.require(stage != Stage::Compute, at, "a compute shader has no inputs or outputs of its own");
        return given;
    }
    case StorageClass::InOut:
        unit.require(stage == Stage::Fragment && unit.language.has(kSince130) &&
                         unit.language.has({.extensions = extension::kFramebufferFetch}),
                     at, "only a parameter can be 'inout', or a fragment output with GL_EXT_shader_framebuffer_fetch");
        return StorageClass::Out;
    case StorageClass::Buffer: unit.fail(at, "a buffer variable must be in a block");
    case StorageClass::Shared:
        unit.check(stage == Stage::Compute, at, "only a compute shader has shared variables");
        return given;
    default: return given;
    }
}

void checkVaryingQualifiers(Unit& unit, StorageClass storage, const VaryingQualifiers& varying, Location at) {
    const bool isInterface = storage == StorageClass::In || storage == StorageClass::Out;
    const bool isVarying = isInterface && !isVertexInput(unit, storage) && !isFragmentOutput(unit, storage);
    unit.check(
        isVarying || (varying.interpolation == Interpolation::Unspecified && !varying.centroid && !varying.sample), at,
        "only what passes between stages can have an interpolation, or be 'centroid' or 'sample'");
    const Stage patchStage = storage == StorageClass::In ? Stage::TessEvaluation : Stage::TessControl;
    unit.check(!varying.patch || (isInterface && unit.language.stage == patchStage), at,
               "only a control shader's output and an evaluation shader's input can be 'patch'");
    const bool mayBeInvariant = storage == StorageClass::Out || (isVarying && unit.language.has(kBeforeEs300));
    unit.check(!varying.invariant || mayBeInvariant, at, "only an output can be 'invariant'");
}

void checkInterfaceType(Unit& unit, StorageClass storage, const VaryingQualifiers& varying, const Type& type,
                        Location at) {
    if (!unit.check(!type.contains(Type::kBools | Type::kOpaque), at, "an input or output cannot be {}", type)) return;
    if (type.contains(Type::kIntegers) && !unit.need(kIntegers, at, "an integer input or output")) return;
    if (isVertexInput(unit, storage)) {
        unit.check(!type.contains(Type::kStructs), at, "a vertex attribute cannot be a structure");
        if (type.isArray()) unit.need({150}, at, "an array of vertex attributes");
        if (type.contains(Type::kDoubles))
            unit.need({410, kNever, extension::named("ARB_vertex_attrib_64bit")}, at, "a vertex attribute of doubles");
    } else if (isFragmentOutput(unit, storage)) {
        const Type& element = type.withoutArray();
        const bool isNested = unit.language.es && type.isArray() && type.element->isArray();
        unit.check((element.isScalar() || element.isVector()) && !element.isOf(Scalar::Double) && !isNested, at,
                   "a fragment output cannot be {}", type);
    } else {
        checkVaryingType(unit, storage, varying, type, at);
    }
}

void allowVaryingLayouts(Unit& unit, const LayoutQualifiers& layout, StorageClass storage, Location at) {
    if (storage == StorageClass::In)
        return allowLayouts(unit, layout, {LayoutId::Location, LayoutId::Component}, at, "an input");
    allowLayouts(unit, layout,
                 {LayoutId::Location, LayoutId::Component, LayoutId::Stream, LayoutId::CaptureBuffer,
                  LayoutId::CaptureOffset, LayoutId::CaptureStride},
                 at, "an output");
    unit.check(!layout.has(LayoutId::Stream) || unit.language.stage == Stage::Geometry, at,
               "only a geometry shader's output has a stream");
}

void checkVaryingLayout(Unit& unit, Qualifiers& qualifiers, Location at) {
    LayoutQualifiers& layout = qualifiers.layout;
    if (layout.has(LayoutId::Location)) unit.need(kVaryingLocations, at, "a location between stages");
    allowVaryingLayouts(unit, layout, qualifiers.storage, at);
    if (qualifiers.storage != StorageClass::Out) return;
    if (layout.has(LayoutId::Stream)) {
        checkedStream(unit, layout[LayoutId::Stream], at);
    } else if (unit.defaultStream != 0) {
        layout[LayoutId::Stream] = unit.defaultStream;
    }
}

void checkMemoryQualifiers(Unit& unit, const Qualifiers& qualifiers, const Type& type, Location at) {
    unit.check(qualifiers.memory == 0 || type.withoutArray().isImage(), at,
               "only images and buffer variables have memory qualifiers");
}

const Type* nestArrays(Unit& unit, const Type* element, std::span<const uint32_t> lengths, Location at) {
    for (size_t i = lengths.size(); i-- > 0;) {
        if (element->isArray() && !unit.need(kArraysOfArrays, at, "an array of arrays")) throw Rejected();
        element = unit.checkedDepth(arrayType(unit.arena, element, lengths[i]), at);
    }
    return element;
}

void checkBinding(Unit& unit, const LayoutQualifiers& layout, const Type& type, int32_t available, Location at) {
    const int64_t end = int64_t{layout[LayoutId::Binding]} + type.elementCount();
    unit.check(!layout.has(LayoutId::Binding) || end <= available, at, "the binding {} lies beyond the last, {}",
               end - 1, available - 1);
}

}  // namespace tessera::glsl
