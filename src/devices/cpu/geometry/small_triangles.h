// Most triangles are small, filled and need no clipping. Those are culled a vector at a time and binned by their
// numbers alone. A tile sets them up when it draws them, so little has to travel from one core to another.
#pragma once

#include "devices/cpu/geometry/setup.h"

namespace tessera::cpu {

// Whether the draw's triangles can take this way. The batch must then be in the chunk's arena.
bool takesSmallTriangles(const Draw& draw, pipeline::PrimitiveKind kind, size_t count);

// Hands the rest to setUp(), in order.
void binSmallTriangles(const Draw& draw, uint32_t drawIndex, const AssembledPrimitives& batch,
                       const WindowVertex* windowVertices, Chunk& chunk, Arena& scratch);

}  // namespace tessera::cpu
