// What marking has found in one band of a tile, for the draws whose early tests change nothing. Those are the tests
// that marking runs, so such a draw need not be rasterised, nor its varyings computed, a second time.
#pragma once

#include <span>
#include <vector>

#include "devices/cpu/draw.h"
#include "devices/cpu/kernels/jobs.h"
#include "support/arena.h"

namespace tessera::cpu {

class MarkedBlocks {
public:
    struct Run {
        const Draw* draw;
        std::span<CoveredBlock> blocks;
    };

    void clear();
    // Whether the draw's blocks are kept. None are once they have taken too much memory.
    bool keeps(const Draw& draw) const {
        return isComplete_ && draw.marks != nullptr && draw.program->linkage().testsLate;
    }

    // For the vertices of the blocks that are to be kept.
    Arena& arena() { return arena_; }
    // It copies the blocks, and those of their records that lie in `transient`.
    void keep(const Draw& draw, std::span<const CoveredBlock> blocks,
              std::span<const pipeline::PrimitiveRecord> transient);
    const std::vector<Run>& runs() const { return runs_; }

private:
    Arena arena_;
    std::vector<Run> runs_;
    bool isComplete_ = true;
};

}  // namespace tessera::cpu
