// The four texels around a point, unfiltered, as IR.
#pragma once

#include "pipeline/sampling/filter.h"

namespace tessera::pipeline::sampling {

// `valueOf` picks what is wanted of one texel. The results run anticlockwise from the upper left one, as in GLSL.
ir::Word4 gatherLevel(const SamplerMode& mode, const Level& level, const SamplePoint& point,
                      FunctionRef<ir::Int(const TexelWords&)> valueOf);

}  // namespace tessera::pipeline::sampling
