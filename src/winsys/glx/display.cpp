// What GLX says of a display and of the renderer, and how errors reach the program.
#include <unistd.h>

#include <algorithm>

#include "winsys/device.h"
#include "winsys/glx/commands.h"

namespace tessera::glx {
namespace {

constexpr const char* kExtensions =
    "GLX_ARB_context_flush_control GLX_ARB_create_context GLX_ARB_create_context_no_error "
    "GLX_ARB_create_context_profile GLX_ARB_create_context_robustness GLX_ARB_framebuffer_sRGB "
    "GLX_ARB_get_proc_address GLX_ARB_multisample GLX_EXT_create_context_es2_profile GLX_EXT_create_context_es_profile "
    "GLX_EXT_buffer_age GLX_EXT_framebuffer_sRGB GLX_EXT_swap_control GLX_EXT_visual_info GLX_EXT_visual_rating "
    "GLX_MESA_query_renderer GLX_MESA_swap_control GLX_SGIX_fbconfig GLX_SGI_swap_control";

winsys::Handles<DisplayState>& displays() { return winsys::lasting<winsys::Handles<DisplayState>>(); }

int forgetDisplay(Display* display, XExtCodes*) {
    displays().remove(display);
    return 0;
}

struct ServerNumbers {
    int request = 0, firstEvent = 0, firstError = 0;
};

std::optional<ServerNumbers> serverNumbers(Display* display) {
    ServerNumbers numbers;
    const bool hasGlx = display && x11::xlib() &&
                        x11::xlib().XQueryExtension(display, GLX_EXTENSION_NAME, &numbers.request, &numbers.firstEvent,
                                                    &numbers.firstError);
    return hasGlx ? std::optional(numbers) : std::nullopt;
}

std::vector<unsigned> versionOf(gl::Api api) {
    const auto version = static_cast<unsigned>(gl::highestVersion(api));
    return {version / 10, version % 10};
}

// Empty for an unknown name.
std::vector<unsigned> rendererIntegers(int name) {
    constexpr unsigned kNoPciId = 0xffffffff;
    switch (name) {
    case GLX_RENDERER_VENDOR_ID_MESA:
    case GLX_RENDERER_DEVICE_ID_MESA: return {kNoPciId};
    case GLX_RENDERER_VERSION_MESA: return {TESSERA_VERSION_NUMBERS};
    case GLX_RENDERER_ACCELERATED_MESA:
    case GLX_RENDERER_UNIFIED_MEMORY_ARCHITECTURE_MESA: return {False};
    case GLX_RENDERER_VIDEO_MEMORY_MESA:
        return {static_cast<unsigned>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20)};
    case GLX_RENDERER_PREFERRED_PROFILE_MESA: return {GLX_CONTEXT_CORE_PROFILE_BIT_ARB};
    case GLX_RENDERER_OPENGL_CORE_PROFILE_VERSION_MESA: return versionOf(gl::Api::Core);
    case GLX_RENDERER_OPENGL_COMPATIBILITY_PROFILE_VERSION_MESA: return versionOf(gl::Api::Compatibility);
    case GLX_RENDERER_OPENGL_ES_PROFILE_VERSION_MESA: return versionOf(gl::Api::Es1);
    case GLX_RENDERER_OPENGL_ES2_PROFILE_VERSION_MESA: return versionOf(gl::Api::Es);
    default: return {};
    }
}

Bool copyRendererIntegers(int name, unsigned* values) {
    const std::vector<unsigned> integers = rendererIntegers(name);
    std::ranges::copy(integers, values);
    return !integers.empty();
}

const char* rendererString(int name) {
    static const std::string& renderer = *new std::string(text("Tessera ({})", winsys::openDevice().description()));
    if (name == GLX_RENDERER_VENDOR_ID_MESA) return "Tessera";
    return name == GLX_RENDERER_DEVICE_ID_MESA ? renderer.c_str() : nullptr;
}

}  // namespace

std::shared_ptr<DisplayState> DisplayState::of(Display* display) {
    return displays().findOrAdd(display, [&] {
        auto state = std::make_shared<DisplayState>();
        state->connection = x11::Connection::ofDisplay(display);
        require(state->connection != nullptr, BadImplementation,
                "GLX needs libX11.so.6, libX11-xcb.so.1 and libxcb.so.1");
        for (int screen = 0; screen < ScreenCount(display); ++screen) {
            state->screens.push_back(&configsFor(state->connection->visuals(screen)));
        }
        // Xlib calls the newest handler first, so drawables are freed while the connection still works.
        x11::onClose(display, forgetDisplay);
        return state;
    });
}

const std::vector<Config>& configsOf(Display* display, int screen) {
    return screen >= 0 && screen < ScreenCount(display) ? *DisplayState::of(display)->screens[screen] : configsFor({});
}

void reportError(Display* display, int request, const winsys::Error& error) {
    if (!display || !x11::xlib()) return;
    const std::optional<ServerNumbers> numbers = serverNumbers(display);
    // A server without GLX has no numbers for its errors.
    const int ofGlx = numbers ? numbers->firstError + (error.code & ~kGlxErrorBit) : BadMatch;
    LockDisplay(display);
    xError packet = {};
    packet.type = X_Error;
    packet.errorCode = (error.code & kGlxErrorBit) != 0 ? ofGlx : error.code;
    packet.sequenceNumber = display->request;
    packet.majorCode = numbers ? numbers->request : 0;
    packet.minorCode = request;
    x11::xlib()._XError(display, &packet);
    UnlockDisplay(display);
}

// libglvnd turns to another driver without a word, so we say why.
Bool IsScreenSupported(Display* display, int screen) {
    const char* obstacle = nullptr;
    if (!x11::Connection::ofDisplay(display)) {
        obstacle = "GLX needs libX11-xcb.so.1 (Debian's package libx11-xcb1)";
    } else if (configsOf(display, screen).empty()) {
        obstacle = "GLX needs a screen with a TrueColor visual of 16 or 32 bits to a pixel";
    }
    if (obstacle) logLine(obstacle);
    return !obstacle;
}

// The server's own GLX is used only for the numbers of errors, so we do without it.
Bool QueryExtension(Display* display, int* firstError, int* firstEvent) {
    const std::optional<ServerNumbers> numbers = serverNumbers(display);
    if (firstError) *firstError = numbers ? numbers->firstError : 0;
    if (firstEvent) *firstEvent = numbers ? numbers->firstEvent : 0;
    return IsScreenSupported(display, DefaultScreen(display));
}

Bool QueryVersion(Display*, int* major, int* minor) {
    if (major) *major = 1;
    if (minor) *minor = 4;
    return True;
}

const char* GetClientString(Display*, int name) {
    switch (name) {
    case GLX_VENDOR: return "Tessera";
    case GLX_VERSION: return "1.4";
    case GLX_EXTENSIONS: return kExtensions;
    default: return nullptr;
    }
}

const char* QueryServerString(Display* display, int, int name) { return GetClientString(display, name); }
const char* QueryExtensionsString(Display*, int) { return kExtensions; }

Bool QueryRendererInteger(Display* display, int screen, int renderer, int name, unsigned* values) {
    return renderer == 0 && !configsOf(display, screen).empty() && copyRendererIntegers(name, values);
}

Bool QueryCurrentRendererInteger(int name, unsigned* values) {
    return winsys::currentContext<Context>() && copyRendererIntegers(name, values);
}

const char* QueryRendererString(Display* display, int screen, int renderer, int name) {
    return renderer == 0 && !configsOf(display, screen).empty() ? rendererString(name) : nullptr;
}

const char* QueryCurrentRendererString(int name) {
    return winsys::currentContext<Context>() ? rendererString(name) : nullptr;
}

}  // namespace tessera::glx
