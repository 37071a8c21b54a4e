// The layouts that place a value exactly: at a component of a location, in a block, or in a transform feedback buffer.
#include <algorithm>
#include <bit>
#include <utility>

#include "languages/glsl/check/declarations.h"

namespace tessera::glsl {
namespace {

uint32_t captureAlignment(const Type& type) { return type.contains(Type::kDoubles) ? 8 : 4; }

uint32_t alignedForCapture(uint32_t offset, const Type& type) {
    const uint32_t alignment = captureAlignment(type);
    return (offset + alignment - 1) / alignment * alignment;
}

bool mentionsCapture(const LayoutQualifiers& layout) {
    return layout.has(LayoutId::CaptureBuffer) || layout.has(LayoutId::CaptureOffset) ||
           layout.has(LayoutId::CaptureStride);
}

int32_t checkedCaptureBuffer(Unit& unit, int64_t buffer, Location at) {
    unit.require(std::cmp_less(buffer, pipeline::kMaxCaptureBuffers), at, "the xfb_buffer {} lies beyond the last, {}",
                 buffer, pipeline::kMaxCaptureBuffers - 1);
    return static_cast<int32_t>(buffer);
}

int32_t captureBufferOf(Unit& unit, const LayoutQualifiers& layout, Location at) {
    unit.shader.describesCapture = true;
    return layout.has(LayoutId::CaptureBuffer) ? checkedCaptureBuffer(unit, layout[LayoutId::CaptureBuffer], at)
                                               : unit.defaultCaptureBuffer;
}

void declareCaptureStride(Unit& unit, int32_t buffer, const LayoutQualifiers& layout, Location at) {
    if (!layout.has(LayoutId::CaptureStride)) return;
    const int32_t stride = layout[LayoutId::CaptureStride], most = 4 * unit.limits.captureInterleavedComponents;
    unit.require(stride % 4 == 0 && stride <= most, at, "an xfb_stride must be a multiple of 4 up to {}, not {}", most,
                 stride);
    std::optional<uint32_t>& declared = unit.shader.captureStrides[buffer];
    unit.require(!declared || std::cmp_equal(*declared, stride), at, "the xfb_buffer {} already has another stride",
                 buffer);
    declared = stride;
}

// Returns the offset of its end.
uint32_t checkCaptured(Unit& unit, const Type& type, uint32_t offset, Location at) {
    const auto most = static_cast<uint32_t>(4 * unit.limits.captureInterleavedComponents);
    unit.require(!type.isUnsized(), at, "an array without a size cannot have an xfb_offset");
    unit.require(offset % captureAlignment(type) == 0, at, "the xfb_offset of {} must be a multiple of {}, not {}",
                 type, captureAlignment(type), offset);
    unit.require(type.components <= most && offset + capturedBytes(type) <= most, at,
                 "{} at the xfb_offset {} ends beyond the limit of {} bytes", type, offset, most);
    return offset + capturedBytes(type);
}

void checkAlign(Unit& unit, const LayoutQualifiers& layout, Location at) {
    const int32_t alignment = layout[LayoutId::Align];
    unit.check(alignment < 0 || std::has_single_bit(static_cast<uint32_t>(alignment)), at,
               "an alignment must be a power of 2, not {}", alignment);
}

}  // namespace

// ---- Components

void checkComponent(Unit& unit, const LayoutQualifiers& layout, const Type& type, bool hasLocation, Location at) {
    if (!layout.has(LayoutId::Component)) return;
    const Type& element = type.withoutArray();
    const int64_t component = layout[LayoutId::Component];
    unit.require(hasLocation, at, "a component needs a location");
    unit.require(element.isScalar() || element.isVector(), at, "{} cannot have a component", type);
    unit.require(component + element.components <= 4, at, "{} does not fit in a location from component {} on", element,
                 component);
    unit.require(component % element.basic.scalarWords() == 0, at, "a double begins at component 0 or 2");
}

// ---- Uniform and storage blocks

void placeInBlock(Unit& unit, const LayoutQualifiers& block, const Declaration& member, Field& field) {
    const LayoutQualifiers& own = member.qualifiers.layout;
    const LayoutQualifiers& aligning = own.has(LayoutId::Align) ? own : block;
    const Location at = member.identifier.location;
    if (!own.has(LayoutId::Offset) && !aligning.has(LayoutId::Align)) return;
    unit.need(kEnhancedLayouts, at, "a member's offset");
    unit.check(block[LayoutId::Packing] >= static_cast<int32_t>(Packing::Std140), at,
               "an offset or alignment needs a block that is 'std140' or 'std430'");
    checkAlign(unit, block, at);
    checkAlign(unit, own, at);
    field.givenOffset = own[LayoutId::Offset];
    field.givenAlignment = std::max(aligning[LayoutId::Align], 0);
}

void checkMemberOffsets(Unit& unit, const Type& block, Layout layout, std::span<const Declaration> members) {
    uint32_t end = 0;
    for (size_t i = 0; i < block.fields.size(); ++i) {
        const Field& field = block.fields[i];
        const Layout own = fieldLayout(block, field, layout);
        if (field.givenOffset >= 0) {
            const Location at = members[i].identifier.location;
            const auto offset = static_cast<uint32_t>(field.givenOffset), alignment = 4 * alignmentOf(*field.type, own);
            unit.check(offset % alignment == 0, at, "the offset of '{}' must be a multiple of {}, not {}", field.name,
                       alignment, offset);
            unit.check(offset / 4 >= end, at, "the offset {} of '{}' lies before the end of the previous member",
                       offset, field.name);
        }
        end = fieldOffset(field, layout) + sizeOf(*field.type, own);
    }
}

// ---- Transform feedback

uint32_t capturedBytes(const Type& type) {
    if (!type.contains(Type::kDoubles) || !type.contains(Type::kStructs)) return 4 * type.components;
    if (type.isArray()) return type.length * capturedBytes(*type.element);
    uint32_t end = 0;
    for (const Field& field : type.fields) end = alignedForCapture(end, *field.type) + capturedBytes(*field.type);
    return alignedForCapture(end, type);
}

uint32_t capturedOffset(const Type& type, uint32_t word) {
    if (type.isArray()) {
        const Type& element = *type.element;
        return word / element.components * capturedBytes(element) + capturedOffset(element, word % element.components);
    }
    uint32_t offset = 0;
    for (const Field& field : type.fields) {
        offset = alignedForCapture(offset, *field.type);
        if (word < field.offset + field.type->components)
            return offset + capturedOffset(*field.type, word - field.offset);
        offset += capturedBytes(*field.type);
    }
    return 4 * word;
}

void declareCaptureDefaults(Unit& unit, LayoutQualifiers& layout, Location at) {
    if (!mentionsCapture(layout)) return;
    unit.defaultCaptureBuffer = captureBufferOf(unit, layout, at);
    declareCaptureStride(unit, unit.defaultCaptureBuffer, layout, at);
    layout[LayoutId::CaptureBuffer] = layout[LayoutId::CaptureStride] = -1;
}

void declareCapturedVariable(Unit& unit, LayoutQualifiers& layout, const Type& type, Location at) {
    if (!mentionsCapture(layout)) return;
    layout[LayoutId::CaptureBuffer] = captureBufferOf(unit, layout, at);
    declareCaptureStride(unit, layout[LayoutId::CaptureBuffer], layout, at);
    const bool isPerVertex = unit.language.stage == Stage::TessControl && type.isUnsized();
    if (layout.has(LayoutId::CaptureOffset))
        checkCaptured(unit, isPerVertex ? *type.element : type, layout[LayoutId::CaptureOffset], at);
}

void declareCapturedBlock(Unit& unit, LayoutQualifiers& layout, const BlockDeclaration& block,
                          std::span<Field> fields) {
    const auto mentions = [](const Declaration& member) { return mentionsCapture(member.qualifiers.layout); };
    if (!mentionsCapture(layout) && std::ranges::none_of(block.members, mentions)) return;
    const Location at = block.name.location;
    const int32_t first = layout[LayoutId::CaptureBuffer] = captureBufferOf(unit, layout, at);
    const bool capturesAll = layout.has(LayoutId::CaptureOffset);
    uint32_t next = std::max(layout[LayoutId::CaptureOffset], 0);
    const auto hasDoubles = [](const Field& field) { return field.type->contains(Type::kDoubles); };
    unit.require(next % (std::ranges::any_of(fields, hasDoubles) ? 8 : 4) == 0, at,
                 "the xfb_offset {} is not a multiple of the size of the block's components", next);
    bool capturesAny = false;
    for (size_t i = 0; i < fields.size(); ++i) {
        const LayoutQualifiers& own = block.members[i].qualifiers.layout;
        const Location where = block.members[i].identifier.location;
        unit.require(!own.has(LayoutId::CaptureBuffer) || own[LayoutId::CaptureBuffer] == first, where,
                     "a member must have its block's xfb_buffer");
        declareCaptureStride(unit, first, own, where);
        if (!capturesAll && !own.has(LayoutId::CaptureOffset)) continue;
        fields[i].captureOffset = own.has(LayoutId::CaptureOffset)
                                      ? own[LayoutId::CaptureOffset]
                                      : static_cast<int32_t>(alignedForCapture(next, *fields[i].type));
        next = checkCaptured(unit, *fields[i].type, fields[i].captureOffset, where);
        capturesAny = true;
    }

    // Each element of an array of blocks has the next buffer.
    int64_t buffers = 1;
    const size_t outermost = isSizedByVertices(unit.language.stage, block.qualifiers) ? 1 : 0;
    for (size_t i = outermost; capturesAny && i < block.lengths.size(); ++i)
        checkedCaptureBuffer(unit, first + (buffers *= std::max(block.lengths[i], 1u)) - 1, at);
    for (int32_t i = 0; i < buffers; ++i) declareCaptureStride(unit, first + i, layout, at);
}

}  // namespace tessera::glsl
