// A small triangle in each lane, as the kernels that cull and draw them read it from a TriangleBatch.
#pragma once

#include "cpu/kernels/jobs.h"

namespace tessera::cpu {

struct TriangleVector {
    struct Corner {
        ir::Int slot, x, y;
        ir::Float depth, inverseW;
    };

    TriangleVector(ir::Pointer batch, ir::Int numbers, bool perSample);

    // Its bounds, with a margin of blocks, have so few pixels that edge functions within them are exact in a float.
    ir::Bool isSmall() const;

    std::array<Corner, 3> corners;
    ir::Int provoking;
    ir::Int area;                      // twice that, and positive if counterclockwise. It wraps unless it is small
    ir::Int left, bottom, right, top;  // the pixels that may have a covered sample
};

inline ir::Bool batchFlag(ir::Pointer batch, size_t member) { return load(batch, given(member, 1)) != 0; }

}  // namespace tessera::cpu
