// BPTC and ASTC, pixel storage for blocks, queries about formats, and the formats that extensions add to OpenGL ES.
#include <array>

#include "api/harness.h"

namespace tessera::test {
namespace {

constexpr GLenum kAstc8x5 = GL_COMPRESSED_RGBA_ASTC_8x5_KHR;

struct SolidAstcBlock {
    uint64_t header = 0xfffffffffffffdfc;
    std::array<uint16_t, 4> color = {};

    SolidAstcBlock(Color c = kBlack) {
        const auto wide = [](uint8_t byte) { return static_cast<uint16_t>(byte * 257); };
        color = {wide(c.red), wide(c.green), wide(c.blue), wide(c.alpha)};
    }
    bool operator==(const SolidAstcBlock&) const = default;
};

GLuint bindUnfilteredTexture(GLenum target = GL_TEXTURE_2D) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(target, texture);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    return texture;
}

Color textureColorAt(int x, int y) {
    GLint width = 0, height = 0;
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &width);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &height);
    std::vector<Color> colors(static_cast<size_t>(width) * height);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, colors.data());
    return colors[y * width + x];
}

GLint64 formatParameter(GLenum target, GLenum format, GLenum name) {
    GLint64 value = -1;
    glGetInternalformati64v(target, format, name, 1, &value);
    return value;
}

using BlockFormats = CompatibilityTest;

TEST_F(BlockFormats, AstcBlocksHaveTheirOwnShape) {
    const SolidAstcBlock blocks[] = {kRed, kGreen, kBlue, kWhite};
    bindUnfilteredTexture();
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, kAstc8x5, 9, 6, 0, sizeof blocks, blocks);
    EXPECT_EQ(textureColorAt(7, 4), kRed);
    EXPECT_EQ(textureColorAt(8, 4), kGreen);
    EXPECT_EQ(textureColorAt(7, 5), kBlue);
    glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 8, 5, 1, 1, kAstc8x5, 16, blocks);
    EXPECT_EQ(textureColorAt(8, 5), kRed);
    EXPECT_TRUE(errorIs(GL_NO_ERROR));

    glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 4, 8, 2, kAstc8x5, 16, blocks);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glTexImage2D(GL_TEXTURE_2D, 0, kAstc8x5, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, blocks);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(BlockFormats, OnlyBptcAndAstcFillVolumes) {
    const SolidAstcBlock blocks[] = {kRed, kGreen};
    bindUnfilteredTexture(GL_TEXTURE_3D);
    glCompressedTexImage3D(GL_TEXTURE_3D, 0, kAstc8x5, 1, 1, 2, 0, sizeof blocks, blocks);
    std::array<Color, 2> slices;
    glGetTexImage(GL_TEXTURE_3D, 0, GL_RGBA, GL_UNSIGNED_BYTE, slices.data());
    EXPECT_EQ(slices, (std::array{kRed, kGreen}));
    glCompressedTexImage3D(GL_TEXTURE_3D, 0, GL_COMPRESSED_RGBA_BPTC_UNORM, 1, 1, 2, 0, sizeof blocks, blocks);
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
    glCompressedTexImage3D(GL_TEXTURE_3D, 0, GL_COMPRESSED_RG_RGTC2, 1, 1, 2, 0, sizeof blocks, blocks);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(BlockFormats, BptcCompressesWhatItIsGiven) {
    bindUnfilteredTexture();
    const Color colors[] = {kRed, {0, 0, 255, 77}};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGBA_BPTC_UNORM, 2, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, colors);
    EXPECT_EQ(textureColorAt(0, 0), colors[0]);
    EXPECT_EQ(textureColorAt(1, 0), colors[1]);

    std::array<float, 3> light = {1000, -2, 0.25f};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT, 1, 1, 0, GL_RGB, GL_FLOAT, light.data());
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGB, GL_FLOAT, light.data());
    EXPECT_NEAR(light[0], 1000, 30);
    EXPECT_NEAR(light[1], -2, 0.06);
    EXPECT_NEAR(light[2], 0.25, 0.008);
}

TEST_F(BlockFormats, ACopyTurnsATexelIntoABlock) {
    const SolidAstcBlock blocks[] = {kRed, kGreen};
    const GLuint words = bindUnfilteredTexture();
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32UI, 1, 2, 0, GL_RGBA_INTEGER, GL_UNSIGNED_INT, blocks);
    const GLuint other = bindUnfilteredTexture();
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_COMPRESSED_RGBA_ASTC_8x6_KHR, 16, 6);
    const GLuint astc = bindUnfilteredTexture();
    glTexStorage2D(GL_TEXTURE_2D, 1, kAstc8x5, 16, 7);
    glCopyImageSubData(words, GL_TEXTURE_2D, 0, 0, 0, 0, astc, GL_TEXTURE_2D, 0, 8, 0, 0, 1, 2, 1);
    EXPECT_EQ(textureColorAt(8, 4), kRed);
    EXPECT_EQ(textureColorAt(15, 6), kGreen);
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
    glCopyImageSubData(astc, GL_TEXTURE_2D, 0, 0, 0, 0, other, GL_TEXTURE_2D, 0, 0, 0, 0, 8, 5, 1);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(BlockFormats, PixelStorageSelectsBlocksEvenInADisplayList) {
    const SolidAstcBlock blocks[] = {{}, {}, {}, kRed, {}, kGreen};
    bindUnfilteredTexture();
    for (const auto& [name, value] : {std::pair{GL_UNPACK_COMPRESSED_BLOCK_WIDTH, 8},
                                      {GL_UNPACK_COMPRESSED_BLOCK_HEIGHT, 5},
                                      {GL_UNPACK_COMPRESSED_BLOCK_SIZE, 16},
                                      {GL_UNPACK_ROW_LENGTH, 15},
                                      {GL_UNPACK_SKIP_PIXELS, 8},
                                      {GL_UNPACK_SKIP_ROWS, 5}})
        glPixelStorei(name, value);
    glNewList(1, GL_COMPILE);
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, kAstc8x5, 8, 10, 0, 32, blocks);
    glEndList();
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, kAstc8x5, 8, 5, 0, 16, blocks);
    EXPECT_EQ(textureColorAt(0, 0), kRed);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, 4);
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, kAstc8x5, 8, 5, 0, 16, blocks);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glCallList(1);
    EXPECT_EQ(textureColorAt(0, 5), kGreen);

    glPixelStorei(GL_PACK_COMPRESSED_BLOCK_WIDTH, 8);
    glPixelStorei(GL_PACK_COMPRESSED_BLOCK_SIZE, 16);
    glPixelStorei(GL_PACK_ROW_LENGTH, 16);
    std::array<SolidAstcBlock, 3> packed;
    glGetCompressedTexImage(GL_TEXTURE_2D, 0, packed.data());
    EXPECT_EQ(packed, (std::array<SolidAstcBlock, 3>{kRed, kBlack, kGreen}));
    const GLint texture = getInteger(GL_TEXTURE_BINDING_2D);
    glGetCompressedTextureImage(texture, 0, sizeof packed - 1, packed.data());
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

using FormatQueries = CoreTest;

TEST_F(FormatQueries, AnswerForTheFormatAndTheTarget) {
    const struct {
        GLenum target, format, name;
        GLint64 answer;
    } rows[] = {
        {GL_TEXTURE_2D, GL_RGBA8, GL_INTERNALFORMAT_SUPPORTED, GL_TRUE},
        {GL_TEXTURE_2D, GL_BLEND, GL_INTERNALFORMAT_SUPPORTED, GL_FALSE},
        {GL_TEXTURE_2D, GL_RGB10_A2, GL_INTERNALFORMAT_ALPHA_SIZE, 2},
        {GL_TEXTURE_2D, GL_DEPTH32F_STENCIL8, GL_INTERNALFORMAT_DEPTH_TYPE, GL_FLOAT},
        {GL_TEXTURE_3D, GL_DEPTH32F_STENCIL8, GL_MAX_WIDTH, 0},
        {GL_TEXTURE_3D, GL_R8, GL_MAX_COMBINED_DIMENSIONS, GLint64{1} << 33},
        {GL_TEXTURE_2D, kAstc8x5, GL_TEXTURE_COMPRESSED_BLOCK_HEIGHT, 5},
        {GL_TEXTURE_2D, kAstc8x5, GL_FRAMEBUFFER_RENDERABLE, GL_NONE},
        {GL_TEXTURE_2D, GL_RG16F, GL_VIEW_COMPATIBILITY_CLASS, GL_VIEW_CLASS_32_BITS},
        {GL_TEXTURE_2D, GL_RG16F, GL_IMAGE_COMPATIBILITY_CLASS, GL_IMAGE_CLASS_2_X_16},
        {GL_TEXTURE_2D, GL_RGB8, GL_SHADER_IMAGE_LOAD, GL_NONE},
        {GL_TEXTURE_BUFFER, GL_R32UI, GL_SHADER_IMAGE_ATOMIC, GL_FULL_SUPPORT},
        {GL_TEXTURE_2D, GL_R32UI, GL_FILTER, GL_NONE},
        {GL_RENDERBUFFER, GL_SRGB8_ALPHA8, GL_SRGB_WRITE, GL_FULL_SUPPORT},
        {GL_RENDERBUFFER, GL_RGBA8, GL_SAMPLES, getInteger(GL_MAX_SAMPLES)},
        {GL_TEXTURE_2D, GL_RGBA8, GL_NUM_SAMPLE_COUNTS, 0},
        {GL_TEXTURE_2D, GL_RGBA8, GL_SAMPLES, -1},
    };
    for (const auto& row : rows)
        EXPECT_EQ(formatParameter(row.target, row.format, row.name), row.answer) << "row " << &row - rows;
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
    formatParameter(GL_TEXTURE_2D, GL_BLEND, GL_BLEND);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
}

using EsFormats = EsTest;

TEST_F(EsFormats, SignedAndWideTargetsReadBackWhole) {
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    const auto clearedTo = [](GLenum format, float red, GLenum type) {
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, bindUnfilteredTexture(), 0);
        glTexStorage2D(GL_TEXTURE_2D, 1, format, 1, 1);
        glClearBufferfv(GL_COLOR, 0, std::array<float, 4>{red}.data());
        uint64_t pixel = 0;
        glReadPixels(0, 0, 1, 1, GL_RGBA, type, &pixel);
        return pixel;
    };
    EXPECT_EQ(clearedTo(GL_R8_SNORM, -1, GL_BYTE), 0x7f000081u);
    EXPECT_EQ(clearedTo(GL_RG16_SNORM, -1, GL_SHORT), 0x7fff000000008001u);
    EXPECT_EQ(clearedTo(GL_R16, 0.25f, GL_UNSIGNED_SHORT), 0xffff000000004000u);
}

TEST_F(EsFormats, TexelsAndBlocksDoNotMix) {
    const SolidAstcBlock block;
    glTexImage2D(GL_TEXTURE_2D, 0, kAstc8x5, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &block);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, kAstc8x5, 1, 1, 0, sizeof block, &block);
    glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, sizeof block, &block);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(EsFormats, AStencilTextureTakesIndices) {
    const uint8_t index = 0x5a;
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_STENCIL_ATTACHMENT, GL_TEXTURE_2D, bindUnfilteredTexture(), 0);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_STENCIL_INDEX8, 1, 1, 0, GL_STENCIL_INDEX, GL_UNSIGNED_BYTE, &index);
    uint8_t read = 0;
    glReadPixels(0, 0, 1, 1, GL_STENCIL_INDEX, GL_UNSIGNED_BYTE, &read);
    EXPECT_EQ(read, index);
}

}  // namespace
}  // namespace tessera::test
