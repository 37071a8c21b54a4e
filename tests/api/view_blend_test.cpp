// Arrays of viewports, and the advanced blend equations.
#include <array>

#include "api/harness.h"

namespace tessera::test {
namespace {

using Viewports = CompatibilityTest;
using AdvancedBlending = EsTest;

std::array<float, 4> viewportAt(GLuint index) {
    std::array<float, 4> area = {};
    glGetFloati_v(GL_VIEWPORT, index, area.data());
    return area;
}

TEST_F(Viewports, EachHasItsAreaScissorBoxAndDepthRange) {
    useProgram(
        "#version 430\n#extension GL_ARB_shader_viewport_layer_array : require\n"
        "in vec4 position; void main() { gl_Position = position; gl_ViewportIndex = 9; }",
        "#version 430\nout vec4 color; void main() { color = vec4(1); }");
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glViewportIndexedf(9, 16, 0, 16, kSize);
    glScissorIndexed(9, 0, 0, kSize, 8);
    glEnablei(GL_SCISSOR_TEST, 9);
    glDepthRangeIndexed(9, 0, 0.5);
    drawRectangle();
    EXPECT_TRUE(areaIs({16, 0, 16, 8}, kWhite));
    EXPECT_TRUE(areaIs({0, 8, kSize, kSize - 8}, kTransparent));
    EXPECT_TRUE(areaIs({0, 0, 16, 8}, kTransparent));
    EXPECT_NEAR(depthAt(20, 4), 0.25, 1e-6);
}

TEST_F(Viewports, ListsAndTheAttributeStackHoldThemAll) {
    std::array<float, 8> areas = {1.5f, 2, 3, 4, 5, 6, 7, 8};
    glNewList(1, GL_COMPILE);
    glViewportArrayv(14, 2, areas.data());
    glEndList();
    areas = {};
    glCallList(1);
    glEnablei(GL_SCISSOR_TEST, 3);
    glPushAttrib(GL_VIEWPORT_BIT | GL_ENABLE_BIT);
    glViewport(0, 0, 9, 9);
    glDisable(GL_SCISSOR_TEST);
    EXPECT_EQ(viewportAt(15), (std::array<float, 4>{0, 0, 9, 9}));
    glPopAttrib();
    EXPECT_EQ(viewportAt(14), (std::array<float, 4>{1.5f, 2, 3, 4}));
    EXPECT_EQ(viewportAt(15), (std::array<float, 4>{5, 6, 7, 8}));
    EXPECT_TRUE(glIsEnabledi(GL_SCISSOR_TEST, 3));
    EXPECT_FALSE(glIsEnabled(GL_SCISSOR_TEST));
    glViewportArrayv(15, 2, areas.data());
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
}

void useBlendedColor(const std::string& qualifier, const std::string& color) {
    useProgram(
        "#version 320 es\nin vec4 position; void main() { gl_Position = position; }",
        "#version 320 es\nlayout(" + qualifier + ") out; out highp vec4 color; void main() { color = " + color + "; }");
    glEnable(GL_BLEND);
}

TEST_F(AdvancedBlending, OpaqueColorsAreMixedByTheEquation) {
    const std::pair<GLenum, Color> cases[] = {{GL_MULTIPLY_KHR, {41, 61, 41}},    {GL_SCREEN_KHR, {214, 194, 214}},
                                              {GL_OVERLAY_KHR, {82, 133, 173}},   {GL_COLORDODGE_KHR, {255, 255, 255}},
                                              {GL_COLORBURN_KHR, {0, 0, 0}},      {GL_DIFFERENCE_KHR, {153, 51, 153}},
                                              {GL_SOFTLIGHT_KHR, {89, 141, 180}}, {GL_HSL_COLOR_KHR, {205, 103, 52}}};
    useBlendedColor("blend_support_all_equations", "vec4(0.8, 0.4, 0.2, 1)");
    glClearColor(0.2f, 0.6f, 0.8f, 1);
    for (const auto& [equation, expected] : cases) {
        glClear(GL_COLOR_BUFFER_BIT);
        glBlendEquation(equation);
        drawRectangle();
        EXPECT_TRUE(allPixelsAre(expected, 1)) << std::hex << equation;
    }
}

TEST_F(AdvancedBlending, AlphasWeighWhatEachColorCovers) {
    useBlendedColor("blend_support_multiply", "vec4(0.4, 0.4, 0, 0.4)");
    glClearColor(0.6f, 0, 0.6f, 0.6f);
    glClear(GL_COLOR_BUFFER_BIT);
    glBlendEquation(GL_MULTIPLY_KHR);
    drawRectangle();
    EXPECT_TRUE(allPixelsAre({194, 41, 92, 194}, 1));
}

TEST_F(AdvancedBlending, TheShaderMustNameTheEquation) {
    useBlendedColor("blend_support_multiply", "vec4(1)");
    glBlendEquation(GL_MULTIPLY_KHR);
    drawRectangle();
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
    glBlendEquation(GL_SCREEN_KHR);
    drawRectangle();
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glBlendEquationSeparate(GL_MULTIPLY_KHR, GL_MULTIPLY_KHR);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
}

}  // namespace
}  // namespace tessera::test
