// Displays, devices, and the lookup of handles.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <tuple>

#include "winsys/egl/commands.h"
#include "winsys/platform/headless/platform.h"
#include "winsys/platform/wayland/platform.h"
#include "winsys/platform/x11/platform.h"

namespace tessera::egl {
namespace {

constexpr const char* kVersion = "1.5 Tessera " TESSERA_VERSION;

// Those of the platforms come last.
constexpr const char* kClientExtensions =
    "EGL_EXT_client_extensions EGL_EXT_device_base EGL_EXT_device_enumeration EGL_EXT_device_query "
    "EGL_EXT_platform_base EGL_KHR_client_get_all_proc_addresses EGL_KHR_debug "
    "EGL_EXT_platform_device EGL_EXT_platform_wayland EGL_EXT_platform_x11 EGL_EXT_platform_xcb "
    "EGL_KHR_platform_wayland EGL_KHR_platform_x11 EGL_MESA_platform_surfaceless";

constexpr const char* kDisplayExtensions =
    "EGL_EXT_buffer_age EGL_EXT_create_context_robustness EGL_EXT_swap_buffers_with_damage "
    "EGL_KHR_context_flush_control EGL_KHR_create_context "
    "EGL_KHR_create_context_no_error EGL_KHR_fence_sync EGL_KHR_get_all_proc_addresses "
    "EGL_KHR_gl_colorspace EGL_KHR_gl_renderbuffer_image EGL_KHR_gl_texture_2D_image EGL_KHR_image_base "
    "EGL_KHR_no_config_context EGL_KHR_surfaceless_context EGL_KHR_swap_buffers_with_damage "
    "EGL_KHR_wait_sync EGL_MESA_configless_context";

constinit thread_local ThreadState threadState;

// A device's handle is its address in this list. Asking for GPUs is slow, so only a query for devices makes it.
constinit std::atomic<const std::vector<winsys::DeviceChoice>*> listedDevices = nullptr;

const std::vector<winsys::DeviceChoice>& listDevices() {
    static const auto& kDevices = *(listedDevices = new auto(winsys::offeredChoices()));
    return kDevices;
}

EGLDeviceEXT handleOf(const winsys::DeviceChoice& device) { return const_cast<winsys::DeviceChoice*>(&device); }

bool isDevice(void* handle) { return listedDevices && std::ranges::count(listDevices(), handle, handleOf) != 0; }

struct Displays {
    winsys::Handles<Display, std::tuple<EGLenum, void*, int>> byOrigin;
    winsys::Handles<Display> byHandle;
};

Displays& displays() { return winsys::lasting<Displays>(); }

winsys::DeviceChoice findDevice(EGLDeviceEXT handle) {
    require(isDevice(handle), EGL_BAD_DEVICE_EXT, "{} is not a device", handle);
    return *static_cast<const winsys::DeviceChoice*>(handle);
}

pipeline::Device& deviceFor(const Display& display) try {
    return winsys::openDevice(display.platform == EGL_PLATFORM_DEVICE_EXT ? findDevice(display.native)
                                                                          : winsys::defaultChoice());
} catch (const std::runtime_error& error) {
    fail(EGL_NOT_INITIALIZED, "{}", error.what());
}

template <class Object>
std::shared_ptr<Object> findSubject(const winsys::Handles<Object>& objects, void* handle, EGLint error,
                                    const char* kind) {
    std::shared_ptr<Object> object = objects.find(handle);
    require(object != nullptr, error, "{} is not {}", handle, kind);
    thread().subjectLabel = object->label;
    return object;
}

int screenAttribute(EGLenum platform, const winsys::Attributes& attributes) {
    int screen = -1;
    for (const auto [name, value] : attributes) {
        const bool isScreen = (platform == EGL_PLATFORM_X11_KHR && name == EGL_PLATFORM_X11_SCREEN_KHR) ||
                              (platform == EGL_PLATFORM_XCB_EXT && name == EGL_PLATFORM_XCB_SCREEN_EXT);
        require(isScreen && value >= 0, EGL_BAD_ATTRIBUTE, "attribute {:#x} cannot be {} on this platform", name,
                value);
        screen = static_cast<int>(value);
    }
    return screen;
}

// What EGL_PLATFORM asks eglGetDisplay for, by libglvnd's names or by number. EGL_NONE if nothing.
EGLenum namedPlatform() {
    constexpr std::pair<std::string_view, EGLenum> kNames[] = {{"android", EGL_PLATFORM_ANDROID_KHR},
                                                               {"device", EGL_PLATFORM_DEVICE_EXT},
                                                               {"drm", EGL_PLATFORM_GBM_KHR},
                                                               {"gbm", EGL_PLATFORM_GBM_KHR},
                                                               {"surfaceless", EGL_PLATFORM_SURFACELESS_MESA},
                                                               {"wayland", EGL_PLATFORM_WAYLAND_KHR},
                                                               {"x11", EGL_PLATFORM_X11_KHR},
                                                               {"xcb", EGL_PLATFORM_XCB_EXT}};
    const char* name = std::getenv("EGL_PLATFORM");
    if (!name) return EGL_NONE;
    const auto* row = std::ranges::find(kNames, name, &std::pair<std::string_view, EGLenum>::first);
    return row != std::end(kNames) ? row->second : static_cast<EGLenum>(std::strtoul(name, nullptr, 0));
}

// Images and desktops set EGL_PLATFORM for other drivers, and the default display must work all the same.
EGLenum servingPlatform(EGLenum platform, const void* native) {
    if (native || platform != namedPlatform()) return platform;
    switch (platform) {
    case EGL_PLATFORM_X11_KHR:
    case EGL_PLATFORM_XCB_EXT: return platform;
    case EGL_PLATFORM_DEVICE_EXT:
    case EGL_PLATFORM_GBM_KHR:
    case EGL_PLATFORM_SURFACELESS_MESA: return EGL_PLATFORM_SURFACELESS_MESA;
    default: return EGL_NONE;
    }
}

// X11 comes first, since only there can a program make windows without giving EGL its connection.
std::shared_ptr<winsys::Platform> openDefaultPlatform() {
    std::shared_ptr<winsys::Platform> platform = x11::openPlatform(x11::Binding::Xlib, nullptr, -1);
    if (!platform && namedPlatform() == EGL_PLATFORM_WAYLAND_KHR) platform = wayland::openPlatform(nullptr);
    return platform ? platform : std::make_shared<headless::Platform>();
}

std::shared_ptr<winsys::Platform> openPlatform(const Display& display) {
    // A connection of our own outlasts eglTerminate, since an X server resets when its last client leaves.
    if (!display.native && display.windowSystem && display.hasWindows()) return display.windowSystem;
    std::shared_ptr<winsys::Platform> platform;
    switch (display.platform) {
    case EGL_NONE: return openDefaultPlatform();
    case EGL_PLATFORM_X11_KHR:
    case EGL_PLATFORM_XCB_EXT:
        platform = x11::openPlatform(display.platform == EGL_PLATFORM_XCB_EXT ? x11::Binding::Xcb : x11::Binding::Xlib,
                                     display.native, display.screen);
        require(platform != nullptr, EGL_NOT_INITIALIZED,
                "cannot reach the X server: check DISPLAY, and that libxcb.so.1 and libX11-xcb.so.1 are installed");
        return platform;
    case EGL_PLATFORM_WAYLAND_KHR:
        platform = wayland::openPlatform(display.native);
        require(platform != nullptr, EGL_NOT_INITIALIZED,
                "cannot reach a Wayland compositor with wl_shm: check WAYLAND_DISPLAY and XDG_RUNTIME_DIR, and that "
                "libwayland-client.so.0 is installed");
        return platform;
    default: return std::make_shared<headless::Platform>();
    }
}

EGLenum guessPlatform(void* native) {
    if (isDevice(native)) return EGL_PLATFORM_DEVICE_EXT;
    return wayland::isDisplay(native) ? EGL_PLATFORM_WAYLAND_KHR : EGL_PLATFORM_X11_KHR;
}

void initialize(Display& display) {
    pipeline::Device& device = deviceFor(display);
    std::shared_ptr<winsys::Platform> windowSystem = openPlatform(display);
    const std::vector<Config> configs = createConfigs(windowSystem->visuals());

    const std::lock_guard lock(winsys::globalMutex());
    if (display.initialized) return;
    display.device = &device;
    display.windowSystem.swap(windowSystem);
    // Copied in place, so that a config's handle survives eglTerminate, as programs assume.
    display.configs.assign(configs.begin(), configs.end());
    display.initialized = true;
}

}  // namespace

ThreadState& thread() { return threadState; }

Display& Display::find(EGLDisplay handle) {
    return *findSubject(displays().byHandle, handle, EGL_BAD_DISPLAY, "a display");
}

Display& Display::findInitialized(EGLDisplay handle) {
    Display& display = find(handle);
    require(display.initialized, EGL_NOT_INITIALIZED, "the display is not initialized");
    return display;
}

const Config& Display::config(EGLConfig handle) const {
    const auto found = std::ranges::find(configs, handle, [](const Config& config) -> const void* { return &config; });
    require(found != configs.end(), EGL_BAD_CONFIG, "{} is not a config of this display", handle);
    return *found;
}

std::shared_ptr<Surface> Display::surface(EGLSurface handle) const {
    return findSubject(surfaces, handle, EGL_BAD_SURFACE, "a surface of this display");
}

std::shared_ptr<Context> Display::context(EGLContext handle) const {
    return findSubject(contexts, handle, EGL_BAD_CONTEXT, "a context of this display");
}

std::shared_ptr<Sync> Display::sync(EGLSync handle) const {
    return findSubject(syncs, handle, EGL_BAD_PARAMETER, "a sync of this display");
}

std::shared_ptr<Image> Display::image(EGLImage handle) const {
    return findSubject(images, handle, EGL_BAD_PARAMETER, "an image of this display");
}

const char* platformExtensions() { return std::strstr(kClientExtensions, "EGL_EXT_platform_device"); }

template <class Word>
EGLDisplay GetPlatformDisplay(EGLenum platform, void* native, const Word* attributes) {
    platform = servingPlatform(platform, native);
    switch (platform) {
    case EGL_PLATFORM_X11_KHR:
    case EGL_PLATFORM_XCB_EXT: break;
    case EGL_PLATFORM_WAYLAND_KHR:
        require(!native || wayland::isDisplay(native), EGL_BAD_PARAMETER, "{} is not a wl_display", native);
        break;
    case EGL_PLATFORM_DEVICE_EXT: require(isDevice(native), EGL_BAD_PARAMETER, "{} is not a device", native); break;
    case EGL_NONE:
    case EGL_PLATFORM_SURFACELESS_MESA:
        require(!native, EGL_BAD_PARAMETER, "this platform has no native display");
        break;
    default: fail(EGL_BAD_PARAMETER, "platform {:#x} is not surfaceless, device, Wayland, X11 or XCB", platform);
    }
    const int screen = screenAttribute(platform, {attributes, EGL_NONE});
    return displays().byHandle.add(displays().byOrigin.findOrAdd({platform, native, screen}, [&] {
        auto display = std::make_shared<Display>();
        display->platform = platform;
        display->native = native;
        display->screen = screen;
        return display;
    }));
}

template EGLDisplay GetPlatformDisplay(EGLenum, void*, const EGLint*);
template EGLDisplay GetPlatformDisplay(EGLenum, void*, const EGLAttrib*);

// It guesses the platform as libglvnd does.
EGLDisplay GetDisplay(void* native) {
    EGLenum platform = namedPlatform();
    if (platform == EGL_NONE && native) platform = guessPlatform(native);
    return GetPlatformDisplay<EGLAttrib>(platform, native, nullptr);
}

EGLBoolean Initialize(EGLDisplay handle, EGLint* major, EGLint* minor) {
    Display& display = Display::find(handle);
    // A new Xlib display may have the address of one that was closed without eglTerminate.
    if (display.initialized && display.windowSystem->isClosed()) Terminate(handle);
    if (!display.initialized) initialize(display);
    if (major) *major = 1;
    if (minor) *minor = 5;
    return EGL_TRUE;
}

EGLBoolean Terminate(EGLDisplay handle) {
    Display& display = Display::find(handle);
    display.initialized = false;
    display.images.removeAll();
    display.syncs.removeAll();
    display.contexts.removeAll();
    for (const auto& [key, surface] : display.surfaces.removeAll()) surface->detach();
    return EGL_TRUE;
}

const char* QueryString(EGLDisplay handle, EGLint name) {
    if (handle == EGL_NO_DISPLAY && name == EGL_EXTENSIONS) return kClientExtensions;
    if (handle == EGL_NO_DISPLAY && name == EGL_VERSION) return kVersion;
    Display::findInitialized(handle);
    switch (name) {
    case EGL_VENDOR: return "Tessera";
    case EGL_VERSION: return kVersion;
    case EGL_CLIENT_APIS: return "OpenGL OpenGL_ES";
    case EGL_EXTENSIONS: return kDisplayExtensions;
    default: fail(EGL_BAD_PARAMETER, "{:#x} names no string", name);
    }
}

EGLBoolean QueryDevices(EGLint capacity, EGLDeviceEXT* devices, EGLint* count) {
    require(count, EGL_BAD_PARAMETER, "num_devices is null");
    require(!devices || capacity > 0, EGL_BAD_PARAMETER, "max_devices is {}", capacity);
    *count = static_cast<EGLint>(listDevices().size());
    if (!devices) return EGL_TRUE;
    *count = std::min(*count, capacity);
    std::transform(listDevices().begin(), listDevices().begin() + *count, devices, handleOf);
    return EGL_TRUE;
}

EGLBoolean QueryDeviceAttrib(EGLDeviceEXT device, EGLint name, EGLAttrib* value) {
    const std::optional<unsigned> gpu = findDevice(device).gpu;
    if (!gpu || name != EGL_CUDA_DEVICE_NV) fail(EGL_BAD_ATTRIBUTE, "the device has no attribute {:#x}", name);
    require(value, EGL_BAD_PARAMETER, "value is null");
    *value = *gpu;
    return EGL_TRUE;
}

const char* QueryDeviceString(EGLDeviceEXT device, EGLint name) {
    const winsys::DeviceChoice choice = findDevice(device);
    if (name == EGL_VENDOR) return "Tessera";
    if (name == EGL_RENDERER_EXT) return winsys::nameOf(choice);
    require(name == EGL_EXTENSIONS, EGL_BAD_PARAMETER, "the device has no string {:#x}", name);
    return choice.gpu ? "EGL_EXT_device_query_name EGL_NV_device_cuda"
                      : "EGL_EXT_device_query_name EGL_MESA_device_software";
}

EGLBoolean QueryDisplayAttrib(EGLDisplay handle, EGLint name, EGLAttrib* value) {
    const Display& display = Display::findInitialized(handle);
    require(name == EGL_DEVICE_EXT, EGL_BAD_ATTRIBUTE, "a display has no attribute {:#x}", name);
    require(value, EGL_BAD_PARAMETER, "value is null");
    const auto standard = std::ranges::find(listDevices(), winsys::defaultChoice());
    *value =
        reinterpret_cast<EGLAttrib>(display.platform == EGL_PLATFORM_DEVICE_EXT ? display.native : handleOf(*standard));
    return EGL_TRUE;
}

}  // namespace tessera::egl
