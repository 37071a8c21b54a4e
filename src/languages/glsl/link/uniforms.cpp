// A uniform gets its words and textures when lowering first reaches it, and only what the optimiser leaves counts
// against the limits. Until then its reads name it in the place of a block, so that even one with a computed offset
// tells whose it is.
#include "languages/glsl/link/uniforms.h"

#include <algorithm>
#include <bitset>
#include <unordered_set>
#include <utility>

#include "ir/shader_ops.h"

namespace tessera::glsl {
namespace {

constexpr uint32_t kFirstStandIn = pipeline::kMaxConstantBlocks;
// The draw's other textures are left to stages that are not GLSL.
constexpr uint32_t kMostSamplers = 64;

uint32_t elementsOf(const Type& type) { return std::max(type.length, 1u); }

Uniform describe(const Leaf& leaf, uint32_t firstWord, uint8_t stages) {
    const Type& element = leaf.type.withoutArray();
    Uniform uniform = {leaf.resource()};
    uniform.offset = 4 * (firstWord + leaf.offset);
    uniform.arrayStride = leaf.type.isArray() ? 4 * partStride(leaf.type, leaf.layout) : 0;
    uniform.rowMajor = element.isMatrix() && leaf.layout == Layout::Std140RowMajor;
    if (element.isMatrix())
        uniform.matrixStride = 4 * (uniform.rowMajor ? rowStride : partStride)(element, leaf.layout);
    uniform.stages = stages;
    return uniform;
}

// An array loses the elements that no code can reach, unless its layout or initializer has given them a meaning.
const Type* activeType(Arena& arena, const Variable& uniform) {
    const Usage& usage = uniform.usage;
    const bool isFixed = uniform.isBlock() || uniform.initializer || uniform.qualifiers.layout != LayoutQualifiers();
    if (isFixed || !uniform.type->isArray() || !usage.referenced || usage.otherUses != 0)
        return withImpliedLengths(arena, uniform.type);
    return arrayType(arena, uniform.type->element, usage.reachedElements);
}

bool samePrecisions(const Type& a, const Type& b) {
    const std::span<const Field> x = a.withoutArray().fields, y = b.withoutArray().fields;
    return std::equal(x.begin(), x.end(), y.begin(), y.end(), [](const Field& first, const Field& second) {
        return first.precision == second.precision && samePrecisions(*first.type, *second.type);
    });
}

}  // namespace

void UniformTable::checkPrecision(const Entry& entry, const Variable& other, const Language& language) {
    const Variable& first = entry.variable;
    if (first.isBlock()) return;  // the layout of its members does not depend on their precision
    // Programs for ES 2.0 count on a uniform that one stage ignores being free to differ.
    if (!language.es || (language.version == 100 && !(first.usage.referenced && other.usage.referenced))) return;
    linker_.check(first.qualifiers.precision == other.qualifiers.precision && samePrecisions(*first.type, *other.type),
                  other.location, "the stages give the uniform '{}' different precisions", first.linkName());
}

void UniformTable::add(const LinkedStage& stage) {
    int32_t blocks = 0;
    for (const Variable& global : stage.globals) {
        if (!global.isInterface(StorageClass::Uniform)) continue;
        const auto [known, isNew] = indices_[global.isBlock()].emplace(global.linkName(), entries_.size());
        Entry& entry = isNew ? entries_.emplace_back(Entry{global}) : entries_[known->second];
        if (!isNew) {
            checkPrecision(entry, global, stage.language);
            linker_.check(entry.variable.name.empty() == global.name.empty(), global.location,
                          "the block '{}' must have an instance name in every stage, or in none", global.linkName());
            mergeDeclaration(linker_, entry.variable, global);
        }
        entry.declaringStages |= stageBit(stage.stage);
        blocks += global.isBlock() ? static_cast<int32_t>(elementsOf(*global.type)) : 0;
        linker_.require(blocks <= linker_.limits.stageUniformBlocks, global.location,
                        "the {} shader has more than {} uniform blocks", stageName(stage.stage),
                        linker_.limits.stageUniformBlocks);
    }
}

void UniformTable::addBlock(Entry& entry) {
    const Variable& variable = entry.variable;
    const Type& block = variable.type->withoutArray();
    Reflection& reflection = linker_.reflection;
    const auto first = static_cast<uint32_t>(reflection.blocks.size());
    const uint32_t bytes = 4 * sizeOf(block, Layout::Std140);
    linker_.require(bytes <= static_cast<uint32_t>(linker_.limits.uniformBlockBytes), variable.location,
                    "the uniform block '{}' has {} bytes, and the limit is {}", block.name, bytes,
                    linker_.limits.uniformBlockBytes);

    const int32_t binding = variable.qualifiers.layout[LayoutId::Binding];
    for (uint32_t i = 0; i < elementsOf(*variable.type); ++i) {
        const std::string name = variable.type->isArray() ? text("{}[{}]", block.name, i) : std::string(block.name);
        reflection.blocks.push_back({name, bytes, binding < 0 ? 0 : binding + i, entry.declaringStages});
    }
    forEachLeaf(std::string(variable.name.empty() ? "" : block.name), block, Layout::Std140, [&](const Leaf& leaf) {
        reflection.uniforms.emplace_back(describe(leaf, 0, entry.declaringStages)).block = static_cast<int32_t>(first);
    });
    entry.address = {variable.type, Layout::Std140, first + 1};
}

void UniformTable::layOutBlocks() {
    std::unordered_set<std::string_view> memberNames;
    for (Entry& entry : entries_) {
        Variable& variable = entry.variable;
        variable.type = activeType(linker_.arena, variable);
        if (variable.usage.referenced || variable.initializer)
            linker_.enforce(kUniformBound, usedComponents_ += variable.type->components, variable.location);
        if (!variable.isBlock()) continue;
        addBlock(entry);
        for (const Field& member : variable.name.empty() ? variable.type->fields : std::span<const Field>()) {
            linker_.require(!indices_[0].contains(member.name) && memberNames.insert(member.name).second, {},
                            "the uniform '{}' is in the block '{}' in one shader, but not in another", member.name,
                            variable.type->name);
        }
    }
    linker_.require(linker_.reflection.blocks.size() <= static_cast<size_t>(linker_.limits.combinedUniformBlocks), {},
                    "the program has more than {} uniform blocks", linker_.limits.combinedUniformBlocks);
    checkLocations();
}

void UniformTable::checkLocations() {
    std::vector<const Variable*> owners;
    for (const Entry& entry : entries_) {
        const Variable& variable = entry.variable;
        if (!variable.qualifiers.layout.has(LayoutId::Location)) continue;
        size_t location = variable.qualifiers.layout[LayoutId::Location];
        forEachLeaf("", *variable.type, Layout::Tight, [&](const Leaf& leaf) {
            const size_t end = location + elementsOf(leaf.type);
            linker_.require(end <= static_cast<size_t>(linker_.limits.uniformLocations), {},
                            "the locations of '{}' lie beyond the last", variable.name);
            owners.resize(std::max(owners.size(), end));
            for (; location < end; owners[location++] = &variable) {
                if (!owners[location]) continue;
                linker_.fail({}, "the uniforms '{}' and '{}' share location {}", owners[location]->name, variable.name,
                             location);
            }
        });
    }
}

void UniformTable::place(Entry& entry, uint32_t index) {
    const Variable& variable = entry.variable;
    const Type& type = *variable.type;
    std::vector<uint32_t>& words = linker_.reflection.defaultBlock;
    const auto firstWord = static_cast<uint32_t>(words.size());
    if (variable.initializer)
        words.insert(words.end(), variable.initializer->words.begin(), variable.initializer->words.end());
    if (!type.withoutArray().isSampler()) words.resize(firstWord + type.components);
    if (variable.builtin) entry.usedWords.resize(type.components);
    if (type.contains(Type::kSamplers)) {
        entry.samplers.resize(type.components);
        forEachComponent(type, Layout::Tight, 0, [&](uint32_t word, const Type& leaf) {
            if (!leaf.isSampler()) return;
            linker_.require(samplerOwners_.size() < kMostSamplers, variable.location,
                            "the program has more than {} samplers", kMostSamplers);
            entry.samplers[word] = static_cast<uint8_t>(samplerOwners_.size());
            samplerOwners_.push_back(index);
        });
    }
    entry.address = {&type, Layout::Tight, kFirstStandIn + index, firstWord, entry.samplers};
}

UniformAddress UniformTable::locate(const Variable& uniform) {
    const uint32_t index = indices_[uniform.isBlock()].at(uniform.linkName());
    if (!entries_[index].address) place(entries_[index], index);
    return *entries_[index].address;
}

void UniformTable::resolve(Stage stage, ir::Function& code) {
    std::bitset<kMostSamplers> samplers;
    for (ir::Instruction& instruction : code.code) {
        if (instruction.op == ir::Op::Texture) {
            samplers.set(ir::samplerOf(instruction));
            entries_[samplerOwners_[ir::samplerOf(instruction)]].usingStages |= stageBit(stage);
        }
        if (instruction.op != ir::Op::Uniform || instruction.immediate < kFirstStandIn) continue;
        Entry& entry = entries_[std::exchange(instruction.immediate, 0) - kFirstStandIn];
        entry.usingStages |= stageBit(stage);
        const ir::Instruction& offset = code.code[instruction.operands[0]];
        if (offset.op != ir::Op::Constant) {
            entry.usedWords.clear();
        } else if (const uint32_t word = offset.immediate / 4 - entry.address->firstWord;
                   word < entry.usedWords.size()) {
            entry.usedWords[word] = true;
        }
    }
    const Limits& limits = linker_.limits;
    size_t components = 0;
    for (const Entry& entry : entries_) {
        const Type& type = *entry.variable.type;
        if ((entry.usingStages & stageBit(stage)) != 0 && !type.withoutArray().isSampler())
            components += type.components;
    }
    linker_.require(components <= static_cast<size_t>(limits.stageUniformComponents), {},
                    "the {} shader uses {} components of uniforms, and the limit is {}", stageName(stage), components,
                    limits.stageUniformComponents);
    linker_.require(samplers.count() <= static_cast<size_t>(limits.stageTextureUnits), {},
                    "the {} shader uses {} samplers, and the limit is {}", stageName(stage), samplers.count(),
                    limits.stageTextureUnits);
}

// Samplers and built-in state cost each draw something. Other uniforms stay, so that clients find what they look for.
bool UniformTable::isActive(const Entry& entry) {
    const Variable& variable = entry.variable;
    const bool isFree = !variable.builtin && !variable.type->contains(Type::kSamplers);
    return !variable.isBlock() && (isFree ? entry.address.has_value() : entry.usingStages != 0);
}

void UniformTable::reflectVariable(const Entry& entry) {
    const LayoutQualifiers& layout = entry.variable.qualifiers.layout;
    int32_t location = layout[LayoutId::Location];
    forEachLeaf(std::string(entry.variable.name), *entry.variable.type, Layout::Tight, [&](const Leaf& leaf) {
        const int32_t first = location;
        if (location >= 0) location += static_cast<int32_t>(elementsOf(leaf.type));
        if (!isActive(entry)) {
            return linker_.reflection.inactiveLocations.push_back(
                {static_cast<uint32_t>(first), elementsOf(leaf.type)});
        }
        if (!entry.usedWords.empty()) {
            const auto begin = entry.usedWords.begin() + leaf.offset, end = begin + leaf.type.components;
            if (std::find(begin, end, true) == end) return;
        }
        Uniform& uniform =
            linker_.reflection.uniforms.emplace_back(describe(leaf, entry.address->firstWord, entry.usingStages));
        uniform.location = first;
        uniform.binding = layout[LayoutId::Binding];
        if (uniform.type.isSampler()) uniform.sampler = entry.samplers[leaf.offset];
    });
}

void UniformTable::reflect() {
    for (const Entry& entry : entries_) {
        if (entry.variable.initializer) locate(entry.variable);
        if (isActive(entry) || entry.variable.qualifiers.layout.has(LayoutId::Location)) reflectVariable(entry);
    }
    linker_.reflection.samplerCount = static_cast<uint32_t>(samplerOwners_.size());
}

}  // namespace tessera::glsl
