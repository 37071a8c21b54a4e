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

std::optional<uint32_t> captureGap(std::string_view name) {
    constexpr std::string_view kNames[] = {"gl_NextBuffer", "gl_SkipComponents1", "gl_SkipComponents2",
                                           "gl_SkipComponents3", "gl_SkipComponents4"};
    for (uint32_t words = 0; words < std::size(kNames); ++words) {
        if (name == kNames[words]) return words;
    }
    return std::nullopt;
}

}  // namespace tessera::glsl
