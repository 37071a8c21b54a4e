#include "devices/cpu/geometry/vertex_cache.h"

#include <numeric>

namespace tessera::cpu {
namespace {

using namespace pipeline;

void readIndices(const Indices& indices, size_t begin, size_t count, uint32_t* out) {
    const size_t present = std::min(count, indices.available - std::min<size_t>(begin, indices.available));
    withIndexType(indices, [&, source = indices]<class Index>(Index) {
        for (size_t i = 0; i < present; ++i) out[i] = indexAt<Index>(source, begin + i);
    });
    std::fill(out + present, out + count, 0);
}

// It folds to little where the topology is a constant.
[[gnu::always_inline]] inline void listPositions(Topology topology, bool firstProvokes, const Strips& strips,
                                                 std::span<const uint32_t> triangles, unsigned perTriangle,
                                                 uint32_t* positions, uint32_t* ids) {
    const size_t step = cornerCount(topology) / 3;  // past adjacent vertices
    Strip strip = {};
    for (const uint32_t triangle : triangles) {
        if (triangle - strip.firstPrimitive >= strip.count) strip = strips.with(triangle);
        const Positions found = locate(topology, strip.length, triangle - strip.firstPrimitive, firstProvokes);
        for (unsigned corner = 0; corner < 3; ++corner) positions[corner] = strip.start + found.corners[corner * step];
        if (perTriangle > 3) positions[3] = strip.start + (firstProvokes ? found.first : found.last);
        positions += perTriangle;
        if (ids != nullptr) *ids++ = strip.firstId + primitiveId(topology, triangle - strip.firstPrimitive);
    }
}

}  // namespace

void listVertices(const Draw& draw, const Strips& strips, std::span<const uint32_t> triangles, unsigned perTriangle,
                  uint32_t* numbers, uint32_t* ids) {
    const bool first = draw.raster->state.firstVertexProvokes;
    switch (draw.topology) {
    case Topology::Triangles:
        listPositions(Topology::Triangles, first, strips, triangles, perTriangle, numbers, ids);
        break;
    case Topology::Quads: listPositions(Topology::Quads, first, strips, triangles, perTriangle, numbers, ids); break;
    default: listPositions(draw.topology, first, strips, triangles, perTriangle, numbers, ids);
    }
    const std::span all(numbers, perTriangle * triangles.size());
    if (draw.indices.bytes != 0)
        withIndexType(draw.indices, [&, indices = draw.indices]<class Index>(Index) {
            for (uint32_t& number : all) number = number < indices.available ? indexAt<Index>(indices, number) : 0;
        });
    if (const uint32_t firstVertex = draw.firstVertex; firstVertex != 0)
        for (uint32_t& number : all) number += firstVertex;
}

void VertexCache::gather(const Draw& draw, const Strips& strips, std::span<const uint32_t> triangles,
                         unsigned perTriangle, uint32_t* ids) {
    indices_.resize(perTriangle * triangles.size());
    slots_.resize(indices_.size());
    listVertices(draw, strips, triangles, perTriangle, indices_.data(), ids);
    removeRepeats(0, true);
}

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
    removeRepeats(draw.firstVertex, !draw.program->linkage().geometryWritesMemory);
}

void VertexCache::removeRepeats(uint32_t firstVertex, bool mayShadeMore) {
    const auto count = static_cast<uint32_t>(indices_.size());
    uint32_t lowest = UINT32_MAX, highest = 0;
    for (const uint32_t index : indices_) lowest = std::min(lowest, index), highest = std::max(highest, index);
    // In a well-ordered mesh, shading a few vertices too many costs less than looking each index up.
    if (mayShadeMore && highest - lowest < std::max(count / 3, 16u)) {
        listRange(firstVertex + lowest, highest - lowest + 1);
        for (uint32_t i = 0; i < count; ++i) slots_[i] = static_cast<uint16_t>(indices_[i] - lowest);
        return;
    }
    listDistinct();
    for (uint32_t& number : numbers_) number += firstVertex;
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
