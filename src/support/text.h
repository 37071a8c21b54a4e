#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace tessera {

std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments);

// fmt's formatting, compiled once: its full header costs every file a second. Never depends on the locale.
template <class... Arguments>
std::string text(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    return formatArguments(pattern, fmt::make_format_args(arguments...));
}

// Writes "tessera: MESSAGE" as one line to standard error.
void logLine(std::string_view message);

}  // namespace tessera
