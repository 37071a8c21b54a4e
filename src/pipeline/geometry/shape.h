// What points, lines and triangles all become for the rasteriser: up to three edges within a rectangle.
#pragma once

#include <cstdlib>

#include "pipeline/draw_record.h"
#include "pipeline/geometry/bounds.h"

namespace tessera::pipeline {

constexpr int32_t kHalfPixel = kSubpixels / 2;

// In sub-pixels.
struct Point {
    int32_t x, y;
};

// The centre of pixel (x, y) is inside where kSubpixels * (perX * x + perY * y) + origin is not negative.
struct Edge {
    int32_t perX = 0, perY = 0;
    int64_t origin = 0;

    // The inside is on the left. A sample on the edge belongs to the shape whose left or bottom edge it is.
    static Edge between(Point from, Point to) {
        const int32_t perX = from.y - to.y, perY = to.x - from.x;
        const bool ownsTies = int64_t{perX} * 2 + (perY > 0 ? 1 : 0) > 0;
        return {perX, perY,
                int64_t{perX} * (kHalfPixel - from.x) + int64_t{perY} * (kHalfPixel - from.y) - (ownsTies ? 0 : 1)};
    }

    // More than the function differs between a pixel's centre and its samples.
    int32_t reach() const { return (std::abs(perX) + std::abs(perY)) / 2 + 1; }

    // In whole steps of perX and perY, which is as exact as pixel centres need.
    int64_t atPixel(int32_t x, int32_t y) const {
        return (origin >> kSubpixelBits) + int64_t{perX} * x + int64_t{perY} * y;
    }
};

struct Shape {
    std::array<Edge, 3> edges;
    Bounds bounds;

    // False only if no sample of the area can be inside.
    bool mayCover(const Bounds& area) const {
        for (const Edge& edge : edges) {
            const int64_t best =
                edge.atPixel(edge.perX > 0 ? area.right : area.left, edge.perY > 0 ? area.top : area.bottom);
            if (best + edge.reach() < 0) return false;
        }
        return true;
    }

    // True only if every sample of the area is inside.
    bool covers(const Bounds& area) const {
        return std::all_of(edges.begin(), edges.end(), [&](const Edge& edge) {
            const int64_t worst =
                edge.atPixel(edge.perX > 0 ? area.left : area.right, edge.perY > 0 ? area.bottom : area.top);
            return worst + 1 >= edge.reach();
        });
    }
};

}  // namespace tessera::pipeline
