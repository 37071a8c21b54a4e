#include "pipeline/amplification/domain_batch.h"

#include <algorithm>

#include "support/tasks/scheduler.h"

namespace tessera::pipeline {

const TessMesh& DomainBatch::meshFor(const TessSegments& segments) {
    constexpr size_t kOverhead = 128;
    uint64_t key = static_cast<unsigned>(mode_.domain) << 2 | unsigned{mode_.clockwise} << 1 | unsigned{mode_.points};
    for (const uint8_t count : segments) key = key << 8 | count;
    const auto [found, isNew] = meshes_.try_emplace(key, mode_, segments);
    if (isNew) keptBytes_ += found->second.indices.capacity() * sizeof(uint16_t) + kOverhead;
    return found->second;
}

void DomainBatch::gather(TessMode mode, std::span<const TessLevels> levels, uint32_t first) {
    constexpr size_t kVerticesOfDraw = 1 << 17, kMostKeptBytes = 8 << 20;
    if (keptBytes_ > kMostKeptBytes) {
        meshes_.clear();
        keptBytes_ = 0;
    }
    mode_ = mode;
    first_ = first;
    vertexCount_ = indexCount_ = 0;
    patches_.clear();
    for (size_t patch = first; patch < levels.size() && vertexCount_ < kVerticesOfDraw; ++patch) {
        const TessLevels effective = effectiveLevels(mode, levels[patch]);
        const TessMesh& mesh = meshFor(segmentsOf(mode, effective));
        patches_.push_back({effective, &mesh, vertexCount_, indexCount_});
        vertexCount_ += mesh.vertexCount;
        indexCount_ += mesh.indices.size();
    }
}

void DomainBatch::write(DomainVertex* vertices, uint32_t* indices) const {
    constexpr size_t kVerticesWorthSharing = 1 << 14;
    const auto writePatch = [&](size_t item) {
        const Patch& patch = patches_[item];
        placeVertices(mode_, patch.levels, static_cast<uint32_t>(first_ + item), vertices + patch.firstVertex);
        std::ranges::transform(patch.mesh->indices, indices + patch.firstIndex,
                               [base = patch.firstVertex](uint32_t index) { return base + index; });
    };
    if (vertexCount_ >= kVerticesWorthSharing) return parallelFor(patches_.size(), writePatch);
    for (size_t item = 0; item < patches_.size(); ++item) writePatch(item);
}

}  // namespace tessera::pipeline
