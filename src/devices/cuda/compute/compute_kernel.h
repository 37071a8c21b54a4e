// The kernel of a dispatch, and how its blocks stand for work groups.
#pragma once

#include "devices/cuda/generators.h"

namespace tessera::cuda {

// A block is one work group, padded to whole warps. Small groups whose invocations need nothing of each other would
// leave most of a warp idle, so several of a row share a block.
struct BlockShape {
    explicit BlockShape(const pipeline::Shader& shader);

    uint32_t groups, threads;
};

// The kernel's parameters are the draw's Bindings, this, and the memory for large arrays.
struct ComputeJob {
    std::array<uint32_t, 3> firstGroup;
    uint32_t groupsInRow;  // of the whole dispatch
};

KernelSource generateComputeKernel(const pipeline::Shader& shader, const pipeline::Variant& variant);

}  // namespace tessera::cuda
