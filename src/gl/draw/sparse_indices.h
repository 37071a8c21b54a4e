// Indexed draws that pick a few vertices out of long arrays in client memory.
#pragma once

#include "gl/context.h"

namespace tessera::gl {

// Copies only the vertices that the indices name, and gives the call new indices into that copy. So the cost follows
// the draw and not the arrays. False, with nothing done, if something could tell that the vertices have new numbers.
bool gatherSparseVertices(Context& context, pipeline::DrawCall& call, const std::byte* indices);

}  // namespace tessera::gl
