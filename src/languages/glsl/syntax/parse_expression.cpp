// The grammar of expressions.
#include "languages/glsl/check/expressions.h"
#include "languages/glsl/syntax/parser.h"

namespace tessera::glsl {

Node Parser::parseExpression() {
    const Node first = parseAssignment();
    if (!peek().is(",")) return first;
    const Location at = peek().location;
    std::vector<Node> operands = {first};
    while (accept(",")) operands.push_back(parseAssignment());
    return makeSequence(unit_, at, operands);
}

Node Parser::parseAssignment() {
    const NestingGuard guard = nest();
    const Node target = parseConditional();
    if (!isAssignment(peek())) return target;
    const Token& op = advance();
    return makeAssignment(unit_, op, target, parseAssignment());
}

Node Parser::parseConditional() {
    const Node condition = parseBinary(1);
    if (!peek().is("?")) return condition;
    const Location at = advance().location;
    const Node then = parseExpression();
    expect(":");
    return makeConditional(unit_, at, condition, then, parseAssignment());
}

Node Parser::parseBinary(int lowestPrecedence) {
    Node left = parseUnary();
    for (int precedence = 0; (precedence = binaryPrecedence(peek())) >= lowestPrecedence;) {
        const NestingGuard guard = nest();
        const Token& op = advance();
        left = makeBinary(unit_, op, left, parseBinary(precedence + 1));
    }
    return left;
}

Node Parser::parseUnary() {
    const Token& op = peek();
    const bool increments = op.is("++") || op.is("--");
    if (!increments && !op.is("-") && !op.is("+") && !op.is("!") && !op.is("~")) return parsePostfix(parsePrimary());
    const NestingGuard guard = nest();
    advance();
    const Node operand = parseUnary();
    return increments ? makeIncrement(unit_, op, operand, false) : makeUnary(unit_, op, operand);
}

Node Parser::parsePostfix(Node operand) {
    for (;;) {
        const Token& token = peek();
        if (accept("[")) {
            operand = makeIndex(unit_, token.location, operand, parseExpression());
            expect("]");
        } else if (accept("++") || accept("--")) {
            operand = makeIncrement(unit_, token, operand, true);
        } else if (token.is("(") && operand->type->isSubroutine()) {
            operand = makeSubroutineCall(unit_, token.location, operand, parseArguments());
        } else if (!accept(".")) {
            return operand;
        } else if (const Identifier member = expectName("a member's name"); member.text() == "length" && accept("(")) {
            expect(")");
            operand = makeLength(unit_, member.location, operand);
        } else {
            operand = makeSelection(unit_, operand, member);
        }
    }
}

Node Parser::parsePrimary() {
    const Token& token = peek();
    if (token.kind == TokenKind::Number) return makeNumber(unit_, advance());
    if (accept("(")) {
        const Node inner = parseExpression();
        expect(")");
        return inner;
    }
    if (accept(Word::True)) return makeLiteral(unit_, token.location, Scalar::Bool, 1);
    if (accept(Word::False)) return makeLiteral(unit_, token.location, Scalar::Bool, 0);
    if (startsType() && word() != Word::Struct) {
        const Type* type = parseType();
        return makeConstructor(unit_, token.location, type, parseArguments());
    }
    const Identifier identifier = expectName("an expression");
    if (identifier.text() == "debugPrintfEXT" && !identifier.name->overloads) return parsePrint(identifier.location);
    const Symbol* symbol = identifier.name->symbol;
    const bool isSubroutine = symbol && symbol->variable && symbol->variable->type->isSubroutine();
    return peek().is("(") && !isSubroutine ? makeCall(unit_, identifier, parseArguments())
                                           : makeReference(unit_, identifier);
}

// It needs no #extension, since only a debugger's user writes a string.
Node Parser::parsePrint(Location at) {
    expect("(");
    if (peek().kind != TokenKind::String) failExpected("a format in double quotes");
    const std::string_view quoted = advance().name->text;
    std::vector<Node> arguments;
    while (accept(",")) arguments.push_back(parseAssignment());
    expect(")");
    return makePrint(unit_, at, quoted.substr(1, quoted.size() - 2), arguments);
}

std::vector<Node> Parser::parseArguments() {
    std::vector<Node> arguments;
    expect("(");
    if (peek(1).is(")")) accept(Word::Void);
    if (accept(")")) return arguments;
    do {
        arguments.push_back(parseAssignment());
    } while (accept(","));
    expect(")");
    return arguments;
}

Node Parser::parseInitializer(const Type* type) {
    if (!peek().is("{")) return parseAssignment();
    const NestingGuard guard = nest();
    const Location at = advance().location;
    unit_.need(kSince420, at, "an initializer list");
    unit_.require(type->isArray() || type->isVector() || type->isMatrix() || type->hasFields(), at,
                  "{} cannot be initialized from a list", *type);
    std::vector<Node> parts;
    do {
        if (!parts.empty() && peek().is("}")) break;
        unit_.require(!type->hasFields() || parts.size() < type->fields.size(), peek().location,
                      "too many values for {}", *type);
        parts.push_back(parseInitializer(type->hasFields() ? type->fields[parts.size()].type : partType(*type)));
    } while (accept(","));
    expect("}");
    return makeAggregate(unit_, at, type, parts);
}

}  // namespace tessera::glsl
