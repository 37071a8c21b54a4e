// A shader's loads, stores and atomic operations on an image, as IR.
#pragma once

#include "pipeline/sampling/sampler.h"

namespace tessera::pipeline {

// A texel outside the image reads as zeros, and is never written. Neither is any in a lane without `mayWrite`.
// An atomic operation gives the old value first.
// The last argument says that the vector is sixteen pixels or invocations that lie side by side. It changes no result.
ir::Word4 accessImage(const SamplerKey& key, ir::Pointer descriptor, const ir::ImageRequest& request, ir::Bool mayWrite,
                      bool hasSixteenNeighbours);

}  // namespace tessera::pipeline
