// Blending, logic operations and write masks, as IR.
#pragma once

#include "pipeline/formats/texel.h"
#include "pipeline/state.h"

namespace tessera::pipeline {

// The mode with everything that cannot matter for this format reset, so that equal behaviour has one key.
ColorMode canonicalColorMode(ColorMode mode, Format format);

// Whether the new texel depends on the old one. The mode is canonical.
bool readsTarget(const ColorMode& mode, Format format);

struct BlendInputs {
    ir::Word4 source;
    ir::Float4 secondSource, constant;
};

// The texel that replaces `target`, which is absent unless readsTarget().
TexelWords mergeColor(const ColorMode& mode, Format format, const BlendInputs& inputs, const TexelWords& target);

}  // namespace tessera::pipeline
