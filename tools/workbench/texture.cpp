#include "tools/workbench/texture.h"

#include <bit>
#include <cstring>
#include <glm/gtc/color_space.hpp>
#include <stdexcept>

namespace tessera::workbench {
namespace {

using glm::ivec3;

Texture filled(GLenum target, ivec3 size, GLenum format, GLenum channels, GLenum type, const void* texels) {
    Texture texture(target, size, format, true);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    if (target == GL_TEXTURE_1D) {
        glTextureSubImage1D(texture.object, 0, 0, size.x, channels, type, texels);
    } else if (target == GL_TEXTURE_2D) {
        glTextureSubImage2D(texture.object, 0, 0, 0, size.x, size.y, channels, type, texels);
    } else {
        const int layers = target == GL_TEXTURE_CUBE_MAP ? kFaceCount : size.z;
        glTextureSubImage3D(texture.object, 0, 0, 0, 0, size.x, size.y, layers, channels, type, texels);
    }
    glGenerateTextureMipmap(texture.object);
    return texture;
}

Texture painted(GLenum target, ivec3 size, const std::function<vec4(ivec3)>& color) {
    std::vector<glm::u8vec4> texels;
    for (int i = 0; i < size.x * size.y * size.z; ++i)
        texels.emplace_back(
            glm::clamp(color({i % size.x, i / size.x % size.y, i / size.x / size.y}), 0.0f, 1.0f) * 255.0f + 0.5f);
    return filled(target, size, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
}

void requireVolumeFits(ivec3 size, const std::string& name) {
    constexpr int kLargest = 2048;
    if (size != glm::clamp(size, 1, kLargest))
        throw std::runtime_error(name + ": each side of a volume must be from 1 to " + std::to_string(kLargest));
}

// Shadertoy's format: "BIN", a byte, three sizes, the number of channels, a byte, and 0 for bytes or 10 for floats.
Texture rawVolume(std::string_view bytes, const std::string& path) {
    struct Header {
        uint32_t signature;
        ivec3 size;
        uint8_t channels, layout;
        uint16_t format;
    } header = {};
    std::memcpy(&header, bytes.data(), std::min(bytes.size(), sizeof header));
    requireVolumeFits(header.size, path);
    const bool isFloat = header.format == 10;
    const size_t needed = size_t{header.channels} * (isFloat ? 4 : 1) * header.size.x * header.size.y * header.size.z;
    if (header.channels < 1 || header.channels > 4 || bytes.size() < sizeof header + needed)
        throw std::runtime_error("cannot read " + path + ": it is shorter than the volume that it describes");
    constexpr GLenum kChannels[] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
    return filled(GL_TEXTURE_3D, header.size, isFloat ? GL_RGBA32F : GL_RGBA8, kChannels[header.channels - 1],
                  isFloat ? GL_FLOAT : GL_UNSIGNED_BYTE, bytes.data() + sizeof header);
}

float randomAt(ivec3 place) {
    uint32_t bits = 0;
    for (int axis = 0; axis < 3; ++axis) {
        bits = (bits ^ static_cast<uint32_t>(place[axis])) * 0x9e3779b1 + 0x7f4a7c15;
        bits = (bits ^ bits >> 15) * 0x85ebca6b;
    }
    return static_cast<float>(bits >> 8) / (1 << 24);
}

// Shaders read two planes of a 3D noise at once, from green and red, which are the same noise moved by (37, 17).
vec4 noiseAt(ivec3 place) {
    const auto plane = [&](int shift, int seed) {
        return randomAt({(place.x - 37 * shift) & 255, (place.y - 17 * shift) & 255, 2 * place.z + seed});
    };
    return {plane(0, 0), plane(1, 0), plane(0, 1), plane(1, 1)};
}

vec4 stoneAt(ivec3 place) {
    float level = 0;
    for (int cell = 64; cell >= 2; cell /= 2) {
        const vec2 weight = glm::smoothstep(0.0f, 1.0f, vec2(ivec2(place) % cell) / static_cast<float>(cell));
        const auto corner = [&](int x, int y) {
            return randomAt({(ivec2(place) / cell + ivec2(x, y)) % (256 / cell), cell});
        };
        level += glm::mix(glm::mix(corner(0, 0), corner(1, 0), weight.x),
                          glm::mix(corner(0, 1), corner(1, 1), weight.x), weight.y) /
                 6;
    }
    return {glm::mix(vec3(0.1f, 0.08f, 0.05f), vec3(0.85f, 0.75f, 0.62f), 2 * level - 0.5f), 1};
}

vec4 skyAt(vec3 direction) {
    const vec3 haze = {0.9f, 0.88f, 0.85f},
               far = direction.y > 0 ? vec3(0.62f, 0.68f, 0.8f) : vec3(0.25f, 0.22f, 0.18f);
    const float sun = glm::smoothstep(0.98f, 0.99f, glm::dot(direction, glm::normalize(vec3(-2.5f, 4, 2.5f))));
    return {glm::mix(haze, far, std::sqrt(std::abs(direction.y))) + sun, 1};
}

}  // namespace

Texture::Texture(GLenum textureTarget, ivec3 textureSize, GLenum format, bool isMipmapped)
    : object(glCreateTextures, textureTarget), target(textureTarget), size(textureSize) {
    const auto longest = static_cast<unsigned>(std::max({size.x, size.y, target == GL_TEXTURE_3D ? size.z : 1}));
    const GLsizei levels = isMipmapped ? static_cast<GLsizei>(std::bit_width(longest)) : 1;
    if (target == GL_TEXTURE_1D) {
        glTextureStorage1D(object, levels, format, size.x);
    } else if (target == GL_TEXTURE_2D || target == GL_TEXTURE_CUBE_MAP) {
        glTextureStorage2D(object, levels, format, size.x, size.y);
    } else {
        glTextureStorage3D(object, levels, format, size.x, size.y, size.z);
    }
    if (glGetError() == GL_OUT_OF_MEMORY)
        throw std::runtime_error("there is no memory for a texture of " + std::to_string(size.x) + "x" +
                                 std::to_string(size.y));
}

Texture textureOf(Texels texels, GLenum target, const Sampling& sampling, const std::string& name) {
    if (sampling.flips) texels.flip();
    const GLenum format = texels.format(sampling.isSrgb);
    if (target == GL_TEXTURE_1D || target == GL_TEXTURE_2D) {
        const ivec3 size = {texels.size.x, target == GL_TEXTURE_1D ? 1 : texels.size.y, 1};
        return filled(target, size, format, GL_RGBA, texels.type(), texels.data());
    }
    const int side = std::min(texels.size.x, texels.size.y), slices = std::max(texels.size.x, texels.size.y) / side;
    if (texels.size % side != ivec2(0))
        throw std::runtime_error(name + ": the slices of a volume are squares in one row or one column");
    requireVolumeFits({side, side, slices}, name);
    std::vector<vec4> volume;
    for (int slice = 0; slice < slices; ++slice) {
        // The first slice is at the top, also after flipping.
        const ivec2 corner =
            texels.size.x > side ? ivec2(slice, 0) : ivec2(0, sampling.flips ? slices - 1 - slice : slice);
        for (int i = 0; i < side * side; ++i) volume.push_back(texels.at(side * corner + ivec2(i % side, i / side)));
    }
    return filled(target, {side, side, slices}, format, GL_RGBA, GL_FLOAT, volume.data());
}

Texture textureOf(const CubeMap& cube, bool isSrgb) {
    std::vector<vec4> texels = cube.texels;
    for (vec4& texel : texels) texel = isSrgb ? glm::convertSRGBToLinear(texel) : texel;
    return filled(GL_TEXTURE_CUBE_MAP, {cube.side, cube.side, 1}, GL_RGBA32F, GL_RGBA, GL_FLOAT, texels.data());
}

Texture loadTexture(const std::string& path, GLenum target, const Sampling& sampling, Inputs& inputs) {
    inputs.insert(path);
    if (target == GL_TEXTURE_CUBE_MAP) return textureOf(CubeMap::load(path, inputs), sampling.isSrgb);
    const std::string bytes = readBytes(path);
    if (target == GL_TEXTURE_3D && bytes.starts_with("BIN")) return rawVolume(bytes, path);
    return textureOf(decodeTexels(bytes, path), target, sampling, path);
}

Texture testCard(GLenum target) {
    if (target == GL_TEXTURE_CUBE_MAP) return textureOf(CubeMap::paint(64, skyAt));
    if (target != GL_TEXTURE_2D)
        return painted(target, target == GL_TEXTURE_1D ? ivec3(256, 1, 1) : ivec3(32), noiseAt);
    return painted(target, {256, 256, 1}, [](ivec3 place) {
        const vec2 uv = (vec2(place) + 0.5f) / 256.0f;
        return vec4(vec3(0.3f + 0.7f * uv, 0.6f) * ((place.x / 32 + place.y / 32) % 2 == 0 ? 1.0f : 0.6f), 1);
    });
}

Texture standIn(GLenum target, const std::string& address) {
    if (target != GL_TEXTURE_2D) return testCard(target);
    return painted(target, {256, 256, 1}, address.ends_with(".png") ? noiseAt : stoneAt);
}

Texture plainTexture(vec4 color) {
    return painted(GL_TEXTURE_2D, ivec3(1), [&](ivec3) { return color; });
}

SamplerObject samplerFor(const Sampling& sampling) {
    constexpr GLint kFilters[] = {GL_NEAREST, GL_LINEAR, GL_LINEAR_MIPMAP_LINEAR};
    SamplerObject sampler(glCreateSamplers);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, kFilters[static_cast<size_t>(sampling.filter)]);
    glSamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER,
                        sampling.filter == Sampling::Filter::Nearest ? GL_NEAREST : GL_LINEAR);
    for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R})
        glSamplerParameteri(sampler, axis, sampling.repeats ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    return sampler;
}

}  // namespace tessera::workbench
