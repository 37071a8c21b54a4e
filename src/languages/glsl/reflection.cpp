#include "languages/glsl/reflection.h"

#include <charconv>

namespace tessera::glsl {

SubscriptedName splitSubscript(std::string_view name) {
    const size_t bracket = name.rfind('[');
    if (bracket == std::string_view::npos || !name.ends_with(']')) return {name};
    const std::string_view digits = name.substr(bracket + 1, name.size() - bracket - 2);
    uint32_t element = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), element);
    const bool hasLeadingZero = digits.size() > 1 && digits[0] == '0';
    if (error != std::errc{} || end != digits.data() + digits.size() || hasLeadingZero) return {name};
    return {name.substr(0, bracket), element};
}

}  // namespace tessera::glsl
