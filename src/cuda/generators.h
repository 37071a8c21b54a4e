// The functions that the kernels of kernels/ call, as PTX. They put the pipeline's stages onto this device's memory.
#pragma once

#include <string>

#include "pipeline/recording/program.h"

namespace tessera::cuda {

std::string generateVertexFunctions(const pipeline::Shaders& shaders, const pipeline::Program& program);
std::string generateGeometryFunctions(const pipeline::Shaders& shaders, const pipeline::Program& program);
std::string generatePixelFunctions(const pipeline::Shaders& shaders, const pipeline::Program& program);

}  // namespace tessera::cuda
