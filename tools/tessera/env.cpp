// tessera env: prints what `tessera run` sets, for a shell's eval.
#include <cstdio>

#include "commands.h"

namespace tessera::tool {
namespace {

std::string quotedForShell(const std::string& value) {
    std::string quoted = "'";
    for (const char character : value) {
        quoted += character;
        if (character == '\'') quoted += "\\''";
    }
    return quoted + "'";
}

}  // namespace

int env(const DriverOptions& options) {
    for (const auto& [name, value] : driverEnvironment(options)) {
        std::printf("export %s=%s\n", name.c_str(), quotedForShell(value).c_str());
    }
    return 0;
}

}  // namespace tessera::tool
