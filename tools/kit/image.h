// Images in host memory, and their ways to and from files and textures.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/kit/gl.h"

namespace kit {

using Pixel = glm::vec<4, uint8_t>;

// Rows run from the bottom up, as in GL, and are not padded.
struct Image {
    explicit Image(ivec2 imageSize, Pixel fill = {0, 0, 0, 255})
        : size(imageSize), pixels(static_cast<size_t>(size.x) * size.y, fill) {}

    Pixel& at(ivec2 place) { return pixels[static_cast<size_t>(place.y) * size.x + place.x]; }
    // What falls outside this image is left out.
    void paste(const Image& other, ivec2 corner);

    // Three bytes a pixel, and the top row first.
    std::vector<uint8_t> topDownRgb() const;

    ivec2 size;
    std::vector<Pixel> pixels;
};

// Calls a function at each pixel's centre, with coordinates from 0 to 1.
Image paint(ivec2 size, const std::function<vec3(vec2 uv)>& color);
// One line of white text on black, each of whose dots is `scale` pixels wide.
Image lettering(std::string text, int scale);

// These throw if the file cannot be read or written.
Image loadImage(const std::string& path);
void savePng(const Image& image, const std::string& path);  // without alpha, as a window would show it

Image readFramebuffer(ivec2 size);

void uploadImage(GLenum target, const Image& image);
// A new texture that filters linearly. It is left bound.
GLuint createTexture(GLenum target, GLint wrap, bool mipmapped);
GLuint mipmappedTexture(const Image& image, GLint wrap = GL_REPEAT);

}  // namespace kit
