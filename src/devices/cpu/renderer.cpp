#include "devices/cpu/renderer.h"

#include <bit>
#include <utility>

#include "devices/cpu/demand/awaited_images.h"
#include "support/tasks/scratch.h"

namespace tessera::cpu {
namespace {

// Work is weighed in primitives.
constexpr uint32_t kChunkWeight = 768, kBatchOverhead = 8;
constexpr size_t kTilesThatOutgrowCaches = 1024;
static_assert(kChunkWeight <= GeometryWorker::kMostPrimitives);

// Enough to keep every thread busy, and few enough for a round's records to stay in the last-level cache.
size_t chunksPerRound() { return std::max(96u, 12 * activeThreadCount()); }

// A small framebuffer has too few tiles for many threads. Each band repeats some of its tile's work, though.
uint32_t bandsPerTile(size_t tiles) {
    constexpr size_t kMostBands = 8;
    const size_t threads = activeThreadCount();
    if (tiles == 0 || threads == 1) return 1;
    return static_cast<uint32_t>(std::bit_floor(std::clamp<size_t>(2 * threads / tiles, 1, kMostBands)));
}

bool needsOrder(const Draw& draw) { return draw.capture != nullptr || draw.raster->state.lineStippled; }

struct GeometryScratch {
    GeometryWorker worker;
    std::vector<uint32_t> perBin;
};

}  // namespace

void Renderer::render(const pipeline::Framebuffer& framebuffer, std::span<const Draw* const> draws,
                      AwaitedImages* awaited) {
    for (Round& round : rounds_) round.clear();  // the last pass may have run out of memory
    framebuffer_ = &framebuffer;
    draws_ = draws;
    awaited_ = awaited;
    planned_ = rounds_.data();
    binned_ = nullptr;
    openWeight_ = 0;
    for (uint32_t index = 0; index < draws.size(); ++index) plan(*draws[index], index);
    if (openWeight_ != 0) endChunk();
    endRound();
    if (binned_ != nullptr) drawTiles(*binned_, {0, [](size_t) {}});
}

void Renderer::plan(const Draw& draw, uint32_t drawIndex) {
    const pipeline::Shader* geometry = draw.geometryShader();
    const uint32_t weight = geometry != nullptr ? std::max(geometry->source().layout.maxOutputVertices / 2u, 1u) : 1;
    for (uint32_t instance = 0; instance < draw.instances && !draw.isCancelled(); ++instance) {
        if (draw.mesh == nullptr) {
            forEachStrip(draw, [&](const Strip& strip) {
                const PrimitiveRange all = {draw.topology, strip.length, 0, strip.count};
                planStrip({&draw, drawIndex, instance, strip.start, strip.firstId, all}, weight);
            });
            continue;
        }
        forEachVisibleGroup(draw, instance, [&](const ClusterSet& clusters, const GroupBounds&) {
            add({.draw = &draw, .drawIndex = drawIndex, .clusters = clusters}, clusters.triangles() / 2);
        });
    }
}

// Cuts the strip into batches that fill chunks.
void Renderer::planStrip(Batch batch, uint32_t weight) {
    constexpr uint32_t kSmallestCut = 64;
    const uint32_t total = batch.range.count;
    for (PrimitiveRange& range = batch.range; range.first < total && !batch.draw->isCancelled();
         range.first += range.count) {
        const uint32_t room =
            std::max((kChunkWeight - openWeight_) / weight, weight > 1 ? codegen::kMaxLanes : kSmallestCut);
        range.count = std::min(total - range.first, room);
        add(batch, range.count * weight);
    }
}

void Renderer::add(const Batch& batch, uint32_t weight) {
    planned_->batches.push_back(batch);
    planned_->inOrder |= needsOrder(*batch.draw);
    planned_->marks |= batch.draw->marks != nullptr;
    openWeight_ += weight + kBatchOverhead;
    if (openWeight_ < kChunkWeight) return;
    endChunk();
    if (planned_->chunkEnds.size() >= chunksPerRound()) endRound();
}

void Renderer::endChunk() {
    planned_->chunkEnds.push_back(planned_->batches.size());
    openWeight_ = 0;
}

void Renderer::endRound() {
    Round& round = *planned_;
    const size_t chunks = round.chunkEnds.size();
    if (chunks == 0) return;
    round.grid.resize(*framebuffer_);
    while (round.chunks.size() < chunks) round.chunks.push_back(std::make_unique<Chunk>());

    // What must be in order also stays on this thread, whose worker carries the line stipple from chunk to chunk.
    const auto bin = [&](size_t index) { binChunk(round, index); };
    const Loop geometry = {round.inOrder ? 0 : chunks, bin};
    if (binned_ != nullptr)
        drawTiles(*std::exchange(binned_, nullptr), geometry);
    else
        parallelFor(geometry.count, bin);
    for (size_t index = geometry.count; index < chunks; ++index) bin(index);

    // One thread has nothing to overlap, and a single round stays warmer in its cache.
    if (activeThreadCount() == 1) return drawTiles(round, {0, bin});
    binned_ = &round;
    planned_ = &rounds_[planned_ == rounds_.data() ? 1 : 0];
}

void Renderer::binChunk(Round& round, size_t index) const {
    GeometryScratch& scratch = threadScratch<GeometryScratch>();
    Chunk& chunk = *round.chunks[index];
    chunk.begin(round.grid, static_cast<uint32_t>(index), scratch.perBin);
    try {
        for (size_t batch = index == 0 ? 0 : round.chunkEnds[index - 1]; batch < round.chunkEnds[index]; ++batch)
            scratch.worker.process(round.batches[batch], chunk);
        chunk.publish(round.grid);
    } catch (...) {
        scratch.perBin.clear();  // the thread's next chunk needs zeros, whichever context it is for
        throw;
    }
}

void Renderer::drawTiles(Round& round, const Loop& meanwhile) {
    const std::vector<TilePosition>& tiles = round.tiles;
    round.grid.listOccupiedTiles(round.tiles);
    const bool isShared = meanwhile.count != 0 || round.isWorthSharing();
    const uint32_t bands = isShared ? bandsPerTile(tiles.size()) : 1;
    const uint32_t groups = std::max(framebuffer_->samples / pipeline::kGroupSamples, 1u), parts = bands * groups;
    if (parts > 1)
        parallelFor(tiles.size(),
                    [&](size_t index) { threadScratch<TileWorker>().prepareForBands(*framebuffer_, tiles[index]); });
    const size_t tasks = tiles.size() * parts;
    const bool marks = round.marks && awaited_->areIncomplete();
    if (marks && marked_.size() < tasks) marked_.resize(tasks);
    const auto taskAt = [&](size_t index) -> TileTask {
        const auto rows = static_cast<int32_t>(kTileSize / bands), bottom = static_cast<int32_t>(index % bands) * rows;
        return {*framebuffer_,
                draws_,
                round.grid,
                tiles[index / parts],
                {bottom, bottom + rows - 1},
                static_cast<uint32_t>(index / bands % groups) * pipeline::kGroupSamples,
                tiles.size() >= kTilesThatOutgrowCaches,
                marks ? &marked_[index] : nullptr};
    };
    const auto draw = [&](size_t index) { threadScratch<TileWorker>().render(taskAt(index)); };
    if (marks) {
        parallelFor(tasks, [&](size_t index) { threadScratch<TileWorker>().mark(taskAt(index)); });
        awaited_->drawMarked();
    }
    if (isShared) parallelFor({tasks, draw}, meanwhile);
    for (size_t index = 0; index < tasks && !isShared; ++index) draw(index);
    round.clear();
}

// Waking a thread takes as long as some tens of thousands of operations. A shader's loop may take any time.
bool Renderer::Round::isWorthSharing() const {
    constexpr size_t kFewestOperations = 200'000, kPerTile = 2000, kIterations = 100;
    size_t pixels = 0, work = 0;
    for (size_t index = 0; index < chunkEnds.size(); ++index) pixels += chunks[index]->pixels();
    for (const Batch& batch : batches) {
        const Program& program = *batch.draw->program;
        work = std::max(work, program.shadingWork() * (program.shadingLoops() ? kIterations : 1));
    }
    return pixels / codegen::hostTarget().lanes() * work + kPerTile * tiles.size() >= kFewestOperations;
}

void Renderer::Round::clear() {
    for (size_t index = 0; index < std::min(chunkEnds.size(), chunks.size()); ++index) chunks[index]->withdraw(grid);
    batches.clear();
    chunkEnds.clear();
    inOrder = marks = false;
}

}  // namespace tessera::cpu
