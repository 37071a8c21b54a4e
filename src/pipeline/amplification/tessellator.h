// The primitive generator: from a patch's levels to vertices in its domain, and the primitives among them.
#pragma once

#include <array>
#include <vector>

#include "shader/interface.h"

namespace tessera::pipeline {

// In the order of a patch's components.
struct TessLevels {
    std::array<float, 4> outer;
    std::array<float, 2> inner;
};

// The levels as the generator takes them: clamped, rounded unless they are fractional, and zero where unused. All are
// zero for a patch that is discarded.
TessLevels effectiveLevels(TessMode mode, const TessLevels& levels);

// How many segments each level makes, in the same order. They alone decide which vertices form primitives.
using TessSegments = std::array<uint8_t, 6>;
TessSegments segmentsOf(TessMode mode, const TessLevels& effective);

struct TessMesh {
    TessMesh(TessMode mode, const TessSegments& segments);

    uint32_t vertexCount = 0;
    std::vector<uint16_t> indices;  // of TessMode::topology()
};

// The only attribute of an evaluation shader that has become a vertex shader.
struct DomainVertex {
    float u, v;  // such that 1 - u, 1 - v and 1 - u - v are exact
    uint32_t patch;
};

// Writes the vertices of the TessMesh.
void placeVertices(TessMode mode, const TessLevels& effective, uint32_t patch, DomainVertex* vertices);

}  // namespace tessera::pipeline
