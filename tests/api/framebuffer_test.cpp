// Framebuffer objects: completeness, draw buffers, clears, blits and resolves.
#include <array>
#include <climits>

#include "api/harness.h"

namespace tessera::test {
namespace {

using Framebuffers = CoreTest;
using EsFramebuffers = EsTest;

GLuint bindNewFramebuffer(GLenum target = GL_FRAMEBUFFER) {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(target, framebuffer);
    return framebuffer;
}

GLuint attachRenderbuffer(GLenum attachment, GLenum format, GLsizei samples = 0, GLsizei size = kSize) {
    GLuint renderbuffer = 0;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, size, size);
    glFramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, attachment, GL_RENDERBUFFER, renderbuffer);
    return renderbuffer;
}

GLuint newArray(GLsizei layers) {
    GLuint texture = 0;
    glCreateTextures(GL_TEXTURE_2D_ARRAY, 1, &texture);
    glTextureStorage3D(texture, 1, GL_RGBA8, 1, 1, layers);
    return texture;
}

GLenum status() { return glCheckFramebufferStatus(GL_FRAMEBUFFER); }

void clearTo(Color color) {
    const auto unit = [](uint8_t channel) { return static_cast<float>(channel) / 255; };
    glClearColor(unit(color.red), unit(color.green), unit(color.blue), unit(color.alpha));
    glClear(GL_COLOR_BUFFER_BIT);
}

void clearLeftHalfTo(Color color) {
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, kSize / 2, kSize);
    clearTo(color);
    glDisable(GL_SCISSOR_TEST);
}

void blitAll(GLbitfield mask) { glBlitFramebuffer(0, 0, kSize, kSize, 0, 0, kSize, kSize, mask, GL_NEAREST); }

TEST_F(Framebuffers, StatusNamesTheRuleThatIsBroken) {
    struct Attachment {
        GLenum point, format;
        GLsizei samples = 0, size = kSize;
    };
    const std::pair<GLenum, std::vector<Attachment>> kCases[] = {
        {GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT, {}},
        {GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT, {{GL_COLOR_ATTACHMENT0, GL_RGBA8, 0, 0}}},
        {GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT, {{GL_COLOR_ATTACHMENT0, GL_DEPTH_COMPONENT16}}},
        {GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT, {{GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH_COMPONENT24}}},
        {GL_FRAMEBUFFER_INCOMPLETE_MULTISAMPLE,
         {{GL_COLOR_ATTACHMENT0, GL_RGBA8, 1}, {GL_COLOR_ATTACHMENT1, GL_RGBA8}}},
        {GL_FRAMEBUFFER_COMPLETE, {{GL_COLOR_ATTACHMENT0, GL_RGBA8, 3}, {GL_COLOR_ATTACHMENT7, GL_R32I, 4, 5}}},
        {GL_FRAMEBUFFER_COMPLETE,
         {{GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F}, {GL_STENCIL_ATTACHMENT, GL_STENCIL_INDEX8}}},
    };
    for (const auto& test : kCases) {
        bindNewFramebuffer();
        for (const Attachment& one : test.second) attachRenderbuffer(one.point, one.format, one.samples, one.size);
        EXPECT_EQ(status(), test.first) << "case " << &test - kCases;
        glClear(GL_COLOR_BUFFER_BIT);
        EXPECT_TRUE(errorIs(test.first == GL_FRAMEBUFFER_COMPLETE ? GL_NO_ERROR : GL_INVALID_FRAMEBUFFER_OPERATION));
    }
}

TEST_F(Framebuffers, WithoutASurfaceTheDefaultOneIsUndefined) {
    const Context surfaceless(Api::Core, {.width = 0, .height = 0});
    EXPECT_EQ(status(), GLenum{GL_FRAMEBUFFER_UNDEFINED});
    glClear(GL_COLOR_BUFFER_BIT);
    EXPECT_TRUE(errorIs(GL_INVALID_FRAMEBUFFER_OPERATION));
}

TEST_F(Framebuffers, DeletionDetachesFromTheBoundOneAlone) {
    const GLuint unbound = bindNewFramebuffer();
    const GLuint renderbuffer = attachRenderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA8);
    clearTo(kGreen);
    bindNewFramebuffer();
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
    glDeleteRenderbuffers(1, &renderbuffer);
    EXPECT_EQ(status(), GLenum{GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT});
    glBindFramebuffer(GL_FRAMEBUFFER, unbound);
    EXPECT_TRUE(allPixelsAre(kGreen));
}

TEST_F(Framebuffers, ClearBufferReachesOneDrawBufferThroughItsMask) {
    bindNewFramebuffer();
    attachRenderbuffer(GL_COLOR_ATTACHMENT2, GL_RGBA8);
    attachRenderbuffer(GL_COLOR_ATTACHMENT5, GL_RGBA16I);
    const std::array<GLenum, 2> buffers = {GL_COLOR_ATTACHMENT5, GL_COLOR_ATTACHMENT2};
    glDrawBuffers(2, buffers.data());
    glColorMaski(1, GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
    const std::array<GLint, 4> integers = {-1, 2, -300, 4};
    glClearBufferiv(GL_COLOR, 0, integers.data());
    glClearBufferfv(GL_COLOR, 1, std::array{1.f, 1.f, 1.f, 1.f}.data());

    glReadBuffer(GL_COLOR_ATTACHMENT2);
    EXPECT_TRUE(allPixelsAre(kGreen));
    glReadBuffer(GL_COLOR_ATTACHMENT5);
    std::array<GLint, 4> pixel = {};
    glReadPixels(3, 3, 1, 1, GL_RGBA_INTEGER, GL_INT, pixel.data());
    EXPECT_EQ(pixel, integers);
}

TEST_F(Framebuffers, AClearReachesAllLayersOfEachAttachment) {
    bindNewFramebuffer();
    const GLuint longer = newArray(3);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, longer, 0);
    glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, newArray(2), 0, 1);
    EXPECT_EQ(status(), GLenum{GL_FRAMEBUFFER_INCOMPLETE_LAYER_TARGETS});
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, newArray(2), 0);
    clearTo(kBlue);
    std::array<Color, 3> layers;
    glGetTextureImage(longer, 0, GL_RGBA, GL_UNSIGNED_BYTE, sizeof layers, layers.data());
    EXPECT_EQ(layers, (std::array{kBlue, kBlue, kBlue}));
}

TEST_F(Framebuffers, SrgbEncodingFollowsItsEnable) {
    bindNewFramebuffer();
    attachRenderbuffer(GL_COLOR_ATTACHMENT0, GL_SRGB8_ALPHA8);
    clearTo({51, 51, 51, 51});
    EXPECT_TRUE(allPixelsAre({51, 51, 51, 51}));
    glEnable(GL_FRAMEBUFFER_SRGB);
    clearTo({51, 51, 51, 51});
    EXPECT_TRUE(allPixelsAre({124, 124, 124, 51}, 1));
}

TEST_F(Framebuffers, ABlitMayMirrorABufferOntoItself) {
    clearTo(kRed);
    clearLeftHalfTo(kGreen);
    glBlitFramebuffer(0, 0, kSize, kSize, kSize, 0, 0, kSize, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    EXPECT_TRUE(areaIs({0, 0, kSize / 2, kSize}, kRed));
    EXPECT_TRUE(areaIs({kSize / 2, 0, kSize / 2, kSize}, kGreen));
    glBlitFramebuffer(INT_MIN, INT_MIN, INT_MAX, INT_MAX, INT_MAX, INT_MAX, INT_MIN, INT_MIN, GL_COLOR_BUFFER_BIT,
                      GL_LINEAR);
}

TEST_F(Framebuffers, AMultisampledObjectIsReadThroughAResolve) {
    bindNewFramebuffer();
    attachRenderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA8, 4);
    attachRenderbuffer(GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH24_STENCIL8, 3);
    EXPECT_EQ(getInteger(GL_SAMPLES), 4);
    clearTo(kBlue);
    glClearBufferfi(GL_DEPTH_STENCIL, 0, 0.25f, 0x1a5);
    colorAt(0, 0);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));

    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, 2, 2, 0, 0, 1, 1, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    blitAll(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    EXPECT_TRUE(allPixelsAre(kBlue));
    GLuint depthStencil = 0;
    glReadPixels(5, 5, 1, 1, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, &depthStencil);
    EXPECT_EQ(depthStencil, 0x400000a5u);
}

TEST_F(Framebuffers, ALevelBeyondImmutableStorageCannotBeAttached) {
    bindNewFramebuffer();
    GLuint texture = 0;
    glCreateTextures(GL_TEXTURE_2D, 1, &texture);
    glTextureStorage2D(texture, 2, GL_RGBA8, kSize, kSize);
    for (const GLint level : {1, 2}) {
        glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, level);
        EXPECT_TRUE(errorIs(level == 1 ? GL_NO_ERROR : GL_INVALID_VALUE));
    }
}

TEST_F(Framebuffers, ABlitBetweenMultisampledObjectsNeedsEqualCounts) {
    bindNewFramebuffer();
    attachRenderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA8, 4);
    const GLint source = getInteger(GL_READ_FRAMEBUFFER_BINDING);
    for (const GLsizei samples : {2, 4, 8}) {
        bindNewFramebuffer();
        attachRenderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA8, samples);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, source);
        blitAll(GL_COLOR_BUFFER_BIT);
        EXPECT_TRUE(errorIs(samples == 4 ? GL_NO_ERROR : GL_INVALID_OPERATION));
    }
}

TEST_F(Framebuffers, AMultisampledWindowIsResolvedWhenRead) {
    const Context multisampled(Api::Core, {.samples = 4});
    useProgram("#version 330\nin vec4 position; void main() { gl_Position = position; }",
               "#version 330\nout vec4 color; void main() { color = vec4(1); }");
    clearTo(kBlack);
    drawRectangle(-1, -1, 1.f / kSize, 1);
    EXPECT_TRUE(pixelIs(kSize / 2, 7, {128, 128, 128}, 1));
}

TEST_F(Framebuffers, SeparateDepthAndStencilReadAsOnePixel) {
    bindNewFramebuffer();
    attachRenderbuffer(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F);
    attachRenderbuffer(GL_STENCIL_ATTACHMENT, GL_STENCIL_INDEX8);
    glClearBufferfi(GL_DEPTH_STENCIL, 0, 1, 7);
    GLuint pixel = 0;
    glReadPixels(0, 0, 1, 1, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, &pixel);
    EXPECT_EQ(pixel, 0xffffff07u);
}

TEST_F(EsFramebuffers, ALevelAboveTheBaseNeedsAWholeMipmap) {
    glBindTexture(GL_TEXTURE_2D, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 4, 4, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glTexImage2D(GL_TEXTURE_2D, 1, GL_RGBA, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    bindNewFramebuffer();
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 1, 1);
    EXPECT_EQ(status(), GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 1);
    EXPECT_EQ(status(), GL_FRAMEBUFFER_COMPLETE);
}

TEST_F(EsFramebuffers, FloatsBlendAndReadWithinBounds) {
    ASSERT_TRUE(hasExtension("GL_EXT_float_blend") && hasExtension("GL_EXT_robustness"));
    bindNewFramebuffer();
    attachRenderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA32F);
    useProgram("attribute vec4 position; void main() { gl_Position = position; }",
               "void main() { gl_FragColor = vec4(3, -1, gl_MaxDrawBuffers, 1); }");
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    drawRectangle();
    drawRectangle();
    std::array<float, 4> pixel = {};
    glReadnPixels(0, 0, 2, 1, GL_RGBA, GL_FLOAT, sizeof pixel, pixel.data());
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glReadnPixels(0, 0, 1, 1, GL_RGBA, GL_FLOAT, sizeof pixel, pixel.data());
    EXPECT_EQ(pixel, (std::array{6.f, -2.f, 2.f * static_cast<float>(getInteger(GL_MAX_DRAW_BUFFERS)), 2.f}));
    EXPECT_EQ(getInteger(GL_CONTEXT_ROBUST_ACCESS), GL_FALSE);
}

TEST_F(EsFramebuffers, RulesAreStricter) {
    bindNewFramebuffer();
    attachRenderbuffer(GL_COLOR_ATTACHMENT0, GL_RGB565);
    EXPECT_EQ(getInteger(GL_GREEN_BITS), 6);
    EXPECT_EQ(getInteger(GL_IMPLEMENTATION_COLOR_READ_TYPE), GL_UNSIGNED_SHORT_5_6_5);
    blitAll(GL_COLOR_BUFFER_BIT);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    const GLenum misplaced = GL_COLOR_ATTACHMENT1;
    glDrawBuffers(1, &misplaced);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGB32F, 1, 1);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
    attachRenderbuffer(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT16);
    attachRenderbuffer(GL_STENCIL_ATTACHMENT, GL_STENCIL_INDEX8);
    EXPECT_EQ(status(), GLenum{GL_FRAMEBUFFER_UNSUPPORTED});
}

}  // namespace
}  // namespace tessera::test
