// Lays out what lies in buffers, and in a work group's memory: blocks, atomic counters and shared variables.
#include <algorithm>
#include <bitset>
#include <unordered_set>
#include <utility>

#include "ir/shader_ops.h"
#include "languages/glsl/link/instructions.h"
#include "languages/glsl/link/uniforms.h"

namespace tessera::glsl {
namespace {

// Such as "Lights[1][0]" for each element of an array of blocks.
void forEachElementName(const std::string& name, const Type& type, FunctionRef<void(const std::string&)> visit) {
    if (!type.isArray()) return visit(name);
    for (uint32_t i = 0; i < type.length; ++i) forEachElementName(text("{}[{}]", name, i), *type.element, visit);
}

struct CounterRange {
    uint32_t binding, begin;
    uint64_t end;
    const Variable* counter;
};

CounterRange rangeOf(const Variable& counter) {
    const LayoutQualifiers& layout = counter.qualifiers.layout;
    const auto offset = static_cast<uint32_t>(layout[LayoutId::Offset]);
    return {static_cast<uint32_t>(layout[LayoutId::Binding]), offset, offset + uint64_t{4} * counter.type->components,
            &counter};
}

}  // namespace

// ---- Blocks

void UniformTable::layOutBlocks(StorageClass storage) {
    std::unordered_set<std::string_view> memberNames;
    for (Entry& entry : entries_) {
        const Variable& variable = entry.variable;
        if (!variable.isBlock() || !variable.isInterface(storage)) continue;
        addBlock(entry);
        for (const Field& member : variable.name.empty() ? variable.type->fields : std::span<const Field>()) {
            const bool isAlsoPlain = storage == StorageClass::Uniform && indices_[0].contains(member.name);
            linker_.require(!isAlsoPlain && memberNames.insert(member.name).second, {},
                            "'{}' is in the block '{}' in one shader, but not in another", member.name,
                            variable.type->name);
        }
    }
}

void UniformTable::addBlock(Entry& entry) {
    const Variable& variable = entry.variable;
    const Type& block = entry.element();
    const bool isBuffer = variable.isInterface(StorageClass::Buffer);
    const Layout layout = variable.blockLayout();
    Reflection& reflection = linker_.reflection;
    entry.address = {variable.type, layout, reflection.blockCount()};

    const uint32_t bytes = 4 * sizeOf(block, layout);
    const int32_t most = isBuffer ? linker_.limits.storageBlockBytes : linker_.limits.uniformBlockBytes;
    linker_.require(std::cmp_less_equal(bytes, most), variable.location,
                    "the {} block '{}' has {} bytes, and the limit is {}", isBuffer ? "storage" : "uniform", block.name,
                    bytes, most);

    std::vector<UniformBlock>& blocks = isBuffer ? reflection.storageBlocks : reflection.blocks;
    const auto first = static_cast<uint32_t>(blocks.size());
    const int32_t binding = variable.qualifiers.layout[LayoutId::Binding];
    const int32_t bindings = isBuffer ? linker_.limits.storageBufferBindings : linker_.limits.uniformBufferBindings;
    forEachElementName(std::string(block.name), *variable.type, [&](const std::string& name) {
        const uint32_t own = binding < 0 ? 0 : binding + static_cast<uint32_t>(blocks.size()) - first;
        linker_.require(std::cmp_less(own, bindings), variable.location, "the binding of '{}' lies beyond the last",
                        name);
        blocks.push_back({name, bytes, own, 0, first});
    });
    if (isBuffer) return addBufferVariables(entry, first);
    forEachLeaf(std::string(variable.name.empty() ? "" : block.name), block, layout, [&](const Leaf& leaf) {
        reflection.uniforms.emplace_back(describe(leaf, 0, 0)).block = static_cast<int32_t>(first);
    });
}

// Of a member that is an array of structures or of arrays, only the first element is listed.
void UniformTable::addBufferVariables(const Entry& entry, uint32_t block) {
    const Type& type = entry.element();
    std::vector<Uniform>& variables = linker_.reflection.bufferVariables;
    for (const Field& member : type.fields) {
        const Layout layout = fieldLayout(type, member, entry.address->layout);
        const Type* part = member.type->element;
        const bool isTopLevelArray = member.type->isArray() && (part->isArray() || part->hasFields());
        std::string name =
            entry.variable.name.empty() ? std::string(member.name) : text("{}.{}", type.name, member.name);
        if (isTopLevelArray) name += "[0]";
        forEachLeaf(std::move(name), isTopLevelArray ? *part : *member.type, layout, [&](const Leaf& leaf) {
            linker_.enforce(kUniformBound, variables.size(), entry.variable.location);
            Uniform& variable = variables.emplace_back(describe(leaf, fieldOffset(member, entry.address->layout), 0));
            variable.block = static_cast<int32_t>(block);
            variable.isUnsized = leaf.type.runtimeSized;
            if (variable.isUnsized) variable.arraySize = 1;
            if (!isTopLevelArray) return;
            variable.topLevelSize = member.type->length;
            variable.topLevelStride = 4 * partStride(*member.type, layout);
        });
    }
}

void UniformTable::noteBlocks(Stage stage, const ir::Function& code) {
    Reflection& reflection = linker_.reflection;
    const uint32_t firstStorage = reflection.firstStorageBlock(), end = reflection.firstCounterBuffer();
    if (end == 1) return;
    for (const ir::Instruction& instruction : code.code) {
        if (instruction.op != ir::Op::Uniform && !accessesBuffer(instruction.op)) continue;
        const uint32_t block = instruction.op == ir::Op::Uniform ? instruction.immediate : ir::blockOf(instruction);
        if (block == 0 || block >= end) continue;
        (block < firstStorage ? reflection.blocks[block - 1] : reflection.storageBlocks[block - firstStorage]).stages |=
            stageBit(stage);
    }
}

void UniformTable::reflectStagesOfMembers(const Entry& entry) {
    Reflection& reflection = linker_.reflection;
    const bool isBuffer = entry.variable.isInterface(StorageClass::Buffer);
    const uint32_t first = entry.address->block - (isBuffer ? reflection.firstStorageBlock() : 1);
    for (Uniform& member : isBuffer ? reflection.bufferVariables : reflection.uniforms) {
        if (std::cmp_equal(member.block, first)) member.stages = entry.reachingStages;
    }
}

// ---- Shared variables

void UniformTable::placeShared(Entry& entry) {
    const Type& type = *entry.variable.type;
    entry.address = {&type, Layout::Tight, ir::kSharedMemory, linker_.sharedWords};
    linker_.sharedWords += type.components;
    linker_.require(linker_.sharedWords <= pipeline::kMaxSharedBytes / 4, entry.variable.location,
                    "with '{}', the shared variables have more than {} bytes", entry.variable.name,
                    pipeline::kMaxSharedBytes);
}

// ---- Atomic counters

void UniformTable::checkCounters() {
    std::vector<CounterRange> ranges;
    for (const Entry& entry : entries_) {
        if (entry.element().isCounter()) ranges.push_back(rangeOf(entry.variable));
    }
    std::ranges::stable_sort(ranges, {},
                             [](const CounterRange& range) { return std::pair(range.binding, range.begin); });
    const CounterRange* previous = nullptr;
    for (const CounterRange& range : ranges) {
        const Variable& counter = *range.counter;
        linker_.require(std::cmp_less(range.binding, linker_.limits.counterBufferBindings) &&
                            std::cmp_less_equal(range.end, linker_.limits.counterBufferBytes),
                        counter.location, "the binding or offset of '{}' lies beyond the last", counter.name);
        if (previous && previous->binding == range.binding && previous->end > range.begin) {
            linker_.fail(counter.location, "the atomic counters '{}' and '{}' overlap", previous->counter->name,
                         counter.name);
        }
        previous = &range;
    }
}

void UniformTable::placeCounter(Entry& entry) {
    const CounterRange range = rangeOf(entry.variable);
    Reflection& reflection = linker_.reflection;
    std::vector<UniformBlock>& buffers = reflection.counterBuffers;
    const auto index =
        static_cast<uint32_t>(std::ranges::find(buffers, range.binding, &UniformBlock::binding) - buffers.begin());
    if (index == buffers.size()) buffers.push_back({.binding = range.binding, .first = index});
    buffers[index].size = std::max(buffers[index].size, static_cast<uint32_t>(range.end));
    entry.address = {entry.variable.type, Layout::Tight, reflection.firstCounterBuffer() + index, range.begin / 4};
}

void UniformTable::chargeCounters(Stage stage) {
    size_t counters = 0;
    std::bitset<pipeline::kMaxProgramBlocks> buffers;
    for (const Entry& entry : entries_) {
        if (!entry.element().isCounter() || (entry.reachingStages & stageBit(stage)) == 0) continue;
        counters += entry.variable.type->components;
        buffers.set(entry.address->block);
    }
    charge(Quota::Counters, stage, counters);
    linker_.reflection.counterCount += static_cast<uint32_t>(counters);
    charge(Quota::CounterBuffers, stage, buffers.count());
}

void UniformTable::reflectCounter(const Entry& entry) {
    Reflection& reflection = linker_.reflection;
    const uint32_t buffer = entry.address->block - reflection.firstCounterBuffer();
    reflection.counterBuffers[buffer].stages |= entry.reachingStages;
    forEachLeaf(std::string(entry.variable.name), *entry.variable.type, Layout::Tight, [&](const Leaf& leaf) {
        Uniform& counter =
            reflection.uniforms.emplace_back(describe(leaf, entry.address->firstWord, entry.reachingStages));
        counter.counterBuffer = static_cast<int32_t>(buffer);
    });
}

}  // namespace tessera::glsl
