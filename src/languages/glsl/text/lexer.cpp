// Reads tokens and the values of numbers.
#include "languages/glsl/text/lexer.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>

namespace tessera::glsl {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isWordCharacter(char c) { return isDigit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); }
bool isNewline(char c) { return c == '\n' || c == '\r'; }
bool isOneOf(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
bool isHexadecimal(std::string_view number) { return number.starts_with("0x") || number.starts_with("0X"); }

// A carriage return and a line feed count as one, in either order.
size_t newlineLength(std::string_view rest) {
    if (rest.empty() || !isNewline(rest[0])) return 0;
    return rest.size() > 1 && isNewline(rest[1]) && rest[1] != rest[0] ? 2 : 1;
}

// Whether a number that no float can hold is too large rather than too small.
bool isHuge(std::string_view number) {
    const size_t end = std::min(number.find_first_of("eE"), number.size());
    const auto point = static_cast<int64_t>(std::min(number.find('.'), end));
    const auto leading = static_cast<int64_t>(number.find_first_of("123456789"));
    int64_t exponent = 0;
    for (char c : number.substr(end)) exponent = isDigit(c) ? std::min<int64_t>(exponent * 10 + c - '0', 1 << 20) : 0;
    return point - leading + (number.find('-') == std::string_view::npos ? exponent : -exponent) > 0;
}

template <class Real, class Bits>
std::optional<Number> parseReal(std::string_view digits, Scalar scalar, size_t suffix) {
    digits.remove_suffix(suffix);
    Real value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (end != digits.data() + digits.size()) return std::nullopt;
    if (error != std::errc() && isHuge(digits)) value = std::numeric_limits<Real>::infinity();
    return Number{scalar, std::bit_cast<Bits>(value), suffix != 0};
}

std::optional<Number> parseFloat(std::string_view digits) {
    if (digits.ends_with("lf") || digits.ends_with("LF")) return parseReal<double, uint64_t>(digits, Scalar::Double, 2);
    return parseReal<float, uint32_t>(digits, Scalar::Float, isOneOf(digits.back(), "fF") ? 1 : 0);
}

std::optional<Number> parseInteger(std::string_view digits) {
    const bool hasSuffix = isOneOf(digits.back(), "uU");
    digits.remove_suffix(hasSuffix ? 1 : 0);
    const int base = isHexadecimal(digits) ? 16 : digits[0] == '0' ? 8 : 10;
    digits.remove_prefix(base == 16 ? 2 : 0);
    uint64_t value = std::numeric_limits<uint64_t>::max();
    const char* end = digits.data() + digits.size();
    if (digits.empty() || std::from_chars(digits.data(), end, value, base).ptr != end) return std::nullopt;
    return Number{hasSuffix ? Scalar::Uint : Scalar::Int, value, hasSuffix, base == 10};
}

}  // namespace

std::optional<Number> parseNumber(std::string_view spelling) {
    const bool isFloat = !isHexadecimal(spelling) && spelling.find_first_of(".eE") != std::string_view::npos;
    return isFloat ? parseFloat(spelling) : parseInteger(spelling);
}

Lexer::Lexer(std::span<const std::string_view> strings, NameTable& names, Diagnostics& diagnostics)
    : names_(names), diagnostics_(diagnostics) {
    for (size_t i = 0; i < strings.size(); ++i) {
        std::string_view string = strings[i];
        const Location start = {1, static_cast<uint16_t>(i), 1};
        diagnostics.enforce(kSourceBound, text_.size() + seams_.size() + string.size(), start);
        if (i > 0) seams_.push_back({text_.size(), true});
        if (string.starts_with(kByteOrderMark)) {
            diagnostics.warn(start, "the text begins with a byte-order mark, which other drivers may refuse");
            string.remove_prefix(kByteOrderMark.size());
        }
        // Programs often count the terminator in a string's length.
        while (string.ends_with('\0')) string.remove_suffix(1);
        append(string);
    }
}

void Lexer::append(std::string_view string) {
    for (size_t backslash = 0; (backslash = string.find('\\')) != std::string_view::npos;) {
        const size_t newline = newlineLength(string.substr(backslash + 1));
        text_ += string.substr(0, newline == 0 ? backslash + 1 : backslash);
        if (newline != 0) seams_.push_back({text_.size(), false});
        string.remove_prefix(backslash + 1 + newline);
    }
    text_ += string;
}

void Lexer::renumber(uint32_t line, std::optional<uint32_t> string) {
    line_ = line;
    string_ = string.value_or(string_);
}

Location Lexer::locate() {
    for (; nextSeam_ < seams_.size() && seams_[nextSeam_].offset <= position_; ++nextSeam_) {
        const Seam& seam = seams_[nextSeam_];
        line_ = seam.startsString ? 1 : line_ + 1;
        string_ += seam.startsString ? 1 : 0;
        lineStart_ = seam.offset;
    }
    const size_t column = std::min<size_t>(position_ - lineStart_ + 1, std::numeric_limits<uint16_t>::max());
    return {line_, static_cast<uint16_t>(string_), static_cast<uint16_t>(column)};
}

void Lexer::passNewline() {
    locate();
    position_ += newlineLength(std::string_view(text_).substr(position_));
    lineStart_ = position_;
    ++line_;
}

void Lexer::skipBlockComment() {
    const Location start = locate();
    const size_t end = text_.find("*/", position_ + 2);
    diagnostics_.check(end != std::string::npos, start, "this comment has no end");
    for (const size_t stop = end == std::string::npos ? text_.size() : end + 2; position_ < stop;) {
        if (isNewline(at(0))) {
            passNewline();
        } else {
            ++position_;
        }
    }
}

bool Lexer::skipSpace() {
    for (const size_t start = position_;;) {
        if (at(0) == ' ' || at(0) == '\t' || at(0) == '\v' || at(0) == '\f') {
            ++position_;
        } else if (at(0) == '/' && at(1) == '/') {
            while (position_ < text_.size() && !isNewline(at(0))) ++position_;
        } else if (at(0) == '/' && at(1) == '*') {
            skipBlockComment();
        } else {
            return position_ != start;
        }
    }
}

size_t Lexer::wordLength() const {
    size_t length = 0;
    while (isWordCharacter(at(length))) ++length;
    return length;
}

// Takes whatever letters cling to the digits, so that "1x" is one bad number.
size_t Lexer::numberLength() const {
    if (isHexadecimal(std::string_view(text_).substr(position_))) return wordLength();
    size_t length = 0;
    while (isDigit(at(length))) ++length;
    if (at(length) == '.') ++length;
    while (isWordCharacter(at(length)) || (isOneOf(at(length), "+-") && isOneOf(at(length - 1), "eE"))) ++length;
    return length;
}

// 0 unless a string begins here and ends on this line.
size_t Lexer::stringLength() const {
    if (at(0) != '"') return 0;
    for (size_t length = 1; position_ + length < text_.size() && !isNewline(at(length)); ++length) {
        if (at(length) == '"') return length + 1;
        if (at(length) == '\\' && isOneOf(at(length + 1), "\"\\")) ++length;
    }
    return 0;
}

size_t Lexer::punctuatorLength() const {
    const char first = at(0);
    if (isOneOf(first, "(),;.{}[]?:~")) return 1;
    if (!isOneOf(first, "=*+-/<>!&|^%#")) return 0;
    if (at(1) == first && isOneOf(first, "<>")) return at(2) == '=' ? 3 : 2;
    if (at(1) == first && isOneOf(first, "+-&|^#")) return 2;
    return at(1) == '=' && first != '#' ? 2 : 1;
}

Token Lexer::nextPath() {
    skipSpace();
    const size_t end = at(0) == '<' ? text_.find_first_of(">\r\n", position_) : std::string::npos;
    if (end == std::string::npos || text_[end] != '>') return next();
    const std::string_view path = std::string_view(text_).substr(position_, end + 1 - position_);
    const Location start = locate();
    diagnostics_.enforce(kNameBound, path.size(), start);
    position_ = end + 1;
    return {.kind = TokenKind::String, .location = start, .name = names_.intern(path)};
}

Token Lexer::next() {
    Token token;
    token.afterSpace = skipSpace();
    token.location = locate();
    if (position_ == text_.size()) return token;
    if (isNewline(at(0))) {
        passNewline();
        token.kind = TokenKind::Newline;
        return token;
    }
    const std::string_view rest = std::string_view(text_).substr(position_);
    const bool isNumber = isDigit(at(0)) || (at(0) == '.' && isDigit(at(1)));
    if (isNumber || isWordCharacter(at(0))) {
        const size_t length = isNumber ? numberLength() : wordLength();
        diagnostics_.enforce(kNameBound, length, token.location);
        token.kind = isNumber ? TokenKind::Number : TokenKind::Identifier;
        token.name = names_.intern(rest.substr(0, length));
        position_ += length;
        return token;
    }
    if (const size_t length = stringLength()) {
        diagnostics_.enforce(kNameBound, length, token.location);
        token.kind = TokenKind::String;
        token.name = names_.intern(rest.substr(0, length));
        position_ += length;
        return token;
    }
    const size_t length = punctuatorLength();
    token.kind = length == 0 ? TokenKind::Stray : TokenKind::Punctuator;
    token.punctuator = Punctuator(rest.substr(0, std::max<size_t>(length, 1)));
    position_ += std::max<size_t>(length, 1);
    return token;
}

}  // namespace tessera::glsl
