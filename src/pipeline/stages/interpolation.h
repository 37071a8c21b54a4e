// A fragment's inputs, as IR. Each is a function of the primitive and the pixel alone.
#pragma once

#include "pipeline/output/sample_tests.h"
#include "pipeline/stages/linkage.h"

namespace tessera::pipeline {

class Interpolator {
public:
    // `x` and `y` are the pixel's, in the framebuffer.
    Interpolator(const FragmentMode& mode, const Linkage& linkage, const PrimitiveAccess& primitive, ir::Int x,
                 ir::Int y, const Coverage& covered);

    ir::Int varying(unsigned component, VaryingMode mode) const;
    ir::Float spriteCoordinate(unsigned axis) const { return weightsAt(center_, true)[axis]; }
    ir::Float atCenter(PlaneIndex index) const { return plane(index).at(center_.x, center_.y); }
    SampleDepths depths(const TestMode& tests) const;
    // How much of the pixel a smooth primitive covers.
    ir::Float smoothCoverage() const;
    ir::Int flags() const { return primitive_.primitiveWord(offsetof(PrimitiveRecord, flags)); }

private:
    // From the centre of the reference pixel.
    struct Location {
        ir::Float x, y;
    };

    Plane plane(unsigned index, size_t planes = offsetof(PrimitiveRecord, planes)) const;
    std::array<ir::Float, 2> weightsAt(const Location& location, bool perspective) const;
    ir::Int stored(unsigned component, VaryingMode mode) const;
    ir::Bool hasFlag(uint32_t flag) const { return (flags() & flag) != 0; }

    const FragmentMode& mode_;
    const VertexLayout& layout_;
    const PrimitiveAccess& primitive_;
    Location center_, centroid_;
};

}  // namespace tessera::pipeline
