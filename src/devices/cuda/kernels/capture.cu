// Counting primitives, and transform feedback. A geometry shader leaves some slots empty, so a primitive's position in
// the buffers is the number of primitives before it. Three kernels find that: count each chunk of 32 slots, take the
// prefix sum of the counts, and scatter the vertices.
#include "devices/cuda/kernels/batches.h"

namespace tessera::cuda {

TESSERA_KERNEL countPrimitives(const Round round) {
    const uint32_t slot = threadInGrid();
    const SlotContents contents(round, std::min(slot, round.slots - 1));
    const bool exists = slot < round.slots && contents.exists;
    if (exists && contents.draw.primitivesGenerated != nullptr)
        atomicAdd(*contents.draw.primitivesGenerated, uint64_t{1});
    const uint32_t count = __builtin_popcount(ballot(exists));
    if (lane() == 0 && slot < round.slots) round.tallies[slot / kWarpSize] = count;
}

// One warp. A round that captures has one draw.
TESSERA_KERNEL placeCaptured(const Round round, const CaptureJob* job) {
    const uint32_t chunks = divideUp(round.slots, kWarpSize);
    uint32_t total = 0;
    for (uint32_t chunk = lane(); chunk - lane() < chunks; chunk += kWarpSize) {
        const uint32_t count = chunk < chunks ? round.tallies[chunk] : 0;
        uint32_t sum = count;
        for (uint32_t distance = 1; distance < kWarpSize; distance *= 2) {
            const uint32_t earlier = fromLane(sum, lane() - distance);
            if (lane() >= distance) sum += earlier;
        }
        if (chunk < chunks) round.tallies[chunk] = total + sum - count;
        total += fromLane(sum, kWarpSize - 1);
    }
    if (lane() != 0) return;
    const uint64_t start = *job->start = *job->vertices, corners = static_cast<uint64_t>(round.draws[0].kind) + 1;
    const uint64_t captured = std::min<uint64_t>(total, job->output.primitivesThatFit(start, corners));
    *job->vertices = start + captured * corners;
    if (job->primitives != nullptr) *job->primitives += captured;
}

TESSERA_KERNEL capture(const Round round, const CaptureJob* job) {
    const uint32_t slot = threadInGrid();
    const SlotContents contents(round, std::min(slot, round.slots - 1));
    const bool exists = slot < round.slots && contents.exists;
    const uint32_t before = __builtin_popcount(ballot(exists) & ((1u << lane()) - 1));
    if (!exists) return;
    const uint64_t first = *job->start + uint64_t{round.tallies[slot / kWarpSize] + before} * contents.corners();
    if (first >= *job->vertices) return;

    const VertexLayout& layout = *contents.draw.layout;
#pragma unroll
    for (uint32_t corner = 0; corner < 3; ++corner) {
        const std::byte* vertex =
            round.vertices + contents.batch.data + contents.primitive.corners[corner] * layout.stride();
        if (corner < contents.corners()) job->output.write(first + corner, layout, vertex);
    }
}

}  // namespace tessera::cuda
