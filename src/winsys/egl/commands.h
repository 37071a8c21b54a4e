// EGL's commands, named without their prefix. They throw winsys::Error; vendor.cpp wraps them for libglvnd.
// Templates over Word serve both a core command, with EGLAttrib, and its older extension, with EGLint.
#pragma once

#include "winsys/egl/objects.h"

namespace tessera::egl {

// display.cpp
const char* platformExtensions();
template <class Word>
EGLDisplay GetPlatformDisplay(EGLenum platform, void* native, const Word* attributes);
EGLDisplay GetDisplay(void* native);
EGLBoolean Initialize(EGLDisplay handle, EGLint* major, EGLint* minor);
EGLBoolean Terminate(EGLDisplay handle);
const char* QueryString(EGLDisplay handle, EGLint name);
EGLBoolean QueryDevices(EGLint capacity, EGLDeviceEXT* devices, EGLint* count);
EGLBoolean QueryDeviceAttrib(EGLDeviceEXT device, EGLint name, EGLAttrib* value);
const char* QueryDeviceString(EGLDeviceEXT device, EGLint name);
EGLBoolean QueryDisplayAttrib(EGLDisplay handle, EGLint name, EGLAttrib* value);

// config.cpp
EGLBoolean GetConfigs(EGLDisplay handle, EGLConfig* configs, EGLint capacity, EGLint* count);
EGLBoolean ChooseConfig(EGLDisplay handle, const EGLint* attributes, EGLConfig* configs, EGLint capacity,
                        EGLint* count);
EGLBoolean GetConfigAttrib(EGLDisplay handle, EGLConfig config, EGLint name, EGLint* value);

// surface.cpp
EGLSurface CreateWindowSurface(EGLDisplay handle, EGLConfig config, EGLNativeWindowType window,
                               const EGLint* attributes);
EGLSurface CreatePixmapSurface(EGLDisplay handle, EGLConfig config, EGLNativePixmapType pixmap,
                               const EGLint* attributes);
template <class Word>
EGLSurface CreatePlatformWindowSurface(EGLDisplay handle, EGLConfig config, void* window, const Word* attributes);
template <class Word>
EGLSurface CreatePlatformPixmapSurface(EGLDisplay handle, EGLConfig config, void* pixmap, const Word* attributes);
EGLSurface CreatePbufferSurface(EGLDisplay handle, EGLConfig config, const EGLint* attributes);
EGLSurface CreatePbufferFromClientBuffer(EGLDisplay handle, EGLenum type, EGLClientBuffer buffer, EGLConfig config,
                                         const EGLint* attributes);
EGLBoolean DestroySurface(EGLDisplay handle, EGLSurface surface);
EGLBoolean QuerySurface(EGLDisplay handle, EGLSurface surface, EGLint name, EGLint* value);
EGLBoolean SurfaceAttrib(EGLDisplay handle, EGLSurface surface, EGLint name, EGLint value);
EGLBoolean BindTexImage(EGLDisplay handle, EGLSurface surface, EGLint buffer);
EGLBoolean ReleaseTexImage(EGLDisplay handle, EGLSurface surface, EGLint buffer);
EGLBoolean SwapBuffers(EGLDisplay handle, EGLSurface surface);
EGLBoolean SwapBuffersWithDamage(EGLDisplay handle, EGLSurface surface, const EGLint* rectangles, EGLint count);
EGLBoolean SwapInterval(EGLDisplay handle, EGLint interval);
EGLBoolean CopyBuffers(EGLDisplay handle, EGLSurface surface, EGLNativePixmapType pixmap);

// context.cpp
EGLBoolean BindAPI(EGLenum api);
EGLenum QueryAPI();
EGLContext GetCurrentContext();
EGLDisplay GetCurrentDisplay();
EGLSurface GetCurrentSurface(EGLint which);
EGLContext CreateContext(EGLDisplay handle, EGLConfig config, EGLContext share, const EGLint* attributes);
EGLBoolean DestroyContext(EGLDisplay handle, EGLContext context);
EGLBoolean MakeCurrent(EGLDisplay handle, EGLSurface draw, EGLSurface read, EGLContext context);
EGLBoolean QueryContext(EGLDisplay handle, EGLContext context, EGLint name, EGLint* value);
EGLBoolean ReleaseThread();
EGLBoolean WaitClient();
EGLBoolean WaitNative(EGLint engine);

// sync.cpp
template <class Word>
EGLSync CreateSync(EGLDisplay handle, EGLenum type, const Word* attributes);
EGLBoolean DestroySync(EGLDisplay handle, EGLSync sync);
EGLint ClientWaitSync(EGLDisplay handle, EGLSync sync, EGLint flags, EGLTime timeout);
EGLBoolean WaitSync(EGLDisplay handle, EGLSync sync, EGLint flags);
template <class Word>
EGLBoolean GetSyncAttrib(EGLDisplay handle, EGLSync sync, EGLint name, Word* value);

// image.cpp
template <class Word>
EGLImage CreateImage(EGLDisplay handle, EGLContext context, EGLenum target, EGLClientBuffer buffer,
                     const Word* attributes);
EGLBoolean DestroyImage(EGLDisplay handle, EGLImage image);

// debug.cpp. The first two return an error code, which vendor.cpp takes from the thread.
void DebugMessageControl(EGLDEBUGPROCKHR callback, const EGLAttrib* attributes);
void LabelObject(EGLDisplay handle, EGLenum type, EGLObjectKHR object, EGLLabelKHR label);
EGLBoolean QueryDebug(EGLint name, EGLAttrib* value);

}  // namespace tessera::egl
