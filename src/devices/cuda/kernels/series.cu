// Writes out the batches and draws that the host has sent as series: a thread for each.
#include "devices/cuda/kernels/warp.h"

namespace tessera::cuda {

TESSERA_KERNEL expand(const Round round, const SeriesJob job) {
    const uint32_t number = threadInGrid();
    if (number >= round.batchCount) return;
    const uint32_t index = lastAtOrBefore(job.series, {0, job.count}, &Series::firstBatch, number);
    const Series& series = job.series[index];
    const uint32_t step = number - series.firstBatch;

    Batch batch = job.firstBatches[index];
    DrawRecord draw = job.firstDraws[batch.draw];
    batch.draw = number;
    batch.firstSlot += step * series.slots;
    batch.firstVertexWarp += step * series.vertexWarps;
    batch.firstGeometryWarp += step * series.geometryWarps;
    const uint32_t bytes = step * series.vertexBytes;
    batch.inputs += bytes, batch.data += bytes, batch.headers += bytes, batch.outcodes += bytes;
    batch.stripLengths += bytes;
#pragma unroll
    for (StageBindings& stage : draw.bindings.stages) stage.constants += (series.firstCopy + step) * series.viewStride;
    job.batches[number] = batch;
    job.draws[number] = draw;
}

}  // namespace tessera::cuda
