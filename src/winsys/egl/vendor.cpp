// EGL as a libglvnd vendor: the table of commands, their wrappers, and the stubs of extension commands.
#include <glvnd/libeglabi.h>

#include <tuple>

#include "winsys/egl/commands.h"
#include "winsys/entry_point.h"
#include "winsys/exports.h"

namespace tessera::egl {
namespace {

using winsys::Name;
using winsys::NamedFunction;

constinit const __EGLapiExports* libglvnd = nullptr;

// What a stub's first argument is, from which it finds the vendor.
enum class Route : uint8_t { Display, Device };

template <Name kName, auto kFunction>
struct Command;

template <Name kName, class Result, class... Arguments, Result (*kFunction)(Arguments...)>
struct Command<kName, kFunction> {
    // A command without a result of its own returns its error.
    using Returned = std::conditional_t<std::is_void_v<Result>, EGLint, Result>;

    static Returned call(Arguments... arguments) {
        thread().error = EGL_SUCCESS;
        thread().subjectLabel = nullptr;
        const auto body = [&] { return kFunction(arguments...); };
        const auto report = [](const winsys::Error& error) { reportError(kName.characters, error); };
        if constexpr (std::is_void_v<Result>) {
            winsys::guarded(kName.characters, EGL_BAD_ALLOC, body, report);
            return thread().error;
        } else {
            return winsys::guarded(kName.characters, EGL_BAD_ALLOC, body, report);
        }
    }

    template <Route kRoute>
    static Returned stub(Arguments... arguments) {
        libglvnd->threadInit();
        void* owner = std::get<0>(std::tuple(arguments...));
        __EGLvendorInfo* vendor =
            kRoute == Route::Display ? libglvnd->getVendorFromDisplay(owner) : libglvnd->getVendorFromDevice(owner);
        const auto function = vendor ? libglvnd->fetchDispatchEntry(vendor, dispatchIndex) : nullptr;
        if (!function) {
            libglvnd->setEGLError(kRoute == Route::Display ? EGL_BAD_DISPLAY : EGL_BAD_DEVICE_EXT);
            return {};
        }
        libglvnd->setLastVendor(vendor);
        return reinterpret_cast<decltype(&call)>(function)(arguments...);
    }

    static inline constinit int dispatchIndex = -1;
};

// One that libglvnd dispatches by itself.
template <Name kName, auto kFunction>
NamedFunction command() {
    return {kName.characters, Command<kName, kFunction>::call};
}

template <Name kName, auto kFunction, Route kRoute = Route::Display>
NamedFunction extension() {
    using Wrapped = Command<kName, kFunction>;
    return {kName.characters, Wrapped::call, Wrapped::template stub<kRoute>, &Wrapped::dispatchIndex};
}

EGLint takeError() { return std::exchange(thread().error, EGL_SUCCESS); }

void fillImports(__EGLapiImports& imports) {
    imports.getPlatformDisplay = Command<"eglGetPlatformDisplay", GetPlatformDisplay<EGLAttrib>>::call;
    imports.getSupportsAPI = [](EGLenum api) -> EGLBoolean {
        return api == EGL_OPENGL_API || api == EGL_OPENGL_ES_API;
    };
    imports.getVendorString = [](int name) {
        return name == __EGL_VENDOR_STRING_PLATFORM_EXTENSIONS ? platformExtensions() : nullptr;
    };
    imports.getProcAddress = [](const char* name) { return functions().find(name); };
    imports.getDispatchAddress = [](const char* name) { return functions().findStub(name); };
    imports.setDispatchIndex = [](const char* name, int index) { functions().setDispatchIndex(name, index); };
}

}  // namespace

winsys::FunctionTable functions() {
    static const NamedFunction table[] = {
        {"eglGetError", takeError},
        command<"eglBindAPI", BindAPI>(),
        command<"eglBindTexImage", BindTexImage>(),
        command<"eglChooseConfig", ChooseConfig>(),
        command<"eglClientWaitSync", ClientWaitSync>(),
        command<"eglCopyBuffers", CopyBuffers>(),
        command<"eglCreateContext", CreateContext>(),
        command<"eglCreateImage", CreateImage<EGLAttrib>>(),
        command<"eglCreatePbufferFromClientBuffer", CreatePbufferFromClientBuffer>(),
        command<"eglCreatePbufferSurface", CreatePbufferSurface>(),
        command<"eglCreatePixmapSurface", CreatePixmapSurface>(),
        command<"eglCreatePlatformPixmapSurface", CreatePlatformPixmapSurface<EGLAttrib>>(),
        command<"eglCreatePlatformWindowSurface", CreatePlatformWindowSurface<EGLAttrib>>(),
        command<"eglCreateSync", CreateSync<EGLAttrib>>(),
        command<"eglCreateWindowSurface", CreateWindowSurface>(),
        command<"eglDebugMessageControlKHR", DebugMessageControl>(),
        command<"eglDestroyContext", DestroyContext>(),
        command<"eglDestroyImage", DestroyImage>(),
        command<"eglDestroySurface", DestroySurface>(),
        command<"eglDestroySync", DestroySync>(),
        command<"eglGetConfigAttrib", GetConfigAttrib>(),
        command<"eglGetConfigs", GetConfigs>(),
        command<"eglGetSyncAttrib", GetSyncAttrib<EGLAttrib>>(),
        command<"eglInitialize", Initialize>(),
        command<"eglLabelObjectKHR", LabelObject>(),
        command<"eglMakeCurrent", MakeCurrent>(),
        command<"eglQueryContext", QueryContext>(),
        command<"eglQueryDebugKHR", QueryDebug>(),
        command<"eglQueryDevicesEXT", QueryDevices>(),
        command<"eglQueryString", QueryString>(),
        command<"eglQuerySurface", QuerySurface>(),
        command<"eglReleaseTexImage", ReleaseTexImage>(),
        command<"eglReleaseThread", ReleaseThread>(),
        command<"eglSurfaceAttrib", SurfaceAttrib>(),
        command<"eglSwapBuffers", SwapBuffers>(),
        command<"eglSwapInterval", SwapInterval>(),
        command<"eglTerminate", Terminate>(),
        command<"eglWaitClient", WaitClient>(),
        command<"eglWaitGL", WaitClient>(),
        command<"eglWaitNative", WaitNative>(),
        command<"eglWaitSync", WaitSync>(),
        extension<"eglClientWaitSyncKHR", ClientWaitSync>(),
        extension<"eglCreateImageKHR", CreateImage<EGLint>>(),
        extension<"eglCreatePlatformPixmapSurfaceEXT", CreatePlatformPixmapSurface<EGLint>>(),
        extension<"eglCreatePlatformWindowSurfaceEXT", CreatePlatformWindowSurface<EGLint>>(),
        extension<"eglCreateSyncKHR", CreateSync<EGLint>>(),
        extension<"eglDestroyImageKHR", DestroyImage>(),
        extension<"eglDestroySyncKHR", DestroySync>(),
        extension<"eglGetSyncAttribKHR", GetSyncAttrib<EGLint>>(),
        extension<"eglQueryDeviceAttribEXT", QueryDeviceAttrib, Route::Device>(),
        extension<"eglQueryDeviceStringEXT", QueryDeviceString, Route::Device>(),
        extension<"eglQueryDisplayAttribEXT", QueryDisplayAttrib>(),
        extension<"eglSwapBuffersWithDamageEXT", SwapBuffersWithDamage>(),
        extension<"eglSwapBuffersWithDamageKHR", SwapBuffersWithDamage>(),
        extension<"eglWaitSyncKHR", WaitSync>(),
        // libglvnd has its own of these. They serve our libEGL.so.1.
        {"eglGetProcAddress", tesseraFindFunction},
        command<"eglGetCurrentContext", GetCurrentContext>(),
        command<"eglGetCurrentDisplay", GetCurrentDisplay>(),
        command<"eglGetCurrentSurface", GetCurrentSurface>(),
        command<"eglGetDisplay", GetDisplay>(),
        command<"eglGetPlatformDisplay", GetPlatformDisplay<EGLAttrib>>(),
        command<"eglGetPlatformDisplayEXT", GetPlatformDisplay<EGLint>>(),
        command<"eglQueryAPI", QueryAPI>(),
    };
    return winsys::FunctionTable(table);
}

}  // namespace tessera::egl

unsigned tesseraEglMain(uint32_t version, const void* exports, void* imports) {
    if (EGL_VENDOR_ABI_GET_MAJOR_VERSION(version) != EGL_VENDOR_ABI_MAJOR_VERSION) return EGL_FALSE;
    tessera::egl::libglvnd = static_cast<const __EGLapiExports*>(exports);
    tessera::egl::fillImports(*static_cast<__EGLapiImports*>(imports));
    return EGL_TRUE;
}
