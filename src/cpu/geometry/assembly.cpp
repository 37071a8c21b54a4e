#include "cpu/geometry/assembly.h"

namespace tessera::cpu {
namespace {

using pipeline::Topology;

// A figure is what the client calls a primitive. The first takes `vertices`, and each further one `step` more.
struct Pattern {
    uint8_t vertices, step, corners, primitivesPerFigure;
};

constexpr std::array<Pattern, 14> kPatterns = {{
    {1, 1, 1, 1},  // Points
    {2, 2, 2, 1},  // Lines
    {2, 1, 2, 1},  // LineLoop
    {2, 1, 2, 1},  // LineStrip
    {3, 3, 3, 1},  // Triangles
    {3, 1, 3, 1},  // TriangleStrip
    {3, 1, 3, 1},  // TriangleFan
    {4, 4, 3, 2},  // Quads
    {4, 2, 3, 2},  // QuadStrip
    {3, 1, 3, 1},  // Polygon
    {4, 4, 4, 1},  // LinesAdjacency
    {4, 1, 4, 1},  // LineStripAdjacency
    {6, 6, 6, 1},  // TrianglesAdjacency
    {6, 2, 6, 1},  // TriangleStripAdjacency
}};

const Pattern& patternOf(Topology topology) { return kPatterns[static_cast<size_t>(topology)]; }

// A primitive by the positions of its vertices in the strip.
struct Positions {
    std::array<uint32_t, kMostCorners> corners;
    uint32_t first, last;  // which provokes under each convention
    uint8_t edges = 7;
    bool begins = true;
};

// An odd triangle has two corners exchanged to keep its winding, but not the provoking one.
Positions stripTriangle(uint32_t i, bool firstProvokes) {
    if (i % 2 == 0) return {{i, i + 1, i + 2}, i, i + 2};
    return firstProvokes ? Positions{{i, i + 2, i + 1}, i, i + 2} : Positions{{i + 1, i, i + 2}, i, i + 2};
}

Positions stripTriangleWithAdjacency(uint32_t i, uint32_t count) {
    const uint32_t v = 2 * i, behind = i == 0 ? 1 : v - 2, ahead = i + 1 == count ? v + 5 : v + 6;
    if (i % 2 == 0) return {{v, behind, v + 2, ahead, v + 4, v + 3}, v, v + 4};
    return {{v + 2, behind, v, v + 3, v + 4, ahead}, v, v + 4};
}

// Of the quad a, b, c, d, cut from b to d.
Positions halfOfQuad(uint32_t half, const std::array<uint32_t, 4>& quad, uint32_t first, uint32_t last) {
    if (half == 0) return {{quad[0], quad[1], quad[3]}, first, last, 0b101};
    return {{quad[1], quad[2], quad[3]}, first, last, 0b011, false};
}

template <class Locate>
void assembleWith(const PrimitiveRange& range, std::span<const uint16_t> slots, bool firstProvokes,
                  Primitive* primitives, const Locate& locate) {
    const uint32_t begin = verticesOf(range).begin;
    const unsigned corners = cornerCount(range.topology);
    const auto slotAt = [&](uint32_t position) { return position < begin ? slots.back() : slots[position - begin]; };
    for (uint32_t i = 0; i < range.count; ++i) {
        const Positions positions = locate(range.first + i);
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

void dropAdjacency(std::span<Primitive> primitives, unsigned corners) {
    for (Primitive& primitive : primitives) {
        const auto& all = primitive.corners;
        primitive.corners = corners == 4 ? std::array<uint16_t, kMostCorners>{all[1], all[2]}
                                         : std::array<uint16_t, kMostCorners>{all[0], all[2], all[4]};
    }
}

Positions locateUncommon(const PrimitiveRange& range, uint32_t i, bool firstProvokes) {
    const Pattern& pattern = patternOf(range.topology);
    const uint32_t v = i / pattern.primitivesPerFigure * pattern.step,
                   count = primitiveCount(range.topology, range.length);
    switch (range.topology) {
    case Topology::Lines: return {{v, v + 1}, v, v + 1};
    case Topology::LineLoop:
    case Topology::LineStrip: return {{v, (v + 1) % range.length}, v, (v + 1) % range.length, 7, i == 0};
    case Topology::TriangleFan:
        return firstProvokes ? Positions{{v + 1, v + 2, 0}, v + 1, v + 2} : Positions{{0, v + 1, v + 2}, v + 1, v + 2};
    case Topology::Polygon: {
        const unsigned opens = i == 0 ? 1 : 0, closes = i + 1 == count ? 1 : 0;
        if (firstProvokes) return {{0, v + 1, v + 2}, 0, 0, static_cast<uint8_t>(opens | 2 | closes << 2), i == 0};
        return {{v + 1, v + 2, 0}, 0, 0, static_cast<uint8_t>(1 | closes << 1 | opens << 2), i == 0};
    }
    case Topology::LinesAdjacency: return {{v, v + 1, v + 2, v + 3}, v + 1, v + 2};
    case Topology::LineStripAdjacency: return {{v, v + 1, v + 2, v + 3}, v + 1, v + 2, 7, i == 0};
    case Topology::TrianglesAdjacency: return {{v, v + 1, v + 2, v + 3, v + 4, v + 5}, v, v + 4};
    case Topology::TriangleStripAdjacency: return stripTriangleWithAdjacency(i, count);
    default: return {{v}, v, v};
    }
}

}  // namespace

unsigned cornerCount(Topology topology) { return patternOf(topology).corners; }

uint32_t primitiveCount(Topology topology, uint32_t length) {
    const Pattern& pattern = patternOf(topology);
    if (length < pattern.vertices) return 0;
    if (topology == Topology::LineLoop) return length;
    return ((length - pattern.vertices) / pattern.step + 1) * pattern.primitivesPerFigure;
}

uint32_t primitiveId(Topology topology, uint32_t primitive) {
    return topology == Topology::Polygon ? 0 : primitive >> (patternOf(topology).primitivesPerFigure - 1);
}

void numberPrimitives(const PrimitiveRange& range, uint32_t firstId, uint32_t* ids) {
    const PrimitiveRange copy = range;  // which `ids` cannot alias
    for (uint32_t i = 0; i < copy.count; ++i) ids[i] = firstId + primitiveId(copy.topology, copy.first + i);
}

VertexSpan verticesOf(const PrimitiveRange& range) {
    const Pattern& pattern = patternOf(range.topology);
    const auto startOf = [&](uint32_t primitive) { return primitive / pattern.primitivesPerFigure * pattern.step; };
    uint32_t begin = startOf(range.first), end = startOf(range.first + range.count - 1) + pattern.vertices;
    if (range.topology == Topology::TriangleStripAdjacency) begin -= std::min(begin, 2u), ++end;
    const bool returns = range.topology == Topology::LineLoop || range.topology == Topology::TriangleFan ||
                         range.topology == Topology::Polygon;
    return {begin, std::min(end, range.length), returns && begin != 0};
}

void assemble(const PrimitiveRange& range, std::span<const uint16_t> slots, bool firstProvokes, bool withAdjacency,
              Primitive* primitives) {
    const auto with = [&](const auto& locate) { assembleWith(range, slots, firstProvokes, primitives, locate); };
    switch (range.topology) {
    case Topology::Triangles: return assembleTriangles(slots, firstProvokes, primitives);
    case Topology::TriangleStrip: return with([&](uint32_t i) { return stripTriangle(i, firstProvokes); });
    case Topology::Quads:
        return with([](uint32_t i) {
            const uint32_t v = i / 2 * 4;
            return halfOfQuad(i % 2, {v, v + 1, v + 2, v + 3}, v, v + 3);
        });
    case Topology::QuadStrip:
        return with([](uint32_t i) {
            const uint32_t v = i / 2 * 2;
            return halfOfQuad(i % 2, {v + 2, v, v + 1, v + 3}, v, v + 3);
        });
    default: with([&](uint32_t i) { return locateUncommon(range, i, firstProvokes); });
    }
    const unsigned corners = cornerCount(range.topology);
    if (corners > 3 && !withAdjacency) dropAdjacency({primitives, range.count}, corners);
}

}  // namespace tessera::cpu
