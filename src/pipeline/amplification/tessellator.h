// The primitive generator: from a patch's levels to vertices in its domain, and the primitives among them.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "shader/interface.h"

namespace tessera::pipeline {

// In the order of a patch's components.
struct TessLevels {
    std::array<float, 4> outer;
    std::array<float, 2> inner;
};

// The levels as the generator takes them: clamped, rounded unless they are fractional, and zero where unused. All are
// zero for a patch that is discarded. Patches that agree in these have the same Tessellation.
TessLevels effectiveLevels(TessMode mode, const TessLevels& levels);

// No Tessellation with these effective levels has more vertices.
size_t mostVerticesFor(TessMode mode, const TessLevels& effective);

struct Tessellation {
    Tessellation() = default;
    Tessellation(TessMode mode, const TessLevels& effective);

    std::vector<std::array<float, 2>> vertices;  // u and v, so that 1 - u, 1 - v and 1 - u - v are exact
    std::vector<uint16_t> indices;               // of TessMode::topology()
};

}  // namespace tessera::pipeline
