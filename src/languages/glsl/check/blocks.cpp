// Structures and interface blocks.
#include <algorithm>
#include <map>
#include <unordered_set>

#include "languages/glsl/builtin/variables.h"
#include "languages/glsl/check/declarations.h"

namespace tessera::glsl {
namespace {

std::vector<Field> makeFields(Unit& unit, std::span<const Declaration> members) {
    std::vector<Field> fields;
    std::unordered_set<const Name*> names;
    for (const auto& [qualifiers, type, identifier] : members) {
        const Location at = identifier.location;
        unit.require(!type->withoutArray().isVoid(), at, "'{}' cannot be void", identifier.text());
        unit.require(names.insert(identifier.name).second, at, "there is already a member '{}'", identifier.text());
        fields.push_back(
            {identifier.text(), type, unit.resolvePrecision(qualifiers.precision, *type, at), qualifiers.varying});
    }
    return fields;
}

bool isInMemory(StorageClass storage) { return storage == StorageClass::Uniform || storage == StorageClass::Buffer; }

void checkMemoryBlock(Unit& unit, const BlockDeclaration& block) {
    const Location at = block.name.location;
    if (block.qualifiers.storage == StorageClass::Uniform) {
        unit.need(kUniformBlocks, at, "a uniform block");
        if (block.instance.name) unit.need({150, 300}, at, "a block's instance name");
        if (block.qualifiers.layout.has(LayoutId::Binding)) unit.need(kFreeQualifiers, at, "a binding");
    }
    unit.require(std::ranges::count(block.lengths, 0u) == 0, at, "an array of blocks needs a size");
    allowLayouts(unit, block.qualifiers.layout,
                 {LayoutId::Packing, LayoutId::RowMajor, LayoutId::Binding, LayoutId::Align}, at, "this block");
    checkPacking(unit, block.qualifiers, at);
}

// Returns them with what the defaults add.
Qualifiers checkBlockQualifiers(Unit& unit, const BlockDeclaration& block) {
    Qualifiers qualifiers = block.qualifiers;
    const StorageClass storage = qualifiers.storage;
    const Location at = block.name.location;
    const Stage stage = unit.language.stage;
    unit.require(unit.atGlobalScope(), at, "an interface block belongs outside functions");
    unit.require(storage == StorageClass::In || storage == StorageClass::Out || isInMemory(storage), at,
                 "an interface block must be 'in', 'out', 'uniform' or 'buffer'");
    unit.check(!qualifiers.isConst && qualifiers.precision == Precision::Unspecified && !qualifiers.subroutine &&
                   qualifiers.varying == VaryingQualifiers{.patch = qualifiers.varying.patch},
               at, "such a qualifier belongs on the members of a block");
    unit.check(qualifiers.memory == 0 || storage == StorageClass::Buffer, at,
               "only a storage block has memory qualifiers");
    checkVaryingQualifiers(unit, storage, {.patch = qualifiers.varying.patch}, at);
    const bool perVertex = isSizedByVertices(stage, qualifiers);
    unit.check(!unit.language.es || block.lengths.size() <= (perVertex ? 2u : 1u), at,
               "GLSL ES has no arrays of arrays of blocks");
    if (isInMemory(storage)) {
        checkMemoryBlock(unit, block);
        inheritPacking(qualifiers.layout, unit.blockDefaults(storage));
        return qualifiers;
    }
    if (!unit.need(kIoBlocks, at, "a block of inputs or outputs")) throw Rejected();
    unit.require(stage != (resolveStorage(unit, storage, at) == StorageClass::In ? Stage::Vertex : Stage::Fragment), at,
                 "vertex attributes and fragment outputs cannot be in a block");
    for (size_t i = perVertex || stage == Stage::Geometry ? 1 : 0; i < block.lengths.size(); ++i)
        unit.require(block.lengths[i] != 0, at, "an array of blocks needs a size");
    checkVaryingLayout(unit, qualifiers, at);
    unit.check(!qualifiers.layout.has(LayoutId::Component), at, "a block cannot have a component");
    return qualifiers;
}

void checkVaryingMember(Unit& unit, const Qualifiers& block, const Declaration& member) {
    const LayoutQualifiers& layout = member.qualifiers.layout;
    const Location at = member.identifier.location;
    checkInterfaceType(unit, block.storage, member.qualifiers.varying, *member.type, at);
    allowVaryingLayouts(unit, layout, block.storage, at);
    checkComponent(unit, layout, *member.type, layout.has(LayoutId::Location) || block.layout.has(LayoutId::Location),
                   at);
    if (layout.has(LayoutId::Location))
        unit.need({440, 320, kIoBlocks.extensions | extension::kEnhancedLayouts}, at, "a member's location");
    const bool hasStreams = unit.language.stage == Stage::Geometry && block.storage == StorageClass::Out;
    unit.check(!layout.has(LayoutId::Stream) ||
                   (hasStreams && layout[LayoutId::Stream] == std::max(block.layout[LayoutId::Stream], 0)),
               at, "a member must have its block's stream");
    unit.check(!member.qualifiers.varying.patch || block.varying.patch, at, "'patch' belongs on the whole block");
}

// Checks the member, and gives its field what it inherits.
void completeMember(Unit& unit, const Qualifiers& block, const Declaration& member, bool isLast, Field& field) {
    const auto& [qualifiers, type, identifier] = member;
    const Location at = identifier.location;
    const bool isBuffer = block.storage == StorageClass::Buffer;
    unit.check(!qualifiers.isConst && !qualifiers.subroutine &&
                   (qualifiers.storage == StorageClass::None || qualifiers.storage == block.storage),
               at, "a member must have its block's storage");
    unit.check(qualifiers.memory == 0 || isBuffer, at, "only the members of a storage block have memory qualifiers");
    checkVaryingQualifiers(unit, block.storage, qualifiers.varying, at);
    if (isInMemory(block.storage)) {
        unit.require(!type->contains(Type::kOpaque), at, "a block cannot hold {}", *type);
        allowLayouts(unit, qualifiers.layout, {LayoutId::RowMajor, LayoutId::Offset, LayoutId::Align}, at,
                     "a member of this block");
        placeInBlock(unit, block.layout, member, field);
    } else {
        checkVaryingMember(unit, block, member);
    }
    unit.require(!type->hasUnsizedElements(), at, "only the outermost array can be without a size");
    if (type->isUnsized() && isBuffer && isLast) {
        field.type = runtimeArrayType(unit.arena, type->element);
    } else if (type->isUnsized() && !findPerVertexMember(field.name)) {
        unit.need(kDesktop, at, "an array without a size");
    }
    LayoutQualifiers layout = qualifiers.layout;
    inheritPacking(layout, block.layout);
    field.rowMajor = layout[LayoutId::RowMajor] == 1;
    field.memory = block.memory | qualifiers.memory;
    field.varying.patch = block.varying.patch;
    field.location = layout[LayoutId::Location];
    field.component = static_cast<uint8_t>(std::max(layout[LayoutId::Component], 0));
}

// A member without a location follows the one before it.
void locateMembers(Unit& unit, const BlockDeclaration& block, std::span<Field> fields) {
    const Location at = block.name.location;
    constexpr int64_t kFarBeyondTheLast = 1 << 24;
    const auto located =
        static_cast<size_t>(std::ranges::count_if(fields, [](const Field& field) { return field.location >= 0; }));
    int64_t next = block.qualifiers.layout[LayoutId::Location];
    if (next < 0 && located == 0) return;
    unit.require(next >= 0 || located == fields.size(), at,
                 "unless the block has a location, all members or none must have one");
    const bool isArray = block.lengths.size() > (isSizedByVertices(unit.language.stage, block.qualifiers) ? 1u : 0u);
    unit.require(located == 0 || !isArray || unit.language.es, at,
                 "the members of an array of blocks cannot have locations of their own");
    std::map<int64_t, int64_t> ends;
    for (Field& field : fields) {
        if (field.location < 0) field.location = static_cast<int32_t>(std::min(next, kFarBeyondTheLast));
        next = int64_t{field.location} + locationCount(*field.type);
        // On the desktop, members may share a location, and the linker checks their components.
        if (!unit.language.es) continue;
        const auto after = ends.lower_bound(next);
        unit.check(after == ends.begin() || std::prev(after)->second <= field.location, at,
                   "'{}' shares a location with another member", field.name);
        ends[field.location] = next;
    }
}

// Outside a geometry shader, gl_PerVertex may list these too. No later stage finds them in gl_in.
bool isRouting(std::string_view name) { return name == "gl_Layer" || name == "gl_ViewportIndex"; }

void checkPerVertexMember(Unit& unit, const Declaration& member, bool mayRoute) {
    const auto& [name, at] = member.identifier;
    const BuiltinVariable* builtin = mayRoute && isRouting(name->text) ? findBuiltinVariable(name->text, unit.language)
                                                                       : findPerVertexMember(name->text);
    unit.require(builtin && unit.language.has(builtin->available), at, "gl_PerVertex has no member '{}'", name->text);
    const Type& original = *unit.typeOf(*builtin);
    const bool fits = original.isArray() && member.type->isArray() && member.type->element == original.element &&
                      member.type->length <= static_cast<uint32_t>(unit.limits.*builtin->limit);
    unit.require(fits || member.type == &original, at, "{} cannot be {}", name->text, *member.type);
}

void redeclarePerVertexArray(Unit& unit, const BlockDeclaration& block, const Type* type) {
    const Location at = block.name.location;
    const bool isInput = block.qualifiers.storage == StorageClass::In;
    const std::string_view name = isInput ? "gl_in" : "gl_out";
    unit.require(block.instance.text() == name && block.lengths.size() == 1, at,
                 "this gl_PerVertex must be the array {}", name);
    const Symbol* symbol = unit.find(*block.instance.name);
    if (!symbol) unit.failUndeclared(block.instance);
    Variable& vertices = *symbol->variable;
    unit.require(!vertices.usage.referenced && !vertices.redeclared, at, "{} can be redeclared once, before it is used",
                 name);
    vertices.type = type;
    vertices.redeclared = true;
    sizePerVertex(unit, vertices, at);
    if (!isInput) unit.shader.perVertexOutputs = type->element;
}

// The outputs stay separate variables, and those left out can no longer be named.
void redeclarePerVertexOutputs(Unit& unit, const BlockDeclaration& block, const Type* type) {
    const Location at = block.name.location;
    const auto isMember = [](const Variable* global) {
        return global->builtin && global->builtin->has(BuiltinVariable::kPerVertex);
    };
    unit.require(!block.instance.name, at, "the output gl_PerVertex has no instance name");
    unit.require(
        !unit.shader.perVertexOutputs && std::none_of(unit.shader.globals.begin(), unit.shader.globals.end(), isMember),
        at, "gl_PerVertex can be redeclared once, before any of its members is named");
    for (size_t i = 0; i < block.members.size(); ++i) {
        const Declaration& member = block.members[i];
        Variable& output = *unit.find(*member.identifier.name)->variable;
        output.type = member.type;
        output.qualifiers.layout[LayoutId::CaptureBuffer] = block.qualifiers.layout[LayoutId::CaptureBuffer];
        output.qualifiers.layout[LayoutId::CaptureOffset] = type->fields[i].captureOffset;
        output.qualifiers.varying = member.qualifiers.varying;
    }
    std::vector<Field> fields(type->fields.begin(), type->fields.end());
    std::erase_if(fields, [](const Field& field) { return isRouting(field.name); });
    unit.shader.perVertexOutputs = recordType(unit.arena, type->kind, type->name, fields);
}

void redeclarePerVertex(Unit& unit, const BlockDeclaration& block, const Type* type) {
    const bool mayRoute =
        block.qualifiers.storage == StorageClass::Out && unit.language.isIn(kInVertex | kInEvaluation);
    for (const Declaration& member : block.members) checkPerVertexMember(unit, member, mayRoute);
    unit.check(type->withoutArray().fields.front().location < 0, block.name.location, "gl_PerVertex has no locations");
    const bool isArray = isSizedByVertices(unit.language.stage, block.qualifiers);
    unit.require(isArray || (block.qualifiers.storage == StorageClass::Out && !block.qualifiers.varying.patch &&
                             unit.language.stage != Stage::TessControl),
                 block.name.location, "a {} shader has no such gl_PerVertex", stageName(unit.language.stage));
    (isArray ? redeclarePerVertexArray : redeclarePerVertexOutputs)(unit, block, type);
}

// Blocks of different storage may share a name, but nothing else may have it.
void reserveBlockName(Unit& unit, const BlockDeclaration& block) {
    Name& name = *block.name.name;
    const auto bit = static_cast<uint8_t>(1 << static_cast<unsigned>(block.qualifiers.storage));
    unit.checkUserName(block.name);
    unit.require(!name.symbol && !name.overloads && (name.blocks & bit) == 0, block.name.location,
                 "'{}' is already declared", name.text);
    name.blocks |= bit;
}

}  // namespace

const Type* declareStruct(Unit& unit, const Identifier& name, std::span<const Declaration> members) {
    for (const auto& [qualifiers, type, identifier] : members) {
        forbidQualifiers(unit, qualifiers, identifier.location, "a member of a structure");
        unit.check(!qualifiers.precise || !unit.language.es, identifier.location,
                   "a member of a structure cannot be 'precise'");
        unit.require(!type->contains(Type::kCounters | Type::kSubroutines), identifier.location,
                     "a structure cannot hold {}", *type);
        unit.checkUserName(identifier);
        unit.require(!type->lacksSize(), identifier.location, "an array in a structure needs a size");
    }
    const Type* type = recordType(unit.arena, Type::Kind::Struct, name.text(), makeFields(unit, members));
    if (name.name) unit.declare(name, {.structure = type});
    return unit.checkedDepth(type, name.location);
}

void declareBlock(Unit& unit, const BlockDeclaration& block) {
    Qualifiers qualifiers = checkBlockQualifiers(unit, block);
    const Location at = block.name.location;
    const bool isBuffer = qualifiers.storage == StorageClass::Buffer;
    std::vector<Field> fields = makeFields(unit, block.members);
    for (size_t i = 0; i < fields.size(); ++i)
        completeMember(unit, qualifiers, block.members[i], i + 1 == fields.size(), fields[i]);
    if (!isInMemory(qualifiers.storage)) locateMembers(unit, block, fields);
    if (qualifiers.storage == StorageClass::Out) declareCapturedBlock(unit, qualifiers.layout, block, fields);
    const Type* type = unit.checkedDepth(recordType(unit.arena, Type::Kind::Block, block.name.text(), fields), at);
    if (isInMemory(qualifiers.storage)) checkMemberOffsets(unit, *type, qualifiers.blockLayout(), block.members);
    type = nestArrays(unit, type, block.lengths, at);
    // A block is part of the interface even if nothing uses it.
    unit.enforce(kTypeSizeBound, isBuffer ? type->elementCount() : type->components, at);
    if (block.name.text() == "gl_PerVertex" && !isInMemory(qualifiers.storage))
        return redeclarePerVertex(unit, {qualifiers, block.name, block.instance, block.members, block.lengths}, type);
    reserveBlockName(unit, block);
    checkBinding(unit, qualifiers.layout, *type,
                 isBuffer ? unit.limits.storageBufferBindings : unit.limits.uniformBufferBindings, at);

    Variable* variable = unit.arena.make(Variable{
        .name = block.instance.text(), .type = type, .location = at, .qualifiers = qualifiers, .isGlobal = true});
    unit.addGlobal(*variable);
    if (block.instance.name) unit.declare(block.instance, {variable});
    for (size_t i = 0; i < block.members.size(); ++i) {
        unit.checkUserName(block.members[i].identifier);
        if (!block.instance.name) unit.declare(block.members[i].identifier, {variable, static_cast<int>(i)});
    }
    if (isSizedByVertices(unit.language.stage, qualifiers)) sizePerVertex(unit, *variable, at);
}

}  // namespace tessera::glsl
