// Vertex array objects and current values. Arrays, bindings and values are all numbered by pipeline::attribute slot.
#pragma once

#include <array>
#include <memory>

#include "gl/buffer/buffer.h"
#include "gl/value.h"

namespace tessera::gl {

struct ArrayFormat {
    pipeline::AttributeMode mode = {pipeline::AttributeType::Float};
    GLint size = 4;  // or GL_BGRA
    GLenum type = GL_FLOAT;
    bool normalized = false;
    uint8_t elementBytes = 16;
    uint32_t relativeOffset = 0;

    // Doubles are then fetched as their words, of which `mode` covers the first four.
    bool keepsDoubles() const { return type == GL_DOUBLE && mode.type != pipeline::AttributeType::Double; }
    bool hasUpperHalf() const { return keepsDoubles() && size > 2; }
    pipeline::AttributeMode upperMode() const {
        return {mode.type, static_cast<uint8_t>(2 * size - 4), mode.conversion};
    }
};

struct AttributeArray {
    ArrayFormat format;
    uint8_t binding = 0;
    GLsizei stride = 0;  // these two are as gl*Pointer had them, for queries
    const void* pointer = nullptr;
};

struct VertexBinding {
    std::shared_ptr<Buffer> buffer;
    uintptr_t offset = 0;
    uint32_t stride = 16, divisor = 0;
    bool inClientMemory = false;  // the offset is then an address
};

// Copyable, for glPushClientAttrib. Whoever writes the bound one marks dirty::kAttributes.
struct VertexArray : Object {
    explicit VertexArray(GLuint objectName);

    std::array<AttributeArray, pipeline::kMaxAttributes> arrays;
    std::array<VertexBinding, pipeline::kMaxAttributes> bindings;
    std::shared_ptr<Buffer> elements;
    // A bit for each slot. The conventional position array has a slot of its own, as generic array 0 overrides it.
    uint32_t enabled = 0;
};

constexpr unsigned kPositionArray = 23;

// Current values go on after the slots, with the third and fourth double of each generic attribute.
constexpr unsigned kUpperHalfValue = pipeline::kMaxAttributes, kCurrentValues = kUpperHalfValue + kMaxVertexAttributes;

struct CurrentValue {
    Bits4 bits = {0, 0, 0, 0x3f800000};
    AttributeKind kind = AttributeKind::Float;
};

struct RestartState {
    bool enabled = false, fixedIndex = false;
    GLuint index = 0;

    bool appliesTo(GLenum mode) const { return (enabled || fixedIndex) && mode != GL_PATCHES; }
};

struct VertexState {
    std::shared_ptr<VertexArray> defaultArray, array;
    std::array<CurrentValue, kCurrentValues> current;
    unsigned clientActiveTexture = 0;
    RestartState restart;
    GLint lockedFirst = 0, lockedCount = 0;  // EXT_compiled_vertex_array

    // Derived for draws: the slots that the pipeline reads, and those of them that lie in client memory or in a buffer
    // that is rewritten between draws.
    uint32_t usedSlots = 0, clientSlots = 0, rewrittenSlots = 0;
};

void initVertexState(VertexState& state);

inline void setCurrentValue(Context& context, unsigned slot, const Bits4& value, AttributeKind kind) {
    context.vertex->current[slot] = {value, kind};
    context.markDirty(dirty::kAttributes);
}

// The enabled arrays by the shader's input slots, and the array that feeds one of those.
inline uint32_t enabledSlots(const VertexArray& array) {
    return (array.enabled & ~(1u << kPositionArray)) | (array.enabled >> kPositionArray & 1);
}
inline unsigned arrayOfSlot(const VertexArray& array, unsigned slot) {
    return slot == pipeline::attribute::kPosition && (array.enabled & 1) == 0 ? kPositionArray : slot;
}

}  // namespace tessera::gl
