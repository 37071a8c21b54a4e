// Image units: the levels of textures that shaders load from and store to.
#pragma once

#include "gl/texture/texture.h"

namespace tessera::gl {

constexpr unsigned kMaxImageUnits = 40;

struct ImageUnit {
    std::shared_ptr<Texture> texture;
    int32_t level = 0, layer = 0;
    bool layered = false;
    GLenum access = GL_READ_ONLY;
    const InternalFormat* format = nullptr;  // null until something is bound

    std::shared_ptr<pipeline::MipChain> chain;  // that of the last draw, which the next can often share
};

// Leaves the binding without a texture if accesses through the unit are invalid.
void bindImageUnit(Context& context, unsigned unit, pipeline::TextureBinding& binding);

// For the deletion of a texture.
void detachFromImageUnits(Context& context, const Texture& texture);

// Empty for a name that is not an image unit's.
Value queryImageUnit(Context& context, GLenum name, GLuint index);

}  // namespace tessera::gl
