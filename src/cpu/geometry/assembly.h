// Which vertices make up each primitive of a topology.
#pragma once

#include <span>

#include "cpu/kernels/jobs.h"

namespace tessera::cpu {

// A point, line or triangle, with its adjacent vertices if it has them. Quads and polygons become triangles.
struct Primitive {
    std::array<uint16_t, kMostCorners> corners;
    uint16_t provoking;
    uint8_t edges;  // bit i: the edge from corner i lies on the outline
    bool begins;    // a strip or polygon, where the line stipple starts over
};

// Primitives [first, first + count) of a strip, or of a list of separate primitives, that has `length` vertices.
struct PrimitiveRange {
    pipeline::Topology topology;
    uint32_t length, first, count;
};

unsigned cornerCount(pipeline::Topology topology);
uint32_t primitiveCount(pipeline::Topology topology, uint32_t length);
// As the client counts them, with a quad or polygon as one.
uint32_t primitiveId(pipeline::Topology topology, uint32_t primitive);
void numberPrimitives(const PrimitiveRange& range, uint32_t firstId, uint32_t* ids);

// The positions in the strip that a range reads: [begin, end), and for fans and loops position 0.
struct VertexSpan {
    uint32_t begin, end;
    bool withFirst;
};
VertexSpan verticesOf(const PrimitiveRange& range);

// `slots` has the vertex at each position of the span, and then at position 0 if it is needed. Adjacent vertices are
// left out unless asked for.
void assemble(const PrimitiveRange& range, std::span<const uint16_t> slots, bool firstProvokes, bool withAdjacency,
              Primitive* primitives);

}  // namespace tessera::cpu
