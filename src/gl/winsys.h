// The GL layer as a window system sees it. It names no GL type, so it can be included beside Khronos's headers.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "pipeline/commands/blitter.h"
#include "pipeline/commands/queue.h"

namespace tessera::gl {

struct Context;

// A request for Es gets Es1 if its major version is 1.
enum class Api : uint8_t { Compatibility, Core, Es, Es1 };

struct ContextFlags {
    bool debug = false, forwardCompatible = false, robustAccess = false, loseContextOnReset = false;
    bool noError = false;  // errors are still found, and do no harm, but glGetError keeps them to itself
    bool flushesOnRelease = true;
};

// The image behind an EGLImage. `image` is null if the handle is not one.
struct SharedImage {
    std::shared_ptr<pipeline::Image> image;
    uint32_t internalFormat = 0;
};
using ImageResolver = SharedImage (*)(void* handle);

struct ContextRequest {
    Api api = Api::Compatibility;  // a profile means nothing below version 3.2, as EGL and GLX say
    int major = 1, minor = 0;
    ContextFlags flags;
    Context* shareWith = nullptr;
    ImageResolver resolveImage = nullptr;
};

enum class Refusal : uint8_t { None, NoSuchVersion, BadFlags, BadShare, OutOfMemory };

struct ContextDeleter {
    void operator()(Context* context) const noexcept;  // the context is current on no thread
};
using ContextPointer = std::unique_ptr<Context, ContextDeleter>;

struct ContextResult {
    ContextPointer context;
    Refusal refusal = Refusal::None;
    std::string reason;  // for the caller to report
};

// The context has the highest version that serves the request: 4.6, ES 3.2 or ES 1.1.
ContextResult createContext(pipeline::Device& device, const ContextRequest& request);
int highestVersion(Api api);  // major * 10 + minor

// A window, pbuffer or client's buffer: the images of a default framebuffer.
class Drawable {
public:
    enum class Buffer : uint8_t { Front, Back, DepthStencil };
    struct Visual {
        pipeline::Format color;         // with Encoding::Srgb if it is capable of that
        pipeline::Format depthStencil;  // Channels::None without one
        uint32_t samples = 1;
        uint8_t accumulationBits = 0;
        bool doubleBuffered = false;  // if not there is only Front, which OpenGL ES calls GL_BACK
    };

    virtual ~Drawable() = default;

    // Null if the visual has no such buffer. It may be made on first use, and holds until drawableChanged().
    virtual std::shared_ptr<pipeline::Image> image(Buffer buffer) = 0;
    // Called by glViewport: the moment to notice that a window has a new size, and call drawableChanged().
    virtual void checkSize(Context& context) = 0;
    // Called before the size is used: one whose images were not asked for since drawableChanged() may take a new size.
    virtual void prepareSize() {}
    // Called by glFlush and glFinish, when Front may have been drawn to.
    virtual void presentFront(Context& context) = 0;

    Visual visual;
    uint32_t width = 0, height = 0;
    bool frontChanged = false;  // set when Front becomes a render target, and cleared before presentFront()
    std::shared_ptr<pipeline::Image> accumulation;  // the GL layer makes it on first use
};

// Flushes the thread's old context without presenting. A null context releases it; drawables may be null.
void makeCurrent(Context* context, std::shared_ptr<Drawable> draw, std::shared_ptr<Drawable> read);
Context* currentContext();
const ContextFlags& flagsOf(const Context& context);

// These take a context that is current on the calling thread, or on none. They may throw std::bad_alloc.

void drawableChanged(Context& context);           // one of its drawables has new images
pipeline::Queue& flushedQueue(Context& context);  // with all batched vertices submitted
pipeline::Blitter& blitterOf(Context& context);
void flush(Context& context);  // glFlush
void flushForSwap(Context& context);
// These three do not present. The first lets other contexts see its work, and the second completes that.
void submit(Context& context);
void finish(Context& context);
std::shared_ptr<pipeline::Fence> insertFence(Context& context);  // any thread can wait for it

// For EGL_KHR_gl_texture_2D_image. `image` is null if that is not a level of a complete two-dimensional texture.
SharedImage exportTextureLevel(Context& context, uint32_t texture, int level);
// The same for a renderbuffer, which must have storage with one sample.
SharedImage exportRenderbuffer(Context& context, uint32_t renderbuffer);
// For eglBindTexImage: makes the image level 0 of the bound two-dimensional texture.
void bindTextureImage(Context& context, const SharedImage& image);
// For glXCopyContext: the state that glPushAttrib(mask) covers.
void copyContextState(Context& source, Context& destination, uint32_t mask);

// Null for an unknown name. "gl/entry_points.def" lists those that some context has, in the types of "gl/enums.h", as
// TESSERA_ENTRY_POINT(result, name, (parameters), (arguments)).
using EntryPoint = void (*)();
EntryPoint findEntryPoint(std::string_view name);
// Raises the error for a command that no context has. "gl/absent_entry_points.def" lists those of the registry.
void refuseAbsent(const char* name);

}  // namespace tessera::gl
