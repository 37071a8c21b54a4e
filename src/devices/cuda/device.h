#pragma once

#include "pipeline/device.h"

namespace tessera::cuda {

// The process's device on that GPU, which is never destroyed. Throws a cuda::Error that says why there is none.
pipeline::Device& device(unsigned ordinal);

}  // namespace tessera::cuda
