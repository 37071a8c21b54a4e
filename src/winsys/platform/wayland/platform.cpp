#include "winsys/platform/wayland/platform.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <string_view>

#include "winsys/platform/wayland/window.h"

namespace tessera::wayland {
namespace {

using winsys::require;

// Programs pass the handles of other platforms by mistake, and those may be no addresses.
bool pointsToObject(uintptr_t address) {
    if (address == 0 || address % alignof(void*) != 0) return false;
    const uintptr_t page = address & -static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
    unsigned char isResident = 0;
    return mincore(reinterpret_cast<void*>(page), 1, &isResident) == 0 || errno != ENOMEM;
}

wl_egl_window& findWindow(uintptr_t handle) {
    constexpr intptr_t kLowestAddress = 4096;  // other objects begin with a pointer where this has its version
    auto* window = reinterpret_cast<wl_egl_window*>(handle);
    require(pointsToObject(handle) && window->version >= WL_EGL_WINDOW_VERSION && window->version < kLowestAddress &&
                window->surface,
            EGL_BAD_NATIVE_WINDOW, "{:#x} is not a wl_egl_window", handle);
    require(!window->driver_private, EGL_BAD_ALLOC, "{:#x} already has a surface", handle);
    return *window;
}

// Only windows own objects on the connection, so a program without any may disconnect before eglTerminate.
class CompositorPlatform final : public winsys::Platform {
public:
    explicit CompositorPlatform(wl_display* display) : display_(display) {}

    // A config's own alpha decides whether its windows are blended.
    std::vector<winsys::NativeVisual> visuals() const override {
        return {{.surfaceTypes = EGL_WINDOW_BIT, .hasAlpha = true}};
    }

    std::unique_ptr<winsys::Target> createTarget(EGLint type, uintptr_t handle, const winsys::Config& config) override {
        require(type == EGL_WINDOW_BIT, EGL_BAD_NATIVE_PIXMAP, "Wayland has no pixmaps");
        require(display_, EGL_BAD_NATIVE_WINDOW, "the default display has no windows: give EGL their wl_display");
        wl_egl_window& window = findWindow(handle);
        return createWindowTarget(display_, sharedMemory(), window, config.colorBits(3) != 0);
    }

private:
    std::shared_ptr<SharedMemory> sharedMemory() {
        const std::lock_guard lock(mutex_);
        std::shared_ptr<SharedMemory> memory = sharedMemory_.lock();
        if (!memory) memory = std::make_shared<SharedMemory>(display_);
        require(memory->global() && client().wl_display_get_error(display_) == 0, EGL_BAD_NATIVE_WINDOW,
                "the compositor has gone");
        sharedMemory_ = memory;
        return memory;
    }

    wl_display* display_;  // null for the default display, on whose connection the program could make no surface
    std::mutex mutex_;
    std::weak_ptr<SharedMemory> sharedMemory_;
};

bool takesPictures(wl_display* display) { return display && SharedMemory(display).global(); }

}  // namespace

// Every Wayland object begins with the address of its interface.
bool isDisplay(const void* native) {
    Dl_info symbol = {};
    return pointsToObject(reinterpret_cast<uintptr_t>(native)) &&
           dladdr(*static_cast<void* const*>(native), &symbol) != 0 && symbol.dli_sname &&
           std::string_view(symbol.dli_sname) == "wl_display_interface";
}

std::shared_ptr<winsys::Platform> openPlatform(void* native) {
    if (!client()) return nullptr;
    auto* display = static_cast<wl_display*>(native);
    const std::unique_ptr<wl_display, void (*)(wl_display*)> own(
        display ? nullptr : client().wl_display_connect(nullptr), client().wl_display_disconnect);
    return takesPictures(display ? display : own.get()) ? std::make_shared<CompositorPlatform>(display) : nullptr;
}

}  // namespace tessera::wayland
