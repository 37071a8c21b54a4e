// Copies from the read framebuffer into textures.
#include <algorithm>
#include <limits>

#include "gl/framebuffer/read_source.h"
#include "gl/pixel/es_formats.h"
#include "gl/pixel/image_transfer.h"
#include "gl/texture/borders.h"
#include "gl/texture/decoding.h"
#include "gl/texture/specification.h"

namespace tessera::gl {
namespace {

void requireCopyable(const Context& context, pipeline::Format source, const InternalFormat& format) {
    const bool copyable = context.hasEsFormats() ? esCanCopy(source, format)
                                                 : !format.isColor() || source.isInteger() == format.isInteger();
    require(copyable, GL_INVALID_OPERATION, "the read buffer's {} pixels of type {} cannot be copied to {}",
            Enum{baseFormat(source)}, Enum{componentType(source)}, Enum{format.name});
}

// Coordinates saturate: nothing that far out lies in a framebuffer.
int32_t advance(int32_t coordinate, int32_t distance) {
    return std::min(coordinate, std::numeric_limits<int32_t>::max() - distance) + distance;
}

void copyInto(Context& context, const ReadSource& source, Offset from, const TextureLevel& level, Offset offset,
              Extent size) {
    const StoredImage& image = level.image();
    decodeImages(context, level.texture);
    writeEachStorage(level, offset, size, [&](pipeline::Image& storage, const Overlap& inside) {
        const Extent box = image.arrange(inside.size);
        // Only a one-dimensional array takes more than one layer: a row for each.
        for (int32_t row = 0; row < box.depth; ++row) {
            source.copy({advance(from.x, inside.inBox.x), advance(from.y, inside.inBox.y + row)}, image.typed(storage),
                        image.locate({inside.inImage.x, inside.inImage.y + row, inside.inImage.z}),
                        {box.width, box.height});
        }
    });
    const Overlap inside = overlap(offset, size, level.size());
    texelsChanged(context, level, inside.inImage, inside.size);
}

void copyImage(Context& context, unsigned dimensions, GLenum target, GLint level, GLenum requested, Offset from,
               Extent size, GLint border) {
    requireEnum(!findTarget(context, target).isProxy, target, "target for this command");
    const NewImage newImage(context, dimensions, target, level, size, border);
    const InternalFormat* format = findInternalFormat(context, requested);
    // The component counts 1 to 4 are formats for glTexImage alone.
    requireEnum(format && requested > 4 && kindOf(format->storage) != PixelKind::Stencil, requested, "texture format");
    requireEnum(!context.isEs1() || !format->isCompressed(), requested, "format for a copy");
    const ReadSource source(context, kindOf(format->storage));
    requireCopyable(context, source.format(), *format);
    if (context.hasEsFormats()) format = effectiveEsCopyFormat(*format, source.format());
    require(format != nullptr, GL_INVALID_OPERATION, "the read buffer's component sizes do not suit {}",
            Enum{requested});
    copyInto(context, source, from, *newImage.specify(requested, *format), newImage.origin(), size);
}

void copySubImage(Context& context, const TextureLevel& level, Offset offset, Offset from, Extent size) {
    requireComplete(context, *context.framebuffer->read);
    requireSubImage(level, offset, size);
    const InternalFormat& format = *level.image().format;
    const ReadSource source(context, kindOf(format.storage));
    requireCopyable(context, source.format(), format);
    copyInto(context, source, from, level, offset, size);
}

}  // namespace

void CopyTexImage1D(Context& context, GLenum target, GLint level, GLenum internalformat, GLint x, GLint y,
                    GLsizei width, GLint border) {
    copyImage(context, 1, target, level, internalformat, {x, y}, {width}, border);
}

void CopyTexImage2D(Context& context, GLenum target, GLint level, GLenum internalformat, GLint x, GLint y,
                    GLsizei width, GLsizei height, GLint border) {
    copyImage(context, 2, target, level, internalformat, {x, y}, {width, height}, border);
}

void CopyTexSubImage1D(Context& context, GLenum target, GLint level, GLint xoffset, GLint x, GLint y, GLsizei width) {
    copySubImage(context, boundLevel(context, target, level, 1), {xoffset}, {x, y}, {width});
}

void CopyTexSubImage2D(Context& context, GLenum target, GLint level, GLint xoffset, GLint yoffset, GLint x, GLint y,
                       GLsizei width, GLsizei height) {
    copySubImage(context, boundLevel(context, target, level, 2), {xoffset, yoffset}, {x, y}, {width, height});
}

void CopyTexSubImage3D(Context& context, GLenum target, GLint level, GLint xoffset, GLint yoffset, GLint zoffset,
                       GLint x, GLint y, GLsizei width, GLsizei height) {
    copySubImage(context, boundLevel(context, target, level, 3), {xoffset, yoffset, zoffset}, {x, y}, {width, height});
}

void CopyTextureSubImage1D(Context& context, GLuint texture, GLint level, GLint xoffset, GLint x, GLint y,
                           GLsizei width) {
    copySubImage(context, namedLevel(context, texture, level, 1), {xoffset}, {x, y}, {width});
}

void CopyTextureSubImage2D(Context& context, GLuint texture, GLint level, GLint xoffset, GLint yoffset, GLint x,
                           GLint y, GLsizei width, GLsizei height) {
    copySubImage(context, namedLevel(context, texture, level, 2), {xoffset, yoffset}, {x, y}, {width, height});
}

void CopyTextureSubImage3D(Context& context, GLuint texture, GLint level, GLint xoffset, GLint yoffset, GLint zoffset,
                           GLint x, GLint y, GLsizei width, GLsizei height) {
    copySubImage(context, namedLevel(context, texture, level, 3), {xoffset, yoffset, zoffset}, {x, y}, {width, height});
}

}  // namespace tessera::gl
