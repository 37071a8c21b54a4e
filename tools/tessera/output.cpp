#include "output.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "tools/project/shader_file.h"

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

void replaceFile(const std::string& path, std::string_view bytes) {
    namespace fs = std::filesystem;
    const bool replaces = fs::is_regular_file(path), isNew = !fs::exists(fs::symlink_status(path));
    const fs::path written = replaces ? fs::canonical(path).concat(".partial") : fs::path(path);
    std::ofstream file(written, std::ios::binary);
    file.write(bytes.data(), std::ssize(bytes));
    file.close();
    if (!file) {
        const std::system_error failure(errno, std::generic_category(), "cannot write " + path);
        if (replaces || isNew) std::remove(written.c_str());
        throw failure;
    }
    if (replaces) fs::rename(written, fs::canonical(path));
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
