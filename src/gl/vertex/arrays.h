// What the commands that edit vertex arrays have in common.
#pragma once

#include "gl/vertex/vertex_array.h"

namespace tessera::gl {

// The formats that one command accepts.
struct FormatRules {
    uint32_t types;  // a bit for each pipeline::AttributeType
    GLint minSize, maxSize;
    bool allowsBgra = false, keepsIntegers = false, keepsDoubles = false;
};

template <class... Types>
constexpr uint32_t typeBits(Types... types) {
    return ((1u << static_cast<unsigned>(types)) | ...);
}

namespace types {
using enum pipeline::AttributeType;
constexpr uint32_t kIntegers = typeBits(Int8, Uint8, Int16, Uint16, Int32, Uint32);
constexpr uint32_t kReals = typeBits(Half, Float, Double), kPacked = typeBits(Int1010102, Uint1010102);
constexpr uint32_t kPackedFloats = typeBits(Float111110);
}  // namespace types

constexpr FormatRules kGenericRules = {
    types::kIntegers | types::kReals | types::kPacked | types::kPackedFloats | typeBits(types::Fixed), 1, 4, true};
constexpr FormatRules kIntegerRules = {types::kIntegers, 1, 4, false, true};
constexpr FormatRules kDoubleRules = {typeBits(types::Double), 1, 4, false, false, true};

ArrayFormat makeFormat(const Context& context, const FormatRules& rules, GLint size, GLenum type, bool normalized);

// What every gl*Pointer command does, to the bound vertex array.
void setPointer(Context& context, unsigned slot, const ArrayFormat& format, GLsizei stride, const void* pointer);

// The bound one. A core context may not edit or draw with its default.
VertexArray& boundVertexArray(Context& context);
// For direct state access.
VertexArray& namedVertexArray(Context& context, GLuint name);

inline unsigned genericIndex(GLuint index) {
    require(index < kMaxVertexAttributes, GL_INVALID_VALUE, "attribute {} is beyond GL_MAX_VERTEX_ATTRIBS", index);
    return index;
}

inline unsigned bindingIndex(GLuint index) {
    require(index < kMaxVertexAttributes, GL_INVALID_VALUE, "binding {} is beyond GL_MAX_VERTEX_ATTRIB_BINDINGS",
            index);
    return index;
}

// Whether each point has a size of its own, as OpenGL ES 1 allows.
bool hasPointSizeArray(const Context& context);

// Answers the state queries of the conventional arrays.
Value queryConventionalArray(Context& context, GLenum name);

}  // namespace tessera::gl
