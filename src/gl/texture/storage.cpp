// Storage that comes without texels: immutable textures, multisample textures and buffer textures.
#include "gl/buffer/buffer.h"
#include "gl/texture/specification.h"
#include "gl/texture/units.h"

namespace tessera::gl {
namespace {

// A texture, or the proxy for its kind.
struct Destination {
    TextureKind kind;
    Texture* texture;
};

struct Signature {
    unsigned dimensions;
    bool multisample = false;

    bool takes(TextureKind kind) const {
        return dimensionsOf(kind) == dimensions && isMultisample(kind) == multisample;
    }
};

Destination boundDestination(Context& context, GLenum target, Signature signature) {
    const Target found = findTarget(context, target);
    requireEnum(signature.takes(found.kind) && !found.isFace, target, "target for this command");
    return {found.kind, found.isProxy ? nullptr : &boundTexture(context, found.kind)};
}

Destination namedDestination(Context& context, GLuint name, Signature signature) {
    Texture& texture = namedTexture(context, name);
    require(signature.takes(texture.kind), GL_INVALID_OPERATION, "this command does not take a {} texture",
            Enum{targetOf(texture.kind)});
    return {texture.kind, &texture};
}

const InternalFormat& sizedFormat(const Context& context, GLenum name) {
    const InternalFormat* format = findInternalFormat(context, name);
    requireEnum(format && !format->has(InternalFormat::kUnsized) && name != GL_ETC1_RGB8_OES, name, "sized format");
    return *format;
}

void requireNotEmpty(Extent size) {
    require(!size.empty(), GL_INVALID_VALUE, "the size {}x{}x{} is not positive", size.width, size.height, size.depth);
}

void requireNotDefault(Destination destination) {
    require(!destination.texture || destination.texture->name != 0, GL_INVALID_OPERATION,
            "the default texture cannot have immutable storage");
}

// Replaces all images with `levels` new ones.
void specifyLevels(Context& context, Destination destination, int32_t levels, ImageSpecification image) {
    const TextureKind kind = destination.kind;
    if (!destination.texture) {
        auto& proxy = context.texture->proxy(kind);
        proxy = {};
        if (!isValidSize(kind, 0, image.size) || !context.device.canHold(shapeOf(kind, image))) return;
        for (size_t level = 0; level < static_cast<size_t>(levels);
             ++level, image.size = nextLevelSize(kind, image.size)) {
            proxy[level] = image;
        }
        return;
    }
    Texture& texture = *destination.texture;
    requireValidSize(kind, 0, image.size);
    requireMutable(texture);
    requireFitsInMemory(context, shapeOf(kind, image));
    texture.dropImages(context);
    for (int32_t level = 0; level < levels; ++level, image.size = nextLevelSize(kind, image.size)) {
        for (int32_t face = 0; face < texture.faceCount(); ++face) texture.specify(context, level, face, image);
    }
}

void specifyImmutable(Context& context, Destination destination, int32_t levels, const ImageSpecification& image) {
    requireNotEmpty(image.size);
    require(levels >= 1, GL_INVALID_VALUE, "the count of levels, {}, is not positive", levels);
    const int32_t most = levelCountOf(destination.kind, image.size);
    require(levels <= most, GL_INVALID_OPERATION, "a texture of this size has at most {} levels, not {}", most, levels);
    requireNotDefault(destination);
    specifyLevels(context, destination, levels, image);
    if (destination.texture) destination.texture->makeImmutable(context, levels);
}

void storage(Context& context, Destination destination, GLsizei levels, GLenum name, Extent size) {
    const InternalFormat& format = sizedFormat(context, name);
    requireSuitsTarget(destination.kind, format);
    specifyImmutable(context, destination, levels, {&format, name, size});
}

struct MultisampleRequest {
    GLsizei samples;
    GLenum format;
    Extent size;
    GLboolean fixedLocations;
};

ImageSpecification multisampleSpecification(const Context& context, Destination destination,
                                            const MultisampleRequest& request) {
    require(request.samples >= 1, GL_INVALID_VALUE, "the count of samples, {}, is not positive", request.samples);
    const InternalFormat* format = findInternalFormat(context, request.format);
    requireEnum(format && isAttachmentFormat(context, *format), request.format, "renderable format");
    requireSize(request.size);
    // A proxy answers too many samples as it does too large a size.
    if (!destination.texture && request.samples > maxSamples(context, *format)) {
        return {format, request.format, {kMaxTextureSize + 1}};
    }
    return {format,
            request.format,
            request.size,
            0,
            grantedSamples(context, *format, request.samples),
            request.fixedLocations != GL_FALSE};
}

void multisampleImage(Context& context, Destination destination, const MultisampleRequest& request) {
    specifyLevels(context, destination, 1, multisampleSpecification(context, destination, request));
}

void multisampleStorage(Context& context, Destination destination, const MultisampleRequest& request) {
    sizedFormat(context, request.format);
    specifyImmutable(context, destination, 1, multisampleSpecification(context, destination, request));
}

void attachBuffer(Context& context, Texture& texture, GLenum name, GLuint buffer) {
    require(texture.kind == TextureKind::Buffer, GL_INVALID_OPERATION, "texture {} is not a buffer texture",
            texture.name);
    const InternalFormat* format = findInternalFormat(context, name);
    requireEnum(format && isBufferFormat(context, *format), name, "format for a buffer texture");
    if (buffer != 0) context.shared->buffers.get(buffer, "buffer");
    texture.buffer = context.shared->buffers.share(buffer);
    texture.bufferFormat = format;
    texture.bufferOffset = 0;
    texture.bufferSize = kWholeBuffer;
    context.markDirty(dirty::kTextures);
}

void attachBufferRange(Context& context, Texture& texture, GLenum name, GLuint buffer, GLintptr offset,
                       GLsizeiptr size) {
    if (buffer == 0) return attachBuffer(context, texture, name, 0);
    const auto available = static_cast<GLsizeiptr>(context.shared->buffers.get(buffer, "buffer").size());
    require(offset >= 0 && size > 0 && size <= available - offset, GL_INVALID_VALUE,
            "{} bytes at {} do not lie inside the buffer's {}", size, offset, available);
    require(offset % kBufferTextureAlignment == 0, GL_INVALID_VALUE, "offset {} is not a multiple of {}", offset,
            kBufferTextureAlignment);
    attachBuffer(context, texture, name, buffer);
    texture.bufferOffset = static_cast<size_t>(offset);
    texture.bufferSize = static_cast<size_t>(size);
}

Texture& boundBufferTexture(Context& context, GLenum target) {
    requireEnum(target == GL_TEXTURE_BUFFER, target, "buffer texture target");
    return boundTexture(context, TextureKind::Buffer);
}

}  // namespace

void TexStorage1D(Context& context, GLenum target, GLsizei levels, GLenum internalformat, GLsizei width) {
    storage(context, boundDestination(context, target, {1}), levels, internalformat, {width});
}

void TexStorage2D(Context& context, GLenum target, GLsizei levels, GLenum internalformat, GLsizei width,
                  GLsizei height) {
    storage(context, boundDestination(context, target, {2}), levels, internalformat, {width, height});
}

void TexStorage3D(Context& context, GLenum target, GLsizei levels, GLenum internalformat, GLsizei width, GLsizei height,
                  GLsizei depth) {
    storage(context, boundDestination(context, target, {3}), levels, internalformat, {width, height, depth});
}

void TextureStorage1D(Context& context, GLuint texture, GLsizei levels, GLenum internalformat, GLsizei width) {
    storage(context, namedDestination(context, texture, {1}), levels, internalformat, {width});
}

void TextureStorage2D(Context& context, GLuint texture, GLsizei levels, GLenum internalformat, GLsizei width,
                      GLsizei height) {
    storage(context, namedDestination(context, texture, {2}), levels, internalformat, {width, height});
}

void TextureStorage3D(Context& context, GLuint texture, GLsizei levels, GLenum internalformat, GLsizei width,
                      GLsizei height, GLsizei depth) {
    storage(context, namedDestination(context, texture, {3}), levels, internalformat, {width, height, depth});
}

void TexImage2DMultisample(Context& context, GLenum target, GLsizei samples, GLenum internalformat, GLsizei width,
                           GLsizei height, GLboolean fixedsamplelocations) {
    multisampleImage(context, boundDestination(context, target, {2, true}),
                     {samples, internalformat, {width, height}, fixedsamplelocations});
}

void TexImage3DMultisample(Context& context, GLenum target, GLsizei samples, GLenum internalformat, GLsizei width,
                           GLsizei height, GLsizei depth, GLboolean fixedsamplelocations) {
    multisampleImage(context, boundDestination(context, target, {3, true}),
                     {samples, internalformat, {width, height, depth}, fixedsamplelocations});
}

void TexStorage2DMultisample(Context& context, GLenum target, GLsizei samples, GLenum internalformat, GLsizei width,
                             GLsizei height, GLboolean fixedsamplelocations) {
    multisampleStorage(context, boundDestination(context, target, {2, true}),
                       {samples, internalformat, {width, height}, fixedsamplelocations});
}

void TexStorage3DMultisample(Context& context, GLenum target, GLsizei samples, GLenum internalformat, GLsizei width,
                             GLsizei height, GLsizei depth, GLboolean fixedsamplelocations) {
    multisampleStorage(context, boundDestination(context, target, {3, true}),
                       {samples, internalformat, {width, height, depth}, fixedsamplelocations});
}

void TextureStorage2DMultisample(Context& context, GLuint texture, GLsizei samples, GLenum internalformat,
                                 GLsizei width, GLsizei height, GLboolean fixedsamplelocations) {
    multisampleStorage(context, namedDestination(context, texture, {2, true}),
                       {samples, internalformat, {width, height}, fixedsamplelocations});
}

void TextureStorage3DMultisample(Context& context, GLuint texture, GLsizei samples, GLenum internalformat,
                                 GLsizei width, GLsizei height, GLsizei depth, GLboolean fixedsamplelocations) {
    multisampleStorage(context, namedDestination(context, texture, {3, true}),
                       {samples, internalformat, {width, height, depth}, fixedsamplelocations});
}

void TexBuffer(Context& context, GLenum target, GLenum internalformat, GLuint buffer) {
    attachBuffer(context, boundBufferTexture(context, target), internalformat, buffer);
}

void TexBufferRange(Context& context, GLenum target, GLenum internalformat, GLuint buffer, GLintptr offset,
                    GLsizeiptr size) {
    attachBufferRange(context, boundBufferTexture(context, target), internalformat, buffer, offset, size);
}

void TextureBuffer(Context& context, GLuint texture, GLenum internalformat, GLuint buffer) {
    attachBuffer(context, namedTexture(context, texture), internalformat, buffer);
}

void TextureBufferRange(Context& context, GLuint texture, GLenum internalformat, GLuint buffer, GLintptr offset,
                        GLsizeiptr size) {
    attachBufferRange(context, namedTexture(context, texture), internalformat, buffer, offset, size);
}

}  // namespace tessera::gl
