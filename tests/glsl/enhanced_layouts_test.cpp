// The layouts of GLSL 4.40: where they put values, and what they refuse.
#include <gtest/gtest.h>

#include <tuple>

#include "glsl/harness.h"
#include "support/text.h"

namespace tessera::glsl {
namespace {

Built buildVertex(std::string_view globals, std::string_view body = "", const LinkRequest& request = {}) {
    return build({vertex(text("#version 460\n{}\nvoid main() {{ {} }}", globals, body))}, request, {.maxVersion = 460});
}

TEST(EnhancedLayouts, PlaceTheMembersOfABlock) {
    const Built built = buildVertex(R"(const int kBase = 16;
        layout(std140, align = 8) uniform B {
            float a, b; layout(offset = 2 * kBase) vec3 c; layout(align = 4) float d; layout(offset = 52, align = 64) int e;
        };)");
    ASSERT_TRUE(built.program) << built.log;
    std::vector<uint32_t> offsets;
    for (const Uniform& member : built.program->reflection.uniforms) offsets.push_back(member.offset);
    EXPECT_EQ(offsets, (std::vector<uint32_t>{0, 8, 32, 44, 64}));
}

TEST(EnhancedLayouts, OlderVersionsTakeParenthesesAndNoOtherExpression) {
    const auto placed = [](std::string_view location) {
        return build({vertex(
            text("#version 330\nlayout(location = {}) in vec4 a; void main() {{ gl_Position = a; }}", location))});
    };
    const Built built = placed("((3))");
    ASSERT_TRUE(built.program) << built.log;
    EXPECT_EQ(built.program->reflection.attributes[0].location, 3);
    EXPECT_FALSE(placed("(1 + 2)").program);
    EXPECT_FALSE(placed("(3").program);
}

TEST(EnhancedLayouts, ReadAttributesFromTheirComponents) {
    const Built built =
        buildVertex("layout(location = 1, component = 3) in float w; layout(location = 1, component = 1) in vec2 yz;",
                    "gl_Position = vec4(w, yz, 0);");
    ASSERT_TRUE(built.program) << built.log;
    Vertices inputs = {};
    for (uint32_t component = 4; component < 8; ++component) inputs[component][0] = 100 + component;
    const Vertices outputs = runVertexShader(*built.program, *codegen::findTarget("interp"), inputs);
    const unsigned position = pipeline::varying::kPosition;
    EXPECT_EQ((std::array{outputs[position][0], outputs[position + 1][0], outputs[position + 2][0]}),
              (std::array{107u, 105u, 106u}));
    EXPECT_EQ(built.program->reflection.attributes[0].component, 3);
}

TEST(EnhancedLayouts, LayOutCaptureBuffersInPlaceOfTheRequest) {
    const Built built = buildVertex(R"(struct S { float f; double d; float g; };
        layout(xfb_offset = 8) out S s; layout(xfb_offset = 32) out float last;
        layout(xfb_buffer = 1, xfb_stride = 24) out B { float skipped; layout(xfb_offset = 4) vec2 v; } b[2];
        layout(xfb_buffer = 3, xfb_stride = 16) out;)",
                                    "s.f = b[0].v.x = 1;", {.capturedVaryings = {"ignored"}});
    ASSERT_TRUE(built.program) << built.log;
    using Row = std::tuple<std::string, int, int>;
    std::vector<Row> rows;
    for (const CapturedVarying& each : built.program->reflection.capturedVaryings)
        rows.emplace_back(each.name, each.buffer, each.offset);
    EXPECT_EQ(rows,
              (std::vector<Row>{
                  {"s.f", 0, 8}, {"s.d", 0, 16}, {"s.g", 0, 24}, {"last", 0, 32}, {"B[0].v", 1, 4}, {"B[1].v", 2, 4}}));
    EXPECT_EQ(built.program->reflection.captureStrides, (std::array{40u, 24u, 24u, 0u}));
}

TEST(EnhancedLayouts, NameEachFault) {
    const std::pair<std::string_view, std::string_view> faults[] = {
        {"layout(location = 1 - 2) out float a;", "negative"},
        {"uniform int n; layout(location = n) out float a;", "must be a constant integer"},
        {"layout(component = 1) out float a;", "needs a location"},
        {"layout(location = 0, component = 2) out vec3 a;", "does not fit"},
        {"layout(location = 0, component = 1) out double a;", "component 0 or 2"},
        {"layout(location = 0, component = 0) out mat2 a;", "cannot have a component"},
        {"layout(location = 0) out vec2 a; layout(location = 0, component = 1) out float b;", "share location 0"},
        {"layout(location = 0) out float a; layout(location = 0, component = 1) out int b;", "kind of number"},
        {"layout(location = 0) out float a; layout(location = 0, component = 1) flat out float b;",
         "interpolated differently"},
        {"out B { layout(location = 0) float a; } b[2];", "array of blocks"},
        {"uniform B { layout(offset = 0) float a; };", "'std140' or 'std430'"},
        {"layout(std140) uniform B { layout(offset = 4) vec2 a; };", "multiple of 8"},
        {"layout(std140) uniform B { vec2 a; layout(offset = 4) float b; };", "previous member"},
        {"layout(std430) buffer B { layout(align = 12) float a; };", "power of 2"},
        {"layout(xfb_offset = 4) out double a;", "multiple of 8"},
        {"layout(xfb_offset = 0) out float a[];", "without a size"},
        {"layout(xfb_offset = 0) out float a[100000000];", "beyond the limit"},
        {"layout(xfb_offset = 0) out vec2 a; layout(xfb_offset = 4) out float b;", "overlap"},
        {"layout(xfb_offset = 0, xfb_stride = 4) out vec2 a;", "beyond the xfb_stride"},
        {"layout(xfb_stride = 4) out; layout(xfb_stride = 8) out;", "another stride"},
        {"layout(xfb_buffer = 3, xfb_offset = 0) out B { float a; } b[2];", "beyond the last"},
        {"out B { layout(xfb_buffer = 1) float a; };", "its block's xfb_buffer"},
        {"layout(xfb_offset = 0) in float a;", "does not apply"},
    };
    for (const auto& [globals, cause] : faults) {
        const Built built = buildVertex(globals);
        EXPECT_FALSE(built.program) << globals;
        EXPECT_NE(built.log.find(cause), std::string::npos) << globals << '\n' << built.log;
    }
}

}  // namespace
}  // namespace tessera::glsl
