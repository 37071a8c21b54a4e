#include "output.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "shader_file.h"

namespace tessera::tool {

void requireReplaceable(const std::string& option, const std::string& output, const std::vector<std::string>& inputs) {
    std::error_code missing;
    if (!std::filesystem::is_regular_file(output, missing)) return;
    for (const std::string& input : inputs) {
        if (std::filesystem::equivalent(output, input, missing))
            throw std::runtime_error(option + " " + output + " would replace the input " + input);
    }
    if (isShaderName(output) || isShaderName(std::filesystem::canonical(output)))
        throw std::runtime_error(option + " " + output + " would replace a shader");
}

int runCommandLine(const std::function<int()>& command) {
    try {
        const int status = command();
        if (std::fflush(stdout) != 0 || std::ferror(stdout))
            throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
        return status;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "tessera: %s\n", error.what());
        return EXIT_FAILURE;
    }
}

void reportFailedWrites() {
    for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
}

}  // namespace tessera::tool
