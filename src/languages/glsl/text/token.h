// Tokens, and the table that stores each distinct spelling once.
#pragma once

#include <memory_resource>
#include <string>
#include <string_view>
#include <unordered_map>

#include "languages/glsl/arena.h"
#include "languages/glsl/diagnostics.h"

namespace tessera::glsl {

struct Function;
struct Keyword;
struct Macro;
struct Symbol;

// A spelling with all that it means at present, so that no phase looks it up again.
struct Name {
    std::string_view text;
    const Keyword* keyword = nullptr;  // in any version of the language
    const Macro* macro = nullptr;
    Symbol* symbol = nullptr;
    Function* overloads = nullptr;
    uint8_t blocks = 0;  // a bit for each storage class that has an interface block of this name
    bool expanding = false;
    bool reported = false;  // as undeclared
};

class NameTable {
public:
    // Spellings are copied to `lasting`.
    explicit NameTable(Arena& lasting) : lasting_(lasting), names_(kExpectedNames, scratch_.resource()) {}
    Name* intern(std::string_view text);
    void forEach(FunctionRef<void(const Name&)> visit) const;

private:
    static constexpr size_t kExpectedNames = 128;
    Arena& lasting_;
    Arena scratch_;
    std::pmr::unordered_map<std::string_view, Name> names_;
};

// Up to three characters in one word. It converts from a literal, as in token.is("+=").
struct Punctuator {
    uint32_t code = 0;

    constexpr Punctuator() = default;
    constexpr explicit Punctuator(std::string_view spelling) {
        for (size_t i = 0; i < spelling.size(); ++i) code |= uint32_t{static_cast<uint8_t>(spelling[i])} << 8 * i;
    }
    consteval Punctuator(const char* spelling) : Punctuator(std::string_view(spelling)) {}
    bool operator==(const Punctuator&) const = default;
    std::string spelling() const;
};

enum class TokenKind : uint8_t { End, Newline, Identifier, Number, String, Punctuator, Stray, EndOfMacro };

struct Token {
    TokenKind kind = TokenKind::End;
    bool afterSpace = false;
    bool unexpandable = false;  // it named a macro inside that macro's own expansion
    Punctuator punctuator;      // or the stray character
    Location location;
    Name* name = nullptr;  // of an identifier, a number, or a string with its quotes

    bool is(Punctuator other) const { return punctuator == other; }
    bool isIdentifier() const { return kind == TokenKind::Identifier; }
    bool endsLine() const { return kind == TokenKind::End || kind == TokenKind::Newline; }
    std::string spelling() const { return name ? std::string(name->text) : punctuator.spelling(); }
    std::string describe() const;  // for messages
};

// Binary operators bind tighter the higher this is, in #if as in the language. 0 for other tokens.
int binaryPrecedence(const Token& token);

}  // namespace tessera::glsl
