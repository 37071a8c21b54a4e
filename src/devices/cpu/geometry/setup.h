// Sets up the primitives of one batch, and bins the shapes that are left.
#pragma once

#include "devices/cpu/draw.h"
#include "devices/cpu/geometry/assembly.h"
#include "devices/cpu/geometry/bins.h"

namespace tessera::cpu {

using pipeline::ShadedVertices;

struct AssembledPrimitives {
    pipeline::PrimitiveKind kind;
    std::span<const Primitive> primitives;
    const uint32_t* ids;  // a number for each
    ShadedVertices vertices;
};

// `stippleCount` carries the line stipple from one batch of a strip to the next.
void setUp(const Draw& draw, uint32_t drawIndex, const AssembledPrimitives& batch, Chunk& chunk,
           uint32_t& stippleCount);

}  // namespace tessera::cpu
