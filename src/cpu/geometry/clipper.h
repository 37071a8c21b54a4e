// Clipping, of positions alone. A new corner knows its weights in the original primitive, and needs no attributes.
#pragma once

#include <cstring>
#include <span>

#include "cpu/draw.h"
#include "cpu/geometry/shape.h"

namespace tessera::cpu {

// Indexed by pipeline::PlaneIndex.
using PlaneValues = float __attribute__((vector_size(16)));

struct ShadedVertices {
    const std::byte* data;
    const pipeline::VertexHeader* headers;
    const uint32_t* outcodes;
};

template <class T>
T componentOf(const pipeline::VertexLayout& layout, const std::byte* vertex, unsigned component, T otherwise) {
    if (layout.has(component)) std::memcpy(&otherwise, vertex + layout.offsetOf(component), sizeof otherwise);
    return otherwise;
}

struct Corner {
    Point at;
    PlaneValues values;

    // The primitive's vertex number `index` itself.
    static Corner of(const pipeline::VertexHeader& vertex, unsigned index) {
        const float q = vertex.inverseW;
        return {{vertex.x, vertex.y}, PlaneValues{index == 1 ? q : 0, index == 2 ? q : 0, q, vertex.depth}};
    }
};

struct Outline {
    // Each plane adds at most one corner to a convex polygon. The rest is room for rounding.
    static constexpr unsigned kCapacity = 32;

    std::array<Corner, kCapacity> corners;
    std::array<int8_t, kCapacity> vertices;  // the original vertex that a corner is, or -1
    uint32_t edges = 0;                      // bit i: the edge from corner i shows in a wireframe
    unsigned count = 0;
};

// Clips a line or triangle to the planes named by `outcodes`: the guard band stands for its four sides. Nothing is left
// of a primitive whose position is not finite.
Outline clip(const Draw& draw, const ShadedVertices& vertices, std::span<const uint16_t> slots, uint32_t edges,
             uint32_t outcodes);

}  // namespace tessera::cpu
