// The queries of generic arrays, bindings and current values.
#include <bit>
#include <limits>

#include "gl/state/tables.h"
#include "gl/vertex/arrays.h"

namespace tessera::gl {
namespace {

// No count of vertices or indices is better than another. Clients size buffers by this, so it is modest.
constexpr GLint kSuggestedElements = 1 << 20;

Value arrayParameter(const Context& context, const VertexArray& object, GLuint index, GLenum name) {
    const AttributeArray& array = object.arrays[genericIndex(index)];
    const VertexBinding& binding = object.bindings[array.binding];
    switch (context.knows(name) ? name : GL_NONE) {
    case GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING: return Value::mask(nameOf(binding.buffer));
    case GL_VERTEX_ATTRIB_ARRAY_DIVISOR: return Value::mask(binding.divisor);
    case GL_VERTEX_ATTRIB_ARRAY_ENABLED: return object.enabled >> index & 1;
    case GL_VERTEX_ATTRIB_ARRAY_INTEGER:
        return array.format.mode.conversion == pipeline::AttributeConversion::KeepInteger &&
               !array.format.keepsDoubles();
    case GL_VERTEX_ATTRIB_ARRAY_LONG: return array.format.keepsDoubles();
    case GL_VERTEX_ATTRIB_ARRAY_NORMALIZED: return array.format.normalized;
    case GL_VERTEX_ATTRIB_ARRAY_SIZE: return array.format.size;
    case GL_VERTEX_ATTRIB_ARRAY_STRIDE: return array.stride;
    case GL_VERTEX_ATTRIB_ARRAY_TYPE: return array.format.type;
    case GL_VERTEX_ATTRIB_BINDING: return array.binding;
    case GL_VERTEX_ATTRIB_RELATIVE_OFFSET: return array.format.relativeOffset;
    default: failEnum(name, "vertex attribute parameter");
    }
}

Value bindingParameter(const VertexArray& object, GLuint index, GLenum name) {
    switch (name) {
    case GL_VERTEX_BINDING_BUFFER: return Value::mask(nameOf(object.bindings[bindingIndex(index)].buffer));
    case GL_VERTEX_BINDING_DIVISOR: return Value::mask(object.bindings[bindingIndex(index)].divisor);
    case GL_VERTEX_BINDING_OFFSET: return object.bindings[bindingIndex(index)].offset;
    case GL_VERTEX_BINDING_STRIDE: return object.bindings[bindingIndex(index)].stride;
    default: return {};
    }
}

const CurrentValue& currentValue(const Context& context, GLuint index) {
    require(index != 0 || !context.isCompatibility(), GL_INVALID_OPERATION, "attribute 0 has no current value");
    return context.vertex->current[genericIndex(index)];
}

Value attributeParameter(const Context& context, GLuint index, GLenum name) {
    if (name != GL_CURRENT_VERTEX_ATTRIB) return arrayParameter(context, *context.vertex->array, index, name);
    const auto& [bits, kind] = currentValue(context, index);
    if (kind == AttributeKind::Double)
        return std::bit_cast<std::array<double, 4>>(
            std::array{bits, context.vertex->current[kUpperHalfValue + index].bits});
    if (kind == AttributeKind::Float) return std::bit_cast<Vector4>(bits);
    return kind == AttributeKind::Int ? Value(std::bit_cast<std::array<int32_t, 4>>(bits)) : Value(bits);
}

Value integerParameter(const Context& context, GLuint index, GLenum name) {
    if (name == GL_CURRENT_VERTEX_ATTRIB) return Value::bits(currentValue(context, index).bits);
    return attributeParameter(context, index, name);
}

}  // namespace

void GetVertexAttribfv(Context& context, GLuint index, GLenum pname, GLfloat* params) {
    attributeParameter(context, index, pname).store(params);
}

void GetVertexAttribdv(Context& context, GLuint index, GLenum pname, GLdouble* params) {
    attributeParameter(context, index, pname).store(params);
}

void GetVertexAttribLdv(Context& context, GLuint index, GLenum pname, GLdouble* params) {
    GetVertexAttribdv(context, index, pname, params);
}

void GetVertexAttribiv(Context& context, GLuint index, GLenum pname, GLint* params) {
    attributeParameter(context, index, pname).store(params);
}

void GetVertexAttribIiv(Context& context, GLuint index, GLenum pname, GLint* params) {
    integerParameter(context, index, pname).storeBits(params);
}

void GetVertexAttribIuiv(Context& context, GLuint index, GLenum pname, GLuint* params) {
    integerParameter(context, index, pname).storeBits(params);
}

void GetVertexAttribPointerv(Context& context, GLuint index, GLenum pname, void** pointer) {
    const AttributeArray& array = context.vertex->array->arrays[genericIndex(index)];
    requireEnum(pname == GL_VERTEX_ATTRIB_ARRAY_POINTER, pname, "vertex attribute pointer");
    if (pointer) *pointer = const_cast<void*>(array.pointer);
}

void GetVertexArrayiv(Context& context, GLuint vaobj, GLenum pname, GLint* param) {
    const VertexArray& object = namedVertexArray(context, vaobj);
    requireEnum(pname == GL_ELEMENT_ARRAY_BUFFER_BINDING, pname, "vertex array parameter");
    Value::mask(nameOf(object.elements)).store(param);
}

void GetVertexArrayIndexediv(Context& context, GLuint vaobj, GLuint index, GLenum pname, GLint* param) {
    const VertexArray& object = namedVertexArray(context, vaobj);
    const Value ofBinding = bindingParameter(object, index, pname);
    (ofBinding ? ofBinding : arrayParameter(context, object, index, pname)).store(param);
}

void GetVertexArrayIndexed64iv(Context& context, GLuint vaobj, GLuint index, GLenum pname, GLint64* param) {
    const VertexArray& object = namedVertexArray(context, vaobj);
    requireEnum(pname == GL_VERTEX_BINDING_OFFSET, pname, "64-bit vertex array parameter");
    bindingParameter(object, index, pname).store(param);
}

Value queryVertexState(Context& context, GLenum name) {
    const VertexState& state = *context.vertex;
    switch (name) {
    case GL_ARRAY_ELEMENT_LOCK_COUNT_EXT: return state.lockedCount;
    case GL_ARRAY_ELEMENT_LOCK_FIRST_EXT: return state.lockedFirst;
    case GL_CLIENT_ACTIVE_TEXTURE: return GL_TEXTURE0 + state.clientActiveTexture;
    case GL_MAX_ELEMENT_INDEX: return std::numeric_limits<uint32_t>::max();
    case GL_MAX_ELEMENTS_INDICES:
    case GL_MAX_ELEMENTS_VERTICES: return kSuggestedElements;
    case GL_MAX_VERTEX_ATTRIB_BINDINGS:
    case GL_MAX_VERTEX_ATTRIBS: return kMaxVertexAttributes;
    case GL_MAX_VERTEX_ATTRIB_RELATIVE_OFFSET: return kMaxVertexRelativeOffset;
    case GL_MAX_VERTEX_ATTRIB_STRIDE: return kMaxVertexStride;
    case GL_PRIMITIVE_RESTART_FOR_PATCHES_SUPPORTED: return false;
    case GL_PRIMITIVE_RESTART_INDEX:
    case GL_PRIMITIVE_RESTART_INDEX_NV: return Value::mask(state.restart.index);
    case GL_VERTEX_ARRAY_BINDING: return Value::mask(state.array->name);
    default: return queryConventionalArray(context, name);
    }
}

Value queryIndexedVertexState(Context& context, GLenum name, GLuint index) {
    return bindingParameter(*context.vertex->array, index, name);
}

}  // namespace tessera::gl
