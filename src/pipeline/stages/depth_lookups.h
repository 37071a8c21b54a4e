// Which of a fragment shader's lookups in depth textures can be foreseen: made ahead of time, to learn where they land,
// before the textures have anything in them.
#pragma once

#include "pipeline/stages/variant.h"

namespace tessera::pipeline {

// A bit for each such texture, in the order of ShaderUsage::textures. For a pixel, neither the place of any lookup nor
// whether it is made depends on what these textures hold, and no neighbour can notice what it reads from them.
uint32_t foreseeableTextures(const Shader& fragmentShader, const Variant& variant);

}  // namespace tessera::pipeline
