// Sampling parameters, which textures and sampler objects both have.
#pragma once

#include "gl/context.h"
#include "gl/value.h"

namespace tessera::gl {

// Kept in the pipeline's terms, so that a draw has nothing to translate.
struct SamplerParameters {
    pipeline::Filter magnify = pipeline::Filter::Linear, minify = pipeline::Filter::Nearest;
    pipeline::MipFilter mip = pipeline::MipFilter::Linear;
    std::array<pipeline::Wrap, 3> wrap = {};
    bool compares = false, decodesSrgb = true;
    pipeline::Compare compare = pipeline::Compare::LessEqual;
    float minLod = -1000, maxLod = 1000, lodBias = 0, maxAnisotropy = 1;
    Bits4 border = {};
    bool borderIsInteger = false;
};

struct Sampler : Object {
    using Object::Object;
    SamplerParameters parameters;
};

// False, and an empty value, for a name that is not one of these parameters.
bool setSamplerParameter(Context& context, SamplerParameters& parameters, GLenum name, Parameter value);
Value getSamplerParameter(const SamplerParameters& parameters, GLenum name);

}  // namespace tessera::gl
