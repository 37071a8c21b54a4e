// Objects of 2 GiB and more. Each test touches only a few of their pages, so it needs address space and not memory.
#include <array>

#include "api/process.h"

namespace tessera::test {
namespace {

class HugeObjects : public CoreTest {
protected:
    // A proxy says whether the device has the memory at all.
    void SetUp() override {
        glTexImage3D(GL_PROXY_TEXTURE_3D, 0, GL_R16, 2048, 2048, 600, 0, GL_RED, GL_FLOAT, nullptr);
        GLint width = 0;
        glGetTexLevelParameteriv(GL_PROXY_TEXTURE_3D, 0, GL_TEXTURE_WIDTH, &width);
        if (width == 0) GTEST_SKIP() << "the device has less than 5 GB";
    }

    static GLuint bindTexture(GLenum target) {
        GLuint texture = 0;
        glGenTextures(1, &texture);
        glBindTexture(target, texture);
        glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        return texture;
    }

    static void bindNewFramebuffer() {
        GLuint framebuffer = 0;
        glGenFramebuffers(1, &framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    }
};

TEST_F(HugeObjects, AVolumeIsSampledAtBothEnds) {
    bindTexture(GL_TEXTURE_3D);
    glTexImage3D(GL_TEXTURE_3D, 0, GL_R16, 1024, 1024, 1100, 0, GL_RED, GL_UNSIGNED_SHORT, nullptr);
    const auto put = [](GLint slice, uint16_t value) {
        glTexSubImage3D(GL_TEXTURE_3D, 0, 1023, 1023, slice, 1, 1, 1, GL_RED, GL_UNSIGNED_SHORT, &value);
    };
    put(0, 0x2020), put(1098, 0x4040), put(1099, 0xc0c0);
    // Neighbouring pixels read from opposite ends.
    useFragmentBody(
        "color = vec4(texelFetch(volume, ivec3(1023, 1023, int(gl_FragCoord.x) % 2 * 1099), 0).r,"
        "    texture(volume, vec3(1023.5, 1023.5, 1099) / vec3(1024, 1024, 1100)).r, 0, 1);",
        "uniform sampler3D volume;");
    drawRectangle();
    EXPECT_TRUE(pixelIs(0, 0, {0x20, 0x80}, 1));
    EXPECT_TRUE(pixelIs(1, 0, {0xc0, 0x80}, 1));
}

TEST_F(HugeObjects, TheLastPlaneOfTheLastLayerIsDrawnToAndSampled) {
    const GLuint texture = bindTexture(GL_TEXTURE_2D_ARRAY);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA32F, 1024, 1024, 280, 0, GL_RGBA, GL_FLOAT, nullptr);
    bindNewFramebuffer();
    glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0, 279);
    useFragmentBody("color = vec4(0.2, 0.4, 0.6, 0.8);");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre({51, 102, 153, 204}));
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    useFragmentBody("color = texelFetch(layers, ivec3(gl_FragCoord.xy, 279), 0);", "uniform sampler2DArray layers;");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre({51, 102, 153, 204}));
}

TEST_F(HugeObjects, OneDrawReadsVerticesFromAllOverABuffer) {
    constexpr GLsizeiptr kBytes = GLsizeiptr{4500} << 20, kStride = 12;
    constexpr std::array<GLuint, 3> kIndices = {0, 200'000'000, kBytes / kStride - 1};
    constexpr std::array<std::array<float, 3>, 3> kCorners = {{{-1, -1, 0}, {3, -1, 0}, {-1, 3, 0}}};
    std::array<GLuint, 3> names = {};
    glGenVertexArrays(1, &names[0]);
    glBindVertexArray(names[0]);
    glGenBuffers(2, &names[1]);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, names[1]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof kIndices, kIndices.data(), GL_STATIC_DRAW);
    glBindBuffer(GL_ARRAY_BUFFER, names[2]);
    glBufferData(GL_ARRAY_BUFFER, kBytes, nullptr, GL_STATIC_DRAW);
    for (size_t i = 0; i < 3; ++i) glBufferSubData(GL_ARRAY_BUFFER, kIndices[i] * kStride, kStride, kCorners[i].data());
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
    useFragmentBody("color = vec4(0, 1, 0, 1);");
    glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_INT, nullptr);
    EXPECT_TRUE(allPixelsAre(kGreen));
}

TEST_F(HugeObjects, TheLargestDepthAndStencilBufferWorksInItsFarCorner) {
    const GLint side = getInteger(GL_MAX_RENDERBUFFER_SIZE);
    GLuint renderbuffer = 0;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH24_STENCIL8, side, side);
    bindNewFramebuffer();
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_RENDERBUFFER, renderbuffer);
    glViewport(side - 8, side - 8, 8, 8);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_ALWAYS);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 7, 255);
    glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
    useFragmentBody("color = vec4(1);");
    drawRectangle(-1, -1, 1, 1, 1);
    GLuint word = 0;
    glReadPixels(side - 1, side - 1, 1, 1, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, &word);
    EXPECT_EQ(word, 0xffffff07);
}

TEST_F(HugeObjects, AProxyAgreesWithTheRealCall) {
    bindTexture(GL_TEXTURE_2D_ARRAY);
    for (const auto& [side, layers] : {std::pair{16380, 2}, {16384, 2}, {16384, 3}, {16384, 40}}) {
        std::array<GLint, 2> widths = {};
        for (size_t i = 0; const GLenum target : {GL_PROXY_TEXTURE_2D_ARRAY, GL_TEXTURE_2D_ARRAY}) {
            glTexImage3D(target, 0, GL_RGBA8, 0, 0, 0, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
            glTexImage3D(target, 0, GL_RGBA8, side, side, layers, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
            glGetTexLevelParameteriv(target, 0, GL_TEXTURE_WIDTH, &widths[i++]);
        }
        EXPECT_EQ(widths[0], widths[1]) << side << " " << layers;
        EXPECT_TRUE(errorIs(layers == 40 ? GL_OUT_OF_MEMORY : GL_NO_ERROR));
    }
}

}  // namespace
}  // namespace tessera::test
