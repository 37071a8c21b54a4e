// Weights are asked for again by every input; the builder gives equal expressions one value.
#include "pipeline/stages/interpolation.h"

#include "pipeline/stages/shader_host.h"

namespace tessera::pipeline {

using ir::Bool;
using ir::Float;
using ir::Int;

Interpolator::Interpolator(const FragmentMode& mode, const Linkage& linkage, const Fragments& fragments)
    : mode_(mode),
      layout_(linkage.layout),
      primitive_(fragments.primitive),
      samples_(linkage.earlyTests, fragments.pixels) {
    pixel_ = center_ = centroid_ = {toFloat(fragments.x - primitive_.primitiveWord(offsetof(PrimitiveRecord, x))),
                                    toFloat(fragments.y - primitive_.primitiveWord(offsetof(PrimitiveRecord, y)))};
    if (!linkage.seesCoverage || !linkage.earlyTests.perSample) return;

    // The first covered sample, unless all of the group are covered. The centre lies among those of any group.
    const unsigned count = linkage.earlyTests.samples;
    Bool wholly(true);
    for (unsigned sample = 0; sample < count; ++sample) wholly = wholly & fragments.covered[sample];
    for (unsigned sample = count; sample-- > 0;) {
        const Bool chosen = (!wholly) & fragments.covered[sample];
        const Location location = at(samples_.offset(sample));
        centroid_ = {select(chosen, location.x, centroid_.x), select(chosen, location.y, centroid_.y)};
    }
}

Plane Interpolator::plane(unsigned index, size_t planes) const {
    const auto term = [&](size_t member) {
        return floatFromBits(primitive_.primitiveWord(planes + member + sizeof(float) * index));
    };
    return {term(offsetof(Planes, perX)), term(offsetof(Planes, perY)), term(offsetof(Planes, origin))};
}

std::array<Float, 2> Interpolator::weightsAt(const Location& location, bool perspective) const {
    std::array<Float, 2> weights;
    for (unsigned i = 0; i < 2; ++i) {
        const Float w = perspective
                            ? 1.0f / plane(kInverseW).at(location.x, location.y)
                            : floatFromBits(primitive_.vertexWord(i + 1, layout_.offsetOf(varying::kPosition + 3)));
        weights[i] = plane(kSecondWeight + i).at(location.x, location.y) * w;
    }
    return weights;
}

Int Interpolator::stored(unsigned component, VaryingMode mode, const Location& location) const {
    if (!layout_.has(component)) return unwrittenVarying(component);
    const size_t offset = layout_.offsetOf(component);
    const bool flat = mode.interpolation == Interpolation::Flat ||
                      (mode.interpolation == Interpolation::ShadeModel && mode_.flatShading);
    if (flat) return primitive_.vertexWord(kProvokingCorner, offset);

    // With differences, a value that is equal at all corners stays exact.
    const auto weights = weightsAt(location, mode.interpolation != Interpolation::NoPerspective);
    const Float first = floatFromBits(primitive_.vertexWord(0, offset));
    return bitsOf(fma(weights[1], primitive_.vertexDifference(2, offset),
                      fma(weights[0], primitive_.vertexDifference(1, offset), first)));
}

Int Interpolator::varyingAt(unsigned component, VaryingMode mode, const Location& location) const {
    if (component == varying::kPrimitiveId && !layout_.has(component))
        return primitive_.primitiveWord(offsetof(PrimitiveRecord, id));
    if (component == varying::kPrimitiveId || component == varying::kLayer || component == varying::kViewportIndex)
        mode.interpolation = Interpolation::Flat;

    const Int value = stored(component, mode, location);
    if (mode_.twoSidedColor && component >= varying::kColor && component < varying::kBackColor) {
        const Int back = stored(component - varying::kColor + varying::kBackColor, mode, location);
        return select(hasFlag(primitive_flag::kFrontFacing), value, back);
    }
    const unsigned unit = (component - varying::kTextureCoordinate) / 4, channel = component % 4;
    if (unit < kMaxTextureCoordinates && (mode_.pointCoordReplaces >> unit & 1) != 0) {
        const Int replacement = channel < 2 ? bitsOf(spriteCoordinate(channel)) : unwrittenVarying(component);
        return select(hasFlag(primitive_flag::kPoint), replacement, value);
    }
    return value;
}

SampleDepths Interpolator::depths(const TestMode& tests) const {
    return depthsAtSamples(tests, samples_, plane(kDepth), pixel_.x, pixel_.y);
}

Float Interpolator::smoothCoverage() const {
    ir::Float4 distances;
    Float product = 1.0f;
    for (unsigned i = 0; i < 4; ++i) {
        distances[i] = plane(i, sizeof(PrimitiveRecord)).at(center_.x, center_.y);
        product = product * saturate(distances[i]);
    }
    const Float fromCenter = sqrt(fma(distances[0], distances[0], distances[1] * distances[1]));
    return select(hasFlag(primitive_flag::kRound), saturate(distances[2] - fromCenter), product);
}

}  // namespace tessera::pipeline
