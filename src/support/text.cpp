#define FMT_HEADER_ONLY
#include "support/text.h"

#include <cstdio>

namespace tessera {

std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments) {
    return fmt::vformat(pattern, arguments);
}

void logLine(std::string_view message) {
    const std::string line = text("tessera: {}\n", message);
    std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace tessera
