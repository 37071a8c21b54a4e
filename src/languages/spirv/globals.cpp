// Declares global variables. The linker joins declarations by name, so each is named after what SPIR-V matches it by:
// its location or binding.
#include <algorithm>

#include "languages/spirv/translator.h"

namespace tessera::spirv {
namespace {

// Tells apart the types that stages, or variables of one stage, give to the same binding.
uint64_t fingerprint(const Type& type, uint64_t hash = 0) {
    const auto mix = [&](uint64_t value) { hash = (hash ^ hash >> 29 ^ value) * 0x9e3779b97f4a7c15 + 1; };
    const glsl::BasicType& basic = type.basic;
    for (const uint32_t value :
         {uint32_t(type.kind), uint32_t(basic.scalar), uint32_t(basic.texture), uint32_t{basic.shadow},
          uint32_t{basic.rows}, uint32_t{basic.columns}, type.length, type.explicitWords})
        mix(value);
    for (const Field& field : type.fields) {
        mix(uint64_t{field.explicitOffset} << 32 | static_cast<uint32_t>(field.explicitLayout));
        hash = fingerprint(*field.type, hash);
    }
    return type.isArray() ? fingerprint(*type.element, hash) : hash;
}

}  // namespace

void Translator::qualifyVarying(Target target, glsl::VaryingQualifiers& varying) const {
    if (module_.has(target, spv::DecorationNoPerspective)) varying.interpolation = glsl::Interpolation::NoPerspective;
    if (module_.has(target, spv::DecorationFlat)) varying.interpolation = glsl::Interpolation::Flat;
    varying.centroid |= module_.has(target, spv::DecorationCentroid);
    varying.sample |= module_.has(target, spv::DecorationSample);
    varying.patch |= module_.has(target, spv::DecorationPatch);
}

// Adds what the decorations say of an output's stream and buffer.
void Translator::describeCapture(Target target, glsl::LayoutQualifiers& layout) {
    if (const int32_t stream = number(target, spv::DecorationStream); stream >= 0 && stage_ == Stage::Geometry)
        layout[LayoutId::Stream] = checkedStream(unit_, stream, at_);
    if (!unit_.shader.describesCapture) return;
    for (const auto& [kind, id] : {std::pair(spv::DecorationXfbBuffer, LayoutId::CaptureBuffer),
                                   std::pair(spv::DecorationXfbStride, LayoutId::CaptureStride),
                                   std::pair(spv::DecorationOffset, LayoutId::CaptureOffset)}) {
        if (module_.has(target, kind)) layout[id] = number(target, kind);
    }
}

// A member without a location follows the one before it.
void Translator::describeMembers(Variable& variable, Id structure) {
    Qualifiers& qualifiers = variable.qualifiers;
    const std::span<const Field> given = variable.type->withoutArray().fields;
    std::vector<Field> fields(given.begin(), given.end());
    std::vector<glsl::Declaration> members(fields.size());
    int32_t next = qualifiers.layout[LayoutId::Location];
    for (uint32_t i = 0; i < fields.size(); ++i) {
        Field& field = fields[i];
        glsl::LayoutQualifiers& own = members[i].qualifiers.layout;
        field.varying = qualifiers.varying;
        qualifyVarying({structure, i}, field.varying);
        qualifiers.varying.patch |= field.varying.patch;
        field.location = module_.has({structure, i}, spv::DecorationLocation)
                             ? number({structure, i}, spv::DecorationLocation)
                             : next;
        require(field.location >= 0 && field.location < unit_.limits.varyingComponents,
                "member {} of %{} needs a location within the limit", i, structure);
        next = field.location + static_cast<int32_t>(locationCount(*field.type));
        own[LayoutId::Component] = number({structure, i}, spv::DecorationComponent);
        checkComponent(unit_, own, *field.type, true, at_);
        field.component = static_cast<uint8_t>(std::max(own[LayoutId::Component], 0));
        if (qualifiers.storage == StorageClass::Out) describeCapture({structure, i}, own);
        for (const LayoutId id : {LayoutId::Stream, LayoutId::CaptureBuffer}) {
            if (!qualifiers.layout.has(id)) qualifiers.layout[id] = own[id];
        }
    }
    glsl::BlockDeclaration block = {qualifiers, {nullptr, at_}, {}, members};
    for (const Type* level = variable.type; level->isArray(); level = level->element)
        block.lengths.push_back(level->length);
    declareCapturedBlock(unit_, qualifiers.layout, block, fields);
    variable.type = withElement(*variable.type, recordType(arena_, Type::Kind::Block, variable.name, fields));
}

void Translator::describeVarying(Variable& variable, Id id, Id element) {
    Qualifiers& qualifiers = variable.qualifiers;
    glsl::LayoutQualifiers& layout = qualifiers.layout;
    const bool isOutput = qualifiers.storage == StorageClass::Out;
    require(stage_ != Stage::Compute, "a compute shader has no inputs or outputs of its own");
    checkInterfaceType(unit_, qualifiers.storage, {glsl::Interpolation::Flat}, *variable.type, at_);
    variable.name = arena_.copyText(text("{} %{}", isOutput ? "output" : "input", id));
    layout[LayoutId::Location] = number({id}, spv::DecorationLocation);
    qualifyVarying({id}, qualifiers.varying);
    if (isOutput && stage_ != Stage::Fragment) describeCapture({id}, layout);
    if (isOutput && stage_ == Stage::Fragment) layout[LayoutId::Index] = number({id}, spv::DecorationIndex);
    require(layout[LayoutId::Index] <= 1, "an output's index must be 0 or 1");

    if (variable.type->withoutArray().hasFields() &&
        (module_.has({element}, spv::DecorationBlock) || module_.has({element, 0}, spv::DecorationLocation))) {
        describeMembers(variable, element);
    } else {
        require(layout.has(LayoutId::Location), "the {} needs a location", variable.name);
        layout[LayoutId::Component] = number({id}, spv::DecorationComponent);
        checkComponent(unit_, layout, *variable.type, true, at_);
        declareCapturedVariable(unit_, layout, *variable.type, at_);
    }
    require(!qualifiers.varying.patch || stage_ == (isOutput ? Stage::TessControl : Stage::TessEvaluation),
            "the {} cannot be of a patch", variable.name);
}

void Translator::describeBlock(Variable& variable, Id id, const TypeInfo& type) {
    Qualifiers& qualifiers = variable.qualifiers;
    if (module_.has({type.element}, spv::DecorationBufferBlock)) qualifiers.storage = StorageClass::Buffer;
    const bool isBuffer = qualifiers.storage == StorageClass::Buffer;
    const TypeInfo& element = typeInfo(type.element);
    require(element.type->hasFields() && !element.type->contains(Type::kOpaque) && !type.type->runtimeSized &&
                (isBuffer || !type.isOpenEnded),
            "%{} does not have the type of a block", id);
    require(element.isLaidOut, "the block %{} lacks an Offset, ArrayStride or MatrixStride", id);
    qualifiers.layout[LayoutId::Packing] = static_cast<int32_t>(glsl::Packing::Explicit);
    const int32_t binding = qualifiers.layout[LayoutId::Binding] = std::max(number({id}, spv::DecorationBinding), 0);
    checkBinding(unit_, qualifiers.layout, *type.type,
                 isBuffer ? unit_.limits.storageBufferBindings : unit_.limits.uniformBufferBindings, at_);

    Type block = *element.type;
    block.kind = Type::Kind::Block;
    block.name = arena_.copyText(text("binding {} ({:x})", binding, fingerprint(*type.type) >> 32));
    block.explicitWords = (block.explicitWords + 3) / 4 * 4;
    variable.type = withElement(*type.type, arena_.make(block));
}

void Translator::describeUniform(Variable& variable, Id id) {
    glsl::LayoutQualifiers& layout = variable.qualifiers.layout;
    const Type &type = *variable.type, &element = type.withoutArray();
    const int32_t binding = number({id}, spv::DecorationBinding), location = number({id}, spv::DecorationLocation);
    std::string name = text("%{} of the {} shader", id, stageName(stage_));
    if (element.isCounter()) {
        layout[LayoutId::Binding] = std::max(binding, 0);
        layout[LayoutId::Offset] = 4 * static_cast<int32_t>(std::min(wordsIn({id}, spv::DecorationOffset), 1u << 27));
        name = text("binding {}, offset {}", layout[LayoutId::Binding], layout[LayoutId::Offset]);
    } else if (element.isTexture() && binding >= 0) {
        layout[LayoutId::Binding] = binding;
        checkBinding(unit_, layout, type,
                     element.isImage() ? unit_.limits.imageUnits : unit_.limits.combinedTextureUnits, at_);
        name = text("binding {} ({:x})", binding, fingerprint(type) >> 32);
    }
    if (location >= 0 && !element.isCounter()) {
        layout[LayoutId::Location] = location;
        name = text("location {}", location);
    }
    variable.name = arena_.copyText(name);
}

Node Translator::addGlobal(Variable variable) {
    variable.isGlobal = true;
    variable.location = at_;
    Variable& global = *arena_.make(variable);
    if (!global.isInterface(StorageClass::Buffer)) {
        unit_.enforce(glsl::kTypeSizeBound, global.type->components, at_);
        spend(global.type->components);
    }
    require(!isSizedByVertices(stage_, global.qualifiers) || global.type->isArray() || global.builtin,
            "'{}' must be an array, with an element for each vertex", global.name);
    unit_.addGlobal(global);
    return arena_.make(Expression{.kind = Kind::Variable, .location = at_, .type = global.type, .variable = &global});
}

void Translator::declareGlobal(const Instruction& instruction) {
    const Id id = instruction.result;
    const TypeInfo& type = typeInfo(instruction.type);
    require(type.pointee != 0, "the type of the variable %{} is not a pointer", id);
    spend(type.parts);
    Variable variable = {arena_.copyText(text("%{}", id)), type.type};
    StorageClass& storage = variable.qualifiers.storage;
    switch (instruction[0]) {
    case spv::StorageClassInput:
    case spv::StorageClassOutput:
        variable.type = valueType(type.pointee);
        storage = instruction[0] == spv::StorageClassInput ? StorageClass::In : StorageClass::Out;
        if (module_.has({type.element, 0}, spv::DecorationBuiltIn)) {
            values_[id] = {.isPointer = true, .builtins = &instruction};
            // A member may be captured even if nothing writes it.
            for (uint32_t i = 0; unit_.shader.describesCapture && i < variable.type->fields.size(); ++i) {
                if (module_.has({type.element, i}, spv::DecorationOffset)) builtinMember(instruction, i);
            }
            return;
        }
        if (const std::optional<uint32_t> builtin = module_.decoration({id}, spv::DecorationBuiltIn)) {
            values_[id] = {builtinVariable(*builtin, storage, variable.type, {id}, id), nullptr, true};
            return;
        }
        describeVarying(variable, id, type.element);
        break;
    case spv::StorageClassUniform:
    case spv::StorageClassStorageBuffer:
        storage = instruction[0] == spv::StorageClassUniform ? StorageClass::Uniform : StorageClass::Buffer;
        describeBlock(variable, id, type);
        break;
    case spv::StorageClassUniformConstant:
    case spv::StorageClassAtomicCounter:
        require(!type.isOpenEnded, "the uniform %{} has no size", id);
        storage = StorageClass::Uniform;
        describeUniform(variable, id);
        break;
    case spv::StorageClassWorkgroup:
        require(stage_ == Stage::Compute, "only a compute shader has the storage class Workgroup");
        storage = StorageClass::Shared;
        [[fallthrough]];
    case spv::StorageClassPrivate: variable.type = valueType(type.pointee); break;
    default: unit_.fail(at_, "a global variable cannot have the storage class {}", instruction[0]);
    }
    if (instruction.operands.size() > 1) {
        const auto given = values_.find(instruction[1]);
        require(given != values_.end() && !given->second.isPointer && given->second.node->isConstant() &&
                    storage != StorageClass::In && (storage == StorageClass::Out || !variable.isBlock()),
                "%{} cannot have this initializer", id);
        variable.initializer = fit(given->second.node, variable.type);
        if (storage == StorageClass::Out) variable.usage = {.referenced = true, .assignedElements = ~0u};
    }
    values_[id] = {addGlobal(variable), nullptr, true};
}

}  // namespace tessera::spirv
