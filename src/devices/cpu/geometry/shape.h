// A shape as the CPU device keeps it, until it is cut into a piece for each tile.
#pragma once

#include "devices/cpu/kernels/jobs.h"
#include "pipeline/geometry/shape.h"

namespace tessera::cpu {

struct Shape : pipeline::Shape {
    PrimitiveFacts facts;

    // The guard band keeps an edge function from changing by 2^30 across a tile, so clamping changes no sign.
    [[gnu::always_inline]] void cut(const Bounds& tile, Piece& piece) const {
        constexpr int64_t kLimit = 1 << 30;
        unsigned eighths = 0;
#pragma GCC unroll 3
        for (unsigned i = 0; i < 3; ++i) {
            piece.perX[i] = edges[i].perX;
            piece.perY[i] = edges[i].perY;
            piece.origin[i] =
                static_cast<int32_t>(std::clamp(edges[i].atPixel(tile.left, tile.bottom), -kLimit, kLimit));
            eighths |= (edges[i].origin >> (pipeline::kSubpixelBits - 3) & 7) << 3 * i;
        }
        piece.facts = facts;
        piece.facts.eighths = static_cast<uint16_t>(eighths);
        const Bounds part = bounds & tile;
        piece.left = static_cast<uint8_t>(part.left - tile.left);
        piece.right = static_cast<uint8_t>(part.right - tile.left);
        piece.bottom = static_cast<uint8_t>(part.bottom - tile.bottom);
        piece.top = static_cast<uint8_t>(part.top - tile.bottom);
    }
};

}  // namespace tessera::cpu
