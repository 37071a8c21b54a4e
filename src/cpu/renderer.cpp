#include "cpu/renderer.h"

#include <bit>

#include "support/float_mode.h"
#include "support/worker_pool.h"

namespace tessera::cpu {
namespace {

// Work is weighed in primitives.
constexpr uint32_t kChunkWeight = 768, kBatchOverhead = 8;
static_assert(kChunkWeight <= GeometryWorker::kMostPrimitives);

// Enough to keep every thread busy, and few enough for a round's records to stay in the last-level cache.
size_t chunksPerRound() { return std::max(96u, 12 * threadCount()); }

// A small framebuffer has too few tiles for many threads. Each band repeats some of its tile's work, though, and a
// round that is tiny altogether is not worth waking a thread for.
uint32_t bandsPerTile(size_t tiles, size_t chunks) {
    constexpr size_t kMostBands = 8, kWorthSharing = 4;
    if (tiles == 0 || threadCount() == 1 || std::max(tiles, chunks) < kWorthSharing) return 1;
    return static_cast<uint32_t>(std::bit_floor(std::clamp<size_t>(2 * threadCount() / tiles, 1, kMostBands)));
}

bool needsOrder(const Draw& draw) { return draw.capture != nullptr || draw.raster->state.lineStippled; }

}  // namespace

Renderer::Renderer() : seats_(threadCount()) {}

Renderer::Seat& Renderer::seat(unsigned index) {
    if (seats_[index] == nullptr) seats_[index] = std::make_unique<Seat>();
    return *seats_[index];
}

void Renderer::render(const pipeline::Framebuffer& framebuffer, std::span<const Draw* const> draws) {
    const FloatModeScope floatMode;
    discardRound();  // of a pass that ran out of memory
    framebuffer_ = &framebuffer;
    draws_ = draws;
    grid_.resize(framebuffer);
    for (uint32_t index = 0; index < draws.size(); ++index) plan(*draws[index], index);
    if (openWeight_ != 0) endChunk();
    runRound();
}

void Renderer::plan(const Draw& draw, uint32_t drawIndex) {
    const pipeline::Shader* geometry = draw.geometryShader();
    const uint32_t weight = geometry != nullptr ? std::max(geometry->source().maxOutputVertices / 2, 1u) : 1;
    for (uint32_t instance = 0; instance < draw.instances && !draw.isCancelled(); ++instance) {
        uint32_t firstId = 0;
        for (uint32_t start = 0, end = 0; start < draw.count; start = end + 1) {
            end = draw.restarts ? findRestart(draw.indices, draw.restartIndex, start, draw.count) : draw.count;
            const uint32_t count = primitiveCount(draw.topology, end - start);
            if (count == 0) continue;
            planStrip({&draw, drawIndex, instance, start, firstId, {draw.topology, end - start, 0, count}}, weight);
            firstId += primitiveId(draw.topology, count - 1) + 1;
        }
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
        batches_.push_back(batch);
        inOrder_ |= needsOrder(*batch.draw);
        openWeight_ += range.count * weight + kBatchOverhead;
        if (openWeight_ < kChunkWeight) continue;
        endChunk();
        if (chunkEnds_.size() == chunksPerRound()) runRound();
    }
}

void Renderer::endChunk() {
    chunkEnds_.push_back(batches_.size());
    openWeight_ = 0;
}

void Renderer::runRound() {
    if (chunkEnds_.empty()) return;
    while (chunks_.size() < chunkEnds_.size()) chunks_.push_back(std::make_unique<Chunk>());
    const auto runChunk = [&](size_t index, unsigned seatIndex) {
        GeometryWorker& worker = seat(seatIndex).geometry;
        Chunk& chunk = *chunks_[index];
        chunk.begin(grid_, static_cast<uint32_t>(index), seat(seatIndex).perBin);
        for (size_t batch = index == 0 ? 0 : chunkEnds_[index - 1]; batch < chunkEnds_[index]; ++batch)
            worker.process(batches_[batch], chunk);
        chunk.publish(grid_);
    };
    if (inOrder_)
        for (size_t index = 0; index < chunkEnds_.size(); ++index) runChunk(index, 0);
    else
        parallelFor(chunkEnds_.size(), runChunk);

    drawTiles();
    discardRound();
}

void Renderer::drawTiles() {
    grid_.listOccupiedTiles(tiles_);
    const uint32_t bands = bandsPerTile(tiles_.size(), chunkEnds_.size());
    if (bands > 1)
        parallelFor(tiles_.size(), [&](size_t index, unsigned seatIndex) {
            seat(seatIndex).tiles.prepareForBands(*framebuffer_, tiles_[index]);
        });
    parallelFor(tiles_.size() * bands, [&](size_t index, unsigned seatIndex) {
        const auto rows = static_cast<int32_t>(kTileSize / bands), bottom = static_cast<int32_t>(index % bands) * rows;
        seat(seatIndex).tiles.render(*framebuffer_, draws_, grid_, tiles_[index / bands], {bottom, bottom + rows - 1});
    });
}

void Renderer::discardRound() {
    for (size_t index = 0; index < std::min(chunkEnds_.size(), chunks_.size()); ++index)
        chunks_[index]->withdraw(grid_);
    batches_.clear();
    chunkEnds_.clear();
    openWeight_ = 0;
    inOrder_ = false;
}

}  // namespace tessera::cpu
