// The fixed-function stages, as the draw path sees them.
#pragma once

#include "shader/module.h"

namespace tessera::gl {

struct Context;

// Each sets its shader and constant blocks in the context's DrawState and marks what changed. They are cheap enough for
// every draw. The fragment stage comes first, as the vertex stage computes only what `nextStage` reads, if there is
// one.
void updateFixedFragment(Context& context);
void updateFixedVertex(Context& context, const pipeline::Shader* nextStage);

}  // namespace tessera::gl
