// How one thread runs a work group that is wider than a vector, and has barriers.
//
// Every vector of the group must reach a barrier before any goes past it. So the shader is cut into pieces at its
// barriers, and wherever a region that holds one begins or ends, and each piece runs for all vectors in turn:
//
//     a; loop { b; barrier; c }      becomes      each vector { a }  loop { each vector { b }  each vector { c } }
//
// What one piece leaves for another is computed again if that is cheap, and is otherwise saved in memory.
#pragma once

#include <vector>

#include "ir/regions.h"

namespace tessera::cpu {

class GroupPlan {
public:
    explicit GroupPlan(const ir::Function& function);

    const ir::Regions& regions() const { return regions_; }
    // A barrier, or the If, Else, Block, Loop or End of a region that holds one. Pieces lie between these.
    bool isCut(ir::Value value) const { return notes_[value].isCut; }
    bool cutsRegions() const { return cutsRegions_; }

    // Whether the value, variable or array is in memory, and at which of an invocation's words.
    bool isSaved(ir::Value value) const { return notes_[value].word != kNotSaved; }
    uint32_t wordOf(ir::Value value) const { return notes_[value].word; }
    // Word 0 says where the invocation waits, if control flow has left it behind.
    uint64_t savedWords() const { return savedWords_; }

private:
    static constexpr uint32_t kNotSaved = 0;

    struct Note {
        bool isCut = false, isKept = false;
        uint32_t piece = 0, word = kNotSaved;
        uint32_t cost = 0;  // of computing it again
    };

    void findCuts(const ir::Function& function);
    void keep(const ir::Function& function, ir::Value value);

    ir::Regions regions_;
    std::vector<Note> notes_;
    bool cutsRegions_ = false;
    uint64_t savedWords_ = 1;
};

}  // namespace tessera::cpu
