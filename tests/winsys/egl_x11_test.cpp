// EGL's windows and pixmaps.
#include <memory>

#include "api/process.h"
#include "winsys/clear.h"
#include "winsys/egl_fixture.h"
#include "winsys/x_server.h"

namespace tessera::test {
namespace {

class EglX11 : public EglTest {
protected:
    void SetUp() override { open(EGL_PLATFORM_X11_KHR, server->display()); }

    EGLSurface createWindowSurface(const EglList& wanted = {}, const EglList& attributes = {}) {
        EGLConfig config = choose(wanted);
        window = server->createWindow(attribute(config, EGL_NATIVE_VISUAL_ID));
        return eglCreateWindowSurface(display, config, window, attributes);
    }

    std::unique_ptr<XServer> server = std::make_unique<XServer>();
    Window window = 0;
};

TEST_F(EglX11, ASwapShowsThePictureTheRightWayUp) {
    for (const EGLint samples : {0, 4}) {
        EGLSurface surface = createWindowSurface({EGL_SAMPLES, samples});
        drawTo(surface);
        drawCornerMark();
        glFinish();
        EXPECT_EQ(server->shownAt(window, 0, 0), kBlack);
        ASSERT_TRUE(eglSwapBuffers(display, surface));
        EXPECT_EQ(server->shownAt(window, 0, kSize - 1), kRed);
        EXPECT_EQ(server->shownAt(window, 0, 0), kBlue);
        EXPECT_TRUE(pixelIs(0, 0, kRed));
    }
}

TEST_F(EglX11, ASwapReturnsBeforeItsFrameIsDrawn) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto swapAnEndlessFrame = [&] {
        open(EGL_PLATFORM_X11_KHR, EGL_DEFAULT_DISPLAY);  // whose connection is the driver's own, and there at once
        EGLConfig config = choose({});
        window = server->createWindow(attribute(config, EGL_NATIVE_VISUAL_ID));
        XSync(server->display(), False);
        drawTo(eglCreateWindowSurface(display, config, window, nullptr));
        useFragmentBody("color = vec4(0); while (number == 0) color += place.x;");
        drawRectangle();
        std::_Exit(eglSwapBuffers(display, eglGetCurrentSurface(EGL_DRAW)) ? EXIT_SUCCESS : EXIT_FAILURE);
    };
    setenv("TESSERA_THREADS", "2", 1), setenv("TESSERA_TIMEOUT", "0", 1);
    EXPECT_EXIT(swapAnEndlessFrame(), testing::ExitedWithCode(EXIT_SUCCESS), "");
    unsetenv("TESSERA_THREADS"), unsetenv("TESSERA_TIMEOUT");
}

TEST_F(EglX11, EveryFrameIsThereForXlibEvenWhileTheServerIsGrabbed) {
    EGLSurface surface = createWindowSurface();
    drawTo(surface);
    for (int frame = 0; frame < 200; ++frame) {
        if (frame == 190) XGrabServer(server->display());
        const Color color = frame % 2 != 0 ? kRed : kBlue;
        clearTo(color);
        ASSERT_TRUE(eglSwapBuffers(display, surface));
        ASSERT_EQ(server->shownAt(window, 0, 0), color) << frame;
    }
    XUngrabServer(server->display());
}

TEST_F(EglX11, Rgb565AndDeepDepthAreThereForProgramsThatAsk) {
    EXPECT_EQ(attribute(choose({}), EGL_RED_SIZE), 8);
    EGLSurface surface = createWindowSurface({EGL_CONFIG_CAVEAT, EGL_SLOW_CONFIG, EGL_DEPTH_SIZE, 32});
    drawTo(surface);
    EXPECT_EQ(getInteger(GL_GREEN_BITS), 6);
    EXPECT_EQ(getInteger(GL_DEPTH_BITS), 32);
    drawCornerMark();
    ASSERT_TRUE(eglSwapBuffers(display, surface));
    EXPECT_EQ(server->shownAt(window, 0, kSize - 1), kRed);
    EXPECT_EQ(server->shownAt(window, 0, 0), kBlue);
}

TEST_F(EglX11, AContextMayBeReleasedWithoutAFlush) {
    EGLSurface surface = createWindowSurface({}, {EGL_RENDER_BUFFER, EGL_SINGLE_BUFFER});
    EGLContext context = createContext({EGL_CONTEXT_RELEASE_BEHAVIOR_KHR, EGL_CONTEXT_RELEASE_BEHAVIOR_NONE_KHR});
    ASSERT_TRUE(eglMakeCurrent(display, surface, surface, context));
    EXPECT_EQ(getInteger(GL_CONTEXT_RELEASE_BEHAVIOR), GL_NONE);
    clearTo(kBlue);
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    EXPECT_EQ(server->shownAt(window, 0, 0), kBlack);
}

TEST_F(EglX11, AContextMayKeepItsErrorsToItself) {
    ASSERT_TRUE(eglMakeCurrent(display, nullptr, nullptr, createContext({EGL_CONTEXT_OPENGL_NO_ERROR_KHR, EGL_TRUE})));
    EXPECT_EQ(getInteger(GL_CONTEXT_FLAGS), GL_CONTEXT_FLAG_NO_ERROR_BIT);
    glLineWidth(-1);
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
    EXPECT_TRUE(failsWith(
        EGL_BAD_MATCH, createContext({EGL_CONTEXT_OPENGL_NO_ERROR_KHR, EGL_TRUE, EGL_CONTEXT_OPENGL_DEBUG, EGL_TRUE})));
}

TEST_F(EglX11, ASingleBufferedWindowIsShownAtAFlush) {
    drawTo(createWindowSurface({}, {EGL_RENDER_BUFFER, EGL_SINGLE_BUFFER}));
    for (const Color color : {kGreen, kRed}) {
        clearTo(color);
        glFlush();
        EXPECT_EQ(server->shownAt(window, 5, 5), color);
    }
}

TEST_F(EglX11, TheSurfaceFollowsTheWindowsSize) {
    EGLSurface surface = createWindowSurface();
    drawTo(surface);
    XResizeWindow(server->display(), window, 101, 75);
    EGLint width = 0;
    EXPECT_TRUE(eglQuerySurface(display, surface, EGL_WIDTH, &width));
    EXPECT_EQ(width, 101);
    clearTo(kGreen);
    eglSwapBuffers(display, surface);
    EXPECT_EQ(server->shownAt(window, 100, 74), kGreen);
}

TEST_F(EglX11, TheBackBufferHoldsTheLastFrameUntilAResize) {
    const auto swapWithDamage =
        reinterpret_cast<PFNEGLSWAPBUFFERSWITHDAMAGEKHRPROC>(eglGetProcAddress("eglSwapBuffersWithDamageKHR"));
    EGLSurface surface = createWindowSurface();
    EGLint age = -1;
    EXPECT_TRUE(failsWith(EGL_BAD_SURFACE, eglQuerySurface(display, surface, EGL_BUFFER_AGE_EXT, &age)));
    drawTo(surface);
    EXPECT_EQ(query(surface, EGL_BUFFER_AGE_EXT), 0);
    clearTo(kBlue);
    eglSwapBuffers(display, surface);
    EXPECT_EQ(query(surface, EGL_BUFFER_AGE_EXT), 1);

    drawCornerMark();
    EGLint corner[] = {0, 0, 1, 1};
    EXPECT_TRUE(failsWith(EGL_BAD_PARAMETER, swapWithDamage(display, surface, corner, -1)));
    EXPECT_TRUE(failsWith(EGL_BAD_PARAMETER, swapWithDamage(display, surface, nullptr, 1)));
    ASSERT_TRUE(swapWithDamage(display, surface, corner, 1));
    EXPECT_EQ(server->shownAt(window, 0, kSize - 1), kRed);
    XResizeWindow(server->display(), window, 101, 75);
    EXPECT_EQ(query(surface, EGL_BUFFER_AGE_EXT), 0);
}

TEST_F(EglX11, GlAndXDrawIntoOnePixmap) {
    Pixmap pixmap = server->createPixmap(kGreen);
    drawTo(eglCreatePlatformPixmapSurface(display, choose({EGL_SURFACE_TYPE, EGL_PIXMAP_BIT}), &pixmap, nullptr));
    EXPECT_TRUE(allPixelsAre(kGreen));
    drawCornerMark();
    eglWaitClient();
    EXPECT_EQ(server->shownAt(pixmap, 0, kSize - 1), kRed);
    server->fill(pixmap, kWhite);
    eglWaitNative(EGL_CORE_NATIVE_ENGINE);
    EXPECT_TRUE(allPixelsAre(kWhite));
}

TEST_F(EglX11, ASurfaceIsCopiedToAPixmap) {
    EGLSurface surface = createWindowSurface();
    drawTo(surface);
    clearTo(kGreen);
    const Pixmap pixmap = server->createPixmap(kRed);
    ASSERT_TRUE(eglCopyBuffers(display, surface, pixmap));
    EXPECT_EQ(server->shownAt(pixmap, 9, 9), kGreen);
}

TEST_F(EglX11, BadNativeHandlesAreEglErrorsAndNotXErrors) {
    ASSERT_NE(createWindowSurface(), EGL_NO_SURFACE);
    EXPECT_TRUE(failsWith(EGL_BAD_ALLOC, eglCreateWindowSurface(display, choose({}), window, nullptr)));
    EXPECT_TRUE(failsWith(EGL_BAD_NATIVE_WINDOW, eglCreateWindowSurface(display, choose({}), window + 1000, nullptr)));
    EXPECT_TRUE(failsWith(EGL_BAD_NATIVE_PIXMAP, eglCreatePixmapSurface(display, choose({}), window, nullptr)));
}

TEST_F(EglX11, TheWindowAndTheConnectionMayGoFirst) {
    EGLSurface surface = createWindowSurface();
    drawTo(surface);
    XDestroyWindow(server->display(), window);
    eglSwapBuffers(display, surface);
    server.reset();
    eglSwapBuffers(display, surface);
    EXPECT_TRUE(eglDestroySurface(display, surface));
}

}  // namespace
}  // namespace tessera::test
