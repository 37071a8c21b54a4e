// The PTX of the kernels that run shaders: loops from kernels/, around the pipeline's stages on this device's memory.
#pragma once

#include <string>

#include "pipeline/commands/program.h"

namespace tessera::cuda {

// Which tiles a pixel kernel's warps take: one of the grid each, a part of one, or those of a list.
enum class Tiling : uint8_t { Whole, Split, Listed };

struct KernelSource {
    std::string ptx;
    uint32_t arrayWords = 0;  // that each thread needs of Round::arrays
};

KernelSource generateVertexKernel(const pipeline::Shaders& shaders, const pipeline::Program& program);
KernelSource generateGeometryKernel(const pipeline::Shaders& shaders, const pipeline::Program& program);
KernelSource generatePixelKernel(const pipeline::Shaders& shaders, const pipeline::Program& program, Tiling tiling);
// A pixel kernel that changes nothing, and marks the tiles that its foreseeable lookups land in.
KernelSource generateMarkKernel(const pipeline::Shaders& shaders, const pipeline::Program& program);

}  // namespace tessera::cuda
