// Runs the draws of a pass, in rounds of bounded size: geometry in parallel chunks, then tiles in parallel.
#pragma once

#include "cpu/geometry/geometry_worker.h"
#include "cpu/tile_worker.h"

namespace tessera::cpu {

class Renderer {
public:
    Renderer();

    void render(const pipeline::Framebuffer& framebuffer, std::span<const Draw* const> draws);

private:
    struct Seat {
        GeometryWorker geometry;
        std::vector<uint32_t> perBin;
        TileWorker tiles;
    };

    void plan(const Draw& draw, uint32_t drawIndex);
    void planStrip(Batch batch, uint32_t weight);
    void endChunk();
    void runRound();
    void drawTiles();
    void discardRound();
    Seat& seat(unsigned index);

    const pipeline::Framebuffer* framebuffer_ = nullptr;
    std::span<const Draw* const> draws_;

    std::vector<Batch> batches_;
    std::vector<size_t> chunkEnds_;  // in batches_
    uint32_t openWeight_ = 0;        // of the batches after the last end
    bool inOrder_ = false;           // a batch needs what the one before it left

    Grid grid_;
    std::vector<std::unique_ptr<Chunk>> chunks_;
    std::vector<TilePosition> tiles_;
    std::vector<std::unique_ptr<Seat>> seats_;
};

}  // namespace tessera::cpu
