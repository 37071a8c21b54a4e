// The steps of triangle setup that round. They take C++ numbers, or IR values with a triangle in each lane, so that
// both ways give the same bits.
#pragma once

#include <bit>
#include <cmath>
#include <type_traits>

#include "pipeline/geometry/inputs.h"

namespace tessera::pipeline {

// In window coordinates.
struct Winding {
    explicit Winding(const RasterState& state)
        : frontIsClockwise(state.frontIsClockwise != state.flipY),
          cullsClockwise(frontIsClockwise ? state.cullFront : state.cullBack),
          cullsCounterclockwise(frontIsClockwise ? state.cullBack : state.cullFront) {}

    bool frontIsClockwise, cullsClockwise, cullsCounterclockwise;
};

inline bool isFilled(const RasterState& state) {
    return state.fill[0] == FillMode::Fill && state.fill[1] == FillMode::Fill;
}

// How far a sample lies from its pixel's centre along an axis, at most, in sub-pixels.
constexpr int32_t sampleReach(unsigned samples) {
    return kHalfPixel - (kHalfPixel >> std::countr_zero(std::min(samples, 8u)));
}

// Along an axis, the pixels with a sample at or after a position in sub-pixels, and those with one before it.
template <class Int>
Int firstPixelFrom(Int at, unsigned samples) {
    return shiftRightSigned(at + (kHalfPixel - 1 - sampleReach(samples)), kSubpixelBits);
}
template <class Int>
Int lastPixelBefore(Int at, unsigned samples) {
    return shiftRightSigned(at - (kHalfPixel + 1 - sampleReach(samples)), kSubpixelBits);
}

// Varyings drift by about 2^-24 of a primitive's size on the screen, times the ratio of the distances of its first
// vertex and of the pixel. Within either of these limits, that stays far below a pixel. See setup_clipped.h.
constexpr float kMostDistanceRatio = 256;
constexpr int32_t kPixelsWithoutDrift = 256;

// In sub-pixels: the way from the first corner to the other two, and twice the area.
template <class Real>
struct TriangleSpread {
    Real toBx, toBy, toCx, toCy, area;

    // What a value gains with each pixel in x and in y.
    template <class Value>
    [[gnu::always_inline]] std::array<Value, 2> slopes(Value a, Value b, Value c) const {
        const Real scale = float{kSubpixels} / area;
        const Value toB = (b - a) * scale, toC = (c - a) * scale;
        return {toB * toCy - toC * toBy, toC * toBx - toB * toCx};
    }
};

// The value that many sub-pixels further on.
template <class Value, class Real>
[[gnu::always_inline]] inline Value movedBy(Value value, Value perX, Value perY, Real x, Real y) {
    return value + (perX * (x * (1.0f / kSubpixels)) + perY * (y * (1.0f / kSubpixels)));
}

// Depth is computed in floats, whose steps just below one are as wide as those of 24 bits. For a floating-point
// format, this is scaled by the exponent of the polygon's largest depth.
inline float depthResolution(Format format) { return format.packing == Packing::Bits16 ? 0x1p-15f : 0x1p-23f; }
constexpr uint32_t kExponentBits = 0x7f800000;

// The offset moves the depth's plane, whose values are rounded afterwards. That may take back one step, which is all
// that a unit of a floating-point format is.
inline float offsetUnitsFor(Format format, float units) {
    return format.encoding != Encoding::Float || units == 0 ? units : units > 0 ? units + 1 : units - 1;
}

// A limit bounds the offsets of its own sign. Zero and NaN bound none.
template <class Real>
Real polygonOffset(Real perX, Real perY, Real resolution, Real factor, Real units, Real limit) {
    using std::abs;
    using std::max;
    const Real offset = max(abs(perX), abs(perY)) * factor + resolution * units;
    const auto isAbove = (limit > 0.0f) & (offset > limit), isBelow = (limit < 0.0f) & (offset < limit);
    if constexpr (std::is_same_v<Real, float>)
        return isAbove || isBelow ? limit : offset;
    else
        return select(isAbove | isBelow, limit, offset);
}

}  // namespace tessera::pipeline
