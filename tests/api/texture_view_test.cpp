// Texture views share texels with their original, in every command.
#include "api/texture_lookup.h"

namespace tessera::test {
namespace {

using TextureViews = CoreTest;

struct ViewRange {
    GLuint first = 0, count = 1;
};

GLuint bindView(GLenum target, GLuint original, GLenum format, ViewRange layers = {}, ViewRange levels = {}) {
    GLuint view = 0;
    glGenTextures(1, &view);
    glTextureView(view, target, original, format, levels.first, levels.count, layers.first, layers.count);
    glBindTexture(target, view);
    return view;
}

TEST_F(TextureViews, AViewOfAViewSamplesItsOwnLayers) {
    const GLuint array = bindNumberedTexture(GL_TEXTURE_2D_ARRAY, 1, 10);
    const GLuint cube = bindView(GL_TEXTURE_CUBE_MAP, array, GL_R32F, {3, 6});
    EXPECT_EQ(evaluate("uniform samplerCube t;", "result = texture(t, vec3(0, 1, 0));")[0], 6);
    const GLuint view = bindView(GL_TEXTURE_2D_ARRAY, cube, GL_R32F, {4, 100});
    glDeleteTextures(1, &array);
    EXPECT_EQ(evaluate("uniform sampler2DArray t;", "result = vec4(textureSize(t, 0), texture(t, vec3(9)));"),
              (Floats4{1, 1, 2, 9}));
    GLint first = 0;
    glGetTextureParameteriv(view, GL_TEXTURE_VIEW_MIN_LAYER, &first);
    EXPECT_EQ(first, 7);
}

TEST_F(TextureViews, TransfersUseTheViewsFormat) {
    const GLuint array = bindNumberedTexture(GL_TEXTURE_2D_ARRAY, 1, 3);
    const GLuint view = bindView(GL_TEXTURE_2D, array, GL_RGBA8, {1, 1});
    EXPECT_EQ(readTexels<uint8_t>(view, GL_BGRA, GL_UNSIGNED_BYTE, 4), (std::vector<uint8_t>{0, 0, 0, 0x40}));
    const Floats4 color = {0, 0, 128 / 255.0f, 65 / 255.0f};
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_FLOAT, color.data());
    EXPECT_EQ(readTexels<float>(array, GL_RED, GL_FLOAT, 3), (std::vector<float>{1, 16, 3}));
    glCopyImageSubData(view, GL_TEXTURE_2D, 0, 0, 0, 0, array, GL_TEXTURE_2D_ARRAY, 0, 0, 0, 2, 1, 1, 1);
    EXPECT_EQ(readTexels<float>(array, GL_RED, GL_FLOAT, 3), (std::vector<float>{1, 16, 16}));
}

TEST_F(TextureViews, ALayeredClearStaysInsideTheView) {
    const GLuint array = bindNumberedTexture(GL_TEXTURE_2D_ARRAY, 1, 4);
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, bindView(GL_TEXTURE_2D_ARRAY, array, GL_RGBA8, {1, 2}),
                         0);
    glClearColor(0, 0, 0, 65 / 255.0f);
    glClear(GL_COLOR_BUFFER_BIT);
    EXPECT_EQ(colorAt(0, 0), (Color{0, 0, 0, 65}));
    EXPECT_EQ(readTexels<float>(array, GL_RED, GL_FLOAT, 4), (std::vector<float>{1, 8, 8, 4}));
}

TEST_F(TextureViews, RgbThatWasWrittenAsIntegersIsBlittedOpaque) {
    const auto bindTexel = [](GLenum format) {
        const GLuint texture = bindFreshTexture(GL_TEXTURE_2D);
        glTexStorage2D(GL_TEXTURE_2D, 1, format, 1, 1);
        return texture;
    };
    const GLuint viewed = bindTexel(GL_RGB8), copied = bindTexel(GL_RGB8), target = bindTexel(GL_RGBA8);
    const GLuint integers = bindView(GL_TEXTURE_2D, viewed, GL_RGB8UI);
    const Color color = {10, 20, 30, 255};
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGB_INTEGER, GL_UNSIGNED_BYTE, &color);
    glCopyImageSubData(integers, GL_TEXTURE_2D, 0, 0, 0, 0, copied, GL_TEXTURE_2D, 0, 0, 0, 0, 1, 1, 1);

    std::array<GLuint, 2> framebuffers = {};
    glCreateFramebuffers(2, framebuffers.data());
    const auto [from, to] = framebuffers;
    glNamedFramebufferTexture(to, GL_COLOR_ATTACHMENT0, target, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, to);
    for (const GLuint source : {viewed, copied}) {
        glClear(GL_COLOR_BUFFER_BIT);
        glNamedFramebufferTexture(from, GL_COLOR_ATTACHMENT0, source, 0);
        glBlitNamedFramebuffer(from, to, 0, 0, 1, 1, 0, 0, 1, 1, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        EXPECT_EQ(colorAt(0, 0), color);
    }
}

TEST_F(TextureViews, MipmapsAreMadeForTheViewAlone) {
    const GLuint array = bindNumberedTexture(GL_TEXTURE_2D_ARRAY, 2, 3, 2);
    const GLuint bits = bindFreshTexture(GL_TEXTURE_2D_ARRAY);
    glTexStorage3D(GL_TEXTURE_2D_ARRAY, 2, GL_R32UI, 2, 2, 3);
    glCopyImageSubData(array, GL_TEXTURE_2D_ARRAY, 0, 0, 0, 0, bits, GL_TEXTURE_2D_ARRAY, 0, 0, 0, 0, 2, 2, 3);
    bindView(GL_TEXTURE_2D, bits, GL_R32F, {1, 1}, {0, 2});
    glGenerateMipmap(GL_TEXTURE_2D);
    const GLuint smaller = bindView(GL_TEXTURE_2D_ARRAY, bits, GL_R32F, {0, 3}, {1, 1});
    EXPECT_EQ(readTexels<float>(smaller, GL_RED, GL_FLOAT, 3), (std::vector<float>{0, 6.5f, 0}));
}

TEST_F(TextureViews, EachViewDecodesTheBlocksInItsOwnWay) {
    const GLuint original = bindFreshTexture(GL_TEXTURE_2D);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_COMPRESSED_RED_RGTC1, 4, 4);
    const GLuint view = bindView(GL_TEXTURE_2D, original, GL_COMPRESSED_SIGNED_RED_RGTC1);
    EXPECT_EQ(readTexels<float>(view, GL_RED, GL_FLOAT, 16)[0], 0);
    const std::array<uint8_t, 8> block = {0x81};
    glCompressedTextureSubImage2D(original, 0, 0, 0, 4, 4, GL_COMPRESSED_RED_RGTC1, 8, block.data());
    EXPECT_EQ(readTexels<float>(view, GL_RED, GL_FLOAT, 16)[0], -1);
    EXPECT_EQ(readTexels<uint8_t>(original, GL_RED, GL_UNSIGNED_BYTE, 16)[0], 0x81);
}

TEST_F(TextureViews, WhatDoesNotFitIsRefused) {
    const GLuint array = bindNumberedTexture(GL_TEXTURE_2D_ARRAY, 2, 7);
    bindView(GL_TEXTURE_3D, array, GL_R32F);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    bindView(GL_TEXTURE_2D, array, GL_RG32F);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    bindView(GL_TEXTURE_2D, array, GL_R32F, {7, 1});
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    bindView(GL_TEXTURE_CUBE_MAP, array, GL_R32F, {2, 6});
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
}

}  // namespace
}  // namespace tessera::test
