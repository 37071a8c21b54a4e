// The loop around a geometry shader: a thread for each input primitive, with room for the most that it may emit.
#include "devices/cuda/kernels/batches.h"

namespace tessera::cuda {

TESSERA_KERNEL run(const Round round, const Span batches, const uint32_t skippedWarps) {
    declareCallRegisters(round);
    const uint32_t warp = round.batches[batches.begin].firstGeometryWarp + skippedWarps + threadInGrid() / kWarpSize;
    const Batch& batch = findBatch(round, batches, &Batch::firstGeometryWarp, warp);
    const DrawRecord& draw = round.draws[batch.draw];
    const uint32_t count = batch.range.count * batch.instances, first = (warp - batch.firstGeometryWarp) * kWarpSize;
    if (first >= count) return;

    const uint32_t number = std::min(first + lane(), count - 1), slot = number * draw.maxOutputVertices;
    const NumberedPrimitive primitive = drawnPrimitive<true>(batch, draw, number);
    GeometryCall call = {{},
                         primitive.id,
                         first + lane() < count ? draw.maxOutputVertices : 0u,
                         batch.data + slot * draw.layout->stride(),
                         batch.headers + slot * uint32_t{sizeof(VertexHeader)},
                         batch.outcodes + slot * 4,
                         batch.stripLengths + slot * 4};
#pragma unroll
    for (unsigned i = 0; i < kMostCorners; ++i) call.inputs[i] = batch.inputs + primitive.corners[i] * draw.inputStride;

    auto* lengths = reinterpret_cast<uint32_t*>(round.vertices + call.stripLength);
    const uint32_t emitted = TESSERA_CALL(shadePrimitive, call, &draw.bindings, round.vertices);
    for (uint32_t i = emitted; i < call.room; ++i) lengths[i] = 0;
}

}  // namespace tessera::cuda
