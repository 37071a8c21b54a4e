// The lookups of OpenGL 4: gathers, cube arrays, queries, stencil and buffer ranges.
#include "api/texture_lookup.h"

namespace tessera::test {
namespace {

using TextureLookups = CoreTest;

Floats4 lookUp(const std::string& sampler, const std::string& expression) {
    return evaluate("uniform " + sampler + " t; uniform ivec2 zero;", "result = vec4(" + expression + ");");
}

void wrapBothAxes(GLenum mode) {
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, static_cast<GLint>(mode));
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, static_cast<GLint>(mode));
}

TEST_F(TextureLookups, AGatherWrapsEachTexel) {
    bindNumberedTexture(GL_TEXTURE_2D, 3);
    const Floats4 border = {50, 0, 0, 0};
    glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, border.data());
    EXPECT_EQ(lookUp("sampler2D", "textureGather(t, vec2(0.3))"), (Floats4{4, 5, 2, 1}));
    const std::pair<GLenum, Floats4> corners[] = {{GL_REPEAT, {3, 1, 7, 9}},
                                                  {GL_MIRRORED_REPEAT, {1, 1, 1, 1}},
                                                  {GL_CLAMP_TO_EDGE, {1, 1, 1, 1}},
                                                  {GL_CLAMP_TO_BORDER, {50, 1, 50, 50}}};
    for (const auto& [mode, expected] : corners) {
        wrapBothAxes(mode);
        EXPECT_EQ(lookUp("sampler2D", "textureGather(t, vec2(0))"), expected) << mode;
    }
    wrapBothAxes(GL_MIRRORED_REPEAT);
    EXPECT_EQ(lookUp("sampler2D", "textureGather(t, vec2(1.3, 0.3))"), (Floats4{6, 5, 2, 3}));
}

TEST_F(TextureLookups, OffsetsReachThirtyTwoTexels) {
    bindNumberedTexture(GL_TEXTURE_2D, 64);
    filterNearest(GL_TEXTURE_2D);
    EXPECT_EQ(lookUp("sampler2D", "textureOffset(t, vec2(0.505), ivec2(-32, 31))")[0], 63 * 64 + 1);
    EXPECT_EQ(lookUp("sampler2D", "textureGatherOffset(t, vec2(0.5), zero + ivec2(-31, -31))"),
              (Floats4{65, 66, 2, 1}));
}

TEST_F(TextureLookups, AGatherOffsetOutOfRangeLeavesTheOthersRight) {
    bindNumberedTexture(GL_TEXTURE_2D, 64);
    EXPECT_EQ(lookUp("sampler2D",
                     "textureGatherOffsets(t, vec2(0.5), "
                     "ivec2[](ivec2(-31), ivec2(-9000, 7), ivec2(0x7fffffff), ivec2(-0x7fffffff)))")[0],
              1);
}

TEST_F(TextureLookups, AGatherFollowsTheSwizzle) {
    bindNumberedTexture(GL_TEXTURE_2D, 2);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_B, GL_RED);
    EXPECT_EQ(lookUp("sampler2D", "textureGather(t, vec2(0.5), 2)"), (Floats4{3, 4, 2, 1}));
    EXPECT_EQ(lookUp("sampler2D", "textureGather(t, vec2(0.5), 3)"), (Floats4{1, 1, 1, 1}));
}

TEST_F(TextureLookups, AGatherComparesEachDepth) {
    bindFreshTexture(GL_TEXTURE_2D);
    const Floats4 depths = {0.1f, 0.9f, 0.2f, 0.3f};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, 2, 2, 0, GL_DEPTH_COMPONENT, GL_FLOAT, depths.data());
    filterNearest(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    EXPECT_EQ(lookUp("sampler2DShadow", "textureGather(t, vec2(0.5), 0.25)"), (Floats4{0, 1, 1, 0}));
}

TEST_F(TextureLookups, ACubeArrayKeepsToOneCube) {
    bindNumberedTexture(GL_TEXTURE_CUBE_MAP_ARRAY, 2, 12);
    filterNearest(GL_TEXTURE_CUBE_MAP_ARRAY);
    EXPECT_EQ(lookUp("samplerCubeArray", "textureSize(t, 0), 0"), (Floats4{2, 2, 2, 0}));
    EXPECT_EQ(lookUp("samplerCubeArray", "texture(t, vec4(-0.5, 0.5, 1, 0.4))")[0], 17);
    EXPECT_EQ(lookUp("samplerCubeArray", "texture(t, vec4(-0.5, 0.5, 1, 9))")[0], 41);
    // On the edge between +z and +x of the second cube.
    glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    EXPECT_EQ(lookUp("samplerCubeArray", "textureGather(t, vec4(0.99, 0, 1, 1))"), (Floats4{44, 27, 25, 42}));
    glTexParameteri(GL_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    EXPECT_EQ(lookUp("samplerCubeArray", "texture(t, vec4(1, 0, 1, 1))")[0], 34.5f);
}

TEST_F(TextureLookups, ACubeArrayHasWholeCubes) {
    bindFreshTexture(GL_TEXTURE_CUBE_MAP_ARRAY);
    glTexStorage3D(GL_TEXTURE_CUBE_MAP_ARRAY, 1, GL_RGBA8, 2, 2, 7);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    glTexStorage3D(GL_TEXTURE_CUBE_MAP_ARRAY, 1, GL_RGBA8, 2, 4, 6);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
}

TEST_F(TextureLookups, QueriesTellTheLevels) {
    bindNumberedTexture(GL_TEXTURE_2D, 16, 1, 3);
    const std::string query = "textureQueryLod(t, gl_FragCoord.xy), textureQueryLevels(t), 0";
    EXPECT_EQ(lookUp("sampler2D", query), (Floats4{2, 4, 3, 0}));
    glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_LOD_BIAS, -2.75f);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
    EXPECT_EQ(lookUp("sampler2D", query), (Floats4{1, 1.25f, 3, 0}));
    glBindTexture(GL_TEXTURE_2D, 0);
    EXPECT_EQ(lookUp("sampler2D", "textureQueryLevels(t)")[0], 0);
}

TEST_F(TextureLookups, TheModeChoosesDepthOrStencil) {
    bindFreshTexture(GL_TEXTURE_2D);
    const uint32_t texel = 0xffffff00 | 77;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH24_STENCIL8, 1, 1, 0, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, &texel);
    EXPECT_EQ(lookUp("sampler2D", "texture(t, vec2(0))"), (Floats4{1, 0, 0, 1}));
    glTexParameteri(GL_TEXTURE_2D, GL_DEPTH_STENCIL_TEXTURE_MODE, GL_STENCIL_INDEX);
    EXPECT_EQ(lookUp("usampler2D", "texture(t, vec2(0))"), (Floats4{0, 0, 0, 1})) << "stencil cannot be filtered";
    filterNearest(GL_TEXTURE_2D);
    EXPECT_EQ(lookUp("usampler2D", "texture(t, vec2(0))"), (Floats4{77, 0, 0, 1}));
}

TEST_F(TextureLookups, AFetchAlwaysDecodesSrgb) {
    bindFreshTexture(GL_TEXTURE_2D);
    const Color grey = {128, 128, 128};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &grey);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SRGB_DECODE_EXT, GL_SKIP_DECODE_EXT);
    EXPECT_NEAR(lookUp("sampler2D", "texture(t, vec2(0))")[0], 0.502, 0.001);
    EXPECT_NEAR(lookUp("sampler2D", "texelFetch(t, zero, 0)")[0], 0.216, 0.001);
}

TEST_F(TextureLookups, ABufferTextureEndsWithItsRange) {
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferData(buffer, 64, countingFromOne<float>(16).data(), GL_STATIC_DRAW);
    bindFreshTexture(GL_TEXTURE_BUFFER);
    glTexBufferRange(GL_TEXTURE_BUFFER, GL_RGB32F, buffer, 16, 28);
    EXPECT_EQ(lookUp("samplerBuffer", "texelFetch(t, 1).rgb, textureSize(t)"), (Floats4{8, 9, 10, 2}));
    EXPECT_EQ(lookUp("samplerBuffer", "texelFetch(t, 2)"), (Floats4{0, 0, 0, 1}));
    glTexBufferRange(GL_TEXTURE_BUFFER, GL_RGB32F, buffer, 16, 49);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
}

}  // namespace
}  // namespace tessera::test
