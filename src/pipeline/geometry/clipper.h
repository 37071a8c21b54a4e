// Clipping, of positions alone: a new corner knows its weights in the original primitive, and needs no attributes.
// Sutherland and Hodgman's algorithm in double precision. An edge is always cut from its inner end, so that two
// triangles agree on where their common edge ends.
#pragma once

#include <bit>
#include <cmath>
#include <span>

#include "pipeline/geometry/triangle_rules.h"

namespace tessera::pipeline {

struct Outline {
    // Each plane adds at most one corner to a convex polygon. The rest is room for rounding.
    static constexpr unsigned kCapacity = 32;

    // Where a corner lies in the original primitive.
    struct Weights {
        std::array<double, 2> ofVertex;  // the second and the third
        double w;
    };

    std::array<Corner, kCapacity> corners;
    std::array<Weights, kCapacity> weights;
    std::array<int8_t, kCapacity> vertices;  // the original vertex that a corner is, or -1
    uint32_t edges;                          // bit i: the edge from corner i shows in a wireframe
    unsigned count;
    bool losesPrecision;  // an original vertex is more than kMostDistanceRatio times as far out as the nearest corner
};

// Only room to work in, which needs no initialising, and is too large for the stack of a GPU's thread.
class Clipper {
public:
    // Clips a line or triangle to the planes named by `outcodes`: the guard band stands for its four sides. Nothing is
    // left of a primitive whose position is not finite. The result holds until the next call.
    Outline& clip(const SetupInputs& inputs, std::span<const uint32_t> slots, uint32_t edges, uint32_t outcodes);

private:
    // The position, the weights of the second and third vertex, and the clip distances.
    static constexpr unsigned kW = 3, kWeights = 4, kDistances = 6;
    using Coordinates = std::array<double, kDistances + kMaxClipDistances>;

    struct ClipVertex {
        Coordinates at;
        int8_t original;
        bool edge;
    };

    struct Polygon {
        std::array<ClipVertex, Outline::kCapacity> vertices;
        unsigned count;

        void add(ClipVertex vertex) {
            if (count < vertices.size()) vertices[count++] = vertex;
        }
    };

    // Inside where sign * at[coordinate] + perW * w is not negative.
    struct ClipPlane {
        unsigned coordinate;
        double sign, perW;
        bool outlined;  // the edge that it makes shows in a wireframe

        double distance(const ClipVertex& vertex) const { return sign * vertex.at[coordinate] + perW * vertex.at[kW]; }
    };

    void addCrossing(const ClipVertex& inner, const ClipVertex& outer, const ClipPlane& plane, bool edge);
    static ClipVertex readVertex(const SetupInputs& inputs, uint32_t slot, unsigned index, bool edge);
    static Corner project(const RasterConstants& constants, const Coordinates& at);
    static bool projects(const VertexHeader& vertex);
    void clipTo(ClipPlane plane, bool closed);
    void clipToAll(const RasterSetup& raster, uint32_t outcodes, bool closed);

    std::array<Polygon, 2> polygons_;
    Polygon *polygon_, *kept_;
    unsigned coordinates_;  // how many are in use
    Outline outline_;
};

inline void Clipper::addCrossing(const ClipVertex& inner, const ClipVertex& outer, const ClipPlane& plane, bool edge) {
    if (kept_->count == Outline::kCapacity) return;
    const double near = plane.distance(inner), far = plane.distance(outer), span = near - far;
    const auto between = [&](unsigned i) { return (outer.at[i] * near - inner.at[i] * far) / span; };
    const std::array<double, kDistances> first = {between(0), between(1), between(2),
                                                  between(3), between(4), between(5)};
    ClipVertex& vertex = kept_->vertices[kept_->count++];
    for (unsigned i = 0; i < kDistances; ++i) vertex.at[i] = first[i];
    for (unsigned i = kDistances; i < coordinates_; ++i) vertex.at[i] = between(i);
    vertex.original = -1;
    vertex.edge = edge;
}

[[gnu::noinline]] inline void Clipper::clipTo(ClipPlane plane, bool closed) {
    const Polygon& polygon = *polygon_;
    const unsigned count = polygon.count;
    uint32_t outside = 0;
    for (unsigned i = 0; i < count; ++i) outside |= (plane.distance(polygon.vertices[i]) >= 0 ? 0u : 1u) << i;
    if (outside == 0) return;

    kept_->count = 0;
    for (unsigned i = 0; i < count; ++i) {
        const unsigned next = i + 1 < count ? i + 1 : 0;
        const ClipVertex &from = polygon.vertices[i], &to = polygon.vertices[next];
        const bool inside = (outside >> i & 1) == 0;
        if (inside) kept_->add(from);
        if (inside == ((outside >> next & 1) == 0) || (!closed && next == 0)) continue;
        addCrossing(inside ? from : to, inside ? to : from, plane, inside ? plane.outlined : from.edge);
    }
    std::swap(polygon_, kept_);
}

inline Clipper::ClipVertex Clipper::readVertex(const SetupInputs& inputs, uint32_t slot, unsigned index, bool edge) {
    const VertexHeader& header = inputs.vertices.headers[slot];
    ClipVertex vertex = {{header.position[0], header.position[1], header.position[2], header.position[3]},
                         static_cast<int8_t>(index),
                         edge};
    if (index > 0) vertex.at[kWeights + index - 1] = 1;
    for (unsigned i = 0; i < kMaxClipDistances; ++i)
        if ((inputs.raster.state.clipMask >> i & 1) != 0)
            vertex.at[kDistances + i] = inputs.component(slot, varying::kClipDistance + i, 0.0f);
    return vertex;
}

inline void Clipper::clipToAll(const RasterSetup& raster, uint32_t outcodes, bool closed) {
    const auto apply = [&](uint32_t bit, const ClipPlane& plane) {
        if ((outcodes & bit) != 0) clipTo(plane, closed);
    };
    apply(outcode::kNear, {2, 1, raster.state.depthZeroToOne ? 0.0 : 1.0});
    apply(outcode::kFar, {2, -1, 1});
    for (unsigned i = 0; i < kMaxClipDistances; ++i)
        apply(1u << (outcode::kClipDistanceShift + i), {kDistances + i, 1, 0, true});
    for (unsigned axis = 0; axis < 2; ++axis) {
        apply(1u << 2 * axis, {axis, 1, 1});
        apply(2u << 2 * axis, {axis, -1, 1});
        apply(outcode::kGuardBand, {axis, 1, -raster.constants.guardLow[axis]});
        apply(outcode::kGuardBand, {axis, -1, raster.constants.guardHigh[axis]});
    }
}

inline Corner Clipper::project(const RasterConstants& constants, const Coordinates& at) {
    const double q = 1 / at[kW];
    const auto window = [&](unsigned axis) { return at[axis] * q * constants.scale[axis] + constants.offset[axis]; };
    const auto snapped = [&](unsigned axis) {
        return static_cast<int32_t>(
            std::rint(std::clamp<double>(window(axis), kGuardBandLow * kSubpixels, kGuardBandHigh * kSubpixels)));
    };
    return {{snapped(0), snapped(1)},
            PlaneValues{static_cast<float>(at[kWeights] * q), static_cast<float>(at[kWeights + 1] * q),
                        static_cast<float>(q), static_cast<float>(window(2))}};
}

inline bool Clipper::projects(const VertexHeader& vertex) {
    const auto inBand = [](int32_t at) {
        return at >= (kGuardBandLow - 1) * kSubpixels && at <= (kGuardBandHigh + 1) * kSubpixels;
    };
    return vertex.inverseW > 0 && inBand(vertex.x) && inBand(vertex.y);
}

inline Outline& Clipper::clip(const SetupInputs& inputs, std::span<const uint32_t> slots, uint32_t edges,
                              uint32_t outcodes) {
    polygon_ = &polygons_[0];
    kept_ = &polygons_[1];
    coordinates_ = kDistances + std::bit_width(unsigned{inputs.raster.state.clipMask});
    polygon_->count = outline_.count = outline_.edges = 0;
    outline_.losesPrecision = false;
    double farthest = 0;
    for (unsigned i = 0; i < slots.size(); ++i) {
        const ClipVertex vertex = readVertex(inputs, slots[i], i, (edges >> i & 1) != 0);
        // Floats cannot overflow it.
        double sum = 0;
        for (const double value : vertex.at) sum += value;
        if (!std::isfinite(sum)) return outline_;
        for (const unsigned axis : {0u, 1u, +kW}) farthest = std::max(farthest, std::abs(vertex.at[axis]));
        polygon_->add(vertex);
    }
    clipToAll(inputs.raster, outcodes, slots.size() > 2);

    for (unsigned i = 0; i < polygon_->count; ++i) {
        const ClipVertex& vertex = polygon_->vertices[i];
        // Only the eye itself is left with no w, and no corner can stand for it.
        if (!(vertex.at[kW] > 0)) continue;
        // An original vertex keeps the position that its unclipped neighbours use.
        const VertexHeader* original =
            vertex.original >= 0 ? &inputs.vertices.headers[slots[vertex.original]] : nullptr;
        outline_.corners[outline_.count] = original != nullptr && projects(*original)
                                               ? Corner::of(*original, vertex.original)
                                               : project(inputs.raster.constants, vertex.at);
        outline_.weights[outline_.count] = {{vertex.at[kWeights], vertex.at[kWeights + 1]}, vertex.at[kW]};
        outline_.losesPrecision |= farthest > kMostDistanceRatio * vertex.at[kW];
        outline_.vertices[outline_.count] = vertex.original;
        outline_.edges |= (vertex.edge ? 1u : 0u) << outline_.count++;
    }
    return outline_;
}

}  // namespace tessera::pipeline
