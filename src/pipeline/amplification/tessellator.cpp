// A triangle or quad is a nest of rings. Each side of a ring is a row of vertices, and two facing rows are stitched
// with triangles. The outermost ring follows the outer levels alone, so that neighbouring patches meet without cracks.
//
//     o-----o-----o-----o      a side of the outer ring, at level 3
//       \  /  \  /  \  /
//        o--o--o--o--o         and of the next, at an inner level of 6
//
// Coordinates are fixed point, and a side is cut alike from both its ends, as the rules of invariance ask.
#include "pipeline/amplification/tessellator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tessera::pipeline {
namespace {

constexpr int32_t kOne = 1 << 23;

float effectiveLevel(TessSpacing spacing, float level) {
    const float lowest = spacing == TessSpacing::FractionalEven ? 2 : 1;
    const float highest = kMaxTessLevel - (spacing == TessSpacing::FractionalOdd ? 1 : 0);
    const float clamped = level > lowest ? std::min(level, highest) : lowest;
    return spacing == TessSpacing::Equal ? std::ceil(clamped) : clamped;
}

// Where the segments of a side end, from 0 to kOne. The two short ones of a fractional level lie nearest to the middle.
std::vector<int32_t> cutSide(TessSpacing spacing, float level) {
    auto segments = static_cast<unsigned>(std::ceil(level));
    if (spacing != TessSpacing::Equal && segments % 2 != (spacing == TessSpacing::FractionalOdd ? 1 : 0)) ++segments;
    std::vector<int32_t> cuts(segments + 1);
    const double length = kOne / double{level};
    for (unsigned i = 0; i <= segments / 2; ++i) {
        const double at = i < segments / 2 ? i * length : (kOne - (segments % 2 != 0 ? length : 0)) / 2;
        cuts[i] = static_cast<int32_t>(at + 0.5);
        cuts[segments - i] = kOne - cuts[i];
    }
    return cuts;
}

class Generator {
public:
    Generator(TessMode mode, const TessLevels& levels, Tessellation& result)
        : mode_(mode), levels_(levels), result_(result) {}

    size_t indexCount() const { return nextIndex_ - result_.indices.data(); }

    void makeIsolines() {
        const std::vector<int32_t> lines = cutSide(TessSpacing::Equal, levels_.outer[0]), cuts = cut(levels_.outer[1]);
        for (size_t line = 0; line + 1 < lines.size(); ++line) {
            for (size_t i = 0; i < cuts.size(); ++i) {
                const uint16_t vertex = add({cuts[i], lines[line]});
                if (i == 0) continue;
                *nextIndex_++ = vertex - 1;
                *nextIndex_++ = vertex;
            }
        }
    }

    void makeTriangles() {
        Ring outer = outerRing({{0, 1}, {0, 0}, {1, 0}}, {levels_.outer[0], levels_.outer[1], levels_.outer[2]});
        const std::vector<int32_t> cuts = cut(levels_.inner[0]);
        for (size_t depth = 1; 2 * depth < cuts.size(); ++depth) {
            Ring inner = innerTriangle(cuts, depth);
            stitch(outer, inner);
            outer = std::move(inner);
        }
        if (outer[0].size() == 2) addTriangle(outer[0][0], outer[1][0], outer[2][0]);
    }

    void makeQuads() {
        const Ring outer = outerRing({{0, 0}, {1, 0}, {1, 1}, {0, 1}},
                                     {levels_.outer[1], levels_.outer[2], levels_.outer[3], levels_.outer[0]});
        if (levels_.inner[0] == 1) return addQuad(outer[0][0], outer[1][0], outer[2][0], outer[3][0]);

        // All that lies inside the outer ring is one grid.
        const std::vector<int32_t> us = cut(levels_.inner[0]), vs = cut(levels_.inner[1]);
        const size_t first = result_.vertices.size(), columns = us.size() - 2, rows = vs.size() - 2;
        const auto at = [&](size_t x, size_t y) { return static_cast<uint16_t>(first + y * columns + x); };
        for (size_t y = 0; y < rows; ++y)
            for (size_t x = 0; x < columns; ++x) add({us[x + 1], vs[y + 1]});
        Ring inner(4);
        for (size_t x = 0; x < columns; ++x)
            inner[0].push_back(at(x, 0)), inner[2].push_back(at(columns - 1 - x, rows - 1));
        for (size_t y = 0; y < rows; ++y)
            inner[1].push_back(at(columns - 1, y)), inner[3].push_back(at(0, rows - 1 - y));
        stitch(outer, inner);
        // Diagonals point to the middle, which keeps the mesh symmetrical.
        for (size_t y = 1; y < rows; ++y) {
            for (size_t x = 1; x < columns; ++x) {
                const uint16_t a = at(x - 1, y - 1), b = at(x, y - 1), c = at(x, y), d = at(x - 1, y);
                (2 * x <= columns) == (2 * y <= rows) ? addQuad(a, b, c, d) : addQuad(b, c, d, a);
            }
        }
    }

private:
    struct Place {
        int32_t u, v;
    };
    // Its sides, counterclockwise. Each has both its corners.
    using Ring = std::vector<std::vector<uint16_t>>;

    std::vector<int32_t> cut(float level) const { return cutSide(mode_.spacing, level); }

    uint16_t add(Place place) {
        result_.vertices.push_back({static_cast<float>(place.u) / kOne, static_cast<float>(place.v) / kOne});
        return static_cast<uint16_t>(result_.vertices.size() - 1);
    }

    void addTriangle(uint16_t a, uint16_t b, uint16_t c) {
        if (mode_.clockwise) std::swap(b, c);
        for (const uint16_t corner : {a, b, c}) *nextIndex_++ = corner;
    }

    void addQuad(uint16_t a, uint16_t b, uint16_t c, uint16_t d) {
        addTriangle(a, b, c);
        addTriangle(a, c, d);
    }

    static void close(Ring& ring) {
        for (size_t side = 0; side < ring.size(); ++side) ring[side].push_back(ring[(side + 1) % ring.size()][0]);
    }

    // The corners are in whole numbers.
    Ring outerRing(const std::vector<Place>& corners, const std::vector<float>& levels) {
        Ring ring(corners.size());
        for (size_t side = 0; side < ring.size(); ++side) {
            const Place from = corners[side], to = corners[(side + 1) % ring.size()];
            const std::vector<int32_t> cuts = cut(levels[side]);
            for (size_t i = 0; i + 1 < cuts.size(); ++i)
                ring[side].push_back(
                    add({from.u * kOne + (to.u - from.u) * cuts[i], from.v * kOne + (to.v - from.v) * cuts[i]}));
        }
        close(ring);
        return ring;
    }

    // Its vertices lie straight inwards from the cuts of the outer sides, of which it lacks `depth` at either end.
    Ring innerTriangle(const std::vector<int32_t>& cuts, size_t depth) {
        const size_t last = cuts.size() - 1 - depth;
        if (last == depth) return Ring(3, {add({kOne / 3, kOne / 3})});
        const int32_t inset = cuts[depth] / 3;
        Ring ring(3);
        for (size_t side = 0; side < ring.size(); ++side) {
            for (size_t i = depth; i < last; ++i) {
                // The weights of the side's end, of the opposite corner, and of the side's start.
                const int32_t end = i == depth ? 2 * inset : cuts[i] - inset;
                const std::array<int32_t, 3> weights = {end, 2 * inset, kOne - end - 2 * inset};
                ring[side].push_back(add({weights[(4 - side) % 3], weights[(5 - side) % 3]}));
            }
        }
        close(ring);
        return ring;
    }

    // Each triangle takes the segment whose middle comes first along the side.
    void stitch(const Ring& outer, const Ring& inner) {
        for (size_t side = 0; side < outer.size(); ++side) {
            const std::vector<uint16_t>&far = outer[side], &near = inner[side];
            const size_t farSegments = far.size() - 1, nearSegments = near.size() - 1;
            for (size_t i = 0, j = 0; i < farSegments || j < nearSegments;) {
                const bool farFirst = (2 * i + 1) * (nearSegments + 2) <= (2 * j + 3) * farSegments;
                if (j == nearSegments || (i < farSegments && farFirst)) {
                    addTriangle(far[i], far[i + 1], near[j]);
                    ++i;
                } else {
                    addTriangle(far[i], near[j + 1], near[j]);
                    ++j;
                }
            }
        }
    }

    TessMode mode_;
    const TessLevels& levels_;
    Tessellation& result_;
    uint16_t* nextIndex_ = result_.indices.data();
};

}  // namespace

TessLevels effectiveLevels(TessMode mode, const TessLevels& levels) {
    const unsigned outers = mode.domain == TessDomain::Quads ? 4 : mode.domain == TessDomain::Triangles ? 3 : 2;
    const unsigned inners = outers - 2;
    TessLevels effective = {};
    for (unsigned i = 0; i < outers; ++i) {
        if (!(levels.outer[i] > 0)) return {};
        const bool countsLines = mode.domain == TessDomain::Isolines && i == 0;
        effective.outer[i] = effectiveLevel(countsLines ? TessSpacing::Equal : mode.spacing, levels.outer[i]);
    }
    for (unsigned i = 0; i < inners; ++i) effective.inner[i] = effectiveLevel(mode.spacing, levels.inner[i]);

    // An inner level of one counts as a little more, unless the patch stays in one piece.
    constexpr float kJustAboveOne = 1 + 0x1p-23f;
    const bool isCut = std::max(std::ranges::max(effective.outer), std::ranges::max(effective.inner)) > 1;
    for (unsigned i = 0; isCut && i < inners; ++i)
        if (effective.inner[i] == 1) effective.inner[i] = effectiveLevel(mode.spacing, kJustAboveOne);
    return effective;
}

size_t mostVerticesFor(TessMode mode, const TessLevels& effective) {
    const auto cuts = [](float level) { return static_cast<size_t>(level) + 3; };
    const auto& [outer, inner] = effective;
    if (mode.domain == TessDomain::Isolines) return cuts(outer[0]) * cuts(outer[1]);
    const size_t inside = cuts(inner[0]) * cuts(inner[mode.domain == TessDomain::Quads ? 1 : 0]);
    return inside + cuts(outer[0]) + cuts(outer[1]) + cuts(outer[2]) + cuts(outer[3]);
}

Tessellation::Tessellation(TessMode mode, const TessLevels& effective) {
    if (effective.outer[0] == 0) return;
    // A flat mesh has fewer than two triangles for each vertex.
    vertices.reserve(mostVerticesFor(mode, effective));
    indices.resize(6 * mostVerticesFor(mode, effective));
    Generator generator(mode, effective, *this);
    switch (mode.domain) {
    case TessDomain::Triangles: generator.makeTriangles(); break;
    case TessDomain::Quads: generator.makeQuads(); break;
    case TessDomain::Isolines: generator.makeIsolines(); break;
    }
    indices.resize(mode.points ? vertices.size() : generator.indexCount());
    if (mode.points) std::iota(indices.begin(), indices.end(), 0);
}

}  // namespace tessera::pipeline
