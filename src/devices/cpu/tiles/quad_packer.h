// Fills vectors with the covered quads of several blocks, so that small triangles leave few lanes idle.
#pragma once

#include <span>

#include "devices/cpu/kernels/jobs.h"

namespace tessera::cpu {

inline uint32_t countLiveQuads(uint64_t mask) {
    mask |= mask >> 32;
    mask |= mask >> 16;
    mask |= mask >> 2;
    mask |= mask >> 1;
    return (mask & 0x1111) * 0x1111 >> 12 & 0xf;
}

class QuadPacker {
public:
    explicit QuadPacker(unsigned lanes) : perVector_(lanes / 4) {}

    // A vector reads all its pixels before it writes any. Where that matters, quads that share a sample are kept apart.
    template <class Visit>
    void forEachPart(std::span<const CoveredBlock> blocks, bool separatesOverlaps, const Visit& visit) {
        for (size_t first = 0; first < blocks.size(); first += kMostBlocks)
            visit(pack(blocks.subspan(first, std::min(blocks.size() - first, kMostBlocks)), separatesOverlaps));
    }

private:
    // So few that the list stays in the first-level cache.
    static constexpr size_t kMostBlocks = 256;

    // The samples of one block of the tile that the latest vector to reach it has.
    struct Taken {
        uint64_t vector = 0, mask = 0;
    };

    std::span<const CoveredQuad> pack(std::span<const CoveredBlock> blocks, bool separatesOverlaps);
    template <unsigned PerVector, bool SeparatesOverlaps>
    size_t packAs(std::span<const CoveredBlock> blocks);

    unsigned perVector_;

    uint64_t vectorsBefore_ = 0;
    std::array<Taken, kMostBlocksInTile / 2> taken_;
    std::array<CoveredQuad, (2 * kMostBlocks + 2) * codegen::kMaxLanes / 4> quads_;
};

}  // namespace tessera::cpu
