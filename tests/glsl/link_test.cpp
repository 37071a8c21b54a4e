// Linking: its errors and warnings, and what reflection tells.
#include <gtest/gtest.h>

#include "glsl/harness.h"
#include "support/text.h"

namespace tessera::glsl {
namespace {

Source vertexWith(std::string_view globals, std::string_view body = "", std::string_view version = "330") {
    return vertex(text("#version {}\n{}\nvoid main() {{ gl_Position = vec4(0); {} }}", version, globals, body));
}

Source fragmentWith(std::string_view globals, std::string_view color = "0", std::string_view version = "330") {
    return fragment(
        text("#version {}\n{}\nout lowp vec4 color; void main() {{ color = vec4({}); }}", version, globals, color));
}

Source stageWith(pipeline::Stage stage, std::string_view globals, std::string_view body = "") {
    return {stage, text("#version 430\n{}\nvoid main() {{ {} }}", globals, body)};
}

Source computeWith(std::string_view globals, std::string_view body = "") {
    return stageWith(pipeline::Stage::Compute, text("layout(local_size_x = 1) in; {}", globals), body);
}

// As OpenGL 4.3 compiles.
const Options kLatest = {.maxVersion = 430};

template <class Range>
auto& named(const Range& resources, std::string_view name) {
    const auto found =
        std::find_if(resources.begin(), resources.end(), [&](const auto& each) { return each.name == name; });
    if (found == resources.end()) throw std::runtime_error(text("nothing is named {}", name));
    return *found;
}

Program linked(const std::vector<Source>& sources, const LinkRequest& request = {}) {
    Built built = build(sources, request, kLatest);
    if (!built.program) throw std::runtime_error(built.log);
    return std::move(*built.program);
}

TEST(Link, NamesEachFault) {
    const struct {
        std::vector<Source> sources;
        std::string_view cause;
        LinkRequest request = {};
    } faults[] = {
        {{vertex("void f() {}")}, "no vertex shader defines main"},
        {{vertex("void main() {}")}, "does not write gl_Position"},
        {{vertexWith("void f();", "f();")}, "no shader defines it"},
        {{vertexWith("void f(); void g() { f(); } void f() { g(); }")}, "no recursion"},
        {{vertexWith("", "", "300 es")}, "no fragment shader"},
        {{vertexWith(""), fragmentWith("", "0", "300 es")}, "cannot be linked together"},
        {{vertexWith("out vec2 texCoord;"), fragmentWith("in vec2 texcoord;", "texcoord.x")},
         "did you mean 'texCoord'?"},
        {{vertexWith("flat out float v;"), fragmentWith("in float v;")}, "interpolate 'v' differently"},
        {{vertexWith("out B { float a; };"), fragmentWith("in B { float b; };")}, "disagree on the members"},
        {{vertexWith("out vec4 v[33];"), fragmentWith("in vec4 v[33]; uniform int i;", "v[i]")},
         "more than 128 components"},
        {{vertexWith("uniform int u;"), fragmentWith("uniform float u;")}, "int in one shader and float in another"},
        {{vertexWith("uniform int u = 1;"), fragmentWith("uniform int u = 2;")}, "initialize 'u' differently"},
        {{vertexWith("uniform int u;", "", "300 es"), fragmentWith("uniform int u;", "0", "300 es")},
         "different precisions"},
        {{vertexWith("uniform B { int u; };"), fragmentWith("uniform int u;")}, "in the block 'B' in one shader"},
        {{vertexWith("uniform B { vec4 v[4097]; };")}, "has 65552 bytes"},
        {{vertexWith("layout(location = 13) in mat4 m;", "gl_Position = m[0];")}, "does not fit at location 13"},
        {{fragmentWith("layout(location = 1) out vec4 a; layout(location = 0) out vec4 b[2];")}, "shares its location"},
        {{vertexWith(""), geometry("#version 150\nlayout(points) in; void main() {}")}, "its output primitive"},
        {{vertexWith("out float a[2];")}, "is not an output", {.capturedVaryings = {"a[2]"}}},
        {{vertexWith("out float a[2];")}, "captured twice", {.capturedVaryings = {"a", "a[1]"}}},
        {{vertexWith(""), computeWith("")}, "cannot be linked with other stages"},
        {{stageWith(pipeline::Stage::Compute, "")}, "declares its local size"},
        {{computeWith("shared float a[8192];"), {pipeline::Stage::Compute, "#version 430\nshared int b;"}},
         "more than 32768 bytes"},
        {{computeWith("buffer B { int b; } b[17];")}, "17 storage blocks"},
        {{computeWith("subroutine void T(); subroutine uniform T t;")}, "no function suits"},
        {{computeWith("subroutine void T(); subroutine uniform T t; subroutine(T) void f() { t(); }")}, "no recursion"},
        {{stageWith(pipeline::Stage::TessEvaluation, "layout(quads) in;")}, "no vertex shader"},
        {{vertexWith("layout(binding = 0) uniform atomic_uint a[2];", "", "430"),
          fragmentWith("layout(binding = 0, offset = 4) uniform atomic_uint b;", "0", "430")},
         "'a' and 'b' overlap"},
        {{vertexWith("layout(location = 1) out vec4 a;", "", "430"),
          fragmentWith("layout(location = 2) in vec4 a;", "a", "430")},
         "does not declare"},
        {{vertexWith(""),
          stageWith(
              pipeline::Stage::Geometry,
              "layout(points) in; layout(points, max_vertices = 1) out; out int a; layout(stream = 1) out int b;")},
         "buffer of another stream",
         {.capturedVaryings = {"a", "b"}}},
    };
    for (const auto& fault : faults) {
        const Built built = build(fault.sources, fault.request, kLatest);
        EXPECT_FALSE(built.program) << fault.cause;
        EXPECT_NE(built.log.find(fault.cause), std::string::npos) << fault.cause << "\n" << built.log;
    }
}

TEST(Link, JoinsTheShadersOfAStage) {
    const Program program =
        linked({vertex("#version 120\nfloat a[]; float f(); void main() { a[1] = 2; gl_Position.x = f(); }"),
                vertex("#version 120\nfloat a[]; float f() { a[4] = 3; return a[1] * a[4]; }")});
    EXPECT_EQ(runVertexShader(program, *codegen::findTarget("interp"), {})[0][0], std::bit_cast<uint32_t>(6.f));
}

TEST(Link, LaysOutBlocksByStd140) {
    const Reflection reflection = linked({vertexWith(R"(
        struct S { vec2 a; mat2x3 m; };
        uniform B { float f; vec3 v; bool b; float list[2]; layout(row_major) S s[2]; ivec2 last; } instances[2];)")})
                                      .reflection;
    const auto layoutOf = [&](std::string_view name) {
        const Uniform& uniform = named(reflection.uniforms, name);
        return std::array{uniform.offset, uniform.arrayStride, uniform.matrixStride, uint32_t{uniform.rowMajor}};
    };
    EXPECT_EQ(layoutOf("B.v"), (std::array{16u, 0u, 0u, 0u}));
    EXPECT_EQ(layoutOf("B.b"), (std::array{28u, 0u, 0u, 0u}));
    EXPECT_EQ(layoutOf("B.list"), (std::array{32u, 16u, 0u, 0u}));
    EXPECT_EQ(layoutOf("B.s[1].m"), (std::array{144u, 0u, 16u, 1u}));
    EXPECT_EQ(layoutOf("B.last"), (std::array{192u, 0u, 0u, 0u}));
    EXPECT_EQ(named(reflection.blocks, "B[1]").size, 208u);
}

TEST(Link, ReportsOnlyTheStateAndSamplersThatAreRead) {
    const Reflection reflection = linked({fragment(R"(
        uniform sampler2D dead, live[2]; uniform float unused;
        void main() { texture2D(dead, vec2(0)); gl_FragColor = texture2D(live[1], gl_LightSource[2].diffuse.xy); })")})
                                      .reflection;
    ASSERT_EQ(reflection.uniforms.size(), 2u);
    EXPECT_EQ(named(reflection.uniforms, "live").arraySize, 2u);
    EXPECT_EQ(named(reflection.uniforms, "gl_LightSource[2].diffuse").type, (BasicType{Scalar::Float, 4}));
}

TEST(Link, PlacesAttributesAroundTheGivenOnes) {
    const Reflection reflection =
        linked({vertexWith("in float a, bound, unused; in mat3 m; layout(location = 3) in float given;",
                           "gl_Position = gl_Vertex * (a + bound + given + m[2].x);", "330 compatibility")},
               {.attributes = {{"bound", 1}, {"given", 9}}})
            .reflection;
    EXPECT_EQ(reflection.attributes.size(), 5u);
    for (const auto& [name, location] : {std::pair{"gl_Vertex", -1}, {"bound", 1}, {"a", 2}, {"given", 3}, {"m", 4}}) {
        EXPECT_EQ(named(reflection.attributes, name).location, location) << name;
    }
}

TEST(Link, PassesOnlyWhatIsReadOrCaptured) {
    const Program program = linked(
        {vertexWith("in vec4 p, q; out vec4 a, dead; out B { vec2 c[2]; } b;", "a = p; dead = q; b.c[1] = p.xy;"),
         fragmentWith("in vec4 a, dead;", "a.z")},
        {.capturedVaryings = {"B.c[1]", "gl_PointSize"}});
    EXPECT_EQ(pipeline::Shader(*program.stages[0]).usage().outputs.count(), 4u + 1 + 2);
    EXPECT_EQ(program.reflection.attributes.size(), 1u);
    EXPECT_EQ(program.reflection.captureStrides[0], 12u);
    EXPECT_EQ(program.reflection.capturedComponents[2].component, pipeline::varying::kPointSize);
}

TEST(Link, MatchesVaryingsOfDifferentNamesByLocation) {
    constexpr std::string_view kVersion = "330\n#extension GL_ARB_separate_shader_objects : require";
    const Program program = linked(
        {vertexWith("layout(location = 0) out float b; layout(location = 1) out float a;", "a = 1; b = 2;", kVersion),
         fragmentWith("layout(location = 1) in float b;", "b", kVersion)});
    EXPECT_EQ(runVertexShader(program, *codegen::findTarget("interp"), {})[pipeline::varying::kGeneric][0],
              std::bit_cast<uint32_t>(1.f));
}

TEST(Link, LaysOutCapturesWithGapsAndStreams) {
    const Reflection reflection =
        linked({vertexWith(""), stageWith(pipeline::Stage::Geometry,
                                          "layout(points) in; layout(points, max_vertices = 1) out; out int a; "
                                          "layout(stream = 2) out dvec2 b;")},
               {.capturedVaryings = {"gl_SkipComponents3", "a", "gl_NextBuffer", "gl_NextBuffer", "b",
                                     "gl_SkipComponents2"}})
            .reflection;
    EXPECT_EQ(reflection.captureStrides, (std::array<uint32_t, 4>{16, 0, 24, 0}));
    ASSERT_EQ(reflection.capturedComponents.size(), 5u);
    EXPECT_EQ(reflection.capturedComponents[0].offset, 12u);
    const pipeline::CapturedComponent& last = reflection.capturedComponents[4];
    EXPECT_EQ((std::array<uint32_t, 3>{last.buffer, last.offset, last.stream}), (std::array{2u, 12u, 2u}));
}

TEST(Lint, WarnsOfLikelyMistakesAlone) {
    const struct {
        std::vector<Source> sources;
        std::string_view warning;
    } cases[] = {
        {{vertexWith("", "float sum; for (int i = 0; i < 4; ++i) sum += 1;")}, "'sum' is read before it is set"},
        {{vertexWith("void f(out int a) { a++; }")}, "'a' is read before it is set"},
        {{vertexWith("float g;", "gl_PointSize = g;")}, "'g' is read, but never set"},
        {{vertexWith("uniform int u;"), fragmentWith("uniform int u;")}, "the uniform 'u' is never used"},
        {{vertexWith("out float v;"), fragmentWith("in float v;", "v")},
         "'v' is read, but the vertex shader never writes it"},
        {{fragmentWith("out vec4 glow;")}, "the output 'glow' is never written"},
        {{fragment("void main() {}")}, "the fragment shader writes no color"},
        {{vertex("#version 330\nvoid main() {}"), fragmentWith("")}, "the vertex shader never writes gl_Position"},
        {{vertexWith("", "float last; for (int i = 0; i < 4; ++i) { if (i > 0) gl_PointSize = last; last = i; }")}, ""},
        {{vertexWith("void f(out vec2 a) { a.x = 1; }", "vec2 v; float w; f(v); gl_PointSize = modf(v.x, w) + w;")},
         ""},
        {{vertexWith("uniform int u;"), fragmentWith("uniform int u;", "u")}, ""},
    };
    for (const auto& [sources, warning] : cases) {
        const Built built = build(sources, {}, {.lint = true});
        EXPECT_TRUE(built.program) << built.log;
        EXPECT_EQ(built.log.substr(built.log.find(' ') + 1), warning.empty() ? "" : text("warning: {}\n", warning));
        EXPECT_EQ(build(sources).log, "");
    }
}

}  // namespace
}  // namespace tessera::glsl
