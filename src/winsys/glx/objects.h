// What GLX's handles stand for. Rendering is always direct, and the server knows nothing of these objects.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "winsys/context.h"
#include "winsys/error.h"
#include "winsys/handles.h"
#include "winsys/platform/x11/connection.h"
#include "winsys/platform/x11/presenter.h"
// Last, for Xlib's macros.
#include "winsys/platform/x11/xlib.h"
// These need Xlib's types.
#include <GL/glx.h>
#include <GL/glxproto.h>

namespace tessera::glx {

using winsys::fail;
using winsys::require;

// An error's code is one of X's own, or this bit and one of GLX's.
constexpr int kGlxErrorBit = 0x100;
constexpr int kBadContext = kGlxErrorBit | GLXBadContext, kBadDrawable = kGlxErrorBit | GLXBadDrawable,
              kBadPixmap = kGlxErrorBit | GLXBadPixmap, kBadConfig = kGlxErrorBit | GLXBadFBConfig,
              kBadPbuffer = kGlxErrorBit | GLXBadPbuffer, kBadWindow = kGlxErrorBit | GLXBadWindow,
              kBadProfile = kGlxErrorBit | GLXBadProfileARB;

// Configs live as long as the process: programs take one from one connection and use it on another.
struct Config : winsys::Config {
    // Null if the handle is not one of ours.
    static const Config* find(GLXFBConfig handle);
    // These fail instead.
    static const Config& from(GLXFBConfig handle);
    static const Config& from(Display* display, XVisualInfo* visual);
    // The first config with that visual, which says what the visual offers. Null if it offers no GL.
    static const Config* ofVisual(Display* display, int screen, VisualID visual);

    GLXFBConfig handle() const { return reinterpret_cast<GLXFBConfig>(const_cast<Config*>(this)); }
    // Empty if configs have no such attribute.
    std::optional<int> attribute(int name) const;

    int id = 0;
    x11::Visual visual;
};

const std::vector<Config>& configsFor(const std::vector<x11::Visual>& visuals);
// Empty if the screen does not exist or has no visual that we can draw to.
const std::vector<Config>& configsOf(Display* display, int screen);
GLXFBConfig* handlesForXFree(const std::vector<const Config*>& configs, int* count);

struct Drawable {
    // A plain window is an X window that the program uses with no GLXWindow, as before GLX 1.3.
    enum class Kind : uint8_t { PlainWindow, Window, Pixmap, Pbuffer };

    // Fails if there is no such drawable.
    static std::shared_ptr<Drawable> from(Display* display, GLXDrawable id);

    // A plain window takes the config of the first context that draws to it.
    std::shared_ptr<winsys::Surface> surfaceFor(Display* display, const Config& contextConfig);

    Kind kind = Kind::PlainWindow;
    const Config* config = nullptr;
    x11::NativeDrawable native;                // not for a pbuffer
    std::shared_ptr<winsys::Surface> surface;  // null until a plain window is first drawn to
    std::mutex surfaceMutex;
    bool largestPbuffer = false, preservedContents = true;
    unsigned swapInterval = 1;
    unsigned long eventMask = 0;
};

struct Context final : winsys::Context {
    using winsys::Context::Context;

    const Config* config = nullptr;
    // From when it was last made current.
    Display* display = nullptr;
    GLXDrawable draw = None, read = None;
};

// All that is forgotten when the program closes a display.
struct DisplayState {
    static std::shared_ptr<DisplayState> of(Display* display);

    std::shared_ptr<x11::Connection> connection;
    std::vector<const std::vector<Config>*> screens;
    winsys::Handles<Drawable, GLXDrawable> drawables;
};

// Calls the program's error handler, as if the server had refused the request.
void reportError(Display* display, int request, const winsys::Error& error);

}  // namespace tessera::glx
