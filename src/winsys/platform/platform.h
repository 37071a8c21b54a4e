// What an EGL display needs of its window system. Refusals are thrown as Errors with EGL's codes.
#pragma once

#include <EGL/egl.h>

#include <memory>
#include <vector>

#include "winsys/error.h"
#include "winsys/surface.h"

namespace tessera::winsys {

// A kind of pixel that native surfaces may have, as configs report it.
struct NativeVisual {
    EGLint id = 0, type = EGL_NONE;
    EGLint surfaceTypes = 0;
    int depth = 0;
    bool hasAlpha = false;
};

// A surface's type is EGL_WINDOW_BIT or EGL_PIXMAP_BIT. Its handle is what eglCreateWindowSurface takes.
class Platform {
public:
    virtual ~Platform() = default;

    // The usual one comes first. There are none without a window system.
    virtual std::vector<NativeVisual> visuals() const = 0;
    // Whether the program is known to have closed its native display.
    virtual bool isClosed() const { return false; }

    // From what eglCreatePlatformWindowSurface takes.
    virtual uintptr_t handleOf(const void* native) const { return reinterpret_cast<uintptr_t>(native); }
    virtual std::unique_ptr<Target> createTarget(EGLint type, uintptr_t handle, const Config& config) = 0;
    // That of the visuals which suit the pixmap.
    virtual int pixmapDepth(uintptr_t handle) const {
        fail(EGL_BAD_NATIVE_PIXMAP, "{:#x} is not a pixmap: this platform has none", handle);
    }
};

constexpr EGLint badNativeError(EGLint type) {
    return type == EGL_WINDOW_BIT ? EGL_BAD_NATIVE_WINDOW : EGL_BAD_NATIVE_PIXMAP;
}

}  // namespace tessera::winsys
