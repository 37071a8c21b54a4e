// Conversion between colours and texels, as IR.
#pragma once

#include "ir/typed.h"
#include "pipeline/formats/format.h"

namespace tessera::pipeline {

// One word for each plane of the format; the others are absent.
using TexelWords = std::array<ir::Int, 4>;

// Colours are floats, or integers for an integer format. Depth is the first component, and its word the first.
TexelWords encodeTexel(Format format, const ir::Word4& color);
ir::Word4 decodeTexel(Format format, const TexelWords& texel);

}  // namespace tessera::pipeline
