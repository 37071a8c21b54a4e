// The part of Setup that draws lines.
#pragma once

#include <cmath>

#include "pipeline/geometry/setup_clipped.h"

namespace tessera::pipeline {

constexpr float kWidestLine = 1024;

// In pixels.
inline uint32_t stipplePeriod(const RasterState& state) { return 16 * std::max<uint32_t>(state.lineStippleFactor, 1); }

inline Point transposed(Point point) { return {point.y, point.x}; }

// The first column that a line going in `direction` from this point draws, by the diamond-exit rule. The same function
// of its end gives the first column that it no longer draws.
inline int32_t firstColumn(Point point, int32_t direction) {
    const int32_t across = (point.x & (kSubpixels - 1)) - kHalfPixel, up = (point.y & (kSubpixels - 1)) - kHalfPixel;
    const bool inDiamond = std::abs(across) + std::abs(up) < kHalfPixel;
    return (point.x >> kSubpixelBits) + (inDiamond || across * direction <= 0 ? 0 : direction);
}

// Values that change along (x, y) alone, where the line has come `length` sub-pixels along that unit vector at its end.
inline Surface surfaceAlong(const Corner& from, const Corner& to, float x, float y, float length) {
    const PlaneValues perPixel = (to.values - from.values) * (kSubpixels / length);
    return {from.at, perPixel * x, perPixel * y, from.values};
}

// Calls `draw` for each run of the `length` steps that the stipple shows.
template <class Sink>
template <class Draw>
void Setup<Sink>::forEachDash(int32_t length, const Draw& draw) {
    const RasterState& state = in_.raster.state;
    if (!state.lineStippled) return draw(0, length);
    const uint32_t period = stipplePeriod(state), factor = period / 16;
    int32_t begin = 0;
    for (int32_t step = 0; step <= length; ++step) {
        if (step < length && (state.lineStipple >> ((stippleCount_ + step) / factor % 16) & 1) != 0) continue;
        if (begin < step) draw(begin, step);
        begin = step + 1;
    }
    stippleCount_ = (stippleCount_ + length) % period;
}

// A parallelogram: a whole number of pixels in each of a range of columns. A steep line has x and y exchanged.
template <class Sink>
void Setup<Sink>::drawAliasedLine(const Corner& from, const Corner& to) {
    const bool steep = std::abs(to.at.y - from.at.y) > std::abs(to.at.x - from.at.x);
    const auto oriented = [&](Point point) { return steep ? transposed(point) : point; };
    const Point start = oriented(from.at), end = oriented(to.at);
    const int32_t half =
        static_cast<int32_t>(std::clamp(in_.raster.state.lineWidth + 0.5f, 1.0f, kWidestLine)) * kHalfPixel;
    const int32_t direction = end.x > start.x ? 1 : -1, toLowestRow = half - kHalfPixel;
    const int32_t first = firstColumn({start.x, start.y - toLowestRow}, direction);
    const int32_t columns = (firstColumn({end.x, end.y - toLowestRow}, direction) - first) * direction;
    if (columns <= 0) return;

    Point left = direction > 0 ? start : end, right = direction > 0 ? end : start;
    if (steep) std::swap(left, right);  // exchanging x and y mirrors
    const auto side = [&](Point a, Point b, int32_t shift) {
        return Edge::between(oriented({a.x, a.y + shift}), oriented({b.x, b.y + shift}));
    };
    const std::array<Edge, 3> edges = {side(left, right, -half), side(right, left, half), Edge()};
    const Record facts =
        record(surfaceAlong(from, to, steep ? 0 : 1, steep ? 1 : 0, static_cast<float>(end.x - start.x)));
    const int32_t lowest = (std::min(start.y, end.y) - half - kHalfPixel) >> kSubpixelBits;
    const int32_t highest = (std::max(start.y, end.y) + half) >> kSubpixelBits;
    forEachDash(columns, [&](int32_t begin, int32_t stop) {
        const auto [low, high] = std::minmax({first + begin * direction, first + (stop - 1) * direction});
        emit(edges,
             (steep ? Bounds{lowest, low, highest, high} : Bounds{low, lowest, high, highest}) & in_.raster.scissor,
             facts);
    });
}

// Multisampled or smooth. A smooth one grows by half a pixel all round, across which its coverage falls to zero.
template <class Sink>
void Setup<Sink>::drawRectangularLine(const Corner& from, const Corner& to) {
    const auto runX = static_cast<float>(to.at.x - from.at.x), runY = static_cast<float>(to.at.y - from.at.y);
    const float subpixels = std::sqrt(runX * runX + runY * runY), length = subpixels / kSubpixels;
    const float x = runX / subpixels, y = runY / subpixels, fringe = in_.perSample() ? 0 : 0.5f;
    const float half = std::clamp(in_.raster.state.lineWidth, 1.0f, kWidestLine) / 2 + fringe;
    const Surface surface = surfaceAlong(from, to, x, y, subpixels);
    const auto pointAt = [&](float along, float across) {
        return Point{from.at.x + static_cast<int32_t>(std::rint((along * x - across * y) * kSubpixels)),
                     from.at.y + static_cast<int32_t>(std::rint((along * y + across * x) * kSubpixels))};
    };
    forEachDash(static_cast<int32_t>(std::ceil(length)), [&](int32_t begin, int32_t end) {
        const float near = static_cast<float>(begin) - fringe, far = std::min(static_cast<float>(end), length) + fringe;
        const Surface smoothing = {from.at, PlaneValues{x, -x, y, -y}, PlaneValues{y, -y, -x, x},
                                   PlaneValues{-near, far, half, half}};
        const std::array<Point, 4> corners = {pointAt(near, -half), pointAt(far, -half), pointAt(far, half),
                                              pointAt(near, half)};
        fillConvex(corners, record(surface, &smoothing));
    });
}

template <class Sink>
void Setup<Sink>::drawLine(const Corner& from, const Corner& to) {
    if (from.at.x == to.at.x && from.at.y == to.at.y) return;
    if (in_.perSample() || in_.raster.state.lineSmooth)
        drawRectangularLine(from, to);
    else
        drawAliasedLine(from, to);
}

template <class Sink>
void Setup<Sink>::addLine(const Primitive& primitive, uint32_t id) {
    const std::array<uint32_t, 2> slots = {primitive.corners[0], primitive.corners[1]};
    if (primitive.begins) stippleCount_ = 0;
    const uint32_t first = outcodeOf(slots[0]), second = outcodeOf(slots[1]);
    if ((first & second & ~outcode::kGuardBand) != 0) return;
    begin({slots[0], slots[1], slots[0], primitive.provoking}, id, primitive_flag::kFrontFacing);

    std::array<Corner, 2> ends = {Corner::of(header(slots[0]), 0), Corner::of(header(slots[1]), 1)};
    if ((first | second) != 0 || isSteep(ends[0], ends[1])) {
        const Outline& clipped = sink_.clipper().clip(in_, slots, 0, first | second);
        if (clipped.count != 2) return;
        ends = takeCorners<2>(clipped, makeClippedVertices(clipped), {0, 1});
    }
    drawLine(ends[0], ends[1]);
}

}  // namespace tessera::pipeline
