// Windows, pixmaps and pbuffers (GLX 1.4, sections 3.3.4 to 3.3.6, 3.3.8 and 3.3.10).
#include <algorithm>
#include <climits>

#include "winsys/glx/commands.h"

namespace tessera::glx {
namespace {

std::shared_ptr<winsys::Surface> surfaceIfMade(Drawable& drawable) {
    const std::lock_guard lock(drawable.surfaceMutex);
    return drawable.surface;
}

using Kind = Drawable::Kind;

std::optional<x11::NativeDrawable> describe(const DisplayState& state, XID id) {
    return id <= UINT32_MAX ? state.connection->describe(id) : std::nullopt;
}

// Nobody tells us when an X window is destroyed, so we look whenever a new one is used.
void forgetDestroyedWindows(DisplayState& state) {
    for (const auto& [id, drawable] : state.drawables.all()) {
        if (drawable->native.isWindow && !describe(state, drawable->native.id)) state.drawables.remove(id);
    }
}

std::shared_ptr<Drawable> makeDrawable(Kind kind, const Config& config, const x11::NativeDrawable& native) {
    auto drawable = std::make_shared<Drawable>();
    drawable->kind = kind;
    drawable->config = &config;
    drawable->native = native;
    return drawable;
}

std::shared_ptr<winsys::Surface> makeSurface(const DisplayState& state, const winsys::Config& config,
                                             const x11::NativeDrawable& native) {
    return std::make_shared<winsys::Surface>(config, x11::createPresenter(state.connection, native));
}

GLXDrawable publish(DisplayState& state, const std::shared_ptr<Drawable>& drawable) {
    const GLXDrawable id = x11::xcb().xcb_generate_id(state.connection->handle());
    state.drawables.add(id, drawable);
    return id;
}

x11::NativeDrawable findNative(const DisplayState& state, XID id, bool isWindow) {
    const auto native = describe(state, id);
    require(native && native->isWindow == isWindow, isWindow ? BadWindow : BadPixmap, "{:#x} is not a {}", id,
            isWindow ? "window" : "pixmap");
    require(native->visual.has_value(), BadMatch, "{:#x} is not TrueColor with 16 or 32 bits to a pixel", id);
    return *native;
}

GLXPixmap createPixmap(Display* display, const Config& config, Pixmap pixmap) {
    const auto state = DisplayState::of(display);
    const auto drawable = makeDrawable(Kind::Pixmap, config, findNative(*state, pixmap, false));
    // Whatever the config, GL draws to the pixmap itself, and swaps are ignored.
    winsys::Config buffers = config;
    buffers.doubleBuffered = false;
    drawable->surface = makeSurface(*state, buffers, drawable->native);
    drawable->surface->takeTargetPixels();
    return publish(*state, drawable);
}

void destroy(Display* display, GLXDrawable id, Kind kind, int error) {
    const auto state = DisplayState::of(display);
    const std::shared_ptr<Drawable> drawable = state->drawables.find(id);

    require(drawable && drawable->kind == kind, error, "{:#x} is not a drawable of this kind", id);
    state->drawables.remove(id);
    require(kind != Kind::Window || describe(*state, drawable->native.id), error, "{:#x} went with its X window", id);
}

winsys::Size currentSize(Display* display, const Drawable& drawable) {
    if (!drawable.native.isWindow) return drawable.surface->size();
    const auto native = describe(*DisplayState::of(display), drawable.native.id);
    require(native.has_value(), kBadDrawable, "the window has been destroyed");
    return native->size;
}

std::shared_ptr<Drawable> currentDrawable() {
    Display* display = GetCurrentDisplay();
    return display ? DisplayState::of(display)->drawables.find(GetCurrentDrawable()) : nullptr;
}

}  // namespace

std::shared_ptr<Drawable> Drawable::from(Display* display, GLXDrawable id) {
    const auto state = DisplayState::of(display);
    return state->drawables.findOrAdd(id, [&] {
        const auto native = describe(*state, id);
        require(native && native->isWindow, kBadDrawable, "{:#x} is not a GLX drawable or a window", id);
        require(native->visual.has_value(), BadMatch, "the visual of window {:#x} offers no OpenGL", id);
        forgetDestroyedWindows(*state);
        return makeDrawable(Kind::PlainWindow, *Config::ofVisual(display, native->visual->screen, native->visual->id),
                            *native);
    });
}

std::shared_ptr<winsys::Surface> Drawable::surfaceFor(Display* display, const Config& contextConfig) {
    const std::lock_guard lock(surfaceMutex);
    if (!surface) {
        config = &contextConfig;
        surface = makeSurface(*DisplayState::of(display), *config, native);
    }
    return surface;
}

GLXWindow CreateWindow(Display* display, GLXFBConfig handle, Window window, const int*) {
    const auto state = DisplayState::of(display);
    const auto drawable = makeDrawable(Kind::Window, Config::from(handle), findNative(*state, window, true));
    forgetDestroyedWindows(*state);
    for (const auto& [id, other] : state->drawables.all()) {
        require(other->kind != Kind::Window || other->native.id != window, BadAlloc, "{:#x} already has a GLXWindow",
                window);
    }
    drawable->surface = makeSurface(*state, *drawable->config, drawable->native);
    return publish(*state, drawable);
}

GLXPixmap CreatePixmap(Display* display, GLXFBConfig config, Pixmap pixmap, const int*) {
    return createPixmap(display, Config::from(config), pixmap);
}

GLXPixmap CreateGLXPixmapWithConfig(Display* display, GLXFBConfig config, Pixmap pixmap) {
    return createPixmap(display, Config::from(config), pixmap);
}

GLXPixmap CreateGLXPixmap(Display* display, XVisualInfo* visual, Pixmap pixmap) {
    return createPixmap(display, Config::from(display, visual), pixmap);
}

GLXPbuffer CreatePbuffer(Display* display, GLXFBConfig handle, const int* attributes) {
    const auto drawable = makeDrawable(Kind::Pbuffer, Config::from(handle), {});
    winsys::Size size;
    for (const auto [name, value] : winsys::Attributes(attributes, None)) {
        if (name == GLX_PBUFFER_WIDTH) size.width = static_cast<uint32_t>(value);
        if (name == GLX_PBUFFER_HEIGHT) size.height = static_cast<uint32_t>(value);
        if (name == GLX_LARGEST_PBUFFER) drawable->largestPbuffer = value != 0;
        if (name == GLX_PRESERVED_CONTENTS) drawable->preservedContents = value != 0;
    }
    if (drawable->largestPbuffer) size = winsys::largestPbufferWithin(size);
    drawable->surface = std::make_shared<winsys::Surface>(*drawable->config, size);
    return publish(*DisplayState::of(display), drawable);
}

void DestroyWindow(Display* display, GLXWindow window) { destroy(display, window, Kind::Window, kBadWindow); }
void DestroyPixmap(Display* display, GLXPixmap pixmap) { destroy(display, pixmap, Kind::Pixmap, kBadPixmap); }
void DestroyPbuffer(Display* display, GLXPbuffer pbuffer) { destroy(display, pbuffer, Kind::Pbuffer, kBadPbuffer); }

void QueryDrawable(Display* display, GLXDrawable id, int name, unsigned* value) {
    const auto drawable = Drawable::from(display, id);
    switch (name) {
    case GLX_BACK_BUFFER_AGE_EXT: {
        const auto surface = surfaceIfMade(*drawable);
        *value = surface ? surface->bufferAge() : 0;
        break;
    }
    case GLX_WIDTH: *value = currentSize(display, *drawable).width; break;
    case GLX_HEIGHT: *value = currentSize(display, *drawable).height; break;
    case GLX_FBCONFIG_ID: *value = drawable->config->id; break;
    case GLX_LARGEST_PBUFFER: *value = drawable->largestPbuffer; break;
    case GLX_PRESERVED_CONTENTS: *value = drawable->preservedContents; break;
    case GLX_SWAP_INTERVAL_EXT: *value = drawable->swapInterval; break;
    case GLX_MAX_SWAP_INTERVAL_EXT: *value = INT_MAX; break;
    default: break;
    }
}

// The one event tells of a damaged pbuffer, and ours never are.
void SelectEvent(Display* display, GLXDrawable id, unsigned long mask) {
    Drawable::from(display, id)->eventMask = mask;
}

void GetSelectedEvent(Display* display, GLXDrawable id, unsigned long* mask) {
    *mask = Drawable::from(display, id)->eventMask;
}

void SwapBuffers(Display* display, GLXDrawable id) {
    const auto drawable = Drawable::from(display, id);
    if (winsys::currentContext<Context>()) gl::flushForSwap(*gl::currentContext());
    if (const auto surface = surfaceIfMade(*drawable)) surface->swap();
}

// The interval is only remembered, since there is no vertical blank to wait for.
void SwapIntervalEXT(Display* display, GLXDrawable id, int interval) {
    require(interval >= 0, BadValue, "the interval {} is negative", interval);
    Drawable::from(display, id)->swapInterval = interval;
}

int SwapIntervalMESA(unsigned interval) {
    if (interval > INT_MAX) return GLX_BAD_VALUE;
    if (!winsys::currentContext<Context>()) return GLX_BAD_CONTEXT;
    if (const auto drawable = currentDrawable()) drawable->swapInterval = interval;
    return Success;
}

int SwapIntervalSGI(int interval) { return interval > 0 ? SwapIntervalMESA(interval) : GLX_BAD_VALUE; }

int GetSwapIntervalMESA() {
    const auto drawable = currentDrawable();
    return drawable ? static_cast<int>(drawable->swapInterval) : 0;
}

}  // namespace tessera::glx
