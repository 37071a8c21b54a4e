// Gives variables their storage, and wraps main between the globals' initializers and the outputs.
#include <algorithm>

#include "ir/shader_ops.h"
#include "languages/glsl/builtin/variables.h"
#include "languages/glsl/lower/lowering.h"

namespace tessera::glsl {
namespace {

// Beyond these sizes one array is cheaper than a variable for each component, or than a comparison for each element.
constexpr uint32_t kMostVariables = 256, kMostCompared = 16;

Components systemValues(const Variable& variable) {
    return generate(variable.type->components, [&](size_t i) {
        const ir::Instruction read = {.op = ir::Op::System,
                                      .immediate = variable.builtin->slot + static_cast<uint32_t>(i)};
        const Component word = ir::Handle{ir::Builder::current().emit(read)};
        return variable.type->isOf(Scalar::Bool) ? convert(word, Scalar::Int, Scalar::Bool) : word;
    });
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

ir::Function Lowering::run() {
    if (stage_.discards) discarded_.emplace();
    // An initializer may call a function that uses a later global, so first all have storage that needs no code.
    for (const Variable& global : stage_.globals) declareGlobal(global);
    if (linker_.traces) noteOutputs();
    if (tracesValues()) markInputs();
    for (const Variable& global : stage_.globals) {
        if (!global.initializer || global.initializer->isConstant()) continue;
        const Components initial = value(global.initializer);
        write(*globals_[stage_.indexOf(global)], initial);
    }
    inlineBody(*stage_.main);
    if (stage_.stage != Stage::Geometry) writeOutputs();
    return builder_.finish();
}

void Lowering::declareGlobal(const Variable& global) {
    const uint32_t index = stage_.indexOf(global);
    const Node initializer = global.initializer;
    const bool isComputed = initializer && !initializer->isConstant();
    if (global.isInterface(StorageClass::Uniform) || (!global.usage.referenced && !isComputed)) return;
    locate(global.location);
    if (global.builtin && global.builtin->role == BuiltinVariable::Role::System) {
        globals_[index] = temporary(*global.type, systemValues(global));
    } else if (global.isInterface(StorageClass::In)) {
        linker_.enforce(kVariableBound, std::max(index + 1, global.type->components), global.location);
        globals_[index] = Place(keep(inputStorage(index)), *global.type);
    } else {
        globals_[index] = initializer && !isComputed ? bind(global, place(initializer))
                                                     : allocate(*global.type, global.usage.dynamicallyIndexed);
    }
}

const Place& Lowering::placeOf(const Variable& variable) {
    if (!variable.isGlobal) return locals_.at(&variable);
    const uint32_t index = stage_.globalIndices.at(&variable);
    if (globals_[index]) return *globals_[index];

    const UniformAddress address = locateUniform_(stage_.globals[index]);
    if (!address.samplers.empty()) {
        forEachComponent(*address.type, Layout::Tight, 0, [&](uint32_t word, const Type& leaf) {
            if (leaf.isSampler()) samplers_.emplace_back(address.samplers[word], &leaf);
        });
    }
    return globals_[index].emplace(keep(uniformStorage(address)), *address.type, address.layout);
}

const Storage& Lowering::keep(std::unique_ptr<Storage> storage) { return *storages_.emplace_back(std::move(storage)); }

Place Lowering::allocate(const Type& type, bool indexable) {
    spend(type.components);
    if (!indexable && type.components <= kMostVariables) return {keep(variableStorage(type)), type};
    linker_.enforce(kVariableBound, arrayWords_ += type.components, location_);
    return {keep(arrayStorage(type)), type};
}

Place Lowering::temporary(const Type& type, Components value) { return {keep(valueStorage(std::move(value))), type}; }

// A variable that is never assigned is only a name for its initial value.
Place Lowering::bind(const Variable& variable, const Place& initial) {
    const Storage& source = initial.storage();
    const bool needsIndexing = variable.usage.dynamicallyIndexed && variable.type->components > kMostCompared;
    if (!variable.usage.assigned()) {
        if (!source.asMutable() && (!needsIndexing || source.isIndexable())) return initial;
        if (!needsIndexing) return temporary(initial.type(), read(initial));
    }
    const Place own = allocate(initial.type(), variable.usage.dynamicallyIndexed);
    write(own, read(initial));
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
                   FunctionRef<UniformAddress(const Variable&)> locateUniform) {
    return Lowering(linker, stage, outputs, locateUniform).run();
}

}  // namespace tessera::glsl
