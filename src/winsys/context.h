// A context as every window system holds it, and what each thread has current.
#pragma once

#include <memory>

#include "gl/winsys.h"
#include "winsys/surface.h"

namespace tessera::winsys {

// What a window system calls each refusal to make a context.
struct RefusalCodes {
    int noSuchVersion, badFlags, badShare, outOfMemory;
};

// Below OpenGL 3.2, the profile that a program asks for is ignored.
inline bool hasProfiles(const gl::ContextRequest& request) {
    return request.major > 3 || (request.major == 3 && request.minor >= 2);
}

class Context {
public:
    // Throws an Error with one of the codes.
    Context(const gl::ContextRequest& request, const RefusalCodes& codes, pipeline::Device& device = openDevice());
    virtual ~Context() = default;

    gl::Context& gl() const { return *gl_; }
    pipeline::Device& device() const { return device_; }

    const void* claimant = nullptr;  // the thread that has it current

private:
    pipeline::Device& device_;
    gl::ContextPointer gl_;
};

// A binding keeps its objects alive, which is how their destruction waits until they are no longer current.
struct Binding {
    std::shared_ptr<Context> context;
    std::shared_ptr<Surface> draw, read;
};

// What no other thread may have current at the same time.
enum class Exclusive : uint8_t { Nothing, Context, ContextAndSurfaces };

// False, with nothing changed, if another thread is in the way. The old context's work is completed but not presented.
// A thread's binding ends with the thread.
bool makeCurrent(Binding binding, Exclusive exclusive);
void releaseCurrent();
const Binding& currentBinding();

// The calling thread's context, if the window system that T belongs to made it.
template <class T>
T* currentContext() {
    return dynamic_cast<T*>(currentBinding().context.get());
}

// glFlush, if the thread has a context.
void flushCurrent();
// The same before the context stops being current, unless it was made not to.
void flushForRelease();
// glXWaitGL and eglWaitClient: what GL has drawn is there for the window system to see.
void waitForGl();
// glXWaitX and eglWaitNative: what the window system has drawn is there for GL to see.
void waitForNative();

}  // namespace tessera::winsys
