// Evaluates a directive's expression by precedence climbing, in 64 bits that wrap.
#include "languages/glsl/text/condition.h"

#include <utility>

#include "languages/glsl/text/lexer.h"

namespace tessera::glsl {
namespace {

int64_t negate(int64_t value) { return static_cast<int64_t>(0 - static_cast<uint64_t>(value)); }

int64_t apply(const Token& op, int64_t a, int64_t b) {
    const auto x = static_cast<uint64_t>(a), y = static_cast<uint64_t>(b);
    if (op.is("*")) return static_cast<int64_t>(x * y);
    if (op.is("/")) return b == 0 || b == -1 ? negate(a) : a / b;
    if (op.is("%")) return b == 0 || b == -1 ? 0 : a % b;
    if (op.is("+")) return static_cast<int64_t>(x + y);
    if (op.is("-")) return static_cast<int64_t>(x - y);
    if (op.is("<<")) return static_cast<int64_t>(x << (y & 63));
    if (op.is(">>")) return a >> (y & 63);
    if (op.is("<")) return a < b;
    if (op.is(">")) return a > b;
    if (op.is("<=")) return a <= b;
    if (op.is(">=")) return a >= b;
    if (op.is("==")) return a == b;
    if (op.is("!=")) return a != b;
    if (op.is("&")) return a & b;
    if (op.is("^")) return a ^ b;
    if (op.is("|")) return a | b;
    return op.is("&&") ? a != 0 && b != 0 : a != 0 || b != 0;
}

}  // namespace

DirectiveExpression::DirectiveExpression(MacroContext& context, std::span<const Token> tokens, Location end,
                                         bool namesMustBeDefined)
    : context_(context),
      diagnostics_(context.diagnostics),
      expansion_(context, tokens, end),
      token_(expansion_.next()),
      namesMustBeDefined_(namesMustBeDefined) {}

Token DirectiveExpression::advance() { return std::exchange(token_, expansion_.next()); }

void DirectiveExpression::expectEnd() {
    diagnostics_.require(atEnd(), token_.location, "expected the end of the line, but found {}", token_.describe());
}

int64_t DirectiveExpression::binary(int lowestPrecedence, bool live) {
    const NestingGuard guard(context_.depth, kNestingBound, diagnostics_, token_.location);
    int64_t left = unary(live);
    while (binaryPrecedence(token_) >= lowestPrecedence && !token_.is("^^")) {
        const Token op = advance();
        const bool decided = (op.is("&&") && left == 0) || (op.is("||") && left != 0);
        const int64_t right = binary(binaryPrecedence(op) + 1, live && !decided);
        diagnostics_.require(!live || right != 0 || !(op.is("/") || op.is("%")), op.location, "division by zero");
        left = apply(op, left, right);
    }
    return left;
}

int64_t DirectiveExpression::defined() {
    Token operand = expansion_.nextUnexpanded();
    const bool parenthesised = operand.is("(");
    if (parenthesised) operand = expansion_.nextUnexpanded();
    diagnostics_.require(operand.isIdentifier(), operand.location, "'defined' needs a macro's name");
    diagnostics_.require(!parenthesised || expansion_.nextUnexpanded().is(")"), operand.location,
                         "expected ')' after '{}'", operand.name->text);
    advance();
    return operand.name->macro != nullptr;
}

int64_t DirectiveExpression::unary(bool live) {
    if (token_.isIdentifier() && token_.name->text == "defined") return defined();
    const Token token = advance();
    if (token.isIdentifier()) {
        diagnostics_.require(!live || !namesMustBeDefined_, token.location, "macro '{}' is not defined",
                             token.name->text);
        return 0;
    }
    if (token.kind == TokenKind::Number) {
        const std::optional<Number> number = parseNumber(token.name->text);
        diagnostics_.require(number && (number->scalar == Scalar::Int || number->scalar == Scalar::Uint),
                             token.location, "'{}' is not an integer", token.name->text);
        return static_cast<int64_t>(number->bits);
    }
    if (token.is("(")) {
        const int64_t value = binary(1, live);
        diagnostics_.require(advance().is(")"), token.location, "this '(' is not closed");
        return value;
    }
    const NestingGuard guard(context_.depth, kNestingBound, diagnostics_, token.location);
    if (token.is("+")) return unary(live);
    if (token.is("-")) return negate(unary(live));
    if (token.is("~")) return ~unary(live);
    if (token.is("!")) return unary(live) == 0;
    diagnostics_.fail(token.location, "expected an integer expression, but found {}", token.describe());
}

}  // namespace tessera::glsl
