// A macro's replacement is pushed back onto the input, above a mark that ends the ban on expanding that macro again.
#include "languages/glsl/text/macros.h"

#include <optional>
#include <string>

#include "languages/glsl/text/includes.h"
#include "languages/glsl/text/lexer.h"

namespace tessera::glsl {

Token MacroContext::number(uint32_t value, Location at) const {
    return {.kind = TokenKind::Number, .location = at, .name = names.intern(std::to_string(value))};
}

Expansion::Expansion(MacroContext& context, std::span<const Token> tokens, Location end)
    : context_(context), end_(end), pending_(tokens.rbegin(), tokens.rend()) {}

Expansion::~Expansion() {
    for (const Token& token : pending_) {
        if (token.kind == TokenKind::EndOfMacro) token.name->expanding = false;
    }
}

Token Expansion::nextUnexpanded() {
    while (!pending_.empty()) {
        Token token = pending_.back();
        pending_.pop_back();
        if (token.kind != TokenKind::EndOfMacro) {
            token.unexpandable |= token.isIdentifier() && token.name->expanding;
            return token;
        }
        token.name->expanding = false;
    }
    return source_ ? (*source_)() : Token{.location = end_};
}

Token Expansion::next() {
    for (;;) {
        const Token token = nextUnexpanded();
        if (!token.isIdentifier() || !token.name->macro || token.unexpandable || !expand(token)) return token;
    }
}

bool Expansion::expand(const Token& use) {
    const Macro& macro = *use.name->macro;
    const Location at = use.location;
    std::vector<Tokens> arguments;
    if (macro.kind == Macro::Kind::Line || macro.kind == Macro::Kind::File) {
        Token& token =
            pending_.emplace_back(context_.number(macro.kind == Macro::Kind::Line ? at.line : at.string, at));
        const std::string_view path = macro.kind == Macro::Kind::File ? pathNumbered(context_.paths, at.string) : "";
        if (!path.empty())
            token = {.kind = TokenKind::String, .location = at, .name = context_.names.intern(text("\"{}\"", path))};
        return true;
    }
    if (macro.kind == Macro::Kind::Function) {
        if (const Token following = nextUnexpanded(); !following.is("(")) {
            pending_.push_back(following);
            return false;
        }
        arguments = readArguments(use, macro);
    }
    const Tokens replacement = substitute(use, macro, arguments);
    use.name->expanding = true;
    pending_.push_back({.kind = TokenKind::EndOfMacro, .name = use.name});
    pending_.insert(pending_.end(), replacement.rbegin(), replacement.rend());
    return true;
}

std::vector<Expansion::Tokens> Expansion::readArguments(const Token& use, const Macro& macro) {
    std::vector<Tokens> arguments(1);
    for (size_t depth = 0;;) {
        const Token token = nextUnexpanded();
        context_.count(1, use.location);
        context_.diagnostics.require(token.kind != TokenKind::End, use.location,
                                     "the arguments of macro '{}' have no closing ')'", use.name->text);
        if (depth == 0 && token.is(")")) break;
        if (depth == 0 && token.is(",")) {
            arguments.emplace_back();
            continue;
        }
        if (token.is("(")) ++depth;
        if (token.is(")")) --depth;
        arguments.back().push_back(token);
    }
    if (macro.parameters.empty() && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
    context_.diagnostics.require(arguments.size() == macro.parameters.size(), use.location,
                                 "macro '{}' takes {} arguments, not {}", use.name->text, macro.parameters.size(),
                                 arguments.size());
    return arguments;
}

Expansion::Tokens Expansion::expandArgument(const Tokens& argument, Location at) {
    const NestingGuard guard(context_.depth, kNestingBound, context_.diagnostics, at);
    Expansion inner(context_, argument, at);
    Tokens expanded;
    for (Token token = inner.next(); token.kind != TokenKind::End; token = inner.next()) expanded.push_back(token);
    return expanded;
}

Expansion::Tokens Expansion::substitute(const Token& use, const Macro& macro, const std::vector<Tokens>& arguments) {
    std::vector<std::optional<Tokens>> expanded(arguments.size());
    Tokens result;
    size_t operandStart = 0;  // of what lies to the left of a ##, which may be nothing
    for (size_t i = 0; i < macro.body.size(); ++i) {
        Token token = macro.body[i].token;
        if (token.is("##")) continue;
        token.location = use.location;
        const bool afterPaste = i > 0 && macro.body[i - 1].token.is("##");
        const bool beforePaste = i + 1 < macro.body.size() && macro.body[i + 1].token.is("##");

        std::span<const Token> piece(&token, 1);
        if (const int parameter = macro.body[i].parameter; parameter >= 0) {
            const bool verbatim = afterPaste || beforePaste;
            if (!verbatim && !expanded[parameter])
                expanded[parameter] = expandArgument(arguments[parameter], use.location);
            piece = verbatim ? arguments[parameter] : *expanded[parameter];
        }
        context_.count(piece.size() + 1, use.location);
        if (!afterPaste) operandStart = result.size();
        if (afterPaste && result.size() > operandStart && !piece.empty()) {
            result.back() = paste(result.back(), piece[0]);
            piece = piece.subspan(1);
        }
        result.insert(result.end(), piece.begin(), piece.end());
    }
    return result;
}

Token Expansion::paste(const Token& left, const Token& right) {
    const std::string spelling = left.spelling() + right.spelling();
    const std::string_view strings[] = {spelling};
    context_.count(spelling.size(), left.location);
    context_.diagnostics.enforce(kNameBound, spelling.size(), left.location);
    Diagnostics unused;
    Token token = Lexer(strings, context_.names, unused).next();
    context_.diagnostics.require(token.spelling() == spelling, left.location, "pasting {} and {} gives no single token",
                                 left.describe(), right.describe());
    token.location = left.location;
    return token;
}

}  // namespace tessera::glsl
