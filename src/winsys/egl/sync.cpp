// Fences (EGL 1.5, section 3.8.1).
#include <type_traits>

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
    gl::finish(currentContextOn(display).gl());
    return display.syncs.add(std::make_shared<Sync>());
}

EGLBoolean DestroySync(EGLDisplay handle, EGLSync sync) {
    Display& display = Display::findInitialized(handle);
    display.syncs.remove(display.sync(sync).get());
    return EGL_TRUE;
}

EGLint ClientWaitSync(EGLDisplay handle, EGLSync sync, EGLint, EGLTime) {
    Display::findInitialized(handle).sync(sync);
    return EGL_CONDITION_SATISFIED;
}

EGLBoolean WaitSync(EGLDisplay handle, EGLSync sync, EGLint flags) {
    const Display& display = Display::findInitialized(handle);
    display.sync(sync);
    currentContextOn(display);
    require(flags == 0, EGL_BAD_PARAMETER, "flags is {:#x}, and not 0", flags);
    return EGL_TRUE;
}

template <class Word>
EGLBoolean GetSyncAttrib(EGLDisplay handle, EGLSync sync, EGLint name, Word* value) {
    Display::findInitialized(handle).sync(sync);
    require(value, EGL_BAD_PARAMETER, "value is null");
    switch (name) {
    case EGL_SYNC_TYPE: *value = EGL_SYNC_FENCE; break;
    case EGL_SYNC_STATUS: *value = EGL_SIGNALED; break;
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
