// Launches the work groups of a dispatch.
#pragma once

#include "devices/cuda/pass.h"

namespace tessera::cuda {

// For a pass that is one dispatch, and whose images and buffers are ready.
void launchDispatch(Engine& engine, Pass& pass);

}  // namespace tessera::cuda
