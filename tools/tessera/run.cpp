// tessera run: starts a program on this driver alone.
#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <stdexcept>

#include "commands.h"

namespace tessera::tool {

int run(const DriverOptions& options, const std::vector<std::string>& command) {
    constexpr int kCannotExecute = 126, kNotFound = 127;  // as a shell reports them

    exportDriverEnvironment(options);
    std::vector<char*> arguments(command.size() + 1);
    for (size_t i = 0; i < command.size(); ++i) arguments[i] = const_cast<char*>(command[i].c_str());
    execvp(arguments[0], arguments.data());

    const int error = errno;
    std::fprintf(stderr, "tessera: cannot run %s: %s\n", arguments[0], std::strerror(error));
    return error == ENOENT ? kNotFound : kCannotExecute;
}

int workbench(std::vector<std::string> arguments) {
    const std::filesystem::path program = libraryFolder() / ("tessera-" + arguments[0]);
    if (!std::filesystem::exists(program))
        throw std::runtime_error(arguments[0] + " needs " + program.string() + ", which this installation leaves out");
    if (arguments[0] == "view" && !dlopen(TESSERA_WINDOW_LIBRARY, RTLD_LAZY))
        throw std::runtime_error(std::string("view needs a window library: " TESSERA_WINDOW_ADVICE " (") + dlerror() +
                                 ")");
    setenv("LD_ORIGIN_PATH", libraryFolder().c_str(), 1);  // how the loader finds its libraries where there is no /proc
    arguments[0] = program;
    return run({.standalone = true}, arguments);
}

}  // namespace tessera::tool
