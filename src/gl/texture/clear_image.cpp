// Clearing and invalidating texture images.
#include "gl/pixel/image_transfer.h"
#include "gl/texture/borders.h"
#include "gl/texture/specification.h"

namespace tessera::gl {
namespace {

struct Region {
    Offset offset;
    Extent size;
};

TextureLevel levelOf(Texture& texture, GLint level) {
    requireLevel(texture.kind, level);
    return {texture, level, 0, texture.kind == TextureKind::Cube};
}

void requireInside(const TextureLevel& level, const Region& region, GLenum error) {
    require(liesInside(region.offset, region.size, level.size(), level.border()), error,
            "{}x{}x{} texels at ({}, {}, {}) do not lie inside level {}", region.size.width, region.size.height,
            region.size.depth, region.offset.x, region.offset.y, region.offset.z, level.level);
}

pipeline::TexelBits clearTexel(const StoredImage& image, const PixelLayout& layout, const void* data) {
    require(image.format != nullptr, GL_INVALID_OPERATION, "the level has not been specified");
    require(!image.format->isCompressed() && !image.format->has(InternalFormat::kGenericCompressed),
            GL_INVALID_OPERATION, "a compressed image cannot be cleared");
    require(layout.kind == kindOf(image.format->storage), GL_INVALID_OPERATION,
            "the value's format does not go with internal format {}", Enum{image.requested});
    constexpr pipeline::TexelBits kZeros = {};
    return data ? convertPixel(layout, data, image.format->storage)
                : convertPixel(imageLayout(image.format->storage), kZeros.data(), image.format->storage);
}

// Each face of a cube map has a size and format of its own. Without a region, all of each is cleared.
void clear(Context& context, GLuint name, GLint level, const std::optional<Region>& region, ClientFormat client,
           const void* data) {
    Texture& texture = namedTexture(context, name);
    require(texture.kind != TextureKind::Buffer, GL_INVALID_OPERATION, "a buffer texture cannot be cleared");
    const TextureLevel whole = levelOf(texture, level);
    const InternalFormat* stored = texture.image(level).format;
    require(client.format != GL_DEPTH_STENCIL || (stored && kindOf(stored->storage) == PixelKind::DepthStencil),
            GL_INVALID_OPERATION, "the image does not have both depth and stencil");
    const PixelLayout layout = clientLayout(context, client);
    std::array<pipeline::TexelBits, kCubeFaces> texels;
    for (int32_t face = 0; face < texture.faceCount(); ++face) {
        texels[static_cast<size_t>(face)] = clearTexel(texture.image(level, face), layout, data);
    }
    if (region) {
        requireSize(region->size);
        requireInside(whole, *region, GL_INVALID_OPERATION);
    }
    for (int32_t face = 0; face < texture.faceCount(); ++face) {
        const StoredImage& image = texture.image(level, face);
        Region part = {borderOf(texture.kind, -image.border), grown(image.size, borderOf(texture.kind, image.border))};
        if (region) part = {{region->offset.x, region->offset.y, region->offset.z - face}, region->size};
        writeEachStorage({texture, level, face}, part.offset, part.size,
                         [&](pipeline::Image& storage, const Overlap& inside) {
                             fillImage(*context.queue, storage, image.locate(inside.inImage),
                                       image.arrange(inside.size), texels[static_cast<size_t>(face)]);
                         });
    }
}

// Invalidation is a hint, which is checked and needs no work.
TextureLevel levelToInvalidate(Context& context, GLuint name, GLint level) {
    Texture* texture = context.shared->textures.find(name);
    require(texture != nullptr, GL_INVALID_VALUE, "{} is not the name of a texture", name);
    return levelOf(*texture, level);
}

}  // namespace

void ClearTexImage(Context& context, GLuint texture, GLint level, GLenum format, GLenum type, const void* data) {
    clear(context, texture, level, std::nullopt, {format, type}, data);
}

void ClearTexSubImage(Context& context, GLuint texture, GLint level, GLint xoffset, GLint yoffset, GLint zoffset,
                      GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type, const void* data) {
    clear(context, texture, level, Region{{xoffset, yoffset, zoffset}, {width, height, depth}}, {format, type}, data);
}

void InvalidateTexImage(Context& context, GLuint texture, GLint level) { levelToInvalidate(context, texture, level); }

void InvalidateTexSubImage(Context& context, GLuint texture, GLint level, GLint xoffset, GLint yoffset, GLint zoffset,
                           GLsizei width, GLsizei height, GLsizei depth) {
    const TextureLevel found = levelToInvalidate(context, texture, level);
    if (found.texture.kind == TextureKind::Buffer) return;
    requireInside(found, {{xoffset, yoffset, zoffset}, {width, height, depth}}, GL_INVALID_VALUE);
}

}  // namespace tessera::gl
