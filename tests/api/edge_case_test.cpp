// Corners of the specifications that Khronos's suite looks into.
#include <algorithm>

#include "api/process.h"

namespace tessera::test {
namespace {

GLuint attachNewTexture(GLenum attachment, GLenum internalFormat, GLenum format, GLenum type) {
    GLuint names[2];
    glGenFramebuffers(1, &names[0]);
    glGenTextures(1, &names[1]);
    glBindFramebuffer(GL_FRAMEBUFFER, names[0]);
    glBindTexture(GL_TEXTURE_2D, names[1]);
    glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(internalFormat), kSize, kSize, 0, format, type, nullptr);
    glFramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, names[1], 0);
    return names[1];
}

using EdgeCases = CoreTest;

TEST_F(EdgeCases, TheNearestTexelAtACubesEdgeIsOfOneFace) {
    for (GLenum face = 0; face < 6; ++face) {
        const Color texel = face == 4 ? kGreen : kRed;
        glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &texel);
    }
    glTexParameteri(GL_TEXTURE_CUBE_MAP, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    useFragmentBody("color = textureLod(cube, vec3(1, real, 1), 1);", "uniform samplerCube cube;");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kGreen));
}

TEST_F(EdgeCases, OneUnitOfPolygonOffsetMovesEveryFloatDepth) {
    attachNewTexture(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT);
    useProgram(
        "#version 330\nin vec4 position; uniform float tilt;"
        "void main() { gl_Position = vec4(position.xy, dot(position.xy, vec2(0.4, tilt)), 1); }",
        "#version 330\nvoid main() {}");
    GLuint query = 0, equal = 0;
    glGenQueries(1, &query);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_POLYGON_OFFSET_FILL);
    for (float tilt = -0.5f; tilt < 0.5f && equal == 0; tilt += 0.037f) {
        glUniform1f(0, tilt);
        glPolygonOffset(0, 0);
        glDepthFunc(GL_ALWAYS);
        drawRectangle();
        glPolygonOffset(0, 1);
        glDepthFunc(GL_EQUAL);
        glBeginQuery(GL_SAMPLES_PASSED, query);
        drawRectangle();
        glEndQuery(GL_SAMPLES_PASSED);
        glGetQueryObjectuiv(query, GL_QUERY_RESULT, &equal);
    }
    EXPECT_EQ(equal, 0u);
}

TEST_F(EdgeCases, DepthAndStencilHaveOnlyTheirOwnTypes) {
    glReadPixels(0, 0, 0, 0, GL_DEPTH_STENCIL, GL_UNSIGNED_SHORT_5_6_5, nullptr);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
}

TEST_F(EdgeCases, DesktopGlslIsLenient) {
    EXPECT_NO_THROW(useFragmentBody("int, a; color = vec4(1);", "\n#undef __VERSION__\n"));
    EXPECT_NO_THROW(linkProgram(
        {{GL_VERTEX_SHADER, "#version 130\nvoid main() {}"}, {GL_FRAGMENT_SHADER, "#version 150\nvoid main() {}"}}));
}

TEST_F(EdgeCases, ATextureBarrierLetsADrawReadWhatTheLastOneWrote) {
    attachNewTexture(GL_COLOR_ATTACHMENT0, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    useFragmentBody("color = texelFetch(image, ivec2(gl_FragCoord.xy), 0) + 0.2;", "uniform sampler2D image;");
    for (int layer = 0; layer < 3; ++layer) {
        drawRectangle();
        glTextureBarrier();
    }
    EXPECT_TRUE(allPixelsAre({153, 153, 153, 153}));
}

class EsEdgeCases : public EsTest {
protected:
    static bool links(const std::string& vertex, const std::string& fragment) try {
        return linkProgram({{GL_VERTEX_SHADER, "#version 300 es\n" + vertex + "\nvoid main() {}"},
                            {GL_FRAGMENT_SHADER, "#version 300 es\n" + fragment + "\nvoid main() {}"}}) != 0;
    } catch (const std::runtime_error&) {
        return false;
    }
};

TEST_F(EsEdgeCases, OfGlsl) {
    EXPECT_TRUE(links("float image2DShadow;", ""));
    EXPECT_FALSE(links("#define JOIN(a, b) a ## b", ""));
    EXPECT_FALSE(links("#undef __VERSION__", ""));
    EXPECT_FALSE(links("uniform lowp sampler2DArrayShadow s; void f() { textureOffset(s, vec4(0), ivec2(1)); }", ""));
    EXPECT_TRUE(links("uniform B { highp float x; };", "uniform B { lowp float x; };"));
    EXPECT_FALSE(links("uniform B { lowp float x; };", "uniform B { lowp float x; } b;"));
}

TEST_F(EsEdgeCases, UnsizedFloatTexturesAreNotRenderable) {
    attachNewTexture(GL_COLOR_ATTACHMENT0, GL_RGBA, GL_RGBA, GL_FLOAT);
    EXPECT_EQ(glCheckFramebufferStatus(GL_FRAMEBUFFER), GLenum{GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT});
}

TEST_F(EsEdgeCases, MipmapsNeedASuitableFormatEvenWithoutTexels) {
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8I, 0, 0, 0, GL_RED_INTEGER, GL_BYTE, nullptr);
    glGenerateMipmap(GL_TEXTURE_2D);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

}  // namespace
}  // namespace tessera::test
