// EGL's windows on Wayland.
#include <wayland-egl.h>
#include <xdg-shell.h>

#include <string_view>
#include <xdg-shell.inc>

#include "wayland/weston.h"
#include "winsys/clear.h"
#include "winsys/egl_fixture.h"

namespace tessera::test {
namespace {

constexpr int kLast = kSize - 1;

void fillSquare(int x, int y, int side, Color color) {
    glEnable(GL_SCISSOR_TEST);
    glScissor(x, y, side, side);
    clearTo(color);
    glDisable(GL_SCISSOR_TEST);
}

class EglWayland : public EglTest {
protected:
    struct Window {
        wl_surface* surface = nullptr;
        wl_egl_window* native = nullptr;
        EGLSurface egl = EGL_NO_SURFACE;
    };

    void SetUp() override {
        static constexpr wl_registry_listener kBind = {
            [](void* data, wl_registry* registry, uint32_t name, const char* interface, uint32_t version) {
                auto& self = *static_cast<EglWayland*>(data);
                const auto bind = [&]<class Global>(Global*& global, const wl_interface& wanted) {
                    if (std::string_view(interface) != wanted.name) return;
                    const uint32_t known = &wanted == &wl_compositor_interface ? std::min(version, 5u) : 1;
                    global = self.own(static_cast<Global*>(wl_registry_bind(registry, name, &wanted, known)));
                };
                bind(self.compositor, wl_compositor_interface);
                bind(self.subcompositor, wl_subcompositor_interface);
                bind(self.shell, xdg_wm_base_interface);
            },
            [](void*, wl_registry*, uint32_t) {}};
        connection = weston.connect();
        wl_registry_add_listener(own(wl_display_get_registry(connection)), &kBind, this);
        wl_display_roundtrip(connection);
        open(EGL_PLATFORM_WAYLAND_KHR, connection);
    }

    // The last surface is still current when the connection closes.
    void TearDown() override {
        eglTerminate(display);
        for (wl_egl_window* native : natives) wl_egl_window_destroy(native);
        for (void* proxy : proxies) wl_proxy_destroy(static_cast<wl_proxy*>(proxy));
        if (connection) wl_display_disconnect(connection);
        EglTest::TearDown();
    }

    template <class Proxy>
    Proxy* own(Proxy* proxy) {
        proxies.push_back(proxy);
        return proxy;
    }

    // It is made current. Without a role it is hidden.
    Window createHiddenWindow(const EglList& wanted = {}, int side = kSize) {
        Window window = {own(wl_compositor_create_surface(compositor))};
        window.native = natives.emplace_back(wl_egl_window_create(window.surface, side, side));
        window.egl = eglCreatePlatformWindowSurface(display, choose(wanted), window.native, nullptr);
        drawTo(window.egl);
        EXPECT_TRUE(std::string_view(reinterpret_cast<const char*>(glGetString(GL_RENDERER))).starts_with("Tessera"));
        return window;
    }

    Window createWindow(const EglList& wanted = {}) {
        static constexpr xdg_surface_listener kAcknowledge = {
            [](void*, xdg_surface* role, uint32_t serial) { xdg_surface_ack_configure(role, serial); }};
        const Window window = createHiddenWindow(wanted);
        xdg_surface* role = own(xdg_wm_base_get_xdg_surface(shell, window.surface));
        xdg_surface_add_listener(role, &kAcknowledge, nullptr);
        xdg_toplevel_set_fullscreen(own(xdg_surface_get_toplevel(role)), nullptr);
        wl_surface_commit(window.surface);
        // Weston configures a window when it is next idle, which may be after its first answer.
        for (int trip = 0; trip < 2; ++trip) wl_display_roundtrip(connection);
        return window;
    }

    // In the top left corner of a blue window.
    Window createChild(const EglList& wanted, int side) {
        const Window parent = createWindow();
        clearTo(kBlue);
        const Window child = createHiddenWindow(wanted, side);
        wl_subsurface_set_desync(own(wl_subcompositor_get_subsurface(subcompositor, child.surface, parent.surface)));
        EGLContext context = eglGetCurrentContext();
        drawTo(parent.egl);
        swap(parent);
        eglMakeCurrent(display, child.egl, child.egl, context);
        return child;
    }

    void swap(const Window& window) const { EXPECT_TRUE(eglSwapBuffers(display, window.egl)); }

    Screenshot shown() const {
        EXPECT_GE(wl_display_roundtrip(connection), 0);
        return weston.screenshot();
    }

    static std::pair<int, int> attachedSize(const Window& window) {
        std::pair<int, int> size;
        wl_egl_window_get_attached_size(window.native, &size.first, &size.second);
        return size;
    }

    Weston weston;
    wl_display* connection = nullptr;
    wl_compositor* compositor = nullptr;
    wl_subcompositor* subcompositor = nullptr;
    xdg_wm_base* shell = nullptr;
    std::vector<void*> proxies;
    std::vector<wl_egl_window*> natives;
};

TEST_F(EglWayland, ASwapShowsThePictureTheRightWayUp) {
    for (const EglList& wanted : {EglList{}, {EGL_SAMPLES, 4}, {EGL_CONFIG_CAVEAT, EGL_SLOW_CONFIG}}) {
        const Window window = createWindow(wanted);
        drawCornerMark();
        swap(window);
        const Screenshot screen = shown();
        EXPECT_EQ(screen.at(0, kLast), kRed);
        EXPECT_EQ(screen.at(0, 0), kBlue);
        clearTo(kGreen);
        swap(window);
    }
}

TEST_F(EglWayland, OnlyAConfigWithAlphaIsTranslucent) {
    for (const EGLint alphaBits : {0, 8}) {
        const Window child = createChild({EGL_ALPHA_SIZE, alphaBits}, 8);
        clearTo({0, 0, 0, 0});
        swap(child);
        EXPECT_EQ(shown().at(4, 4), alphaBits == 0 ? kBlack : kBlue);
    }
}

TEST_F(EglWayland, AResizeAppliesToTheFirstFrameThatIsNotYetDrawnTo) {
    const Window child = createChild({}, 8);
    clearTo(kRed);
    wl_egl_window_resize(child.native, 20, 10, 0, 0);
    glViewport(0, 0, 20, 10);
    swap(child);
    EXPECT_EQ(attachedSize(child), std::pair(8, 8));
    EXPECT_EQ(shown().at(7, 7), kRed);

    glViewport(0, 0, 1, 1);
    wl_egl_window_resize(child.native, 30, 12, 0, 0);
    clearTo(kGreen);
    swap(child);
    EXPECT_EQ(attachedSize(child), std::pair(30, 12));
    EXPECT_EQ(query(child.egl, EGL_WIDTH), 30);
    const Screenshot screen = shown();
    EXPECT_EQ(screen.at(29, 11), kGreen);
    EXPECT_EQ(screen.at(30, 11), kBlue);
}

TEST_F(EglWayland, AnOffsetMovesTheWindowOnce) {
    const Window child = createChild({}, 8);
    swap(child);
    wl_egl_window_resize(child.native, 4, 4, 10, 20);
    for (int frame = 0; frame < 2; ++frame) {
        clearTo(kRed);
        swap(child);
    }
    const Screenshot screen = shown();
    EXPECT_EQ(screen.at(10, 20), kRed);
    EXPECT_EQ(screen.at(9, 19), kBlue);
}

TEST_F(EglWayland, DamageAddsUpInEveryBuffer) {
    const auto swapWithDamage =
        reinterpret_cast<PFNEGLSWAPBUFFERSWITHDAMAGEKHRPROC>(eglGetProcAddress("eglSwapBuffersWithDamageKHR"));
    const Window window = createWindow();
    EXPECT_EQ(query(window.egl, EGL_BUFFER_AGE_EXT), 0);
    clearTo(kBlue);
    swap(window);
    for (int x = 0; x < kSize; x += 8) {
        EXPECT_EQ(query(window.egl, EGL_BUFFER_AGE_EXT), 1);
        fillSquare(x, x / 2, 4, kRed);
        EGLint damage[] = {x, x / 2, 4, 4, INT32_MAX, -5, INT32_MAX, 9, 3, 3, -2, 0};
        ASSERT_TRUE(swapWithDamage(display, window.egl, damage, 3));
    }
    const Screenshot screen = shown();
    for (int x = 0; x < kSize; x += 4) EXPECT_EQ(screen.at(x, kLast - x / 2), x % 8 == 0 ? kRed : kBlue) << x;
    wl_egl_window_resize(window.native, 9, 9, 0, 0);
    EXPECT_EQ(query(window.egl, EGL_BUFFER_AGE_EXT), 0);
}

TEST_F(EglWayland, AHiddenWindowSwapsAtAnyIntervalAndRunsNoListenerOfTheProgram) {
    static constexpr wl_callback_listener kNote = {
        [](void* wasCalled, wl_callback*, uint32_t) { *static_cast<bool*>(wasCalled) = true; }};
    bool wasCalled = false;
    wl_callback_add_listener(own(wl_display_sync(connection)), &kNote, &wasCalled);
    const Window window = createHiddenWindow();
    for (int frame = 0; frame < 100; ++frame) {
        eglSwapInterval(display, frame < 3 ? 1 : 0);
        swap(window);
    }
    EXPECT_FALSE(wasCalled);
    wl_display_roundtrip(connection);
    EXPECT_TRUE(wasCalled);
}

TEST_F(EglWayland, TheCompositorMayGo) {
    const Window window = createWindow();
    swap(window);
    weston.kill();
    // A swap may still find the compositor's last events.
    for (int frame = 0; frame < 10; ++frame) eglSwapBuffers(display, window.egl);
    EXPECT_TRUE(failsWith(EGL_BAD_NATIVE_WINDOW, eglSwapBuffers(display, window.egl)));
    clearTo(kGreen);
    EXPECT_TRUE(allPixelsAre(kGreen));
    EXPECT_TRUE(eglDestroySurface(display, window.egl));
    EXPECT_TRUE(
        failsWith(EGL_BAD_NATIVE_WINDOW, eglCreatePlatformWindowSurface(display, choose({}), window.native, nullptr)));
    eglTerminate(display);
    EXPECT_TRUE(failsWith(EGL_NOT_INITIALIZED, eglInitialize(display, nullptr, nullptr)));
}

TEST_F(EglWayland, AWindowHasOneSurfaceAndMayGoFirst) {
    const Window window = createHiddenWindow();
    const auto create = [&](void* native) {
        return eglCreateWindowSurface(display, choose({}), reinterpret_cast<EGLNativeWindowType>(native), nullptr);
    };
    EXPECT_TRUE(failsWith(EGL_BAD_ALLOC, create(window.native)));
    EXPECT_TRUE(failsWith(EGL_BAD_NATIVE_WINDOW, create(nullptr)));
    EXPECT_TRUE(failsWith(EGL_BAD_NATIVE_WINDOW, create(window.surface)));
    EXPECT_TRUE(failsWith(EGL_BAD_PARAMETER, eglCreatePlatformPixmapSurface(display, choose({}), nullptr, nullptr)));

    eglDestroySurface(display, window.egl);
    EGLSurface second = create(window.native);
    drawTo(second);
    EXPECT_TRUE(eglSwapBuffers(display, second));
    wl_egl_window_destroy(natives.back());
    natives.pop_back();
    EXPECT_TRUE(failsWith(EGL_BAD_NATIVE_WINDOW, eglSwapBuffers(display, second)));
}

TEST_F(EglWayland, ADisplayIsRecognisedWithoutItsPlatform) {
    unsetenv("EGL_PLATFORM");
    EXPECT_EQ(eglGetDisplay(reinterpret_cast<EGLNativeDisplayType>(connection)), display);
    EXPECT_TRUE(failsWith(EGL_BAD_PARAMETER, eglGetPlatformDisplay(EGL_PLATFORM_WAYLAND_KHR, compositor, nullptr)));
    open(EGL_PLATFORM_WAYLAND_KHR, EGL_DEFAULT_DISPLAY);
    EXPECT_NE(choose({EGL_SURFACE_TYPE, EGL_WINDOW_BIT}), nullptr);
    EXPECT_EQ(choose({EGL_SURFACE_TYPE, EGL_PIXMAP_BIT}), nullptr);
}

}  // namespace
}  // namespace tessera::test
