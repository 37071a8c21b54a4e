// The layouts and qualifiers of uniforms outside blocks: locations, samplers, images and atomic counters.
#include <algorithm>

#include "languages/glsl/check/declarations.h"

namespace tessera::glsl {
namespace {

void checkImage(Unit& unit, const Variable& image) {
    const Qualifiers& qualifiers = image.qualifiers;
    const Location at = image.location;
    if (!qualifiers.layout.has(LayoutId::Format)) {
        unit.check(!unit.language.es && (qualifiers.memory & kWriteOnly) != 0, at, "the image '{}' needs a format{}",
                   image.name, unit.language.es ? "" : ", unless it is 'writeonly'");
        return;
    }
    const std::string_view format = imageFormatName(qualifiers.layout[LayoutId::Format]);
    const Scalar scalar = format.ends_with("ui") ? Scalar::Uint : format.ends_with('i') ? Scalar::Int : Scalar::Float;
    const Type& type = image.type->withoutArray();
    unit.check(scalar == type.basic.scalar, at, "the format '{}' does not suit {}", format, type);
    unit.check(!unit.language.es || format.starts_with("r32") || (qualifiers.memory & (kReadOnly | kWriteOnly)) != 0,
               at, "an image in the format '{}' must be 'readonly' or 'writeonly'", format);
}

// Gives the layout its offset, and moves the binding's next one behind it.
void placeCounters(Unit& unit, LayoutQualifiers& layout, uint32_t count, Location at) {
    unit.require(layout.has(LayoutId::Binding), at, "an atomic counter needs a binding");
    const int32_t binding = layout[LayoutId::Binding];
    unit.require(binding < unit.limits.counterBufferBindings, at, "the binding {} lies beyond the last, {}", binding,
                 unit.limits.counterBufferBindings - 1);
    Unit::CounterBuffer& buffer = unit.counterBuffers[binding];
    if (!layout.has(LayoutId::Offset)) layout[LayoutId::Offset] = buffer.nextOffset;
    const int32_t offset = layout[LayoutId::Offset];
    const int64_t end = offset + int64_t{4} * count;
    unit.require(offset % 4 == 0, at, "a counter's offset must be a multiple of 4, not {}", offset);
    unit.require(end <= unit.limits.counterBufferBytes, at, "the counters end at byte {}, and the limit is {}", end,
                 unit.limits.counterBufferBytes);
    buffer.nextOffset = static_cast<int32_t>(end);
    buffer.taken.resize(std::max<size_t>(buffer.taken.size(), end / 4));
    for (int32_t word = offset / 4; word < end / 4; ++word) {
        unit.require(!buffer.taken[word], at, "another counter already has the offset {}", 4 * word);
        buffer.taken[word] = true;
    }
}

void checkUniformLocation(Unit& unit, const Variable& uniform) {
    const LayoutQualifiers& layout = uniform.qualifiers.layout;
    if (!layout.has(LayoutId::Location)) return;
    unit.need(kUniformLocations, uniform.location, "a uniform's location");
    const int32_t available =
        uniform.qualifiers.subroutine ? unit.limits.subroutineUniformLocations : unit.limits.uniformLocations;
    const int64_t end = int64_t{layout[LayoutId::Location]} + uniform.type->elementCount();
    unit.check(end <= available, uniform.location, "the location {} lies beyond the last, {}", end - 1, available - 1);
}

}  // namespace

void checkUniform(Unit& unit, Variable& uniform) {
    LayoutQualifiers& layout = uniform.qualifiers.layout;
    const Location at = uniform.location;
    const Type &type = *uniform.type, &element = type.withoutArray();
    if (element.isCounter()) {
        allowLayouts(unit, layout, {LayoutId::Binding, LayoutId::Offset}, at, "an atomic counter");
        unit.require(!type.isUnsized(), at, "an array of atomic counters needs a size");
        return placeCounters(unit, layout, type.elementCount(), at);
    }
    if (element.isImage()) {
        allowLayouts(unit, layout, {LayoutId::Location, LayoutId::Binding, LayoutId::Format}, at, "an image");
        checkImage(unit, uniform);
    } else {
        allowLayouts(unit, layout, {LayoutId::Location, LayoutId::Binding}, at, "a uniform outside a block");
    }
    checkUniformLocation(unit, uniform);
    if (!layout.has(LayoutId::Binding)) return;
    unit.need(kFreeQualifiers, at, "a binding");
    unit.check(element.isTexture(), at, "only samplers, images, counters and blocks have a binding");
    checkBinding(unit, layout, type, element.isImage() ? unit.limits.imageUnits : unit.limits.combinedTextureUnits, at);
}

void declareCounterOffset(Unit& unit, Location at, LayoutQualifiers layout) {
    allowLayouts(unit, layout, {LayoutId::Binding, LayoutId::Offset}, at, "an atomic counter");
    if (layout != LayoutQualifiers()) placeCounters(unit, layout, 0, at);
}

}  // namespace tessera::glsl
