// Blits as the GL layer needs them.
#pragma once

#include "gl/context.h"

namespace tessera::gl {

// As Blitter::blit, but source and destination may be one image.
void blitAnywhere(Context& context, pipeline::Blit blit);

}  // namespace tessera::gl
