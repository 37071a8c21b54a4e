// The format strings of debugPrintfEXT.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::glsl {

// Such as "%-8.3v2f".
struct Conversion {
    std::string_view spelling, flags;
    unsigned width = 0, components = 1;
    std::optional<unsigned> precision;
    char letter = 0;  // 0 if the spelling is not valid

    // Reads from the percent sign on.
    explicit Conversion(std::string_view text);
    bool takesFloats() const;
    std::string apply(std::span<const uint32_t> words) const;
};

// Text as it is printed, then the spelling of a conversion. Only the last piece of a format lacks that.
struct PrintPiece {
    std::string text;
    std::string_view conversion;
};

std::vector<PrintPiece> splitFormat(std::string_view format);

}  // namespace tessera::glsl
