#include "devices/cpu/geometry/assembly.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;

[[gnu::always_inline]] inline void assembleAs(Topology topology, const PrimitiveRange& range,
                                              std::span<const uint16_t> slots, bool firstProvokes,
                                              Primitive* primitives) {
    const uint32_t begin = verticesOf(range).begin;
    const unsigned corners = cornerCount(topology);
    const auto slotAt = [&](uint32_t position) { return position < begin ? slots.back() : slots[position - begin]; };
    for (uint32_t i = 0; i < range.count; ++i) {
        const Positions positions = locate(topology, range.length, range.first + i, firstProvokes);
        Primitive& primitive = primitives[i];
        for (unsigned corner = 0; corner < corners; ++corner)
            primitive.corners[corner] = slotAt(positions.corners[corner]);
        primitive.provoking = slotAt(firstProvokes ? positions.first : positions.last);
        primitive.edges = positions.edges;
        primitive.begins = positions.begins;
    }
}

void assembleTriangles(std::span<const uint16_t> slots, bool firstProvokes, Primitive* primitives) {
    for (const uint16_t* slot = slots.data(); slot != slots.data() + slots.size(); slot += 3)
        *primitives++ = {{slot[0], slot[1], slot[2]}, slot[firstProvokes ? 0 : 2], 7, true};
}

}  // namespace

void numberPrimitives(const PrimitiveRange& range, uint32_t firstId, uint32_t* ids) {
    const PrimitiveRange copy = range;  // which `ids` cannot alias
    for (uint32_t i = 0; i < copy.count; ++i) ids[i] = firstId + primitiveId(copy.topology, copy.first + i);
}

void assemble(const PrimitiveRange& range, std::span<const uint16_t> slots, bool firstProvokes, bool withAdjacency,
              Primitive* primitives) {
    switch (range.topology) {
    case Topology::Triangles: return assembleTriangles(slots, firstProvokes, primitives);
    case Topology::TriangleStrip: return assembleAs(Topology::TriangleStrip, range, slots, firstProvokes, primitives);
    case Topology::Quads: return assembleAs(Topology::Quads, range, slots, firstProvokes, primitives);
    case Topology::QuadStrip: return assembleAs(Topology::QuadStrip, range, slots, firstProvokes, primitives);
    default: assembleAs(range.topology, range, slots, firstProvokes, primitives);
    }
    const unsigned corners = cornerCount(range.topology);
    if (corners <= 3 || withAdjacency) return;
    for (Primitive& primitive : std::span(primitives, range.count)) primitive.dropAdjacency(corners);
}

}  // namespace tessera::cpu
