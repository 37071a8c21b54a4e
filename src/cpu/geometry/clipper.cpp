// Sutherland and Hodgman's algorithm in double precision. An edge is always cut from its inner end, so that two
// triangles agree on where their common edge ends.
#include "cpu/geometry/clipper.h"

#include <cmath>

namespace tessera::cpu {
namespace {

using namespace pipeline;

// The position, the weights of the second and third vertex, and the clip distances.
constexpr unsigned kW = 3, kWeights = 4, kDistances = 6;
using Coordinates = std::array<double, kDistances + kMaxClipDistances>;

struct ClipVertex {
    Coordinates at;
    int8_t original;
    bool edge;
};

struct Polygon {
    std::array<ClipVertex, Outline::kCapacity> vertices;
    unsigned count = 0;

    void add(const ClipVertex& vertex) {
        if (count < vertices.size()) vertices[count++] = vertex;
    }
};

// Inside where sign * at[coordinate] + perW * w is not negative.
struct ClipPlane {
    unsigned coordinate;
    double sign, perW;
    bool outlined = false;  // the edge that it makes shows in a wireframe

    double distance(const ClipVertex& vertex) const { return sign * vertex.at[coordinate] + perW * vertex.at[kW]; }
};

ClipVertex crossing(const ClipVertex& inner, const ClipVertex& outer, const ClipPlane& plane, bool edge) {
    const double near = plane.distance(inner), far = plane.distance(outer), span = near - far;
    ClipVertex vertex = {{}, -1, edge};
    for (unsigned i = 0; i < vertex.at.size(); ++i) vertex.at[i] = (outer.at[i] * near - inner.at[i] * far) / span;
    return vertex;
}

void clipTo(const ClipPlane& plane, Polygon& polygon, bool closed) {
    Polygon kept;
    for (unsigned i = 0; i < polygon.count; ++i) {
        const ClipVertex &from = polygon.vertices[i], &to = polygon.vertices[(i + 1) % polygon.count];
        const bool inside = plane.distance(from) >= 0;
        if (inside) kept.add(from);
        if (inside == (plane.distance(to) >= 0) || (!closed && i + 1 == polygon.count)) continue;
        kept.add(inside ? crossing(from, to, plane, plane.outlined) : crossing(to, from, plane, from.edge));
    }
    polygon.count = kept.count;
    std::copy_n(kept.vertices.begin(), kept.count, polygon.vertices.begin());
}

ClipVertex readVertex(const Draw& draw, const ShadedVertices& vertices, size_t slot, unsigned index, bool edge) {
    const VertexHeader& header = vertices.headers[slot];
    ClipVertex vertex = {{header.position[0], header.position[1], header.position[2], header.position[3]},
                         static_cast<int8_t>(index),
                         edge};
    if (index > 0) vertex.at[kWeights + index - 1] = 1;
    const VertexLayout& layout = draw.program->linkage().layout;
    for (unsigned i = 0; i < kMaxClipDistances; ++i)
        if ((draw.raster->state.clipMask >> i & 1) != 0)
            vertex.at[kDistances + i] =
                componentOf(layout, vertices.data + slot * layout.stride(), varying::kClipDistance + i, 0.0f);
    return vertex;
}

void clipToAll(const RasterSetup& raster, uint32_t outcodes, Polygon& polygon, bool closed) {
    const auto apply = [&](uint32_t bit, const ClipPlane& plane) {
        if ((outcodes & bit) != 0) clipTo(plane, polygon, closed);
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

Corner project(const RasterConstants& constants, const Coordinates& at) {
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

bool projects(const VertexHeader& vertex) {
    const auto inBand = [](int32_t at) {
        return at >= (kGuardBandLow - 1) * kSubpixels && at <= (kGuardBandHigh + 1) * kSubpixels;
    };
    return vertex.inverseW > 0 && inBand(vertex.x) && inBand(vertex.y);
}

}  // namespace

Outline clip(const Draw& draw, const ShadedVertices& vertices, std::span<const uint16_t> slots, uint32_t edges,
             uint32_t outcodes) {
    Outline outline;
    Polygon polygon;
    for (unsigned i = 0; i < slots.size(); ++i) {
        polygon.add(readVertex(draw, vertices, slots[i], i, (edges >> i & 1) != 0));
        const Coordinates& at = polygon.vertices[i].at;
        if (!std::all_of(at.begin(), at.end(), [](double value) { return std::isfinite(value); })) return outline;
    }
    clipToAll(*draw.raster, outcodes, polygon, slots.size() > 2);

    for (const ClipVertex& vertex : std::span(polygon.vertices).first(polygon.count)) {
        // Only the eye itself is left with no w, and no corner can stand for it.
        if (!(vertex.at[kW] > 0)) continue;
        // An original vertex keeps the position that its unclipped neighbours use.
        const VertexHeader* original = vertex.original >= 0 ? &vertices.headers[slots[vertex.original]] : nullptr;
        outline.corners[outline.count] = original != nullptr && projects(*original)
                                             ? Corner::of(*original, vertex.original)
                                             : project(draw.raster->constants, vertex.at);
        outline.vertices[outline.count] = vertex.original;
        outline.edges |= (vertex.edge ? 1u : 0u) << outline.count++;
    }
    return outline;
}

}  // namespace tessera::cpu
