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
    // Triangles are numbered within the group, and stay in their order. Those that are outside `job.viewport` or that
    // miss `job.demand` are left out. The caller sets those two, the batch, and for small triangles their vertices.
    std::span<CulledVector> cull(const Draw& draw, const ClusterSet& clusters, ClusterCullJob job);

    // Readies the `others` of the last cull() for the general setup, and drops those beyond a clipping plane from their
    // masks. Their varyings go to `arena`. If there are none, and no fragment shader, this reads no buffer.
    AssembledPrimitives assembleOthers(const Draw& draw, const ClusterSet& clusters, std::span<CulledVector> vectors,
                                       Arena& arena);

private:
    bool isClipped(const ClusterGroup& group, uint32_t triangle) const;
    void add(const ClusterGroup& group, uint32_t triangle, unsigned perTriangle);

    static constexpr size_t kMostTriangles = size_t{kClustersInGroup} * kMostClusterTriangles;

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
