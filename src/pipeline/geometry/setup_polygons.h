// The part of Setup that draws polygons.
#pragma once

#include <cmath>

#include "pipeline/geometry/setup_clipped.h"

namespace tessera::pipeline {

constexpr uint32_t kNeedsClipping = ~outcode::kSides;

// Twice the area; positive if counterclockwise.
inline int64_t areaOf(Point a, Point b, Point c) {
    return int64_t{b.x - a.x} * (c.y - a.y) - int64_t{c.x - a.x} * (b.y - a.y);
}

[[gnu::always_inline]] inline Surface surfaceThrough(const Corner& a, const Corner& b, const Corner& c, int64_t area) {
    const auto distance = [](int32_t from, int32_t to) { return static_cast<float>(to - from); };
    const TriangleSpread<float> spread = {distance(a.at.x, b.at.x), distance(a.at.y, b.at.y), distance(a.at.x, c.at.x),
                                          distance(a.at.y, c.at.y), static_cast<float>(area)};
    const auto slopes = spread.slopes(a.values, b.values, c.values);
    return {a.at, slopes[0], slopes[1], a.values};
}

inline Point lowest(Point a, Point b, Point c) {
    return {std::min(std::min(a.x, b.x), c.x), std::min(std::min(a.y, b.y), c.y)};
}
inline Point highest(Point a, Point b, Point c) {
    return {std::max(std::max(a.x, b.x), c.x), std::max(std::max(a.y, b.y), c.y)};
}

[[gnu::always_inline]] inline std::array<Edge, 3> edgesOf(Point a, Point b, Point c, int64_t area) {
    if (area < 0) std::swap(b, c);
    return {Edge::between(a, b), Edge::between(b, c), Edge::between(c, a)};
}

inline float largestDepth(const Corner& a, const Corner& b, const Corner& c) {
    return std::max(std::max(std::abs(a.values[kDepth]), std::abs(b.values[kDepth])), std::abs(c.values[kDepth]));
}

template <class Sink>
float Setup<Sink>::depthOffset(const Surface& surface, float largestDepth) const {
    float resolution = depthResolution(in_.raster.depthFormat);
    if (in_.raster.depthFormat.encoding == Encoding::Float)
        resolution *= std::bit_cast<float>(std::bit_cast<uint32_t>(largestDepth) & kExponentBits);
    return polygonOffset<float>(surface.perX[kDepth], surface.perY[kDepth], resolution, in_.raster.state.offsetFactor,
                                offsetUnitsFor(in_.raster.depthFormat, in_.raster.state.offsetUnits),
                                in_.raster.state.offsetClamp);
}

template <class Sink>
[[gnu::always_inline]] inline void Setup<Sink>::fillTriangle(const Corner& a, const Corner& b, const Corner& c,
                                                             int64_t area, const Bounds& bounds) {
    Surface surface = surfaceThrough(a, b, c, area);
    if (in_.raster.state.offsetEnabled[static_cast<size_t>(FillMode::Fill)])
        surface.values += PlaneValues{0, 0, 0, depthOffset(surface, largestDepth(a, b, c))};
    emit(edgesOf(a.at, b.at, c.at, area), bounds, record(surface));
}

// An edge on the outline moves out by half a pixel, and coverage falls from one to zero across it.
template <class Sink>
void Setup<Sink>::fillSmoothTriangle(std::array<Corner, 3> corners, int64_t area, uint32_t edges) {
    Surface surface = surfaceThrough(corners[0], corners[1], corners[2], area);
    if (in_.raster.state.offsetEnabled[static_cast<size_t>(FillMode::Fill)])
        surface.values[kDepth] += depthOffset(surface, largestDepth(corners[0], corners[1], corners[2]));
    Surface smoothing = {corners[0].at, {}, {}, PlaneValues{1, 1, 1, 1}};
    std::array<Edge, 3> limits;
    for (unsigned i = 0; i < 3; ++i) {
        const Point from = corners[i].at, to = corners[(i + 1) % 3].at;
        Edge& edge = limits[i] = area > 0 ? Edge::between(from, to) : Edge::between(to, from);
        if ((edges >> i & 1) == 0) continue;
        const auto perX = static_cast<float>(edge.perX), perY = static_cast<float>(edge.perY);
        const float length = std::sqrt(perX * perX + perY * perY);
        smoothing.perX[i] = perX / length;
        smoothing.perY[i] = perY / length;
        smoothing.values[i] = 0.5f + (i == 1 ? static_cast<float>(std::abs(area)) / length / kSubpixels : 0);
        edge.origin += static_cast<int64_t>(length * kHalfPixel);
    }
    const Bounds tight = samplesWithin(lowest(corners[0].at, corners[1].at, corners[2].at),
                                       highest(corners[0].at, corners[1].at, corners[2].at));
    const Bounds grown = {tight.left - 1, tight.bottom - 1, tight.right + 1, tight.top + 1};
    emit(limits, grown & in_.raster.viewport, record(surface, &smoothing));
}

template <class Sink>
void Setup<Sink>::fillConvex(std::span<const Point> counterclockwise, const Record& facts) {
    for (size_t i = 2; i < counterclockwise.size(); ++i) {
        const Point a = counterclockwise[0], b = counterclockwise[i - 1], c = counterclockwise[i];
        if (areaOf(a, b, c) > 0)
            emit(edgesOf(a, b, c, 1), samplesWithin(lowest(a, b, c), highest(a, b, c)) & in_.raster.scissor, facts);
    }
}

template <class Sink>
uint32_t Setup<Sink>::visibleEdges(const Primitive& primitive) const {
    uint32_t edges = primitive.edges;
    const Topology topology = in_.topology;
    if (topology != Topology::Triangles && topology != Topology::Quads && topology != Topology::Polygon) return edges;
    for (unsigned i = 0; i < 3; ++i)
        if (in_.component(primitive.corners[i], varying::kEdgeFlag, 1.0f) == 0) edges &= ~(1u << i);
    return edges;
}

template <class Sink>
void Setup<Sink>::addOutline(const Primitive& primitive, uint32_t id) {
    if (primitive.begins) stippleCount_ = 0;
    const auto [any, isOutside] = classify(primitive);
    if (isOutside) return;
    const std::array<uint32_t, 3> slots = {primitive.corners[0], primitive.corners[1], primitive.corners[2]};
    begin({slots[0], slots[1], slots[2], primitive.provoking}, id, 0);

    Outline& outline = sink_.clipper().clip(in_, slots, visibleEdges(primitive), any & kNeedsClipping);
    const auto& corners = outline.corners;
    const auto fanArea = [&](unsigned i) { return areaOf(corners[0].at, corners[i - 1].at, corners[i].at); };
    int64_t area = 0;
    unsigned largest = 2;
    for (unsigned i = 2; i < outline.count; ++i) {
        area += fanArea(i);
        if (std::abs(fanArea(i)) > std::abs(fanArea(largest))) largest = i;
    }
    // Seen edge on, a polygon still has an outline, and counts as back-facing.
    const int64_t winding = area != 0 ? area : winding_.frontIsClockwise ? 1 : -1;
    if (outline.count < 3 || isCulled(winding)) return;
    source_.flags = facing(winding);
    const FillMode fill = in_.raster.state.fill[source_.flags != 0 ? 0 : 1];
    const std::byte* const made = makeClippedVertices(outline);

    if (fill == FillMode::Fill) {
        source_.flags |= primitive_flag::kFilledPolygon;
        for (unsigned i = 2; i < outline.count; ++i) {
            if (fanArea(i) == 0 || (fanArea(i) < 0) != (area < 0)) continue;
            const auto [a, b, c] = takeCorners<3>(outline, made, {0, i - 1, i});
            const uint32_t edges = (i == 2 ? outline.edges & 1 : 0) | (outline.edges >> (i - 1) & 1) << 1 |
                                   (i + 1 == outline.count ? outline.edges >> i & 1 : 0) << 2;
            if (in_.smooth && in_.raster.state.polygonSmooth)
                fillSmoothTriangle({a, b, c}, fanArea(i), edges);
            else
                fillTriangle(a, b, c, fanArea(i),
                             samplesWithin(lowest(a.at, b.at, c.at), highest(a.at, b.at, c.at)) & in_.raster.viewport);
        }
        return;
    }

    if (in_.raster.state.offsetEnabled[static_cast<size_t>(fill)] && fanArea(largest) != 0) {
        const Corner &a = corners[0], &b = corners[largest - 1], &c = corners[largest];
        const float offset = depthOffset(surfaceThrough(a, b, c, fanArea(largest)), largestDepth(a, b, c));
        for (unsigned i = 0; i < outline.count; ++i) outline.corners[i].values[kDepth] += offset;
    }
    const SourcePrimitive polygon = source_;
    for (unsigned i = 0; i < outline.count; ++i) {
        if ((outline.edges >> i & 1) == 0) continue;
        const int vertex = outline.vertices[i];
        if (fill == FillMode::Line) {
            const auto [from, to] = takeCorners<2>(outline, made, {i, (i + 1) % outline.count});
            drawLine(from, to);
        } else if (vertex >= 0 && (in_.vertices.outcodes[slots[vertex]] & ~outcode::kGuardBand) == 0) {
            drawPoint(slots[vertex], corners[i]);
        }
        source_ = polygon;
    }
}

template <class Sink>
[[gnu::always_inline]] inline bool Setup<Sink>::addIfPlain(const Primitive& primitive, uint32_t id) {
    if (!plain_) return false;
    const auto [any, isOutside] = classify(primitive);
    if (isOutside) return true;
    if ((any & kNeedsClipping) != 0) return false;

    const auto& slots = primitive.corners;
    const Corner a = Corner::of(header(slots[0]), 0), b = Corner::of(header(slots[1]), 1),
                 c = Corner::of(header(slots[2]), 2);
    const int64_t area = areaOf(a.at, b.at, c.at);
    if (isCulled(area)) return true;
    const Point low = lowest(a.at, b.at, c.at), high = highest(a.at, b.at, c.at);
    const Bounds bounds = samplesWithin(low, high) & in_.raster.viewport;
    if (bounds.empty()) return true;
    if ((isSteep(a, b) || isSteep(a, c)) && std::max(high.x - low.x, high.y - low.y) > kPixelsWithoutDrift * kSubpixels)
        return false;
    begin({slots[0], slots[1], slots[2], primitive.provoking}, id, facing(area) | primitive_flag::kFilledPolygon);
    fillTriangle(a, b, c, area, bounds);
    return true;
}

}  // namespace tessera::pipeline
