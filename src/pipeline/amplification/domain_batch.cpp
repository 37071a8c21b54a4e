#include "pipeline/amplification/domain_batch.h"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "support/tasks/scheduler.h"

namespace tessera::pipeline {
namespace {

constexpr size_t kVerticesOfDraw = 1 << 18, kVerticesWorthSharing = 1 << 14;

void forEachItem(size_t count, size_t vertices, FunctionRef<void(size_t)> body) {
    if (vertices >= kVerticesWorthSharing) return parallelFor(count, body);
    for (size_t item = 0; item < count; ++item) body(item);
}

}  // namespace

DomainBatch::DomainBatch(TessMode mode, std::span<const TessLevels> levels, uint32_t first) : first_(first) {
    using LevelBits = std::array<uint32_t, sizeof(TessLevels) / sizeof(uint32_t)>;
    std::map<LevelBits, uint32_t> numbers;
    std::vector<TessLevels> distinct;
    size_t vertices = 0, newVertices = 0;
    for (const TessLevels& asked : levels.subspan(first)) {
        const TessLevels effective = effectiveLevels(mode, asked);
        const auto [known, isNew] = numbers.try_emplace(std::bit_cast<LevelBits>(effective), distinct.size());
        if (isNew) distinct.push_back(effective);
        patches_.push_back({known->second});
        const size_t most = mostVerticesFor(mode, effective);
        newVertices += isNew ? most : 0;
        vertices += most;
        if (vertices >= kVerticesOfDraw) break;
    }

    tessellations_.resize(distinct.size());
    forEachItem(distinct.size(), newVertices, [&](size_t item) { tessellations_[item] = {mode, distinct[item]}; });
    for (Patch& patch : patches_) {
        const Tessellation& own = tessellations_[patch.tessellation];
        patch.firstVertex = std::exchange(vertexCount_, vertexCount_ + own.vertices.size());
        patch.firstIndex = std::exchange(indexCount_, indexCount_ + own.indices.size());
    }
}

void DomainBatch::write(DomainVertex* vertices, uint32_t* indices) const {
    forEachItem(patches_.size(), vertexCount_, [&](size_t item) {
        const Patch patch = patches_[item];
        const Tessellation& own = tessellations_[patch.tessellation];
        const auto number = static_cast<uint32_t>(first_ + item);
        std::ranges::transform(own.vertices, vertices + patch.firstVertex, [=](std::array<float, 2> at) {
            return DomainVertex{at, number};
        });
        std::ranges::transform(own.indices, indices + patch.firstIndex,
                               [=](uint32_t index) { return patch.firstVertex + index; });
    });
}

}  // namespace tessera::pipeline
