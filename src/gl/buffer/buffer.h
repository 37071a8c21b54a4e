// Buffer objects and their binding points.
#pragma once

#include <array>
#include <memory>

#include "gl/context.h"

namespace tessera::gl {

constexpr unsigned kMaxStorageBufferBindings = 80, kStorageBufferAlignment = 16, kMaxCounterBufferBindings = 16;

struct Buffer : Object {
    using Object::Object;

    struct Mapping {
        std::byte* pointer = nullptr;
        size_t offset = 0, length = 0;
        GLbitfield access = 0;  // 0 while unmapped
    };

    size_t size() const { return storage ? storage->size() : 0; }
    bool isMapped() const { return mapping.access != 0; }
    // Commands may not read or write a buffer that is mapped, unless persistently.
    bool isBlocked() const { return isMapped() && (mapping.access & GL_MAP_PERSISTENT_BIT) == 0; }

    // Null until it has data. Replacing it marks attributes, uniform buffers, textures and counting dirty.
    std::shared_ptr<pipeline::Buffer> storage;
    std::shared_ptr<pipeline::Buffer> spare;  // the storage before, if draws still had it when it was replaced
    GLenum usage = GL_STATIC_DRAW;
    GLbitfield storageFlags = 0;
    bool immutable = false;
    uint8_t copiesLeft = 0;  // see rewriting.h
    Mapping mapping;
};

// One of the binding points of glBindBufferRange.
struct IndexedBinding {
    std::shared_ptr<Buffer> buffer;
    size_t offset = 0, size = 0;  // size 0 follows the buffer's own

    // What lies inside the buffer's present storage.
    pipeline::BufferRange range() const;
};

// The element array binding is the vertex array's, and the indexed capture bindings the transform feedback object's.
struct BufferState {
    std::shared_ptr<Buffer> array, copyRead, copyWrite, pixelPack, pixelUnpack, texture, capture, uniform;
    std::shared_ptr<Buffer> storage, counter, drawIndirect, dispatchIndirect, parameter, query;
    // A change to any of these sets dirty::kUniformBuffers.
    std::array<IndexedBinding, kMaxUniformBufferBindings> uniformBindings;
    std::array<IndexedBinding, kMaxStorageBufferBindings> storageBindings;
    std::array<IndexedBinding, kMaxCounterBufferBindings> counterBindings;
};

// The range must lie inside the buffer, which must not be blocked; either failure is GL_INVALID_OPERATION.
void requireAccessible(const Buffer& buffer, size_t offset, size_t size);
// The address of a range, after that check. Null if the range is empty.
std::byte* accessBuffer(Context& context, Buffer& buffer, size_t offset, size_t size, pipeline::Access access);

// Lets other contexts go on while a read-back into it finishes. So it comes before a command looks at any object.
void waitForWriters(Context& context, GLuint name);

// The object for a binding call: null for name 0, and made on first use. A core context wants the name reserved.
std::shared_ptr<Buffer> bufferToBind(Context& context, GLuint name);

}  // namespace tessera::gl
