// Which qualifiers and types go with which kind of declaration.
#include <algorithm>

#include "languages/glsl/check/declarations.h"

namespace tessera::glsl {
namespace {

using pipeline::Topology;

constexpr Availability kLocations = {330, 300, extension::kExplicitAttribLocation};
constexpr Availability kCoordinateConventions = {150, kNever, extension::kFragmentCoordConventions};
constexpr Availability kGeometry = {150};

constexpr LayoutName primitive(std::string_view name, Topology topology) {
    return {name, LayoutId::Primitive, static_cast<int32_t>(topology), kGeometry};
}

constexpr LayoutName packing(std::string_view name, Packing value) {
    return {name, LayoutId::Packing, static_cast<int32_t>(value), kUniformBlocks};
}

constexpr LayoutName kLayoutNames[] = {
    {"location", LayoutId::Location, -1, kLocations},
    {"index", LayoutId::Index, -1, {330, kNever, extension::kExplicitAttribLocation | extension::kDualSource}},
    {"binding", LayoutId::Binding, -1, kSince420},
    packing("shared", Packing::Shared),
    packing("packed", Packing::Packed),
    packing("std140", Packing::Std140),
    {"column_major", LayoutId::RowMajor, 0, kUniformBlocks},
    {"row_major", LayoutId::RowMajor, 1, kUniformBlocks},
    {"origin_upper_left", LayoutId::OriginUpperLeft, 1, kCoordinateConventions},
    {"pixel_center_integer", LayoutId::PixelCenterInteger, 1, kCoordinateConventions},
    primitive("points", Topology::Points),
    primitive("lines", Topology::Lines),
    primitive("lines_adjacency", Topology::LinesAdjacency),
    primitive("triangles", Topology::Triangles),
    primitive("triangles_adjacency", Topology::TrianglesAdjacency),
    primitive("line_strip", Topology::LineStrip),
    primitive("triangle_strip", Topology::TriangleStrip),
    {"max_vertices", LayoutId::MaxVertices, -1, kGeometry},
};

bool isVertexInput(const Unit& unit, StorageClass storage) {
    return unit.language.stage == Stage::Vertex && storage == StorageClass::In;
}

bool isFragmentOutput(const Unit& unit, StorageClass storage) {
    return unit.language.stage == Stage::Fragment && storage == StorageClass::Out;
}

void checkVaryingType(Unit& unit, StorageClass storage, const VaryingQualifiers& varying, const Type& type,
                      Location at) {
    const Language& language = unit.language;
    if (type.contains(Type::kStructs) && unit.need({150, 300}, at, "a structure between stages") && language.es) {
        const auto isPlain = [](const Field& field) { return field.type->isNumeric(); };
        unit.check(!type.isArray() && std::all_of(type.fields.begin(), type.fields.end(), isPlain), at,
                   "a structure between stages can neither be in an array nor hold arrays or structures");
    }
    const bool isInterpolated = language.es || (language.stage == Stage::Fragment && storage == StorageClass::In);
    unit.check(!isInterpolated || !type.contains(Type::kIntegers) || varying.interpolation == Interpolation::Flat, at,
               "integers cannot be interpolated, and must be 'flat'");
}

}  // namespace

std::span<const LayoutName> layoutNames() { return kLayoutNames; }

void allowLayouts(Unit& unit, const LayoutQualifiers& layout, std::initializer_list<LayoutId> allowed, Location at,
                  std::string_view where) {
    for (const LayoutName& row : kLayoutNames) {
        if (!layout.has(row.id) || (row.value >= 0 && row.value != layout[row.id])) continue;
        unit.check(std::find(allowed.begin(), allowed.end(), row.id) != allowed.end(), at,
                   "the layout '{}' does not apply to {}", row.name, where);
    }
}

void forbidQualifiers(Unit& unit, const Qualifiers& qualifiers, Location at, std::string_view what) {
    const bool isPlain = qualifiers.storage == StorageClass::None && !qualifiers.isConst &&
                         qualifiers.varying == VaryingQualifiers() && qualifiers.layout == LayoutQualifiers();
    unit.check(isPlain, at, "{} can have no qualifier but a precision", what);
}

StorageClass resolveStorage(Unit& unit, StorageClass given, Location at) {
    const Stage stage = unit.language.stage;
    switch (given) {
    case StorageClass::Attribute:
        unit.check(stage == Stage::Vertex, at, "only a vertex shader has attributes");
        return StorageClass::In;
    case StorageClass::Varying: return stage == Stage::Fragment ? StorageClass::In : StorageClass::Out;
    case StorageClass::In:
    case StorageClass::Out: {
        constexpr ExtensionSet kLayouts = extension::kExplicitAttribLocation | extension::kFragmentCoordConventions;
        unit.need({130, 300, kLayouts}, at, "'in' or 'out' on a global variable");
        return given;
    }
    case StorageClass::InOut: unit.fail(at, "only a parameter can be 'inout'");
    default: return given;
    }
}

void checkVaryingQualifiers(Unit& unit, StorageClass storage, const VaryingQualifiers& varying, Location at) {
    const bool isInterface = storage == StorageClass::In || storage == StorageClass::Out;
    const bool isVarying = isInterface && !isVertexInput(unit, storage) && !isFragmentOutput(unit, storage);
    unit.check(isVarying || (varying.interpolation == Interpolation::Unspecified && !varying.centroid), at,
               "only what passes between stages can have an interpolation or be 'centroid'");
    const bool mayBeInvariant = storage == StorageClass::Out || (isVarying && unit.language.has(kBeforeEs300));
    unit.check(!varying.invariant || mayBeInvariant, at, "only an output can be 'invariant'");
}

void checkInterfaceType(Unit& unit, StorageClass storage, const VaryingQualifiers& varying, const Type& type,
                        Location at) {
    if (!unit.check(!type.contains(Type::kBools | Type::kSamplers), at, "an input or output cannot be {}", type))
        return;
    if (type.contains(Type::kIntegers) && !unit.need(kSince130, at, "an integer input or output")) return;
    if (isVertexInput(unit, storage)) {
        unit.check(!type.contains(Type::kStructs), at, "a vertex attribute cannot be a structure");
        if (type.isArray()) unit.need({150}, at, "an array of vertex attributes");
    } else if (isFragmentOutput(unit, storage)) {
        const Type& element = type.withoutArray();
        unit.check(element.isScalar() || element.isVector(), at, "a fragment output cannot be {}", type);
    } else {
        checkVaryingType(unit, storage, varying, type, at);
    }
}

void checkBinding(Unit& unit, const LayoutQualifiers& layout, const Type& type, int32_t available, Location at) {
    const int64_t end = int64_t{layout[LayoutId::Binding]} + std::max(type.length, 1u);
    unit.check(!layout.has(LayoutId::Binding) || end <= available, at, "the binding {} lies beyond the last, {}",
               end - 1, available - 1);
}

}  // namespace tessera::glsl
