// What points, lines and triangles all become for the rasteriser: up to three edges within a rectangle.
#pragma once

#include <cstdlib>

#include "pipeline/geometry/bounds.h"
#include "pipeline/stages/draw_record.h"

namespace tessera::pipeline {

constexpr int32_t kHalfPixel = kSubpixels / 2;

// In sub-pixels.
struct Point {
    int32_t x, y;
};

constexpr int32_t shiftRightSigned(int32_t value, int count) { return value >> count; }

// The fill rule, for C++ numbers or IR values. The function of the edge between two points is positive on its left. A
// sample that lies exactly on it belongs to the shape whose left or bottom edge it is, and every other edge subtracts
// one from its function, so that "inside" is always "not negative".
template <class Int>
struct EdgeSlopes {
    Int perX, perY;

    static EdgeSlopes between(Int fromX, Int fromY, Int toX, Int toY) { return {fromY - toY, toX - fromX}; }
    // The sum is negative where perX is, or where that is zero and perY is not positive. Its sign fills the result.
    Int tieBias() const { return shiftRightSigned(perX + perX + shiftRightSigned(perY - 1, 31), 31); }
};

// The centre of pixel (x, y) is inside where kSubpixels * (perX * x + perY * y) + origin is not negative.
struct Edge {
    int32_t perX = 0, perY = 0;
    int64_t origin = 0;

    static Edge between(Point from, Point to) {
        const auto slopes = EdgeSlopes<int32_t>::between(from.x, from.y, to.x, to.y);
        return {slopes.perX, slopes.perY,
                int64_t{slopes.perX} * (kHalfPixel - from.x) + int64_t{slopes.perY} * (kHalfPixel - from.y) +
                    slopes.tieBias()};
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
