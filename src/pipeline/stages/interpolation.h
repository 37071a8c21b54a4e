// A fragment's inputs, as IR. Each is a function of the primitive and the pixel alone.
#pragma once

#include "pipeline/output/sample_tests.h"
#include "pipeline/stages/fragment_stage.h"

namespace tessera::pipeline {

class Interpolator {
public:
    Interpolator(const FragmentMode& mode, const Linkage& linkage, const Fragments& fragments);

    const SampleGroup& samples() const { return samples_; }

    // From now on all inputs are taken at this distance from the pixel's centre.
    void moveTo(const PixelOffset& offset) { center_ = centroid_ = at(offset); }

    ir::Int varying(unsigned component, VaryingMode mode) const {
        return varyingAt(component, mode, mode.centroid ? centroid_ : center_);
    }
    ir::Int varying(unsigned component, VaryingMode mode, const PixelOffset& offset) const {
        return varyingAt(component, mode, at(offset));
    }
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
    Location at(const PixelOffset& offset) const { return {pixel_.x + offset.x, pixel_.y + offset.y}; }
    ir::Int varyingAt(unsigned component, VaryingMode mode, const Location& location) const;
    ir::Int stored(unsigned component, VaryingMode mode, const Location& location) const;
    ir::Bool hasFlag(uint32_t flag) const { return (flags() & flag) != 0; }

    const FragmentMode& mode_;
    const VertexLayout& layout_;
    const PrimitiveAccess& primitive_;
    SampleGroup samples_;
    Location pixel_, center_, centroid_;
};

}  // namespace tessera::pipeline
