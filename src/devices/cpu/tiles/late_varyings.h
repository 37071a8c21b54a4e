// A mesh's small triangles are rasterised from their positions alone. This runs the rest of the vertex shader for those
// that turn out to have a visible sample in the tile.
#pragma once

#include "devices/cpu/geometry/vertex_cache.h"
#include "support/arena.h"

namespace tessera::cpu {

class LateVaryings {
public:
    // Completes those of `records` that the blocks refer to. They have no vertices yet, and in place of an id their
    // number in the draw. The vertices go to `arena`.
    void complete(const Draw& draw, uint32_t instance, std::span<const CoveredBlock> blocks,
                  std::span<pipeline::PrimitiveRecord> records, Arena& arena);

private:
    std::vector<pipeline::PrimitiveRecord*> visible_;
    std::vector<uint32_t> triangles_, ids_;
    VertexCache cache_;
};

}  // namespace tessera::cpu
