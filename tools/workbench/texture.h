// Textures: from files, and stand-ins for those that are missing.
#pragma once

#include "tools/workbench/cube_map.h"
#include "tools/workbench/object.h"

namespace tessera::workbench {

struct Texture {
    Texture() = default;
    // Its texels are zero.
    Texture(GLenum textureTarget, glm::ivec3 textureSize, GLenum format, bool isMipmapped);

    TextureObject object;
    GLenum target = GL_TEXTURE_2D;
    glm::ivec3 size = {0, 0, 0};
};

// The slices of a volume or an array are the squares of a strip.
Texture textureOf(Texels texels, GLenum target, const Sampling& sampling, const std::string& name);
Texture textureOf(const CubeMap& cube, bool isSrgb = false);
Texture loadTexture(const std::string& path, GLenum target, const Sampling& sampling, Inputs& inputs);

// Says which part of a texture is which.
Texture testCard(GLenum target);
// In place of one of Shadertoy's media, which are mostly noise if they are PNG files, and else photographs of
// materials.
Texture standIn(GLenum target, const std::string& address);
Texture plainTexture(vec4 color);

SamplerObject samplerFor(const Sampling& sampling);

}  // namespace tessera::workbench
