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

std::span<CulledVector> ClusterWorker::cull(const Draw& draw, const ClusterSet& clusters, ClusterCullJob job) {
    ClusterList& list = job.clusters = {clusters.group, positions_.data()};
    for (uint32_t rest = clusters.mask; rest != 0; rest &= rest - 1)
        list.numbers[list.count++] = static_cast<uint8_t>(std::countr_zero(rest));
    const PositionJob positions = {list, clusters.instance, draw.baseInstance};
    draw.run(KernelKind::Positions, &positions);
    job.cull.vectors = vectors_.data();
    draw.run(KernelKind::ClusterCull, &job);
    return {vectors_.data(), job.vectorBytes / sizeof(CulledVector)};
}

bool ClusterWorker::isClipped(const ClusterGroup& group, uint32_t triangle) const {
    const auto outcodeAt = [&](unsigned corner) {
        const uint32_t slot = group.slot(triangle, corner);
        return positions_[slot / kClusterPositions].outcodes[slot % kClusterPositions];
    };
    return outcode::haveCommonPlane(outcodeAt(0), outcodeAt(1), outcodeAt(2));
}

// Each gets vertices of its own.
void ClusterWorker::add(const ClusterGroup& group, uint32_t triangle, unsigned perTriangle) {
    const size_t first = perTriangle * triangles_.size();
    const auto narrow = [&](unsigned corner) { return static_cast<uint16_t>(first + corner); };
    primitives_[triangles_.size()] = {{narrow(0), narrow(1), narrow(2)}, narrow(perTriangle - 1), 7, true};
    triangles_.push_back(group.firstTriangle + triangle);
    for (unsigned corner = 0; corner < 3; ++corner) {
        const uint32_t slot = group.slot(triangle, corner), position = slot % kClusterPositions;
        const ClusterPositions& cluster = positions_[slot / kClusterPositions];
        std::array<uint32_t, ClusterPositions::kHeaderWords> header;
        for (size_t word = 0; word < header.size(); ++word) header[word] = cluster.headers[word][position];
        headers_[first + corner] = std::bit_cast<VertexHeader>(header);
        outcodes_[first + corner] = cluster.outcodes[position];
    }
}

AssembledPrimitives ClusterWorker::assembleOthers(const Draw& draw, const ClusterSet& clusters,
                                                  std::span<CulledVector> vectors, Arena& arena) {
    const Linkage& linkage = draw.program->linkage();
    const unsigned perTriangle = linkage.flat ? 4 : 3;
    triangles_.clear();
    for (CulledVector& vector : vectors) {
        for (uint32_t rest = vector.others; rest != 0; rest &= rest - 1) {
            const uint32_t triangle = vector.first + std::countr_zero(rest);
            if (isClipped(*clusters.group, triangle))
                vector.others ^= rest & -rest;
            else
                add(*clusters.group, triangle, perTriangle);
        }
    }

    const std::byte* varyings = nullptr;
    if (!triangles_.empty() && (linkage.shades || linkage.layout.stride() != 0)) {
        numbers_.resize(perTriangle * triangles_.size());
        listVertices(draw, draw.mesh->strips(), triangles_, perTriangle, numbers_.data(), ids_.data());
        varyings = shadeVaryings(draw, clusters.instance, numbers_, arena);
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
