// Clamped polygon offsets, mirroring once, vertices of packed floats, and stencil references from a shader.
#include <array>

#include "api/harness.h"

namespace tessera::test {
namespace {

using PipelineModes = CompatibilityTest;

void useFragmentShader(const std::string& text) {
    useProgram("#version 430\nin vec4 position; void main() { gl_Position = position; }", "#version 430\n" + text);
}

TEST_F(PipelineModes, AClampBoundsOffsetsOfItsOwnSign) {
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_ALWAYS);
    glEnable(GL_POLYGON_OFFSET_FILL);
    constexpr float kQuarter = 1 << 21;
    const std::array<float, 3> cases[] = {{kQuarter, 0.125f, 0.625f},
                                          {kQuarter, -0.125f, 0.75f},
                                          {kQuarter, 0, 0.75f},
                                          {-kQuarter, -0.125f, 0.375f},
                                          {-kQuarter, 0.125f, 0.25f}};
    // Small triangles and clipped ones are set up by different code.
    for (const float reach : {0.1f, 1000.0f}) {
        for (const auto& [units, clamp, depth] : cases) {
            glPolygonOffsetClamp(0, units, clamp);
            drawRectangle(-reach, -reach, reach, reach);
            EXPECT_NEAR(depthAt(kSize / 2, kSize / 2), depth, 1e-6);
        }
    }
    glPolygonOffset(1, 1);
    GLfloat clamp = 1;
    glGetFloatv(GL_POLYGON_OFFSET_CLAMP, &clamp);
    EXPECT_EQ(clamp, 0);
}

TEST_F(PipelineModes, ATextureIsMirroredOnceAndThenClamped) {
    const Color texels[] = {kRed, kGreen, kBlue, kWhite};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 4, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_MIRROR_CLAMP_TO_EDGE);
    for (const std::string lookup : {"texture(image, at)",
                                     "vec4(textureGather(image, at + 0.01, 0).x,"
                                     "textureGather(image, at + 0.01, 1).x,"
                                     "textureGather(image, at + 0.01, 2).x, 1)"}) {
        useFragmentShader(
            "uniform sampler2D image; out vec4 color;"
            "void main() { vec2 at = vec2(gl_FragCoord.x / 4 - 2, 0.5); color = " +
            lookup + "; }");
        drawRectangle();
        const std::vector<Color> expected = {kWhite, kWhite, kWhite, kWhite, kWhite, kBlue,  kGreen,
                                             kRed,   kRed,   kGreen, kBlue,  kWhite, kWhite, kWhite};
        EXPECT_EQ(readColors({0, 0, 14, 1}), expected) << lookup;
    }
    glTexParameteri(GL_TEXTURE_RECTANGLE, GL_TEXTURE_WRAP_S, GL_MIRROR_CLAMP_TO_EDGE);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
}

TEST_F(PipelineModes, PackedFloatsAreThreeComponents) {
    constexpr GLenum kType = GL_UNSIGNED_INT_10F_11F_11F_REV;
    constexpr GLuint kWord = 0x3c0 | 0x410 << 11 | 0x1c0u << 22;
    useProgram(R"(#version 430
        in vec4 position; layout(location = 1) in vec4 value; out vec4 shade;
        void main() { gl_Position = position; shade = vec4(0, value == vec4(1, 2.5, 0.5, 1), 0, 1); })",
               "#version 430\nin vec4 shade; out vec4 color; void main() { color = shade; }");
    glVertexAttribP3ui(1, kType, GL_TRUE, kWord);
    drawRectangle(-1, -1, 0, 1);
    glVertexAttrib4f(1, 0, 0, 0, 0);
    const std::vector<GLuint> words(6, kWord);
    glVertexAttribPointer(1, 3, kType, GL_TRUE, 0, words.data());
    glEnableVertexAttribArray(1);
    const float corners[] = {0, -1, 1, -1, 0, 1, 1, 1};
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, corners);
    glEnableVertexAttribArray(0);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    EXPECT_TRUE(allPixelsAre(kGreen));

    glVertexAttribPointer(1, 4, kType, GL_FALSE, 0, words.data());
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glVertexAttribP4ui(1, kType, GL_FALSE, kWord);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
    glNormalP3ui(kType, kWord);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
}

TEST_F(PipelineModes, AShadersStencilReferenceIsTestedAndWritten) {
    useFragmentShader(R"(#extension GL_ARB_shader_stencil_export : require
        void main() { gl_FragStencilRefARB = 256 + int(gl_FragCoord.x); })");
    glClearStencil(2);
    glClear(GL_STENCIL_BUFFER_BIT);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_GREATER, 0, 0xff);
    glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
    drawRectangle();
    std::array<GLubyte, 8> stencil = {};
    glReadPixels(0, 0, 8, 1, GL_STENCIL_INDEX, GL_UNSIGNED_BYTE, stencil.data());
    EXPECT_EQ(stencil, (std::array<GLubyte, 8>{2, 2, 2, 3, 4, 5, 6, 7}));
}

}  // namespace
}  // namespace tessera::test
