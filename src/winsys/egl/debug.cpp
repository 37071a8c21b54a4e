// Errors and EGL_KHR_debug.
#include "winsys/egl/commands.h"

namespace tessera::egl {
namespace {

constexpr bool isMessageType(EGLint type) {
    return type >= EGL_DEBUG_MSG_CRITICAL_KHR && type <= EGL_DEBUG_MSG_INFO_KHR;
}
constexpr unsigned bitOf(EGLint type) { return 1u << (type - EGL_DEBUG_MSG_CRITICAL_KHR); }
constexpr unsigned kDefaultTypes = bitOf(EGL_DEBUG_MSG_CRITICAL_KHR) | bitOf(EGL_DEBUG_MSG_ERROR_KHR);

constinit std::atomic<EGLDEBUGPROCKHR> debugCallback = nullptr;
constinit std::atomic<unsigned> enabledTypes = kDefaultTypes;

template <class Object>
void setLabel(const winsys::Handles<Object>& objects, EGLObjectKHR handle, EGLLabelKHR label) {
    const std::shared_ptr<Object> object = objects.find(handle);
    require(object != nullptr, EGL_BAD_PARAMETER, "{} is not such an object of this display", handle);
    object->label = label;
}

}  // namespace

void reportError(const char* command, const winsys::Error& error) {
    ThreadState& state = thread();
    const EGLint type = error.code == EGL_BAD_ALLOC ? EGL_DEBUG_MSG_CRITICAL_KHR : EGL_DEBUG_MSG_ERROR_KHR;
    if (const EGLDEBUGPROCKHR callback = debugCallback; callback && (enabledTypes & bitOf(type)) != 0) {
        callback(error.code, command, type, state.label, state.subjectLabel, error.reason.c_str());
    }
    state.error = error.code;
}

void DebugMessageControl(EGLDEBUGPROCKHR callback, const EGLAttrib* attributes) {
    unsigned types = enabledTypes;
    for (const auto [type, enabled] : winsys::Attributes(attributes, EGL_NONE)) {
        require(isMessageType(type), EGL_BAD_ATTRIBUTE, "{:#x} is no message type", type);
        types = enabled != 0 ? types | bitOf(type) : types & ~bitOf(type);
    }
    enabledTypes = callback ? types : kDefaultTypes;
    debugCallback = callback;
}

EGLBoolean QueryDebug(EGLint name, EGLAttrib* value) {
    require(name == EGL_DEBUG_CALLBACK_KHR || isMessageType(name), EGL_BAD_ATTRIBUTE, "{:#x} is no debug state", name);
    require(value, EGL_BAD_PARAMETER, "value is null");
    *value =
        isMessageType(name) ? (enabledTypes & bitOf(name)) != 0 : reinterpret_cast<EGLAttrib>(debugCallback.load());
    return EGL_TRUE;
}

void LabelObject(EGLDisplay handle, EGLenum type, EGLObjectKHR object, EGLLabelKHR label) {
    switch (type) {
    case EGL_OBJECT_THREAD_KHR: thread().label = label; break;
    case EGL_OBJECT_DISPLAY_KHR:
        require(object == &Display::find(handle), EGL_BAD_PARAMETER, "the object is not the display");
        Display::find(handle).label = label;
        break;
    case EGL_OBJECT_CONTEXT_KHR: setLabel(Display::findInitialized(handle).contexts, object, label); break;
    case EGL_OBJECT_SURFACE_KHR: setLabel(Display::findInitialized(handle).surfaces, object, label); break;
    case EGL_OBJECT_IMAGE_KHR: setLabel(Display::findInitialized(handle).images, object, label); break;
    case EGL_OBJECT_SYNC_KHR: setLabel(Display::findInitialized(handle).syncs, object, label); break;
    default: fail(EGL_BAD_PARAMETER, "{:#x} is no type of object", type);
    }
}

}  // namespace tessera::egl
