// Which pixels a primitive covers, and the values that they get.
#include <algorithm>
#include <cmath>
#include <random>

#include "cpu/canvas.h"

namespace tessera::cpu::test {
namespace {

// A grid of triangles from `low` to `high` whose inner vertices are shaken, in steps that often hit pixel centres.
std::vector<Vertex> shakenMesh(float low, float high, int cells, bool perspective) {
    std::mt19937 random(cells);
    const float cell = (high - low) / static_cast<float>(cells);
    const auto coordinate = [&](int index) {
        const float shake = index == 0 || index == cells ? 0 : static_cast<float>(random() % 100) / 500 * cell;
        return std::floor(2 * (low + static_cast<float>(index) * cell + shake)) / 2;
    };
    std::vector<Vertex> grid, triangles;
    for (int y = 0; y <= cells; ++y)
        for (int x = 0; x <= cells; ++x)
            grid.push_back(
                {coordinate(x), coordinate(y), 0.5f, perspective ? 1 + static_cast<float>(random() % 8) : 1});
    for (int y = 0; y < cells; ++y)
        for (int x = 0; x < cells; ++x)
            for (const int corner : {0, 1, cells + 1, 1, cells + 1, cells + 2})
                triangles.push_back(grid[y * (cells + 1) + x + corner]);
    return triangles;
}

TEST(Raster, MeshesCoverEverySampleOnce) {
    struct Case {
        float low, high;
        int cells;
        uint32_t samples;
    };
    for (const Case& mesh :
         {Case{0, 300, 100, 1}, {0, 300, 7, 1}, {-2000, 2500, 9, 1}, {-90000, 80000, 2, 1}, {0, 300, 60, 4}}) {
        Canvas canvas(300, 300, kRgba32Float, mesh.samples);
        const auto counter = device().createCounter();
        canvas.state.queries.samplesPassed = counter.get();
        canvas.accumulate();
        canvas.draw(Topology::Triangles, shakenMesh(mesh.low, mesh.high, mesh.cells, true));
        const std::vector<float> reds = canvas.reds();
        EXPECT_EQ(std::count(reds.begin(), reds.end(), 1.0f), 300 * 300) << mesh.cells;
        EXPECT_EQ(canvas.queue->read(*counter), 300 * 300 * mesh.samples) << mesh.cells;
    }
}

TEST(Raster, LeftAndBottomEdgesOwnTheirPixels) {
    Canvas canvas(5, 4);
    canvas.drawRectangle(1.5f, 0.5f, 3.5f, 2.5f);
    EXPECT_EQ(canvas.picture(), ".....\n.....\n.11..\n.11..\n");
}

TEST(Raster, LineLoopsDrawEachCornerOnce) {
    Canvas canvas(6, 5);
    canvas.accumulate();
    canvas.draw(Topology::LineLoop, {{0.5f, 0.5f}, {4.5f, 0.5f}, {4.5f, 3.5f}, {0.5f, 3.5f}});
    EXPECT_EQ(canvas.picture(), "......\n11111.\n1...1.\n1...1.\n11111.\n");
}

TEST(Raster, StippleRunsOnAlongAStrip) {
    Canvas canvas(9, 2);
    canvas.state.raster.lineStippled = true;
    canvas.state.raster.lineStipple = 0x3333;
    canvas.state.raster.lineWidth = 2;
    canvas.draw(Topology::LineStrip, {{0.5f, 1}, {3.5f, 1}, {8.5f, 1}});
    EXPECT_EQ(canvas.picture(), "11..11...\n11..11...\n");
}

TEST(Raster, PointsSnapToTheGrid) {
    Canvas canvas(7, 3);
    canvas.state.raster.pointSize = 2.9f;
    canvas.draw(Topology::Points, {{1.9f, 1.1f}});
    canvas.state.raster.pointSize = 2;
    canvas.draw(Topology::Points, {{5.4f, 0.6f}, {7.5f, 1}});
    EXPECT_EQ(canvas.picture(), "111....\n111.11.\n111.11.\n");
}

TEST(Raster, AWireframeQuadHasNoDiagonal) {
    Canvas canvas(4, 4);
    canvas.state.raster.fill = {FillMode::Line, FillMode::Line};
    canvas.drawRectangle(0.5f, 0.5f, 3.5f, 3.5f);
    EXPECT_EQ(canvas.picture(), "1111\n1..1\n1..1\n1111\n");
}

TEST(Raster, InterpolationIsPerspectiveCorrectThroughClipping) {
    Canvas canvas(200, 2);
    const auto vertex = [](float x, float y, float red) { return Vertex{x, y, red * 2 - 0.5f, 1 + 3 * red, {red}}; };
    canvas.draw(Topology::TriangleStrip, {vertex(0, 0, 0), vertex(0, 2, 0), vertex(200, 0, 1), vertex(200, 2, 1)});
    const std::vector<float> reds = canvas.reds();
    for (size_t x = 0; x < 200; ++x) {
        const float along = (static_cast<float>(x) + 0.5f) / 200;
        EXPECT_NEAR(reds[x], x >= 50 && x < 150 ? along / 4 / (1 - along + along / 4) : 0, 1e-5) << x;
    }
}

TEST(Raster, PositionsThatAreNotFiniteDrawNothing) {
    for (const float wild : {NAN, INFINITY, -INFINITY}) {
        Canvas canvas(2, 2);
        for (const Topology topology : {Topology::Triangles, Topology::LineStrip})
            canvas.draw(topology, {{0, 0}, {wild, 0}, {0, 2}});
        EXPECT_EQ(canvas.picture(), "..\n..\n");
    }
}

}  // namespace
}  // namespace tessera::cpu::test
