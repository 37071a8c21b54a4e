#include "environment.h"

#include <cstdlib>
#include <stdexcept>

namespace tessera::tool {
namespace {

constexpr const char* kPreloadLibrary = "libtessera_preload.so";

// A list separated by colons, with `item` put first. Nested uses of the command don't make it grow.
Variable prepended(const char* name, const std::string& item) {
    const char* inherited = std::getenv(name);
    const std::string rest = inherited ? inherited : "";
    if (rest.empty()) return {name, item};
    return {name, (rest + ':').starts_with(item + ':') ? rest : item + ':' + rest};
}

}  // namespace

std::filesystem::path libraryFolder() {
    const std::filesystem::path command = std::filesystem::canonical("/proc/self/exe");
    std::filesystem::path folder = command.parent_path().parent_path() / TESSERA_LIBRARY_FOLDER;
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
    const std::filesystem::path folder = libraryFolder();
    // LD_PRELOAD splits at spaces. A bare name works for as long as LD_LIBRARY_PATH is passed on.
    const bool hasSpace = folder.string().find(' ') != std::string::npos;
    std::vector<Variable> variables = {
        {"__EGL_VENDOR_LIBRARY_FILENAMES", folder / "egl_vendor.json"},
        {"__GLX_VENDOR_LIBRARY_NAME", "tessera"},
        prepended("LD_LIBRARY_PATH", folder),
        prepended("LD_PRELOAD", hasSpace ? kPreloadLibrary : folder / kPreloadLibrary),
        // A program built with AddressSanitizer would refuse to start after any preloaded library.
        prepended("ASAN_OPTIONS", "verify_asan_link_order=0"),
    };
    if (options.threads) variables.push_back({"TESSERA_THREADS", std::to_string(*options.threads)});
    return variables;
}

void applyDriverEnvironment(const DriverOptions& options) {
    for (const auto& [name, value] : driverEnvironment(options)) setenv(name.c_str(), value.c_str(), 1);
}

}  // namespace tessera::tool
