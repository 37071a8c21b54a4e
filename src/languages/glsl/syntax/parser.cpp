// The parser's view of the tokens, and its recovery from errors.
#include "languages/glsl/syntax/parser.h"

#include <algorithm>
#include <utility>

namespace tessera::glsl {

Parser::Parser(Unit& unit, const PreprocessedText& text) : unit_(unit), text_(text) {
    for (; nextLanguage_ < text.languages.size() && text.languages[nextLanguage_].token == 0; ++nextLanguage_) {
        unit.language = text.languages[nextLanguage_].language;
    }
}

void Parser::parseShader() {
    unit_.require(!unit_.language.es || peek().kind != TokenKind::End, peek().location, "the shader is empty");
    Statements unused;
    while (peek().kind != TokenKind::End) {
        // Stray semicolons are common in desktop shaders.
        if (accept(";")) continue;
        recovering([&] { parseDeclaration(unused); });
    }
    checkWholeShader(unit_);
    unit_.dropUnusedBeyondBounds();
}

const Token& Parser::peek(size_t ahead) const {
    return text_.tokens[std::min(position_ + ahead, text_.tokens.size() - 1)];
}

Word Parser::word(size_t ahead) const {
    const Token& token = peek(ahead);
    return token.name && token.name->keyword ? token.name->keyword->meaningIn(unit_.language) : Word::None;
}

const Token& Parser::advance() {
    const Token& token = peek();
    if (token.kind != TokenKind::End) ++position_;
    for (; nextLanguage_ < text_.languages.size() && text_.languages[nextLanguage_].token <= position_;
         ++nextLanguage_) {
        unit_.language = text_.languages[nextLanguage_].language;
    }
    return token;
}

bool Parser::accept(Punctuator punctuator) {
    const bool found = peek().is(punctuator);
    if (found) advance();
    return found;
}

bool Parser::accept(Word keyword) {
    const bool found = word() == keyword;
    if (found) advance();
    return found;
}

void Parser::expect(Punctuator punctuator) {
    if (!accept(punctuator)) failExpected(text("'{}'", punctuator.spelling()));
}

Identifier Parser::expectName(std::string_view what) {
    if (!isName()) failExpected(what);
    const Token& token = advance();
    return {token.name, token.location};
}

void Parser::failExpected(std::string_view what) {
    const Token& token = peek();
    if (word() == Word::Reserved) {
        const Keyword& keyword = *token.name->keyword;
        unit_.require(keyword.word != Word::Reserved, token.location, "'{}' is a reserved word", keyword.name);
        unit_.fail(token.location, "'{}' {}", keyword.name, unit_.language.explainAbsence(keyword.available));
    }
    unit_.fail(token.location, "expected {}, but found {}{}", what, word() == Word::None ? "" : "the keyword ",
               token.describe());
}

void Parser::recovering(FunctionRef<void()> parse) {
    const size_t start = position_;
    try {
        return parse();
    } catch (const Rejected&) {
        constexpr unsigned kMostRecoveries = 1000;
        if (peek().kind == TokenKind::End || ++recoveries_ > kMostRecoveries) throw Abandoned();
    }
    const size_t failure = std::exchange(position_, start);
    int semicolonsToPass = word() == Word::For ? 2 : 0;
    for (int braces = 0; peek().kind != TokenKind::End;) {
        if (peek().is("}") && braces == 0 && position_ > start) return;
        const Token& token = advance();
        braces += token.is("{") ? 1 : token.is("}") && braces > 0 ? -1 : 0;
        if (braces > 0 || (token.is(";") && semicolonsToPass-- > 0) || position_ < failure || word() == Word::Else)
            continue;
        // The closing brace of a structure or block is followed by its variables.
        if (token.is(";") || (token.is("}") && !peek().is(";") && !(isName() && peek(1).is(";")))) return;
    }
}

}  // namespace tessera::glsl
