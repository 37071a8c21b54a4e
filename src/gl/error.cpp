// Throwing errors, and naming enumerants in their messages.
#include "gl/error.h"

#include <algorithm>

#include "gl/dispatch/tables.h"
#include "support/text.h"

namespace tessera::gl {

std::string enumName(GLenum value) {
    constexpr GLenum kFirstUnambiguous = 0x100;
    const auto table = enumerants();
    const auto found = std::partition_point(table.begin(), table.end(), [&](auto& row) { return row.value < value; });
    if (value >= kFirstUnambiguous && found != table.end() && found->value == value) return found->name;
    return text("{:#x}", value);
}

void throwError(GLenum code, fmt::string_view pattern, fmt::format_args arguments) {
    throw Error{code, formatArguments(pattern, arguments)};
}

void failEnum(GLenum value, const char* role) { fail(GL_INVALID_ENUM, "{} is not a valid {}", Enum{value}, role); }

}  // namespace tessera::gl

fmt::format_context::iterator fmt::formatter<tessera::gl::Enum>::format(tessera::gl::Enum value,
                                                                        format_context& context) {
    auto out = context.out();
    for (const char letter : tessera::gl::enumName(value.value)) *out++ = letter;
    return out;
}
