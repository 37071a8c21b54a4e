// Runs the draws of a pass: a sort-middle renderer, in rounds of bounded size.
//
// Draws are cut into batches of primitives, and those are packed into chunks of equal work. A round is some dozens of
// chunks, and has two parallel loops. Geometry shades each chunk's vertices and sorts its primitives into the bins of
// the tiles that they touch. Then each tile draws its bins, in the order of the chunks.
//
//     round 0   [geometry] [tiles   ]
//     round 1              [geometry] [tiles   ]
//     round 2                         [geometry] [tiles]
//
// A round's tiles need its geometry and the tiles of the round before, and geometry needs nothing. So two rounds are
// alive at once, and a thread that finds no tile left goes on to the next round's chunks.
#pragma once

#include <array>

#include "devices/cpu/geometry/geometry_worker.h"
#include "devices/cpu/tiles/tile_worker.h"
#include "support/tasks/scheduler.h"

namespace tessera::cpu {

class AwaitedImages;

class Renderer {
public:
    static Recycler<Renderer, 32>::Loan borrow() { return Recycler<Renderer, 32>::borrow(); }

    // With `awaited`, a round's tiles are visited twice: first to mark what they will look up in those images.
    void render(const pipeline::Framebuffer& framebuffer, std::span<const Draw* const> draws,
                AwaitedImages* awaited = nullptr);

private:
    struct Round {
        bool isWorthSharing() const;
        void clear();

        std::vector<Batch> batches;
        std::vector<size_t> chunkEnds;  // in `batches`
        bool inOrder = false;           // a batch needs what the one before it left
        bool marks = false;             // a batch samples an awaited image
        Grid grid;
        std::vector<std::unique_ptr<Chunk>> chunks;  // it never shrinks
        std::vector<TilePosition> tiles;             // that have anything in their bins
    };

    void plan(const Draw& draw, uint32_t drawIndex);
    void planStrip(Batch batch, uint32_t weight);
    void add(const Batch& batch, uint32_t weight);
    void endChunk();
    void endRound();
    void binChunk(Round& round, size_t index) const;
    void drawTiles(Round& round, const Loop& meanwhile);

    const pipeline::Framebuffer* framebuffer_ = nullptr;
    std::span<const Draw* const> draws_;
    AwaitedImages* awaited_ = nullptr;
    std::vector<MarkedBlocks> marked_;  // for each band of a tile

    std::array<Round, 2> rounds_;
    Round* planned_ = nullptr;  // which takes the batches
    Round* binned_ = nullptr;   // whose tiles are still to be drawn, if any
    uint32_t openWeight_ = 0;   // of the batches after the last chunk's end
};

}  // namespace tessera::cpu
