// Conversions are C's, with GL_EXT_debug_printf's "v" for vectors. They go through fmt, which ignores the locale.
#include "languages/glsl/print_format.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/text.h"

namespace tessera::glsl {

Conversion::Conversion(std::string_view text) {
    size_t next = std::min(text.find_first_not_of("-+ #0", 1), text.size());
    flags = text.substr(1, next - 1);
    const auto accept = [&](std::string_view set) {
        return next < text.size() && set.find(text[next]) != std::string_view::npos ? text[next++] : '\0';
    };
    const auto twoDigits = [&] {
        unsigned number = 0;
        for (int i = 0; i < 2; ++i) {
            if (const char digit = accept("0123456789")) number = 10 * number + (digit - '0');
        }
        return number;
    };
    width = twoDigits();
    if (accept(".")) precision = twoDigits();
    if (accept("v")) components = twoDigits();
    if (components >= 1 && components <= 4) letter = accept("diuoxXaAeEfFgG");
    spelling = text.substr(0, letter != 0 ? next : next + 1);
}

bool Conversion::takesFloats() const { return std::string_view("diuoxX").find(letter) == std::string_view::npos; }

std::string Conversion::apply(std::span<const uint32_t> words) const {
    const auto flag = [&](char which) { return flags.find(which) != std::string_view::npos; };
    const bool isSigned = letter == 'd' || letter == 'i', hasSign = isSigned || takesFloats();
    std::string pattern = flag('-') ? "{:<" : "{:";
    if (hasSign && (flag('+') || flag(' '))) pattern += flag('+') ? '+' : ' ';
    if (flag('#')) pattern += '#';
    if (width != 0) pattern += text("{}{}", flag('0') && !flag('-') ? "0" : "", width);
    if (precision && takesFloats()) pattern += text(".{}", *precision);
    pattern += {isSigned || letter == 'u' ? 'd' : letter, '}'};

    std::string result;
    const auto add = [&](auto value) {
        result += (result.empty() ? "" : ", ") + formatArguments(pattern, fmt::make_format_args(value));
    };
    for (const uint32_t word : words) {
        if (takesFloats()) {
            // The sign of a NaN differs between devices.
            const double value = std::bit_cast<float>(word);
            add(std::isnan(value) ? std::fabs(value) : value);
        } else {
            isSigned ? add(static_cast<int32_t>(word)) : add(word);
        }
    }
    return result;
}

std::vector<PrintPiece> splitFormat(std::string_view format) {
    std::vector<PrintPiece> pieces(1);
    while (!format.empty()) {
        size_t length = 1;
        if (format.starts_with("%%") || (format[0] == '\\' && format.size() > 1)) {
            pieces.back().text += format[1] == 'n' ? '\n' : format[1] == 't' ? '\t' : format[1];
            length = 2;
        } else if (format[0] == '%') {
            pieces.back().conversion = Conversion(format).spelling;
            length = pieces.back().conversion.size();
            pieces.emplace_back();
        } else {
            pieces.back().text += format[0];
        }
        format.remove_prefix(length);
    }
    return pieces;
}

}  // namespace tessera::glsl
