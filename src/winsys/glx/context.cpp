// Contexts, and what is current on a thread (GLX 1.4, section 3.3.7, and GLX_ARB_create_context).
#include "winsys/glx/commands.h"

namespace tessera::glx {
namespace {

winsys::Handles<Context>& contexts() { return winsys::lasting<winsys::Handles<Context>>(); }

template <class Value>
Value ofCurrent(Value Context::*member) {
    const Context* context = winsys::currentContext<Context>();
    return context ? context->*member : Value{};
}

std::shared_ptr<Context> findContext(GLXContext handle) {
    // A destroyed context stays valid for as long as it is current.
    if (handle && handle == GetCurrentContext())
        return std::static_pointer_cast<Context>(winsys::currentBinding().context);
    std::shared_ptr<Context> context = contexts().find(handle);
    require(context != nullptr, kBadContext, "{} is not a context", static_cast<void*>(handle));
    return context;
}

void requireRgba(intptr_t renderType) {
    require(renderType != GLX_COLOR_INDEX_TYPE, BadMatch, "no config has colour indices");
    require(renderType == GLX_RGBA_TYPE, BadValue, "{:#x} is no render type", renderType);
}

void readFlags(gl::ContextFlags& flags, intptr_t bits) {
    constexpr intptr_t kKnown =
        GLX_CONTEXT_DEBUG_BIT_ARB | GLX_CONTEXT_FORWARD_COMPATIBLE_BIT_ARB | GLX_CONTEXT_ROBUST_ACCESS_BIT_ARB;
    require((bits & ~kKnown) == 0, BadValue, "contexts have no flags {:#x}", bits & ~kKnown);
    flags.debug = (bits & GLX_CONTEXT_DEBUG_BIT_ARB) != 0;
    flags.forwardCompatible = (bits & GLX_CONTEXT_FORWARD_COMPATIBLE_BIT_ARB) != 0;
    flags.robustAccess = (bits & GLX_CONTEXT_ROBUST_ACCESS_BIT_ARB) != 0;
}

gl::Api apiOf(const gl::ContextRequest& request, intptr_t profile) {
    switch (profile) {
    case GLX_CONTEXT_CORE_PROFILE_BIT_ARB: return winsys::hasProfiles(request) ? gl::Api::Core : gl::Api::Compatibility;
    case GLX_CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB: return gl::Api::Compatibility;
    case GLX_CONTEXT_ES2_PROFILE_BIT_EXT: return gl::Api::Es;
    default: fail(kBadProfile, "{:#x} is not one profile", profile);
    }
}

gl::ContextRequest readRequest(const int* attributes) {
    gl::ContextRequest request;
    intptr_t profile = GLX_CONTEXT_CORE_PROFILE_BIT_ARB;
    for (const auto [name, value] : winsys::Attributes(attributes, None)) {
        switch (name) {
        case GLX_CONTEXT_MAJOR_VERSION_ARB: request.major = static_cast<int>(value); break;
        case GLX_CONTEXT_MINOR_VERSION_ARB: request.minor = static_cast<int>(value); break;
        case GLX_CONTEXT_PROFILE_MASK_ARB: profile = value; break;
        case GLX_CONTEXT_FLAGS_ARB: readFlags(request.flags, value); break;
        case GLX_RENDER_TYPE: requireRgba(value); break;
        case GLX_SCREEN: break;  // the config's is used
        case GLX_CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB:
            require(value == GLX_NO_RESET_NOTIFICATION_ARB || value == GLX_LOSE_CONTEXT_ON_RESET_ARB, BadValue,
                    "{:#x} is no reset notification strategy", value);
            request.flags.loseContextOnReset = value == GLX_LOSE_CONTEXT_ON_RESET_ARB;
            break;
        case GLX_CONTEXT_OPENGL_NO_ERROR_ARB: request.flags.noError = value != 0; break;
        case GLX_CONTEXT_RELEASE_BEHAVIOR_ARB:
            require(value == GLX_CONTEXT_RELEASE_BEHAVIOR_NONE_ARB || value == GLX_CONTEXT_RELEASE_BEHAVIOR_FLUSH_ARB,
                    BadValue, "{:#x} is no release behaviour", value);
            request.flags.flushesOnRelease = value == GLX_CONTEXT_RELEASE_BEHAVIOR_FLUSH_ARB;
            break;
        default: fail(BadValue, "contexts have no attribute {:#x}", name);
        }
    }
    request.api = apiOf(request, profile);
    return request;
}

GLXContext createContext(const Config& config, GLXContext shareHandle, gl::ContextRequest request) {
    const bool isEs = request.api == gl::Api::Es;
    const winsys::RefusalCodes codes = {.noSuchVersion = isEs ? kBadProfile : BadMatch,
                                        .badFlags = BadMatch,
                                        .badShare = BadMatch,
                                        .outOfMemory = BadAlloc};
    const auto share = shareHandle ? findContext(shareHandle) : nullptr;
    request.shareWith = share ? &share->gl() : nullptr;
    const auto context = std::make_shared<Context>(request, codes);
    context->config = &config;
    return reinterpret_cast<GLXContext>(contexts().add(context));
}

}  // namespace

// A program that asks for an indirect context gets a direct one: the server has no renderer of ours.
GLXContext CreateContext(Display* display, XVisualInfo* visual, GLXContext share, Bool) {
    return createContext(Config::from(display, visual), share, {});
}

GLXContext CreateNewContext(Display*, GLXFBConfig config, int renderType, GLXContext share, Bool) {
    requireRgba(renderType);
    return createContext(Config::from(config), share, {});
}

GLXContext CreateContextAttribs(Display*, GLXFBConfig config, GLXContext share, Bool, const int* attributes) {
    return createContext(Config::from(config), share, readRequest(attributes));
}

void DestroyContext(Display*, GLXContext context) { contexts().remove(findContext(context).get()); }

void CopyContext(Display*, GLXContext sourceHandle, GLXContext destinationHandle, unsigned long mask) {
    const auto source = findContext(sourceHandle), destination = findContext(destinationHandle);
    require(!destination->claimant, BadAccess, "the destination is current");
    if (source.get() == winsys::currentContext<Context>()) winsys::flushCurrent();
    gl::copyContextState(source->gl(), destination->gl(), static_cast<uint32_t>(mask));
}

Bool IsDirect(Display*, GLXContext context) { return findContext(context) != nullptr; }

int QueryContext(Display*, GLXContext handle, int name, int* value) {
    const Config& config = *findContext(handle)->config;
    switch (name) {
    case GLX_FBCONFIG_ID: *value = config.id; break;
    case GLX_VISUAL_ID: *value = static_cast<int>(config.visual.id); break;
    case GLX_SCREEN: *value = config.visual.screen; break;
    case GLX_RENDER_TYPE: *value = GLX_RGBA_TYPE; break;
    default: return GLX_BAD_ATTRIBUTE;
    }
    return Success;
}

GLXContext GetCurrentContext() { return reinterpret_cast<GLXContext>(winsys::currentContext<Context>()); }
Display* GetCurrentDisplay() { return ofCurrent(&Context::display); }
GLXDrawable GetCurrentDrawable() { return ofCurrent(&Context::draw); }
GLXDrawable GetCurrentReadDrawable() { return ofCurrent(&Context::read); }

Bool MakeCurrent(Display* display, GLXDrawable drawable, GLXContext context) {
    return MakeContextCurrent(display, drawable, drawable, context);
}

Bool MakeContextCurrent(Display* display, GLXDrawable draw, GLXDrawable read, GLXContext handle) {
    require((draw == None) == (read == None), BadMatch, "give two drawables or none");
    require(handle || draw == None, BadMatch, "drawables need a context");
    const bool hadContext = winsys::currentContext<Context>() != nullptr;
    if (hadContext) winsys::flushForRelease();
    if (!handle) {
        if (hadContext) winsys::releaseCurrent();
        return True;
    }

    const std::shared_ptr<Context> context = findContext(handle);

    winsys::Binding binding = {context};
    if (draw != None) {
        binding.draw = Drawable::from(display, draw)->surfaceFor(display, *context->config);
        binding.read = Drawable::from(display, read)->surfaceFor(display, *context->config);
        if (binding.draw != winsys::currentBinding().draw) binding.draw->synchronize();
    }
    require(winsys::makeCurrent(binding, winsys::Exclusive::Context), BadAccess,
            "the context is current on another thread");
    context->display = display;
    context->draw = draw;
    context->read = read;
    return True;
}

}  // namespace tessera::glx
