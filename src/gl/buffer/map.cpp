// Mapping buffers, and the queries of a buffer object.
#include "gl/buffer/bindings.h"
#include "gl/buffer/rewriting.h"

namespace tessera::gl {
namespace {

using pipeline::Access;

constexpr GLbitfield kReadWrite = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT;
constexpr GLbitfield kDiscarding =
    GL_MAP_INVALIDATE_RANGE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT | GL_MAP_UNSYNCHRONIZED_BIT;
constexpr GLbitfield kLasting = GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;

Access accessFor(GLbitfield bits) {
    if (bits & GL_MAP_PERSISTENT_BIT) return Access::Pinned;
    if (!(bits & GL_MAP_WRITE_BIT)) return Access::Read;
    // An invalidated buffer may be overwritten where pending draws still read the old contents.
    const bool unsynchronized = (bits & GL_MAP_UNSYNCHRONIZED_BIT) && !(bits & GL_MAP_INVALIDATE_BUFFER_BIT);
    return unsynchronized ? Access::Unsynchronized : Access::Write;
}

void* mapRange(Context& context, Buffer& buffer, GLintptr offset, GLsizeiptr length, GLbitfield bits) {
    const GLbitfield known = kReadWrite | kDiscarding | GL_MAP_FLUSH_EXPLICIT_BIT | kLasting;
    requireRange(buffer, offset, length);
    require((bits & ~known) == 0, GL_INVALID_VALUE, "the access {:#x} has unknown bits", bits);
    require(length > 0, GL_INVALID_OPERATION, "the range is empty");
    require(!buffer.isMapped(), GL_INVALID_OPERATION, "buffer {} is already mapped", buffer.name);
    require(bits & kReadWrite, GL_INVALID_OPERATION, "the access is neither reading nor writing");
    require(!(bits & GL_MAP_READ_BIT) || !(bits & kDiscarding), GL_INVALID_OPERATION,
            "a range that is read cannot be invalidated or unsynchronized");
    require(!(bits & GL_MAP_FLUSH_EXPLICIT_BIT) || (bits & GL_MAP_WRITE_BIT), GL_INVALID_OPERATION,
            "only a range that is written can be flushed");
    require((bits & (kReadWrite | kLasting) & ~buffer.storageFlags) == 0, GL_INVALID_OPERATION,
            "the access {:#x} asks for more than the storage flags {:#x}", bits, buffer.storageFlags);

    if (accessFor(bits) == Access::Write) noteWrite(context, buffer, offset);
    std::byte* pointer = context.queue->access(*buffer.storage, offset, length, accessFor(bits));
    buffer.mapping = {pointer, static_cast<size_t>(offset), static_cast<size_t>(length), bits};
    context.markDirty(dirty::kAttributes | dirty::kUniformBuffers | dirty::kCounting);
    return pointer;
}

void* mapWhole(Context& context, Buffer& buffer, GLenum access) {
    requireEnum(access == GL_WRITE_ONLY || (!context.isEs() && isOneOf(access, GL_READ_ONLY, GL_READ_WRITE)), access,
                "buffer access");
    require(buffer.size() > 0, GL_OUT_OF_MEMORY, "buffer {} has no storage to map", buffer.name);
    const GLbitfield bits =
        (access != GL_WRITE_ONLY ? GL_MAP_READ_BIT : 0) | (access != GL_READ_ONLY ? GL_MAP_WRITE_BIT : 0);
    return mapRange(context, buffer, 0, static_cast<GLsizeiptr>(buffer.size()), bits);
}

void requireMapped(const Buffer& buffer) {
    require(buffer.isMapped(), GL_INVALID_OPERATION, "buffer {} is not mapped", buffer.name);
}

// The client writes the storage itself, so there is only the validation.
void flushRange(const Buffer& buffer, GLintptr offset, GLsizeiptr length) {
    require(offset >= 0 && length >= 0, GL_INVALID_VALUE, "the offset {} or the length {} is negative", offset, length);
    requireMapped(buffer);
    require(buffer.mapping.access & GL_MAP_FLUSH_EXPLICIT_BIT, GL_INVALID_OPERATION,
            "buffer {} was not mapped with GL_MAP_FLUSH_EXPLICIT_BIT", buffer.name);
    require(static_cast<size_t>(offset) + static_cast<size_t>(length) <= buffer.mapping.length, GL_INVALID_VALUE,
            "{} bytes at offset {} do not fit in the {} that are mapped", length, offset, buffer.mapping.length);
}

GLboolean unmap(Context& context, Buffer& buffer) {
    requireMapped(buffer);
    // Draws may have run meanwhile, and what the device has derived from the contents then is out of date.
    if (const auto& mapping = buffer.mapping; accessFor(mapping.access) == Access::Unsynchronized)
        context.queue->access(*buffer.storage, mapping.offset, mapping.length, Access::Unsynchronized);
    buffer.mapping = {};
    return GL_TRUE;
}

GLenum accessEnum(GLbitfield bits) {
    switch (bits & kReadWrite) {
    case GL_MAP_READ_BIT: return GL_READ_ONLY;
    case GL_MAP_WRITE_BIT: return GL_WRITE_ONLY;
    default: return GL_READ_WRITE;
    }
}

Value parameterOf(const Context& context, const Buffer& buffer, GLenum name) {
    constexpr GLenum kDevicePointer = 0x8F1D;  // of GL_TESSERA_device_pointer, which Khronos's registry lacks
    if (name == kDevicePointer) return buffer.storage ? context.queue->deviceAddress(*buffer.storage) : uint64_t{0};
    switch (context.knows(name) ? name : GL_NONE) {
    case GL_BUFFER_ACCESS: return context.isEs() ? GL_WRITE_ONLY : accessEnum(buffer.mapping.access);
    case GL_BUFFER_ACCESS_FLAGS: return buffer.mapping.access;
    case GL_BUFFER_IMMUTABLE_STORAGE: return buffer.immutable;
    case GL_BUFFER_MAP_LENGTH: return buffer.mapping.length;
    case GL_BUFFER_MAP_OFFSET: return buffer.mapping.offset;
    case GL_BUFFER_MAPPED: return buffer.isMapped();
    case GL_BUFFER_SIZE: return buffer.size();
    case GL_BUFFER_STORAGE_FLAGS: return buffer.storageFlags;
    case GL_BUFFER_USAGE: return buffer.usage;
    default: failEnum(name, "buffer parameter");
    }
}

void getPointer(const Buffer& buffer, GLenum name, void** pointer) {
    requireEnum(name == GL_BUFFER_MAP_POINTER, name, "buffer pointer");
    if (pointer) *pointer = buffer.mapping.pointer;
}

}  // namespace

void* MapBuffer(Context& context, GLenum target, GLenum access) {
    waitForWriters(context, boundBuffer(context, target).name);
    return mapWhole(context, boundBuffer(context, target), access);
}

void* MapNamedBuffer(Context& context, GLuint buffer, GLenum access) {
    waitForWriters(context, buffer);
    return mapWhole(context, namedBuffer(context, buffer), access);
}

void* MapBufferRange(Context& context, GLenum target, GLintptr offset, GLsizeiptr length, GLbitfield access) {
    waitForWriters(context, boundBuffer(context, target).name);
    return mapRange(context, boundBuffer(context, target), offset, length, access);
}

void* MapNamedBufferRange(Context& context, GLuint buffer, GLintptr offset, GLsizeiptr length, GLbitfield access) {
    waitForWriters(context, buffer);
    return mapRange(context, namedBuffer(context, buffer), offset, length, access);
}

void FlushMappedBufferRange(Context& context, GLenum target, GLintptr offset, GLsizeiptr length) {
    flushRange(boundBuffer(context, target), offset, length);
}

void FlushMappedNamedBufferRange(Context& context, GLuint buffer, GLintptr offset, GLsizeiptr length) {
    flushRange(namedBuffer(context, buffer), offset, length);
}

GLboolean UnmapBuffer(Context& context, GLenum target) { return unmap(context, boundBuffer(context, target)); }
GLboolean UnmapNamedBuffer(Context& context, GLuint buffer) { return unmap(context, namedBuffer(context, buffer)); }

Value GetBufferParameter(Context& context, GLenum target, GLenum pname) {
    return parameterOf(context, boundBuffer(context, target), pname);
}

Value GetNamedBufferParameter(Context& context, GLuint buffer, GLenum pname) {
    return parameterOf(context, namedBuffer(context, buffer), pname);
}

void GetBufferPointerv(Context& context, GLenum target, GLenum pname, void** params) {
    getPointer(boundBuffer(context, target), pname, params);
}

void GetNamedBufferPointerv(Context& context, GLuint buffer, GLenum pname, void** params) {
    getPointer(namedBuffer(context, buffer), pname, params);
}

}  // namespace tessera::gl
