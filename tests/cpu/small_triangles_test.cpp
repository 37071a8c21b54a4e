// Small triangles are set up a vector at a time if a draw has several, and one by one otherwise. The bits must agree.
#include <random>

#include "cpu/canvas.h"

namespace tessera::cpu::test {
namespace {

constexpr uint32_t kFieldSide = 150;

// Of all sizes around the limit of smallness, often through pixel centres, and partly outside the view.
std::vector<Vertex> scatteredTriangles(int count) {
    std::mt19937 random(count);
    const auto below = [&](uint32_t limit) { return static_cast<float>(random() % limit); };
    std::vector<Vertex> vertices;
    for (int i = 0; i < count; ++i) {
        const float x = below(kFieldSide + 20) - 10, y = below(kFieldSide + 20) - 10, grid = i % 2 == 0 ? 2 : 256;
        const auto width = static_cast<uint32_t>(grid) << random() % 8, height = static_cast<uint32_t>(grid)
                                                                                 << random() % 7;
        for (int corner = 0; corner < 3; ++corner)
            vertices.push_back({x + below(width) / grid,
                                y + below(height) / grid,
                                below(1000) / 980,
                                i % 2 == 0 ? 1 : 1 + below(8),
                                {below(1000) / 7, 0, 0, 1}});
    }
    return vertices;
}

void expectSameInOneDrawAndMany(uint32_t samples, FunctionRef<void(Canvas&)> arrange) {
    const std::vector<Vertex> vertices = scatteredTriangles(3000);
    const auto drawnInGroupsOf = [&](ptrdiff_t count) {
        Canvas canvas(kFieldSide, kFieldSide, kRgba32Float, samples);
        canvas.queue->clear(canvas.state.framebuffer, {.clearsDepth = true});
        canvas.state.output.depthTest = Compare::Less;
        canvas.state.output.depthWrite = true;
        arrange(canvas);
        for (auto first = vertices.begin(); first != vertices.end(); first += count)
            canvas.draw(Topology::Triangles, {first, first + count});
        return canvas.reds();
    };
    const std::vector<float> together = drawnInGroupsOf(std::ssize(vertices));
    EXPECT_GT(std::ranges::count_if(together, [](float red) { return red != 0; }), 5000);
    EXPECT_TRUE(together == drawnInGroupsOf(3));
}

TEST(SmallTriangles, MatchTheGeneralSetupWhenOpaque) {
    for (const uint32_t samples : {1, 4}) expectSameInOneDrawAndMany(samples, [](Canvas&) {});
}

TEST(SmallTriangles, BlendInOrder) {
    for (const uint32_t samples : {1, 4})
        expectSameInOneDrawAndMany(samples, [](Canvas& canvas) { canvas.accumulate(); });
}

TEST(SmallTriangles, AreCulledScissoredAndOffsetAlike) {
    for (const bool clockwise : {false, true}) {
        expectSameInOneDrawAndMany(1, [&](Canvas& canvas) {
            RasterState& raster = canvas.state.raster;
            raster.frontIsClockwise = clockwise;
            raster.cullBack = true;
            raster.scissor = {7, 13, 121, 110};
            raster.offsetEnabled.fill(true);
            raster.offsetFactor = -1.5f;
            raster.offsetUnits = 300;
        });
    }
}

}  // namespace
}  // namespace tessera::cpu::test
