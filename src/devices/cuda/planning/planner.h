// Cuts the draws of a pass into batches, and those into rounds of bounded size.
#pragma once

#include "devices/cuda/kernels/jobs.h"
#include "devices/cuda/planning/draw.h"

namespace tessera::cuda {

// Successive batches that share a kernel, and so a launch.
struct Run {
    std::shared_ptr<ShaderKernel> kernel;
    Span span;              // of batches, or for pixels of slots
    uint32_t warps = 0;     // of a vertex or geometry shader
    pipeline::Bounds area;  // that pixels may lie in
    uint32_t onlyDraw = 0;  // as in PixelJob
};

struct RoundPlan {
    static constexpr uint32_t kMostBatches = 1 << 15;

    uint32_t batchCount = 0, slots = 0, vertexBytes = 0;
    std::array<uint32_t, 2> warps = {};  // by Phase
    std::array<std::vector<Run>, kPhaseCount> runs;
    std::vector<MultiDraw> multiDraws;  // one for each batch that the host writes
    bool counts = false, stippled = false;
    bool hasCopies = false;  // or else the multi-draw say nothing new

    const std::vector<Run>& runsOf(Phase phase) const { return runs[static_cast<size_t>(phase)]; }
};

// Writes the first batch of each multi-draw to `batches`, which has room for kMostBatches, and calls `run` for each
// round. Needs the engine's lock.
void planRounds(Engine& engine, std::span<const Draw> draws, uint32_t mostSlots, Batch* batches,
                FunctionRef<void(RoundPlan&&)> run);

}  // namespace tessera::cuda
