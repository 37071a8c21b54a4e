// Prototypes, definitions and parameters.
#include <algorithm>

#include "languages/glsl/check/declarations.h"
#include "languages/glsl/check/expressions.h"

namespace tessera::glsl {
namespace {

void checkResult(Unit& unit, const Declaration& header) {
    const Type& result = *header.type;
    const Location at = header.identifier.location;
    Qualifiers qualifiers = header.qualifiers;
    if (!qualifiers.subroutineTypes.empty()) qualifiers.layout[LayoutId::Index] = -1;
    qualifiers.subroutine = false;
    forbidQualifiers(unit, qualifiers, at, "a function's result");
    unit.require(!result.lacksSize() && !result.contains(Type::kOpaque) &&
                     (!result.isArray() || !result.withoutArray().isVoid()),
                 at, "a function cannot return {}", result);
    if (result.contains(Type::kArrays)) unit.need(kSince120, at, "returning an array");
}

void checkName(Unit& unit, const Identifier& identifier, std::span<Variable* const> parameters) {
    const auto& [name, at] = identifier;
    const bool sharesNames = unit.language.has({120, 100});
    unit.checkUserName(identifier);
    unit.require(unit.atGlobalScope() || !sharesNames, at, "a function must be declared outside other functions");
    unit.require(name->blocks == 0 && (!name->symbol || (name->symbol->variable && !sharesNames)), at,
                 "'{}' is already declared, and not as a function", name->text);
    if (!unit.language.es) return;
    std::vector<const Type*> types;
    for (const Variable* parameter : parameters) types.push_back(parameter->type);
    const bool clashes = unit.language.version == 100 ? chooseBuiltin(unit.language, name->text, types).exact
                                                      : namesBuiltinFunction(unit, name->text);
    unit.require(!clashes, at, "the built-in function '{}' cannot be redefined", name->text);
}

Function* findOverload(Unit& unit, const Identifier& identifier, std::span<Variable* const> parameters) {
    const auto sameTypes = [](const Variable* a, const Variable* b) { return sameType(*a->type, *b->type); };
    size_t count = 0;
    for (Function* each = identifier.name->overloads; each; each = each->nextOverload) {
        if (std::equal(parameters.begin(), parameters.end(), each->parameters.begin(), each->parameters.end(),
                       sameTypes))
            return each;
        unit.enforce(kOverloadBound, ++count + 1, identifier.location);
    }
    return nullptr;
}

void checkAgreement(Unit& unit, const Function& earlier, const Function& later, bool hasBody) {
    const Location at = later.location;
    unit.require(sameType(*earlier.result, *later.result) && earlier.precision == later.precision, at,
                 "'{}' was declared with another result", later.name);
    for (size_t i = 0; i < later.parameters.size(); ++i) {
        const Qualifiers &a = earlier.parameters[i]->qualifiers, &b = later.parameters[i]->qualifiers;
        unit.require(a.storage == b.storage && a.isConst == b.isConst && a.precision == b.precision, at,
                     "'{}' was declared with other qualifiers on parameter {}", later.name, i + 1);
    }
    unit.require(!hasBody || !earlier.body, at, "'{}' is already defined", later.name);
    unit.require(hasBody || earlier.body || !unit.language.es || unit.language.version > 100, at,
                 "'{}' already has a prototype", later.name);
}

void associateSubroutine(Unit& unit, Function& function, const Qualifiers& qualifiers, bool hasBody) {
    const Location at = function.location;
    unit.require(hasBody, at, "only a definition can name subroutine types");
    const auto agree = [](const Variable* a, const Variable* b) {
        return sameType(*a->type, *b->type) && a->qualifiers.storage == b->qualifiers.storage;
    };
    for (const Type* type : qualifiers.subroutineTypes) {
        const Function& signature = *type->signature;
        unit.require(sameType(*signature.result, *function.result) &&
                         std::ranges::equal(signature.parameters, function.parameters, agree),
                     at, "'{}' does not match the subroutine type '{}'", function.name, signature.name);
    }
    function.subroutineTypes = qualifiers.subroutineTypes;
    function.subroutineIndex = qualifiers.layout[LayoutId::Index];
    if (function.subroutineIndex < 0) return;
    unit.need(kUniformLocations, at, "a subroutine's index");
    unit.check(function.subroutineIndex < unit.limits.subroutines, at, "the index {} lies beyond the last, {}",
               function.subroutineIndex, unit.limits.subroutines - 1);
}

}  // namespace

Variable* makeParameter(Unit& unit, const Declaration& declaration) {
    const Type& type = *declaration.type;
    const Location at = declaration.identifier.location;
    Qualifiers qualifiers = declaration.qualifiers;
    if (qualifiers.storage == StorageClass::None) qualifiers.storage = StorageClass::In;
    // ARB_shader_image_load_store gives a parameter a format, but GLSL 4.20 does not.
    if (type.withoutArray().isImage() && !unit.language.hasInCore(kImages)) qualifiers.layout[LayoutId::Format] = -1;
    const bool isWritten = qualifiers.storage == StorageClass::Out || qualifiers.storage == StorageClass::InOut;
    unit.require((isWritten || qualifiers.storage == StorageClass::In) && qualifiers.varying == VaryingQualifiers() &&
                     qualifiers.layout == LayoutQualifiers() && !qualifiers.subroutine,
                 at, "a parameter can only be 'const', 'in', 'out' or 'inout', with a precision");
    unit.require(!type.withoutArray().isVoid() && !type.lacksSize() && !type.contains(Type::kSubroutines), at,
                 "a parameter cannot be {}", type);
    checkMemoryQualifiers(unit, qualifiers, type, at);
    unit.check(!isWritten || !qualifiers.isConst, at, "an 'out' parameter cannot be 'const'");
    unit.check(!isWritten || !type.contains(Type::kOpaque), at, "{} cannot be an 'out' parameter", type);
    if (isWritten && type.isArray()) unit.need({120, 100}, at, "an array as an 'out' parameter");
    qualifiers.precision = unit.resolvePrecision(qualifiers.precision, type, at);
    return unit.arena.make(Variable{declaration.identifier.text(), &type, at, qualifiers});
}

Function* declareFunction(Unit& unit, const Declaration& header, std::span<Variable* const> parameters, bool hasBody) {
    const auto& [name, at] = header.identifier;
    checkResult(unit, header);
    checkName(unit, header.identifier, parameters);
    unit.check(name->text != "main" || (header.type->isVoid() && parameters.empty()), at, "main must be 'void main()'");

    const Precision precision = unit.resolvePrecision(header.qualifiers.precision, *header.type, at);
    const Function function = {.name = name->text,
                               .location = at,
                               .result = header.type,
                               .precision = precision,
                               .parameters = unit.arena.copy(parameters),
                               .nextOverload = name->overloads,
                               .shader = &unit.shader};
    Function* declared = findOverload(unit, header.identifier, parameters);
    if (declared) {
        checkAgreement(unit, *declared, function, hasBody);
        if (hasBody) declared->parameters = function.parameters;
    } else {
        declared = name->overloads = unit.arena.make(function);
    }
    if (header.qualifiers.subroutine) associateSubroutine(unit, *declared, header.qualifiers, hasBody);
    const Function* other = name->overloads->nextOverload;
    unit.require(!other || (declared->subroutineTypes.empty() && other->subroutineTypes.empty()), at,
                 "the subroutine '{}' cannot be overloaded", name->text);
    return declared;
}

void declareSubroutineType(Unit& unit, const Declaration& header, std::span<Variable* const> parameters) {
    const auto& [name, at] = header.identifier;
    checkResult(unit, header);
    unit.require(unit.atGlobalScope(), at, "a subroutine type belongs outside functions");
    const Function* signature = unit.arena.make(Function{.name = name->text,
                                                         .location = at,
                                                         .result = header.type,
                                                         .parameters = unit.arena.copy(parameters),
                                                         .shader = &unit.shader,
                                                         .isSignature = true});
    unit.declare(header.identifier, {.structure = subroutineType(unit.arena, *signature, name->text)});
}

}  // namespace tessera::glsl
