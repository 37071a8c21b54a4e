#include <cmath>

#include "cpu/geometry/setup.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;

constexpr float kLargestPoint = 2048;

// A multisampled point is round: a polygon of sixteen sides stands for it.
std::array<Point, 16> circleAround(Point center, float radius) {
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

}  // namespace

void Setup::drawPoint(const std::byte* vertex, Corner center) {
    const RasterState& state = raster_.state;
    const float asked =
        state.shaderPointSize ? componentOf(layout_, vertex, varying::kPointSize, state.pointSize) : state.pointSize;
    // In this order, so that a NaN becomes the smallest size.
    float size =
        std::min(std::max(1.0f, std::min(std::max(state.minPointSize, asked), state.maxPointSize)), kLargestPoint);
    const bool smooth = smooth_ && state.pointSmooth && !state.pointSprite;
    if (!state.pointSprite && !smooth && !perSample_) {
        size = std::floor(size + 0.5f);
        const int32_t toCorner = static_cast<int32_t>(size) % 2 == 0 ? kHalfPixel : 0;
        const auto snapped = [&](int32_t at) { return ((at + toCorner) & -kSubpixels) + kHalfPixel - toCorner; };
        center.at = {snapped(center.at.x), snapped(center.at.y)};
    }

    source_.vertices[0] = source_.vertices[1] = source_.vertices[2] = vertex;
    source_.flags |= primitive_flag::kPoint | (smooth ? primitive_flag::kRound : 0);
    const float q = center.values[kInverseW], step = q / size;
    const Surface surface = {center.at, PlaneValues{step, 0, 0, 0},
                             PlaneValues{0, state.pointOriginLowerLeft != state.flipY ? step : -step, 0, 0},
                             PlaneValues{q / 2, q / 2, q, center.values[kDepth]}};
    const Surface disc = {center.at, PlaneValues{1, 0, 0, 0}, PlaneValues{0, 1, 0, 0},
                          PlaneValues{0, 0, size / 2 + 0.5f, 0}};
    const PrimitiveFacts facts = record(surface, smooth ? &disc : nullptr);

    const int32_t half = static_cast<int32_t>(size * kHalfPixel) + (smooth ? kHalfPixel : 0);
    const Point low = {center.at.x - half, center.at.y - half}, high = {center.at.x + half, center.at.y + half};
    if (!perSample_)
        emit({}, samplesWithin(low, high) & raster_.scissor, facts);
    else if (state.pointSprite)
        fillConvex(std::array{low, Point{high.x, low.y}, high, Point{low.x, high.y}}, facts);
    else
        fillConvex(circleAround(center.at, static_cast<float>(half)), facts);
}

void Setup::addPoints(std::span<const Primitive> primitives, const uint32_t* ids) {
    for (size_t i = 0; i < primitives.size(); ++i) {
        const uint16_t slot = primitives[i].corners[0];
        if (vertices_.outcodes[slot] != 0) continue;
        begin({slot, slot, slot, slot}, ids[i], primitive_flag::kFrontFacing);
        drawPoint(source_.vertices[0], Corner::of(header(slot), 0));
    }
}

}  // namespace tessera::cpu
