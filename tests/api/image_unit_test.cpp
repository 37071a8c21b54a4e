// Shader images, and the framebuffers without attachments that often go with them.
#include "api/texture_lookup.h"

namespace tessera::test {
namespace {

using ImageUnits = CoreTest;

TEST_F(ImageUnits, AccessesOutsideTheImageDoNothing) {
    const GLuint texture = bindNumberedTexture(GL_TEXTURE_2D_ARRAY, 2, 3);
    glBindImageTexture(0, texture, 0, GL_FALSE, 1, GL_READ_WRITE, GL_R32F);
    EXPECT_EQ(evaluate("layout(r32f) uniform image2D i;", R"(
        imageStore(i, ivec2(1, 0), vec4(50));
        imageStore(i, ivec2(0, 2), vec4(60));
        imageStore(i, ivec2(-1, 0), vec4(70));
        result = vec4(imageLoad(i, ivec2(0, 1)).r, imageLoad(i, ivec2(2, 0)).r, imageSize(i));)"),
              (Floats4{7, 0, 2, 2}));
    EXPECT_EQ(readTexels<float>(texture, GL_RED, GL_FLOAT, 12),
              (std::vector<float>{1, 2, 3, 4, 5, 50, 7, 8, 9, 10, 11, 12}));
}

TEST_F(ImageUnits, ANarrowStoreLeavesItsNeighbours) {
    const GLuint texture = bindFreshTexture(GL_TEXTURE_2D);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_R8, 4, 2);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 4, 2, GL_RED, GL_UNSIGNED_BYTE, countingFromOne<uint8_t>(8).data());
    glBindImageTexture(3, texture, 0, GL_FALSE, 0, GL_READ_WRITE, GL_R8I);
    EXPECT_EQ(evaluate("layout(r8i, binding = 3) uniform iimage2D i;",
                       "imageStore(i, ivec2(1, 0), ivec4(-2)); result = imageLoad(i, ivec2(1, 0));"),
              (Floats4{-2, 0, 0, 1}));
    EXPECT_EQ(readTexels<uint8_t>(texture, GL_RED, GL_UNSIGNED_BYTE, 8),
              (std::vector<uint8_t>{1, 254, 3, 4, 5, 6, 7, 8}));
}

TEST_F(ImageUnits, AnInvalidUnitReadsZero) {
    const GLuint texture = bindNumberedTexture(GL_TEXTURE_2D, 2);
    const auto load = [] { return evaluate("layout(r32f) uniform image2D i;", "result = imageLoad(i, ivec2(0));")[0]; };
    glBindImageTexture(0, texture, 1, GL_FALSE, 0, GL_READ_ONLY, GL_R32F);
    EXPECT_EQ(load(), 0) << "there is no such level";
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_READ_ONLY, GL_RG32F);
    EXPECT_EQ(load(), 0) << "the sizes of the texels differ";
    glBindImageTexture(0, texture, 0, GL_FALSE, 5, GL_READ_ONLY, GL_R32F);
    EXPECT_EQ(load(), 1) << "a flat texture ignores the layer";
    glDeleteTextures(1, &texture);
    EXPECT_EQ(load(), 0);
}

// It touches only a few pages.
TEST_F(ImageUnits, NeighbouringPixelsWriteBothEndsOfAHugeImage) {
    glTexStorage3D(GL_PROXY_TEXTURE_3D, 1, GL_R32UI, 1024, 1024, 1200);
    GLint width = 0;
    glGetTexLevelParameteriv(GL_PROXY_TEXTURE_3D, 0, GL_TEXTURE_WIDTH, &width);
    if (width == 0) GTEST_SKIP() << "the device has less than 5 GB";
    const GLuint texture = bindFreshTexture(GL_TEXTURE_3D);
    glTexStorage3D(GL_TEXTURE_3D, 1, GL_R32UI, 1024, 1024, 1200);
    glBindImageTexture(0, texture, 0, GL_TRUE, 0, GL_READ_WRITE, GL_R32UI);
    const std::string image = "layout(r32ui) uniform uimage3D i;\n";
    useProgram("#version 430\nin vec4 position; void main() { gl_Position = position; }", "#version 430\n" + image + R"(
        void main() {
            int slice = int(gl_FragCoord.x) % 3 * 599;
            if (slice != 599) imageAtomicAdd(i, ivec3(1023, 1023, slice), 1u);
            else imageStore(i, ivec3(1023, 1023, slice), uvec4(7));
        })");
    drawRectangle();
    glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
    EXPECT_EQ(evaluate(image, "for (int k = 0; k < 4; ++k) result[k] = imageLoad(i, ivec3(1023, 1023, k * 599)).r;"),
              (Floats4{22 * kSize, 7, 21 * kSize, 0}));
}

TEST_F(ImageUnits, AFramebufferWithoutAttachmentsShadesItsDefaultSize) {
    GLuint buffer = 0, framebuffer = 0;
    std::array<uint32_t, 2> counts = {};
    glCreateBuffers(1, &buffer);
    glNamedBufferData(buffer, sizeof counts, counts.data(), GL_DYNAMIC_READ);
    const GLuint texture = bindFreshTexture(GL_TEXTURE_BUFFER);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_R32UI, buffer);
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);

    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_WIDTH, 7);
    EXPECT_EQ(glCheckFramebufferStatus(GL_FRAMEBUFFER), GLenum{GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT});
    glFramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_HEIGHT, 5);
    useProgram("#version 430\nin vec4 position; void main() { gl_Position = position; }",
               "#version 430\nlayout(r32ui) uniform uimageBuffer i;"
               "void main() { imageAtomicAdd(i, int(gl_FragCoord.x) % 3, 1u); }");
    drawRectangle();
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glGetNamedBufferSubData(buffer, 0, sizeof counts, counts.data());
    EXPECT_EQ(counts, (std::array<uint32_t, 2>{15, 10}));
}

}  // namespace
}  // namespace tessera::test
