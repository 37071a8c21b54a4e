// The grammar of qualifiers and types.
#include <algorithm>

#include "languages/glsl/check/expressions.h"
#include "languages/glsl/syntax/parser.h"

namespace tessera::glsl {
namespace {

// A declaration has at most one qualifier of each group and, before GLSL 4.20, has them in this order.
enum class Group : uint8_t { Invariant, Interpolation, Layout, Centroid, Const, Storage, Precision };

Group applyQualifier(Qualifiers& qualifiers, Word word) {
    const auto interpolate = [&](Interpolation mode) {
        return qualifiers.varying.interpolation = mode, Group::Interpolation;
    };
    const auto store = [&](StorageClass storage) { return qualifiers.storage = storage, Group::Storage; };
    const auto bePrecise = [&](Precision precision) { return qualifiers.precision = precision, Group::Precision; };
    switch (word) {
    case Word::Invariant: qualifiers.varying.invariant = true; return Group::Invariant;
    case Word::Centroid: qualifiers.varying.centroid = true; return Group::Centroid;
    case Word::Const: qualifiers.isConst = true; return Group::Const;
    case Word::Smooth: return interpolate(Interpolation::Smooth);
    case Word::Flat: return interpolate(Interpolation::Flat);
    case Word::NoPerspective: return interpolate(Interpolation::NoPerspective);
    case Word::Attribute: return store(StorageClass::Attribute);
    case Word::Varying: return store(StorageClass::Varying);
    case Word::Uniform: return store(StorageClass::Uniform);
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
    const bool anyOrder = unit_.language.has(kSince420);
    for (unsigned seen = 0; word() >= Word::Invariant;) {
        const Group group = applyQualifier(qualifiers, word());
        const Token& token = advance();
        const bool repeats = (seen & bitOf(group)) != 0 && !(anyOrder && group == Group::Layout);
        unit_.require(!repeats, token.location, "'{}' follows another qualifier of its kind", token.name->text);
        unit_.check(anyOrder || (seen & ~bitOf(Group::Layout)) < bitOf(group), token.location,
                    "'{}' must come before the qualifiers to its left", token.name->text);
        seen |= bitOf(group);
        if (group == Group::Layout) parseLayout(qualifiers.layout);
    }
    return qualifiers;
}

const LayoutName& Parser::parseLayoutName() {
    if (!peek().isIdentifier()) failExpected("a layout qualifier");
    const Token& token = advance();
    const std::string_view given = token.name->text;
    for (const LayoutName& row : layoutNames()) {
        if (unit_.language.es ? row.name != given : !equalIgnoringCase(row.name, given)) continue;
        unit_.need(row.available, token.location, text("the layout '{}'", row.name));
        return row;
    }
    Suggestion suggestion(given);
    for (const LayoutName& row : layoutNames()) suggestion.consider(row.name);
    unit_.fail(token.location, "'{}' is not a layout qualifier{}", given, suggestion.hint());
}

void Parser::parseLayout(LayoutQualifiers& layout) {
    expect("(");
    do {
        const Location at = peek().location;
        const LayoutName& row = parseLayoutName();
        int32_t value = row.value;
        if (value < 0) {
            expect("=");
            if (peek().kind != TokenKind::Number) failExpected("an integer that is not negative");
            value = expectConstantInteger(unit_, makeNumber(unit_, advance()), row.name);
            unit_.require(value >= 0, at, "the {} is too large", row.name);
        }
        const bool mayOverride =
            row.id != LayoutId::Primitive || (layout[row.id] == value && unit_.language.has(kSince420));
        unit_.require(!layout.has(row.id) || mayOverride, at, "'{}' follows another primitive", row.name);
        layout[row.id] = value;
    } while (accept(","));
    expect(")");
}

bool Parser::startsType(size_t ahead) {
    if (!isName(ahead))
        return word(ahead) == Word::BasicType || word(ahead) == Word::Void || word(ahead) == Word::Struct;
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
    const Type* type = kind == Word::Struct      ? parseStruct()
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

std::optional<uint32_t> Parser::parseArrayLength() {
    if (!accept("[")) return std::nullopt;
    if (accept("]")) return 0;
    const NestingGuard guard = nest();
    const Node size = parseConditional();
    const int32_t length = expectConstantInteger(unit_, size, "an array's size");
    unit_.require(length > 0, size->location, "an array's size must be positive, not {}", length);
    expect("]");
    return length;
}

const Type* Parser::parseArraySuffix(const Type* element) {
    const Location at = peek().location;
    const std::optional<uint32_t> length = parseArrayLength();
    if (!length) return element;
    if (element->isArray() || peek().is("["))
        unit_.fail(at, "an array of arrays {}", unit_.language.explainAbsence({430, 310}));
    return unit_.checkedDepth(arrayType(unit_.arena, element, *length), at);
}

}  // namespace tessera::glsl
