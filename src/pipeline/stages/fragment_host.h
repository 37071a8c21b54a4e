// Inlines a fragment shader, for a vector of pixels or of one sample in each.
#pragma once

#include "pipeline/stages/fragment_stage.h"
#include "pipeline/stages/shader_host.h"

namespace tessera::pipeline {

class Interpolator;

// One run of a fragment shader. It stands for the fragments' covered samples.
struct FragmentInvocation {
    const Shader& shader;
    const Variant& variant;
    const Linkage& linkage;
    const Fragments& fragments;
    const Interpolator& interpolator;
    ir::Int sample = 0;  // if it runs for each
    const Foresight* foresight = nullptr;
};

struct FragmentResults {
    Components outputs;
    ir::Bool discarded;
};

FragmentResults runFragmentShader(const FragmentInvocation& invocation);

}  // namespace tessera::pipeline
