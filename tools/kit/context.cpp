// Contexts from EGL.
#include "tools/kit/context.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <stdexcept>

namespace kit {
namespace {

void requireEgl(bool succeeded, const std::string& step) {
    if (!succeeded) throw std::runtime_error("EGL cannot " + step + " (error " + std::to_string(eglGetError()) + ")");
}

EGLDisplay openFirstDevice() {
    const auto queryDevices = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    EGLDeviceEXT device = nullptr;
    EGLint count = 0;
    requireEgl(queryDevices && queryDevices(1, &device, &count) && count == 1, "find a device");
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    requireEgl(eglInitialize(display, nullptr, nullptr), "initialise its first device");
    return display;
}

}  // namespace

HeadlessContext::HeadlessContext(const ContextRequest& request) : display_(openFirstDevice()) {
    const bool isEs = request.api == Api::Es20;
    const EGLint wanted[] = {EGL_SURFACE_TYPE,
                             EGL_PBUFFER_BIT,  //
                             EGL_RENDERABLE_TYPE,
                             isEs ? EGL_OPENGL_ES2_BIT : EGL_OPENGL_BIT,  //
                             EGL_BUFFER_SIZE,
                             32,  //
                             EGL_ALPHA_SIZE,
                             8,  //
                             EGL_DEPTH_SIZE,
                             24,  //
                             EGL_SAMPLES,
                             request.samples,  //
                             EGL_NONE};
    EGLConfig config = nullptr;
    EGLint count = 0;
    requireEgl(eglChooseConfig(display_, wanted, &config, 1, &count) && count == 1, "find a config");

    const EGLint dimensions[] = {EGL_WIDTH, request.size.x, EGL_HEIGHT, request.size.y, EGL_NONE};
    surface_ = eglCreatePbufferSurface(display_, config, dimensions);
    requireEgl(surface_ != EGL_NO_SURFACE, "make a pbuffer of this size");

    const ivec2 version = versionOf(request.api);  // the profile is core by default
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, version.x, EGL_CONTEXT_MINOR_VERSION, version.y, EGL_NONE};
    eglBindAPI(isEs ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    context_ = eglCreateContext(display_, config, EGL_NO_CONTEXT, attributes);
    requireEgl(context_ != EGL_NO_CONTEXT && eglMakeCurrent(display_, surface_, surface_, context_), "make a context");
}

HeadlessContext::~HeadlessContext() {
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display_, context_);
    eglDestroySurface(display_, surface_);
}

std::string rendererName() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

void requireRenderer(const std::string& part) {
    if (rendererName().find(part) == std::string::npos)
        throw std::runtime_error("the renderer is " + rendererName() + ", not " + part);
}

void requireNoGlError() {
    if (const GLenum error = glGetError()) throw std::runtime_error("GL reported error " + std::to_string(error));
}

}  // namespace kit
