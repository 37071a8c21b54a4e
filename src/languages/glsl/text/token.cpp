// Interns names and spells tokens.
#include "languages/glsl/text/token.h"

#include "languages/glsl/text/keywords.h"

namespace tessera::glsl {

Name* NameTable::intern(std::string_view text) {
    if (const auto found = names_.find(text); found != names_.end()) return &found->second;
    const std::string_view copy = lasting_.copyText(text);
    return &names_.emplace(copy, Name{copy, findKeyword(copy)}).first->second;
}

void NameTable::forEach(FunctionRef<void(const Name&)> visit) const {
    for (const auto& [text, name] : names_) visit(name);
}

std::string Punctuator::spelling() const {
    std::string characters;
    for (uint32_t rest = code; rest != 0; rest >>= 8) characters += static_cast<char>(rest & 0xff);
    return characters;
}

std::string Token::describe() const {
    if (endsLine()) return kind == TokenKind::End ? "the end of the text" : "the end of the line";
    const bool unprintable = kind == TokenKind::Stray && (punctuator.code < ' ' || punctuator.code > '~');
    return unprintable ? text("the byte 0x{:02x}", punctuator.code) : text("'{}'", spelling());
}

int binaryPrecedence(const Token& token) {
    struct Row {
        Punctuator punctuator;
        int precedence;
    };
    static constexpr Row kRows[] = {
        {"*", 11}, {"/", 11}, {"%", 11}, {"+", 10}, {"-", 10}, {"<<", 9}, {">>", 9}, {"<", 8},  {">", 8},  {"<=", 8},
        {">=", 8}, {"==", 7}, {"!=", 7}, {"&", 6},  {"^", 5},  {"|", 4},  {"&&", 3}, {"^^", 2}, {"||", 1},
    };
    for (const Row& row : kRows) {
        if (token.is(row.punctuator)) return row.precedence;
    }
    return 0;
}

}  // namespace tessera::glsl
