// Most triangles are small, filled and need no clipping. Those are culled a vector at a time and binned by their
// numbers alone. A tile sets them up when it draws them, so little has to travel from one core to another.
#pragma once

#include "devices/cpu/meshes/clusters.h"

namespace tessera::cpu {

// Without its triangles.
TriangleBatch describeTriangles(const Draw& draw, uint32_t drawIndex);

// For a draw that has plain triangles, whose batch is in the chunk's arena. It hands the rest to setUp(), in order.
void binSmallTriangles(const Draw& draw, uint32_t drawIndex, const AssembledPrimitives& batch,
                       const WindowVertex* windowVertices, Chunk& chunk, Arena& scratch);

// The same for clusters of a mesh.
void binClusters(const Draw& draw, uint32_t drawIndex, const ClusterSet& clusters, ClusterWorker& worker, Chunk& chunk);

}  // namespace tessera::cpu
