// One texel of a compressed block, as IR.
#pragma once

#include "pipeline/formats/compression.h"
#include "pipeline/formats/texel.h"

namespace tessera::pipeline {

// For a compression that can be sampled. The block is a texel of blockFormat(), and the result one of decodedFormat().
// Texels are numbered in rows.
ir::Int texelOfBlock(Compression compression, const TexelWords& block, ir::Int number);

}  // namespace tessera::pipeline
