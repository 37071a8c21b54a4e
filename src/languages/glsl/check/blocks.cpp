// Structures, interface blocks, and the layouts that hold for a whole shader.
#include <algorithm>
#include <unordered_set>
#include <utility>

#include "languages/glsl/builtin/variables.h"
#include "languages/glsl/check/declarations.h"

namespace tessera::glsl {
namespace {

using pipeline::Topology;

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

void checkBlockQualifiers(Unit& unit, const BlockDeclaration& block) {
    const Qualifiers& qualifiers = block.qualifiers;
    const StorageClass storage = qualifiers.storage;
    const Location at = block.name.location;
    const Stage stage = unit.language.stage;
    unit.require(unit.atGlobalScope(), at, "an interface block belongs outside functions");
    unit.require(storage == StorageClass::In || storage == StorageClass::Out || storage == StorageClass::Uniform, at,
                 "an interface block must be 'in', 'out' or 'uniform'");
    unit.check(!qualifiers.isConst && qualifiers.precision == Precision::Unspecified &&
                   qualifiers.varying == VaryingQualifiers(),
               at, "such a qualifier belongs on the members of a block");
    if (storage == StorageClass::Uniform) {
        unit.need(kUniformBlocks, at, "a uniform block");
        if (block.instance.name) unit.need({150, 300}, at, "a block's instance name");
        unit.require(block.length != 0, at, "an array of uniform blocks needs a size");
        allowLayouts(unit, qualifiers.layout, {LayoutId::Packing, LayoutId::RowMajor, LayoutId::Binding}, at,
                     "a uniform block");
        return;
    }
    if (!unit.need({150, 320}, at, "a block of inputs or outputs")) throw Rejected();
    unit.require(stage != (storage == StorageClass::In ? Stage::Vertex : Stage::Fragment), at,
                 "vertex attributes and fragment outputs cannot be in a block");
    unit.require(block.length != 0 || stage == Stage::Geometry, at, "an array of blocks needs a size");
    allowLayouts(unit, qualifiers.layout, {}, at, "a block of inputs or outputs");
}

void checkBlockMember(Unit& unit, StorageClass storage, const Declaration& member) {
    const auto& [qualifiers, type, identifier] = member;
    const Location at = identifier.location;
    unit.check(!qualifiers.isConst && (qualifiers.storage == StorageClass::None || qualifiers.storage == storage), at,
               "a member must have its block's storage");
    checkVaryingQualifiers(unit, storage, qualifiers.varying, at);
    if (storage == StorageClass::Uniform) {
        unit.check(!type->contains(Type::kSamplers), at, "a uniform block cannot hold samplers");
        allowLayouts(unit, qualifiers.layout, {LayoutId::RowMajor}, at, "a member of a uniform block");
    } else {
        checkInterfaceType(unit, storage, qualifiers.varying, *type, at);
        allowLayouts(unit, qualifiers.layout, {}, at, "a member of this block");
    }
    if (type->isUnsized()) unit.need(kDesktop, at, "an array without a size");
}

void inherit(LayoutQualifiers& layout, const LayoutQualifiers& defaults) {
    for (const LayoutId id : {LayoutId::Packing, LayoutId::RowMajor}) {
        if (!layout.has(id)) layout[id] = std::max(defaults[id], 0);
    }
}

void checkPerVertexMember(Unit& unit, const Declaration& member) {
    const auto& [name, at] = member.identifier;
    const BuiltinVariable* builtin = findPerVertexMember(name->text);
    unit.require(builtin && unit.language.has(builtin->available), at, "gl_PerVertex has no member '{}'", name->text);
    const Type& original = *unit.typeOf(*builtin);
    const bool fits = original.isArray() && member.type->isArray() && member.type->element == original.element &&
                      member.type->length <= static_cast<uint32_t>(unit.limits.*builtin->limit);
    unit.require(fits || member.type == &original, at, "{} cannot be {}", name->text, *member.type);
}

void redeclarePerVertexInputs(Unit& unit, const BlockDeclaration& block, const Type* type) {
    const Location at = block.name.location;
    unit.require(unit.language.stage == Stage::Geometry, at, "only a geometry shader has gl_PerVertex as input");
    unit.require(block.instance.text() == "gl_in" && block.length, at,
                 "the input gl_PerVertex must be the array gl_in");
    Variable& inputs = *unit.find(*block.instance.name)->variable;
    unit.require(!inputs.usage.referenced && !inputs.redeclared, at, "gl_in can be redeclared once, before it is used");
    inputs.type = type;
    inputs.redeclared = true;
    sizeGeometryInput(unit, inputs, at);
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
    for (const Declaration& member : block.members) {
        Variable& output = *unit.find(*member.identifier.name)->variable;
        output.type = member.type;
        output.qualifiers.varying = member.qualifiers.varying;
    }
    unit.shader.perVertexOutputs = type;
}

void redeclarePerVertex(Unit& unit, const BlockDeclaration& block, const Type* type) {
    for (const Declaration& member : block.members) checkPerVertexMember(unit, member);
    (block.qualifiers.storage == StorageClass::In ? redeclarePerVertexInputs : redeclarePerVertexOutputs)(unit, block,
                                                                                                          type);
}

// An input, an output and a uniform block may share a name, but nothing else may have it.
void reserveBlockName(Unit& unit, const BlockDeclaration& block) {
    Name& name = *block.name.name;
    const auto bit = static_cast<uint8_t>(1 << static_cast<unsigned>(block.qualifiers.storage));
    unit.checkUserName(block.name);
    unit.require(!name.symbol && !name.overloads && (name.blocks & bit) == 0, block.name.location,
                 "'{}' is already declared", name.text);
    name.blocks |= bit;
}

void setOnce(Unit& unit, LayoutQualifiers& shaderLayout, const LayoutQualifiers& given, LayoutId id, Location at) {
    if (!given.has(id)) return;
    unit.require(!shaderLayout.has(id) || shaderLayout[id] == given[id], at, "this layout contradicts an earlier one");
    shaderLayout[id] = given[id];
}

void declareInputLayout(Unit& unit, Location at, const LayoutQualifiers& layout) {
    allowLayouts(unit, layout, {LayoutId::Primitive}, at, "a geometry shader's input");
    if (!layout.has(LayoutId::Primitive)) return;
    const uint32_t vertices = verticesOf(static_cast<Topology>(layout[LayoutId::Primitive]));
    unit.require(vertices != 0, at, "a geometry shader's input cannot be a strip");
    const bool isNew = !unit.shader.inputLayout.has(LayoutId::Primitive);
    setOnce(unit, unit.shader.inputLayout, layout, LayoutId::Primitive, at);
    if (!isNew) return;
    unit.check(unit.inputVertices == 0 || unit.inputVertices == vertices, at,
               "this primitive has {} vertices, but the inputs have {}", vertices, unit.inputVertices);
    unit.inputVertices = vertices;
    for (Variable* global : unit.shader.globals) {
        if (global->isInterface(StorageClass::In) && global->type->isUnsized()) sizeGeometryInput(unit, *global, at);
    }
}

void declareOutputLayout(Unit& unit, Location at, const LayoutQualifiers& layout) {
    allowLayouts(unit, layout, {LayoutId::Primitive, LayoutId::MaxVertices}, at, "a geometry shader's output");
    unit.require(
        !layout.has(LayoutId::Primitive) || verticesOf(static_cast<Topology>(layout[LayoutId::Primitive])) <= 1, at,
        "a geometry shader's output must be points, line_strip or triangle_strip");
    unit.require(layout[LayoutId::MaxVertices] <= unit.limits.geometryOutputVertices, at,
                 "max_vertices can be at most {}", unit.limits.geometryOutputVertices);
    setOnce(unit, unit.shader.outputLayout, layout, LayoutId::Primitive, at);
    setOnce(unit, unit.shader.outputLayout, layout, LayoutId::MaxVertices, at);
}

}  // namespace

const Type* declareStruct(Unit& unit, const Identifier& name, std::span<const Declaration> members) {
    for (const auto& [qualifiers, type, identifier] : members) {
        forbidQualifiers(unit, qualifiers, identifier.location, "a member of a structure");
        unit.checkUserName(identifier);
        unit.require(!type->isUnsized(), identifier.location, "an array in a structure needs a size");
    }
    const Type* type = recordType(unit.arena, Type::Kind::Struct, name.text(), makeFields(unit, members));
    if (name.name) unit.declare(name, {.structure = type});
    return unit.checkedDepth(type, name.location);
}

void declareBlock(Unit& unit, const BlockDeclaration& block) {
    checkBlockQualifiers(unit, block);
    const Location at = block.name.location;
    Qualifiers qualifiers = block.qualifiers;
    inherit(qualifiers.layout, qualifiers.storage == StorageClass::Uniform ? unit.uniformDefaults : LayoutQualifiers());
    std::vector<Field> fields = makeFields(unit, block.members);
    for (size_t i = 0; i < fields.size(); ++i) {
        checkBlockMember(unit, qualifiers.storage, block.members[i]);
        LayoutQualifiers layout = block.members[i].qualifiers.layout;
        inherit(layout, qualifiers.layout);
        fields[i].rowMajor = layout[LayoutId::RowMajor] == 1;
    }
    const Type* type = recordType(unit.arena, Type::Kind::Block, block.name.text(), fields);
    type = unit.checkedDepth(block.length ? arrayType(unit.arena, type, *block.length) : type, at);
    unit.enforce(kTypeSizeBound, type->components, at);  // a block is part of the interface even if nothing uses it
    if (block.name.text() == "gl_PerVertex" && qualifiers.storage != StorageClass::Uniform) {
        return redeclarePerVertex(unit, block, type);
    }
    reserveBlockName(unit, block);
    checkBinding(unit, qualifiers.layout, *type, unit.limits.uniformBufferBindings, at);

    Variable* variable = unit.arena.make(Variable{
        .name = block.instance.text(), .type = type, .location = at, .qualifiers = qualifiers, .isGlobal = true});
    unit.addGlobal(*variable);
    if (block.instance.name) unit.declare(block.instance, {variable});
    for (size_t i = 0; i < block.members.size(); ++i) {
        unit.checkUserName(block.members[i].identifier);
        if (!block.instance.name) unit.declare(block.members[i].identifier, {variable, static_cast<int>(i)});
    }
    if (unit.language.stage == Stage::Geometry && qualifiers.storage == StorageClass::In)
        sizeGeometryInput(unit, *variable, at);
}

void declareDefaults(Unit& unit, Location at, const Qualifiers& qualifiers) {
    const LayoutQualifiers& layout = qualifiers.layout;
    unit.require(unit.atGlobalScope() && layout != LayoutQualifiers(), at, "this declaration declares nothing");
    unit.check(qualifiers.varying == VaryingQualifiers(), at, "a default can hold only a layout");
    if (qualifiers.storage == StorageClass::Uniform) {
        allowLayouts(unit, layout, {LayoutId::Packing, LayoutId::RowMajor}, at, "all uniform blocks");
        const LayoutQualifiers earlier = std::exchange(unit.uniformDefaults, layout);
        return inherit(unit.uniformDefaults, earlier);
    }
    const bool isInput = qualifiers.storage == StorageClass::In;
    unit.require(unit.language.stage == Stage::Geometry && (isInput || qualifiers.storage == StorageClass::Out), at,
                 "only uniforms, and a geometry shader's inputs and outputs, have a default layout");
    (isInput ? declareInputLayout : declareOutputLayout)(unit, at, layout);
}

void sizeGeometryInput(Unit& unit, Variable& input, Location at) {
    const Type& type = *input.type;
    unit.require(type.isArray(), at, "a geometry shader's input must be an array");
    if (!type.isUnsized()) {
        unit.require(unit.inputVertices == 0 || unit.inputVertices == type.length, at,
                     "'{}' has {} elements, but the input has {} vertices", input.name, type.length,
                     unit.inputVertices);
        unit.inputVertices = type.length;
    } else if (unit.shader.inputLayout.has(LayoutId::Primitive)) {
        resizeArray(unit, input, unit.checkedDepth(arrayType(unit.arena, type.element, unit.inputVertices), at), at);
    }
}

uint32_t verticesOf(Topology inputPrimitive) {
    switch (inputPrimitive) {
    case Topology::Points: return 1;
    case Topology::Lines: return 2;
    case Topology::Triangles: return 3;
    case Topology::LinesAdjacency: return 4;
    case Topology::TrianglesAdjacency: return 6;
    default: return 0;
    }
}

}  // namespace tessera::glsl
