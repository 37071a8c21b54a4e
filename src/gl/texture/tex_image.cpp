// Texels between the client and textures: glTexImage, glTexSubImage and glGetTexImage.
#include "gl/buffer/buffer.h"
#include "gl/debug/views.h"
#include "gl/es1/es1.h"
#include "gl/pixel/es_formats.h"
#include "gl/pixel/image_transfer.h"
#include "gl/texture/borders.h"
#include "gl/texture/decoding.h"
#include "gl/texture/specification.h"

namespace tessera::gl {
namespace {

void requireAgreement(bool agrees, ClientFormat client, GLenum internalFormat) {
    require(agrees, GL_INVALID_OPERATION, "pixels of format {} and type {} do not go with internal format {}",
            Enum{client.format}, Enum{client.type}, Enum{internalFormat});
}

// Depth with and without stencil may stand for each other.
bool canUpload(PixelKind client, PixelKind image) {
    return hasDepth(client) ? hasDepth(image) : image == (client == PixelKind::Index ? PixelKind::Color : client);
}

void requireTakesTexels(const InternalFormat& format) {
    require(!isAstc(format.compression), GL_INVALID_OPERATION, "{} can only be given as blocks", Enum{format.name});
}

bool canDownload(PixelKind client, PixelKind image) {
    return client == image || (image == PixelKind::DepthStencil && !hasColor(client));
}

const InternalFormat& chooseFormat(const Context& context, GLenum requested, ClientFormat client) {
    require(!context.isEs1() || !isPaletted(requested), GL_INVALID_OPERATION, "{} can only be given with its palette",
            Enum{requested});
    const InternalFormat* format = findInternalFormat(context, requested);
    require(!context.isEs1() || !format || !format->isCompressed(), GL_INVALID_VALUE, "{} can only be given as blocks",
            Enum{requested});
    const PixelKind kind = clientLayout(context, client).kind;
    require(format && (!context.hasEsFormats() || esTakesTexels(*format)), GL_INVALID_VALUE,
            "{} is not a texture format", Enum{requested});
    requireAgreement(!context.isEs1() || requested == client.format, client, requested);
    if (context.hasEsFormats()) format = effectiveEsFormat(*format, client);
    requireAgreement(format && canUpload(kind, kindOf(format->storage)), client, requested);
    requireTakesTexels(*format);
    return *format;
}

void upload(Context& context, const TextureLevel& level, Offset offset, const PixelView& source) {
    const StoredImage& image = level.image();
    writeEachStorage(level, offset, source.size, [&](pipeline::Image& storage, const Overlap& part) {
        writeImage(*context.queue, image.arrange(source.part(part.inBox, part.size)), {storage, image.format->storage},
                   image.locate(part.inImage), transferConversion(*context.pixel, source.layout.kind));
    });
    const Overlap inside = overlap(offset, source.size, level.size());
    if (inside.size.empty()) return;
    if (source.data) return texelsChanged(context, level, inside.inImage, inside.size);
    updateAutomaticMipmaps(context, level);
}

void image(Context& context, GLenum target, GLint level, GLint internalformat, GLint border,
           const PixelRequest& request) {
    const NewImage newImage(context, request.dimensions, target, level, request.size, border);
    const auto requested = static_cast<GLenum>(internalformat);
    const InternalFormat& format = chooseFormat(context, requested, request.client);
    const PixelView source = newImage.isProxy() ? PixelView{} : unpackSource(context, request);
    if (const auto made = newImage.specify(requested, format)) upload(context, *made, newImage.origin(), source);
}

void subImage(Context& context, const TextureLevel& level, Offset offset, const PixelRequest& request) {
    const PixelView source = unpackSource(context, request);
    requireSubImage(level, offset, request.size);
    const StoredImage& image = level.image();
    const bool agrees = context.hasEsFormats()
                            ? effectiveEsFormat(*image.format, request.client) ||
                                  effectiveEsFormat(*findInternalFormat(image.requested), request.client)
                            : canUpload(source.layout.kind, kindOf(image.format->storage));
    requireAgreement(agrees, request.client, image.requested);
    requireTakesTexels(*image.format);
    upload(context, level, offset, source);
}

// The box may reach into the border.
void getBox(Context& context, const TextureLevel& level, Offset offset, Extent size, ClientFormat client,
            int64_t capacity, void* pixels) {
    const PixelKind kind = clientLayout(context, client).kind;
    requireEnum(kind != PixelKind::Index && client.type != GL_BITMAP, client.format, "format for texture images");
    const StoredImage& image = level.image();
    if (!image.storage) return;
    requireAgreement(canDownload(kind, kindOf(image.format->storage)), client, image.requested);
    const unsigned dimensions = level.allFaces ? 3 : dimensionsOf(level.texture.kind);
    const PixelView whole = imageDestination(context, {client, size, pixels, dimensions, capacity});
    if (size.empty()) return;
    if (Observer* watcher = observer()) watcher->delivered(ContextView(context), false);
    decodeImages(context, level.texture);
    if (image.frame) {
        const Offset border = level.border(), inFrame = {offset.x + border.x, offset.y + border.y, offset.z + border.z};
        readImage(*context.queue, *image.frame, image.locate(inFrame), image.arrange(whole));
    }
    const Overlap inside = overlap(offset, size, level.size());
    if (inside.size.empty()) return;
    const std::shared_ptr<pipeline::Image> storage = image.storage;
    const pipeline::Format format = image.format->storage;
    const Offset corner = image.locate(inside.inImage);
    const PixelView inner = image.arrange(whole.part(inside.inBox, inside.size));
    const auto read = [&] { readImage(*context.queue, {*storage, format}, corner, inner); };
    context.buffer->pixelPack != nullptr ? read() : whileUnlocked(context, read);
}

void getImage(Context& context, const TextureLevel& level, ClientFormat client, int64_t capacity, void* pixels) {
    getBox(context, level, borderOf(level.texture.kind, -level.image().border), grown(level.size(), level.border()),
           client, capacity, pixels);
}

}  // namespace

void TexImage1D(Context& context, GLenum target, GLint level, GLint internalformat, GLsizei width, GLint border,
                GLenum format, GLenum type, const void* pixels) {
    image(context, target, level, internalformat, border, {{format, type}, {width}, pixels, 1});
}

void TexImage2D(Context& context, GLenum target, GLint level, GLint internalformat, GLsizei width, GLsizei height,
                GLint border, GLenum format, GLenum type, const void* pixels) {
    image(context, target, level, internalformat, border, {{format, type}, {width, height}, pixels, 2});
}

void TexImage3D(Context& context, GLenum target, GLint level, GLint internalformat, GLsizei width, GLsizei height,
                GLsizei depth, GLint border, GLenum format, GLenum type, const void* pixels) {
    image(context, target, level, internalformat, border, {{format, type}, {width, height, depth}, pixels, 3});
}

void TexSubImage1D(Context& context, GLenum target, GLint level, GLint xoffset, GLsizei width, GLenum format,
                   GLenum type, const void* pixels) {
    subImage(context, boundLevel(context, target, level, 1), {xoffset}, {{format, type}, {width}, pixels, 1});
}

void TexSubImage2D(Context& context, GLenum target, GLint level, GLint xoffset, GLint yoffset, GLsizei width,
                   GLsizei height, GLenum format, GLenum type, const void* pixels) {
    subImage(context, boundLevel(context, target, level, 2), {xoffset, yoffset},
             {{format, type}, {width, height}, pixels, 2});
}

void TexSubImage3D(Context& context, GLenum target, GLint level, GLint xoffset, GLint yoffset, GLint zoffset,
                   GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type, const void* pixels) {
    subImage(context, boundLevel(context, target, level, 3), {xoffset, yoffset, zoffset},
             {{format, type}, {width, height, depth}, pixels, 3});
}

void TextureSubImage1D(Context& context, GLuint texture, GLint level, GLint xoffset, GLsizei width, GLenum format,
                       GLenum type, const void* pixels) {
    subImage(context, namedLevel(context, texture, level, 1), {xoffset}, {{format, type}, {width}, pixels, 1});
}

void TextureSubImage2D(Context& context, GLuint texture, GLint level, GLint xoffset, GLint yoffset, GLsizei width,
                       GLsizei height, GLenum format, GLenum type, const void* pixels) {
    subImage(context, namedLevel(context, texture, level, 2), {xoffset, yoffset},
             {{format, type}, {width, height}, pixels, 2});
}

void TextureSubImage3D(Context& context, GLuint texture, GLint level, GLint xoffset, GLint yoffset, GLint zoffset,
                       GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type, const void* pixels) {
    subImage(context, namedLevel(context, texture, level, 3), {xoffset, yoffset, zoffset},
             {{format, type}, {width, height, depth}, pixels, 3});
}

void GetTexImage(Context& context, GLenum target, GLint level, GLenum format, GLenum type, void* pixels) {
    getImage(context, boundLevel(context, target, level, 0), {format, type}, kUnbounded, pixels);
}

void GetnTexImage(Context& context, GLenum target, GLint level, GLenum format, GLenum type, GLsizei bufSize,
                  void* pixels) {
    getImage(context, boundLevel(context, target, level, 0), {format, type}, bufSize, pixels);
}

void GetTextureImage(Context& context, GLuint texture, GLint level, GLenum format, GLenum type, GLsizei bufSize,
                     void* pixels) {
    getImage(context, namedLevel(context, texture, level, 0), {format, type}, bufSize, pixels);
}

void GetTextureSubImage(Context& context, GLuint texture, GLint level, GLint xoffset, GLint yoffset, GLint zoffset,
                        GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type, GLsizei bufSize,
                        void* pixels) {
    const TextureLevel source = namedLevel(context, texture, level, 0);
    const Offset offset = {xoffset, yoffset, zoffset};
    const Extent size = {width, height, depth};
    requireReadableBox(source, offset, size);
    getBox(context, source, offset, size, {format, type}, bufSize, pixels);
}

}  // namespace tessera::gl
