// The compute stage, as a dispatch sees it. Draws have updateShaders() in gl/hooks.h.
#pragma once

#include "gl/context.h"

namespace tessera::gl {

// Makes the current compute shader the draw state's only one, sets its blocks and declares its textures and images.
// Fails if there is none. It leaves dirty::kProgram set, so that the next draw puts its own shaders back.
const pipeline::Shader& bindComputeShader(Context& context);

}  // namespace tessera::gl
