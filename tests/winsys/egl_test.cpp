// EGL without a window system.
#include <sys/wait.h>
#include <unistd.h>

#include <string>
#include <thread>

#include "winsys/clear.h"
#include "winsys/egl_fixture.h"

namespace tessera::test {
namespace {

template <class Function>
Function extension(const char* name) {
    return reinterpret_cast<Function>(eglGetProcAddress(name));
}

std::string version() { return reinterpret_cast<const char*>(glGetString(GL_VERSION)); }

class Egl : public EglTest {
protected:
    void SetUp() override { open(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY); }

    EGLConfig rgba() const { return choose({EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_ALPHA_SIZE, 8}); }
    EGLSurface pbuffer(const EglList& attributes = {EGL_WIDTH, kSize, EGL_HEIGHT, kSize}) const {
        return eglCreatePbufferSurface(display, rgba(), attributes);
    }
    bool bind(EGLContext context, EGLSurface surface = EGL_NO_SURFACE) const {
        return eglMakeCurrent(display, surface, surface, context);
    }
};

TEST_F(Egl, TheDeviceGivesADisplayThatDraws) {
    EGLDeviceEXT device = nullptr;
    EGLint count = 0;
    ASSERT_TRUE(extension<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT")(1, &device, &count));
    ASSERT_EQ(count, 1);
    open(EGL_PLATFORM_DEVICE_EXT, device);
    EGLAttrib reported = 0;
    EXPECT_TRUE(
        extension<PFNEGLQUERYDISPLAYATTRIBEXTPROC>("eglQueryDisplayAttribEXT")(display, EGL_DEVICE_EXT, &reported));
    EXPECT_EQ(reported, reinterpret_cast<EGLAttrib>(device));
    drawTo(pbuffer());
    clearTo(kGreen);
    EXPECT_TRUE(allPixelsAre(kGreen));
}

TEST_F(Egl, EveryConfigIsConformantAndHasTheBuffersThatItClaims) {
    std::vector<EGLConfig> configs(100);
    EGLint count = 0;
    ASSERT_TRUE(eglGetConfigs(display, configs.data(), 100, &count));
    ASSERT_GT(count, 0);
    configs.resize(count);
    for (EGLConfig config : configs) {
        EXPECT_EQ(attribute(config, EGL_CONFORMANT),
                  EGL_OPENGL_BIT | EGL_OPENGL_ES_BIT | EGL_OPENGL_ES2_BIT | EGL_OPENGL_ES3_BIT);
        const bool isUnusual = attribute(config, EGL_RED_SIZE) == 5 || attribute(config, EGL_DEPTH_SIZE) == 32;
        EXPECT_EQ(attribute(config, EGL_CONFIG_CAVEAT), isUnusual ? EGL_SLOW_CONFIG : EGL_NONE);
        drawTo(eglCreatePbufferSurface(display, config, EglList{EGL_WIDTH, kSize, EGL_HEIGHT, kSize}));
        EXPECT_EQ(getInteger(GL_ALPHA_BITS), attribute(config, EGL_ALPHA_SIZE));
        EXPECT_EQ(getInteger(GL_DEPTH_BITS), attribute(config, EGL_DEPTH_SIZE));
        EXPECT_EQ(getInteger(GL_STENCIL_BITS), attribute(config, EGL_STENCIL_SIZE));
        EXPECT_EQ(getInteger(GL_SAMPLES), attribute(config, EGL_SAMPLES));
        clearTo(kBlue);
        EXPECT_TRUE(allPixelsAre(kBlue));
    }
}

TEST_F(Egl, ChoosingPrefersTheSmallestBuffersThatSuffice) {
    EGLConfig least = choose({EGL_SURFACE_TYPE, EGL_PBUFFER_BIT});
    for (const EGLint name : {EGL_ALPHA_SIZE, EGL_DEPTH_SIZE, EGL_STENCIL_SIZE, EGL_SAMPLES})
        EXPECT_EQ(attribute(least, name), 0);
    EXPECT_EQ(attribute(choose({EGL_SURFACE_TYPE, 0, EGL_DEPTH_SIZE, 1}), EGL_DEPTH_SIZE), 16);
    EXPECT_EQ(attribute(choose({EGL_SURFACE_TYPE, 0, EGL_SAMPLES, 5}), EGL_SAMPLES), 8);
    EXPECT_EQ(choose({EGL_CONFIG_ID, attribute(least, EGL_CONFIG_ID), EGL_DEPTH_SIZE, 99}), least);
    EXPECT_EQ(choose({EGL_SURFACE_TYPE, EGL_WINDOW_BIT}), nullptr);
    EXPECT_EQ(choose({EGL_SURFACE_TYPE, 0, EGL_RENDERABLE_TYPE, EGL_OPENVG_BIT}), nullptr);
}

TEST_F(Egl, AContextHasTheHighestVersionThatServesTheRequest) {
    ASSERT_TRUE(bind(createContext()));
    EXPECT_TRUE(version().starts_with("4.6"));
    EXPECT_EQ(getInteger(GL_CONTEXT_PROFILE_MASK), GL_CONTEXT_COMPATIBILITY_PROFILE_BIT);
    EXPECT_EQ(glCheckFramebufferStatus(GL_FRAMEBUFFER), GLenum{GL_FRAMEBUFFER_UNDEFINED});

    ASSERT_TRUE(bind(createContext(
        {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2, EGL_CONTEXT_OPENGL_DEBUG, EGL_TRUE})));
    EXPECT_EQ(getInteger(GL_CONTEXT_PROFILE_MASK), GL_CONTEXT_CORE_PROFILE_BIT);
    EXPECT_EQ(getInteger(GL_CONTEXT_FLAGS), GL_CONTEXT_FLAG_DEBUG_BIT);

    eglBindAPI(EGL_OPENGL_ES_API);
    ASSERT_TRUE(bind(createContext({EGL_CONTEXT_MAJOR_VERSION, 2})));
    EXPECT_TRUE(version().starts_with("OpenGL ES 3.2"));
}

TEST_F(Egl, MistakesGetTheirErrors) {
    EGLint value = 0;
    void* const stranger = &value;
    EXPECT_TRUE(failsWith(EGL_BAD_MATCH, createContext({EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 7})));
    EXPECT_TRUE(failsWith(EGL_BAD_MATCH, createContext({EGL_CONTEXT_MAJOR_VERSION, 2, EGL_CONTEXT_MINOR_VERSION, 2})));
    EXPECT_TRUE(failsWith(EGL_BAD_ATTRIBUTE, createContext({EGL_WIDTH, 1})));
    EXPECT_TRUE(failsWith(EGL_BAD_CONTEXT, createContext({}, stranger)));
    EXPECT_TRUE(failsWith(EGL_BAD_CONFIG, eglGetConfigAttrib(display, stranger, EGL_RED_SIZE, &value)));
    EXPECT_TRUE(failsWith(EGL_BAD_ATTRIBUTE, eglChooseConfig(display, EglList{EGL_RED_SIZE, -5}, nullptr, 0, &value)));
    EXPECT_TRUE(failsWith(EGL_BAD_PARAMETER, eglChooseConfig(display, nullptr, nullptr, 0, nullptr)));
    EXPECT_TRUE(failsWith(EGL_BAD_PARAMETER, pbuffer({EGL_WIDTH, -1})));
    EXPECT_TRUE(failsWith(EGL_BAD_ALLOC, pbuffer({EGL_WIDTH, 1 << 30, EGL_HEIGHT, 1 << 30})));
    EXPECT_TRUE(failsWith(EGL_BAD_NATIVE_WINDOW, eglCreateWindowSurface(display, rgba(), 1, nullptr)));
    EXPECT_TRUE(failsWith(EGL_BAD_SURFACE, bind(createContext(), stranger)));
    EXPECT_TRUE(failsWith(EGL_BAD_SURFACE, eglSwapBuffers(display, pbuffer())));
    EXPECT_TRUE(failsWith(EGL_BAD_MATCH, eglMakeCurrent(display, pbuffer(), EGL_NO_SURFACE, createContext())));
    EGLConfig withDepth = choose({EGL_SURFACE_TYPE, 0, EGL_DEPTH_SIZE, 24});
    EXPECT_TRUE(failsWith(EGL_BAD_MATCH, bind(eglCreateContext(display, withDepth, nullptr, nullptr), pbuffer())));
}

TEST_F(Egl, APbufferMayBeEmptyOrAsLargeAsPossible) {
    drawTo(pbuffer({}));
    clearTo(kRed);
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
    EGLint width = 0;
    EXPECT_TRUE(eglQuerySurface(display, pbuffer({EGL_WIDTH, 1 << 30, EGL_HEIGHT, 1, EGL_LARGEST_PBUFFER, EGL_TRUE}),
                                EGL_WIDTH, &width));
    EXPECT_EQ(width, attribute(rgba(), EGL_MAX_PBUFFER_WIDTH));
}

TEST_F(Egl, APbuffersColourBufferAnswersToBothNames) {
    drawTo(pbuffer());
    clearTo(kGreen);
    for (const GLenum buffer : {GL_FRONT, GL_BACK}) {
        glReadBuffer(buffer);
        EXPECT_TRUE(allPixelsAre(kGreen));
    }
}

TEST_F(Egl, CurrentObjectsOutliveTerminateAndLaterCallsFailCleanly) {
    EGLSurface surface = pbuffer();
    EGLContext context = drawTo(surface);
    ASSERT_TRUE(eglTerminate(display));
    clearTo(kGreen);
    EXPECT_TRUE(allPixelsAre(kGreen));
    EXPECT_TRUE(failsWith(EGL_NOT_INITIALIZED, eglDestroyContext(display, context)));
    EXPECT_TRUE(failsWith(EGL_NOT_INITIALIZED, eglSwapBuffers(display, surface)));
    EXPECT_TRUE(bind(EGL_NO_CONTEXT));
    ASSERT_TRUE(eglInitialize(display, nullptr, nullptr));
    EXPECT_TRUE(failsWith(EGL_BAD_CONTEXT, bind(context)));
}

TEST_F(Egl, AContextOrSurfaceIsCurrentOnOneThreadAtATime) {
    EGLSurface surface = pbuffer();
    EGLContext context = drawTo(surface), other = createContext();
    std::thread([&] {
        EXPECT_TRUE(failsWith(EGL_BAD_ACCESS, bind(context)));
        EXPECT_TRUE(failsWith(EGL_BAD_ACCESS, bind(other, surface)));
    }).join();
    ASSERT_TRUE(bind(EGL_NO_CONTEXT));
    // The thread ends without releasing anything.
    std::thread([&] {
        ASSERT_TRUE(bind(other, surface));
        clearTo(kGreen);
    }).join();
    ASSERT_TRUE(bind(context, surface));
    EXPECT_TRUE(allPixelsAre(kGreen));
}

TEST_F(Egl, AChildDrawsAfterFork) {
    drawTo(pbuffer({EGL_WIDTH, 512, EGL_HEIGHT, 512}));
    const auto drawsGreen = [] {
        glColor3f(0, 1, 0);
        clearTo(kRed);
        glRectf(-1, -1, 1, 1);
        return areaIs({0, 0, 512, 512}, kGreen);
    };
    ASSERT_TRUE(drawsGreen());
    const pid_t child = fork();
    if (child == 0) _exit(drawsGreen() ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

TEST_F(Egl, AFenceIsSignalled) {
    EXPECT_TRUE(failsWith(EGL_BAD_MATCH, eglCreateSync(display, EGL_SYNC_FENCE, nullptr)));
    drawTo(pbuffer());
    EGLSync fence = extension<PFNEGLCREATESYNCKHRPROC>("eglCreateSyncKHR")(display, EGL_SYNC_FENCE_KHR, nullptr);
    EXPECT_EQ(eglClientWaitSync(display, fence, 0, EGL_FOREVER), EGL_CONDITION_SATISFIED);
    EXPECT_TRUE(eglWaitSync(display, fence, 0));
    EXPECT_TRUE(eglDestroySync(display, fence));
    EXPECT_TRUE(failsWith(EGL_BAD_PARAMETER, eglDestroySync(display, fence)));
}

GLuint bindNewTexture() {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    return texture;
}

TEST_F(Egl, AnImageSharesATextureBetweenStrangers) {
    EGLContext owner = drawTo(EGL_NO_SURFACE);
    const uintptr_t texture = bindNewTexture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &kRed);
    EGLImage image =
        eglCreateImage(display, owner, EGL_GL_TEXTURE_2D, reinterpret_cast<EGLClientBuffer>(texture), nullptr);
    ASSERT_NE(image, EGL_NO_IMAGE);
    EXPECT_TRUE(failsWith(EGL_BAD_PARAMETER, eglCreateImage(display, owner, EGL_GL_TEXTURE_2D, nullptr, nullptr)));

    eglBindAPI(EGL_OPENGL_ES_API);
    ASSERT_TRUE(bind(createContext({EGL_CONTEXT_MAJOR_VERSION, 3})));
    bindNewTexture();
    extension<void (*)(GLenum, void*)>("glEGLImageTargetTexture2DOES")(GL_TEXTURE_2D, image);
    EXPECT_TRUE(eglDestroyImage(display, image));
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &kGreen);

    ASSERT_TRUE(bind(owner));
    Color texel;
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, &texel);
    EXPECT_EQ(texel, kGreen);
}

TEST_F(Egl, APbufferBecomesATexture) {
    EGLSurface surface = pbuffer(
        {EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_TEXTURE_FORMAT, EGL_TEXTURE_RGBA, EGL_TEXTURE_TARGET, EGL_TEXTURE_2D});
    drawTo(surface);
    clearTo(kGreen);
    bindNewTexture();
    ASSERT_TRUE(eglBindTexImage(display, surface, EGL_BACK_BUFFER));
    Color texel;
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, &texel);
    EXPECT_EQ(texel, kGreen);
    EXPECT_TRUE(failsWith(EGL_BAD_ACCESS, eglBindTexImage(display, surface, EGL_BACK_BUFFER)));
    EXPECT_TRUE(eglReleaseTexImage(display, surface, EGL_BACK_BUFFER));
}

TEST_F(Egl, TheDebugCallbackNamesTheCommandTheObjectAndTheCause) {
    static std::string heard;
    const auto control = extension<PFNEGLDEBUGMESSAGECONTROLKHRPROC>("eglDebugMessageControlKHR");
    const auto callback = [](EGLenum, const char* command, EGLint, EGLLabelKHR, EGLLabelKHR object,
                             const char* message) {
        heard = std::string(command) + " on " + static_cast<const char*>(object) + ": " + message;
    };
    EGLSurface surface = pbuffer();
    char label[] = "mine";
    EXPECT_EQ(extension<PFNEGLLABELOBJECTKHRPROC>("eglLabelObjectKHR")(display, EGL_OBJECT_SURFACE_KHR, surface, label),
              EGL_SUCCESS);
    EXPECT_EQ(control(callback, nullptr), EGL_SUCCESS);
    EXPECT_TRUE(failsWith(EGL_BAD_ATTRIBUTE, eglSurfaceAttrib(display, surface, EGL_WIDTH, 1)));
    control(nullptr, nullptr);
    EXPECT_EQ(heard, "eglSurfaceAttrib on mine: attribute 0x3057 cannot be set");
}

}  // namespace
}  // namespace tessera::test
