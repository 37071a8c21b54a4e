// The small kernels around a round.
#include "devices/cuda/kernels/tile.h"

namespace tessera::cuda {

// One launch takes less of the host's time than two copies and a fill, and waits for no copy engine.
TESSERA_KERNEL prepare(const PreparationJob job) {
    const uint32_t threads = blocksX() * kBlockSize;
#pragma unroll
    for (const PreparationJob::Copy& copy : job.copies) {
#pragma nounroll
        for (uint32_t i = threadInGrid(); i < copy.size; i += threads)
            static_cast<Quadword*>(copy.to)[i] = static_cast<const Quadword*>(copy.from)[i];
    }
#pragma nounroll
    for (uint32_t i = threadInGrid(); i < job.zeroSize; i += threads) static_cast<Quadword*>(job.zeros)[i] = Quadword{};
}

// One thread.
TESSERA_KERNEL signal(uint64_t* word, const uint64_t value) { tellHost(word, value); }

// Writes out the batches and draws that the host has sent as multi-draws: a thread for each.
TESSERA_KERNEL expand(const Round round, const MultiDrawJob job) {
    const uint32_t number = threadInGrid();
    if (number >= round.batchCount) return;
    const uint32_t index = lastAtOrBefore(job.multiDraws, {0, job.count}, &MultiDraw::firstBatch, number);
    const MultiDraw& multiDraw = job.multiDraws[index];
    const uint32_t step = number - multiDraw.firstBatch;

    Batch batch = job.firstBatches[index];
    DrawRecord draw = job.firstDraws[batch.draw];
    batch.draw = number;
    batch.firstSlot += step * multiDraw.slots;
    batch.firstVertexWarp += step * multiDraw.vertexWarps;
    batch.firstGeometryWarp += step * multiDraw.geometryWarps;
    const uint32_t bytes = step * multiDraw.vertexBytes;
    batch.inputs += bytes, batch.data += bytes, batch.headers += bytes, batch.outcodes += bytes;
    batch.stripLengths += bytes;
#pragma unroll
    for (StageBindings& stage : draw.bindings.stages)
        stage.constants += (multiDraw.firstCopy + step) * multiDraw.viewStride;
    job.batches[number] = batch;
    job.draws[number] = draw;
}

// A thread for each tile, and a whole warp to clear one.
TESSERA_KERNEL listTiles(const Round round, const TileListJob job) {
    const uint32_t number = threadInGrid();
    const bool isMarked = number < job.count && job.marks[number] != 0;
    if (!any(isMarked)) return;
    const int32_t left = number % job.columns << kTileWidthShift, bottom = number / job.columns << kTileHeightShift;
    if (isMarked) job.marks[number] = 0;

    const Bounds tile = {left, bottom, left + (1 << kTileWidthShift) - 1, bottom + (1 << kTileHeightShift) - 1};
    const bool isListed = isMarked && !(tile & job.area).empty();
    const uint32_t listed = ballot(isListed), corner = left | bottom << 16;
    uint32_t first = 0;
    if (lane() == 0) first = atomicAdd<uint32_t>(round.progress->listedTiles, __builtin_popcount(listed));
    first = fromLane(first, 0);
    if (isListed) job.tiles[first + __builtin_popcount(listed & lanesBefore())] = corner;

#pragma nounroll
    for (uint32_t rest = ballot(isMarked); rest != 0; rest &= rest - 1) {
        const uint32_t each = fromLane(corner, lowestBit(rest));
        clearTile(job.clear, each & 0xffff, each >> 16);
    }
}

}  // namespace tessera::cuda
