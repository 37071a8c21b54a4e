// A shader's loads, stores and atomic operations on an image, as IR.
#pragma once

#include "pipeline/sampling/sampler.h"

namespace tessera::pipeline {

// In a vector of sixteen, how many lanes at a time tend to read texels that lie together. It changes no result.
enum class Neighbours : uint8_t { Unknown, Eight, Sixteen };

// A texel outside the image reads as zeros, and is never written. Neither is any in a lane without `mayWrite`.
// An atomic operation gives the old value first.
ir::Word4 accessImage(const SamplerKey& key, ir::Pointer descriptor, const ir::ImageRequest& request, ir::Bool mayWrite,
                      Neighbours neighbours);

}  // namespace tessera::pipeline
