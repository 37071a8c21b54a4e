// Which of a fragment shader's lookups in depth textures can be foreseen: made ahead of time, to learn where they land,
// before the textures have anything in them.
#pragma once

#include "pipeline/stages/linkage.h"

namespace tessera::pipeline {

// A bit for each such texture, in the order of ShaderUsage::textures. For a pixel, neither the place of any lookup nor
// whether it is made depends on what these textures hold, and no neighbour can notice what it reads from them.
uint32_t foreseeableTextures(const Shader& fragmentShader, const Variant& variant);

// Lookups are foreseen before the draws of a pass have written any depth, so that must find at least the fragments that
// they will shade. It does if the pass's writes can only make a draw's test stricter.
class DepthMoves {
public:
    // For each draw of the pass.
    void add(const TestMode& tests);
    bool allowForesight(const Linkage& linkage) const;

private:
    unsigned directions_ = 0;
};

}  // namespace tessera::pipeline
