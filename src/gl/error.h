// Validation. A broken rule throws; the entry point's wrapper records the error and reports its message.
#pragma once

#include <fmt/core.h>

#include <string>

#include "gl/enums.h"

namespace tessera::gl {

struct Error {
    GLenum code = GL_NO_ERROR;
    std::string message;
    bool isHarmless = false;  // the program has what it asked for anyway
};

// Prints an enumerant by name: require(ok, GL_INVALID_ENUM, "{} is not a target", Enum{target}).
struct Enum {
    GLenum value = 0;
};

// Hexadecimal if the value has no name.
std::string enumName(GLenum value);

[[noreturn, gnu::cold]] void throwError(GLenum code, fmt::string_view pattern, fmt::format_args arguments);

template <class... Arguments>
[[noreturn, gnu::cold]] void fail(GLenum code, fmt::format_string<Arguments...> pattern, Arguments... arguments) {
    throwError(code, pattern, fmt::make_format_args(arguments...));
}

template <class... Arguments>
[[gnu::always_inline]] inline void require(bool holds, GLenum code, fmt::format_string<Arguments...> pattern,
                                           Arguments... arguments) {
    if (!holds) [[unlikely]]
        fail<Arguments...>(code, pattern, arguments...);
}

// GL_INVALID_ENUM, with "GL_FOO is not a valid `role`".
[[noreturn, gnu::cold]] void failEnum(GLenum value, const char* role);

inline void requireEnum(bool holds, GLenum value, const char* role) {
    if (!holds) [[unlikely]]
        failEnum(value, role);
}

template <class... Choices>
constexpr bool isOneOf(GLenum value, Choices... choices) {
    return ((value == static_cast<GLenum>(choices)) || ...);
}

}  // namespace tessera::gl

template <>
struct fmt::formatter<tessera::gl::Enum> {
    static constexpr auto parse(format_parse_context& context) { return context.begin(); }
    static format_context::iterator format(tessera::gl::Enum value, format_context& context);
};
