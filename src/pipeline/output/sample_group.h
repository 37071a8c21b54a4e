// The samples that a kernel is drawing, as IR. One kernel serves all groups of a pixel, so with more than one the
// pattern is data. Otherwise all of this folds to constants.
#pragma once

#include "pipeline/output/pixel_access.h"
#include "pipeline/stages/variant.h"

namespace tessera::pipeline {

// From a pixel's centre, in pixels.
struct PixelOffset {
    ir::Float x, y;
};

class SampleGroup {
public:
    SampleGroup(const TestMode& mode, const PixelAccess& pixels)
        : mode_(mode), first_(mode.groups > 1 ? pixels.firstSample() : ir::Int(0)) {}

    // These take a sample of the group.
    ir::Int numberInPixel(ir::Int sample) const { return first_ + sample; }
    ir::Bool isInMask(ir::Int mask, unsigned sample) const { return (mask & ir::Int(1u << sample) << first_) != 0; }
    ir::Bool isEnabled(unsigned sample) const;
    std::array<ir::Int, 2> steps(unsigned sample) const { return stepsOf(numberInPixel(sample)); }  // as SampleOffset
    PixelOffset offset(ir::Int sample) const { return offsetOf(numberInPixel(sample)); }

    // Of any sample of the pixel. Every number gives a place in it, which is the centre without multisampling.
    PixelOffset offsetOf(ir::Int number) const;

private:
    std::array<ir::Int, 2> stepsOf(ir::Int number) const;

    const TestMode& mode_;
    ir::Int first_;
};

}  // namespace tessera::pipeline
