#include "devices/cpu/meshes/clusters.h"

#include <bit>

namespace tessera::cpu {

using namespace pipeline;

uint32_t ClusterSet::triangles() const {
    uint32_t count = 0;
    for (uint32_t rest = mask; rest != 0; rest &= rest - 1)
        count += group->starts[std::countr_zero(rest) + 1] - group->starts[std::countr_zero(rest)];
    return count;
}

void forEachVisibleGroup(const Draw& draw, uint32_t instance,
                         FunctionRef<void(const ClusterSet&, const GroupBounds&)> visit) {
    std::array<GroupBounds, 16> bounds;
    for (std::span groups = draw.mesh->groups(); !groups.empty();) {
        const size_t count = std::min(groups.size(), bounds.size());
        const BoundsJob job = {groups.data(), bounds.data(),     static_cast<uint32_t>(count),
                               instance,      draw.baseInstance, draw.raster->viewport};
        draw.run(KernelKind::Bounds, &job);
        for (size_t i = 0; i < count; ++i)
            if (bounds[i].visible != 0) visit({&groups[i], instance, bounds[i].visible}, bounds[i]);
        groups = groups.subspan(count);
    }
}

void ClusterWorker::transform(const Draw& draw, const ClusterSet& clusters) {
    job_ = {{clusters.group, positions_.data()}, clusters.instance, draw.baseInstance};
    ClusterList& list = job_.clusters;
    for (uint32_t rest = clusters.mask; rest != 0; rest &= rest - 1)
        list.numbers[list.count++] = static_cast<uint8_t>(std::countr_zero(rest));
    draw.run(KernelKind::Positions, &job_);
    triangles_.clear();
}

std::span<CulledVector> ClusterWorker::cull(const Draw& draw, const TriangleBatch& batch, WindowVertex* vertices) {
    ClusterCullJob job = {{&batch, vectors_.data(), 0, draw.raster->viewport}, vertices, job_.clusters};
    draw.run(KernelKind::ClusterCull, &job);
    return {vectors_.data(), job.vectorBytes / sizeof(CulledVector)};
}

// Each gets vertices of its own.
bool ClusterWorker::list(const Draw& draw, uint32_t triangle) {
    const ClusterGroup& group = *job_.clusters.group;
    const ClusterPositions& cluster = positions_[group.slot(triangle, 0) / kClusterPositions];
    const auto at = [&](const ClusterPositions::Row& row, unsigned corner) {
        return row[group.slot(triangle, corner) % kClusterPositions];
    };
    if (outcode::haveCommonPlane(at(cluster.outcodes, 0), at(cluster.outcodes, 1), at(cluster.outcodes, 2)))
        return false;

    const unsigned perTriangle = draw.verticesPerTriangle();
    const size_t first = perTriangle * triangles_.size();
    const auto slot = [&](unsigned corner) { return static_cast<uint16_t>(first + corner); };
    primitives_[triangles_.size()] = {{slot(0), slot(1), slot(2)}, slot(perTriangle - 1), 7, true};
    triangles_.push_back(group.firstTriangle + triangle);
    for (unsigned corner = 0; corner < 3; ++corner) {
        std::array<uint32_t, ClusterPositions::kHeaderWords> header;
        for (size_t word = 0; word < header.size(); ++word) header[word] = at(cluster.headers[word], corner);
        headers_[first + corner] = std::bit_cast<VertexHeader>(header);
        outcodes_[first + corner] = at(cluster.outcodes, corner);
    }
    return true;
}

AssembledPrimitives ClusterWorker::assemble(const Draw& draw, Arena& arena) {
    const Linkage& linkage = draw.program->linkage();
    const std::byte* varyings = nullptr;
    if (!triangles_.empty() && (linkage.shades || linkage.layout.stride() != 0)) {
        numbers_.resize(draw.verticesPerTriangle() * triangles_.size());
        listVertices(draw, draw.mesh->strips(), triangles_, draw.verticesPerTriangle(), numbers_.data(), ids_.data());
        varyings = shadeVaryings(draw, job_.instance, numbers_, arena);
    }
    return {PrimitiveKind::Polygon,
            {primitives_.data(), triangles_.size()},
            ids_.data(),
            {varyings, headers_.data(), outcodes_.data()}};
}

const std::byte* shadeVaryings(const Draw& draw, uint32_t instance, std::vector<uint32_t>& numbers, Arena& arena) {
    const size_t stride = draw.program->linkage().layout.stride(), count = numbers.size();
    if (stride == 0) return nullptr;
    numbers.resize(inWholeVectors(count), numbers.back());
    const VertexJob job = {.numbers = numbers.data(),
                           .vertices = arena.allocate(numbers.size() * stride),
                           .count = static_cast<uint32_t>(count),
                           .instance = instance,
                           .baseInstance = draw.baseInstance};
    draw.run(KernelKind::Varyings, &job);
    arena.giveBack(job.vertices + numbers.size() * stride, (numbers.size() - count) * stride);
    return job.vertices;
}

}  // namespace tessera::cpu
