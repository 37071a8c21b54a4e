// Texture targets, and the images that a command's target or texture name selects.
#pragma once

#include "gl/texture/texture.h"

namespace tessera::gl {

constexpr int32_t kMaxTextureSize = pipeline::kMaxImageSize, kMax3dTextureSize = 2048, kMaxArrayLayers = 2048;
constexpr int32_t kMaxBufferTexels = 1 << 27, kBufferTextureAlignment = 16;

struct Target {
    TextureKind kind = TextureKind::None;  // None for an enumerant that is no target in this API
    int32_t face = 0;
    bool isFace = false, isProxy = false;

    bool isBindable() const { return kind != TextureKind::None && !isFace && !isProxy; }
    // Whether it names one image of each level, as GL_TEXTURE_CUBE_MAP does not.
    bool namesImage() const { return kind != TextureKind::None && (kind != TextureKind::Cube || isFace || isProxy); }
};

Target findTarget(const Context& context, GLenum target);
GLenum targetOf(TextureKind kind);
// The kind whose binding this glGet name asks for, or None.
TextureKind kindOfBindingQuery(GLenum name);
// How many sizes the commands that specify its images take; 0 for a buffer texture or an external one.
unsigned dimensionsOf(TextureKind kind);
Extent maxSizeOf(TextureKind kind);

// GL_INVALID_VALUE unless a texture of this kind can have the level.
void requireLevel(TextureKind kind, GLint level);

// On the active unit.
Texture& boundTexture(Context& context, TextureKind kind);
Texture& namedTexture(Context& context, GLuint name);

// One image of a texture, or all the faces of a cube map's level as six layers.
struct TextureLevel {
    Texture& texture;
    int32_t level = 0, face = 0;
    bool allFaces = false;

    const StoredImage& image() const { return texture.image(level, face); }
    Extent size() const;
    // How far the border reaches along each axis.
    Offset border() const;
};

// For the commands that work on existing images with this many dimensions, or with any number if it is 0. These check
// the target and the range of the level, and that a cube map's faces agree.
TextureLevel boundLevel(Context& context, GLenum target, GLint level, unsigned dimensions);
TextureLevel namedLevel(Context& context, GLuint name, GLint level, unsigned dimensions);

Offset borderOf(TextureKind kind, int32_t border);

inline Extent grown(Extent size, Offset border) {
    return {size.width + 2 * border.x, size.height + 2 * border.y, size.depth + 2 * border.z};
}

}  // namespace tessera::gl
