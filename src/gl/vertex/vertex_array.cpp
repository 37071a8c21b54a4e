// Vertex array objects, and the commands that edit their generic arrays and bindings.
#include <bit>

#include "gl/buffer/bindings.h"
#include "gl/multi_bind.h"
#include "gl/state/tables.h"
#include "gl/vertex/arrays.h"

namespace tessera::gl {
namespace {

constexpr GLsizei kDefaultStride = 16;

void requireStride(const Context& context, GLsizei stride) {
    require(stride >= 0, GL_INVALID_VALUE, "the stride {} is negative", stride);
    // Programs from before OpenGL 4.4 know of no limit.
    require(stride <= kMaxVertexStride || context.isCompatibility(), GL_INVALID_VALUE,
            "the stride {} is beyond GL_MAX_VERTEX_ATTRIB_STRIDE", stride);
}

// For the commands that set formats and bindings apart, which OpenGL ES too refuses for the default object.
VertexArray& editedVertexArray(Context& context) {
    VertexArray& array = *context.vertex->array;
    require(array.name != 0 || context.isCompatibility(), GL_INVALID_OPERATION, "no vertex array object is bound");
    return array;
}

void setEnabled(Context& context, VertexArray& array, GLuint index, bool enabled) {
    Capability(array.enabled, 1u << genericIndex(index), dirty::kAttributes).set(context, enabled);
}

void setFormat(Context& context, VertexArray& array, GLuint index, ArrayFormat format, GLuint relativeOffset) {
    require(relativeOffset <= kMaxVertexRelativeOffset, GL_INVALID_VALUE,
            "the offset {} is beyond GL_MAX_VERTEX_ATTRIB_RELATIVE_OFFSET", relativeOffset);
    format.relativeOffset = relativeOffset;
    array.arrays[genericIndex(index)].format = format;
    context.markDirty(dirty::kAttributes);
}

void setBinding(Context& context, VertexArray& array, GLuint index, GLuint binding) {
    change(context, array.arrays[genericIndex(index)].binding, static_cast<uint8_t>(bindingIndex(binding)),
           dirty::kAttributes);
}

void setDivisor(Context& context, VertexArray& array, GLuint binding, GLuint divisor) {
    change(context, array.bindings[bindingIndex(binding)].divisor, divisor, dirty::kAttributes);
}

void setBuffer(Context& context, VertexArray& array, GLuint index, GLuint buffer, GLintptr offset, GLsizei stride) {
    VertexBinding& binding = array.bindings[bindingIndex(index)];
    require(offset >= 0, GL_INVALID_VALUE, "the offset {} is negative", offset);
    requireStride(context, stride);
    require(buffer == 0 || !context.isEs() || context.shared->buffers.isReserved(buffer), GL_INVALID_OPERATION,
            "{} is not a name from glGenBuffers", buffer);
    binding = {bufferToBind(context, buffer), static_cast<uintptr_t>(offset), static_cast<uint32_t>(stride),
               binding.divisor};
    context.markDirty(dirty::kAttributes);
}

void setBuffers(Context& context, Command command, VertexArray& array, GLuint first, GLsizei count,
                const GLuint* buffers, const GLintptr* offsets, const GLsizei* strides) {
    bindEach(context, command, first, count, kMaxVertexAttributes, [&](GLuint index, GLuint entry) {
        if (!buffers) return setBuffer(context, array, index, 0, 0, kDefaultStride);
        require(offsets && strides, GL_INVALID_VALUE, "the offsets or the strides are null");
        bufferToAttach(context, buffers[entry]);
        setBuffer(context, array, index, buffers[entry], offsets[entry], strides[entry]);
    });
}

}  // namespace

VertexArray::VertexArray(GLuint objectName) : Object(objectName) {
    using namespace pipeline::attribute;
    for (unsigned slot = 0; slot < arrays.size(); ++slot) arrays[slot].binding = static_cast<uint8_t>(slot);
    arrays[kSecondaryColor].format.size = 3;
}

void initVertexState(VertexState& state) {
    using namespace pipeline::attribute;
    state.array = state.defaultArray = std::make_shared<VertexArray>(0);
    state.current[kNormal].bits = std::bit_cast<Bits4>(Vector4{0, 0, 1, 1});
    state.current[kColor].bits = std::bit_cast<Bits4>(Vector4{1, 1, 1, 1});
    state.current[kEdgeFlag].bits = state.current[kColorIndex].bits = std::bit_cast<Bits4>(Vector4{1, 0, 0, 1});
}

VertexArray& boundVertexArray(Context& context) {
    VertexArray& array = *context.vertex->array;
    require(array.name != 0 || !context.isCore(), GL_INVALID_OPERATION,
            "a core context needs a vertex array object bound");
    return array;
}

VertexArray& namedVertexArray(Context& context, GLuint name) {
    if (name == 0 && context.isCompatibility()) return *context.vertex->defaultArray;
    return context.vertexArrays.get(name, "vertex array object");
}

void setPointer(Context& context, unsigned slot, const ArrayFormat& format, GLsizei stride, const void* pointer) {
    VertexArray& array = boundVertexArray(context);
    const std::shared_ptr<Buffer>& buffer = context.buffer->array;
    requireStride(context, stride);
    require(buffer || !pointer || array.name == 0, GL_INVALID_OPERATION,
            "a vertex array object cannot use client memory, and no buffer is bound to GL_ARRAY_BUFFER");
    array.arrays[slot] = {format, static_cast<uint8_t>(slot), stride, pointer};
    VertexBinding& binding = array.bindings[slot];
    binding.buffer = buffer;
    binding.offset = reinterpret_cast<uintptr_t>(pointer);
    binding.stride = stride != 0 ? stride : format.elementBytes;
    binding.inClientMemory = !buffer && pointer;
    context.markDirty(dirty::kAttributes);
}

void GenVertexArrays(Context& context, GLsizei n, GLuint* arrays) { context.vertexArrays.generate(n, arrays); }

void CreateVertexArrays(Context& context, GLsizei n, GLuint* arrays) {
    for (GLuint& name : nameList(n, arrays)) name = context.vertexArrays.create(context.vertexArrays.reserve())->name;
}

void DeleteVertexArrays(Context& context, GLsizei n, const GLuint* arrays) {
    for (const GLuint name : nameList(n, arrays)) {
        if (name == context.vertex->array->name) BindVertexArray(context, 0);
        context.vertexArrays.erase(name);
    }
}

GLboolean IsVertexArray(Context& context, GLuint array) { return context.vertexArrays.find(array) != nullptr; }

void BindVertexArray(Context& context, GLuint array) {
    VertexState& state = *context.vertex;
    NameTable<VertexArray>& table = context.vertexArrays;
    if (array == state.array->name) return;
    require(array == 0 || table.isReserved(array), GL_INVALID_OPERATION, "{} is not a name from glGenVertexArrays",
            array);
    state.array = array == 0 ? state.defaultArray : table.find(array) ? table.share(array) : table.create(array);
    context.markDirty(dirty::kAttributes);
}

void VertexAttribPointer(Context& context, GLuint index, GLint size, GLenum type, GLboolean normalized, GLsizei stride,
                         const void* pointer) {
    const unsigned slot = genericIndex(index);
    setPointer(context, slot, makeFormat(context, kGenericRules, size, type, normalized), stride, pointer);
}

void VertexAttribIPointer(Context& context, GLuint index, GLint size, GLenum type, GLsizei stride,
                          const void* pointer) {
    const unsigned slot = genericIndex(index);
    setPointer(context, slot, makeFormat(context, kIntegerRules, size, type, false), stride, pointer);
}

void VertexAttribLPointer(Context& context, GLuint index, GLint size, GLenum type, GLsizei stride,
                          const void* pointer) {
    const unsigned slot = genericIndex(index);
    setPointer(context, slot, makeFormat(context, kDoubleRules, size, type, false), stride, pointer);
}

void VertexAttribDivisor(Context& context, GLuint index, GLuint divisor) {
    setBinding(context, *context.vertex->array, index, index);
    setDivisor(context, *context.vertex->array, index, divisor);
}

void EnableVertexAttribArray(Context& context, GLuint index) {
    setEnabled(context, *context.vertex->array, index, true);
}

void DisableVertexAttribArray(Context& context, GLuint index) {
    setEnabled(context, *context.vertex->array, index, false);
}

void EnableVertexArrayAttrib(Context& context, GLuint vaobj, GLuint index) {
    setEnabled(context, namedVertexArray(context, vaobj), index, true);
}

void DisableVertexArrayAttrib(Context& context, GLuint vaobj, GLuint index) {
    setEnabled(context, namedVertexArray(context, vaobj), index, false);
}

void VertexAttribFormat(Context& context, GLuint attribindex, GLint size, GLenum type, GLboolean normalized,
                        GLuint relativeoffset) {
    VertexArrayAttribFormat(context, editedVertexArray(context).name, attribindex, size, type, normalized,
                            relativeoffset);
}

void VertexArrayAttribFormat(Context& context, GLuint vaobj, GLuint attribindex, GLint size, GLenum type,
                             GLboolean normalized, GLuint relativeoffset) {
    VertexArray& array = namedVertexArray(context, vaobj);
    setFormat(context, array, attribindex, makeFormat(context, kGenericRules, size, type, normalized), relativeoffset);
}

void VertexAttribIFormat(Context& context, GLuint attribindex, GLint size, GLenum type, GLuint relativeoffset) {
    VertexArrayAttribIFormat(context, editedVertexArray(context).name, attribindex, size, type, relativeoffset);
}

void VertexArrayAttribIFormat(Context& context, GLuint vaobj, GLuint attribindex, GLint size, GLenum type,
                              GLuint relativeoffset) {
    VertexArray& array = namedVertexArray(context, vaobj);
    setFormat(context, array, attribindex, makeFormat(context, kIntegerRules, size, type, false), relativeoffset);
}

void VertexAttribLFormat(Context& context, GLuint attribindex, GLint size, GLenum type, GLuint relativeoffset) {
    VertexArrayAttribLFormat(context, editedVertexArray(context).name, attribindex, size, type, relativeoffset);
}

void VertexArrayAttribLFormat(Context& context, GLuint vaobj, GLuint attribindex, GLint size, GLenum type,
                              GLuint relativeoffset) {
    VertexArray& array = namedVertexArray(context, vaobj);
    setFormat(context, array, attribindex, makeFormat(context, kDoubleRules, size, type, false), relativeoffset);
}

void VertexAttribBinding(Context& context, GLuint attribindex, GLuint bindingindex) {
    setBinding(context, editedVertexArray(context), attribindex, bindingindex);
}

void VertexArrayAttribBinding(Context& context, GLuint vaobj, GLuint attribindex, GLuint bindingindex) {
    setBinding(context, namedVertexArray(context, vaobj), attribindex, bindingindex);
}

void VertexBindingDivisor(Context& context, GLuint bindingindex, GLuint divisor) {
    setDivisor(context, editedVertexArray(context), bindingindex, divisor);
}

void VertexArrayBindingDivisor(Context& context, GLuint vaobj, GLuint bindingindex, GLuint divisor) {
    setDivisor(context, namedVertexArray(context, vaobj), bindingindex, divisor);
}

void BindVertexBuffer(Context& context, GLuint bindingindex, GLuint buffer, GLintptr offset, GLsizei stride) {
    setBuffer(context, editedVertexArray(context), bindingindex, buffer, offset, stride);
}

void VertexArrayVertexBuffer(Context& context, GLuint vaobj, GLuint bindingindex, GLuint buffer, GLintptr offset,
                             GLsizei stride) {
    setBuffer(context, namedVertexArray(context, vaobj), bindingindex, buffer, offset, stride);
}

void BindVertexBuffers(Context& context, GLuint first, GLsizei count, const GLuint* buffers, const GLintptr* offsets,
                       const GLsizei* strides) {
    setBuffers(context, Command::BindVertexBuffers, editedVertexArray(context), first, count, buffers, offsets,
               strides);
}

void VertexArrayVertexBuffers(Context& context, GLuint vaobj, GLuint first, GLsizei count, const GLuint* buffers,
                              const GLintptr* offsets, const GLsizei* strides) {
    setBuffers(context, Command::VertexArrayVertexBuffers, namedVertexArray(context, vaobj), first, count, buffers,
               offsets, strides);
}

void VertexArrayElementBuffer(Context& context, GLuint vaobj, GLuint buffer) {
    VertexArray& array = namedVertexArray(context, vaobj);
    array.elements = bufferToAttach(context, buffer);
}

void PrimitiveRestartIndex(Context& context, GLuint index) { context.vertex->restart.index = index; }

}  // namespace tessera::gl
