// The rules that all commands which specify or change texture images share.
#pragma once

#include "gl/texture/targets.h"

namespace tessera::gl {

// The image that glTexImage and its kind are asked to make.
class NewImage {
public:
    // Checks the target, the level, the sign of the size, which includes the border, and the border.
    NewImage(Context& context, unsigned dimensions, GLenum target, GLint level, Extent size, GLint border);

    // Checks that format and size suit the target, and makes the image. Empty for a proxy.
    std::optional<TextureLevel> specify(GLenum requested, const InternalFormat& format) const;

    bool isProxy() const { return target_.isProxy; }
    // Of the first texel that the client gives, which is the border's.
    Offset origin() const;

private:
    Context& context_;
    Target target_;
    int32_t level_, border_;
    Extent size_;
};

void requireSize(Extent size);  // not negative
// The error for a format that this kind of texture cannot have, or GL_NO_ERROR.
GLenum targetFault(TextureKind kind, const InternalFormat& format);
void requireSuitsTarget(TextureKind kind, const InternalFormat& format);
void requireMutable(const Texture& texture);

// Whether an image of this size, without its border, may be that level of a texture of this kind.
bool isValidSize(TextureKind kind, int32_t level, Extent size);
void requireValidSize(TextureKind kind, int32_t level, Extent size);

// The sample count of the storage for a request, or GL_INVALID_OPERATION if it asks for too many.
int32_t grantedSamples(const Context& context, const InternalFormat& format, GLsizei samples);

// GL_INVALID_OPERATION unless the image is specified. GL_INVALID_VALUE unless the box lies inside it and its border.
// In a compressed image, GL_INVALID_OPERATION unless the box is whole blocks or reaches the edge.
void requireSubImage(const TextureLevel& level, Offset offset, Extent size);
// For reading part of a level, which may be unspecified: GL_INVALID_VALUE for a box that is negative or reaches
// outside.
void requireReadableBox(const TextureLevel& level, Offset offset, Extent size);
bool liesInside(Offset offset, Extent size, Extent imageSize, Offset border);

// Follows every write of texels to a box, which has been clipped: compresses them, and updates automatic mipmaps.
void texelsChanged(Context& context, const TextureLevel& level, Offset offset, Extent size);
// For GL_GENERATE_MIPMAP.
void updateAutomaticMipmaps(Context& context, const TextureLevel& level);

}  // namespace tessera::gl
