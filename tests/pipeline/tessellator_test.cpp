// The primitive generator tiles its domain, whatever the levels.
#include "pipeline/amplification/tessellator.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

namespace tessera::pipeline {
namespace {

struct Tessellation {
    std::vector<std::array<float, 2>> vertices;
    std::vector<uint16_t> indices;
};

Tessellation tessellate(TessMode mode, const TessLevels& levels) {
    const TessLevels effective = effectiveLevels(mode, levels);
    const TessMesh mesh(mode, segmentsOf(mode, effective));
    std::vector<DomainVertex> placed(mesh.vertexCount + 1);
    placeVertices(mode, effective, 7, placed.data());
    EXPECT_EQ(std::ranges::count(placed, 7u, &DomainVertex::patch), mesh.vertexCount);
    Tessellation result = {{}, mesh.indices};
    for (uint32_t i = 0; i < mesh.vertexCount; ++i) result.vertices.push_back({placed[i].u, placed[i].v});
    return result;
}

TEST(Tessellator, CoversTheDomainWithTrianglesThatShareTheirEdges) {
    std::mt19937 random(1);
    const auto level = [&] { return random() % 4 == 0 ? 1.0f : static_cast<float>(random() % 700) / 10 + 0.1f; };
    for (int round = 0; round < 300; ++round) {
        const TessMode mode = {static_cast<TessDomain>(round % 2), static_cast<TessSpacing>(round % 3), round % 5 == 0};
        const Tessellation result = tessellate(mode, {{level(), level(), level(), level()}, {level(), level()}});
        double area = 0;
        std::map<std::pair<int, int>, int> edges;
        for (size_t i = 0; i < result.indices.size(); i += 3) {
            const auto a = result.vertices[result.indices[i]], b = result.vertices[result.indices[i + 1]],
                       c = result.vertices[result.indices[i + 2]];
            const double own =
                (double{b[0] - a[0]} * (c[1] - a[1]) - double{c[0] - a[0]} * (b[1] - a[1])) / (mode.clockwise ? -2 : 2);
            ASSERT_GT(own, -1e-7) << round;
            area += own;
            for (size_t k = 0; k < 3; ++k) ++edges[{result.indices[i + k], result.indices[i + (k + 1) % 3]}];
        }
        EXPECT_NEAR(area, mode.domain == TessDomain::Quads ? 1 : 0.5, 1e-9) << round;
        for (const auto& [edge, count] : edges) {
            const auto [u, v] = result.vertices[edge.first];
            const bool isOutside =
                u == 0 || v == 0 || (mode.domain == TessDomain::Quads ? u == 1 || v == 1 : u + v == 1);
            ASSERT_TRUE(count == 1 && (isOutside || edges.contains({edge.second, edge.first}))) << round;
        }
    }
}

TEST(Tessellator, CutsASideAlikeFromBothEnds) {
    const Tessellation line = tessellate({TessDomain::Isolines, TessSpacing::FractionalOdd}, {{1, 3.5f}});
    ASSERT_EQ(line.vertices.size(), 6u);
    EXPECT_NEAR(line.vertices[1][0], 1 / 3.5, 1e-6);
    for (size_t i = 0; i < 6; ++i) EXPECT_EQ(line.vertices[i][0], 1 - line.vertices[5 - i][0]);
}

TEST(Tessellator, DiscardsAPatchOnlyForTheOuterLevelsThatItUses) {
    EXPECT_TRUE(tessellate({TessDomain::Quads}, {{1, 1, 1, NAN}, {1, 1}}).indices.empty());
    EXPECT_EQ(tessellate({TessDomain::Triangles}, {{1, 1, 1, NAN}, {-1, 0}}).indices.size(), 3u);
}

}  // namespace
}  // namespace tessera::pipeline
