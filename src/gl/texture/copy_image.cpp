// glCopyImageSubData: bits from one texture or renderbuffer to another, a slice at a time.
#include "gl/framebuffer/framebuffer.h"
#include "gl/pixel/format_classes.h"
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
    Offset storedSlice(int32_t z) const { return slice(z + image.layer); }
    pipeline::TypedImage storage() const { return {*image.storage, format().storage}; }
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
    requireEnum(found.isBindable() && dimensionsOf(found.kind) != 0, target, "target for image copies");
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

bool areCompatible(const InternalFormat& a, const InternalFormat& b) {
    if (a.isCompressed() != b.isCompressed())
        return viewClassOf(a) != GL_NONE && viewClassOf(b) != GL_NONE && storedBitsOf(a) == storedBitsOf(b);
    const bool isEitherUnsized = a.has(InternalFormat::kUnsized) || b.has(InternalFormat::kUnsized);
    return sharesViewClass(a, b) || (isEitherUnsized && a.storage == b.storage);
}

void requireRegion(const Side& side, Extent size) {
    require(liesInside(side.offset, size, side.size(), {}), GL_INVALID_VALUE,
            "{}x{}x{} texels at ({}, {}, {}) do not lie inside their image", size.width, size.height, size.depth,
            side.offset.x, side.offset.y, side.offset.z);
    require(!side.format().isCompressed() || coversWholeBlocks(side.format(), side.offset, size, side.size()),
            GL_INVALID_VALUE, "{}x{} texels at ({}, {}) are not whole blocks", size.width, size.height, side.offset.x,
            side.offset.y);
}

// A block on one side is a block or a texel on the other. The destination's last blocks may be partly outside it.
Extent destinationSize(const Side& source, const Side& destination, Extent size) {
    const auto blockOf = [](const Side& side) {
        return side.format().isCompressed() ? side.format().block() : pipeline::BlockShape{};
    };
    const auto convert = [](int32_t units, int32_t side, int32_t start, int32_t limit) {
        const int64_t excess = int64_t{start} + int64_t{units} * side - limit;
        return units * side - (excess > 0 && excess < side ? static_cast<int32_t>(excess) : 0);
    };
    const pipeline::BlockShape from = blockOf(source), to = blockOf(destination);
    return {convert(from.columnsFor(size.width), to.width, destination.offset.x, destination.size().width),
            convert(from.rowsFor(size.height), to.height, destination.offset.y, destination.size().height), size.depth};
}

PixelView texelView(const Side& side, Extent size, std::vector<std::byte>& bytes) {
    return PixelView::tight(imageLayout(side.format().storage), size, bytes.data());
}

void copyBlocks(Context& context, const Side& source, Extent from, const Side& destination, Extent to, int32_t z) {
    const bool fromBlocks = source.format().isCompressed();
    std::vector<std::byte> bytes(fromBlocks ? blockBytesOf(source.format(), from)
                                            : blockBytesOf(destination.format(), to));
    if (fromBlocks) {
        readBlocks(context, *source.level, source.slice(z), from, packedBlocks(source.format(), from, bytes.data()));
    } else {
        readImage(*context.queue, source.storage(), source.storedSlice(z), texelView(source, from, bytes));
    }
    if (destination.format().isCompressed()) {
        writeBlocks(context, *destination.level, destination.slice(z), to,
                    packedBlocks(destination.format(), to, bytes.data()));
    } else {
        writeImage(*context.queue, texelView(destination, to, bytes), destination.storage(),
                   destination.storedSlice(z));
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
            if (source.format().storage != destination.format().storage || source.image.storage->isReinterpreted)
                destination.image.storage->isReinterpreted = true;
            context.queue->copy(*source.image.storage, boxOf(source.storedSlice(z), fromSlice),
                                *destination.image.storage, boxOf(destination.storedSlice(z), toSlice));
        }
    }
}

}  // namespace tessera::gl
