// The CUDA device as the rest of the driver sees it. It is a client of the GPU's server, which does the rendering.
#pragma once

#include <string>
#include <vector>

#include "pipeline/device.h"

namespace tessera::cuda {

// The process's device on that GPU, which is never destroyed. Throws a pipeline::DeviceError that says why there is
// none.
pipeline::Device& device(unsigned ordinal);

// The GPUs' names, as CUDA numbers them. Asking does not start CUDA in this process.
const std::vector<std::string>& listGpus();

// Lines about the GPU's server and its clients, or nothing if none is running.
std::string describeServer(unsigned ordinal);

}  // namespace tessera::cuda
