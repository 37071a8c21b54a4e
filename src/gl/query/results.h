// Where the result of a query goes: to the client's memory, or into a buffer.
#pragma once

#include <cstring>

#include "gl/buffer/bindings.h"
#include "gl/value.h"

namespace tessera::gl {

// Empty if it is only wanted without waiting, and is not there yet.
Value queryParameter(Context& context, GLuint id, GLenum name);

template <class Integer>
void writeQueryResult(Context& context, GLuint id, GLuint buffer, GLenum name, GLintptr offset) {
    require(offset >= 0, GL_INVALID_VALUE, "the offset {} is negative", offset);
    // This may let other contexts change the buffer, so it comes first.
    const Value value = queryParameter(context, id, name);
    Buffer& target = namedBuffer(context, buffer);
    require(static_cast<size_t>(offset) + sizeof(Integer) <= target.size(), GL_INVALID_OPERATION,
            "the result does not fit in the buffer at offset {}", offset);
    requireUnblocked(target);
    if (!value) return;
    Integer result = 0;
    value.store(&result);
    std::memcpy(accessUnmappedRange(context, target, offset, sizeof result), &result, sizeof result);
}

// With a buffer bound to GL_QUERY_BUFFER, the destination is an offset into that.
template <class Integer>
void returnQueryResult(Context& context, GLuint id, GLenum name, Integer* destination) {
    const Buffer* buffer = context.buffer->query.get();
    if (buffer == nullptr) return queryParameter(context, id, name).store(destination);
    writeQueryResult<Integer>(context, id, buffer->name, name, reinterpret_cast<GLintptr>(destination));
}

}  // namespace tessera::gl
