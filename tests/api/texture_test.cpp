// Texture and sampler objects: their images, completeness, parameters and copies.
#include <array>
#include <climits>
#include <functional>

#include "api/harness.h"

namespace tessera::test {
namespace {

using Textures = CoreTest;
using LegacyTextures = CompatibilityTest;
using EsTextures = EsTest;

GLuint bindNewTexture(GLenum target) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(target, texture);
    return texture;
}

void fill(GLenum target, GLint level, GLsizei size, Color color, GLint format = GL_RGBA8) {
    const std::vector<Color> texels(static_cast<size_t>(size * size), color);
    glTexImage2D(target, level, format, size, size, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
}

GLint levelParameter(GLenum target, GLint level, GLenum name) {
    GLint value = -1;
    glGetTexLevelParameteriv(target, level, name, &value);
    return value;
}

std::vector<Color> texelsOf(GLuint texture, GLint level, size_t count) {
    std::vector<Color> texels(count);
    glGetTextureImage(texture, level, GL_RGBA, GL_UNSIGNED_BYTE, static_cast<GLsizei>(count * sizeof(Color)),
                      texels.data());
    return texels;
}

// The colour of an expression that reads the sampler `s` on unit 0.
Color sample(const std::string& samplerType, const std::string& expression, const std::string& version = "330") {
    useProgram("#version " + version + "\nin vec4 position; void main() { gl_Position = position; }",
               "#version " + version + "\nuniform highp " + samplerType +
                   " s; out highp vec4 color; void main() { color = vec4(" + expression + "); }");
    drawRectangle();
    return colorAt(0, 0);
}

Color sampleLevel(int level) {
    return sample("sampler2D", "textureLod(s, vec2(0.5), " + std::to_string(level) + ".0)");
}

TEST_F(Textures, CompletenessFollowsLevelsAndFilters) {
    bindNewTexture(GL_TEXTURE_2D);
    fill(GL_TEXTURE_2D, 0, 4, kRed);
    fill(GL_TEXTURE_2D, 1, 2, kGreen);
    EXPECT_EQ(sampleLevel(0), kBlack);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 1);
    EXPECT_EQ(sampleLevel(5), kGreen);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 9);
    fill(GL_TEXTURE_2D, 2, 1, kBlue, GL_RGB8);
    EXPECT_EQ(sampleLevel(2), kBlack);
    fill(GL_TEXTURE_2D, 2, 1, kBlue);
    EXPECT_EQ(sampleLevel(2), kBlue);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 1);
    EXPECT_EQ(sampleLevel(0), kGreen);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, INT_MAX);
    EXPECT_EQ(sampleLevel(0), kBlack);
}

TEST_F(Textures, ASamplerObjectOverridesTheTexturesFilter) {
    bindNewTexture(GL_TEXTURE_2D);
    fill(GL_TEXTURE_2D, 0, 4, kRed);
    GLuint sampler = 0;
    glGenSamplers(1, &sampler);
    glBindSampler(0, sampler);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    EXPECT_EQ(sampleLevel(0), kRed);
    glDeleteSamplers(1, &sampler);
    EXPECT_EQ(sampleLevel(0), kBlack);
}

TEST_F(Textures, CubeFacesKeepTheirTexelsWhileOthersChangeSize) {
    const GLuint cube = bindNewTexture(GL_TEXTURE_CUBE_MAP);
    glTexParameteri(GL_TEXTURE_CUBE_MAP, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    const std::vector<Color> faces = {kRed, kGreen, kBlue, kWhite, {1, 2, 3}, {4, 5, 6}};
    for (GLenum face = 0; face < 6; ++face)
        fill(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, face % 2 == 0 ? 1 : 2, faces[face]);
    EXPECT_EQ(sample("samplerCube", "texture(s, vec3(0, 1, 0))"), kBlack);
    for (GLenum face = 1; face < 6; face += 2) fill(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, 1, faces[face]);
    EXPECT_EQ(sample("samplerCube", "texture(s, vec3(0, 1, 0))"), kBlue);
    EXPECT_EQ(texelsOf(cube, 0, 6), faces);
}

TEST_F(Textures, DrawsSeeTheTexelsOfTheirTime) {
    bindNewTexture(GL_TEXTURE_2D);
    fill(GL_TEXTURE_2D, 0, 1, kRed);
    sampleLevel(0);
    drawRectangle(-1, -1, 0, 1);
    fill(GL_TEXTURE_2D, 0, 1, kGreen);
    drawRectangle(0, -1, 1, 1);
    EXPECT_TRUE(pixelIs(0, 0, kRed));
    EXPECT_TRUE(pixelIs(kSize - 1, 0, kGreen));
}

TEST_F(Textures, ASharingContextSeesANewImageAndOutlivesItsName) {
    const GLuint texture = bindNewTexture(GL_TEXTURE_2D);
    fill(GL_TEXTURE_2D, 0, 1, kRed);
    EXPECT_EQ(sampleLevel(0), kRed);
    const Context other(Api::Core, {.share = &context});
    glBindTexture(GL_TEXTURE_2D, texture);
    fill(GL_TEXTURE_2D, 0, 1, kGreen, GL_RGB8);
    glDeleteTextures(1, &texture);
    glFinish();
    context.makeCurrent();
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kGreen));
}

TEST_F(Textures, MipmapsAverageEachLayerOfAnArray) {
    const GLuint texture = bindNewTexture(GL_TEXTURE_1D_ARRAY);
    const std::array<Color, 4> texels = {Color{200, 0, 0}, kBlack, Color{0, 100, 0}, Color{0, 50, 0}};
    glTexImage2D(GL_TEXTURE_1D_ARRAY, 0, GL_RGBA8, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    glGenerateMipmap(GL_TEXTURE_1D_ARRAY);
    EXPECT_EQ(levelParameter(GL_TEXTURE_1D_ARRAY, 1, GL_TEXTURE_HEIGHT), 2);
    EXPECT_EQ(texelsOf(texture, 1, 2), (std::vector<Color>{{100, 0, 0}, {0, 75, 0}}));
    EXPECT_EQ(sample("sampler1DArray", "texelFetch(s, ivec2(0, 1), 1)"), (Color{0, 75, 0}));
}

TEST_F(Textures, ImmutableStorageClampsItsLevels) {
    const GLuint texture = bindNewTexture(GL_TEXTURE_2D);
    glTexStorage2D(GL_TEXTURE_2D, 2, GL_RGBA8, 8, 8);
    glClearTexImage(texture, 1, GL_RGBA, GL_UNSIGNED_BYTE, &kBlue);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 7);
    EXPECT_EQ(sampleLevel(0), kBlue);
    fill(GL_TEXTURE_2D, 0, 8, kRed);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(Textures, CompressedBlocksSurviveAndCopyAsTexels) {
    using Block = std::array<uint32_t, 2>;
    constexpr Block kRedBlock = {0xf800, 0}, kBlueBlock = {0x001f, 0};
    const GLuint compressed = bindNewTexture(GL_TEXTURE_2D);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, 6, 1);
    glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 4, 1, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, sizeof(Block),
                              kRedBlock.data());
    const GLuint plain = bindNewTexture(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RG32UI, 1, 1, 0, GL_RG_INTEGER, GL_UNSIGNED_INT, kBlueBlock.data());
    glCopyImageSubData(plain, GL_TEXTURE_2D, 0, 0, 0, 0, compressed, GL_TEXTURE_2D, 0, 4, 0, 0, 1, 1, 1);

    EXPECT_EQ(texelsOf(compressed, 0, 6), (std::vector{kRed, kRed, kRed, kRed, kBlue, kBlue}));
    std::array<Block, 2> blocks = {};
    glGetCompressedTextureImage(compressed, 0, sizeof blocks, blocks.data());
    EXPECT_EQ(blocks, (std::array{kRedBlock, kBlueBlock}));
}

TEST_F(Textures, ABufferTextureFollowsItsBuffersStorage) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_TEXTURE_BUFFER, buffer);
    bindNewTexture(GL_TEXTURE_BUFFER);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA8, buffer);
    for (const Color color : {kRed, kGreen}) {
        const std::array texels = {kBlue, color};
        glBufferData(GL_TEXTURE_BUFFER, sizeof texels, texels.data(), GL_STATIC_DRAW);
        EXPECT_EQ(sample("samplerBuffer", "texelFetch(s, 1)"), color);
    }
}

TEST_F(Textures, ProxiesAnswerWithoutErrors) {
    const auto widthFor = [](GLsizei size) {
        glTexImage3D(GL_PROXY_TEXTURE_3D, 0, GL_RGBA16, size, size, size, 0, GL_RGBA, GL_FLOAT, nullptr);
        return levelParameter(GL_PROXY_TEXTURE_3D, 0, GL_TEXTURE_WIDTH);
    };
    EXPECT_EQ(widthFor(256), 256);
    EXPECT_EQ(widthFor(2048), 0);
    EXPECT_EQ(widthFor(INT_MAX), 0);
}

TEST_F(Textures, BadArgumentsGetTheirErrors) {
    const GLuint texture = bindNewTexture(GL_TEXTURE_2D);
    fill(GL_TEXTURE_2D, 0, 4, kRed);
    const auto subImage = [](GLint level, GLint x, GLsizei width) {
        return [=] { glTexSubImage2D(GL_TEXTURE_2D, level, x, 0, width, 1, GL_RGBA, GL_UNSIGNED_BYTE, &kRed); };
    };
    const std::pair<GLenum, std::function<void()>> kCases[] = {
        {GL_INVALID_OPERATION, [&] { glBindTexture(GL_TEXTURE_3D, texture); }},
        {GL_INVALID_OPERATION, [] { glBindTexture(GL_TEXTURE_2D, 1234); }},
        {GL_INVALID_ENUM, [] { fill(GL_TEXTURE_CUBE_MAP, 0, 1, kRed); }},
        {GL_INVALID_VALUE, [] { fill(GL_TEXTURE_2D, 15, 1, kRed); }},
        {GL_INVALID_VALUE, [] { fill(GL_TEXTURE_2D, 14, 2, kRed); }},
        {GL_INVALID_VALUE, [] { fill(GL_TEXTURE_RECTANGLE, 1, 1, kRed); }},
        {GL_INVALID_VALUE, [] { fill(GL_TEXTURE_2D, 0, 1, kRed, GL_LUMINANCE8); }},
        {GL_OUT_OF_MEMORY,
         [] { glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA32F, 16384, 16384, 9, 0, GL_RGBA, GL_FLOAT, nullptr); }},
        {GL_INVALID_OPERATION, subImage(1, 0, 1)},
        {GL_INVALID_VALUE, subImage(0, -1, 1)},
        {GL_INVALID_VALUE, subImage(0, INT_MAX, INT_MAX)},
        {GL_INVALID_OPERATION, [] { glTexStorage2D(GL_TEXTURE_2D, 4, GL_RGBA8, 4, 4); }},
        {GL_INVALID_ENUM, [] { glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA, 4, 4); }},
        {GL_INVALID_ENUM, [] { glTexParameteri(GL_TEXTURE_RECTANGLE, GL_TEXTURE_WRAP_S, GL_REPEAT); }},
        {GL_INVALID_ENUM, [] { glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP); }},
        {GL_INVALID_ENUM, [] { glTexParameteri(GL_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_MIN_LOD, 0); }},
        {GL_INVALID_ENUM, [] { glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, 1); }},
        {GL_INVALID_VALUE,
         [] { glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RED_RGTC1, 5, 4, 0, 8, nullptr); }},
        {GL_INVALID_OPERATION, [] { glGenerateMipmap(GL_TEXTURE_CUBE_MAP); }},
    };
    for (const auto& test : kCases) {
        test.second();
        EXPECT_TRUE(errorIs(test.first)) << "case " << &test - kCases;
        EXPECT_EQ(levelParameter(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH), 4) << "case " << &test - kCases;
    }
}

TEST_F(LegacyTextures, DepthModeComesBeforeTheSwizzle) {
    const float depth = 0.2f;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT32F, 1, 1, 0, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    EXPECT_EQ(sampleLevel(0), (Color{51, 51, 51}));
    glTexParameteri(GL_TEXTURE_2D, GL_DEPTH_TEXTURE_MODE, GL_ALPHA);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_G, GL_ALPHA);
    EXPECT_EQ(sampleLevel(0), (Color{0, 51, 0, 51}));
}

TEST_F(LegacyTextures, BorderColorQueriesClampFloatsAsFragmentsDo) {
    std::array<float, 4> color = {2, -1, 0.5f, 1};
    glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, color.data());
    glGetTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, color.data());
    EXPECT_EQ(color, (std::array{1.f, 0.f, 0.5f, 1.f}));
    const std::array<GLint, 4> integers = {INT_MAX, -1, 0, 7};
    std::array<GLint, 4> queried = {};
    glTexParameterIiv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, integers.data());
    glGetTexParameterIiv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, queried.data());
    EXPECT_EQ(queried, integers);
}

TEST_F(LegacyTextures, ABorderSurroundsTheTexels) {
    const std::array texels = {kRed, kGreen, kBlue, kWhite};
    glTexImage1D(GL_TEXTURE_1D, 0, GL_RGBA, 4, 1, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    glTexParameteri(GL_TEXTURE_1D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    EXPECT_EQ(levelParameter(GL_TEXTURE_1D, 0, GL_TEXTURE_WIDTH), 4);
    EXPECT_EQ(sample("sampler1D", "texelFetch(s, 0, 0)"), kGreen);
    glTexSubImage1D(GL_TEXTURE_1D, 0, -1, 2, GL_RGBA, GL_UNSIGNED_BYTE, &texels[2]);
    EXPECT_EQ(sample("sampler1D", "texelFetch(s, 0, 0)"), kWhite);
}

TEST_F(LegacyTextures, ClampingReachesBorderTexelsAndRepeatingDoesNot) {
    // Red to the left and right, blue above and below, around green.
    std::array<Color, 16> texels, readBack;
    for (size_t i = 0; i < texels.size(); ++i) texels[i] = i < 4 || i >= 12 ? kBlue : i % 4 % 3 == 0 ? kRed : kGreen;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 4, 4, 1, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    glGenerateMipmap(GL_TEXTURE_2D);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, readBack.data());
    EXPECT_EQ(readBack, texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
    EXPECT_EQ(sample("sampler2D", "textureLod(s, vec2(-1, 0.5), 0.0)"), kRed);
    EXPECT_EQ(sample("sampler2D", "textureLod(s, vec2(2, 0.5), 1.0)"), kRed);
    EXPECT_EQ(sample("sampler2D", "textureLod(s, vec2(0.25, 0), 0.0)"), kGreen);
    EXPECT_EQ(sample("sampler2D", "texelFetch(s, textureSize(s, 0) - 1, 0)"), kGreen);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP);
    EXPECT_EQ(sample("sampler2D", "round(2.0 * textureLod(s, vec2(0.5, 7), 0.0))"), (Color{0, 255, 255}));
    glTexSubImage2D(GL_TEXTURE_2D, 0, -1, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &kWhite);
    EXPECT_EQ(sample("sampler2D", "textureLod(s, vec2(-1, 0.25), 0.0)"), kWhite);
}

TEST_F(LegacyTextures, AutomaticMipmapsFollowCopiesFromTheFramebuffer) {
    glTexParameteri(GL_TEXTURE_2D, GL_GENERATE_MIPMAP, GL_TRUE);
    glClearColor(0, 1, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 0, 0, 8, 4, 0);
    EXPECT_EQ(sampleLevel(3), kGreen);
}

TEST_F(EsTextures, SizedDepthIsIncompleteWhenFiltered) {
    const GLushort depth = 0xffff;
    const auto sampleAs = [&](GLint format) {
        glTexImage2D(GL_TEXTURE_2D, 0, format, 1, 1, 0, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, &depth);
        return sample("sampler2D", "texture(s, vec2(0))", "300 es");
    };
    EXPECT_EQ(sampleAs(GL_DEPTH_COMPONENT), kWhite);
    EXPECT_EQ(sampleAs(GL_DEPTH_COMPONENT16), kBlack);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    EXPECT_EQ(sampleAs(GL_DEPTH_COMPONENT16), kRed);
}

TEST_F(EsTextures, CopiesNeedMatchingComponents) {
    const std::pair<GLenum, GLenum> kCases[] = {
        {GL_LUMINANCE_ALPHA, GL_NO_ERROR},  {GL_RG8, GL_NO_ERROR},
        {GL_RGBA4, GL_INVALID_OPERATION},   {GL_SRGB8_ALPHA8, GL_INVALID_OPERATION},
        {GL_RGBA8UI, GL_INVALID_OPERATION}, {GL_DEPTH_COMPONENT24, GL_INVALID_OPERATION},
    };
    for (const auto& [format, error] : kCases) {
        glCopyTexImage2D(GL_TEXTURE_2D, 0, format, 0, 0, 4, 4, 0);
        EXPECT_TRUE(errorIs(error)) << std::hex << format;
    }
}

}  // namespace
}  // namespace tessera::test
