// tessera info: tries each way into the driver as a program would, and reports what it gets or why it gets nothing.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <sstream>
#include <stdexcept>

#include "commands.h"

namespace tessera::tool {
namespace {

// The command links no GL library, so that it can say which one is missing.
class Library {
public:
    explicit Library(const std::string& name, const std::string& advice = "")
        : handle_(dlopen(name.c_str(), RTLD_NOW)) {
        if (!handle_) throw std::runtime_error(dlerror() + advice);
    }

    template <class Function>
    Function* find(const char* name) const {
        void* address = dlsym(handle_, name);
        if (!address) throw std::runtime_error(dlerror());
        return reinterpret_cast<Function*>(address);
    }

private:
    void* handle_;
};

#define FIND(library, function) (library).find<decltype(function)>(#function)

struct ContextKind {
    const char* label;
    EGLenum api;
    std::vector<EGLint> attributes;
};

void printRow(const char* label, const std::string& value) { std::printf("%-16s%s\n", label, value.c_str()); }

void printWords(const std::string& list) {
    std::istringstream words(list);
    for (std::string word; words >> word;) printRow("", "  " + word);
}

void require(bool condition, const std::string& failure) {
    if (!condition) throw std::runtime_error(failure);
}

class EglReport {
public:
    explicit EglReport(bool listExtensions) : listExtensions_(listExtensions) {
        display_ = FIND(egl_, eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
        require(FIND(egl_, eglInitialize)(display_, nullptr, nullptr),
                "libEGL.so.1 did not load the driver: it must be libglvnd's");
        require(eglString(EGL_VENDOR) == "Tessera", "libEGL.so.1 chose " + eglString(EGL_VENDOR));
    }

    void print() const {
        const ContextKind kinds[] = {
            {"OpenGL", EGL_OPENGL_API, {EGL_NONE}},
            {"OpenGL core", EGL_OPENGL_API, {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2, EGL_NONE}},
            {"OpenGL ES", EGL_OPENGL_ES_API, {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE}},
        };
        for (const ContextKind& kind : kinds) {
            makeContext(kind);
            if (&kind == kinds) printRow("Renderer", glString(GL_RENDERER));
            printContext(kind.label);
        }
        printRow("EGL", eglString(EGL_VERSION));
        if (listExtensions_) printWords(eglString(EGL_EXTENSIONS));
    }

private:
    template <class Function>
    Function glFunction(const char* name) const {
        return reinterpret_cast<Function>(FIND(egl_, eglGetProcAddress)(name));
    }
    std::string eglString(EGLint name) const { return FIND(egl_, eglQueryString)(display_, name); }
    std::string glString(GLenum name) const {
        return reinterpret_cast<const char*>(glFunction<decltype(&glGetString)>("glGetString")(name));
    }

    void makeContext(const ContextKind& kind) const {
        FIND(egl_, eglBindAPI)(kind.api);
        EGLContext context =
            FIND(egl_, eglCreateContext)(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, kind.attributes.data());
        require(context && FIND(egl_, eglMakeCurrent)(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context),
                std::string("no context for ") + kind.label + ": TESSERA_DEBUG=errors gives the reason");
    }

    void printContext(const char* label) const {
        GLint count = 0;
        glFunction<decltype(&glGetIntegerv)>("glGetIntegerv")(GL_NUM_EXTENSIONS, &count);
        printRow(label, glString(GL_VERSION) + "; shading language " + glString(GL_SHADING_LANGUAGE_VERSION) + "; " +
                            std::to_string(count) + " extensions");
        const auto extension = glFunction<PFNGLGETSTRINGIPROC>("glGetStringi");
        for (GLint i = 0; listExtensions_ && i < count; ++i) {
            printWords(reinterpret_cast<const char*>(extension(GL_EXTENSIONS, i)));
        }
    }

    // Loaded by path first, since this process started without the driver's folder in its search path.
    Library vendor_{libraryFolder() / "libEGL_tessera.so.0"};
    Library egl_{"libEGL.so.1", " (it comes with libglvnd: Debian's package libegl1)"};
    EGLDisplay display_;
    bool listExtensions_;
};

void printGlx(bool listExtensions) {
    const char* name = std::getenv("DISPLAY");
    require(name && *name, "DISPLAY is not set (EGL and OSMesa need no X server)");
    const Library vendor(libraryFolder() / "libGLX_tessera.so.0");
    const Library glx("libGLX.so.0", " (it comes with libglvnd: Debian's package libglx0)");
    Display* display = FIND(glx, XOpenDisplay)(nullptr);
    require(display, std::string("cannot open the display ") + name);
    const char* answer = FIND(glx, glXQueryServerString)(display, DefaultScreen(display), GLX_VENDOR);
    require(answer && answer == std::string("Tessera"),
            "libGLX.so.0 did not load the driver: it needs libX11-xcb.so.1");
    printRow("GLX", FIND(glx, glXQueryServerString)(display, DefaultScreen(display), GLX_VERSION) +
                        std::string(" on ") + name);
    if (listExtensions) printWords(FIND(glx, glXQueryExtensionsString)(display, DefaultScreen(display)));
}

void printOsMesa() {
    const std::string path = libraryFolder() / "libOSMesa.so.8";
    const Library osMesa(path);
    require(osMesa.find<void*(GLenum, void*)>("OSMesaCreateContext")(GL_RGBA, nullptr), "no context");
    printRow("OSMesa", path);
}

bool report(const char* label, const std::function<void()>& print) {
    try {
        print();
        return true;
    } catch (const std::runtime_error& error) {
        printRow(label, std::string("unavailable: ") + error.what());
        return false;
    }
}

}  // namespace

int info(const DriverOptions& options, bool listExtensions) {
    applyDriverEnvironment(options);
    printRow("Tessera", TESSERA_VERSION " in " + libraryFolder().string());
    const bool hasEgl = report("EGL", [&] { EglReport(listExtensions).print(); });
    report("GLX", [&] { printGlx(listExtensions); });
    const bool hasOsMesa = report("OSMesa", printOsMesa);
    return hasEgl && hasOsMesa ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace tessera::tool
