// For tests of what shaders find in textures.
#pragma once

#include <array>
#include <numeric>

#include "api/harness.h"

namespace tessera::test {

using Floats4 = std::array<float, 4>;

// Runs the statements for one fragment, and gives the vec4 that they assign to `result`.
inline Floats4 evaluate(const std::string& declarations, const std::string& statements) {
    const GLint previous = getInteger(GL_FRAMEBUFFER_BINDING);
    GLuint framebuffer = 0, target = 0;
    glGenRenderbuffers(1, &target);
    glBindRenderbuffer(GL_RENDERBUFFER, target);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA32F, 1, 1);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
    useProgram("#version 430\nin vec4 position; void main() { gl_Position = position; }",
               "#version 430\nout vec4 result;\n" + declarations + "\nvoid main() { " + statements + " }");
    drawRectangle();
    Floats4 result = {};
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_FLOAT, result.data());
    glBindFramebuffer(GL_FRAMEBUFFER, static_cast<GLuint>(previous));
    return result;
}

inline GLuint bindFreshTexture(GLenum target) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(target, texture);
    return texture;
}

inline void filterNearest(GLenum target) {
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

template <class T>
std::vector<T> countingFromOne(size_t count) {
    std::vector<T> numbers(count);
    std::iota(numbers.begin(), numbers.end(), T{1});
    return numbers;
}

// Of GL_R32F, with square layers whose texels count from one in the first level.
inline GLuint bindNumberedTexture(GLenum target, int side, int layers = 1, int levels = 1) {
    const GLuint texture = bindFreshTexture(target);
    const auto texels = countingFromOne<float>(static_cast<size_t>(side) * side * layers);
    if (target == GL_TEXTURE_2D) {
        glTexStorage2D(target, levels, GL_R32F, side, side);
        glTexSubImage2D(target, 0, 0, 0, side, side, GL_RED, GL_FLOAT, texels.data());
    } else {
        glTexStorage3D(target, levels, GL_R32F, side, side, layers);
        glTexSubImage3D(target, 0, 0, 0, 0, side, side, layers, GL_RED, GL_FLOAT, texels.data());
    }
    return texture;
}

template <class T>
std::vector<T> readTexels(GLuint texture, GLenum format, GLenum type, size_t count, int level = 0) {
    std::vector<T> texels(count);
    glGetTextureImage(texture, level, format, type, static_cast<GLsizei>(count * sizeof(T)), texels.data());
    return texels;
}

}  // namespace tessera::test
