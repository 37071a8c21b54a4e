// tessera info: tries each way into the driver as a program would, and reports what it gets or why it gets nothing.
#include "headless.h"

#include <GL/glx.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <sstream>
#include <stdexcept>

#include "commands.h"

namespace tessera::tool {
namespace {

void printRow(const char* label, const std::string& value) { std::printf("%-16s%s\n", label, value.c_str()); }

void printWords(const std::string& list) {
    std::istringstream words(list);
    for (std::string word; words >> word;) printRow("", "  " + word);
}

void printContext(const Headless& driver, const char* label, bool listExtensions) {
    GLint count = 0;
    GL(driver, glGetIntegerv)(GL_NUM_EXTENSIONS, &count);
    printRow(label, driver.glString(GL_VERSION) + "; shading language " + driver.glString(GL_SHADING_LANGUAGE_VERSION) +
                        "; " + std::to_string(count) + " extensions");
    for (GLint i = 0; listExtensions && i < count; ++i) {
        printWords(reinterpret_cast<const char*>(GL(driver, glGetStringi)(GL_EXTENSIONS, i)));
    }
}

const char* whyInterpreted() {
    const char* wanted = std::getenv("TESSERA_ISA");
    if (wanted && wanted == std::string("interp")) return "TESSERA_ISA asks for it";
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2")) return "this processor lacks AVX2";
#endif
    return "generated code needs executable memory, and on x86 also FMA, F16C and BMI2";
}

void printRenderer(const std::string& renderer) {
    printRow("Renderer", renderer);
    if (renderer.find("interp") == std::string::npos) return;
    printRow("Slow", std::string("shaders are interpreted, as ") + whyInterpreted() + ". The pixels are the same");
}

void printEgl(bool listExtensions) {
    const Headless driver;
    for (const Api api : {Api::Compatibility, Api::Core, Api::Es}) {
        driver.makeContext(api);
        if (api == Api::Compatibility) printRenderer(driver.glString(GL_RENDERER));
        printContext(driver, nameOf(api), listExtensions);
    }
    // It has no shading language, and no numbered extensions.
    driver.makeContext(Api::Es1);
    printRow(nameOf(Api::Es1), driver.glString(GL_VERSION));
    if (listExtensions) printWords(driver.glString(GL_EXTENSIONS));
    for (const std::string& name : driver.deviceNames()) printRow("Device", name);
    printRow("EGL", driver.eglString(EGL_VERSION));
    if (listExtensions) printWords(driver.clientExtensions() + " " + driver.eglString(EGL_EXTENSIONS));
}

void printServers() {
    const Library core(libraryFolder() / "libtessera.so.0");
    const std::unique_ptr<char, decltype(&std::free)> all(core.find<char*()>("tesseraDescribeServers")(), &std::free);
    std::istringstream lines(all.get());
    for (std::string line; std::getline(lines, line);) printRow(line.starts_with(' ') ? "" : "Server", line);
}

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
    const bool hasEgl = report("EGL", [&] { printEgl(listExtensions); });
    report("Server", printServers);
    report("GLX", [&] { printGlx(listExtensions); });
    const bool hasOsMesa = report("OSMesa", printOsMesa);
    return hasEgl && hasOsMesa ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace tessera::tool
