// Compressed images: their blocks, and the commands that take and return them.
#include "gl/texture/blocks.h"

#include "gl/pixel/image_transfer.h"
#include "gl/texture/decoding.h"
#include "gl/texture/specification.h"
#include "pipeline/commands/decompression.h"

namespace tessera::gl {
namespace {

size_t blocksAlong(int32_t texels) { return (static_cast<size_t>(texels) + kBlockSide - 1) / kBlockSide; }

pipeline::Box blockBox(const StoredImage& image, Offset offset, Extent size) {
    return pipeline::boxOfBlocks(boxOf(image.locate(offset), size));
}

pipeline::HostTexels packedBlocks(const StoredImage& image, Extent size, std::byte* blocks) {
    return {blocks, static_cast<ptrdiff_t>(blockBytesOf(*image.format, {size.width})),
            static_cast<ptrdiff_t>(blockBytesOf(*image.format, {size.width, size.height}))};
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

const std::byte* locateBlocks(Context& context, const InternalFormat& format, Extent size, ClientBlocks client) {
    const size_t expected = blockBytesOf(format, size);
    require(client.size >= 0 && static_cast<size_t>(client.size) == expected, GL_INVALID_VALUE,
            "{}x{}x{} texels of {} take {} bytes, not {}", size.width, size.height, size.depth, Enum{format.name},
            expected, client.size);
    return unpackBytes(context, client.pointer, expected);
}

void store(Context& context, const TextureLevel& level, Offset offset, Extent size, const std::byte* blocks) {
    if (!blocks || size.empty()) return;
    writeBlocks(context, level, offset, size, blocks);
    updateAutomaticMipmaps(context, level);
}

void compressedImage(Context& context, unsigned dimensions, GLenum target, GLint level, GLenum name, Extent size,
                     GLint border, ClientBlocks client) {
    const NewImage image(context, dimensions, target, level, size, border);
    const InternalFormat& format = compressedFormat(context, name);
    requireSuitsTarget(findTarget(context, target).kind, format);
    const std::byte* blocks = image.isProxy() || border != 0 ? nullptr : locateBlocks(context, format, size, client);
    if (const auto made = image.specify(name, format)) store(context, *made, {}, size, blocks);
}

void compressedSubImage(Context& context, const TextureLevel& level, Offset offset, Extent size, GLenum name,
                        ClientBlocks client) {
    const InternalFormat& format = compressedFormat(context, name);
    requireSuitsTarget(level.texture.kind, format);
    require(level.image().format == &format, GL_INVALID_OPERATION, "the image's format is not {}", Enum{name});
    requireSize(size);
    const std::byte* blocks = locateBlocks(context, format, size, client);
    requireSubImage(level, offset, size);
    store(context, level, offset, size, blocks);
}

void getCompressedImage(Context& context, const TextureLevel& level, int64_t capacity, void* pointer) {
    const InternalFormat* format = level.image().format;
    require(format && format->isCompressed(), GL_INVALID_OPERATION, "level {} of texture {} is not compressed",
            level.level, level.texture.name);
    std::byte* blocks = packBytes(context, pointer, blockBytesOf(*format, level.size()), capacity);
    if (blocks && !level.size().empty()) readBlocks(context, level, {}, level.size(), blocks);
}

}  // namespace

size_t blockBytesOf(const InternalFormat& format, Extent size) {
    size_t bytes = 0;
    const size_t layerBlocks = blocksAlong(size.width) * blocksAlong(size.height);
    const size_t bytesThroughLayers = pipeline::blockBytes(format.compression) * static_cast<size_t>(size.depth);
    return __builtin_mul_overflow(layerBlocks, bytesThroughLayers, &bytes) ? ~size_t{0} : bytes;
}

void writeBlocks(Context& context, const TextureLevel& level, Offset offset, Extent size, const std::byte* blocks) {
    const StoredImage& image = level.image();
    context.queue->write(*image.blocks, blockBox(image, offset, size),
                         packedBlocks(image, size, const_cast<std::byte*>(blocks)));
    blocksChanged(context, level, offset, size);
}

void readBlocks(Context& context, const TextureLevel& level, Offset offset, Extent size, std::byte* blocks) {
    const StoredImage& image = level.image();
    context.queue->read(*image.blocks, blockBox(image, offset, size), packedBlocks(image, size, blocks));
}

void compressTexels(Context& context, const TextureLevel& level, Offset offset, Extent size) {
    const StoredImage& image = level.image();
    LayerTexels texels(*image.format, size);
    std::vector<std::byte> blocks(blockBytesOf(*image.format, texels.view.size));
    for (int32_t z = 0; z < size.depth; ++z) {
        const Offset corner = {offset.x, offset.y, offset.z + z};
        readImage(*context.queue, *image.storage, image.locate(corner), texels.view);
        pipeline::compress(image.format->compression, texels.width, texels.height, texels.bytes.data(), blocks.data());
        writeBlocks(context, level, corner, texels.view.size, blocks.data());
    }
}

void CompressedTexImage1D(Context& context, GLenum target, GLint level, GLenum internalformat, GLsizei width,
                          GLint border, GLsizei imageSize, const void* data) {
    compressedImage(context, 1, target, level, internalformat, {width}, border, {imageSize, data});
}

void CompressedTexImage2D(Context& context, GLenum target, GLint level, GLenum internalformat, GLsizei width,
                          GLsizei height, GLint border, GLsizei imageSize, const void* data) {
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

}  // namespace tessera::gl
