// A shape as the CPU device keeps it, until it is cut into a tile shape for each tile.
#pragma once

#include "devices/cpu/kernels/jobs.h"
#include "pipeline/geometry/shape.h"

namespace tessera::cpu {

struct Shape : pipeline::Shape {
    PrimitiveFacts facts;

    // The guard band keeps an edge function from changing by 2^30 across a tile, so clamping changes no sign.
    [[gnu::always_inline]] void cut(const Bounds& tile, TileShape& tileShape) const {
        constexpr int64_t kLimit = 1 << 30;
        unsigned fractions = 0;
#pragma GCC unroll 3
        for (unsigned i = 0; i < 3; ++i) {
            tileShape.perX[i] = edges[i].perX;
            tileShape.perY[i] = edges[i].perY;
            tileShape.origin[i] =
                static_cast<int32_t>(std::clamp(edges[i].atPixel(tile.left, tile.bottom), -kLimit, kLimit));
            fractions |= fractionOf(edges[i].origin) << pipeline::kSampleGridBits * i;
        }
        tileShape.facts = facts;
        tileShape.facts.fractions = static_cast<uint16_t>(fractions);
        const Bounds part = bounds & tile;
        tileShape.left = static_cast<uint8_t>(part.left - tile.left);
        tileShape.right = static_cast<uint8_t>(part.right - tile.left);
        tileShape.bottom = static_cast<uint8_t>(part.bottom - tile.bottom);
        tileShape.top = static_cast<uint8_t>(part.top - tile.bottom);
    }
};

}  // namespace tessera::cpu
