// The grammar of declarations.
#include <utility>

#include "languages/glsl/syntax/parser.h"
#include "support/scope_exit.h"

namespace tessera::glsl {

bool Parser::startsDeclaration() {
    if (word() >= Word::Precision || word() == Word::Struct) return true;
    // Two names in a row can only be a misspelt type and its variable.
    if (!startsType()) return isName() && isName(1);
    size_t ahead = word() == Word::Unsigned ? 2 : 1;
    for (int brackets = 0; (brackets > 0 || peek(ahead).is("[")) && !peek(ahead).endsLine() && !peek(ahead).is(";");
         ++ahead) {
        brackets += peek(ahead).is("[") ? 1 : peek(ahead).is("]") ? -1 : 0;
    }
    return !peek(ahead).is("(");
}

void Parser::parseDeclaration(Statements& into) {
    const Location at = peek().location;
    if (accept(Word::Precision)) return parsePrecision();
    const Qualifiers qualifiers = parseQualifiers();
    if ((qualifiers.varying.invariant || qualifiers.precise) && isName() && !startsType() &&
        (peek(1).is(";") || peek(1).is(","))) {
        do {
            requalify(unit_, qualifiers, expectName("a variable's name"));
        } while (accept(","));
        return expect(";");
    }
    if (accept(";")) return declareDefaults(unit_, at, qualifiers);
    if (isName() && peek(1).is("{")) return parseBlock(qualifiers);

    const Type* type = parseType();
    if (accept(";")) {
        if (type->isCounter() && qualifiers.storage == StorageClass::Uniform)
            return declareCounterOffset(unit_, at, qualifiers.layout);
        unit_.check(qualifiers.storage != StorageClass::Buffer, at, "only a block can be 'buffer'");
        unit_.check(!unit_.language.es || !type->isUnsized(), at, "an array needs a size");
        unit_.check(qualifiers.precision == Precision::Unspecified || !type->hasFields(), at,
                    "{} cannot have a precision", *type);
        return allowLayouts(unit_, qualifiers.layout, {}, at, "a type");
    }
    // The grammar lets the list begin with a type alone, as in "int, a;".
    if (!peek().is(",")) {
        const Identifier first = expectName("a name");
        if (peek().is("(")) return parseFunction({qualifiers, type, first});
        parseVariable(parseDeclarator(qualifiers, type, first), into);
    }
    while (accept(",")) parseVariable(parseDeclarator(qualifiers, type, expectName("a name")), into);
    expect(";");
}

void Parser::parsePrecision() {
    const Location at = peek().location;
    if (word() < Word::LowPrecision) failExpected("lowp, mediump or highp");
    const Qualifiers qualifiers = parseQualifiers();
    forbidQualifiers(unit_, qualifiers, at, "a precision statement");
    declarePrecision(unit_, at, qualifiers.precision, *parseType());
    expect(";");
}

void Parser::parseBlock(const Qualifiers& qualifiers) {
    BlockDeclaration block = {qualifiers, expectName("a block's name")};
    const std::vector<Declaration> members = parseMembers();
    block.members = members;
    if (!peek().is(";")) {
        block.instance = expectName("an instance name or ';'");
        block.lengths = parseArrayLengths();
    }
    expect(";");
    declareBlock(unit_, block);
}

Declaration Parser::parseDeclarator(const Qualifiers& qualifiers, const Type* type, const Identifier& identifier) {
    // In "float[] a, b;" each array finds its own size.
    if (type->isUnsized()) type = arrayType(unit_.arena, type->element, 0);
    return {qualifiers, parseArraySuffix(type), identifier};
}

void Parser::parseVariable(const Declaration& declaration, Statements& into) {
    Node initializer = nullptr;
    try {
        unit_.inConstantInitializer = declaration.qualifiers.isConst || unit_.atGlobalScope();
        const ScopeExit leave([&] { unit_.inConstantInitializer = false; });
        if (accept("=")) initializer = parseInitializer(declaration.type);
    } catch (const Rejected&) {
        declaration.identifier.name->reported = true;
        throw;
    }
    const Variable* variable = declareVariable(unit_, declaration, initializer);
    if (!variable || variable->isGlobal) return;
    into.push_back(unit_.arena.make(
        Statement{.kind = Statement::Kind::Declaration, .location = variable->location, .variable = variable}));
}

void Parser::parseFunction(const Declaration& header) {
    // Should this declaration fail, the calls need no errors of their own.
    const bool wasReported = std::exchange(header.identifier.name->reported, true);
    std::vector<Variable*> parameters;
    expect("(");
    if (peek(1).is(")")) accept(Word::Void);
    while (!accept(")")) {
        if (!parameters.empty() && !accept(",")) failExpected("',' or ')'");
        const Qualifiers qualifiers = parseQualifiers();
        unit_.check(word() != Word::Struct || !unit_.language.es, peek().location,
                    "a structure cannot be defined here");
        const Type* type = parseType();
        const bool isNamed = !peek().is(",") && !peek().is(")");
        const Identifier name = isNamed ? expectName("a parameter's name") : Identifier{nullptr, peek().location};
        parameters.push_back(makeParameter(unit_, parseDeclarator(qualifiers, type, name)));
    }
    const bool hasBody = peek().is("{") && unit_.atGlobalScope();
    if (header.qualifiers.subroutine && header.qualifiers.subroutineTypes.empty()) {
        declareSubroutineType(unit_, header, parameters);
        return expect(";");
    }
    Function* function = declareFunction(unit_, header, parameters, hasBody);
    header.identifier.name->reported = wasReported;
    if (!hasBody) return expect(";");
    parseFunctionBody(*function);
}

void Parser::parseFunctionBody(Function& function) {
    const Unit::Scope scope(unit_);
    for (Variable* parameter : function.parameters) {
        unit_.check(!parameter->name.empty() || unit_.language.es, parameter->location, "this parameter needs a name");
        if (!parameter->name.empty())
            unit_.declare({unit_.names.intern(parameter->name), parameter->location}, {parameter});
    }
    enclosing_ = {&function};
    returns_ = 0;
    unit_.runsUnconditionally = function.name == "main";
    const size_t earlierCalls = unit_.calls.size();
    // Only in GLSL ES 1.00 may a local variable hide a parameter.
    const auto statements = parseBody(unit_.language.es && unit_.language.version == 100);
    unit_.runsUnconditionally = false;
    const bool endsInReturn = !statements.empty() && statements.back()->kind == Statement::Kind::Return;

    function.body = unit_.arena.make(Statement{.location = function.location, .children = statements});
    function.calls = unit_.arena.copy(std::span(unit_.calls).subspan(earlierCalls));
    function.returnsEarly = returns_ > (endsInReturn ? 1u : 0u);
    unit_.calls.resize(earlierCalls);
    unit_.shader.functions.push_back(&function);
    unit_.check(function.result->isVoid() || returns_ > 0, function.location,
                "'{}' must return {}, but has no return statement", function.name, *function.result);
}

}  // namespace tessera::glsl
