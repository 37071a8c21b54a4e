// The loop around a vertex shader: a thread for each vertex, and whole warps for each batch.
#include "devices/cuda/kernels/batches.h"

namespace tessera::cuda {

TESSERA_KERNEL run(const Round round, const Span batches, const uint32_t skippedWarps) {
    declareCallRegisters(round);
    const uint32_t warp = round.batches[batches.begin].firstVertexWarp + skippedWarps + threadInGrid() / kWarpSize;
    const Batch& batch = findBatch(round, batches, &Batch::firstVertexWarp, warp);
    const DrawRecord& draw = round.draws[batch.draw];
    const uint32_t count = batch.vertexCount * batch.instances, first = (warp - batch.firstVertexWarp) * kWarpSize;
    if (first >= count) return;

    const uint32_t slot = std::min(first + lane(), count - 1);
    const auto [instance, vertex] = splitInstance(batch, slot, batch.vertexCount);
    uint32_t number = batch.withFirst && vertex + 1 == batch.vertexCount ? 0 : batch.lowest + vertex;
    if (!batch.byIndex) {
        const uint32_t position = batch.start + number;
        number = draw.indices.bytes != 0 ? readIndex(draw.indices, position) : position;
    }
    const uint32_t data = draw.maxOutputVertices != 0 ? batch.inputs + slot * draw.inputStride
                                                      : batch.data + slot * draw.layout->stride();
    const VertexCall call = {draw.firstVertex + number,
                             batch.firstInstance + instance,
                             draw.baseInstance,
                             first + lane() < count,
                             data,
                             batch.headers + slot * uint32_t{sizeof(VertexHeader)},
                             batch.outcodes + slot * 4};
    TESSERA_CALL(shadeVertex, call, &draw.bindings, round.vertices);
}

}  // namespace tessera::cuda
