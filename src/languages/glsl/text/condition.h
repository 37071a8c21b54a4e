// The integer expressions of #if, #elif and #line.
#pragma once

#include "languages/glsl/text/macros.h"

namespace tessera::glsl {

class DirectiveExpression {
public:
    // Undefined names are errors in GLSL ES, and zero elsewhere.
    DirectiveExpression(MacroContext& context, std::span<const Token> tokens, Location end, bool namesMustBeDefined);
    int64_t evaluate() { return binary(1, true); }
    bool atEnd() const { return token_.kind == TokenKind::End; }
    const Token& next() const { return token_; }
    Token advance();
    void expectEnd();

private:
    // The operand that && or || skips is not `live`, and may divide by zero.
    int64_t binary(int lowestPrecedence, bool live);
    int64_t unary(bool live);
    int64_t defined();

    MacroContext& context_;
    Diagnostics& diagnostics_;
    Expansion expansion_;
    Token token_;
    bool namesMustBeDefined_;
};

}  // namespace tessera::glsl
