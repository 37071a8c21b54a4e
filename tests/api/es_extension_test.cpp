// The extensions of OpenGL ES that are more than other names for its own commands.
#include <EGL/egl.h>

#include <array>

#include "api/harness.h"

namespace tessera::test {
namespace {

constexpr GLenum kHalfFloatOes = 0x8d61, kGpuDisjoint = 0x8fbb, kBufferObject = 0x9151;
constexpr const char* kEsVertex = "attribute vec4 position; void main() { gl_Position = position; }";

template <class Function>
Function* esFunction(const char* name) {
    return reinterpret_cast<Function*>(eglGetProcAddress(name));
}

void useEs100(const std::string& extension, const std::string& fragment) {
    useProgram(kEsVertex, "#extension " + extension + " : require\nprecision mediump float;" + fragment);
}

void bindNewTexture() {
    glBindTexture(GL_TEXTURE_2D, 1);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
}

Color sampled(GLenum internalFormat, GLenum format, GLenum type, uint32_t texel) {
    bindNewTexture();
    glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(internalFormat), 1, 1, 0, format, type, &texel);
    useProgram(kEsVertex, "uniform sampler2D image; void main() { gl_FragColor = texture2D(image, vec2(0)); }");
    drawRectangle();
    return colorAt(0, 0);
}

using EsExtensions = EsTest;

TEST_F(EsExtensions, ReadBackBgraDepthAndStencil) {
    glClearColor(1, 0, 0, 1);
    glClearDepthf(1);
    glClearStencil(0x5a);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    const auto read = [](GLenum format, GLenum type) {
        uint32_t pixel = 0;
        glReadPixels(0, 0, 1, 1, format, type, &pixel);
        return pixel;
    };
    EXPECT_EQ(read(GL_BGRA, GL_UNSIGNED_BYTE), 0xffff0000);
    EXPECT_EQ(read(GL_BGRA, GL_UNSIGNED_SHORT_4_4_4_4_REV), 0xff00u);
    EXPECT_EQ(read(GL_BGRA, GL_UNSIGNED_SHORT_1_5_5_5_REV), 0xfc00u);
    EXPECT_EQ(read(GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT), 0xffffu);
    EXPECT_EQ(read(GL_DEPTH_COMPONENT, GL_UNSIGNED_INT_24_8) >> 8, 0xffffffu);
    EXPECT_EQ(read(GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8), 0xffffff5a);
    EXPECT_EQ(read(GL_STENCIL_INDEX, GL_UNSIGNED_BYTE), 0x5au);
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
    read(GL_DEPTH_COMPONENT, GL_BYTE);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(EsExtensions, TakeMoreTextureFormats) {
    EXPECT_EQ(sampled(GL_RG, GL_RG, GL_UNSIGNED_BYTE, 0xff00), kGreen);
    EXPECT_EQ(sampled(GL_RED, GL_RED, kHalfFloatOes, 0x3c00), kRed);
    EXPECT_EQ(sampled(GL_RGBA, GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV, 0xfff00000), kBlue);
    for (const GLenum format : {GL_RGB, GL_RGB10, GL_RGB8, GL_RGB565})
        EXPECT_EQ(sampled(format, GL_RGB, GL_UNSIGNED_INT_2_10_10_10_REV, 0x3ff), kRed);
    EXPECT_EQ(sampled(GL_LUMINANCE8, GL_LUMINANCE, GL_UNSIGNED_BYTE, 0xff), kWhite);
}

TEST_F(EsExtensions, BlendWithASecondColour) {
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC1_COLOR, GL_ZERO);
    useEs100("GL_EXT_blend_func_extended",
             "void main() { gl_FragColor = vec4(1); gl_SecondaryFragColorEXT = vec4(0, 1, 0, 1); }");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kGreen));
    useProgram("#version 300 es\nin vec4 position; void main() { gl_Position = position; }",
               "#version 300 es\n#extension GL_EXT_blend_func_extended : require\n"
               "layout(location = 0) out lowp vec4 a; layout(location = 0, index = 1) out lowp vec4 b;"
               "void main() { a = vec4(1); b = vec4(0, 0, 1, 1); }");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kBlue));
}

TEST_F(EsExtensions, ChooseALevelInAFragmentShader) {
    bindNewTexture();
    const std::array<Color, 4> red = {kRed, kRed, kRed, kRed};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, red.data());
    glTexImage2D(GL_TEXTURE_2D, 1, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &kGreen);
    for (const std::string call :
         {"texture2DLodEXT(image, vec2(0), 1.)", "texture2DGradEXT(image, vec2(0), vec2(1), vec2(1))"}) {
        useEs100("GL_EXT_shader_texture_lod", "uniform sampler2D image; void main() { gl_FragColor = " + call + "; }");
        drawRectangle();
        EXPECT_TRUE(allPixelsAre(kGreen));
    }
}

TEST_F(EsExtensions, InterpolateWithoutPerspective) {
    const std::string header = "#version 300 es\n#extension GL_NV_shader_noperspective_interpolation : require\n";
    useProgram(header +
                   "in vec4 position; noperspective out float x;"
                   "void main() { x = position.x; gl_Position = position * (2. + position.x); }",
               header +
                   "precision highp float; noperspective in float x; out vec4 color;"
                   "void main() { color = vec4(abs(x - (gl_FragCoord.x / 32. - 1.)) < 1e-4); }");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kWhite));
}

TEST_F(EsExtensions, ClampDepthAndTakeHalfFloatVertices) {
    useProgram(kEsVertex, "void main() { gl_FragColor = vec4(1); }");
    const uint16_t corners[] = {0xbc00, 0xbc00, 0x4400, 0x4400, 0xbc00, 0x4400, 0xbc00, 0x4400, 0x4400};
    glVertexAttribPointer(0, 3, kHalfFloatOes, GL_FALSE, 0, corners);
    glEnableVertexAttribArray(0);
    glEnable(GL_DEPTH_CLAMP);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    EXPECT_TRUE(allPixelsAre(kWhite));
}

TEST_F(EsExtensions, TimeCommands) {
    GLuint queries[2];
    GLuint64 times[2] = {};
    glGenQueries(2, queries);
    for (const GLuint query : queries) esFunction<decltype(glQueryCounter)>("glQueryCounterEXT")(query, GL_TIMESTAMP);
    for (int i = 0; i < 2; ++i)
        esFunction<decltype(glGetQueryObjectui64v)>("glGetQueryObjectui64vEXT")(queries[i], GL_QUERY_RESULT, &times[i]);
    EXPECT_TRUE(times[0] > 0 && times[1] >= times[0]);
    EXPECT_EQ(getInteger(kGpuDisjoint), 0);
}

TEST_F(EsExtensions, LabelObjectsAndDiscardBuffers) {
    const auto label = esFunction<decltype(glObjectLabel)>("glLabelObjectEXT");
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    label(kBufferObject, 1, 0, "mesh");
    char name[8] = {};
    esFunction<decltype(glGetObjectLabel)>("glGetObjectLabelEXT")(kBufferObject, 1, sizeof name, nullptr, name);
    EXPECT_STREQ(name, "mesh");
    label(kBufferObject, 2, 0, "none");
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));

    const auto discard = esFunction<decltype(glInvalidateFramebuffer)>("glDiscardFramebufferEXT");
    const GLenum depth = GL_DEPTH;
    discard(GL_FRAMEBUFFER, 1, &depth);
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
    discard(GL_READ_FRAMEBUFFER, 1, &depth);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
}

}  // namespace
}  // namespace tessera::test
