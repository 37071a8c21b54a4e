// Finds the vertices of a batch that are equal, so that a draw shades each only once.
#pragma once

#include "gl/legacy/vertex_batch.h"

namespace tessera::gl {

struct WeldedRows {
    std::vector<uint32_t> distinct;    // the first vertex that has each row
    std::vector<uint32_t> renumbered;  // by vertex, an index into those
};

// Empty if too few are equal for indices to be worth it.
WeldedRows weld(const VertexBatch& batch);

}  // namespace tessera::gl
