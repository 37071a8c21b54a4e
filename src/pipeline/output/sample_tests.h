// Polygon stipple, and the stencil and depth tests, as IR. `bindings` is always the draw's Bindings.
#pragma once

#include "pipeline/output/sample_group.h"

namespace tessera::pipeline {

// One of a primitive's Planes.
struct Plane {
    ir::Float perX, perY, origin;
    // The distances are from the centre of the reference pixel.
    ir::Float at(ir::Float x, ir::Float y) const { return fma(perX, x, fma(perY, y, origin)); }
    // What it gains from a pixel's centre to one of its samples.
    ir::Float toSample(const PixelOffset& offset) const { return fma(perX, offset.x, perY * offset.y); }
};

using SampleDepths = std::array<ir::Float, kGroupSamples>;

// `x` and `y` lead to the pixel's centre.
SampleDepths depthsAtSamples(const TestMode& mode, const SampleGroup& group, const Plane& depth, ir::Float x,
                             ir::Float y);
// For a caller that has kept what Plane::toSample() gives.
SampleDepths depthsAtSamples(const TestMode& mode, ir::Float atCentre, FunctionRef<ir::Float(unsigned)> toSample);
ir::Float clampDepth(const TestMode& mode, ir::Pointer bindings, ir::Int flags, ir::Float depth);

// `flags` are the primitive's.
ir::Bool passesStipple(ir::Pointer bindings, ir::Int flags, ir::Int x, ir::Int y);

// Tests and updates stencil and depth, and returns the samples that pass. A shader may give the stencil reference.
Coverage testSamples(const TestMode& mode, ir::Pointer bindings, const PixelAccess& pixels, ir::Int flags,
                     const SampleDepths& depths, const Coverage& covered, ir::Int stencilReference = {});

ir::Bool anySample(const Coverage& coverage);
ir::Int countSamples(const Coverage& coverage);

}  // namespace tessera::pipeline
