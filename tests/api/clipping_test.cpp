// Primitives that reach far beyond the view, and wide ones at its sides.
#include <array>
#include <cmath>

#include "api/harness.h"

namespace tessera::test {
namespace {

constexpr int kView = 512;
using Point3 = std::array<float, 3>;

// The eye looks along -z with a field of 90 degrees. Each pixel gets the point that it sees, and a one.
class GroundPlane : public testing::TestWithParam<int> {
protected:
    void SetUp() override {
        GLuint names[2];
        glGenFramebuffers(1, &names[0]);
        glGenRenderbuffers(1, &names[1]);
        glBindFramebuffer(GL_FRAMEBUFFER, names[0]);
        glBindRenderbuffer(GL_RENDERBUFFER, names[1]);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA32F, kView, kView);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, names[1]);
        glViewport(0, 0, kView, kView);
        glEnable(GL_DEPTH_CLAMP);
        useProgram(
            "#version 330\nin vec3 position; out vec3 point; noperspective out vec2 onScreen;"
            "void main() { point = position; onScreen = position.xy / -position.z;"
            "              gl_Position = vec4(position.xy, -position.z - 0.25, -position.z); }",
            "#version 330\nin vec3 point; noperspective in vec2 onScreen; out vec4 color;"
            "void main() { color = vec4(point, 1 + length(onScreen - (gl_FragCoord.xy / 256 - 1))); }");
    }

    // In pixels: how far from its centre the worst one's point appears.
    static double drift(GLenum mode, const std::vector<Point3>& vertices, int leastPixels,
                        double screenTolerance = 0.004) {
        glClear(GL_COLOR_BUFFER_BIT);
        glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, vertices.data());
        glEnableVertexAttribArray(0);
        glDrawArrays(mode, 0, static_cast<GLsizei>(vertices.size()));
        std::vector<std::array<float, 4>> pixels(kView * kView);
        glReadPixels(0, 0, kView, kView, GL_RGBA, GL_FLOAT, pixels.data());
        double worst = 0, worstOnScreen = 0;
        int drawn = 0;
        for (int i = 0; i < kView * kView; ++i) {
            const auto [x, y, z, mark] = pixels[i];
            if (mark == 0) continue;
            ++drawn;
            const int column = i % kView, row = i / kView;
            const double error =
                std::hypot((x / -z + 1) * kView / 2 - column - 0.5, (y / -z + 1) * kView / 2 - row - 0.5);
            if (!(error <= worst)) worst = error;
            worstOnScreen = std::max(worstOnScreen, mark - 1.0);
        }
        EXPECT_GE(drawn, leastPixels);
        EXPECT_LT(worstOnScreen, screenTolerance);
        return worst;
    }

    Context context{Api::Compatibility};
    const float far = std::ldexp(1.0f, GetParam());
};

TEST_P(GroundPlane, EachPixelHoldsThePointThatItSees) {
    glDisable(GL_DEPTH_CLAMP);
    const std::vector<Point3> floor = {{-far, -1, -far}, {far, -1, -far}, {far, -1, far}, {-far, -1, far}};
    EXPECT_LT(drift(GL_TRIANGLE_FAN, floor, kView * kView * 45 / 100), 0.05);
}

TEST_P(GroundPlane, SoDoesARoadThatNeedsNoClipping) {
    EXPECT_LT(drift(GL_TRIANGLES, {{far / 2, -1, -far}, {-1, -1, -1}, {1, -1, -1}}, kView * kView / 5), 0.05);
}

TEST_P(GroundPlane, SoDoesAWallAsLargeAsAMap) {
    EXPECT_LT(drift(GL_TRIANGLES, {{-far, -far, -1}, {far, -far, -1}, {0, far, -1}}, kView * kView, INFINITY), 0.05);
}

// A line's pixels lie up to half a pixel beside it.
TEST_P(GroundPlane, SoDoLines) {
    EXPECT_LT(drift(GL_LINES, {{far / 2, -1, -far}, {-1, -1, -1}}, kView / 2, 0.01), 0.55);
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    EXPECT_LT(drift(GL_TRIANGLES, {{far / 2, -1, -far}, {-1, -1, -1}, {1, -1, -1}}, kView, 0.01), 0.55);
}

INSTANTIATE_TEST_SUITE_P(PowersOfTwo, GroundPlane, testing::Values(6, 13, 20));

void drawWidePoint(const char* version) {
    useProgram(version + std::string("in vec4 position; void main() { gl_Position = position; gl_PointSize = 16.; }"),
               version + std::string("out lowp vec4 color; void main() { color = vec4(1); }"));
    glVertexAttrib2f(0, -1.125f, 0);
    glDrawArrays(GL_POINTS, 0, 1);
}

using EsWidePoints = EsTest;

TEST_F(EsWidePoints, ShowWhatTheyCoverWhenTheirCentreIsOutside) {
    drawWidePoint("#version 300 es\n");
    EXPECT_TRUE(areaIs({0, 24, 4, 16}, kWhite));
    EXPECT_TRUE(areaIs({4, 0, 60, 64}, kTransparent));
}

TEST_F(EsWidePoints, StayInsideTheViewport) {
    glViewport(16, 16, 32, 32);
    drawWidePoint("#version 300 es\n");
    EXPECT_TRUE(areaIs({16, 24, 6, 16}, kWhite));
    EXPECT_TRUE(areaIs({0, 0, 16, 64}, kTransparent));
}

using DesktopWidePoints = CompatibilityTest;

TEST_F(DesktopWidePoints, AreClippedByTheirCentre) {
    glEnable(GL_PROGRAM_POINT_SIZE);
    drawWidePoint("#version 330\n");
    EXPECT_TRUE(allPixelsAre(kTransparent));
}

}  // namespace
}  // namespace tessera::test
