#include "winsys/platform/x11/platform.h"

#include "winsys/platform/x11/presenter.h"

namespace tessera::x11 {
namespace {

class ScreenPlatform final : public winsys::Platform {
public:
    ScreenPlatform(std::shared_ptr<Connection> connection, Binding binding, int screen)
        : connection_(std::move(connection)), binding_(binding), screen_(screen) {}

    std::vector<winsys::NativeVisual> visuals() const override {
        std::vector<winsys::NativeVisual> visuals;
        for (const Visual& visual : connection_->visuals(screen_)) {
            visuals.push_back({.id = static_cast<EGLint>(visual.id),
                               .type = XCB_VISUAL_CLASS_TRUE_COLOR,
                               .surfaceTypes = EGL_WINDOW_BIT | EGL_PIXMAP_BIT,
                               .depth = visual.depth,
                               .hasAlpha = visual.hasAlpha()});
        }
        return visuals;
    }

    bool isClosed() const override { return !connection_->handle(); }

    // It is the address of an identifier, which has 64 bits in Xlib and 32 in XCB.
    uintptr_t handleOf(const void* native) const override {
        if (!native) return 0;
        return binding_ == Binding::Xcb ? *static_cast<const uint32_t*>(native)
                                        : *static_cast<const uintptr_t*>(native);
    }

    std::unique_ptr<winsys::Target> createTarget(EGLint type, uintptr_t handle, const winsys::Config&) override {
        const NativeDrawable drawable = find(type, handle);
        winsys::require(drawable.visual.has_value(), EGL_BAD_MATCH,
                        "{:#x} is not TrueColor with 16 or 32 bits to a pixel", handle);
        return createPresenter(connection_, drawable);
    }

    int pixmapDepth(uintptr_t handle) const override {
        const NativeDrawable pixmap = find(EGL_PIXMAP_BIT, handle);
        return pixmap.visual ? pixmap.visual->depth : -1;
    }

private:
    NativeDrawable find(EGLint type, uintptr_t id) const {
        const bool isWindow = type == EGL_WINDOW_BIT;
        const auto drawable = id <= UINT32_MAX ? connection_->describe(id) : std::nullopt;
        winsys::require(drawable && drawable->isWindow == isWindow, winsys::badNativeError(type), "{:#x} is not a {}",
                        id, isWindow ? "window" : "pixmap");
        return *drawable;
    }

    std::shared_ptr<Connection> connection_;
    Binding binding_;
    int screen_;
};

std::shared_ptr<Connection> connectionTo(Binding binding, void* display) {
    if (!display) return Connection::openDefault();
    if (binding == Binding::Xlib) return Connection::ofDisplay(display);
    return xcb() ? std::make_shared<Connection>(static_cast<xcb_connection_t*>(display), 0, false) : nullptr;
}

}  // namespace

std::shared_ptr<winsys::Platform> openPlatform(Binding binding, void* display, int screen) {
    const std::shared_ptr<Connection> connection = connectionTo(binding, display);
    if (!connection) return nullptr;
    if (screen < 0) screen = connection->defaultScreen();
    winsys::require(!connection->visuals(screen).empty(), EGL_NOT_INITIALIZED,
                    "screen {} has no TrueColor visual of 16 or 32 bits", screen);
    return std::make_shared<ScreenPlatform>(connection, binding, screen);
}

}  // namespace tessera::x11
