// A program's text as tokens, and a cursor over them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::arb {

enum class TokenKind : uint8_t { Word, Integer, Real, Punctuation, End };

struct Token {
    TokenKind kind = TokenKind::End;
    std::string_view spelling;
    size_t position = 0;
};

[[noreturn]] void reject(const Token& token, std::string message);

// Every function that expects something throws a LoadError if it is not there.
class Tokens {
public:
    // Reads from `start` up to the word END. What follows that is not part of the program.
    Tokens(std::string_view source, size_t start);

    const Token& peek(size_t ahead = 0) const;
    const Token& take();
    bool accept(std::string_view spelling);
    void expect(std::string_view spelling);
    [[noreturn]] void expected(std::string_view what) const;

    const Token& word(std::string_view what);
    uint32_t integerBelow(uint32_t limit);
    float number();
    bool isNumber() const { return peek().kind == TokenKind::Integer || peek().kind == TokenKind::Real; }
    // Takes a sign if there is one.
    bool negated();

    size_t mark() const { return next_; }
    void rewind(size_t mark) { next_ = mark; }

private:
    std::vector<Token> tokens_;
    size_t next_ = 0;
};

}  // namespace tessera::arb
