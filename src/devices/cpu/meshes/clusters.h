// Finds the triangles of a mesh that may be seen: first its clusters by their bounds, and then the triangles of those
// by their positions. No varying is computed for that.
#pragma once

#include "devices/cpu/geometry/setup.h"
#include "devices/cpu/geometry/vertex_cache.h"
#include "devices/cpu/meshes/mesh.h"

namespace tessera::cpu {

// Some clusters of a group, in one instance of a draw that has a mesh.
struct ClusterSet {
    const ClusterGroup* group;
    uint32_t instance;
    uint32_t mask;  // a bit for each

    uint32_t triangles() const;
};

// Calls `visit` for the groups that have clusters which may reach a sample, in their order.
void forEachVisibleGroup(const Draw& draw, uint32_t instance,
                         FunctionRef<void(const ClusterSet&, const GroupBounds&)> visit);

class ClusterWorker {
public:
    // Computes the clusters' positions, on which the rest works. Triangles are numbered within the group.
    void transform(const Draw& draw, const ClusterSet& clusters);
    const ClusterPositions& positions(unsigned cluster) const { return positions_[cluster]; }

    // `batch.windowVertices` is `vertices`, which this fills in for the small triangles.
    std::span<CulledVector> cull(const Draw& draw, const TriangleBatch& batch, WindowVertex* vertices);

    // Lists a triangle for the general setup. Returns false, and does not, if it is wholly beyond a clipping plane.
    bool list(const Draw& draw, uint32_t triangle);
    // The triangles listed since transform(), with their varyings in `arena`. If there are none, and no fragment
    // shader, this reads no buffer.
    AssembledPrimitives assemble(const Draw& draw, Arena& arena);

private:
    static constexpr size_t kMostTriangles = size_t{kClustersInGroup} * kMostClusterTriangles;

    PositionJob job_ = {};
    std::array<ClusterPositions, kClustersInGroup> positions_;
    std::array<CulledVector, kMostTriangles / 4 + 1> vectors_;

    std::vector<uint32_t> triangles_, numbers_;
    std::array<Primitive, kMostTriangles> primitives_;
    std::array<uint32_t, kMostTriangles> ids_ = {};
    std::array<pipeline::VertexHeader, 4 * kMostTriangles> headers_;
    std::array<uint32_t, 4 * kMostTriangles> outcodes_;
};

// Runs the vertex shader for what the rasteriser keeps of these vertices. It pads the list to whole vectors.
const std::byte* shadeVaryings(const Draw& draw, uint32_t instance, std::vector<uint32_t>& numbers, Arena& arena);

}  // namespace tessera::cpu
