// Recursive descent in one pass. GLSL declares before use, so each construct is checked as soon as it has been read.
#pragma once

#include <optional>
#include <vector>

#include "languages/glsl/check/declarations.h"
#include "languages/glsl/text/keywords.h"
#include "languages/glsl/text/preprocessor.h"

namespace tessera::glsl {

class Parser {
public:
    Parser(Unit& unit, const PreprocessedText& text);
    void parseShader();

private:
    using Statements = std::vector<const Statement*>;

    // What break, continue and return refer to.
    struct Enclosing {
        Function* function = nullptr;
        Statement* loop = nullptr;
        bool breakable = false;
    };

    // ---- Tokens (parser.cpp)
    const Token& peek(size_t ahead = 0) const;
    Word word(size_t ahead = 0) const;
    bool isName(size_t ahead = 0) const { return peek(ahead).isIdentifier() && word(ahead) == Word::None; }
    const Token& advance();
    bool accept(Punctuator punctuator);
    bool accept(Word keyword);
    void expect(Punctuator punctuator);
    Identifier expectName(std::string_view what);
    [[noreturn]] void failExpected(std::string_view what);
    NestingGuard nest() { return {depth_, kNestingBound, unit_, peek().location}; }
    // After an error in the statement or declaration that `parse` reads, goes on behind it.
    void recovering(FunctionRef<void()> parse);

    // ---- Expressions (parse_expression.cpp)
    Node parseExpression();
    Node parseAssignment();
    Node parseConditional();
    Node parseBinary(int lowestPrecedence);
    Node parseUnary();
    Node parsePostfix(Node operand);
    Node parsePrimary();
    Node parsePrint(Location at);
    std::vector<Node> parseArguments();
    Node parseInitializer(const Type* type);

    // ---- Qualifiers and types (parse_type.cpp)
    Qualifiers parseQualifiers();
    void parseSubroutineTypes(Qualifiers& qualifiers);
    int32_t parseLayoutValue(const LayoutName& row);
    void parseLayout(LayoutQualifiers& layout);
    const LayoutName& parseLayoutName();
    bool startsType(size_t ahead = 0);
    const Type* parseType();
    const Type* parseStruct();
    std::vector<Declaration> parseMembers();
    std::vector<uint32_t> parseArrayLengths();
    const Type* parseArraySuffix(const Type* element);

    // ---- Declarations (parse_declaration.cpp)
    bool startsDeclaration();
    void parseDeclaration(Statements& into);
    void parsePrecision();
    void parseBlock(const Qualifiers& qualifiers);
    void parseVariable(const Declaration& declaration, Statements& into);
    Declaration parseDeclarator(const Qualifiers& qualifiers, const Type* type, const Identifier& identifier);
    void parseFunction(const Declaration& header);
    void parseFunctionBody(Function& function);

    // ---- Statements (parse_statement.cpp)
    void parseStatement(Statements& into);
    void parseSimpleStatement(Statements& into);
    std::span<const Statement* const> parseBody(bool opensScope);
    const Statement* parseIf();
    const Statement* parseSwitch();
    const Statement* parseLabel(const Type& selector);
    const Statement* parseLoop();
    void parseLoopCondition(Statement& loop);
    void parseLoopBody(Statement& loop, bool opensScope);
    const Statement* parseJump();
    Node parseReturnValue(Location at);

    Unit& unit_;
    const PreprocessedText& text_;
    size_t position_ = 0, nextLanguage_ = 0;
    unsigned depth_ = 0, returns_ = 0, recoveries_ = 0;
    Enclosing enclosing_;
};

}  // namespace tessera::glsl
