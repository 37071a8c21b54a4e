// GLX: configs, drawables, contexts and fonts.
#include <algorithm>
#include <thread>

#include "winsys/clear.h"
#include "winsys/x_server.h"
// These need Xlib's types.
#include <GL/glx.h>
#include <X11/Xproto.h>
// And this needs those of the protocol.
#include <GL/glxproto.h>

namespace tessera::test {
namespace {

template <class Function>
Function glxExtension(const char* name) {
    return reinterpret_cast<Function>(glXGetProcAddress(reinterpret_cast<const GLubyte*>(name)));
}

std::vector<int> ended(std::vector<int> list) {
    list.push_back(None);
    return list;
}

class Glx : public testing::Test {
protected:
    void TearDown() override {
        glXMakeCurrent(display, None, nullptr);
        for (GLXContext context : contexts) glXDestroyContext(display, context);
    }

    // The best match, or null.
    GLXFBConfig choose(const std::vector<int>& wanted = {GLX_DOUBLEBUFFER, True}) const {
        int count = 0;
        GLXFBConfig* configs = glXChooseFBConfig(display, 0, ended(wanted).data(), &count);
        GLXFBConfig best = count > 0 ? configs[0] : nullptr;
        XFree(configs);
        return best;
    }
    int attribute(GLXFBConfig config, int name) const {
        int value = -1;
        EXPECT_EQ(glXGetFBConfigAttrib(display, config, name, &value), Success);
        return value;
    }
    unsigned query(GLXDrawable drawable, int name) const {
        unsigned value = 0;
        glXQueryDrawable(display, drawable, name, &value);
        return value;
    }
    Window createWindow(GLXFBConfig config) const { return server.createWindow(attribute(config, GLX_VISUAL_ID)); }
    GLXContext createContext(GLXFBConfig config, const std::vector<int>& attributes = {}) {
        const auto create = glxExtension<PFNGLXCREATECONTEXTATTRIBSARBPROC>("glXCreateContextAttribsARB");
        GLXContext context = create(display, config, nullptr, True, ended(attributes).data());
        if (context) contexts.push_back(context);
        return context;
    }
    // Makes a new context current.
    void drawTo(GLXDrawable drawable, GLXFBConfig config) {
        EXPECT_TRUE(glXMakeContextCurrent(display, drawable, drawable, createContext(config)));
        requireTessera(glGetString(GL_RENDERER));
    }
    Window drawToNewWindow(const std::vector<int>& wanted = {GLX_DOUBLEBUFFER, True}) {
        const Window window = createWindow(choose(wanted));
        drawTo(window, choose(wanted));
        return window;
    }
    int glxError(int code) const {
        int firstError = 0, firstEvent = 0;
        glXQueryExtension(display, &firstError, &firstEvent);
        return firstError + code;
    }

    XServer server;
    Display* display = server.display();
    std::vector<GLXContext> contexts;
};

TEST_F(Glx, AChosenVisualHasWhatWasAskedFor) {
    int wanted[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_DEPTH_SIZE, 1, GLX_STENCIL_SIZE, 1, GLX_ACCUM_RED_SIZE, 1, None};
    XVisualInfo* visual = glXChooseVisual(display, 0, wanted);
    ASSERT_NE(visual, nullptr);
    contexts.push_back(glXCreateContext(display, visual, nullptr, True));
    ASSERT_TRUE(glXMakeCurrent(display, server.createWindow(visual->visualid), contexts.back()));
    requireTessera(glGetString(GL_RENDERER));
    const std::pair<int, GLenum> pairs[] = {{GLX_DOUBLEBUFFER, GL_DOUBLEBUFFER},
                                            {GLX_DEPTH_SIZE, GL_DEPTH_BITS},
                                            {GLX_STENCIL_SIZE, GL_STENCIL_BITS},
                                            {GLX_ACCUM_RED_SIZE, GL_ACCUM_RED_BITS}};
    for (const auto& [glxName, glName] : pairs) {
        int value = 0;
        EXPECT_EQ(glXGetConfig(display, visual, glxName, &value), Success);
        EXPECT_GT(value, 0);
        EXPECT_EQ(getInteger(glName), value);
    }
    XFree(visual);
    int indexed[] = {GLX_DOUBLEBUFFER, None};
    EXPECT_EQ(glXChooseVisual(display, 0, indexed), nullptr);
}

TEST_F(Glx, ChoosingSortsAsTheSpecificationSays) {
    for (const int name : {GLX_ALPHA_SIZE, GLX_DOUBLEBUFFER, GLX_DEPTH_SIZE, GLX_SAMPLES, GLX_ACCUM_RED_SIZE}) {
        EXPECT_EQ(attribute(choose({}), name), 0);
    }
    EXPECT_EQ(attribute(choose({GLX_DEPTH_SIZE, 1}), GLX_DEPTH_SIZE), 24);
    EXPECT_TRUE(attribute(choose({GLX_FRAMEBUFFER_SRGB_CAPABLE_ARB, True}), GLX_FRAMEBUFFER_SRGB_CAPABLE_ARB));
    EXPECT_EQ(choose({GLX_FBCONFIG_ID, attribute(choose(), GLX_FBCONFIG_ID), GLX_STEREO, True}), choose());
    EXPECT_EQ(choose({GLX_STEREO, True}), nullptr);
}

TEST_F(Glx, ASwapShowsThePictureAndMakesItTheFrontBuffer) {
    const Window window = createWindow(choose());
    const GLXWindow drawable = glXCreateWindow(display, choose(), window, nullptr);
    drawTo(drawable, choose());
    drawCornerMark();
    glXSwapBuffers(display, drawable);
    EXPECT_EQ(server.shownAt(window, 0, kSize - 1), kRed);
    EXPECT_EQ(server.shownAt(window, kSize - 1, 0), kBlue);

    clearTo(kGreen);
    glReadBuffer(GL_FRONT);
    EXPECT_TRUE(pixelIs(0, 0, kRed));
    glXSwapBuffers(display, drawable);
    EXPECT_TRUE(allPixelsAre(kGreen));
    glXDestroyWindow(display, drawable);
}

TEST_F(Glx, DrawingToTheFrontIsShownAtAFlushAndOnRelease) {
    const Window window = drawToNewWindow();
    glDrawBuffer(GL_FRONT);
    clearTo(kGreen);
    glFlush();
    EXPECT_EQ(server.shownAt(window, 1, 1), kGreen);
    clearTo(kRed);
    glXMakeCurrent(display, None, nullptr);
    EXPECT_EQ(server.shownAt(window, 1, 1), kRed);
}

TEST_F(Glx, AWindowIsSwappedWithNoContextCurrent) {
    const Window window = drawToNewWindow({GLX_DOUBLEBUFFER, True, GLX_SAMPLES, 4});
    clearTo(kGreen);
    glXMakeCurrent(display, None, nullptr);
    glXSwapBuffers(display, window);
    EXPECT_EQ(server.shownAt(window, 1, 1), kGreen);
}

TEST_F(Glx, TheFirstFrameAfterAResizeHasTheNewSize) {
    const Window window = drawToNewWindow();
    glXSwapBuffers(display, window);
    XResizeWindow(display, window, 333, 201);
    glViewport(0, 0, 333, 201);
    drawCornerMark();
    glXSwapBuffers(display, window);
    EXPECT_EQ(server.shownAt(window, 0, 200), kRed);
    EXPECT_EQ(server.shownAt(window, 332, 0), kBlue);
    EXPECT_EQ(query(window, GLX_WIDTH), 333u);
}

TEST_F(Glx, OneDrawableIsReadWhileAnotherIsDrawn) {
    const GLXPbuffer pbuffer =
        glXCreatePbuffer(display, choose({}), ended({GLX_PBUFFER_WIDTH, kSize, GLX_PBUFFER_HEIGHT, kSize}).data());
    const Pixmap pixmap = server.createPixmap(kRed);
    const GLXPixmap drawable = glXCreatePixmap(display, choose({}), pixmap, nullptr);
    drawTo(pbuffer, choose({}));
    clearTo(kGreen);
    ASSERT_TRUE(glXMakeContextCurrent(display, drawable, pbuffer, glXGetCurrentContext()));
    glCopyPixels(0, 0, 1, 1, GL_COLOR);
    glXWaitGL();
    EXPECT_EQ(server.shownAt(pixmap, 0, kSize - 1), kGreen);
    EXPECT_EQ(server.shownAt(pixmap, 0, 0), kRed);
    glXDestroyPixmap(display, drawable);
    glXDestroyPbuffer(display, pbuffer);
}

TEST_F(Glx, ProfilesAreMadeAndMayHaveNoDrawable) {
    ASSERT_TRUE(glXMakeCurrent(
        display, None, createContext(choose(), {GLX_CONTEXT_MAJOR_VERSION_ARB, 3, GLX_CONTEXT_MINOR_VERSION_ARB, 3})));
    EXPECT_EQ(getInteger(GL_CONTEXT_PROFILE_MASK), GL_CONTEXT_CORE_PROFILE_BIT);
    const auto rendererString =
        glxExtension<PFNGLXQUERYCURRENTRENDERERSTRINGMESAPROC>("glXQueryCurrentRendererStringMESA");
    EXPECT_STREQ(rendererString(GLX_RENDERER_DEVICE_ID_MESA), reinterpret_cast<const char*>(glGetString(GL_RENDERER)));

    const std::vector<int> es = {GLX_CONTEXT_MAJOR_VERSION_ARB, 2, GLX_CONTEXT_PROFILE_MASK_ARB,
                                 GLX_CONTEXT_ES2_PROFILE_BIT_EXT};
    ASSERT_TRUE(glXMakeCurrent(display, None, createContext(choose(), es)));
    EXPECT_TRUE(std::string_view(reinterpret_cast<const char*>(glGetString(GL_VERSION))).starts_with("OpenGL ES 3.2"));
}

TEST_F(Glx, MistakesReachTheErrorHandler) {
    const std::pair<std::vector<int>, int> refusals[] = {
        {{GLX_CONTEXT_MAJOR_VERSION_ARB, 4, GLX_CONTEXT_MINOR_VERSION_ARB, 7}, BadMatch},
        {{GLX_CONTEXT_MAJOR_VERSION_ARB, 1, GLX_CONTEXT_MINOR_VERSION_ARB, 9}, BadMatch},
        {{GLX_CONTEXT_PROFILE_MASK_ARB, 3}, glxError(GLXBadProfileARB)},
        {{GLX_CONTEXT_FLAGS_ARB, 1 << 20}, BadValue},
        {{GLX_RED_SIZE, 8}, BadValue},
    };
    for (const auto& [attributes, error] : refusals) {
        EXPECT_EQ(createContext(choose(), attributes), nullptr);
        EXPECT_EQ(server.takeError(), error);
    }
    EXPECT_FALSE(glXMakeCurrent(display, server.createPixmap(kRed), createContext(choose())));
    EXPECT_EQ(server.takeError(), glxError(GLXBadDrawable));

    const Window window = drawToNewWindow();
    std::thread([&] { EXPECT_FALSE(glXMakeCurrent(display, window, contexts.back())); }).join();
    EXPECT_EQ(server.takeError(), BadAccess);
}

TEST_F(Glx, ExtensionCommandsAreDispatched) {
    const Window window = drawToNewWindow();
    glxExtension<PFNGLXSWAPINTERVALEXTPROC>("glXSwapIntervalEXT")(display, window, 3);
    EXPECT_EQ(query(window, GLX_SWAP_INTERVAL_EXT), 3u);
    EXPECT_EQ(glxExtension<PFNGLXGETSWAPINTERVALMESAPROC>("glXGetSwapIntervalMESA")(), 3);

    int count = 0;
    GLXFBConfig* configs =
        glxExtension<PFNGLXCHOOSEFBCONFIGSGIXPROC>("glXChooseFBConfigSGIX")(display, 0, nullptr, &count);
    ASSERT_GT(count, 0);
    const auto create = glxExtension<PFNGLXCREATECONTEXTWITHCONFIGSGIXPROC>("glXCreateContextWithConfigSGIX");
    contexts.push_back(create(display, configs[count - 1], GLX_RGBA_TYPE, nullptr, True));
    EXPECT_TRUE(glXIsDirect(display, contexts.back()));
    XFree(configs);
}

TEST_F(Glx, CopyingAContextTakesTheMaskedState) {
    const Window window = drawToNewWindow();
    glClearDepth(0.25);
    glLineWidth(3);
    glXCopyContext(display, contexts[0], createContext(choose()), GL_LINE_BIT);
    ASSERT_TRUE(glXMakeCurrent(display, window, contexts[1]));
    EXPECT_EQ(getInteger(GL_LINE_WIDTH), 3);
    GLfloat clearDepth = 0;
    glGetFloatv(GL_DEPTH_CLEAR_VALUE, &clearDepth);
    EXPECT_EQ(clearDepth, 1);
}

TEST_F(Glx, AFontsListsDrawWhatTheServerDraws) {
    constexpr std::string_view kText = "Fg j";
    constexpr int kLeft = 3, kBaseline = 20, kRows = 32;
    const Font font = XLoadFont(display, "fixed");
    const Pixmap expected = server.createPixmap(kBlack);
    XGCValues values = {.foreground = WhitePixel(display, 0), .font = font};
    GC graphics = XCreateGC(display, expected, GCForeground | GCFont, &values);
    XDrawString(display, expected, graphics, kLeft, kBaseline, kText.data(), kText.size());
    XFreeGC(display, graphics);

    drawToNewWindow();
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 77);
    glXUseXFont(font, 0, 128, 1000);
    EXPECT_EQ(getInteger(GL_UNPACK_ROW_LENGTH), 77);
    clearTo(kBlack);
    glWindowPos2i(kLeft, kSize - kBaseline);
    glListBase(1000);
    glCallLists(kText.size(), GL_UNSIGNED_BYTE, kText.data());
    const std::vector<Color> drawn = readColors();
    EXPECT_GT(std::ranges::count(drawn, kWhite), 0);
    for (int y = 0; y < kRows; ++y) {
        for (int x = 0; x < kRows; ++x)
            ASSERT_EQ(drawn[(kSize - 1 - y) * kSize + x], server.shownAt(expected, x, y)) << x << ", " << y;
    }
}

}  // namespace
}  // namespace tessera::test
