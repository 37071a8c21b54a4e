// Gives variables their storage, and wraps main between the globals' initializers and the outputs.
#include <algorithm>
#include <bit>

#include "ir/passes/rewriter.h"
#include "ir/shader_ops.h"
#include "languages/glsl/builtin/variables.h"
#include "languages/glsl/lower/lowering.h"

namespace tessera::glsl {
namespace {

// Beyond this many words, one array is cheaper than a comparison for each element.
constexpr uint32_t kMostCompared = 16;

ir::Int systemValue(uint32_t value) {
    return ir::as<ir::Int>(ir::Builder::current().emit({.op = ir::Op::System, .immediate = value}));
}

bool isSupplied(const Variable& global) {
    return global.builtin && global.isInterface(StorageClass::In) &&
           global.builtin->role != BuiltinVariable::Role::Input;
}

bool isLocatedByLinker(const Variable& global) {
    const StorageClass storage = global.qualifiers.storage;
    return storage == StorageClass::Uniform || storage == StorageClass::Buffer || storage == StorageClass::Shared;
}

}  // namespace

Lowering::Lowering(Linker& linker, const LinkedStage& stage, std::span<const ComponentBinding> outputs,
                   FunctionRef<UniformAddress(const Variable&)> locateUniform)
    : linker_(linker),
      stage_(stage),
      outputs_(outputs),
      locateUniform_(locateUniform),
      builder_(std::string(stageName(stage.stage))),
      globals_(stage.globals.size()) {}

ir::Function Lowering::run(FunctionRef<uint32_t(const Variable&, uint32_t)> placeOutput) {
    if (stage_.discards) discarded_.emplace();
    // An initializer may call a function that uses a later global, so first all have storage that needs no code.
    for (const Variable& global : stage_.globals) declareGlobal(global);
    fetchOutputs();
    if (linker_.traces) noteOutputs();
    if (tracesValues()) markInputs();
    for (const Variable& global : stage_.globals) {
        if (!global.initializer || global.initializer->isConstant()) continue;
        const Components initial = value(global.initializer);
        write(*globals_[stage_.indexOf(global)], initial);
    }
    inlineBody(*stage_.main);
    if (stage_.stage != Stage::Geometry && stage_.stage != Stage::TessControl) writeOutputs();
    ir::Function code = builder_.finish();
    if (stage_.stage == Stage::TessControl) bindControlOutputs(code, placeOutput);
    return code;
}

Components Lowering::suppliedValue(const Variable& builtin) const {
    using pipeline::SystemValue;
    const unsigned slot = builtin.builtin->slot;
    return generate(builtin.type->components, [&](size_t index) -> Component {
        const auto i = static_cast<uint32_t>(index);
        switch (builtin.builtin->role) {
        case BuiltinVariable::Role::Call: return ir::uniform(pipeline::kCallBlock, slot + 4 * i);
        case BuiltinVariable::Role::Target: return ir::readTarget(slot + i);
        case BuiltinVariable::Role::GlobalId: {
            const ir::Int first =
                systemValue(static_cast<uint32_t>(SystemValue::GroupIdX) + i) * stage_.inputLayout[kLocalSizes[i]];
            return first + systemValue(static_cast<uint32_t>(SystemValue::LocalIdX) + i);
        }
        default:
            return builtin.type->isOf(Scalar::Bool) ? Component(systemValue(slot) != 0)
                                                    : Component(systemValue(slot + i));
        }
    });
}

void Lowering::declareGlobal(const Variable& global) {
    const uint32_t index = stage_.indexOf(global);
    const Type& type = *global.type;
    const Node initializer = global.initializer;
    const bool isComputed = initializer && !initializer->isConstant();
    if (isLocatedByLinker(global) || !(global.usage.referenced || isComputed || global.qualifiers.fetched)) return;
    locate(global.location);
    const bool isIgnored = global.builtin && global.builtin->role == BuiltinVariable::Role::Ignored;
    const bool isControlOutput =
        stage_.stage == Stage::TessControl && global.isInterface(StorageClass::Out) && !isIgnored;
    if (isSupplied(global)) {
        globals_[index] = temporary(type, suppliedValue(global));
    } else if (isControlOutput || global.isInterface(StorageClass::In)) {
        const bool perVertex = stage_.stage != Stage::Geometry && global.isPerVertex(stage_.stage);
        linker_.enforce(kVariableBound, std::max(index + 1, type.components), global.location);
        globals_[index] = Place(keep(isControlOutput ? controlOutputStorage(index, perVertex)
                                     : perVertex     ? controlPointStorage(index)
                                                     : inputStorage(index)),
                                type);
    } else {
        globals_[index] = initializer && !isComputed ? bind(global, place(initializer))
                                                     : allocate(type, global.usage.dynamicallyIndexed);
    }
}

// Unless a block is restricted, any other buffer or image may be the same memory.
bool Lowering::mayChange(const Variable& memory) const {
    const auto isWritten = [](const Variable& global) {
        if (global.isInterface(StorageClass::Buffer)) return global.usage.assigned();
        return global.usage.referenced && global.type->contains(Type::kImages | Type::kCounters);
    };
    if (!memory.isInterface(StorageClass::Buffer) || isWritten(memory)) return true;
    return (memory.qualifiers.memory & kRestrict) == 0 && std::ranges::any_of(stage_.globals, isWritten);
}

const Place& Lowering::placeOf(const Variable& variable) {
    if (!variable.isGlobal) return locals_.at(&variable);
    const uint32_t index = stage_.globalIndices.at(&variable);
    if (globals_[index]) return *globals_[index];

    const Variable& global = stage_.globals[index];
    const UniformAddress address = locateUniform_(global);
    if (!address.samplers.empty()) {
        forEachComponent(*address.type, Layout::Tight, 0, [&](uint32_t word, const Type& leaf) {
            if (leaf.isTexture()) textures_.emplace_back(address.samplers[word], &leaf);
        });
    }
    const bool isMemory = !global.isInterface(StorageClass::Uniform) || global.type->contains(Type::kCounters);
    const Storage& storage = keep(isMemory ? memoryStorage(address, mayChange(global)) : uniformStorage(address));
    return globals_[index].emplace(storage, *address.type, address.layout);
}

const Storage& Lowering::keep(std::unique_ptr<Storage> storage) { return *storages_.emplace_back(std::move(storage)); }

Place Lowering::allocate(const Type& type, bool indexable) {
    linker_.enforce(kTypeSizeBound, type.components, location_);
    spend(type.components);
    if (!indexable && type.components <= kMostVariables) return {keep(variableStorage(type)), type};
    linker_.enforce(kVariableBound, arrayWords_ += type.components, location_);
    return {keep(arrayStorage(type)), type};
}

Place Lowering::temporary(const Type& type, Components value) {
    return {keep(valueStorage(type.contains(Type::kDoubles) ? splitDoubles(value) : std::move(value))), type};
}

// A variable that is never assigned is only a name for its initial value.
Place Lowering::bind(const Variable& variable, const Place& initial) {
    const Storage& source = initial.storage();
    const bool needsIndexing = variable.usage.dynamicallyIndexed && variable.type->components > kMostCompared;
    if (variable.type->contains(Type::kCounters)) return initial;
    if (!variable.usage.assigned()) {
        // What is small and in memory is better read once.
        const bool isWorthReading = source.isShared() && variable.type->components <= kMostVariables && !needsIndexing;
        if (!source.mayChange() && !isWorthReading && (!needsIndexing || source.isIndexable())) return initial;
        if (!needsIndexing) return temporary(initial.type(), read(initial));
    }
    const Place own = allocate(initial.type(), variable.usage.dynamicallyIndexed);
    copy(own, initial);
    return own;
}

Place Lowering::declare(const Variable& variable) {
    if (!variable.initializer)
        return allocate(*withImpliedLengths(linker_.arena, variable.type), variable.usage.dynamicallyIndexed);
    const Place declared = bind(variable, place(variable.initializer));
    if (tracesValues()) {
        locate(variable.location);
        markValue(TraceSite::Kind::Assignment, std::string(variable.name), declared.type(), read(declared));
    }
    return declared;
}

void Lowering::fetchOutputs() {
    for (const auto& [global, word, component] : outputs_) {
        if (stage_.globals[global].qualifiers.fetched && component < pipeline::fragment_output::kSecondSource)
            globals_[global]->storage().asMutable()->store(word, {}, *numericType(Scalar::Float),
                                                           ir::readTarget(component));
    }
}

// Whether a write is needed is known only once all reads are.
void Lowering::bindControlOutputs(ir::Function& code,
                                  FunctionRef<uint32_t(const Variable&, uint32_t)> placeOutput) const {
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> components;
    for (const auto& [global, word, component] : outputs_) components[{global, word}] = component;
    for (const ir::Instruction& instruction : code.code) {
        const auto [word, global] = std::bit_cast<ir::InputSlot>(instruction.immediate);
        if (instruction.op == ir::Op::ReadOutput && !components.contains({global, word}))
            components[{global, word}] = placeOutput(stage_.globals[global], word);
    }
    std::vector<ir::Value> kept;
    for (ir::Value i = 0; i < code.code.size(); ++i) {
        ir::Instruction& instruction = code.code[i];
        if (instruction.op == ir::Op::ReadOutput || instruction.op == ir::Op::WriteOutput) {
            const auto [word, global] = std::bit_cast<ir::InputSlot>(instruction.immediate);
            const auto bound = components.find({global, word});
            if (bound == components.end()) continue;
            const uint16_t vertex = stage_.globals[global].qualifiers.varying.patch ? ir::InputSlot::kPatch : 0;
            instruction.immediate =
                std::bit_cast<uint32_t>(ir::InputSlot{static_cast<uint16_t>(bound->second), vertex});
        }
        kept.push_back(i);
    }
    ir::rearrange(code, kept);
}

void Lowering::writeOutputs() {
    spend(outputs_.size());
    for (const auto& [global, word, component] : outputs_) {
        if (globals_[global])
            ir::output(component, globals_[global]->storage().load(word, *numericType(Scalar::Float)));
    }
}

void Lowering::spend(size_t operations) {
    linker_.enforce(kInliningBound, std::max(operations_ += operations, builder_.size()), location_);
}

void Lowering::locate(Location at) {
    constexpr uint32_t kLastLine = (1 << 20) - 1, kLastColumn = (1 << 12) - 1;
    location_ = at;
    if (linker_.traces) return builder_.setPosition({std::min(tracePlace(at), kLastLine), 0});
    builder_.setPosition({std::min(at.line, kLastLine), std::min<uint32_t>(at.column, kLastColumn)});
}

NestingGuard Lowering::enter(Location at) {
    locate(at);
    spend(1);
    return {depth_, kInlinedNestingBound, linker_, at};
}

ir::Function lower(Linker& linker, const LinkedStage& stage, std::span<const ComponentBinding> outputs,
                   FunctionRef<UniformAddress(const Variable&)> locateUniform,
                   FunctionRef<uint32_t(const Variable&, uint32_t)> placeOutput) {
    return Lowering(linker, stage, outputs, locateUniform).run(placeOutput);
}

}  // namespace tessera::glsl
