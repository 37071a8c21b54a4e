// GLX as a libglvnd vendor: the table of commands, their wrappers, and the stubs of extension commands.
#include "winsys/entry_point.h"
#include "winsys/exports.h"
#include "winsys/glx/commands.h"
// Last, for Xlib's macros.
#include <glvnd/libglxabi.h>

namespace tessera::glx {
namespace {

using winsys::Name;
using winsys::NamedFunction;
using Vendor = __GLXvendorInfo;

constinit const __GLXapiExports* libglvnd = nullptr;

// A command's first arguments say where its errors go and whose command it is. Without them, the current context does.

Display* displayOf(Display* display, auto...) { return display; }
Display* displayOf(auto...) { return GetCurrentDisplay(); }

Vendor* vendorOf(Display* display, int screen, auto...) { return libglvnd->getDynDispatch(display, screen); }
Vendor* vendorOf(Display* display, GLXFBConfig config, auto...) {
    return libglvnd->vendorFromFBConfig(display, config);
}
Vendor* vendorOf(Display* display, GLXDrawable drawable, auto...) {
    return libglvnd->vendorFromDrawable(display, drawable);
}
Vendor* vendorOf(Display* display, XVisualInfo* visual) { return visual ? vendorOf(display, visual->screen) : nullptr; }
Vendor* vendorOf(auto...) { return libglvnd->getCurrentDynDispatch(); }

// libglvnd must learn who owns the objects that an extension command returns.

void adopt(Vendor* vendor, GLXContext context, Display* display, auto...) {
    libglvnd->addVendorContextMapping(display, context, vendor);
}
void adopt(Vendor* vendor, GLXPixmap pixmap, Display* display, auto...) {
    libglvnd->addVendorDrawableMapping(display, pixmap, vendor);
}
void adopt(Vendor* vendor, GLXFBConfig config, Display* display, auto...) {
    libglvnd->addVendorFBConfigMapping(display, config, vendor);
}
void adopt(Vendor* vendor, GLXFBConfig* configs, Display* display, int, const int*, int* count) {
    for (int i = 0; count && i < *count; ++i) adopt(vendor, configs[i], display);
}
void adopt(Vendor*, auto...) {}

// kRequest is the protocol request that an error names.
template <Name kName, auto kFunction, int kRequest>
struct Command;

template <Name kName, class Result, class... Arguments, Result (*kFunction)(Arguments...), int kRequest>
struct Command<kName, kFunction, kRequest> {
    static Result call(Arguments... arguments) {
        const auto report = [&](const winsys::Error& error) { reportError(displayOf(arguments...), kRequest, error); };
        return winsys::guarded(
            kName.characters, BadAlloc, [&] { return kFunction(arguments...); }, report);
    }

    static Result stub(Arguments... arguments) {
        Vendor* vendor = vendorOf(arguments...);
        const auto found = vendor ? libglvnd->fetchDispatchEntry(vendor, dispatchIndex) : nullptr;
        // If nobody owns the arguments, our own function says what is wrong with them.
        const auto function = found ? reinterpret_cast<decltype(&call)>(found) : call;
        if constexpr (std::is_void_v<Result>) {
            function(arguments...);
        } else {
            const Result result = function(arguments...);
            if (result && found) adopt(vendor, result, arguments...);
            return result;
        }
    }

    static inline constinit int dispatchIndex = -1;
};

// One that libglvnd dispatches by itself.
template <Name kName, auto kFunction, int kRequest = 0>
NamedFunction command() {
    return {kName.characters, Command<kName, kFunction, kRequest>::call};
}

template <Name kName, auto kFunction, int kRequest = X_GLXVendorPrivate>
NamedFunction extension() {
    using Wrapped = Command<kName, kFunction, kRequest>;
    return {kName.characters, Wrapped::call, Wrapped::stub, &Wrapped::dispatchIndex};
}

std::string_view nameOf(const GLubyte* name) { return reinterpret_cast<const char*>(name); }

void fillImports(__GLXapiImports& imports) {
    imports.isScreenSupported = Command<"isScreenSupported", IsScreenSupported, 0>::call;
    imports.getProcAddress = [](const GLubyte* name) { return functions().find(nameOf(name)); };
    imports.getDispatchAddress = [](const GLubyte* name) { return functions().findStub(nameOf(name)); };
    imports.setDispatchIndex = [](const GLubyte* name, int index) {
        functions().setDispatchIndex(nameOf(name), index);
    };
}

}  // namespace

winsys::FunctionTable functions() {
    static const NamedFunction table[] = {
        command<"glXChooseFBConfig", ChooseFBConfig, X_GLXGetFBConfigs>(),
        command<"glXChooseVisual", ChooseVisual, X_GLXGetVisualConfigs>(),
        command<"glXCopyContext", CopyContext, X_GLXCopyContext>(),
        command<"glXCreateContext", CreateContext, X_GLXCreateContext>(),
        command<"glXCreateGLXPixmap", CreateGLXPixmap, X_GLXCreateGLXPixmap>(),
        command<"glXCreateNewContext", CreateNewContext, X_GLXCreateNewContext>(),
        command<"glXCreatePbuffer", CreatePbuffer, X_GLXCreatePbuffer>(),
        command<"glXCreatePixmap", CreatePixmap, X_GLXCreatePixmap>(),
        command<"glXCreateWindow", CreateWindow, X_GLXCreateWindow>(),
        command<"glXDestroyContext", DestroyContext, X_GLXDestroyContext>(),
        command<"glXDestroyGLXPixmap", DestroyPixmap, X_GLXDestroyGLXPixmap>(),
        command<"glXDestroyPbuffer", DestroyPbuffer, X_GLXDestroyPbuffer>(),
        command<"glXDestroyPixmap", DestroyPixmap, X_GLXDestroyPixmap>(),
        command<"glXDestroyWindow", DestroyWindow, X_GLXDestroyWindow>(),
        command<"glXGetClientString", GetClientString>(),
        command<"glXGetConfig", GetConfig>(),
        command<"glXGetFBConfigAttrib", GetFBConfigAttrib>(),
        command<"glXGetFBConfigs", GetFBConfigs, X_GLXGetFBConfigs>(),
        command<"glXGetSelectedEvent", GetSelectedEvent, X_GLXGetDrawableAttributes>(),
        command<"glXGetVisualFromFBConfig", GetVisualFromFBConfig>(),
        command<"glXIsDirect", IsDirect, X_GLXIsDirect>(),
        command<"glXMakeContextCurrent", MakeContextCurrent, X_GLXMakeContextCurrent>(),
        command<"glXMakeCurrent", MakeCurrent, X_GLXMakeCurrent>(),
        command<"glXQueryContext", QueryContext, X_GLXQueryContext>(),
        command<"glXQueryDrawable", QueryDrawable, X_GLXGetDrawableAttributes>(),
        command<"glXQueryExtensionsString", QueryExtensionsString>(),
        command<"glXQueryServerString", QueryServerString>(),
        command<"glXSelectEvent", SelectEvent, X_GLXChangeDrawableAttributes>(),
        command<"glXSwapBuffers", SwapBuffers, X_GLXSwapBuffers>(),
        command<"glXUseXFont", UseXFont, X_GLXUseXFont>(),
        command<"glXWaitGL", winsys::waitForGl, X_GLXWaitGL>(),
        command<"glXWaitX", winsys::waitForNative, X_GLXWaitX>(),
        extension<"glXChooseFBConfigSGIX", ChooseFBConfig>(),
        extension<"glXCreateContextAttribsARB", CreateContextAttribs, X_GLXCreateContextAttribsARB>(),
        extension<"glXCreateContextWithConfigSGIX", CreateNewContext>(),
        extension<"glXCreateGLXPixmapWithConfigSGIX", CreateGLXPixmapWithConfig>(),
        extension<"glXGetFBConfigAttribSGIX", GetFBConfigAttrib>(),
        extension<"glXGetFBConfigFromVisualSGIX", GetFBConfigFromVisual>(),
        extension<"glXGetSwapIntervalMESA", GetSwapIntervalMESA>(),
        extension<"glXGetVisualFromFBConfigSGIX", GetVisualFromFBConfig>(),
        extension<"glXQueryCurrentRendererIntegerMESA", QueryCurrentRendererInteger>(),
        extension<"glXQueryCurrentRendererStringMESA", QueryCurrentRendererString>(),
        extension<"glXQueryRendererIntegerMESA", QueryRendererInteger>(),
        extension<"glXQueryRendererStringMESA", QueryRendererString>(),
        extension<"glXSwapIntervalEXT", SwapIntervalEXT>(),
        extension<"glXSwapIntervalMESA", SwapIntervalMESA>(),
        extension<"glXSwapIntervalSGI", SwapIntervalSGI>(),
        // libglvnd has its own of these. They serve our libGL.so.1 and libGLX.so.0.
        {"glXGetProcAddress", tesseraFindFunction},
        {"glXGetProcAddressARB", tesseraFindFunction},
        command<"glXGetCurrentContext", GetCurrentContext>(),
        command<"glXGetCurrentDisplay", GetCurrentDisplay>(),
        command<"glXGetCurrentDrawable", GetCurrentDrawable>(),
        command<"glXGetCurrentReadDrawable", GetCurrentReadDrawable>(),
        command<"glXQueryExtension", QueryExtension>(),
        command<"glXQueryVersion", QueryVersion>(),
    };
    return winsys::FunctionTable(table);
}

}  // namespace tessera::glx

int tesseraGlxMain(uint32_t version, const void* exports, void* imports) {
    if (GLX_VENDOR_ABI_GET_MAJOR_VERSION(version) != GLX_VENDOR_ABI_MAJOR_VERSION) return False;
    tessera::glx::libglvnd = static_cast<const __GLXapiExports*>(exports);
    tessera::glx::fillImports(*static_cast<__GLXapiImports*>(imports));
    return True;
}
