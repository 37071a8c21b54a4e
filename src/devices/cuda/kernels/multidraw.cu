// Writes out the batches and draws that the host has sent as multi-draw: a thread for each.
#include "devices/cuda/kernels/warp.h"

namespace tessera::cuda {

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
    for (StageBindings& stage : draw.bindings.stages) stage.constants += (multiDraw.firstCopy + step) * multiDraw.viewStride;
    job.batches[number] = batch;
    job.draws[number] = draw;
}

}  // namespace tessera::cuda
