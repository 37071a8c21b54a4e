// The fixed-function fragment stage, as IR.
#pragma once

#include "gl/fixed/generated_stage.h"
#include "gl/fixed/modes.h"
#include "pipeline/state.h"
#include "shader/fog.h"

namespace tessera::gl {

// Bytes alone. Whatever cannot affect the colour keeps its default, so that equal code has one key.
struct FragmentKey {
    struct Unit {
        pipeline::TextureKind kind = pipeline::TextureKind::None;
        bool compares = false;
        bool unbounded = false;  // its texels may lie outside [0, 1]
        bool combines = false;
        Combiner color, alpha;  // the older texture functions are expressed as combiners too
    };

    bool clamps = true, unboundedInputs = false, colorSum = false;
    pipeline::FogMode fog = pipeline::FogMode::Off;
    std::array<Unit, kMaxFixedTextureUnits> units;
};

GeneratedStage generateStage(const FragmentKey& key);

}  // namespace tessera::gl
