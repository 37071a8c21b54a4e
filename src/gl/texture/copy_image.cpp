// glCopyImageSubData: bits from one texture or renderbuffer to another, a slice at a time.
#include "gl/framebuffer/framebuffer.h"
#include "gl/pixel/image_transfer.h"
#include "gl/texture/blocks.h"
#include "gl/texture/borders.h"
#include "gl/texture/specification.h"

namespace tessera::gl {
namespace {

// One side of a copy. Array layers and cube faces are slices along z, even in a one-dimensional array.
struct Side {
    const StoredImage& image;
    std::optional<TextureLevel> level;  // empty for a renderbuffer
    Offset offset;

    const InternalFormat& format() const { return *image.format; }
    Extent size() const { return image.arrange(level ? level->size() : image.size); }
    Offset slice(int32_t z) const { return {offset.x, offset.y, offset.z + z}; }
};

Side renderbufferSide(Context& context, GLuint name, GLint level, Offset offset) {
    const Renderbuffer* renderbuffer = context.shared->renderbuffers.find(name);
    require(context.shared->renderbuffers.isReserved(name), GL_INVALID_VALUE, "{} is not the name of a renderbuffer",
            name);
    require(renderbuffer && renderbuffer->image.format, GL_INVALID_OPERATION, "renderbuffer {} has no storage", name);
    require(level == 0, GL_INVALID_VALUE, "a renderbuffer has no level {}", level);
    return {renderbuffer->image, std::nullopt, offset};
}

Side findSide(Context& context, GLuint name, GLenum target, GLint level, Offset offset) {
    if (target == GL_RENDERBUFFER) return renderbufferSide(context, name, level, offset);
    const Target found = findTarget(context, target);
    requireEnum(found.isBindable() && found.kind != TextureKind::Buffer, target, "target for image copies");
    Texture* texture = context.shared->textures.find(name);
    require(context.shared->textures.isReserved(name), GL_INVALID_VALUE, "{} is not the name of a texture", name);
    require(texture != nullptr, GL_INVALID_OPERATION, "texture {} has never been bound", name);
    require(texture->kind == found.kind, GL_INVALID_ENUM, "texture {} is not a {}", name, Enum{target});
    const Texture::Levels& levels = texture->levels();
    const bool needsMipmap = hasMipmaps(found.kind) && texture->parameters().sampler.mip != pipeline::MipFilter::None;
    require(levels.baseImage && (levels.mipmapComplete || !needsMipmap), GL_INVALID_OPERATION,
            "texture {} is incomplete", name);
    require(texture->isCubeComplete(level), GL_INVALID_VALUE, "texture {} has no level {}", name, level);
    return {texture->image(level), TextureLevel{*texture, level, 0, found.kind == TextureKind::Cube}, offset};
}

// Of a texel without its padding, or of a block.
unsigned bitsOf(const InternalFormat& format) {
    if (format.isCompressed()) return 8 * pipeline::blockBytes(format.compression);
    const PixelLayout layout = imageLayout(format.storage);
    return 8u * layout.bytes - layout.padding.bits;
}

pipeline::Compression unsignedTwin(pipeline::Compression compression) {
    using enum pipeline::Compression;
    switch (compression) {
    case RgtcSignedRed: return RgtcRed;
    case RgtcSignedRg: return RgtcRg;
    case EacSignedRed: return EacRed;
    case EacSignedRg: return EacRg;
    default: return compression;
    }
}

bool areCompatible(const InternalFormat& a, const InternalFormat& b) {
    if (a.isCompressed() && b.isCompressed()) return unsignedTwin(a.compression) == unsignedTwin(b.compression);
    if (a.compression == b.compression && a.storage == b.storage &&
        (&a == &b || a.has(InternalFormat::kUnsized) || b.has(InternalFormat::kUnsized))) {
        return true;
    }
    const auto hasClass = [](const InternalFormat& format) {
        return format.isCompressed() || format.has(InternalFormat::kReinterpretable);
    };
    return hasClass(a) && hasClass(b) && bitsOf(a) == bitsOf(b);
}

void requireRegion(const Side& side, Extent size) {
    require(liesInside(side.offset, size, side.size(), {}), GL_INVALID_VALUE,
            "{}x{}x{} texels at ({}, {}, {}) do not lie inside their image", size.width, size.height, size.depth,
            side.offset.x, side.offset.y, side.offset.z);
    require(!side.format().isCompressed() || coversWholeBlocks(side.offset, size, side.size()), GL_INVALID_VALUE,
            "{}x{} texels at ({}, {}) are not whole blocks", size.width, size.height, side.offset.x, side.offset.y);
}

// A block on one side is a block or a texel on the other. The destination's last blocks may be partly outside it.
Extent destinationSize(const Side& source, const Side& destination, Extent size) {
    const auto convert = [&](int32_t length, int32_t start, int32_t limit) {
        const int32_t units = source.format().isCompressed() ? (length + kBlockSide - 1) / kBlockSide : length;
        if (!destination.format().isCompressed()) return units;
        const int64_t excess = int64_t{start} + units * kBlockSide - limit;
        return units * kBlockSide - (excess > 0 && excess < kBlockSide ? static_cast<int32_t>(excess) : 0);
    };
    return {convert(size.width, destination.offset.x, destination.size().width),
            convert(size.height, destination.offset.y, destination.size().height), size.depth};
}

PixelView texelView(const Side& side, Extent size, std::vector<std::byte>& bytes) {
    return PixelView::tight(imageLayout(side.format().storage), size, bytes.data());
}

void copyBlocks(Context& context, const Side& source, Extent from, const Side& destination, Extent to, int32_t z) {
    const bool fromBlocks = source.format().isCompressed();
    std::vector<std::byte> bytes(fromBlocks ? blockBytesOf(source.format(), from)
                                            : blockBytesOf(destination.format(), to));
    if (fromBlocks) {
        readBlocks(context, *source.level, source.slice(z), from, bytes.data());
    } else {
        readImage(*context.queue, *source.image.storage, source.slice(z), texelView(source, from, bytes));
    }
    if (destination.format().isCompressed()) {
        writeBlocks(context, *destination.level, destination.slice(z), to, bytes.data());
    } else {
        writeImage(*context.queue, texelView(destination, to, bytes), *destination.image.storage, destination.slice(z));
    }
}

}  // namespace

void CopyImageSubData(Context& context, GLuint srcName, GLenum srcTarget, GLint srcLevel, GLint srcX, GLint srcY,
                      GLint srcZ, GLuint dstName, GLenum dstTarget, GLint dstLevel, GLint dstX, GLint dstY, GLint dstZ,
                      GLsizei srcWidth, GLsizei srcHeight, GLsizei srcDepth) {
    const Side source = findSide(context, srcName, srcTarget, srcLevel, {srcX, srcY, srcZ});
    const Side destination = findSide(context, dstName, dstTarget, dstLevel, {dstX, dstY, dstZ});
    const Extent from = {srcWidth, srcHeight, srcDepth};
    requireRegion(source, from);
    const Extent to = destinationSize(source, destination, from);
    requireRegion(destination, to);
    require(areCompatible(source.format(), destination.format()), GL_INVALID_OPERATION, "{} cannot be copied to {}",
            Enum{source.image.requested}, Enum{destination.image.requested});
    require(source.image.samples == destination.image.samples, GL_INVALID_OPERATION,
            "the images have {} and {} samples", source.image.samples, destination.image.samples);
    if (from.empty()) return;
    if (destination.level) outdateBorders(context, *destination.level);

    const Extent fromSlice = {from.width, from.height}, toSlice = {to.width, to.height};
    for (int32_t z = 0; z < from.depth; ++z) {
        if (source.format().isCompressed() || destination.format().isCompressed()) {
            copyBlocks(context, source, fromSlice, destination, toSlice, z);
        } else {
            context.queue->copy(*source.image.storage, boxOf(source.slice(z), fromSlice), *destination.image.storage,
                                boxOf(destination.slice(z), toSlice));
        }
    }
}

}  // namespace tessera::gl
