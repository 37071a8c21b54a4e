// Declarations of variables, and redeclarations of arrays and built-ins.
#include "languages/glsl/builtin/variables.h"

#include <algorithm>

#include "languages/glsl/check/declarations.h"
#include "languages/glsl/check/expressions.h"

namespace tessera::glsl {
namespace {

void checkLayout(Unit& unit, Variable& variable) {
    const LayoutQualifiers& layout = variable.qualifiers.layout;
    const Location at = variable.location;
    const Stage stage = unit.language.stage;
    const bool isInput = variable.isInterface(StorageClass::In);
    if (variable.isInterface(StorageClass::Uniform)) return checkUniform(unit, variable);
    if (!isInput && !variable.isInterface(StorageClass::Out))
        return allowLayouts(unit, layout, {}, at, "this variable");
    checkComponent(unit, layout, *variable.type, layout.has(LayoutId::Location), at);
    if (stage != (isInput ? Stage::Vertex : Stage::Fragment)) {
        checkVaryingLayout(unit, variable.qualifiers, at);
        return declareCapturedVariable(unit, variable.qualifiers.layout, *variable.type, at);
    }
    if (layout.has(LayoutId::Location))
        unit.need({330, 300, extension::kExplicitAttribLocation | extension::named("EXT_separate_shader_objects")}, at,
                  "this location");
    if (isInput) return allowLayouts(unit, layout, {LayoutId::Location, LayoutId::Component}, at, "a vertex attribute");
    allowLayouts(unit, layout, {LayoutId::Location, LayoutId::Component, LayoutId::Index}, at, "a fragment output");
    unit.check(!layout.has(LayoutId::Index) || layout.has(LayoutId::Location), at, "an index needs a location");
    unit.check(layout[LayoutId::Index] <= 1, at, "an output's index must be 0 or 1");
}

// Outside blocks, GLSL ES nests nothing in what passes between stages.
void checkEsVarying(Unit& unit, const Variable& variable) {
    const Type& type = variable.isPerVertex(unit.language.stage) ? *variable.type->element : *variable.type;
    const auto isPlain = [](const Field& field) { return field.type->isNumeric(); };
    unit.check(type.isArray() ? type.element->isNumeric() : std::ranges::all_of(type.fields, isPlain),
               variable.location, "what passes between stages cannot have arrays or structures within each other");
}

void checkSubroutineUniform(Unit& unit, const Variable& variable) {
    const Qualifiers& qualifiers = variable.qualifiers;
    const bool hasType = variable.type->withoutArray().isSubroutine();
    if (!hasType && !qualifiers.subroutine) return;
    unit.require(hasType && qualifiers.subroutine && qualifiers.subroutineTypes.empty() &&
                     qualifiers.storage == StorageClass::Uniform,
                 variable.location,
                 "a subroutine variable is declared as 'subroutine uniform', with a subroutine type");
}

void checkQualifiers(Unit& unit, Variable& variable) {
    Qualifiers& qualifiers = variable.qualifiers;
    const StorageClass given = qualifiers.storage;
    const Location at = variable.location;
    const Type& type = *variable.type;
    unit.require(variable.isGlobal || given == StorageClass::None, at,
                 "a local variable can be 'const', but have no other storage");
    unit.check(!qualifiers.isConst || given == StorageClass::None, at, "'const' goes with no other storage");
    unit.check(given != StorageClass::Varying || qualifiers.varying.interpolation == Interpolation::Unspecified ||
                   unit.language.has({.extensions = extension::kGpuShader4}),
               at, "an interpolation goes with 'in' or 'out', not with 'varying'");
    unit.check(given != StorageClass::Varying || !type.contains(Type::kStructs), at,
               "a 'varying' cannot be a structure");
    unit.check(given != StorageClass::Attribute || qualifiers.layout == LayoutQualifiers() || unit.language.es, at,
               "a layout goes with 'in', not with 'attribute'");
    const StorageClass storage = qualifiers.storage = resolveStorage(unit, given, at);
    qualifiers.precision = unit.resolvePrecision(qualifiers.precision, type, at);
    qualifiers.fetched = given == StorageClass::InOut;
    checkVaryingQualifiers(unit, storage, qualifiers.varying, at);
    checkMemoryQualifiers(unit, qualifiers, type, at);
    checkSubroutineUniform(unit, variable);
    if (storage == StorageClass::In || storage == StorageClass::Out) {
        checkInterfaceType(unit, storage, qualifiers.varying, type, at);
        if (unit.language.es) checkEsVarying(unit, variable);
    } else {
        unit.check(storage == StorageClass::Uniform || !type.contains(Type::kOpaque), at,
                   "a variable of {} must be a uniform or a parameter", type);
    }
}

void initialize(Unit& unit, Variable& variable, Node initializer) {
    const Location at = variable.location;
    const StorageClass storage = variable.qualifiers.storage;
    unit.require(storage == StorageClass::None || storage == StorageClass::Uniform, at,
                 "an input, output or shared variable cannot have an initializer");
    unit.require(!variable.type->contains(Type::kOpaque), at, "{} cannot have an initializer", *variable.type);
    if (storage == StorageClass::Uniform) unit.need({120}, at, "a uniform's initializer");
    if (variable.type->contains(Type::kArrays))
        unit.need(variable.type->isArray() ? kSince120 : Availability{110, 300}, at, "initializing an array");
    const Type& given = *initializer->type;
    unit.require(!given.isUnsized(), at, "an array without a size cannot be copied");
    if (completes(given, *variable.type)) variable.type = &given;
    variable.initializer = convertTo(unit, initializer, variable.type, "the initializer");

    const bool mustBeConstant = variable.qualifiers.isConst
                                    ? variable.isGlobal || !unit.language.has(kSince420)
                                    : storage == StorageClass::Uniform || (variable.isGlobal && unit.language.es);
    unit.check(!mustBeConstant || variable.initializer->isConstant(), initializer->location,
               "the initializer of '{}' must be a constant expression", variable.name);
}

void redeclareFragCoord(Unit& unit, Variable& variable, const LayoutQualifiers& layout, Location at) {
    unit.need({150, kNever, extension::kFragmentCoordConventions}, at, "redeclaring gl_FragCoord");
    allowLayouts(unit, layout, {LayoutId::OriginUpperLeft, LayoutId::PixelCenterInteger}, at, "gl_FragCoord");
    unit.check(variable.redeclared || !variable.usage.referenced, at,
               "gl_FragCoord must be redeclared before it is used");
    unit.check(!variable.redeclared || variable.qualifiers.layout == layout, at,
               "gl_FragCoord was redeclared with another layout");
    variable.qualifiers.layout = layout;
}

void redeclareFragDepth(Unit& unit, Variable& variable, const LayoutQualifiers& layout, Location at) {
    allowLayouts(unit, layout, {LayoutId::Depth}, at, "gl_FragDepth");
    unit.check(variable.redeclared || !variable.usage.referenced, at,
               "gl_FragDepth must be redeclared before it is used");
    unit.check(!variable.redeclared || !variable.qualifiers.layout.has(LayoutId::Depth) ||
                   variable.qualifiers.layout == layout,
               at, "gl_FragDepth was redeclared with another layout");
    variable.qualifiers.layout = layout;
}

bool mayBeRedeclared(const Language& language, const BuiltinVariable& builtin) {
    if (builtin.name == "gl_FragDepth") return language.has(kConservativeDepth);
    if (builtin.name == "gl_Position" || builtin.name == "gl_PointSize")
        return (language.enabled & extension::kSeparateShaders) != 0 && !language.has(kIoBlocks);
    return builtin.name == "gl_FragCoord" || builtin.name.starts_with("gl_SampleMask") ||
           builtin.role == BuiltinVariable::Role::Target || builtin.has(BuiltinVariable::kUnsized) ||
           (builtin.has(BuiltinVariable::kColor) && language.has({130}));
}

void redeclareBuiltin(Unit& unit, Variable& variable, const Declaration& declaration) {
    const BuiltinVariable& builtin = *variable.builtin;
    const Qualifiers& qualifiers = declaration.qualifiers;
    const Location at = declaration.identifier.location;
    unit.require(mayBeRedeclared(unit.language, builtin), at, "{} cannot be redeclared", builtin.name);
    unit.require(!builtin.has(BuiltinVariable::kPerVertex) || !unit.shader.perVertexOutputs, at,
                 "{} was redeclared with gl_PerVertex", builtin.name);
    // GLSL ES 1.00 has no word for the storage of its special variables.
    const bool omitsStorage = qualifiers.storage == StorageClass::None &&
                              (builtin.role == BuiltinVariable::Role::Target || !unit.language.has({110, 300}));
    unit.require((omitsStorage || resolveStorage(unit, qualifiers.storage, at) == variable.qualifiers.storage) &&
                     !qualifiers.isConst,
                 at, "{} must keep its storage", builtin.name);
    if (builtin.name == "gl_FragCoord") {
        redeclareFragCoord(unit, variable, qualifiers.layout, at);
    } else if (builtin.name == "gl_FragDepth") {
        redeclareFragDepth(unit, variable, qualifiers.layout, at);
    } else if (builtin.has(BuiltinVariable::kPerVertex) && qualifiers.layout != LayoutQualifiers()) {
        allowLayouts(unit, qualifiers.layout,
                     {LayoutId::CaptureBuffer, LayoutId::CaptureOffset, LayoutId::CaptureStride}, at, builtin.name);
        variable.qualifiers.layout = qualifiers.layout;
        declareCapturedVariable(unit, variable.qualifiers.layout, *declaration.type, at);
    } else {
        allowLayouts(unit, qualifiers.layout, {}, at, builtin.name);
    }
    if (variable.type->isUnsized() && declaration.type->isArray()) {
        resizeArray(unit, variable, declaration.type, at);
    } else {
        unit.require(completes(*variable.type, *declaration.type), at, "{} must keep its type", builtin.name);
    }
    const bool wasInvariant = variable.qualifiers.varying.invariant;
    variable.qualifiers.varying = qualifiers.varying;
    variable.qualifiers.varying.invariant |= wasInvariant;
    variable.redeclared = true;
}

// An array without a size may be declared again in its scope. Returns the variable if it now stands for both.
Variable* redeclareArray(Unit& unit, Symbol& symbol, Variable& variable, Node initializer) {
    Variable& earlier = *symbol.variable;
    unit.require(earlier.qualifiers.storage == variable.qualifiers.storage, variable.location,
                 "'{}' must keep its storage", variable.name);
    if (initializer) initialize(unit, variable, initializer);
    resizeArray(unit, earlier, variable.type, variable.location);
    if (initializer && !variable.isGlobal) return symbol.variable = &variable;
    earlier.initializer = variable.initializer;
    return nullptr;
}

const Variable* findAssignedOutput(const Shader& shader, FunctionRef<bool(const Variable&)> matches) {
    for (const Variable* global : shader.globals) {
        if (global->isInterface(StorageClass::Out) && global->usage.assigned() && matches(*global)) return global;
    }
    return nullptr;
}

}  // namespace

void resizeArray(Unit& unit, Variable& variable, const Type* type, Location at) {
    const Type& old = *variable.type;
    unit.require(sameType(*old.element, *type->element), at, "'{}' must stay an array of {}", variable.name,
                 *old.element);
    if (type->isUnsized()) return;
    unit.require(type->length >= *old.usedLength, at, "'{}' has been used with index {}, so it cannot have {} elements",
                 variable.name, *old.usedLength - 1, type->length);
    if (variable.builtin && variable.builtin->limit) {
        const auto most = static_cast<uint32_t>(unit.limits.*variable.builtin->limit);
        unit.require(type->length <= most, at, "{} has at most {} elements", variable.name, most);
    }
    variable.type = type;
}

Variable* declareVariable(Unit& unit, const Declaration& declaration, Node initializer) {
    const auto& [name, at] = declaration.identifier;
    unit.require(!declaration.type->withoutArray().isVoid(), at, "'{}' cannot be void", name->text);
    if (const Symbol* symbol = unit.find(*name); symbol && symbol->variable && symbol->variable->builtin) {
        unit.require(unit.atGlobalScope() && !initializer, at, "{} cannot be redeclared here", name->text);
        redeclareBuiltin(unit, *symbol->variable, declaration);
        return nullptr;
    }
    Variable& variable = *unit.arena.make(Variable{name->text, declaration.type, at, declaration.qualifiers});
    variable.isGlobal = unit.atGlobalScope();
    checkQualifiers(unit, variable);
    checkLayout(unit, variable);
    if (Symbol* earlier = unit.findInThisScope(*name);
        earlier && earlier->variable && earlier->variable->type->isUnsized() && variable.type->isArray()) {
        return redeclareArray(unit, *earlier, variable, initializer);
    }
    unit.declare(declaration.identifier, {&variable});
    if (variable.isGlobal) unit.addGlobal(variable);

    if (initializer) initialize(unit, variable, initializer);
    unit.check(initializer || !variable.qualifiers.isConst, at, "the constant '{}' needs an initializer", name->text);
    unit.require(!variable.type->hasUnsizedElements(), at, "only the outermost array can be without a size");
    if (isSizedByVertices(unit.language.stage, variable.qualifiers)) {
        sizePerVertex(unit, variable, at);
    } else if (variable.type->isUnsized()) {
        unit.need(kDesktop, at, "an array without a size");
    }
    return &variable;
}

void requalify(Unit& unit, const Qualifiers& qualifiers, const Identifier& identifier) {
    const Location at = identifier.location;
    Qualifiers others = qualifiers;
    others.varying.invariant = false;
    forbidQualifiers(unit, others, at, "a variable that is made invariant or precise");
    const Symbol* symbol = unit.find(*identifier.name);
    if (!symbol) unit.failUndeclared(identifier);
    Variable* variable = symbol->variable;
    unit.require(variable != nullptr, at, "'{}' is not a variable", identifier.text());
    unit.require(!variable->usage.referenced, at, "'{}' must be made {} before it is used", identifier.text(),
                 qualifiers.varying.invariant ? "invariant" : "precise");
    unit.require(unit.findInThisScope(*identifier.name), at, "'{}' must be made {} in its own scope", identifier.text(),
                 qualifiers.varying.invariant ? "invariant" : "precise");
    if (!qualifiers.varying.invariant) return;
    unit.require(!unit.language.es || variable->name != "gl_FrontFacing", at, "gl_FrontFacing cannot be invariant");
    checkVaryingQualifiers(unit, variable->qualifiers.storage, {.invariant = true}, at);
    variable->qualifiers.varying.invariant = true;
}

void declarePrecision(Unit& unit, Location at, Precision precision, const Type& type) {
    unit.check(!type.isCounter() || precision == Precision::High, at, "an atomic counter is always 'highp'");
    unit.require(type.isTexture() || type.isCounter() || &type == numericType(Scalar::Float) ||
                     &type == numericType(Scalar::Int),
                 at, "a default precision is for float, int or an opaque type, not {}", type);
    unit.defaultPrecision(type) = precision;
}

void checkWholeShader(Unit& unit) {
    const Language& language = unit.language;
    const std::string what = language.stage == Stage::Vertex || language.stage == Stage::Fragment
                                 ? ""
                                 : text("a {} shader", stageName(language.stage));
    if (language.stage == Stage::Compute) unit.need(kComputeShaders, {1, 0, 1}, what);
    if (language.es && language.stage == Stage::Geometry) unit.need(kGeometryShaders, {1, 0, 1}, what);
    if (language.es && language.isIn(kInTessellation)) unit.need(kTessellationShaders, {1, 0, 1}, what);
    if (unit.language.stage != Stage::Fragment) return;
    const auto named = [&](std::string_view name) {
        return findAssignedOutput(unit.shader, [&](const Variable& output) { return output.name == name; });
    };
    const Variable* color = named("gl_FragColor");
    const Variable* data = named("gl_FragData");
    const Variable* own = findAssignedOutput(unit.shader, [](const Variable& output) { return !output.builtin; });
    const Variable* first = color ? color : data;
    if (const Variable* second = own ? own : data; first && second && first != second) {
        unit.check(false, second->location, "a shader cannot write both {} and {}", first->name, second->name);
    }
}

}  // namespace tessera::glsl
