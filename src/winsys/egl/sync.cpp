// Fences (EGL 1.5, section 3.8.1).
#include <type_traits>

#include "pipeline/commands/fence.h"
#include "winsys/egl/commands.h"

namespace tessera::egl {
namespace {

const Context& currentContextOn(const Display& display) {
    const Context* context = winsys::currentContext<Context>();
    require(context && context->display == &display, EGL_BAD_MATCH, "no context of this display is current");
    return *context;
}

}  // namespace

template <class Word>
EGLSync CreateSync(EGLDisplay handle, EGLenum type, const Word* attributes) {
    constexpr EGLint kBadType = std::is_same_v<Word, EGLint> ? EGL_BAD_ATTRIBUTE : EGL_BAD_PARAMETER;
    Display& display = Display::findInitialized(handle);
    require(type == EGL_SYNC_FENCE, kBadType, "sync type {:#x} is not a fence", type);
    require(!attributes || attributes[0] == EGL_NONE, EGL_BAD_ATTRIBUTE, "a fence has no attributes");
    const auto sync = std::make_shared<Sync>();
    sync->fence = gl::insertFence(currentContextOn(display).gl());
    return display.syncs.add(sync);
}

EGLBoolean DestroySync(EGLDisplay handle, EGLSync sync) {
    Display& display = Display::findInitialized(handle);
    display.syncs.remove(display.sync(sync).get());
    return EGL_TRUE;
}

EGLint ClientWaitSync(EGLDisplay handle, EGLSync sync, EGLint, EGLTime timeout) {
    const std::shared_ptr<pipeline::Fence> fence = Display::findInitialized(handle).sync(sync)->fence;
    return waitFor(*fence, pipeline::timeoutOf(timeout)) ? EGL_CONDITION_SATISFIED : EGL_TIMEOUT_EXPIRED;
}

EGLBoolean WaitSync(EGLDisplay handle, EGLSync sync, EGLint flags) {
    const Display& display = Display::findInitialized(handle);
    const std::shared_ptr<pipeline::Fence> fence = display.sync(sync)->fence;
    const Context& context = currentContextOn(display);
    require(flags == 0, EGL_BAD_PARAMETER, "flags is {:#x}, and not 0", flags);
    gl::flushedQueue(context.gl()).waitOnDevice(fence);
    return EGL_TRUE;
}

template <class Word>
EGLBoolean GetSyncAttrib(EGLDisplay handle, EGLSync sync, EGLint name, Word* value) {
    const std::shared_ptr<pipeline::Fence> fence = Display::findInitialized(handle).sync(sync)->fence;
    require(value, EGL_BAD_PARAMETER, "value is null");
    switch (name) {
    case EGL_SYNC_TYPE: *value = EGL_SYNC_FENCE; break;
    case EGL_SYNC_STATUS: *value = waitFor(*fence, {}) ? EGL_SIGNALED : EGL_UNSIGNALED; break;
    case EGL_SYNC_CONDITION: *value = EGL_SYNC_PRIOR_COMMANDS_COMPLETE; break;
    default: fail(EGL_BAD_ATTRIBUTE, "syncs have no attribute {:#x}", name);
    }
    return EGL_TRUE;
}

template EGLSync CreateSync(EGLDisplay, EGLenum, const EGLint*);
template EGLSync CreateSync(EGLDisplay, EGLenum, const EGLAttrib*);
template EGLBoolean GetSyncAttrib(EGLDisplay, EGLSync, EGLint, EGLint*);
template EGLBoolean GetSyncAttrib(EGLDisplay, EGLSync, EGLint, EGLAttrib*);

}  // namespace tessera::egl
