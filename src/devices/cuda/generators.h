// The PTX of the kernels that run shaders: loops from kernels/, around the pipeline's stages on this device's memory.
#pragma once

#include <string>

#include "pipeline/commands/program.h"

namespace tessera::cuda {

std::string generateVertexKernel(const pipeline::Shaders& shaders, const pipeline::Program& program);
std::string generateGeometryKernel(const pipeline::Shaders& shaders, const pipeline::Program& program);
std::string generatePixelKernel(const pipeline::Shaders& shaders, const pipeline::Program& program);

}  // namespace tessera::cuda
