// Scopes, default precisions, and the declaration of built-ins on demand.
#include "languages/glsl/check/unit.h"

#include <utility>

#include "languages/glsl/builtin/functions.h"
#include "languages/glsl/builtin/variables.h"
#include "languages/glsl/check/expressions.h"
#include "languages/glsl/text/keywords.h"

namespace tessera::glsl {
namespace {

bool isReserved(std::string_view name) { return name.starts_with("gl_"); }

bool takesPrecision(const Type& type) {
    return type.isTexture() || type.isCounter() || type.isInteger() || type.isOf(Scalar::Float);
}

StorageClass storageOf(BuiltinVariable::Role role) {
    switch (role) {
    case BuiltinVariable::Role::Constant: return StorageClass::None;
    case BuiltinVariable::Role::Uniform: return StorageClass::Uniform;
    case BuiltinVariable::Role::Output:
    case BuiltinVariable::Role::Ignored: return StorageClass::Out;
    default: return StorageClass::In;
    }
}

}  // namespace

Unit::Unit(Shader& shader, const Limits& limits)
    : shader(shader), arena(shader.arena), language(shader.language), limits(limits), names(arena) {
    const bool isFragment = language.stage == Stage::Fragment;
    defaultPrecision(*numericType(Scalar::Float)) = isFragment ? Precision::Unspecified : Precision::High;
    defaultPrecision(*numericType(Scalar::Int)) = isFragment ? Precision::Medium : Precision::High;
    defaultPrecision(*basicType({.texture = TextureKind::Plane})) = Precision::Low;
    defaultPrecision(*basicType({.texture = TextureKind::Cube})) = Precision::Low;
    defaultPrecision(*basicType(kExternalSamplerType)) = Precision::Low;
    defaultPrecision(*basicType(kCounterType)) = Precision::High;
}

bool Unit::need(const Availability& feature, Location at, std::string_view what) {
    if (language.hasInCore(feature)) return true;
    if (!language.has(feature)) return check(false, at, "{} {}", what, language.explainAbsence(feature));
    if ((feature.extensions & language.enabled & ~language.warned) == 0) warn(at, "{} uses an extension", what);
    return true;
}

const Type* Unit::checkedDepth(const Type* type, Location at) {
    enforce(kNestingBound, type->depth, at);
    return type;
}

void Unit::prepareToFold(size_t components, Location at) {
    if (!folder_) folder_.emplace();
    foldedComponents_ += components;
    enforce(kConstantBound, foldedComponents_ + folder_->size(), at);
}

Unit::Scope::Scope(Unit& unit) : unit_(unit), declared_(unit.declared_.size()), precisions_(unit.precisions_) {
    ++unit.depth_;
}

Unit::Scope::~Scope() {
    for (; unit_.declared_.size() > declared_; unit_.declared_.pop_back()) {
        Name& name = *unit_.declared_.back();
        name.symbol = name.symbol->hidden;
    }
    unit_.precisions_ = precisions_;
    --unit_.depth_;
}

Symbol* Unit::find(Name& name) {
    if (!name.symbol && isReserved(name.text)) declareBuiltin(name);
    return name.symbol;
}

Symbol* Unit::findInThisScope(Name& name) const {
    return name.symbol && name.symbol->depth == depth_ ? name.symbol : nullptr;
}

void Unit::addGlobal(Variable& variable) { shader.globals.push_back(&variable); }

void Unit::noteUse(Variable& variable, Location at) {
    // A storage block costs nothing, and a local variable nothing until it is lowered.
    const uint32_t size =
        !variable.isGlobal || variable.isInterface(StorageClass::Buffer) ? 0 : variable.type->components;
    enforce(kTypeSizeBound, size, at);
    if (!variable.usage.referenced) enforce(kGlobalBound, globalComponents_ += size, at);
    variable.usage.referenced = true;
    ++variable.usage.references;
    ++variable.usage.otherUses;
}

void Unit::dropUnusedBeyondBounds() {
    std::erase_if(shader.globals, [&](const Variable* global) {
        if (global->usage.referenced || global->initializer || global->isBlock()) return false;
        const size_t size = global->type->components;
        return size > kTypeSizeBound.most || (globalComponents_ += size) > kGlobalBound.most;
    });
}

void Unit::checkUserName(const Identifier& identifier) {
    constexpr size_t kLongestEsName = 1024;
    require(!language.es || identifier.text().size() <= kLongestEsName, identifier.location,
            "a name can have at most {} characters", kLongestEsName);
    require(!isReserved(identifier.text()), identifier.location, "'{}' is reserved, as it begins with 'gl_'",
            identifier.text());
}

void Unit::declare(const Identifier& identifier, const Symbol& symbol) {
    Name& name = *identifier.name;
    checkUserName(identifier);
    require(!findInThisScope(name), identifier.location, "'{}' is already declared in this scope", name.text);
    require(!atGlobalScope() || name.blocks == 0, identifier.location, "'{}' is already a block's name", name.text);
    // Functions have names of their own in GLSL 1.10.
    const bool clashes = atGlobalScope() && name.overloads && (symbol.structure || language.has({120, 100}));
    require(!clashes, identifier.location, "'{}' is already declared as a function", name.text);
    name.symbol = arena.make(Symbol{symbol.variable, symbol.member, symbol.structure, depth_, name.symbol});
    declared_.push_back(&name);
}

void Unit::failUndeclared(const Identifier& identifier) {
    const auto& [name, at] = identifier;
    if (std::exchange(name->reported, true) && failed()) throw Rejected();
    if (const BuiltinVariable* builtin = findBuiltinVariable(name->text, language)) {
        require(language.isIn(builtin->stages), at, "a {} shader has no '{}'", stageName(language.stage), name->text);
        require(builtin->name != "gl_WorkGroupSize" || !language.has(builtin->available), at,
                "gl_WorkGroupSize must follow the layout that gives the size");
        require(!language.has(builtin->available), at, "'{}' was left out of gl_PerVertex", name->text);
        fail(at, "'{}' {}", name->text, language.explainAbsence(builtin->available));
    }
    if (name->keyword) fail(at, "'{}' {}", name->text, language.explainAbsence(name->keyword->available));

    Suggestion suggestion(name->text);
    names.forEach([&](const Name& other) {
        if (other.symbol || other.overloads || other.macro) suggestion.consider(other.text);
    });
    for (const auto& builtin : builtinVariables()) suggestion.consider(builtin.name);
    for (const auto& builtin : builtinConstants()) suggestion.consider(builtin.name);
    for (const auto& builtin : perVertexMembers()) suggestion.consider(builtin.name);
    for (const auto& builtin : builtinFunctions()) suggestion.consider(builtin.name);
    for (const auto& builtin : textureFunctions()) suggestion.consider(builtin.name);
    suggestKeywords(language, suggestion);
    fail(at, "'{}' is not declared{}", name->text, suggestion.hint());
}

Precision& Unit::defaultPrecision(const Type& type) {
    const BasicType& basic = type.basic;
    if (!type.isTexture()) return precisions_[type.isCounter() ? 2 : basic.scalar == Scalar::Float ? 0 : 1];
    if (basic.isExternal()) return precisions_[3];
    const size_t kind = 2 * static_cast<size_t>(basic.texture) + (type.isImage() ? 1 : 0);
    return precisions_[4 * kind + (basic.shadow ? 3 : static_cast<size_t>(basic.scalar))];
}

Precision Unit::resolvePrecision(Precision given, const Type& type, Location at) {
    const Type& element = type.withoutArray();
    if (!takesPrecision(element)) {
        check(given == Precision::Unspecified, at, "{} cannot have a precision", element);
        return Precision::Unspecified;
    }
    if (!language.es) return Precision::Unspecified;
    check(!element.isCounter() || given == Precision::Unspecified || given == Precision::High, at,
          "an atomic counter is always 'highp'");
    Precision& fallback = defaultPrecision(element);
    if (given == Precision::Unspecified && fallback == Precision::Unspecified) {
        check(false, at, "{} needs a precision here; state a default, such as 'precision highp {};'", element,
              element.isTexture() ? element : *numericType(Scalar::Float));
        fallback = Precision::High;
    }
    return given == Precision::Unspecified ? fallback : given;
}

int32_t Unit::limitOf(const BuiltinVariable& builtin) const {
    if (!builtin.limit) return static_cast<int32_t>(builtin.slot);
    return limits.*builtin.limit / (builtin.has(BuiltinVariable::kVec4s) ? 4 : 1);
}

Node Unit::valueOf(const BuiltinVariable& constant) {
    const Type* type = typeOf(constant);
    std::vector<uint32_t> words(type->components, limitOf(constant));
    for (size_t i = 0; i < words.size(); ++i) {
        if (constant.name == "gl_MaxComputeWorkGroupSize") words[i] = limits.groupSize[i];
        if (constant.name == "gl_WorkGroupSize") words[i] = shader.inputLayout[kLocalSizes[i]];
    }
    return makeConstant(*this, {}, type, arena.copy(words));
}

const Type* Unit::perVertexType() {
    std::vector<Field> fields;
    for (const BuiltinVariable& member : perVertexMembers()) {
        if (language.has(member.available)) fields.push_back({member.name, typeOf(member)});
    }
    return recordType(arena, Type::Kind::Block, "gl_PerVertex", fields);
}

const Type* Unit::typeOf(const BuiltinVariable& builtin) {
    if (builtin.type == "gl_PerVertex") {
        const bool isPatchInput = language.stage != Stage::Geometry && builtin.role == BuiltinVariable::Role::Input;
        return arrayType(arena, perVertexType(),
                         isPatchInput         ? pipeline::kMaxPatchVertices
                         : verticesAreSettled ? vertices
                                              : 0);
    }
    const Keyword* keyword = findKeyword(builtin.type);
    const Type* type = keyword ? basicType(keyword->type) : find(*names.intern(builtin.type))->structure;
    if (builtin.length != 0) return arrayType(arena, type, builtin.length);
    if (!builtin.limit || builtin.role == BuiltinVariable::Role::Constant) return type;
    return arrayType(arena, type, builtin.has(BuiltinVariable::kUnsized) ? 0 : limitOf(builtin));
}

void Unit::declareBuiltin(Name& name) {
    if (const BuiltinStruct* description = findBuiltinStruct(name.text)) {
        if (language.has(description->available))
            name.symbol = arena.make(Symbol{.structure = makeType(arena, *description)});
        return;
    }
    const BuiltinVariable* builtin = findBuiltinVariable(name.text, language);
    if (!builtin || !language.isIn(builtin->stages) || !language.has(builtin->available)) return;
    if (builtin->has(BuiltinVariable::kPerVertex) && shader.perVertexOutputs) return;
    if (builtin->name == "gl_WorkGroupSize" && !shader.inputLayout.has(LayoutId::LocalSizeX)) return;

    Variable* variable =
        arena.make(Variable{.name = name.text, .type = typeOf(*builtin), .builtin = builtin, .isGlobal = true});
    variable->qualifiers.storage = storageOf(builtin->role);
    variable->qualifiers.varying.patch = builtin->has(BuiltinVariable::kPatch);
    if (builtin->role == BuiltinVariable::Role::Constant) {
        variable->qualifiers.isConst = true;
        variable->initializer = valueOf(*builtin);
    } else {
        addGlobal(*variable);
    }
    name.symbol = arena.make(Symbol{variable});
}

}  // namespace tessera::glsl
