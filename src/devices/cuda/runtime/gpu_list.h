// The machine's GPUs, as CUDA numbers them.
#pragma once

#include <string>
#include <vector>

namespace tessera::cuda {

// Their names. Asking does not start CUDA in this process, whose forked children could then never use a GPU.
const std::vector<std::string>& listGpus();

}  // namespace tessera::cuda
