// The grammar of qualifiers and types.
#include <algorithm>

#include "languages/glsl/check/expressions.h"
#include "languages/glsl/syntax/parser.h"

namespace tessera::glsl {
namespace {

// A declaration has at most one qualifier of each group and, before GLSL 4.20, has them in this order. Memory
// qualifiers are bound by neither rule.
enum class Group : uint8_t {
    Precise,
    Invariant,
    Interpolation,
    Layout,
    Auxiliary,
    Subroutine,
    Const,
    Storage,
    Precision,
    Memory
};

Group applyQualifier(Qualifiers& qualifiers, Word word) {
    const auto interpolate = [&](Interpolation mode) {
        return qualifiers.varying.interpolation = mode, Group::Interpolation;
    };
    const auto store = [&](StorageClass storage) { return qualifiers.storage = storage, Group::Storage; };
    const auto bePrecise = [&](Precision precision) { return qualifiers.precision = precision, Group::Precision; };
    if (word >= Word::Coherent && word <= Word::WriteOnly) {
        qualifiers.memory |= 1 << (static_cast<int>(word) - static_cast<int>(Word::Coherent));
        return Group::Memory;
    }
    switch (word) {
    case Word::Precise: qualifiers.precise = true; return Group::Precise;
    case Word::Subroutine: qualifiers.subroutine = true; return Group::Subroutine;
    case Word::Invariant: qualifiers.varying.invariant = true; return Group::Invariant;
    case Word::Centroid: qualifiers.varying.centroid = true; return Group::Auxiliary;
    case Word::Sample: qualifiers.varying.sample = true; return Group::Auxiliary;
    case Word::Patch: qualifiers.varying.patch = true; return Group::Auxiliary;
    case Word::Const: qualifiers.isConst = true; return Group::Const;
    case Word::Smooth: return interpolate(Interpolation::Smooth);
    case Word::Flat: return interpolate(Interpolation::Flat);
    case Word::NoPerspective: return interpolate(Interpolation::NoPerspective);
    case Word::Attribute: return store(StorageClass::Attribute);
    case Word::Varying: return store(StorageClass::Varying);
    case Word::Uniform: return store(StorageClass::Uniform);
    case Word::Buffer: return store(StorageClass::Buffer);
    case Word::Shared: return store(StorageClass::Shared);
    case Word::In: return store(StorageClass::In);
    case Word::Out: return store(StorageClass::Out);
    case Word::InOut: return store(StorageClass::InOut);
    case Word::LowPrecision: return bePrecise(Precision::Low);
    case Word::MediumPrecision: return bePrecise(Precision::Medium);
    case Word::HighPrecision: return bePrecise(Precision::High);
    default: return Group::Layout;
    }
}

constexpr unsigned bitOf(Group group) { return 1u << static_cast<unsigned>(group); }

bool equalIgnoringCase(std::string_view lower, std::string_view given) {
    return std::equal(lower.begin(), lower.end(), given.begin(), given.end(),
                      [](char a, char b) { return a == (b >= 'A' && b <= 'Z' ? b - 'A' + 'a' : b); });
}

}  // namespace

Qualifiers Parser::parseQualifiers() {
    Qualifiers qualifiers;
    const bool hasShader4 = unit_.language.has({.extensions = extension::kGpuShader4});
    const bool anyOrder = unit_.language.has(kFreeQualifiers);
    for (unsigned seen = 0; word() >= Word::Invariant;) {
        const Word keyword = word();
        const Group group = applyQualifier(qualifiers, keyword);
        const Token& token = advance();
        if (group == Group::Memory) continue;
        const bool repeats = (seen & bitOf(group)) != 0 && !(anyOrder && group == Group::Layout);
        unit_.require(!repeats, token.location, "'{}' follows another qualifier of its kind", token.name->text);
        const unsigned unordered = bitOf(Group::Layout) | (hasShader4 ? bitOf(Group::Auxiliary) : 0);
        unit_.check(anyOrder || (seen & ~unordered) < bitOf(group), token.location,
                    "'{}' must come before the qualifiers to its left", token.name->text);
        seen |= bitOf(group);
        if (group == Group::Layout) parseLayout(qualifiers.layout);
        if (group == Group::Subroutine && accept("(")) parseSubroutineTypes(qualifiers);
        if (keyword == Word::Varying && hasShader4 && unit_.language.stage == Stage::Fragment && accept(Word::Out))
            qualifiers.storage = StorageClass::Out;
    }
    unit_.shader.precise |= qualifiers.precise;
    return qualifiers;
}

void Parser::parseSubroutineTypes(Qualifiers& qualifiers) {
    std::vector<const Type*> types;
    do {
        const Identifier name = expectName("a subroutine type");
        const Symbol* symbol = unit_.find(*name.name);
        unit_.require(symbol && symbol->structure && symbol->structure->isSubroutine(), name.location,
                      "'{}' is not a subroutine type", name.text());
        types.push_back(symbol->structure);
    } while (accept(","));
    expect(")");
    qualifiers.subroutineTypes = unit_.arena.copy(types);
}

const LayoutName& Parser::parseLayoutName() {
    if (!peek().isIdentifier()) failExpected("a layout qualifier");
    const Token& token = advance();
    const std::string_view given = token.name->text;
    for (const LayoutName& row : layoutNames()) {
        if (unit_.language.es ? row.name != given : !equalIgnoringCase(row.name, given)) continue;
        if (!unit_.language.isIn(row.stages)) continue;
        unit_.need(row.available, token.location, text("the layout '{}'", row.name));
        return row;
    }
    Suggestion suggestion(given);
    for (const LayoutName& row : layoutNames()) {
        unit_.require(row.name != given, token.location, "a {} shader has no layout '{}'",
                      stageName(unit_.language.stage), given);
        suggestion.consider(row.name);
    }
    unit_.fail(token.location, "'{}' is not a layout qualifier{}", given, suggestion.hint());
}

int32_t Parser::parseLayoutValue(const LayoutName& row) {
    expect("=");
    const Location at = peek().location;
    const bool takesExpression = unit_.language.has(kEnhancedLayouts);
    const NestingGuard guard = nest();
    // Macros put their numbers in parentheses.
    size_t parentheses = 0;
    while (!takesExpression && !unit_.language.es && accept("(")) ++parentheses;
    if (!takesExpression && peek().kind != TokenKind::Number) failExpected("an integer that is not negative");
    const Node given = takesExpression ? parseConditional() : makeNumber(unit_, advance());
    for (; parentheses > 0; --parentheses) expect(")");
    const int32_t value = expectConstantInteger(unit_, given, row.name);
    unit_.require(value >= 0, at, "the {} is {}too large", row.name, takesExpression ? "negative or " : "");
    return value;
}

void Parser::parseLayout(LayoutQualifiers& layout) {
    expect("(");
    do {
        const Location at = peek().location;
        const LayoutName& row = parseLayoutName();
        const bool mayRepeat = (row.id != LayoutId::Location && row.id != LayoutId::Stream) ||
                               unit_.language.has({420, 100, extension::k420Pack | extension::kEnhancedLayouts});
        unit_.require(!layout.has(row.id) || mayRepeat, at, "the {} is given twice", row.name);
        const int32_t value = row.value < 0 ? parseLayoutValue(row) : row.value;
        const bool mayOverride =
            row.id != LayoutId::Primitive ||
            (layout[row.id] == value && (unit_.language.has(kFreeQualifiers) || unit_.language.has(kEnhancedLayouts)));
        unit_.require(!layout.has(row.id) || mayOverride, at, "'{}' follows another primitive", row.name);
        layout[row.id] = row.id == LayoutId::BlendSupport ? std::max(layout[row.id], 0) | value : value;
    } while (accept(","));
    expect(")");
}

bool Parser::startsType(size_t ahead) {
    if (!isName(ahead)) return word(ahead) >= Word::BasicType && word(ahead) <= Word::Struct;
    const Symbol* symbol = unit_.find(*peek(ahead).name);
    return symbol && symbol->structure;
}

const Type* Parser::parseType() {
    const Token& token = peek();
    if (!startsType()) {
        if (isName() && !token.name->symbol && !token.name->overloads)
            unit_.failUndeclared({token.name, token.location});
        failExpected("a type");
    }
    const Word kind = word();
    advance();
    if (kind == Word::Unsigned) {
        if (!peek().isIdentifier() || peek().name->text != "int") failExpected("'int'");
        advance();
    }
    const Type* type = kind == Word::Struct      ? parseStruct()
                       : kind == Word::Unsigned  ? numericType(Scalar::Uint)
                       : kind == Word::Void      ? voidType()
                       : kind == Word::BasicType ? basicType(token.name->keyword->type)
                                                 : token.name->symbol->structure;
    if (peek().is("[")) unit_.need({120, 100}, peek().location, "an array as a type");
    return parseArraySuffix(type);
}

const Type* Parser::parseStruct() {
    const NestingGuard guard = nest();
    const Identifier name = peek().is("{") ? Identifier{nullptr, peek().location} : expectName("a structure's name");
    return declareStruct(unit_, name, parseMembers());
}

std::vector<Declaration> Parser::parseMembers() {
    const bool mayDefineStructs = !unit_.language.has({120, 100});
    std::vector<Declaration> members;
    expect("{");
    do {
        const Qualifiers qualifiers = parseQualifiers();
        unit_.check(mayDefineStructs || word() != Word::Struct, peek().location, "a structure cannot be defined here");
        const Type* type = parseType();
        do {
            members.push_back(parseDeclarator(qualifiers, type, expectName("a member's name")));
            unit_.enforce(kMemberBound, members.size(), peek().location);
        } while (accept(","));
        expect(";");
    } while (!accept("}"));
    return members;
}

// From the outermost array in, with 0 for one that has no size.
std::vector<uint32_t> Parser::parseArrayLengths() {
    std::vector<uint32_t> lengths;
    while (accept("[")) {
        uint32_t& length = lengths.emplace_back(0);
        if (accept("]")) continue;
        const NestingGuard guard = nest();
        const Node size = parseConditional();
        const int32_t given = expectConstantInteger(unit_, size, "an array's size");
        unit_.require(given > 0, size->location, "an array's size must be positive, not {}", given);
        length = given;
        expect("]");
    }
    return lengths;
}

const Type* Parser::parseArraySuffix(const Type* element) {
    const Location at = peek().location;
    return nestArrays(unit_, element, parseArrayLengths(), at);
}

}  // namespace tessera::glsl
