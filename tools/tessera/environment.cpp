#include "environment.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <xcb/xcb.h>

#include <cstdlib>
#include <memory>
#include <stdexcept>

namespace tessera::tool {
namespace {

constexpr const char* kPreloadLibrary = "libtessera_preload.so";
constexpr const char* kStandaloneLibrary = "standalone/libtessera_standalone.so";

// A list separated by colons, with `item` put first. Nested uses of the command don't make it grow.
Variable prepended(const char* name, const std::string& item) {
    const char* inherited = std::getenv(name);
    const std::string rest = inherited ? inherited : "";
    if (rest.empty()) return {name, item};
    return {name, (rest + ':').starts_with(item + ':') ? rest : item + ':' + rest};
}

// Its libGL is only looked for, since loading that would bring in X11 and slow every start.
bool systemHasLibglvnd() {
    void* egl = dlopen("libEGL.so.1", RTLD_LAZY);
    if (!egl) return false;
    const link_map* loaded = nullptr;
    const bool found = dlsym(egl, "__glDispatchInit") && dlinfo(egl, RTLD_DI_LINKMAP, &loaded) == 0 &&
                       std::filesystem::exists(std::filesystem::path(loaded->l_name).replace_filename("libGL.so.1"));
    dlclose(egl);
    return found;
}

// libglvnd tells programs that there is no GLX if the X server lacks that extension, though the driver needs none of
// it. The connection stays open, even in the program that this process becomes: a server resets when its last client
// leaves.
bool serverLacksGlx() {
    const char* display = std::getenv("DISPLAY");
    void* xcb = display && *display ? dlopen("libxcb.so.1", RTLD_LAZY) : nullptr;
    if (!xcb) return false;
#define XCB(function) reinterpret_cast<decltype(&function)>(dlsym(xcb, #function))
    xcb_connection_t* connection = XCB(xcb_connect)(display, nullptr);
    if (XCB(xcb_connection_has_error)(connection) != 0) return false;
    fcntl(XCB(xcb_get_file_descriptor)(connection), F_SETFD, 0);
    const std::unique_ptr<xcb_query_extension_reply_t, void (*)(void*)> answer(
        XCB(xcb_query_extension_reply)(connection, XCB(xcb_query_extension)(connection, 3, "GLX"), nullptr), std::free);
#undef XCB
    return answer && !answer->present;
}

bool libglvndServes() {
    static const bool kServes = systemHasLibglvnd() && !serverLacksGlx();
    return kServes;
}

// Each loads the driver's libraries from its own folder.
std::vector<std::filesystem::path> preloads(const DriverOptions& options) {
    const std::filesystem::path folder = libraryFolder();
    if (!options.standalone && libglvndServes()) return {folder / kPreloadLibrary};
    return {folder / kPreloadLibrary, folder / kStandaloneLibrary};
}

}  // namespace

// From the kernel's own record, since a chroot or a sandbox may have no /proc.
std::filesystem::path commandPath() {
    return std::filesystem::canonical(reinterpret_cast<const char*>(getauxval(AT_EXECFN)));
}

std::filesystem::path libraryFolder() {
    std::filesystem::path folder = commandPath().parent_path().parent_path() / TESSERA_LIBRARY_FOLDER;
    if (!std::filesystem::exists(folder / kPreloadLibrary)) {
        throw std::runtime_error("the driver's libraries are not in " + folder.string() +
                                 ": keep the bin and lib folders side by side");
    }
    if (folder.string().find_first_of(":;") != std::string::npos) {
        throw std::runtime_error("the dynamic loader cannot search " + folder.string() +
                                 ": move the driver to a path with no colon or semicolon");
    }
    return folder;
}

std::vector<Variable> driverEnvironment(const DriverOptions& options) {
    std::string folders, libraries;
    for (const std::filesystem::path& library : preloads(options)) {
        const char* separator = folders.empty() ? "" : ":";
        folders.append(separator).append(library.parent_path());
        // LD_PRELOAD splits at spaces. A bare name works for as long as LD_LIBRARY_PATH is passed on.
        libraries.append(separator).append(library.string().find(' ') == std::string::npos ? library
                                                                                           : library.filename());
    }
    std::vector<Variable> variables = {
        {"__EGL_VENDOR_LIBRARY_FILENAMES", libraryFolder() / "egl_vendor.json"},
        {"__GLX_VENDOR_LIBRARY_NAME", "tessera"},
        prepended("LD_LIBRARY_PATH", folders),
        prepended("LD_PRELOAD", libraries),
        // A program built with AddressSanitizer would refuse to start after any preloaded library.
        prepended("ASAN_OPTIONS", "verify_asan_link_order=0"),
    };
    if (options.threads) variables.push_back({"TESSERA_THREADS", std::to_string(*options.threads)});
    if (options.device) variables.push_back({"TESSERA_DEVICE", *options.device});
    return variables;
}

void exportDriverEnvironment(const DriverOptions& options) {
    for (const auto& [name, value] : driverEnvironment(options)) setenv(name.c_str(), value.c_str(), 1);
}

void applyDriverEnvironment(const DriverOptions& options) {
    exportDriverEnvironment(options);
    for (const std::filesystem::path& library : preloads(options)) {
        if (!dlopen(library.c_str(), RTLD_LAZY)) throw std::runtime_error(dlerror());
    }
}

}  // namespace tessera::tool
