// Compressed images: their blocks, and the commands that take and return them.
#include "gl/texture/blocks.h"

#include "gl/es1/es1.h"
#include "gl/pixel/image_transfer.h"
#include "gl/texture/decoding.h"
#include "gl/texture/specification.h"
#include "pipeline/commands/decompression.h"

namespace tessera::gl {
namespace {

pipeline::Box blockBox(const StoredImage& image, Offset offset, Extent size) {
    return pipeline::boxOfBlocks(boxOf(image.locate(offset), size), image.format->compression);
}

// Room for the texels of one layer of a box.
struct LayerTexels {
    LayerTexels(const InternalFormat& format, Extent size)
        : width(static_cast<uint32_t>(size.width)),
          height(static_cast<uint32_t>(size.height)),
          bytes(size_t{width} * height * pipeline::layoutOf(format.storage).bytes),
          view(PixelView::tight(imageLayout(format.storage), {size.width, size.height}, bytes.data())) {}

    uint32_t width, height;
    std::vector<std::byte> bytes;
    PixelView view;
};

const InternalFormat& compressedFormat(const Context& context, GLenum name) {
    const InternalFormat* format = findInternalFormat(context, name);
    requireEnum(format && format->isCompressed(), name, "specific compressed format");
    return *format;
}

struct ClientBlocks {
    GLsizei size;
    const void* pointer;
};

void store(Context& context, const TextureLevel& level, Offset offset, Extent size,
           const pipeline::HostTexels& blocks) {
    if (!blocks.data) return;
    writeBlocks(context, level, offset, size, blocks);
    updateAutomaticMipmaps(context, level);
}

unsigned clientDimensionsOf(const TextureLevel& level) { return level.allFaces ? 3 : dimensionsOf(level.texture.kind); }

void compressedImage(Context& context, unsigned dimensions, GLenum target, GLint level, GLenum name, Extent size,
                     GLint border, ClientBlocks client) {
    const NewImage image(context, dimensions, target, level, size, border);
    const InternalFormat& format = compressedFormat(context, name);
    requireSuitsTarget(findTarget(context, target).kind, format);
    const pipeline::HostTexels blocks =
        image.isProxy() || border != 0 ? pipeline::HostTexels{}
                                       : unpackBlocks(context, {format, size, client.pointer, dimensions, client.size});
    if (const auto made = image.specify(name, format)) store(context, *made, {}, size, blocks);
}

void compressedSubImage(Context& context, const TextureLevel& level, Offset offset, Extent size, GLenum name,
                        ClientBlocks client) {
    // To ES, an uncompressed format is one more that differs from the image's.
    const InternalFormat* named = findInternalFormat(context, name);
    require(!context.isEs() || !named || named->isCompressed(), GL_INVALID_OPERATION, "{} is not compressed",
            Enum{name});
    const InternalFormat& format = compressedFormat(context, name);
    requireSuitsTarget(level.texture.kind, format);
    require(level.image().format == &format, GL_INVALID_OPERATION, "the image's format is not {}", Enum{name});
    requireSize(size);
    const pipeline::HostTexels blocks =
        unpackBlocks(context, {format, size, client.pointer, clientDimensionsOf(level), client.size});
    requireSubImage(level, offset, size);
    store(context, level, offset, size, blocks);
}

void getCompressedBox(Context& context, const TextureLevel& level, Offset offset, Extent size, int64_t capacity,
                      void* pointer) {
    const InternalFormat* format = level.image().format;
    require(format && format->isCompressed(), GL_INVALID_OPERATION, "level {} of texture {} is not compressed",
            level.level, level.texture.name);
    require(coversWholeBlocks(*format, offset, size, level.size()), GL_INVALID_VALUE,
            "{}x{} texels at ({}, {}) are not whole blocks", size.width, size.height, offset.x, offset.y);
    const pipeline::HostTexels blocks =
        packBlocks(context, {*format, size, pointer, clientDimensionsOf(level), capacity});
    if (blocks.data && !size.empty()) readBlocks(context, level, offset, size, blocks);
}

void getCompressedImage(Context& context, const TextureLevel& level, int64_t capacity, void* pointer) {
    getCompressedBox(context, level, {}, level.size(), capacity, pointer);
}

}  // namespace

bool coversWholeBlocks(const InternalFormat& format, Offset offset, Extent size, Extent imageSize) {
    const auto aligned = [](int64_t start, int64_t length, int64_t limit, int64_t side) {
        return start % side == 0 && (length % side == 0 || start + length == limit);
    };
    return aligned(offset.x, size.width, imageSize.width, format.block().width) &&
           aligned(offset.y, size.height, imageSize.height, format.block().height);
}

void writeBlocks(Context& context, const TextureLevel& level, Offset offset, Extent size,
                 const pipeline::HostTexels& blocks) {
    const StoredImage& image = level.image();
    context.queue->write(*image.blocks, blockBox(image, offset, size), blocks);
    blocksChanged(context, level, offset, size);
    level.texture.outdateViews(context, image);
}

void readBlocks(Context& context, const TextureLevel& level, Offset offset, Extent size,
                const pipeline::HostTexels& blocks) {
    const StoredImage& image = level.image();
    context.queue->read(*image.blocks, blockBox(image, offset, size), blocks);
}

void compressTexels(Context& context, const TextureLevel& level, Offset offset, Extent size) {
    const StoredImage& image = level.image();
    LayerTexels texels(*image.format, size);
    std::vector<std::byte> blocks(blockBytesOf(*image.format, texels.view.size));
    for (int32_t z = 0; z < size.depth; ++z) {
        const Offset corner = {offset.x, offset.y, offset.z + z};
        readImage(*context.queue, {*image.storage, image.format->storage}, image.locate(corner), texels.view);
        pipeline::compress(image.format->compression, texels.width, texels.height, texels.bytes.data(), blocks.data());
        writeBlocks(context, level, corner, texels.view.size,
                    packedBlocks(*image.format, texels.view.size, blocks.data()));
    }
}

void CompressedTexImage1D(Context& context, GLenum target, GLint level, GLenum internalformat, GLsizei width,
                          GLint border, GLsizei imageSize, const void* data) {
    compressedImage(context, 1, target, level, internalformat, {width}, border, {imageSize, data});
}

void CompressedTexImage2D(Context& context, GLenum target, GLint level, GLenum internalformat, GLsizei width,
                          GLsizei height, GLint border, GLsizei imageSize, const void* data) {
    if (context.isEs1() && isPaletted(internalformat))
        return palettedImage(context, target, level, internalformat, {width, height, border}, imageSize, data);
    compressedImage(context, 2, target, level, internalformat, {width, height}, border, {imageSize, data});
}

void CompressedTexImage3D(Context& context, GLenum target, GLint level, GLenum internalformat, GLsizei width,
                          GLsizei height, GLsizei depth, GLint border, GLsizei imageSize, const void* data) {
    compressedImage(context, 3, target, level, internalformat, {width, height, depth}, border, {imageSize, data});
}

void CompressedTexSubImage1D(Context& context, GLenum target, GLint level, GLint xoffset, GLsizei width, GLenum format,
                             GLsizei imageSize, const void* data) {
    compressedSubImage(context, boundLevel(context, target, level, 1), {xoffset}, {width}, format, {imageSize, data});
}

void CompressedTexSubImage2D(Context& context, GLenum target, GLint level, GLint xoffset, GLint yoffset, GLsizei width,
                             GLsizei height, GLenum format, GLsizei imageSize, const void* data) {
    require(!context.isEs1() || !isPaletted(format), GL_INVALID_OPERATION, "a paletted image is only replaced whole");
    compressedSubImage(context, boundLevel(context, target, level, 2), {xoffset, yoffset}, {width, height}, format,
                       {imageSize, data});
}

void CompressedTexSubImage3D(Context& context, GLenum target, GLint level, GLint xoffset, GLint yoffset, GLint zoffset,
                             GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLsizei imageSize,
                             const void* data) {
    compressedSubImage(context, boundLevel(context, target, level, 3), {xoffset, yoffset, zoffset},
                       {width, height, depth}, format, {imageSize, data});
}

void CompressedTextureSubImage1D(Context& context, GLuint texture, GLint level, GLint xoffset, GLsizei width,
                                 GLenum format, GLsizei imageSize, const void* data) {
    compressedSubImage(context, namedLevel(context, texture, level, 1), {xoffset}, {width}, format, {imageSize, data});
}

void CompressedTextureSubImage2D(Context& context, GLuint texture, GLint level, GLint xoffset, GLint yoffset,
                                 GLsizei width, GLsizei height, GLenum format, GLsizei imageSize, const void* data) {
    compressedSubImage(context, namedLevel(context, texture, level, 2), {xoffset, yoffset}, {width, height}, format,
                       {imageSize, data});
}

void CompressedTextureSubImage3D(Context& context, GLuint texture, GLint level, GLint xoffset, GLint yoffset,
                                 GLint zoffset, GLsizei width, GLsizei height, GLsizei depth, GLenum format,
                                 GLsizei imageSize, const void* data) {
    compressedSubImage(context, namedLevel(context, texture, level, 3), {xoffset, yoffset, zoffset},
                       {width, height, depth}, format, {imageSize, data});
}

void GetCompressedTexImage(Context& context, GLenum target, GLint level, void* img) {
    getCompressedImage(context, boundLevel(context, target, level, 0), kUnbounded, img);
}

void GetnCompressedTexImage(Context& context, GLenum target, GLint lod, GLsizei bufSize, void* pixels) {
    getCompressedImage(context, boundLevel(context, target, lod, 0), bufSize, pixels);
}

void GetCompressedTextureImage(Context& context, GLuint texture, GLint level, GLsizei bufSize, void* pixels) {
    getCompressedImage(context, namedLevel(context, texture, level, 0), bufSize, pixels);
}

void GetCompressedTextureSubImage(Context& context, GLuint texture, GLint level, GLint xoffset, GLint yoffset,
                                  GLint zoffset, GLsizei width, GLsizei height, GLsizei depth, GLsizei bufSize,
                                  void* pixels) {
    const TextureLevel source = namedLevel(context, texture, level, 0);
    const Offset offset = {xoffset, yoffset, zoffset};
    const Extent size = {width, height, depth};
    requireReadableBox(source, offset, size);
    getCompressedBox(context, source, offset, size, bufSize, pixels);
}

}  // namespace tessera::gl
