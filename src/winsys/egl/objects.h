// What EGL's handles stand for, and each thread's EGL state.
#pragma once

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "winsys/context.h"
#include "winsys/error.h"
#include "winsys/handles.h"
#include "winsys/platform/platform.h"

namespace tessera::egl {

using winsys::fail;
using winsys::require;

struct ThreadState {
    EGLint error = EGL_SUCCESS;
    EGLenum api = EGL_OPENGL_ES_API;
    EGLLabelKHR label = nullptr;
    EGLLabelKHR subjectLabel = nullptr;  // of the object that the running command works on
};

ThreadState& thread();

struct Labelled {
    EGLLabelKHR label = nullptr;
};

struct Config : winsys::Config {
    EGLint id = 0;
    std::optional<winsys::NativeVisual> visual;  // for windows and pixmaps

    // Empty if configs have no such attribute.
    std::optional<EGLint> attribute(EGLint name) const;
};

// The attributes that a surface is made with or given later, which it reports back.
struct SurfaceSettings {
    EGLint colorSpace = EGL_GL_COLORSPACE_LINEAR;
    EGLint renderBuffer = EGL_BACK_BUFFER;
    EGLint swapBehavior = EGL_BUFFER_DESTROYED;
    EGLint textureFormat = EGL_NO_TEXTURE, textureTarget = EGL_NO_TEXTURE;
    EGLint mipmapTexture = EGL_FALSE, mipmapLevel = 0;
    EGLint largestPbuffer = EGL_FALSE;
    EGLint width = 0, height = 0;
};

struct Surface final : winsys::Surface, Labelled {
    using winsys::Surface::Surface;

    // A pbuffer has one colour buffer. Programs call it both GL_BACK and GL_FRONT, since drivers differ.
    std::shared_ptr<pipeline::Image> image(Buffer buffer) override {
        return winsys::Surface::image(type == EGL_PBUFFER_BIT && buffer == Buffer::Front ? Buffer::Back : buffer);
    }

    bool isLost() const { return target() && target()->isLost(); }
    // When its handle ends. It lives on while it is current.
    void detach() const {
        if (target()) target()->detach();
    }

    EGLint type = EGL_PBUFFER_BIT;
    Config config;
    SurfaceSettings settings;
    uintptr_t nativeHandle = 0;
    bool boundAsTexture = false;
};

struct Display;

struct Context final : winsys::Context, Labelled {
    using winsys::Context::Context;

    Display* display = nullptr;
    EGLenum api = EGL_OPENGL_ES_API;
    EGLint majorVersion = 1;
    std::optional<Config> config;
};

// Making a fence completes the work before it, so every fence is signalled.
struct Sync : Labelled {
    std::shared_ptr<pipeline::Fence> fence;
};

struct Image : Labelled {
    gl::SharedImage shared;
};

// Displays live as long as the process.
struct Display : Labelled {
    // Fail with the error for a bad handle, and make the object the subject of the command's debug messages.
    static Display& find(EGLDisplay handle);
    static Display& findInitialized(EGLDisplay handle);
    const Config& config(EGLConfig handle) const;
    std::shared_ptr<Surface> surface(EGLSurface handle) const;
    std::shared_ptr<Context> context(EGLContext handle) const;
    std::shared_ptr<Sync> sync(EGLSync handle) const;
    std::shared_ptr<Image> image(EGLImage handle) const;

    bool hasWindows() const { return configs.front().visual.has_value(); }

    EGLenum platform = EGL_NONE;  // EGL_NONE for the default display: X11 if there is a server
    void* native = nullptr;
    int screen = -1;  // or the connection's default

    std::atomic<bool> initialized = false;
    pipeline::Device* device = nullptr;
    std::shared_ptr<winsys::Platform> windowSystem;
    std::vector<Config> configs;
    winsys::Handles<Surface> surfaces;
    winsys::Handles<Context> contexts;
    winsys::Handles<Sync> syncs;
    winsys::Handles<Image> images;
};

std::vector<Config> createConfigs(const std::vector<winsys::NativeVisual>& visuals);
// What glEGLImageTargetTexture2DOES calls.
gl::SharedImage resolveImage(void* handle);
// Sets the thread's error, and tells the debug callback.
void reportError(const char* command, const winsys::Error& error);

}  // namespace tessera::egl
