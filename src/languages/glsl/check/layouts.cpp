// The names of layout qualifiers, and the layouts that hold for a whole shader.
#include <algorithm>
#include <utility>

#include "languages/glsl/check/declarations.h"

namespace tessera::glsl {
namespace {

using pipeline::TessDomain;
using pipeline::TessSpacing;
using pipeline::Topology;

constexpr ExtensionSet kAttributeLayouts = extension::kExplicitAttribLocation | extension::kExplicitUniformLocation;
constexpr uint8_t kCapturingStages = kInVertex | kInTessellation | kInGeometry;
constexpr Availability kCoordinateConventions = {150, kNever, extension::kFragmentCoordConventions};
constexpr Availability kBlockLayouts = {140, 300, extension::kUniformBufferObject | extension::kStorageBuffers};
constexpr Availability kBindings = {420, 310,
                                    extension::k420Pack | extension::kAtomicCounters | extension::kStorageBuffers};
constexpr Availability kMoreFormats = {420, kNever, extension::kImageLoadStore | extension::named("NV_image_formats")};

template <class Value>
constexpr LayoutName choice(std::string_view name, LayoutId id, Value value, Availability available,
                            uint8_t stages = kInAllStages) {
    return {name, id, static_cast<int32_t>(value), available, stages};
}

constexpr LayoutName primitive(std::string_view name, Topology topology) {
    return choice(name, LayoutId::Primitive, topology, kGeometryShaders, kInAllStages & ~kInEvaluation);
}

template <class Value>
constexpr LayoutName tessellation(std::string_view name, LayoutId id, Value value) {
    return choice(name, id, value, kTessellationShaders, kInEvaluation);
}

constexpr LayoutName blending(std::string_view name, int32_t operations) {
    return {name, LayoutId::BlendSupport, operations, {kNever, 320, extension::kAdvancedBlending}};
}

constexpr LayoutName kOtherLayouts[] = {
    {"location", LayoutId::Location, -1, {330, 300, kAttributeLayouts | kVaryingLocations.extensions}},
    {"component", LayoutId::Component, -1, kEnhancedLayouts},
    {"index", LayoutId::Index, -1, {330, kNever, kAttributeLayouts | extension::kDualSource}},
    {"binding", LayoutId::Binding, -1, kBindings},
    {"offset", LayoutId::Offset, -1, {420, 310, extension::kAtomicCounters | extension::kEnhancedLayouts}},
    {"align", LayoutId::Align, -1, kEnhancedLayouts},
    {"xfb_buffer", LayoutId::CaptureBuffer, -1, kEnhancedLayouts, kCapturingStages},
    {"xfb_offset", LayoutId::CaptureOffset, -1, kEnhancedLayouts, kCapturingStages},
    {"xfb_stride", LayoutId::CaptureStride, -1, kEnhancedLayouts, kCapturingStages},
    choice("shared", LayoutId::Packing, Packing::Shared, kBlockLayouts),
    choice("packed", LayoutId::Packing, Packing::Packed, kBlockLayouts),
    choice("std140", LayoutId::Packing, Packing::Std140, kBlockLayouts),
    choice("std430", LayoutId::Packing, Packing::Std430, kStorageBlocks),
    {"column_major", LayoutId::RowMajor, 0, kBlockLayouts},
    {"row_major", LayoutId::RowMajor, 1, kBlockLayouts},

    {"vertices", LayoutId::Vertices, -1, kTessellationShaders},
    tessellation("triangles", LayoutId::Domain, TessDomain::Triangles),
    tessellation("quads", LayoutId::Domain, TessDomain::Quads),
    tessellation("isolines", LayoutId::Domain, TessDomain::Isolines),
    tessellation("equal_spacing", LayoutId::Spacing, TessSpacing::Equal),
    tessellation("fractional_even_spacing", LayoutId::Spacing, TessSpacing::FractionalEven),
    tessellation("fractional_odd_spacing", LayoutId::Spacing, TessSpacing::FractionalOdd),
    tessellation("ccw", LayoutId::Clockwise, 0),
    tessellation("cw", LayoutId::Clockwise, 1),
    tessellation("point_mode", LayoutId::PointMode, 1),

    primitive("points", Topology::Points),
    primitive("lines", Topology::Lines),
    primitive("lines_adjacency", Topology::LinesAdjacency),
    primitive("triangles", Topology::Triangles),
    primitive("triangles_adjacency", Topology::TrianglesAdjacency),
    primitive("line_strip", Topology::LineStrip),
    primitive("triangle_strip", Topology::TriangleStrip),
    {"max_vertices", LayoutId::MaxVertices, -1, kGeometryShaders},
    {"invocations", LayoutId::Invocations, -1, {400, 320, extension::kGpuShader5Desktop | extension::kGeometry}},
    {"stream", LayoutId::Stream, -1, {400, kNever, extension::kGpuShader5Desktop}},

    {"origin_upper_left", LayoutId::OriginUpperLeft, 1, kCoordinateConventions},
    {"pixel_center_integer", LayoutId::PixelCenterInteger, 1, kCoordinateConventions},
    {"early_fragment_tests", LayoutId::EarlyFragmentTests, 1, kImages},
    choice("depth_any", LayoutId::Depth, DepthPromise::Any, kConservativeDepth),
    choice("depth_greater", LayoutId::Depth, DepthPromise::Greater, kConservativeDepth),
    choice("depth_less", LayoutId::Depth, DepthPromise::Less, kConservativeDepth),
    choice("depth_unchanged", LayoutId::Depth, DepthPromise::Unchanged, kConservativeDepth),
    blending("blend_support_multiply", 1 << 0),
    blending("blend_support_screen", 1 << 1),
    blending("blend_support_overlay", 1 << 2),
    blending("blend_support_darken", 1 << 3),
    blending("blend_support_lighten", 1 << 4),
    blending("blend_support_colordodge", 1 << 5),
    blending("blend_support_colorburn", 1 << 6),
    blending("blend_support_hardlight", 1 << 7),
    blending("blend_support_softlight", 1 << 8),
    blending("blend_support_difference", 1 << 9),
    blending("blend_support_exclusion", 1 << 10),
    blending("blend_support_hsl_hue", 1 << 11),
    blending("blend_support_hsl_saturation", 1 << 12),
    blending("blend_support_hsl_color", 1 << 13),
    blending("blend_support_hsl_luminosity", 1 << 14),
    blending("blend_support_all_equations", (1 << 15) - 1),

    {"local_size_x", LayoutId::LocalSizeX, -1, kComputeShaders},
    {"local_size_y", LayoutId::LocalSizeY, -1, kComputeShaders},
    {"local_size_z", LayoutId::LocalSizeZ, -1, kComputeShaders},
};

constexpr size_t kFormatsOfEs = 13;
constexpr std::string_view kImageFormats[] = {
    "rgba32f",    "rgba16f",    "r32f",      "rgba8",    "rgba8_snorm", "rgba32i", "rgba16i", "rgba8i",
    "r32i",       "rgba32ui",   "rgba16ui",  "rgba8ui",  "r32ui",       "rg32f",   "rg16f",   "r11f_g11f_b10f",
    "r16f",       "rgba16",     "rgb10_a2",  "rg16",     "rg8",         "r16",     "r8",      "rgba16_snorm",
    "rg16_snorm", "rg8_snorm",  "r16_snorm", "r8_snorm", "rg32i",       "rg16i",   "rg8i",    "r16i",
    "r8i",        "rgb10_a2ui", "rg32ui",    "rg16ui",   "rg8ui",       "r16ui",   "r8ui"};

constexpr auto kLayoutNames = [] {
    std::array<LayoutName, std::size(kOtherLayouts) + std::size(kImageFormats)> all = {};
    LayoutName* formats = std::copy(std::begin(kOtherLayouts), std::end(kOtherLayouts), all.data());
    for (size_t i = 0; i < std::size(kImageFormats); ++i)
        formats[i] = choice(kImageFormats[i], LayoutId::Format, i, i < kFormatsOfEs ? kImages : kMoreFormats);
    return all;
}();

void setOnce(Unit& unit, LayoutQualifiers& shaderLayout, const LayoutQualifiers& given,
             std::initializer_list<LayoutId> ids, Location at) {
    for (const LayoutId id : ids) {
        if (!given.has(id)) continue;
        unit.require(!shaderLayout.has(id) || shaderLayout[id] == given[id], at,
                     "this layout contradicts an earlier one");
        shaderLayout[id] = given[id];
    }
}

void requireCount(Unit& unit, int32_t given, uint32_t most, std::string_view what, Location at) {
    unit.require(given != 0 && given <= static_cast<int32_t>(most), at, "{} must be between 1 and {}", what, most);
}

// A layout has told how many vertices the geometry shader's inputs, or the control shader's outputs, have.
void settleVertices(Unit& unit, uint32_t vertices, Location at) {
    unit.check(unit.vertices == 0 || unit.vertices == vertices, at,
               "this layout has {} vertices, but the arrays before it have {}", vertices, unit.vertices);
    unit.vertices = vertices;
    if (std::exchange(unit.verticesAreSettled, true)) return;
    for (Variable* global : unit.shader.globals) {
        if (global->isPerVertex(unit.language.stage) && global->type->isUnsized()) sizePerVertex(unit, *global, at);
    }
}

void declareGeometryInput(Unit& unit, Location at, const LayoutQualifiers& layout) {
    allowLayouts(unit, layout, {LayoutId::Primitive, LayoutId::Invocations}, at, "a geometry shader's input");
    requireCount(unit, layout[LayoutId::Invocations], pipeline::kMaxGeometryInvocations, "invocations", at);
    setOnce(unit, unit.shader.inputLayout, layout, {LayoutId::Primitive, LayoutId::Invocations}, at);
    if (!layout.has(LayoutId::Primitive)) return;
    const uint32_t vertices = verticesOf(static_cast<Topology>(layout[LayoutId::Primitive]));
    unit.require(vertices != 0, at, "a geometry shader's input cannot be a strip");
    settleVertices(unit, vertices, at);
}

void declareGeometryOutput(Unit& unit, Location at, const LayoutQualifiers& layout) {
    allowLayouts(unit, layout, {LayoutId::Primitive, LayoutId::MaxVertices, LayoutId::Stream}, at,
                 "a geometry shader's output");
    unit.require(
        !layout.has(LayoutId::Primitive) || verticesOf(static_cast<Topology>(layout[LayoutId::Primitive])) <= 1, at,
        "a geometry shader's output must be points, line_strip or triangle_strip");
    unit.require(layout[LayoutId::MaxVertices] <= unit.limits.geometryOutputVertices, at,
                 "max_vertices can be at most {}", unit.limits.geometryOutputVertices);
    setOnce(unit, unit.shader.outputLayout, layout, {LayoutId::Primitive, LayoutId::MaxVertices}, at);
    if (layout.has(LayoutId::Stream)) unit.defaultStream = checkedStream(unit, layout[LayoutId::Stream], at);
}

void declareControlOutput(Unit& unit, Location at, const LayoutQualifiers& layout) {
    allowLayouts(unit, layout, {LayoutId::Vertices}, at, "a control shader's output");
    requireCount(unit, layout[LayoutId::Vertices], pipeline::kMaxPatchVertices, "vertices", at);
    setOnce(unit, unit.shader.outputLayout, layout, {LayoutId::Vertices}, at);
    if (layout.has(LayoutId::Vertices)) settleVertices(unit, layout[LayoutId::Vertices], at);
}

void declareEvaluationInput(Unit& unit, Location at, const LayoutQualifiers& layout) {
    allowLayouts(unit, layout, {LayoutId::Domain, LayoutId::Spacing, LayoutId::Clockwise, LayoutId::PointMode}, at,
                 "an evaluation shader's input");
    setOnce(unit, unit.shader.inputLayout, layout,
            {LayoutId::Domain, LayoutId::Spacing, LayoutId::Clockwise, LayoutId::PointMode}, at);
}

void declareFragmentInput(Unit& unit, Location at, const LayoutQualifiers& layout) {
    allowLayouts(unit, layout, {LayoutId::EarlyFragmentTests}, at, "a fragment shader's input");
    setOnce(unit, unit.shader.inputLayout, layout, {LayoutId::EarlyFragmentTests}, at);
}

void declareFragmentOutput(Unit& unit, Location at, const LayoutQualifiers& layout) {
    allowLayouts(unit, layout, {LayoutId::BlendSupport}, at, "a fragment shader's output");
    int32_t& supported = unit.shader.outputLayout[LayoutId::BlendSupport];
    supported = std::max(supported, 0) | std::max(layout[LayoutId::BlendSupport], 0);
}

void declareGroupSize(Unit& unit, Location at, const LayoutQualifiers& given) {
    allowLayouts(unit, given, {LayoutId::LocalSizeX, LayoutId::LocalSizeY, LayoutId::LocalSizeZ}, at,
                 "a compute shader's input");
    LayoutQualifiers layout = given;
    uint32_t invocations = 1;
    for (size_t i = 0; i < 3; ++i) {
        int32_t& size = layout[kLocalSizes[i]];
        requireCount(unit, size, unit.limits.groupSize[i], text("local_size_{}", "xyz"[i]), at);
        size = std::max(size, 1);
        invocations *= size;
    }
    unit.require(invocations <= pipeline::kMaxGroupInvocations, at,
                 "the work group has {} invocations, and the limit is {}", invocations, pipeline::kMaxGroupInvocations);
    setOnce(unit, unit.shader.inputLayout, layout, {LayoutId::LocalSizeX, LayoutId::LocalSizeY, LayoutId::LocalSizeZ},
            at);
}

struct StageLayout {
    Stage stage;
    StorageClass storage;
    void (*declare)(Unit&, Location, const LayoutQualifiers&);
};

constexpr StageLayout kStageLayouts[] = {
    {Stage::TessControl, StorageClass::Out, declareControlOutput},
    {Stage::TessEvaluation, StorageClass::In, declareEvaluationInput},
    {Stage::Geometry, StorageClass::In, declareGeometryInput},
    {Stage::Geometry, StorageClass::Out, declareGeometryOutput},
    {Stage::Fragment, StorageClass::In, declareFragmentInput},
    {Stage::Fragment, StorageClass::Out, declareFragmentOutput},
    {Stage::Compute, StorageClass::In, declareGroupSize},
};

}  // namespace

std::span<const LayoutName> layoutNames() { return kLayoutNames; }
std::string_view imageFormatName(int32_t format) { return kImageFormats[format]; }

void allowLayouts(Unit& unit, const LayoutQualifiers& layout, std::initializer_list<LayoutId> allowed, Location at,
                  std::string_view where) {
    for (size_t i = 0; i < kLayoutIdCount; ++i) {
        const auto id = static_cast<LayoutId>(i);
        if (!layout.has(id) || std::ranges::find(allowed, id) != allowed.end()) continue;
        const auto isGiven = [&](const LayoutName& row) {
            return row.id == id && (row.value < 0 || row.value == layout[id] ||
                                    (id == LayoutId::BlendSupport && (row.value & layout[id]) != 0));
        };
        unit.check(false, at, "the layout '{}' does not apply to {}", std::ranges::find_if(kLayoutNames, isGiven)->name,
                   where);
    }
}

int32_t checkedStream(Unit& unit, int32_t stream, Location at) {
    unit.require(static_cast<uint32_t>(stream) < pipeline::kMaxVertexStreams, at,
                 "the stream {} is not between 0 and {}", stream, pipeline::kMaxVertexStreams - 1);
    return stream;
}

void inheritPacking(LayoutQualifiers& layout, const LayoutQualifiers& defaults) {
    for (const LayoutId id : {LayoutId::Packing, LayoutId::RowMajor}) {
        if (!layout.has(id)) layout[id] = std::max(defaults[id], 0);
    }
}

void checkPacking(Unit& unit, const Qualifiers& qualifiers, Location at) {
    unit.check(qualifiers.layout[LayoutId::Packing] != static_cast<int32_t>(Packing::Std430) ||
                   qualifiers.storage == StorageClass::Buffer,
               at, "only a storage block can be 'std430'");
}

void declareDefaults(Unit& unit, Location at, const Qualifiers& qualifiers) {
    LayoutQualifiers layout = qualifiers.layout;
    const StorageClass storage = qualifiers.storage;
    unit.require(unit.atGlobalScope() && layout != LayoutQualifiers(), at, "this declaration declares nothing");
    unit.check(qualifiers.varying == VaryingQualifiers() && qualifiers.memory == 0 && !qualifiers.subroutine, at,
               "a default can hold only a layout");
    // Desktop programs write a counter's default without its type, where it has no effect.
    if (storage == StorageClass::Uniform && layout.has(LayoutId::Offset) && layout.has(LayoutId::Binding) &&
        !unit.language.es)
        return;
    if (storage == StorageClass::Uniform || storage == StorageClass::Buffer) {
        allowLayouts(unit, layout, {LayoutId::Packing, LayoutId::RowMajor}, at, "all blocks");
        checkPacking(unit, qualifiers, at);
        LayoutQualifiers& defaults = unit.blockDefaults(storage);
        return inheritPacking(defaults, std::exchange(defaults, layout));
    }
    if (storage == StorageClass::Out) declareCaptureDefaults(unit, layout, at);
    if (layout == LayoutQualifiers()) return;
    for (const StageLayout& row : kStageLayouts) {
        if (row.stage == unit.language.stage && row.storage == storage) return row.declare(unit, at, layout);
    }
    unit.fail(at, "a {} shader has no default layout for this storage", stageName(unit.language.stage));
}

bool isSizedByVertices(Stage stage, const Qualifiers& qualifiers) {
    const uint8_t stages = qualifiers.storage == StorageClass::In    ? kInTessellation | kInGeometry
                           : qualifiers.storage == StorageClass::Out ? kInControl
                                                                     : 0;
    return (stages & stageBit(stage)) != 0 && !qualifiers.varying.patch;
}

void sizePerVertex(Unit& unit, Variable& variable, Location at) {
    const Type& type = *variable.type;
    const Stage stage = unit.language.stage;
    unit.require(type.isArray(), at, "'{}' must be an array, with an element for each vertex", variable.linkName());
    const bool isPatchInput = stage != Stage::Geometry && variable.isInterface(StorageClass::In);
    const uint32_t vertices = isPatchInput ? pipeline::kMaxPatchVertices : unit.vertices;
    if (!type.isUnsized()) {
        unit.require(vertices == 0 || vertices == type.length, at, "'{}' has {} elements, but there are {} vertices",
                     variable.name, type.length, vertices);
        if (!isPatchInput) unit.vertices = type.length;
    } else if (isPatchInput || unit.verticesAreSettled) {
        resizeArray(unit, variable, unit.checkedDepth(arrayType(unit.arena, type.element, vertices), at), at);
    }
}

uint32_t verticesOf(Topology inputPrimitive) {
    switch (inputPrimitive) {
    case Topology::Points: return 1;
    case Topology::Lines: return 2;
    case Topology::Triangles: return 3;
    case Topology::LinesAdjacency: return 4;
    case Topology::TrianglesAdjacency: return 6;
    default: return 0;
    }
}

}  // namespace tessera::glsl
