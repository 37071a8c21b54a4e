// Cuts the draws of a pass into batches, and those into rounds of bounded size.
#pragma once

#include "devices/cuda/kernels/jobs.h"
#include "devices/cuda/planning/draw.h"

namespace tessera::cuda {

// Successive batches that share a kernel, and so a launch.
struct Run {
    const ShaderKernel* kernel;
    const Draw* draw;       // the first
    Span span;              // of batches, or for pixels of slots
    uint32_t warps = 0;     // of a vertex or geometry shader
    pipeline::Bounds area;  // that pixels may lie in
    uint32_t onlyDraw = 0;  // as in PixelJob
};

struct RoundPlan {
    static constexpr uint32_t kMostBatches = 1 << 14;

    uint32_t batchCount = 0, slots = 0, vertexBytes = 0, widestVertex = 0;
    std::array<uint32_t, 2> warps = {};  // by Phase
    std::array<std::vector<Run>, kPhaseCount> runs;
    std::vector<Batch> batches;              // the first of each multi-draw
    std::vector<MultiDraw> multiDraws;       // likewise
    pipeline::Bounds area = {0, 0, -1, -1};  // that pixels may lie in
    bool counts = false, stippled = false;
    bool hasCopies = false;  // or else the multi-draws say nothing new
    bool onlyFillsPolygons = true;
    bool isWholePass = false;

    const std::vector<Run>& runsOf(Phase phase) const { return runs[static_cast<size_t>(phase)]; }
};

// Calls `run` for each round.
void planRounds(std::span<const Draw> draws, uint32_t mostSlots, FunctionRef<void(RoundPlan&&)> run);

}  // namespace tessera::cuda
