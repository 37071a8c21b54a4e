// ARB_clear_buffer_object: filling a range of a buffer with one texel.
#include <cstring>

#include "gl/buffer/bindings.h"
#include "gl/pixel/convert.h"

namespace tessera::gl {
namespace {

PixelLayout colorLayout(const Context& context, ClientFormat client) {
    PixelLayout layout;
    try {
        layout = clientLayout(context, client);
    } catch (Error& error) {
        error.code = GL_INVALID_VALUE;  // unlike in every other command
        throw;
    }
    require(layout.kind == PixelKind::Color || layout.kind == PixelKind::Integer, GL_INVALID_VALUE,
            "{} is not a colour format", Enum{client.format});
    return layout;
}

void fill(Context& context, Buffer& buffer, GLenum internalFormat, GLintptr offset, GLsizeiptr size,
          ClientFormat client, const void* data) {
    const InternalFormat* format = findInternalFormat(context, internalFormat);
    requireEnum(format && format->has(InternalFormat::kBufferTexel), internalFormat, "format for a buffer");
    const PixelLayout layout = colorLayout(context, client);
    require(format->isInteger() == (layout.kind == PixelKind::Integer), GL_INVALID_OPERATION,
            "only one of {} and {} holds integers", Enum{internalFormat}, Enum{client.format});
    const int texelBytes = pipeline::layoutOf(format->storage).bytes;
    requireRange(buffer, offset, size);
    require(offset % texelBytes == 0 && size % texelBytes == 0, GL_INVALID_VALUE,
            "the offset {} or the size {} is not a multiple of {}", offset, size, texelBytes);

    const pipeline::TexelBits texel = data ? convertPixel(layout, data, format->storage) : pipeline::TexelBits{};
    std::byte* bytes = accessUnmappedRange(context, buffer, offset, size);
    for (GLsizeiptr position = 0; position < size; position += texelBytes)
        std::memcpy(bytes + position, texel.data(), texelBytes);
}

void fillWhole(Context& context, Buffer& buffer, GLenum internalFormat, ClientFormat client, const void* data) {
    fill(context, buffer, internalFormat, 0, static_cast<GLsizeiptr>(buffer.size()), client, data);
}

}  // namespace

void ClearBufferData(Context& context, GLenum target, GLenum internalformat, GLenum format, GLenum type,
                     const void* data) {
    fillWhole(context, boundBuffer(context, target, GL_INVALID_VALUE), internalformat, {format, type}, data);
}

void ClearNamedBufferData(Context& context, GLuint buffer, GLenum internalformat, GLenum format, GLenum type,
                          const void* data) {
    fillWhole(context, namedBuffer(context, buffer), internalformat, {format, type}, data);
}

void ClearBufferSubData(Context& context, GLenum target, GLenum internalformat, GLintptr offset, GLsizeiptr size,
                        GLenum format, GLenum type, const void* data) {
    fill(context, boundBuffer(context, target, GL_INVALID_VALUE), internalformat, offset, size, {format, type}, data);
}

void ClearNamedBufferSubData(Context& context, GLuint buffer, GLenum internalformat, GLintptr offset, GLsizeiptr size,
                             GLenum format, GLenum type, const void* data) {
    fill(context, namedBuffer(context, buffer), internalformat, offset, size, {format, type}, data);
}

}  // namespace tessera::gl
