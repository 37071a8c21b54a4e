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
#include <span>
#include <utility>

namespace tessera::pipeline {
namespace {

constexpr int32_t kOne = 1 << 23;

float effectiveLevel(TessSpacing spacing, float level) {
    const float lowest = spacing == TessSpacing::FractionalEven ? 2 : 1;
    const float highest = kMaxTessLevel - (spacing == TessSpacing::FractionalOdd ? 1 : 0);
    const float clamped = level > lowest ? std::min(level, highest) : lowest;
    return spacing == TessSpacing::Equal ? std::ceil(clamped) : clamped;
}

unsigned segmentsFor(TessSpacing spacing, float level) {
    const auto segments = static_cast<unsigned>(std::ceil(level));
    if (spacing == TessSpacing::Equal || segments == 0) return segments;
    return segments % 2 == (spacing == TessSpacing::FractionalOdd ? 1 : 0) ? segments : segments + 1;
}

TessSpacing spacingOfOuter(TessMode mode, unsigned index) {
    return mode.domain == TessDomain::Isolines && index == 0 ? TessSpacing::Equal : mode.spacing;
}

// ---- Vertices. They are numbered ring by ring, and counterclockwise from the start of outer level 0's side.

// Where the segments of a side end, from 0 to kOne. The two short ones of a fractional level lie nearest to the middle.
struct Cuts {
    Cuts(TessSpacing spacing, float level) : segments(segmentsFor(spacing, level)) {
        const double length = kOne / double{level};
        for (unsigned i = 0; i <= segments / 2; ++i) {
            const double place = i < segments / 2 ? i * length : (kOne - (segments % 2 != 0 ? length : 0)) / 2;
            at[i] = static_cast<int32_t>(std::lrint(place));
            at[segments - i] = kOne - at[i];
        }
    }

    unsigned segments;
    std::array<int32_t, kMaxTessLevel + 1> at = {};
};

class VertexPlacer {
public:
    VertexPlacer(TessMode mode, const TessLevels& levels, uint32_t patch, DomainVertex* vertices)
        : mode_(mode), levels_(levels), patch_(patch), next_(vertices) {}

    void placeIsolines() {
        const Cuts lines(TessSpacing::Equal, levels_.outer[0]), cuts(mode_.spacing, levels_.outer[1]);
        for (unsigned line = 0; line < lines.segments; ++line)
            for (unsigned i = 0; i <= cuts.segments; ++i) add(cuts.at[i], lines.at[line]);
    }

    void placeTriangles() {
        placeOutline(std::array<Corner, 3>{{{0, 1}, {0, 0}, {1, 0}}});
        const Cuts cuts(mode_.spacing, levels_.inner[0]);
        for (unsigned depth = 1; 2 * depth < cuts.segments; ++depth) placeInnerTriangle(cuts, depth);
        if (cuts.segments % 2 == 0) add(kOne / 3, kOne / 3);
    }

    // All that lies inside the outer ring is one grid, row by row.
    void placeQuads() {
        placeOutline(std::array<Corner, 4>{{{0, 1}, {0, 0}, {1, 0}, {1, 1}}});
        const Cuts us(mode_.spacing, levels_.inner[0]), vs(mode_.spacing, levels_.inner[1]);
        for (unsigned y = 1; y < vs.segments; ++y)
            for (unsigned x = 1; x < us.segments; ++x) add(us.at[x], vs.at[y]);
    }

private:
    struct Corner {
        int32_t u, v;
    };

    void add(int32_t u, int32_t v) { *next_++ = {static_cast<float>(u) / kOne, static_cast<float>(v) / kOne, patch_}; }

    void placeOutline(std::span<const Corner> corners) {
        for (size_t side = 0; side < corners.size(); ++side) {
            const Corner from = corners[side], to = corners[(side + 1) % corners.size()];
            const Cuts cuts(mode_.spacing, levels_.outer[side]);
            for (unsigned i = 0; i < cuts.segments; ++i)
                add(from.u * kOne + (to.u - from.u) * cuts.at[i], from.v * kOne + (to.v - from.v) * cuts.at[i]);
        }
    }

    // Its vertices lie straight inwards from the cuts of the outer sides, of which it lacks `depth` at either end.
    void placeInnerTriangle(const Cuts& cuts, unsigned depth) {
        const int32_t inset = cuts.at[depth] / 3;
        for (unsigned side = 0; side < 3; ++side) {
            for (unsigned i = depth; i < cuts.segments - depth; ++i) {
                // The weights of the side's end, of the opposite corner, and of the side's start.
                const int32_t end = i == depth ? 2 * inset : cuts.at[i] - inset;
                const std::array<int32_t, 3> weights = {end, 2 * inset, kOne - end - 2 * inset};
                add(weights[(4 - side) % 3], weights[(5 - side) % 3]);
            }
        }
    }

    TessMode mode_;
    const TessLevels& levels_;
    uint32_t patch_;
    DomainVertex* next_;
};

// ---- Primitives

class Connector {
public:
    Connector(TessMode mode, const TessSegments& segments, TessMesh& mesh)
        : clockwise_(mode.clockwise), segments_(segments), mesh_(mesh) {}

    void connectIsolines() {
        for (unsigned line = 0; line < segments_[0]; ++line) {
            const uint32_t first = take(segments_[1] + 1);
            for (unsigned i = 0; i < segments_[1]; ++i) add({first + i, first + i + 1});
        }
    }

    void connectTriangles() {
        Ring outer = takeRing({segments_[0], segments_[1], segments_[2]});
        for (unsigned depth = 1; 2 * depth <= segments_[kInner]; ++depth) {
            const unsigned length = segments_[kInner] - 2 * depth;
            Ring inner = length != 0 ? takeRing({length, length, length}) : Ring(3, {take(1)});
            stitch(outer, inner);
            outer = std::move(inner);
        }
        if (outer[0].size() == 2) addTriangle(outer[0][0], outer[1][0], outer[2][0]);
    }

    void connectQuads() {
        const Ring outer = takeRing({segments_[0], segments_[1], segments_[2], segments_[3]});
        if (segments_[kInner] == 1) return addQuad(outer[1][0], outer[2][0], outer[3][0], outer[0][0]);

        const uint32_t columns = segments_[kInner] - 1, rows = segments_[kInner + 1] - 1, first = take(columns * rows);
        const auto at = [&](uint32_t x, uint32_t y) { return first + y * columns + x; };
        Ring inner(4);
        for (uint32_t y = 0; y < rows; ++y)
            inner[0].push_back(at(0, rows - 1 - y)), inner[2].push_back(at(columns - 1, y));
        for (uint32_t x = 0; x < columns; ++x)
            inner[1].push_back(at(x, 0)), inner[3].push_back(at(columns - 1 - x, rows - 1));
        stitch(outer, inner);
        // Diagonals point to the middle, which keeps the mesh symmetrical.
        for (uint32_t y = 1; y < rows; ++y) {
            for (uint32_t x = 1; x < columns; ++x) {
                const uint32_t a = at(x - 1, y - 1), b = at(x, y - 1), c = at(x, y), d = at(x - 1, y);
                (2 * x <= columns) == (2 * y <= rows) ? addQuad(a, b, c, d) : addQuad(b, c, d, a);
            }
        }
    }

private:
    static constexpr size_t kInner = 4;

    // Its sides, counterclockwise. Each has both its corners.
    using Ring = std::vector<std::vector<uint32_t>>;

    // Returns the first of so many further vertices.
    uint32_t take(uint32_t count) { return std::exchange(mesh_.vertexCount, mesh_.vertexCount + count); }

    Ring takeRing(std::initializer_list<unsigned> lengths) {
        Ring ring;
        for (const unsigned length : lengths) {
            std::vector<uint32_t>& side = ring.emplace_back(length + 1);
            std::iota(side.begin(), side.end(), take(length));
        }
        ring.back().back() = ring[0][0];
        return ring;
    }

    void add(std::initializer_list<uint32_t> corners) {
        for (const uint32_t corner : corners) mesh_.indices.push_back(static_cast<uint16_t>(corner));
    }

    void addTriangle(uint32_t a, uint32_t b, uint32_t c) { clockwise_ ? add({a, c, b}) : add({a, b, c}); }

    void addQuad(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
        addTriangle(a, b, c);
        addTriangle(a, c, d);
    }

    // Each triangle takes the segment whose middle comes first along the side.
    void stitch(const Ring& outer, const Ring& inner) {
        for (size_t side = 0; side < outer.size(); ++side) {
            const std::vector<uint32_t>&far = outer[side], &near = inner[side];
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

    bool clockwise_;
    const TessSegments& segments_;
    TessMesh& mesh_;
};

}  // namespace

TessLevels effectiveLevels(TessMode mode, const TessLevels& levels) {
    const unsigned outers = mode.domain == TessDomain::Quads ? 4 : mode.domain == TessDomain::Triangles ? 3 : 2;
    const unsigned inners = outers - 2;
    TessLevels effective = {};
    for (unsigned i = 0; i < outers; ++i) {
        if (!(levels.outer[i] > 0)) return {};
        effective.outer[i] = effectiveLevel(spacingOfOuter(mode, i), levels.outer[i]);
    }
    for (unsigned i = 0; i < inners; ++i) effective.inner[i] = effectiveLevel(mode.spacing, levels.inner[i]);

    // An inner level of one counts as a little more, unless the patch stays in one piece.
    constexpr float kJustAboveOne = 1 + 0x1p-23f;
    const bool isCut = std::max(std::ranges::max(effective.outer), std::ranges::max(effective.inner)) > 1;
    for (unsigned i = 0; isCut && i < inners; ++i)
        if (effective.inner[i] == 1) effective.inner[i] = effectiveLevel(mode.spacing, kJustAboveOne);
    return effective;
}

TessSegments segmentsOf(TessMode mode, const TessLevels& effective) {
    TessSegments segments = {};
    for (unsigned i = 0; i < 4; ++i) segments[i] = segmentsFor(spacingOfOuter(mode, i), effective.outer[i]);
    for (unsigned i = 0; i < 2; ++i) segments[4 + i] = segmentsFor(mode.spacing, effective.inner[i]);
    return segments;
}

TessMesh::TessMesh(TessMode mode, const TessSegments& segments) {
    if (segments[0] == 0) return;
    Connector connector(mode, segments, *this);
    switch (mode.domain) {
    case TessDomain::Triangles: connector.connectTriangles(); break;
    case TessDomain::Quads: connector.connectQuads(); break;
    case TessDomain::Isolines: connector.connectIsolines(); break;
    }
    if (!mode.points) return;
    indices.resize(vertexCount);
    std::iota(indices.begin(), indices.end(), 0);
}

void placeVertices(TessMode mode, const TessLevels& effective, uint32_t patch, DomainVertex* vertices) {
    if (effective.outer[0] == 0) return;
    VertexPlacer placer(mode, effective, patch, vertices);
    switch (mode.domain) {
    case TessDomain::Triangles: return placer.placeTriangles();
    case TessDomain::Quads: return placer.placeQuads();
    case TessDomain::Isolines: return placer.placeIsolines();
    }
}

}  // namespace tessera::pipeline
