// A surfaceless EGL display and its contexts.
#include "headless.h"

#define EGL_EGLEXT_PROTOTYPES
#include <EGL/eglext.h>

#include <algorithm>
#include <vector>

namespace tessera::tool {
namespace {

struct ContextKind {
    const char* name;
    EGLenum api;
    std::vector<EGLint> attributes;
};

ContextKind kindOf(Api api) {
    if (api == Api::Compatibility) return {"OpenGL", EGL_OPENGL_API, {EGL_NONE}};
    if (api == Api::Es) return {"OpenGL ES", EGL_OPENGL_ES_API, {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE}};
    if (api == Api::Es1) return {"OpenGL ES 1", EGL_OPENGL_ES_API, {EGL_NONE}};
    return {"OpenGL core", EGL_OPENGL_API, {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2, EGL_NONE}};
}

}  // namespace

const char* nameOf(Api api) { return kindOf(api).name; }

Headless::Headless()
    : display_(FIND(egl_, eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr)) {
    require(display_, "libEGL.so.1 did not load the driver: it must be libglvnd's");
    require(FIND(egl_, eglInitialize)(display_, nullptr, nullptr), "the device does not start");
    require(eglString(EGL_VENDOR) == "Tessera", "libEGL.so.1 chose " + eglString(EGL_VENDOR));
}

void Headless::makeContext(Api api) const {
    const ContextKind kind = kindOf(api);
    FIND(egl_, eglBindAPI)(kind.api);
    EGLContext context =
        FIND(egl_, eglCreateContext)(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, kind.attributes.data());
    require(context && FIND(egl_, eglMakeCurrent)(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context),
            std::string("no context for ") + kind.name + ": TESSERA_DEBUG=errors gives the reason");
}

std::string Headless::eglString(EGLint name) const { return FIND(egl_, eglQueryString)(display_, name); }

std::string Headless::clientExtensions() const { return FIND(egl_, eglQueryString)(EGL_NO_DISPLAY, EGL_EXTENSIONS); }

std::vector<std::string> Headless::deviceNames() const {
    EGLint count = 0;
    GL(*this, eglQueryDevicesEXT)(0, nullptr, &count);
    std::vector<EGLDeviceEXT> devices(count);
    GL(*this, eglQueryDevicesEXT)(count, devices.data(), &count);
    std::vector<std::string> names;
    for (EGLDeviceEXT device : devices) {
        const char* name = GL(*this, eglQueryDeviceStringEXT)(device, EGL_RENDERER_EXT);
        if (name && std::ranges::count(names, name) == 0) names.emplace_back(name);
    }
    return names;
}

std::string Headless::glString(GLenum name) const {
    return reinterpret_cast<const char*>(GL(*this, glGetString)(name));
}

}  // namespace tessera::tool
