// Finding the buffer that a command names.
#pragma once

#include "gl/buffer/buffer.h"
#include "gl/value.h"

namespace tessera::gl {

// All the derived state that may point at a buffer's storage or depend on whether it is mapped.
constexpr uint32_t kBufferUsers = dirty::kAttributes | dirty::kUniformBuffers | dirty::kTextures | dirty::kCounting;

// These fail if there is none.
Buffer& boundBuffer(Context& context, GLenum target, GLenum error = GL_INVALID_OPERATION);
Buffer& namedBuffer(Context& context, GLuint name);
// For attaching by direct state access: null for name 0.
std::shared_ptr<Buffer> bufferToAttach(Context& context, GLuint name);

// GL_INVALID_VALUE unless the range lies inside the buffer.
void requireRange(const Buffer& buffer, GLintptr offset, GLsizeiptr size);

inline void requireUnblocked(const Buffer& buffer) {
    require(!buffer.isBlocked(), GL_INVALID_OPERATION, "buffer {} is mapped", buffer.name);
}

// As accessBuffer() for writing a range inside the buffer, but another part of it may be mapped.
std::byte* accessUnmappedRange(Context& context, Buffer& buffer, size_t offset, size_t size);

// The range of glBindBufferRange, checked against the target's alignments.
IndexedBinding rangeBinding(GLenum target, std::shared_ptr<Buffer> buffer, GLintptr offset, GLsizeiptr size);

// Answers the _BINDING, _START and _SIZE queries of any indexed target.
Value queryIndexedBinding(const IndexedBinding& binding, GLenum name);

}  // namespace tessera::gl
