// The lexer of assembly programs.
#include "languages/arb/tokens.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "languages/arb/assemble.h"
#include "support/text.h"

namespace tessera::arb {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$'; }

class Lexer {
public:
    Lexer(std::string_view source, size_t start) : source_(source), position_(start) {}

    Token next() {
        skipSpace();
        const size_t start = position_;
        const TokenKind kind = scan();
        return {kind, source_.substr(start, position_ - start), start};
    }

private:
    char at(size_t ahead) const { return position_ + ahead < source_.size() ? source_[position_ + ahead] : '\0'; }

    void skipSpace() {
        for (;;) {
            position_ = std::min(source_.find_first_not_of(" \t\r\n", position_), source_.size());
            if (at(0) != '#') return;
            position_ = std::min(source_.find_first_of("\r\n", position_), source_.size());
        }
    }

    TokenKind scan() {
        if (position_ == source_.size()) return TokenKind::End;
        const bool isTextureTarget = at(0) >= '1' && at(0) <= '3' && at(1) == 'D';
        if (isLetter(at(0)) || isTextureTarget) {
            while (isLetter(at(0)) || isDigit(at(0))) ++position_;
            return TokenKind::Word;
        }
        if (isDigit(at(0)) || (at(0) == '.' && isDigit(at(1)))) return scanNumber();
        position_ += at(0) == '.' && at(1) == '.' ? 2 : 1;
        return TokenKind::Punctuation;
    }

    // The length of what precedes an exponent's digits, or 0 if no exponent starts there.
    size_t exponentPrefix(size_t ahead) const {
        if (at(ahead) != 'e' && at(ahead) != 'E') return 0;
        const size_t length = at(ahead + 1) == '+' || at(ahead + 1) == '-' ? 2 : 1;
        return isDigit(at(ahead + length)) ? length : 0;
    }

    void skipDigitsAfter(size_t prefix) {
        position_ += prefix;
        while (isDigit(at(0))) ++position_;
    }

    TokenKind scanNumber() {
        skipDigitsAfter(0);
        const size_t integerEnd = position_;
        // The dot of a range or of a swizzle is not a decimal point.
        if (at(0) == '.' && at(1) != '.' && (!isLetter(at(1)) || exponentPrefix(1) != 0)) skipDigitsAfter(1);
        skipDigitsAfter(exponentPrefix(0));
        return position_ == integerEnd ? TokenKind::Integer : TokenKind::Real;
    }

    std::string_view source_;
    size_t position_;
};

// Of a number that no float can hold.
bool isTiny(std::string_view number) {
    const size_t exponent = number.find_first_of("eE");
    if (exponent != std::string_view::npos) return number[exponent + 1] == '-';
    return number[number.find_first_not_of('0')] == '.';
}

}  // namespace

void reject(const Token& token, std::string message) { throw LoadError{token.position, std::move(message)}; }

Tokens::Tokens(std::string_view source, size_t start) {
    Lexer lexer(source, start);
    do {
        tokens_.push_back(lexer.next());
    } while (tokens_.back().kind != TokenKind::End && tokens_.back().spelling != "END");
}

const Token& Tokens::peek(size_t ahead) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }

const Token& Tokens::take() {
    const Token& token = peek();
    ++next_;
    return token;
}

bool Tokens::accept(std::string_view spelling) {
    if (peek().spelling != spelling) return false;
    take();
    return true;
}

void Tokens::expect(std::string_view spelling) {
    if (!accept(spelling)) expected(text("'{}'", spelling));
}

void Tokens::expected(std::string_view what) const {
    const Token& found = peek();
    if (found.kind == TokenKind::End) reject(found, text("expected {}, but the text ends", what));
    const auto first = static_cast<unsigned char>(found.spelling[0]);
    if (first < ' ' || first > '~') reject(found, text("expected {}, but found the byte {:#04x}", what, first));
    reject(found, text("expected {}, but found '{}'", what, found.spelling));
}

const Token& Tokens::word(std::string_view what) {
    if (peek().kind != TokenKind::Word) expected(what);
    return take();
}

uint32_t Tokens::integerBelow(uint32_t limit) {
    if (peek().kind != TokenKind::Integer) expected("an integer");
    const Token& token = take();
    uint32_t value = limit;
    std::from_chars(token.spelling.data(), token.spelling.data() + token.spelling.size(), value);
    if (value >= limit) reject(token, text("{} is out of range: the most is {}", token.spelling, limit - 1));
    return value;
}

float Tokens::number() {
    if (!isNumber()) expected("a number");
    const std::string_view spelling = take().spelling;
    float value = 0;
    if (std::from_chars(spelling.data(), spelling.data() + spelling.size(), value).ec == std::errc{}) return value;
    return isTiny(spelling) ? 0 : std::numeric_limits<float>::infinity();
}

bool Tokens::negated() { return !accept("+") && accept("-"); }

}  // namespace tessera::arb
