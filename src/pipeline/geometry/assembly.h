// Which vertices make up each primitive of a topology.
#pragma once

#include <algorithm>

#include "shader/module.h"

namespace tessera::pipeline {

constexpr unsigned kMostCorners = 6;

// A point, line or triangle, with its adjacent vertices if it has them. Quads and polygons become triangles.
// A slot says where a vertex is kept.
template <class Slot>
struct PrimitiveOf {
    std::array<Slot, kMostCorners> corners;
    Slot provoking;
    uint8_t edges;  // bit i: the edge from corner i lies on the outline
    bool begins;    // a strip or polygon, where the line stipple starts over

    void dropAdjacency(unsigned count) {
        if (count == 4) corners = {corners[1], corners[2]};
        if (count == 6) corners = {corners[0], corners[2], corners[4]};
    }
};

// Primitives [first, first + count) of a strip, or of a list of separate primitives, that has `length` vertices.
struct PrimitiveRange {
    Topology topology;
    uint32_t length, first, count;
};

// How the client's primitives take their vertices. The first takes `vertices`, and each further one `step` more.
struct TopologyPattern {
    uint8_t vertices, step, corners, primitivesPerStep;
};

inline constexpr std::array<TopologyPattern, 14> kTopologyPatterns = {{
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

inline const TopologyPattern& patternOf(Topology topology) { return kTopologyPatterns[static_cast<size_t>(topology)]; }

inline unsigned cornerCount(Topology topology) { return patternOf(topology).corners; }

inline uint32_t primitiveCount(Topology topology, uint32_t length) {
    const TopologyPattern& pattern = patternOf(topology);
    if (length < pattern.vertices) return 0;
    if (topology == Topology::LineLoop) return length;
    return ((length - pattern.vertices) / pattern.step + 1) * pattern.primitivesPerStep;
}

// As the client counts them, with a quad or polygon as one.
inline uint32_t primitiveId(Topology topology, uint32_t primitive) {
    return topology == Topology::Polygon ? 0 : primitive >> (patternOf(topology).primitivesPerStep - 1);
}

// The positions in the strip that a range reads: [begin, end), and for fans and loops position 0.
struct VertexSpan {
    uint32_t begin, end;
    bool withFirst;
};

inline VertexSpan verticesOf(const PrimitiveRange& range) {
    const TopologyPattern& pattern = patternOf(range.topology);
    const auto startOf = [&](uint32_t primitive) { return primitive / pattern.primitivesPerStep * pattern.step; };
    uint32_t begin = startOf(range.first), end = startOf(range.first + range.count - 1) + pattern.vertices;
    if (range.topology == Topology::TriangleStripAdjacency) begin -= std::min(begin, 2u), ++end;
    const bool returns = range.topology == Topology::LineLoop || range.topology == Topology::TriangleFan ||
                         range.topology == Topology::Polygon;
    return {begin, std::min(end, range.length), returns && begin != 0};
}

// A primitive by the positions of its vertices in the strip.
struct Positions {
    std::array<uint32_t, kMostCorners> corners;
    uint32_t first, last;  // which provokes under each convention
    uint8_t edges = 7;
    bool begins = true;
};

// An odd triangle has two corners exchanged to keep its winding, but not the provoking one.
inline Positions stripTriangle(uint32_t i, bool firstProvokes) {
    if (i % 2 == 0) return {{i, i + 1, i + 2}, i, i + 2};
    return firstProvokes ? Positions{{i, i + 2, i + 1}, i, i + 2} : Positions{{i + 1, i, i + 2}, i, i + 2};
}

inline Positions stripTriangleWithAdjacency(uint32_t i, uint32_t count) {
    const uint32_t v = 2 * i, behind = i == 0 ? 1 : v - 2, ahead = i + 1 == count ? v + 5 : v + 6;
    if (i % 2 == 0) return {{v, behind, v + 2, ahead, v + 4, v + 3}, v, v + 4};
    return {{v + 2, behind, v, v + 3, v + 4, ahead}, v, v + 4};
}

// Of the quad a, b, c, d, cut from b to d.
inline Positions halfOfQuad(uint32_t half, const std::array<uint32_t, 4>& quad, uint32_t first, uint32_t last) {
    if (half == 0) return {{quad[0], quad[1], quad[3]}, first, last, 0b101};
    return {{quad[1], quad[2], quad[3]}, first, last, 0b011, false};
}

// Primitive `i` of a strip that has `length` vertices. It folds to little where the topology is a constant.
[[gnu::always_inline]] inline Positions locate(Topology topology, uint32_t length, uint32_t i, bool firstProvokes) {
    const TopologyPattern& pattern = patternOf(topology);
    const uint32_t v = (i >> (pattern.primitivesPerStep - 1)) * pattern.step;
    switch (topology) {
    case Topology::Lines: return {{v, v + 1}, v, v + 1};
    case Topology::LineLoop:
    case Topology::LineStrip: {
        const uint32_t next = v + 1 == length ? 0 : v + 1;
        return {{v, next}, v, next, 7, i == 0};
    }
    case Topology::Triangles: return {{v, v + 1, v + 2}, v, v + 2};
    case Topology::TriangleStrip: return stripTriangle(i, firstProvokes);
    case Topology::Quads: return halfOfQuad(i % 2, {v, v + 1, v + 2, v + 3}, v, v + 3);
    case Topology::QuadStrip: return halfOfQuad(i % 2, {v + 2, v, v + 1, v + 3}, v, v + 3);
    case Topology::TriangleFan:
        return firstProvokes ? Positions{{v + 1, v + 2, 0}, v + 1, v + 2} : Positions{{0, v + 1, v + 2}, v + 1, v + 2};
    case Topology::Polygon: {
        const unsigned opens = i == 0 ? 1 : 0, closes = v + 3 == length ? 1 : 0;
        if (firstProvokes) return {{0, v + 1, v + 2}, 0, 0, static_cast<uint8_t>(opens | 2 | closes << 2), i == 0};
        return {{v + 1, v + 2, 0}, 0, 0, static_cast<uint8_t>(1 | closes << 1 | opens << 2), i == 0};
    }
    case Topology::LinesAdjacency: return {{v, v + 1, v + 2, v + 3}, v + 1, v + 2};
    case Topology::LineStripAdjacency: return {{v, v + 1, v + 2, v + 3}, v + 1, v + 2, 7, i == 0};
    case Topology::TrianglesAdjacency: return {{v, v + 1, v + 2, v + 3, v + 4, v + 5}, v, v + 4};
    case Topology::TriangleStripAdjacency: return stripTriangleWithAdjacency(i, primitiveCount(topology, length));
    default: return {{v}, v, v};
    }
}

}  // namespace tessera::pipeline
