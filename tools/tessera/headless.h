// Loads the driver into the command itself, and makes contexts that need no window.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/gl.h>
#include <GL/glext.h>
#include <dlfcn.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "environment.h"

namespace tessera::tool {

inline void require(bool condition, const std::string& failure) {
    if (!condition) throw std::runtime_error(failure);
}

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

enum class Api : uint8_t { Compatibility, Core, Es, Es1 };
const char* nameOf(Api api);

// Needs the driver's environment to have been applied.
class Headless {
public:
    Headless();
    // Makes a new context current.
    void makeContext(Api api) const;
    std::string eglString(EGLint name) const;
    std::string clientExtensions() const;
    // Each of the driver's EGL devices, once.
    std::vector<std::string> deviceNames() const;
    std::string glString(GLenum name) const;

    template <class Function>
    Function* glFunction(const char* name) const {
        return reinterpret_cast<Function*>(FIND(egl_, eglGetProcAddress)(name));
    }

private:
    // Loaded by path first, since this process started without the driver's folder in its search path.
    Library vendor_{libraryFolder() / "libEGL_tessera.so.0"};
    Library egl_{"libEGL.so.1", " (it comes with libglvnd: Debian's package libegl1)"};
    EGLDisplay display_;
};

#define GL(driver, function) (driver).glFunction<decltype(function)>(#function)

}  // namespace tessera::tool
