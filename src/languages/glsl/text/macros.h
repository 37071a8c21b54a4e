// Macro expansion, by the rules of C++.
#pragma once

#include <span>
#include <vector>

#include "languages/glsl/text/token.h"

namespace tessera::glsl {

struct Macro {
    enum class Kind : uint8_t { Object, Function, Line, File };
    struct Piece {
        Token token;
        int parameter = -1;  // whose argument stands in for the token
    };

    Kind kind = Kind::Object;
    bool predefined = false;
    std::span<Name* const> parameters;
    std::span<const Piece> body;
};

// What all the expansions in one shader share.
struct MacroContext {
    NameTable& names;
    Diagnostics& diagnostics;
    const std::vector<std::string_view>& paths;
    size_t tokens = 0;
    unsigned depth = 0;

    void count(size_t more, Location at) { diagnostics.enforce(kTokenBound, tokens += more, at); }
    Token number(uint32_t value, Location at) const;
};

// Expands the macros in a sequence of tokens.
class Expansion {
public:
    Expansion(MacroContext& context, std::span<const Token> tokens, Location end);
    // The source must outlive the expansion, and go on giving End once it has run out.
    Expansion(MacroContext& context, FunctionRef<Token()>& source) : context_(context), source_(&source) {}
    ~Expansion();
    Expansion(const Expansion&) = delete;
    Expansion& operator=(const Expansion&) = delete;

    Token next();
    Token nextUnexpanded();

private:
    using Tokens = std::vector<Token>;

    bool expand(const Token& use);
    std::vector<Tokens> readArguments(const Token& use, const Macro& macro);
    Tokens expandArgument(const Tokens& argument, Location at);
    Tokens substitute(const Token& use, const Macro& macro, const std::vector<Tokens>& arguments);
    Token paste(const Token& left, const Token& right);

    MacroContext& context_;
    FunctionRef<Token()>* source_ = nullptr;
    Location end_;
    Tokens pending_;  // in reverse order
};

}  // namespace tessera::glsl
