// The uniforms and uniform blocks of a program, across its stages.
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
    void layOutBlocks();
    UniformAddress locate(const Variable& uniform);
    // Notes what optimised code still uses, and gives its Uniform instructions their true blocks.
    void resolve(Stage stage, ir::Function& code);
    void reflect();

private:
    struct Entry {
        Variable variable;
        uint8_t declaringStages = 0, usingStages = 0;
        std::optional<UniformAddress> address;
        std::vector<uint8_t> samplers;
        std::vector<bool> usedWords;  // of built-in state, so that only what is read needs to be kept up to date
    };

    void checkPrecision(const Entry& entry, const Variable& other, const Language& language);
    void addBlock(Entry& entry);
    void place(Entry& entry, uint32_t index);
    static bool isActive(const Entry& entry);
    void reflectVariable(const Entry& entry);
    void checkLocations();

    Linker& linker_;
    std::deque<Entry> entries_;
    std::array<std::unordered_map<std::string_view, uint32_t>, 2> indices_;  // of variables, and of blocks
    std::vector<uint32_t> samplerOwners_;
    size_t usedComponents_ = 0;
};

}  // namespace tessera::glsl
