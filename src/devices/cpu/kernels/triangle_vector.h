// A small triangle in each lane, as the kernels that cull and draw them read it from a TriangleBatch.
#pragma once

#include "devices/cpu/kernels/jobs.h"

namespace tessera::cpu {

struct TriangleVector {
    struct Corner {
        ir::Int slot, x, y;
        ir::Float depth, inverseW;
    };

    TriangleVector(ir::Pointer batch, ir::Int numbers, bool perSample);

    // Below this many pixels, the area does not wrap and edge functions are exact in a float.
    static constexpr int32_t kExactPixels = 1 << 15;
    // Whether it needs no clipping, and its bounds with a margin of blocks have fewer pixels than that.
    ir::Bool isWithin(int32_t pixels) const;

    std::array<Corner, 3> corners;
    ir::Int provoking;
    ir::Int area;                      // twice that, and positive if counterclockwise
    ir::Int left, bottom, right, top;  // the pixels that may have a covered sample
};

inline ir::Bool batchFlag(ir::Pointer batch, size_t member) { return load(batch, given(member, 1)) != 0; }

}  // namespace tessera::cpu
