// How EGL, GLX and OSMesa refuse a call: validation throws, and each entry point's wrapper reports in its own way.
#pragma once

#include <string>
#include <string_view>

#include "support/function_ref.h"
#include "support/text.h"

namespace tessera::winsys {

struct Error {
    int code = 0;
    std::string reason;
};

template <class... Arguments>
[[noreturn]] void fail(int code, fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    throw Error{code, formatArguments(pattern, fmt::make_format_args(arguments...))};
}

template <class... Arguments>
void require(bool condition, int code, fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    if (!condition) fail(code, pattern, std::forward<Arguments>(arguments)...);
}

// Runs the body of an entry point in our floating-point mode. If it throws, logs why and calls `report`.
void runCommand(std::string_view command, int outOfMemoryCode, FunctionRef<void()> body,
                FunctionRef<void(const Error&)> report) noexcept;

}  // namespace tessera::winsys
