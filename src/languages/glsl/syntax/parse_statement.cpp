// The grammar of statements.
#include <unordered_set>
#include <utility>

#include "languages/glsl/check/expressions.h"
#include "languages/glsl/syntax/parser.h"

namespace tessera::glsl {
namespace {

using Kind = Statement::Kind;

// Gives a variable another value while it lives.
template <class T>
class Override {
public:
    Override(T& variable, const T& value) : variable_(variable), saved_(std::exchange(variable, value)) {}
    ~Override() { variable_ = saved_; }
    Override(const Override&) = delete;
    Override& operator=(const Override&) = delete;

private:
    T& variable_;
    T saved_;
};

}  // namespace

void Parser::parseStatement(Statements& into) {
    const NestingGuard guard = nest();
    const bool branches = word() >= Word::If && word() <= Word::Do;
    const Override<bool> reached(unit_.runsUnconditionally, unit_.runsUnconditionally && !branches && returns_ == 0);
    switch (word()) {
    case Word::If: return into.push_back(parseIf());
    case Word::Switch: return into.push_back(parseSwitch());
    case Word::For:
    case Word::While:
    case Word::Do: return into.push_back(parseLoop());
    case Word::Break:
    case Word::Continue:
    case Word::Return:
    case Word::Discard: return into.push_back(parseJump());
    case Word::Case:
    case Word::Default: unit_.fail(peek().location, "a label belongs directly inside a switch");
    default: break;
    }
    if (!peek().is("{")) return parseSimpleStatement(into);
    const Location at = peek().location;
    into.push_back(unit_.arena.make(Statement{.location = at, .children = parseBody(true)}));
}

void Parser::parseSimpleStatement(Statements& into) {
    if (accept(";")) return;
    if (startsDeclaration()) return parseDeclaration(into);
    const Node expression = parseExpression();
    expect(";");
    into.push_back(unit_.arena.make(Statement{Kind::Expression, expression->location, expression}));
}

// One statement, or those between braces.
std::span<const Statement* const> Parser::parseBody(bool opensScope) {
    std::optional<Unit::Scope> scope;
    if (opensScope) scope.emplace(unit_);
    Statements statements;
    if (!accept("{")) {
        parseStatement(statements);
        return unit_.arena.copy(statements);
    }
    while (!accept("}")) {
        if (peek().kind == TokenKind::End) failExpected("'}'");
        recovering([&] { parseStatement(statements); });
    }
    return unit_.arena.copy(statements);
}

const Statement* Parser::parseIf() {
    Statements arms;
    do {
        Statement arm = {Kind::Arm, peek().location};
        if (accept(Word::If)) {
            expect("(");
            arm.expression = expectCondition(unit_, parseExpression());
            expect(")");
        }
        arm.children = parseBody(true);
        arms.push_back(unit_.arena.make(arm));
    } while (arms.back()->expression && accept(Word::Else));
    return unit_.arena.make(
        Statement{.kind = Kind::If, .location = arms[0]->location, .children = unit_.arena.copy(arms)});
}

const Statement* Parser::parseLabel(const Type& selector) {
    Statement label = {Kind::Label, peek().location};
    if (!accept(Word::Default)) {
        advance();
        label.expression = parseExpression();
        expectConstantInteger(unit_, label.expression, "a case label");
        if (!unit_.language.has(kUnsignedPromotion)) convertTo(unit_, label.expression, &selector, "this switch");
    }
    expect(":");
    return unit_.arena.make(label);
}

const Statement* Parser::parseSwitch() {
    const Location at = advance().location;
    expect("(");
    const Node selector = parseExpression();
    unit_.require(selector->type->isScalar() && selector->type->isInteger(), selector->location,
                  "a switch needs an integer, not {}", *selector->type);
    checkReadable(unit_, selector);
    expect(")");
    expect("{");

    const Unit::Scope scope(unit_);
    const Override<bool> breakable(enclosing_.breakable, true);
    Statements children;
    std::unordered_set<int64_t> values;  // -1 is the default
    bool endsInLabel = false;
    while (!accept("}")) {
        endsInLabel = word() == Word::Case || word() == Word::Default;
        if (!endsInLabel) {
            if (values.empty() || peek().kind == TokenKind::End) failExpected("'case', 'default' or '}'");
            recovering([&] { parseStatement(children); });
            continue;
        }
        const Statement& label = *children.emplace_back(parseLabel(*selector->type));
        const bool isNew = values.insert(label.expression ? int64_t{label.expression->words[0]} : -1).second;
        unit_.check(isNew, label.location, "the switch already has this label");
    }
    if (endsInLabel) unit_.check(false, children.back()->location, "a statement must follow the last label");
    return unit_.arena.make(Statement{Kind::Switch, at, selector, nullptr, unit_.arena.copy(children)});
}

void Parser::parseLoopCondition(Statement& loop) {
    if (!startsDeclaration()) {
        loop.expression = expectCondition(unit_, parseExpression());
        return;
    }
    const Qualifiers qualifiers = parseQualifiers();
    const Type* type = parseType();
    const Identifier name = expectName("a name");
    expect("=");
    loop.variable = declareVariable(unit_, {qualifiers, type, name}, parseInitializer(type));
    loop.expression = expectCondition(unit_, makeReference(unit_, name));
}

void Parser::parseLoopBody(Statement& loop, bool opensScope) {
    const Override<Enclosing> enclosing(enclosing_, {enclosing_.function, &loop, true});
    loop.children = parseBody(opensScope);
}

const Statement* Parser::parseLoop() {
    const Word keyword = word();
    Statement& loop = *unit_.arena.make(Statement{Kind::Loop, advance().location});
    if (keyword == Word::Do) {
        loop.testsLast = true;
        parseLoopBody(loop, true);
        if (!accept(Word::While)) failExpected("'while'");
        expect("(");
        loop.expression = expectCondition(unit_, parseExpression());
        expect(")");
        expect(";");
        return &loop;
    }
    const Unit::Scope scope(unit_);
    Statements statements;
    expect("(");
    if (keyword == Word::For) {
        parseSimpleStatement(statements);
        if (!peek().is(";")) parseLoopCondition(loop);
        expect(";");
        if (!peek().is(")")) loop.step = parseExpression();
    } else {
        parseLoopCondition(loop);
    }
    expect(")");
    parseLoopBody(loop, false);
    statements.push_back(&loop);
    return unit_.arena.make(Statement{.location = loop.location, .children = unit_.arena.copy(statements)});
}

Node Parser::parseReturnValue(Location at) {
    const Function& function = *enclosing_.function;
    ++returns_;
    if (peek().is(";")) {
        unit_.require(function.result->isVoid(), at, "'{}' must return {}", function.name, *function.result);
        return nullptr;
    }
    const Node value = parseExpression();
    unit_.require(!function.result->isVoid(), at, "'{}' is void, and cannot return a value", function.name);
    unit_.require(sameType(*value->type, *function.result) ||
                      unit_.language.has({420, kNever, extension::k420Pack | extension::kImplicitConversions}),
                  value->location, "'{}' must return {}, not {}", function.name, *function.result, *value->type);
    return convertTo(unit_, value, function.result, "the result");
}

const Statement* Parser::parseJump() {
    const Word keyword = word();
    const Location at = advance().location;
    Statement jump = {Kind::Return, at};
    if (keyword == Word::Break) {
        unit_.require(enclosing_.breakable, at, "'break' belongs in a loop or switch");
        jump.kind = Kind::Break;
    } else if (keyword == Word::Continue) {
        unit_.require(enclosing_.loop != nullptr, at, "'continue' belongs in a loop");
        enclosing_.loop->continues = true;
        jump.kind = Kind::Continue;
    } else if (keyword == Word::Discard) {
        unit_.require(unit_.language.stage == Stage::Fragment, at, "only a fragment shader can discard");
        unit_.shader.discards = true;
        jump.kind = Kind::Discard;
    } else {
        jump.expression = parseReturnValue(at);
    }
    expect(";");
    return unit_.arena.make(jump);
}

}  // namespace tessera::glsl
