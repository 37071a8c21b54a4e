#include "devices/cpu/geometry/vertex_cache.h"

#include <numeric>

namespace tessera::cpu {
namespace {

using pipeline::indexAt;
using pipeline::Indices;

void readIndices(const Indices& indices, size_t begin, size_t count, uint32_t* out) {
    const size_t present = std::min(count, indices.available - std::min<size_t>(begin, indices.available));
    withIndexType(indices, [&, source = indices]<class Index>(Index) {
        for (size_t i = 0; i < present; ++i) out[i] = indexAt<Index>(source, begin + i);
    });
    std::fill(out + present, out + count, 0);
}

}  // namespace

void VertexCache::gather(const Draw& draw, uint32_t start, const VertexSpan& span) {
    const uint32_t inSpan = span.end - span.begin, count = inSpan + (span.withFirst ? 1 : 0);
    slots_.resize(count);
    if (draw.indices.bytes == 0) {
        listRange(draw.firstVertex + start + span.begin, count);
        if (span.withFirst) numbers_.back() = draw.firstVertex + start;
        std::iota(slots_.begin(), slots_.end(), 0);
        return;
    }

    indices_.resize(count);
    readIndices(draw.indices, size_t{start} + span.begin, inSpan, indices_.data());
    if (span.withFirst) readIndices(draw.indices, start, 1, &indices_.back());
    uint32_t lowest = UINT32_MAX, highest = 0;
    for (const uint32_t index : indices_) lowest = std::min(lowest, index), highest = std::max(highest, index);
    // In a well-ordered mesh, shading a few vertices too many costs less than looking each index up.
    if (highest - lowest < std::max(count / 3, 16u)) {
        listRange(draw.firstVertex + lowest, highest - lowest + 1);
        for (uint32_t i = 0; i < count; ++i) slots_[i] = static_cast<uint16_t>(indices_[i] - lowest);
        return;
    }
    listDistinct();
    for (uint32_t& number : numbers_) number += draw.firstVertex;
}

void VertexCache::listRange(uint32_t lowest, uint32_t count) {
    numbers_.resize(count);
    std::iota(numbers_.begin(), numbers_.end(), lowest);
}

void VertexCache::listDistinct() {
    numbers_.resize(indices_.size());
    uint32_t* const numbers = numbers_.data();
    uint32_t listed = 0;
    for (size_t i = 0; i < indices_.size(); ++i) {
        const uint32_t index = indices_[i];
        uint16_t& recent = recent_[(index + (index >> 12) * 1021) % recent_.size()];
        numbers[listed] = index;
        const uint32_t candidate = std::min<uint32_t>(recent, listed);
        const uint32_t slot = numbers[candidate] == index ? candidate : listed;
        slots_[i] = recent = static_cast<uint16_t>(slot);
        listed += slot == listed ? 1 : 0;
    }
    numbers_.resize(listed);
}

}  // namespace tessera::cpu
