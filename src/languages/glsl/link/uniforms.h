// What the stages of a program share with the client and with each other: uniforms, blocks, atomic counters,
// subroutine uniforms and shared variables.
#pragma once

#include <deque>
#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/function.h"
#include "languages/glsl/link/stage.h"
#include "languages/glsl/lower/storage.h"

namespace tessera::glsl {

class UniformTable {
public:
    explicit UniformTable(Linker& linker) : linker_(linker) {}

    // The steps, in order. Each but the second and the last is taken for every stage.
    void add(const LinkedStage& stage);
    void layOut();
    UniformAddress locate(const LinkedStage& stage, const Variable& global);
    // Notes which blocks the code refers to, before it is optimised.
    void noteBlocks(Stage stage, const ir::Function& code);
    // Notes what optimised code still uses, and gives its Uniform instructions their true blocks.
    void resolve(Stage stage, ir::Function& code);
    void reflect();

private:
    struct Entry {
        Variable variable;
        // Those whose main reaches it, and those whose optimised code reads it.
        uint8_t reachingStages = 0, usingStages = 0;
        std::optional<UniformAddress> address;
        std::vector<uint8_t> samplers;
        std::vector<bool> usedWords;  // of built-in state, so that only what is read needs to be kept up to date

        const Type& element() const { return variable.type->withoutArray(); }
    };

    // What each stage, and the program as a whole, may have only so many of.
    enum class Quota : uint8_t { UniformBlocks, StorageBlocks, Samplers, Images, Counters, CounterBuffers };
    static constexpr size_t kQuotaCount = static_cast<size_t>(Quota::CounterBuffers) + 1;

    // uniforms.cpp
    static Uniform describe(const Leaf& leaf, uint32_t firstWord, uint8_t stages);
    uint32_t merge(const LinkedStage& stage, const Variable& global);
    void checkEsQualifiers(const Entry& entry, const Variable& other, const Language& language);
    void charge(Quota quota, Stage stage, size_t count);
    void place(Entry& entry, uint32_t index);
    static bool isActive(const Entry& entry);
    void reflectVariable(const Entry& entry);
    void checkLocations();

    // memory.cpp
    void layOutBlocks(StorageClass storage);
    void addBlock(Entry& entry);
    void addBufferVariables(const Entry& entry, uint32_t block);
    void reflectStagesOfMembers(const Entry& entry);
    void placeShared(Entry& entry);
    void checkCounters();
    void placeCounter(Entry& entry);
    void chargeCounters(Stage stage);
    void reflectCounter(const Entry& entry);

    // subroutines.cpp
    void placeSubroutineUniforms(const LinkedStage& stage);

    Linker& linker_;
    std::deque<Entry> entries_;
    // Of variables, of uniform blocks and of storage blocks.
    std::array<std::unordered_map<std::string_view, uint32_t>, 3> indices_;
    std::array<std::vector<uint32_t>, pipeline::kStageCount> entriesOfGlobals_;
    std::vector<std::pair<uint32_t, bool>> textureOwners_;  // the entry, and whether the texture is an image
    std::array<size_t, kQuotaCount> totals_ = {};
    size_t usedComponents_ = 0;
};

}  // namespace tessera::glsl
