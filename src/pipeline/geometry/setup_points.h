// The part of Setup that draws points.
#pragma once

#include <cmath>

#include "pipeline/geometry/setup.h"

namespace tessera::pipeline {

constexpr float kLargestPoint = 2048;

// A multisampled point is round: a polygon of sixteen sides stands for it.
inline std::array<Point, 16> circleAround(Point center, float radius) {
    constexpr std::array<float, 5> kCosines = {1, 0.92387953f, 0.70710678f, 0.38268343f, 0};
    constexpr float kToEqualArea = 1.0130f;
    std::array<Point, 16> corners;
    for (unsigned step = 0; step < 4; ++step) {
        const auto scaled = [&](unsigned i) { return static_cast<int32_t>(kCosines[i] * radius * kToEqualArea); };
        Point spoke = {scaled(step), scaled(4 - step)};
        for (unsigned quadrant = 0; quadrant < 4; ++quadrant, spoke = {-spoke.y, spoke.x})
            corners[4 * quadrant + step] = {center.x + spoke.x, center.y + spoke.y};
    }
    return corners;
}

template <class Sink>
void Setup<Sink>::drawPoint(uint32_t slot, Corner center) {
    const RasterState& state = in_.raster.state;
    const float asked =
        state.shaderPointSize ? in_.component(slot, varying::kPointSize, state.pointSize) : state.pointSize;
    // In this order, so that a NaN becomes the smallest size.
    float size =
        std::min(std::max(1.0f, std::min(std::max(state.minPointSize, asked), state.maxPointSize)), kLargestPoint);
    const bool smooth = in_.smooth && state.pointSmooth && !state.pointSprite;
    if (!state.pointSprite && !smooth && !in_.perSample()) {
        size = std::floor(size + 0.5f);
        const int32_t toCorner = static_cast<int32_t>(size) % 2 == 0 ? kHalfPixel : 0;
        const auto snapped = [&](int32_t at) { return ((at + toCorner) & -kSubpixels) + kHalfPixel - toCorner; };
        center.at = {snapped(center.at.x), snapped(center.at.y)};
    }

    source_.vertices[0] = source_.vertices[1] = source_.vertices[2] = in_.vertex(slot);
    source_.flags |= primitive_flag::kPoint | (smooth ? primitive_flag::kRound : 0);
    const float q = center.values[kInverseW], step = q / size;
    const Surface surface = {center.at, PlaneValues{step, 0, 0, 0},
                             PlaneValues{0, state.pointOriginLowerLeft != state.flipY ? step : -step, 0, 0},
                             PlaneValues{q / 2, q / 2, q, center.values[kDepth]}};
    const Surface disc = {center.at, PlaneValues{1, 0, 0, 0}, PlaneValues{0, 1, 0, 0},
                          PlaneValues{0, 0, size / 2 + 0.5f, 0}};
    const Record facts = record(surface, smooth ? &disc : nullptr);

    const int32_t half = static_cast<int32_t>(size * kHalfPixel) + (smooth ? kHalfPixel : 0);
    const Point low = {center.at.x - half, center.at.y - half}, high = {center.at.x + half, center.at.y + half};
    if (!in_.perSample())
        emit({}, samplesWithin(low, high) & in_.raster.scissor, facts);
    else if (state.pointSprite)
        fillConvex(std::array<Point, 4>{low, Point{high.x, low.y}, high, Point{low.x, high.y}}, facts);
    else
        fillConvex(circleAround(center.at, static_cast<float>(half)), facts);
}

template <class Sink>
void Setup<Sink>::addPoint(const Primitive& primitive, uint32_t id) {
    const uint32_t slot = primitive.corners[0];
    const uint32_t code = outcodeOf(slot);
    if ((code & ~outcode::kGuardBand) != 0) return;
    begin({slot, slot, slot, slot}, id, primitive_flag::kFrontFacing);
    Corner center = Corner::of(header(slot), 0);
    if (code != 0) {
        // It is not projected yet if its draw chooses among viewports.
        const Outline& projected = sink_.clipper().clip(in_, {&slot, 1}, 0, code);
        if (projected.count != 1) return;
        center = projected.corners[0];
    }
    drawPoint(slot, center);
}

}  // namespace tessera::pipeline
