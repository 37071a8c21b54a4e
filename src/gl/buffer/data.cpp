// The storage of buffers: defining, writing, reading, copying and invalidating it.
#include <algorithm>
#include <cstring>

#include "gl/buffer/bindings.h"
#include "gl/buffer/rewriting.h"

namespace tessera::gl {
namespace {

using pipeline::Access;

constexpr GLbitfield kMapBits = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT;
constexpr GLbitfield kMutableFlags = kMapBits | GL_DYNAMIC_STORAGE_BIT;
constexpr GLbitfield kStorageFlags =
    kMutableFlags | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT | GL_CLIENT_STORAGE_BIT;

bool canBeFilledAgain(const std::shared_ptr<pipeline::Buffer>& storage, size_t size) {
    return storage.use_count() == 1 && storage->size() == size && !storage->memory()->isInUse() &&
           !storage->memory()->isFixed();
}

// New pages cost many times what filling them does. So a buffer that gets the same amount of data again and again keeps
// its storage, or alternates between two.
std::shared_ptr<pipeline::Buffer> storageToFill(Context& context, Buffer& buffer, size_t size) {
    constexpr size_t kLargestSpare = 16 << 20;
    std::shared_ptr<pipeline::Buffer> spare = std::move(buffer.spare);
    if (canBeFilledAgain(buffer.storage, size)) return buffer.storage;
    if (!canBeFilledAgain(spare, size)) spare = context.device.createBuffer(size);
    if (buffer.size() == size && size <= kLargestSpare) buffer.spare = buffer.storage;
    return spare;
}

// Pending draws keep the old storage, so this never waits.
void replaceStorage(Context& context, Buffer& buffer, size_t size, const void* data) {
    require(!buffer.immutable, GL_INVALID_OPERATION, "buffer {} has immutable storage", buffer.name);
    if (size > 0 && data) {
        std::shared_ptr<pipeline::Buffer> storage = storageToFill(context, buffer, size);
        std::memmove(context.queue->access(*storage, 0, size, Access::Unsynchronized), data, size);
        buffer.storage = std::move(storage);
    } else {
        buffer.storage = size > 0 ? context.device.createBuffer(size) : nullptr;
        buffer.spare = nullptr;
    }
    buffer.copiesLeft = 0;
    buffer.mapping = {};
    context.markDirty(kBufferUsers);
}

void defineMutable(Context& context, Buffer& buffer, GLsizeiptr size, const void* data, GLenum usage) {
    require(size >= 0, GL_INVALID_VALUE, "the size {} is negative", size);
    requireEnum(usage >= GL_STREAM_DRAW && usage <= GL_DYNAMIC_COPY && context.knows(usage), usage, "buffer usage");
    replaceStorage(context, buffer, size, data);
    buffer.usage = usage;
    buffer.storageFlags = kMutableFlags;
}

void defineImmutable(Context& context, Buffer& buffer, GLsizeiptr size, const void* data, GLbitfield flags) {
    require(size > 0, GL_INVALID_VALUE, "the size {} is not positive", size);
    require((flags & ~kStorageFlags) == 0, GL_INVALID_VALUE, "the flags {:#x} have unknown bits", flags);
    require(!(flags & GL_MAP_PERSISTENT_BIT) || (flags & kMapBits), GL_INVALID_VALUE,
            "persistent storage must be readable or writable");
    require(!(flags & GL_MAP_COHERENT_BIT) || (flags & GL_MAP_PERSISTENT_BIT), GL_INVALID_VALUE,
            "coherent storage must be persistent");
    replaceStorage(context, buffer, size, data);
    buffer.usage = GL_DYNAMIC_DRAW;
    buffer.storageFlags = flags;
    buffer.immutable = true;
}

void write(Context& context, Buffer& buffer, GLintptr offset, GLsizeiptr size, const void* data) {
    requireRange(buffer, offset, size);
    require(!buffer.immutable || (buffer.storageFlags & GL_DYNAMIC_STORAGE_BIT), GL_INVALID_OPERATION,
            "buffer {} was not made with GL_DYNAMIC_STORAGE_BIT", buffer.name);
    std::byte* destination = accessUnmappedRange(context, buffer, offset, size);
    if (destination && data) std::memmove(destination, data, size);
}

void read(Context& context, Buffer& buffer, GLintptr offset, GLsizeiptr size, void* data) {
    requireRange(buffer, offset, size);
    const std::byte* source = accessBuffer(context, buffer, offset, size, Access::Read);
    if (source && data) std::memmove(data, source, size);
}

void copy(Context& context, Buffer& source, Buffer& destination, GLintptr from, GLintptr to, GLsizeiptr size) {
    requireUnblocked(source);
    requireUnblocked(destination);
    requireRange(source, from, size);
    requireRange(destination, to, size);
    require(&source != &destination || from + size <= to || to + size <= from, GL_INVALID_VALUE, "the ranges overlap");
    if (size == 0) return;
    if (&source == &destination) {
        // An address only holds until the buffer's next access, so one access covers both ranges.
        const GLintptr start = std::min(from, to);
        std::byte* both = accessBuffer(context, source, start, std::max(from, to) + size - start, Access::Write);
        std::memcpy(both + (to - start), both + (from - start), size);
    } else {
        const std::byte* bytes = accessBuffer(context, source, from, size, Access::Read);
        std::memcpy(accessBuffer(context, destination, to, size, Access::Write), bytes, size);
    }
}

bool overlapsMapping(const Buffer& buffer, size_t offset, size_t size) {
    const Buffer::Mapping& mapping = buffer.mapping;
    return buffer.isBlocked() && offset < mapping.offset + mapping.length && mapping.offset < offset + size;
}

void requireOutsideMapping(const Buffer& buffer, size_t offset, size_t size) {
    require(!overlapsMapping(buffer, offset, size), GL_INVALID_OPERATION, "that range of buffer {} is mapped",
            buffer.name);
}

Buffer& bufferToInvalidate(Context& context, GLuint name) {
    Buffer* buffer = context.shared->buffers.find(name);
    require(buffer != nullptr, GL_INVALID_VALUE, "{} is not the name of a buffer", name);
    return *buffer;
}

}  // namespace

void requireRange(const Buffer& buffer, GLintptr offset, GLsizeiptr size) {
    require(offset >= 0 && size >= 0, GL_INVALID_VALUE, "the offset {} or the size {} is negative", offset, size);
    require(static_cast<size_t>(offset) + static_cast<size_t>(size) <= buffer.size(), GL_INVALID_VALUE,
            "{} bytes at offset {} do not fit in buffer {}, which has {}", size, offset, buffer.name, buffer.size());
}

void requireAccessible(const Buffer& buffer, size_t offset, size_t size) {
    requireUnblocked(buffer);
    require(offset <= buffer.size() && size <= buffer.size() - offset, GL_INVALID_OPERATION,
            "{} bytes at offset {} do not fit in buffer {}, which has {}", size, offset, buffer.name, buffer.size());
}

std::byte* accessBuffer(Context& context, Buffer& buffer, size_t offset, size_t size, Access access) {
    requireAccessible(buffer, offset, size);
    return size > 0 ? context.queue->access(*buffer.storage, offset, size, access) : nullptr;
}

std::byte* accessUnmappedRange(Context& context, Buffer& buffer, size_t offset, size_t size) {
    requireOutsideMapping(buffer, offset, size);
    if (size == 0) return nullptr;
    noteWrite(context, buffer, offset);
    // While another part is mapped, the storage must stay where it is.
    return context.queue->access(*buffer.storage, offset, size, buffer.isBlocked() ? Access::InPlace : Access::Write);
}

void waitForWriters(Context& context, GLuint name) {
    const Buffer* buffer = context.shared->buffers.find(name);
    if (!buffer || !buffer->storage || !buffer->storage->memory()->isInUse()) return;
    const std::shared_ptr<pipeline::BufferMemory> memory = buffer->storage->memory();
    whileUnlocked(context, [&] { context.queue->waitToRead(*memory); });
}

void BufferData(Context& context, GLenum target, GLsizeiptr size, const void* data, GLenum usage) {
    defineMutable(context, boundBuffer(context, target), size, data, usage);
}

void NamedBufferData(Context& context, GLuint buffer, GLsizeiptr size, const void* data, GLenum usage) {
    defineMutable(context, namedBuffer(context, buffer), size, data, usage);
}

void BufferStorage(Context& context, GLenum target, GLsizeiptr size, const void* data, GLbitfield flags) {
    defineImmutable(context, boundBuffer(context, target), size, data, flags);
}

void NamedBufferStorage(Context& context, GLuint buffer, GLsizeiptr size, const void* data, GLbitfield flags) {
    defineImmutable(context, namedBuffer(context, buffer), size, data, flags);
}

void BufferSubData(Context& context, GLenum target, GLintptr offset, GLsizeiptr size, const void* data) {
    write(context, boundBuffer(context, target), offset, size, data);
}

void NamedBufferSubData(Context& context, GLuint buffer, GLintptr offset, GLsizeiptr size, const void* data) {
    write(context, namedBuffer(context, buffer), offset, size, data);
}

void GetBufferSubData(Context& context, GLenum target, GLintptr offset, GLsizeiptr size, void* data) {
    waitForWriters(context, boundBuffer(context, target).name);
    read(context, boundBuffer(context, target), offset, size, data);
}

void GetNamedBufferSubData(Context& context, GLuint buffer, GLintptr offset, GLsizeiptr size, void* data) {
    waitForWriters(context, buffer);
    read(context, namedBuffer(context, buffer), offset, size, data);
}

void CopyBufferSubData(Context& context, GLenum readTarget, GLenum writeTarget, GLintptr readOffset,
                       GLintptr writeOffset, GLsizeiptr size) {
    Buffer& source = boundBuffer(context, readTarget);
    copy(context, source, boundBuffer(context, writeTarget), readOffset, writeOffset, size);
}

void CopyNamedBufferSubData(Context& context, GLuint readBuffer, GLuint writeBuffer, GLintptr readOffset,
                            GLintptr writeOffset, GLsizeiptr size) {
    Buffer& source = namedBuffer(context, readBuffer);
    copy(context, source, namedBuffer(context, writeBuffer), readOffset, writeOffset, size);
}

// Invalidated contents are kept, so that they are the same on every run.
void InvalidateBufferSubData(Context& context, GLuint buffer, GLintptr offset, GLsizeiptr length) {
    const Buffer& object = bufferToInvalidate(context, buffer);
    requireRange(object, offset, length);
    requireOutsideMapping(object, offset, length);
}

void InvalidateBufferData(Context& context, GLuint buffer) { requireUnblocked(bufferToInvalidate(context, buffer)); }

}  // namespace tessera::gl
