// Lists the primitives of a range.
#pragma once

#include <span>

#include "pipeline/geometry/assembly.h"

namespace tessera::cpu {

using pipeline::PrimitiveRange;
using pipeline::VertexSpan;
using Primitive = pipeline::PrimitiveOf<uint16_t>;

void numberPrimitives(const PrimitiveRange& range, uint32_t firstId, uint32_t* ids);

// `slots` has the vertex at each position of the span, and then at position 0 if it is needed. Adjacent vertices are
// left out unless asked for.
void assemble(const PrimitiveRange& range, std::span<const uint16_t> slots, bool firstProvokes, bool withAdjacency,
              Primitive* primitives);

}  // namespace tessera::cpu
