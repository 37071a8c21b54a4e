// OES_EGL_image_external: an EGLImage behind a target and a sampler type of its own.
#include <EGL/egl.h>

#include "api/harness.h"

namespace tessera::test {
namespace {

constexpr GLenum kExternal = 0x8D65, kExternalBinding = 0x8D67;

class ExternalTexture : public EsTest {
protected:
    // The unit has a red plane beside the external texture, which is green.
    ExternalTexture() {
        const uintptr_t source = newPlane(kGreen);
        EGLImage image = eglCreateImage(context.eglDisplay(), context.eglContext(), EGL_GL_TEXTURE_2D,
                                        reinterpret_cast<EGLClientBuffer>(source), nullptr);
        newPlane(kRed);
        glGenTextures(1, &texture);
        glBindTexture(kExternal, texture);
        reinterpret_cast<void (*)(GLenum, void*)>(eglGetProcAddress("glEGLImageTargetTexture2DOES"))(kExternal, image);
        eglDestroyImage(context.eglDisplay(), image);
    }

    static GLuint newPlane(Color color) {
        GLuint plane = 0;
        glGenTextures(1, &plane);
        glBindTexture(GL_TEXTURE_2D, plane);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &color);
        return plane;
    }

    GLuint texture = 0;
};

TEST_F(ExternalTexture, IsSampledFromItsOwnBinding) {
    EXPECT_EQ(getInteger(kExternalBinding), GLint(texture));
    useProgram("attribute vec4 position; void main() { gl_Position = position; }",
               R"(#extension GL_OES_EGL_image_external : require
                  uniform samplerExternalOES image;
                  void main() { gl_FragColor = texture2D(image, vec2(0.5)); })");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kGreen));
    glBindTexture(kExternal, 0);
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kBlack));
}

TEST_F(ExternalTexture, IsIncompleteUnderASamplerThatRepeats) {
    useProgram("#version 300 es\nin vec4 position; void main() { gl_Position = position; }", R"(#version 300 es
        #extension GL_OES_EGL_image_external_essl3 : require
        uniform samplerExternalOES image;
        out lowp vec4 color;
        void main() { color = texture(image, vec2(textureSize(image, 0))); })");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kGreen));
    GLuint sampler = 0;
    glGenSamplers(1, &sampler);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glBindSampler(0, sampler);
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kBlack));
}

TEST_F(ExternalTexture, TakesNoTexelsMipmapsOrOtherWrapping) {
    glTexImage2D(kExternal, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
    glGenerateMipmap(kExternal);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
    glTexParameteri(kExternal, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
    glTexParameteri(kExternal, GL_TEXTURE_BASE_LEVEL, 1);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

}  // namespace
}  // namespace tessera::test
