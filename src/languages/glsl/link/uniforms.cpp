// A uniform gets its words and textures when lowering first reaches it, and only what the optimiser leaves counts
// against the limits. Until then its reads name it in the place of a block, so that even one with a computed offset
// tells whose it is.
#include "languages/glsl/link/uniforms.h"

#include <algorithm>
#include <bitset>
#include <utility>

#include "ir/shader_ops.h"
#include "languages/glsl/link/instructions.h"

namespace tessera::glsl {
namespace {

constexpr uint32_t kFirstStandIn = pipeline::kMaxConstantBlocks;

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

// Whether it lies in the default block, or is a texture, and so is what glUniform sets.
bool isPlainUniform(const Variable& variable) {
    return variable.qualifiers.storage == StorageClass::Uniform && !variable.isBlock() &&
           !variable.type->contains(Type::kCounters | Type::kSubroutines);
}

}  // namespace

Uniform UniformTable::describe(const Leaf& leaf, uint32_t firstWord, uint8_t stages) {
    const Type& element = leaf.type.withoutArray();
    Uniform uniform = {leaf.resource()};
    uniform.offset = 4 * (firstWord + leaf.offset);
    uniform.arrayStride = leaf.type.isArray() ? 4 * partStride(leaf.type, leaf.layout) : 0;
    uniform.rowMajor = element.isMatrix() && isRowMajor(leaf.layout);
    if (element.isMatrix())
        uniform.matrixStride = 4 * (uniform.rowMajor ? rowStride : partStride)(element, leaf.layout);
    uniform.stages = stages;
    return uniform;
}

void UniformTable::charge(Quota quota, Stage stage, size_t count) {
    struct Row {
        int32_t Limits::*ofStage, Limits::*ofProgram;
        std::string_view what;
    };
    static constexpr Row kRows[kQuotaCount] = {
        {&Limits::stageUniformBlocks, &Limits::combinedUniformBlocks, "uniform blocks"},
        {&Limits::stageStorageBlocks, &Limits::combinedStorageBlocks, "storage blocks"},
        {&Limits::stageTextureUnits, &Limits::combinedTextureUnits, "samplers"},
        {&Limits::stageImageUniforms, &Limits::combinedImageUniforms, "images"},
        {&Limits::stageCounters, &Limits::combinedCounters, "atomic counters"},
        {&Limits::stageCounterBuffers, &Limits::combinedCounterBuffers, "atomic counter buffers"},
    };
    const Row& row = kRows[static_cast<size_t>(quota)];
    const int32_t ofStage = linker_.limits.*row.ofStage, ofProgram = linker_.limits.*row.ofProgram;
    linker_.require(std::cmp_less_equal(count, ofStage), {}, "the {} shader uses {} {}, and the limit is {}",
                    stageName(stage), count, row.what, ofStage);
    linker_.require(std::cmp_less_equal(totals_[static_cast<size_t>(quota)] += count, ofProgram), {},
                    "the program uses more than {} {}", ofProgram, row.what);
}

void UniformTable::checkEsQualifiers(const Entry& entry, const Variable& other, const Language& language) {
    const Variable& first = entry.variable;
    if (first.isBlock()) {
        // The layout of its members does not depend on their precision. Khronos's suite wants even vectors ordered
        // alike.
        linker_.check(
            !language.has({.es = 310}) || std::ranges::equal(entry.element().fields, other.type->withoutArray().fields,
                                                             {}, &Field::rowMajor, &Field::rowMajor),
            other.location, "the stages disagree on the members of '{}', or on their order of matrices",
            first.linkName());
        return;
    }
    // Programs for ES 2.0 count on a uniform that one stage ignores being free to differ.
    if (!language.es || (language.version == 100 && !(first.usage.referenced && other.usage.referenced))) return;
    linker_.check(first.qualifiers.precision == other.qualifiers.precision && samePrecisions(*first.type, *other.type),
                  other.location, "the stages give the uniform '{}' different precisions", first.linkName());
}

uint32_t UniformTable::merge(const LinkedStage& stage, const Variable& global) {
    const auto next = static_cast<uint32_t>(entries_.size());
    const StorageClass storage = global.qualifiers.storage;
    const bool isOwn = storage == StorageClass::Shared || global.type->contains(Type::kSubroutines);
    auto& indices = indices_[storage == StorageClass::Buffer ? 2 : global.isBlock() ? 1 : 0];
    const uint32_t index = isOwn ? next : indices.emplace(global.linkName(), next).first->second;
    Entry& entry = index == next ? entries_.emplace_back(Entry{global}) : entries_[index];
    if (index != next) {
        checkEsQualifiers(entry, global, stage.language);
        linker_.check(entry.variable.name.empty() == global.name.empty(), global.location,
                      "the block '{}' must have an instance name in every stage, or in none", global.linkName());
        mergeDeclaration(linker_, entry.variable, global);
    }
    return index;
}

void UniformTable::add(const LinkedStage& stage) {
    std::vector<uint32_t>& indices = entriesOfGlobals_[pipeline::indexOf(stage.stage)];
    indices.resize(stage.globals.size());
    size_t uniformBlocks = 0, storageBlocks = 0;
    for (const Variable& global : stage.globals) {
        const bool isBuffer = global.isInterface(StorageClass::Buffer);
        const bool isShared = global.isInterface(StorageClass::Shared);
        if (!global.isInterface(StorageClass::Uniform) && !isBuffer && !isShared) continue;
        Entry& entry = entries_[indices[stage.indexOf(global)] = merge(stage, global)];
        if (isShared) placeShared(entry);
        if (!global.isBlock()) continue;
        (isBuffer ? storageBlocks : uniformBlocks) += withImpliedLengths(linker_.arena, global.type)->elementCount();
    }
    charge(Quota::UniformBlocks, stage.stage, uniformBlocks);
    charge(Quota::StorageBlocks, stage.stage, storageBlocks);
    placeSubroutineUniforms(stage);
}

void UniformTable::layOut() {
    for (Entry& entry : entries_) {
        Variable& variable = entry.variable;
        if (entry.address) continue;
        for (const Field& member :
             variable.isInterface(StorageClass::Buffer) ? entry.element().fields : std::span<const Field>()) {
            const Type& type = *member.type;
            linker_.require(!type.isUnsized() || type.runtimeSized || *type.usedLength != 0, variable.location,
                            "'{}' is not the last member of its block, and no subscript implies its size", member.name);
        }
        variable.type = activeType(linker_.arena, variable);
        if (variable.isInterface(StorageClass::Uniform) && (variable.usage.referenced || variable.initializer))
            linker_.enforce(kUniformBound, usedComponents_ += variable.type->components, variable.location);
    }
    layOutBlocks(StorageClass::Uniform);
    layOutBlocks(StorageClass::Buffer);
    checkCounters();
    checkLocations();
}

void UniformTable::checkLocations() {
    std::vector<const Variable*> owners;
    for (const Entry& entry : entries_) {
        const Variable& variable = entry.variable;
        if (!variable.qualifiers.layout.has(LayoutId::Location) || !isPlainUniform(variable)) continue;
        size_t location = variable.qualifiers.layout[LayoutId::Location];
        forEachLeaf("", *variable.type, Layout::Tight, [&](const Leaf& leaf) {
            const size_t end = location + leaf.type.elementCount();
            linker_.require(std::cmp_less_equal(end, linker_.limits.uniformLocations), {},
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
    if (type.contains(Type::kCounters)) return placeCounter(entry);
    std::vector<uint32_t>& words = linker_.reflection.defaultBlock;
    const auto firstWord = static_cast<uint32_t>(words.size());
    if (variable.initializer)
        words.insert(words.end(), variable.initializer->words.begin(), variable.initializer->words.end());
    if (!entry.element().isTexture()) words.resize(firstWord + type.components);
    if (variable.builtin) entry.usedWords.resize(type.components);
    if (type.contains(Type::kSamplers | Type::kImages)) {
        entry.samplers.resize(type.components);
        forEachComponent(type, Layout::Tight, 0, [&](uint32_t word, const Type& leaf) {
            if (!leaf.isTexture()) return;
            linker_.require(textureOwners_.size() < pipeline::kMaxTextures, variable.location,
                            "the program has more than {} samplers and images", pipeline::kMaxTextures);
            entry.samplers[word] = static_cast<uint8_t>(textureOwners_.size());
            textureOwners_.emplace_back(index, leaf.isImage());
        });
    }
    entry.address = {&type, Layout::Tight, kFirstStandIn + index, firstWord, entry.samplers};
}

UniformAddress UniformTable::locate(const LinkedStage& stage, const Variable& global) {
    const uint32_t index = entriesOfGlobals_[pipeline::indexOf(stage.stage)][stage.indexOf(global)];
    Entry& entry = entries_[index];
    if (!entry.address) place(entry, index);
    entry.reachingStages |= stageBit(stage.stage);
    return *entry.address;
}

void UniformTable::resolve(Stage stage, ir::Function& code) {
    std::bitset<pipeline::kMaxTextures> samplers, images;
    for (ir::Instruction& instruction : code.code) {
        if (usesTexture(instruction.op)) {
            const auto [owner, isImage] = textureOwners_[ir::samplerOf(instruction)];
            (isImage ? images : samplers).set(ir::samplerOf(instruction));
            entries_[owner].usingStages |= stageBit(stage);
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
    size_t components = 0;
    for (const Entry& entry : entries_) {
        if ((entry.usingStages & stageBit(stage)) != 0 && isPlainUniform(entry.variable) &&
            !entry.element().isTexture())
            components += entry.variable.type->components;
    }
    linker_.require(std::cmp_less_equal(components, linker_.limits.stageUniformComponents), {},
                    "the {} shader uses {} components of uniforms, and the limit is {}", stageName(stage), components,
                    linker_.limits.stageUniformComponents);
    charge(Quota::Samplers, stage, samplers.count());
    charge(Quota::Images, stage, images.count());
    chargeCounters(stage);
}

// Textures and built-in state cost each draw something. Other uniforms stay, so that clients find what they look for.
bool UniformTable::isActive(const Entry& entry) {
    const Variable& variable = entry.variable;
    const bool isFree = !variable.builtin && !variable.type->contains(Type::kSamplers | Type::kImages);
    return isFree ? entry.address.has_value() : entry.usingStages != 0;
}

void UniformTable::reflectVariable(const Entry& entry) {
    const LayoutQualifiers& layout = entry.variable.qualifiers.layout;
    int32_t location = layout[LayoutId::Location];
    forEachLeaf(std::string(entry.variable.name), *entry.variable.type, Layout::Tight, [&](const Leaf& leaf) {
        const int32_t first = location;
        if (location >= 0) location += static_cast<int32_t>(leaf.type.elementCount());
        if (!isActive(entry)) {
            return linker_.reflection.inactiveLocations.push_back(
                {static_cast<uint32_t>(first), leaf.type.elementCount()});
        }
        if (!entry.usedWords.empty()) {
            const auto begin = entry.usedWords.begin() + leaf.offset, end = begin + leaf.type.components;
            if (std::find(begin, end, true) == end) return;
        }
        Uniform& uniform =
            linker_.reflection.uniforms.emplace_back(describe(leaf, entry.address->firstWord, entry.usingStages));
        uniform.location = first;
        if (!uniform.type.hasTexture()) return;
        uniform.sampler = entry.samplers[leaf.offset];
        if (layout.has(LayoutId::Binding))
            uniform.binding = layout[LayoutId::Binding] + static_cast<int32_t>(leaf.offset);
    });
}

void UniformTable::reflect() {
    for (uint32_t index = 0; Entry & entry : entries_) {
        if (entry.variable.initializer && !entry.address) place(entry, index);
        ++index;
        if (entry.variable.isBlock()) reflectStagesOfMembers(entry);
        if (entry.element().isCounter() && entry.address) reflectCounter(entry);
        if (!isPlainUniform(entry.variable)) continue;
        if (isActive(entry) || entry.variable.qualifiers.layout.has(LayoutId::Location)) reflectVariable(entry);
    }
    Reflection& reflection = linker_.reflection;
    reflection.samplerCount = static_cast<uint32_t>(textureOwners_.size());

    // Programs that choose no location may have more than a client could choose from.
    size_t locations = 0;
    bool choosesLocations = !reflection.inactiveLocations.empty();
    for (const LocationRange& range : reflection.inactiveLocations) locations += range.count;
    for (const Uniform& uniform : reflection.uniforms) {
        if (uniform.hasLocation()) locations += uniform.elements();
        choosesLocations |= uniform.location >= 0;
    }
    linker_.require(!choosesLocations || std::cmp_less_equal(locations, linker_.limits.uniformLocations), {},
                    "the uniforms need {} locations, and the limit is {}", locations, linker_.limits.uniformLocations);
}

}  // namespace tessera::glsl
