// Contexts, and what is current on a thread (EGL 1.5, sections 3.7, 3.8 and 3.12).
#include "winsys/egl/commands.h"

namespace tessera::egl {
namespace {

constexpr winsys::RefusalCodes kRefusalCodes = {
    .noSuchVersion = EGL_BAD_MATCH, .badFlags = EGL_BAD_MATCH, .badShare = EGL_BAD_MATCH, .outOfMemory = EGL_BAD_ALLOC};

bool readBoolean(const winsys::Attribute& attribute) {
    require(attribute.value == EGL_TRUE || attribute.value == EGL_FALSE, EGL_BAD_ATTRIBUTE,
            "attribute {:#x} is {}, and not true or false", attribute.name, attribute.value);
    return attribute.value == EGL_TRUE;
}

void readFlags(gl::ContextFlags& flags, intptr_t bits, bool isEs) {
    constexpr intptr_t kDebug = EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR, kRobust = EGL_CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR,
                       kForward = EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR;
    const intptr_t known = isEs ? kDebug : kDebug | kRobust | kForward;
    require((bits & ~known) == 0, EGL_BAD_ATTRIBUTE, "this API has no context flags {:#x}", bits & ~known);
    flags.debug |= (bits & kDebug) != 0;
    flags.robustAccess |= (bits & kRobust) != 0;
    flags.forwardCompatible |= (bits & kForward) != 0;
}

gl::Api desktopApi(const gl::ContextRequest& request, intptr_t profile) {
    if (!winsys::hasProfiles(request) || profile == EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT)
        return gl::Api::Compatibility;
    require(profile == EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_BAD_MATCH, "{:#x} is not one profile", profile);
    return gl::Api::Core;
}

gl::ContextRequest readRequest(bool isEs, const EGLint* attributes) {
    gl::ContextRequest request = {.resolveImage = resolveImage};
    intptr_t profile = EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT;
    for (const winsys::Attribute& attribute : winsys::Attributes(attributes, EGL_NONE)) {
        const auto [name, value] = attribute;
        const bool isDesktopOnly =
            name == EGL_CONTEXT_OPENGL_PROFILE_MASK || name == EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE;
        require(!isEs || !isDesktopOnly, EGL_BAD_ATTRIBUTE, "OpenGL ES has no context attribute {:#x}", name);
        switch (name) {
        case EGL_CONTEXT_MAJOR_VERSION: request.major = static_cast<int>(value); break;
        case EGL_CONTEXT_MINOR_VERSION: request.minor = static_cast<int>(value); break;
        case EGL_CONTEXT_OPENGL_PROFILE_MASK: profile = value; break;
        case EGL_CONTEXT_FLAGS_KHR: readFlags(request.flags, value, isEs); break;
        case EGL_CONTEXT_OPENGL_DEBUG: request.flags.debug = readBoolean(attribute); break;
        case EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE: request.flags.forwardCompatible = readBoolean(attribute); break;
        case EGL_CONTEXT_OPENGL_ROBUST_ACCESS:
        case EGL_CONTEXT_OPENGL_ROBUST_ACCESS_EXT: request.flags.robustAccess = readBoolean(attribute); break;
        case EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY:
        case EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT:
            require(value == EGL_NO_RESET_NOTIFICATION || value == EGL_LOSE_CONTEXT_ON_RESET, EGL_BAD_ATTRIBUTE,
                    "{:#x} is no reset notification strategy", value);
            request.flags.loseContextOnReset = value == EGL_LOSE_CONTEXT_ON_RESET;
            break;
        case EGL_CONTEXT_OPENGL_NO_ERROR_KHR: request.flags.noError = readBoolean(attribute); break;
        case EGL_CONTEXT_RELEASE_BEHAVIOR_KHR:
            require(value == EGL_CONTEXT_RELEASE_BEHAVIOR_NONE_KHR || value == EGL_CONTEXT_RELEASE_BEHAVIOR_FLUSH_KHR,
                    EGL_BAD_ATTRIBUTE, "{:#x} is no release behaviour", value);
            request.flags.flushesOnRelease = value == EGL_CONTEXT_RELEASE_BEHAVIOR_FLUSH_KHR;
            break;
        default: fail(EGL_BAD_ATTRIBUTE, "contexts have no attribute {:#x}", name);
        }
    }
    request.api = isEs ? gl::Api::Es : desktopApi(request, profile);
    return request;
}

std::shared_ptr<Surface> surfaceFor(const Display& display, const Context& context, EGLSurface handle) {
    if (handle == EGL_NO_SURFACE) return nullptr;
    std::shared_ptr<Surface> surface = display.surface(handle);
    require(!context.config || context.config->isCompatibleWith(surface->config), EGL_BAD_MATCH,
            "the context and the surface have different buffers");
    return surface;
}

void release() {
    if (!winsys::currentContext<Context>()) return;
    winsys::flushForRelease();
    winsys::releaseCurrent();
}

EGLint renderBufferOf(const Context& context) {
    const winsys::Binding& binding = winsys::currentBinding();
    if (binding.context.get() != &context || !binding.draw) return EGL_NONE;
    return static_cast<const Surface&>(*binding.draw).settings.renderBuffer;
}

}  // namespace

EGLBoolean BindAPI(EGLenum api) {
    require(api == EGL_OPENGL_API || api == EGL_OPENGL_ES_API, EGL_BAD_PARAMETER, "{:#x} is not OpenGL or OpenGL ES",
            api);
    thread().api = api;
    return EGL_TRUE;
}

EGLenum QueryAPI() { return thread().api; }

EGLContext GetCurrentContext() { return winsys::currentContext<Context>(); }

EGLDisplay GetCurrentDisplay() {
    const Context* context = winsys::currentContext<Context>();
    return context ? context->display : EGL_NO_DISPLAY;
}

EGLSurface GetCurrentSurface(EGLint which) {
    require(which == EGL_DRAW || which == EGL_READ, EGL_BAD_PARAMETER, "{:#x} is not EGL_DRAW or EGL_READ", which);
    const winsys::Binding& binding = winsys::currentBinding();
    return dynamic_cast<Surface*>((which == EGL_DRAW ? binding.draw : binding.read).get());
}

EGLContext CreateContext(EGLDisplay handle, EGLConfig configHandle, EGLContext shareHandle, const EGLint* attributes) {
    Display& display = Display::findInitialized(handle);
    const auto config = configHandle == EGL_NO_CONFIG_KHR ? std::nullopt : std::optional(display.config(configHandle));
    const auto share = shareHandle == EGL_NO_CONTEXT ? nullptr : display.context(shareHandle);
    thread().subjectLabel = display.label;
    gl::ContextRequest request = readRequest(thread().api == EGL_OPENGL_ES_API, attributes);
    request.shareWith = share ? &share->gl() : nullptr;

    const auto context = std::make_shared<Context>(request, kRefusalCodes, *display.device);
    context->display = &display;
    context->api = thread().api;
    context->majorVersion = request.major;
    context->config = config;
    return display.contexts.add(context);
}

EGLBoolean DestroyContext(EGLDisplay handle, EGLContext context) {
    Display& display = Display::findInitialized(handle);
    display.contexts.remove(display.context(context).get());
    return EGL_TRUE;
}

EGLBoolean MakeCurrent(EGLDisplay handle, EGLSurface draw, EGLSurface read, EGLContext contextHandle) {
    if (contextHandle == EGL_NO_CONTEXT) {
        Display::find(handle);  // which may have been terminated
        require(draw == EGL_NO_SURFACE && read == EGL_NO_SURFACE, EGL_BAD_MATCH, "surfaces need a context");
        release();
        return EGL_TRUE;
    }
    const Display& display = Display::findInitialized(handle);
    const std::shared_ptr<Context> context = display.context(contextHandle);
    const winsys::Binding binding = {context, surfaceFor(display, *context, draw), surfaceFor(display, *context, read)};
    thread().subjectLabel = context->label;
    require(!binding.draw == !binding.read, EGL_BAD_MATCH, "give two surfaces or none");

    if (winsys::currentContext<Context>()) winsys::flushForRelease();
    if (binding.draw && binding.draw != winsys::currentBinding().draw) binding.draw->synchronize();
    require(winsys::makeCurrent(binding, winsys::Exclusive::ContextAndSurfaces), EGL_BAD_ACCESS,
            "the context or a surface is current on another thread");
    return EGL_TRUE;
}

EGLBoolean QueryContext(EGLDisplay handle, EGLContext contextHandle, EGLint name, EGLint* value) {
    const auto context = Display::findInitialized(handle).context(contextHandle);
    require(value, EGL_BAD_PARAMETER, "value is null");
    switch (name) {
    case EGL_CONFIG_ID: *value = context->config ? context->config->id : 0; break;
    case EGL_CONTEXT_CLIENT_TYPE: *value = static_cast<EGLint>(context->api); break;
    case EGL_CONTEXT_CLIENT_VERSION: *value = context->majorVersion; break;
    case EGL_RENDER_BUFFER: *value = renderBufferOf(*context); break;
    default: fail(EGL_BAD_ATTRIBUTE, "contexts have no attribute {:#x}", name);
    }
    return EGL_TRUE;
}

EGLBoolean ReleaseThread() {
    release();
    thread() = {};
    return EGL_TRUE;
}

EGLBoolean WaitClient() {
    winsys::waitForGl();
    return EGL_TRUE;
}

EGLBoolean WaitNative(EGLint engine) {
    require(engine == EGL_CORE_NATIVE_ENGINE, EGL_BAD_PARAMETER, "{:#x} is no marking engine", engine);
    winsys::waitForNative();
    return EGL_TRUE;
}

}  // namespace tessera::egl
