// What each version accepts, what it says about the rest, and what valid code computes.
#include <gtest/gtest.h>

#include "glsl/harness.h"
#include "support/text.h"

namespace tessera::glsl {
namespace {

using pipeline::Stage;
constexpr Options kEs = {.api = Api::Es, .maxVersion = 320}, kDesktop = {.maxVersion = 430};

std::string logOf(std::string_view version, Stage stage, std::string_view source, Options options = kDesktop) {
    if (version == "100" || version.ends_with("es")) options = kEs;
    const std::string whole = text("#version {}\n{}", version, source);
    const std::string_view strings[] = {whole};
    return infoLog(compile(strings, stage, options).diagnostics);
}

struct Fault {
    std::string_view version;
    std::string_view source;  // an @ marks where the message points
    std::string_view cause;
    Stage stage = Stage::Vertex;
};

constexpr Fault kFaults[] = {
    {"110", "#if 1 @/ 0\n#endif", "division by zero"},
    {"110", "#@if 1", "no #endif"},
    {"110", "#define @GL_X", "reserved"},
    {"110", "#define F(a, b) a\nint x = @F(1);", "takes 2 arguments, not 1"},
    {"110", "#define A 1\n#define @A 2", "another definition"},
    {"110", "#extension @GL_made_up : require", "not supported"},
    {"110", "#@error no way", "#error no way"},
    {"110", "@/* open", "has no end"},
    {"100", "#if @MISSING\n#endif", "not defined"},
    {"300 es", "int x;\n#extension @all : warn", "before any code"},
    {"110", "int x = @09;", "not a number"},
    {"130", "int x = @0x100000000;", "32 bits"},
    {"100", "float x = @1.0f;", "needs GLSL ES 3.00"},
    {"110", "int @\xc3\xa9;", "the byte 0xc3"},
    {"110", "float @half;", "reserved word"},
    {"110", "@uint x;", "needs GLSL 1.30, but this is GLSL 1.10"},
    {"110", "void main() { @flaot x; }", "did you mean 'float'?"},
    {"110", "void main() { @gl_Postion = vec4(0); }", "did you mean 'gl_Position'?"},
    {"110", "float x = @normalise(1.0);", "did you mean 'normalize'?"},
    {"110", "struct S { int width; } s; int x = s.@widht;", "did you mean 'width'?"},
    {"150", "vec4 x = @gl_Vertex;", "compatibility profile"},
    {"110", "vec4 x = @gl_FragCoord;", "a vertex shader has no"},
    {"110", "float x = @dFdx(1.0);", "a vertex shader cannot call"},
    {"110", "uniform sampler2D s; vec4 x = @texture2DLod(s, vec2(0), 0.0);", "GL_ARB_shader_texture_lod",
     Stage::Fragment},
    {"110", "float x = @1;", "needs float, not int"},
    {"300 es", "float x = 1.0 @* 2;", "does not apply to float and int"},
    {"120", "vec3 x = mat3(1) @* vec4(1);", "does not apply to mat3 and vec4"},
    {"110", "vec3 x = @vec3(1, 2);", "needs 3 components"},
    {"110", "vec2 x = vec2(1, 2, @3);", "too many arguments"},
    {"110", "float x = vec2(1).@z;", "no component 'z'"},
    {"110", "void f(vec2 v) { v.@xx = v; }", "repeats a component"},
    {"110", "uniform float u; void f() { @u = 1.0; }", "is a uniform"},
    {"110", "float a[2]; float x = a@[2];", "outside float[2]"},
    {"110", "float a[]; float f(int i) { return a@[i]; }", "without a size"},
    {"130", "uniform sampler2D s[2]; vec4 f(int i) { return texture(s@[i], vec2(0)); }", "constant index"},
    {"130", "uniform sampler2D s; vec4 x = textureOffset(s, vec2(0), @ivec2(32));", "not between -32 and 31"},
    {"120", "void f(float a, int b) {} void f(int a, float b) {} void g() { @f(1, 1); }", "several functions"},
    {"110", "void f(int a) {} void g() { @f(true); }", "there is f(int)"},
    {"110", "int @f() {}", "no return statement"},
    {"300 es", "float @sin(int x) { return 0.0; }", "cannot be redefined"},
    {"300 es", "void f(int k) { int @k; }", "already declared"},
    {"110", "void f() { for (int i;;) { int @i; } }", "already declared"},
    {"130", "void f() { switch (1) { case 1: @case 1: break; } }", "already has this label"},
    {"130", "void f() { switch (1) { default: @continue; } }", "belongs in a loop"},
    {"100", "float @x;", "needs a precision", Stage::Fragment},
    {"300 es", "uniform sampler3D @s;", "needs a precision"},
    {"100", "uniform float u; float x = @u;", "constant expression"},
    {"100", "void f() { float a[2], b[2]; a @= b; }", "needs GLSL ES 3.00"},
    {"130", "in int @x;", "must be 'flat'", Stage::Fragment},
    {"300 es", "invariant in lowp float @x;", "only an output", Stage::Fragment},
    {"130", "out @flat int x;", "must come before"},
    {"330", "layout(@locaton = 0) in vec4 x;", "did you mean 'location'?"},
    {"330", "layout(location = 0) out vec4 @x;", "needs GLSL 4.10"},
    {"150", "out B { vec4 v; } a; void f() { @a = a; }", "cannot be written whole"},
    {"140", "out @gl_PerVertex { vec4 gl_Position; };", "needs GLSL 1.50"},
    {"150", "layout(lines) in; in vec4 @x[3];", "there are 2 vertices", Stage::Geometry},
    {"110", "void f(@f x) {}", "not declared"},
    {"330", "@double x;", "needs GLSL 4.00 or GL_ARB_gpu_shader_fp64"},
    {"400", "float x = @1.0lf;", "needs float, not double"},
    {"400", "in dvec2 @x;", "must be 'flat'", Stage::Fragment},
    {"400", "void f(uint a) {} void f(float a) {} void g() { @f(1); }", "several functions"},
    {"420", "float x@[2][3];", "needs GLSL 4.30"},
    {"430", "float @x[2][];", "only the outermost"},
    {"310 es", "buffer B { float @x[]; float y; };", "without a size"},
    {"430", "readonly buffer B { int x; }; void f() { @x = 1; }", "'readonly' cannot be written"},
    {"430", "buffer B { writeonly int x; }; int f() { return @x; }", "'writeonly' cannot be read"},
    {"430", "layout(std430) uniform @B { int x; };", "only a storage block"},
    {"430", "int x; int y = @atomicAdd(x, 1);", "a buffer variable or a shared one"},
    {"430", "shared int @x;", "only a compute shader"},
    {"430", "uvec3 x = @gl_WorkGroupSize;", "must follow the layout", Stage::Compute},
    {"430", "@layout(local_size_x = 64, local_size_y = 32) in;", "2048 invocations", Stage::Compute},
    {"420", "uniform image2D @x;", "needs a format"},
    {"420", "layout(r32f) uniform iimage2D @x;", "does not suit iimage2D"},
    {"310 es", "layout(rgba8) uniform lowp image2D @x;", "'readonly' or 'writeonly'"},
    {"420", "layout(binding = 0) uniform atomic_uint a[2]; layout(binding = 0, offset = 4) uniform atomic_uint @b;",
     "already has the offset 4"},
    {"400", "layout(vertices = 3) out; out int x[]; void f() { x@[0] = 1; }", "only the vertex gl_InvocationID",
     Stage::TessControl},
    {"400", "void main() { if (true) @barrier(); }", "outside control flow", Stage::TessControl},
    {"400", "patch out int @x;", "can be 'patch'"},
    {"400", "@layout(stream = 4) out;", "not between 0 and 3", Stage::Geometry},
    {"400", "float x; float y = interpolateAtCentroid(@x);", "needs an input", Stage::Fragment},
    {"400", "subroutine int T(int a); subroutine(T) int @f(float a) { return 0; }",
     "does not match the subroutine type"},
    {"320 es", "float f() { return gl_in[0].@gl_PointSize; }", "GL_OES_tessellation_point_size", Stage::TessEvaluation},
};

TEST(Language, NamesEachFaultAndItsPlace) {
    for (const Fault& fault : kFaults) {
        std::string source(fault.source);
        const size_t mark = source.find('@');
        const auto line = 2 + std::count(source.data(), source.data() + mark, '\n');
        const size_t column = mark - source.rfind('\n', mark);
        const std::string log = logOf(fault.version, fault.stage, source.erase(mark, 1));
        EXPECT_TRUE(log.starts_with(text("0:{}({}): error: ", line, column))) << source << "\n" << log;
        EXPECT_NE(log.find(fault.cause), std::string::npos) << source << "\n" << log;
    }
}

TEST(Language, ReportsEachMistakeOnce) {
    EXPECT_EQ(logOf("120", Stage::Vertex,
                    "struct S { float a float b; } s;\n"
                    "void main() {\n"
                    "  float x = missing;\n"
                    "  for (int i = 0; i < true; ++i) { x += missing; }\n"
                    "  if (x) { } else { }\n"
                    "  return 1;\n"
                    "}"),
              "0:2(20): error: expected ';', but found the keyword 'float'\n"
              "0:4(13): error: 'missing' is not declared\n"
              "0:5(21): error: '<' does not apply to int and bool\n"
              "0:7(3): error: 'main' is void, and cannot return a value\n");
}

TEST(Language, CountsLinesInEachString) {
    const std::string_view strings[] = {"\n\nint a", " = 1;\r\n\\\n  b;\n#line 7 5\nc;"};
    const std::vector<Diagnostic> found = compile(strings, Stage::Vertex, {}).diagnostics;
    EXPECT_EQ(infoLog(found), "1:3(3): error: 'b' is not declared\n5:8(1): error: 'c' is not declared\n");
}

TEST(Language, TakesTextAsPeopleSaveIt) {
    using namespace std::string_literals;
    const Built clean = build({vertex("#version 120\nvoid main() { gl_Position = vec4(1.5); }\n")});
    const Built saved =
        build({vertex("\xef\xbb\xbf#version 120\r\n// \xff\0\r\n#if 0\r\nit's \"\x80\"\r\n#endif\r\n"
                      "void main() { /* \xe2\x82\xac */ gl_Position = vec4(1.5); }\0"s)});
    ASSERT_TRUE(saved.program) << saved.log;
    EXPECT_NE(saved.log.find("warning: the text begins with a byte-order mark"), std::string::npos);
    EXPECT_EQ(pipeline::Shader(*saved.program->stages[0]).identity(),
              pipeline::Shader(*clean.program->stages[0]).identity());
}

TEST(Language, OffersOnlyWhatTheContextHas) {
    EXPECT_NE(logOf("330", Stage::Vertex, "", {.maxVersion = 120}).find("highest is '#version 120'"),
              std::string::npos);
    EXPECT_NE(logOf("150 compatibility", Stage::Vertex, "", {.api = Api::Core}), "");
    const std::string_view probe = "#ifdef GL_ARB_draw_instanced\n#error offered\n#endif";
    EXPECT_NE(logOf("110", Stage::Vertex, probe), "");
    EXPECT_EQ(logOf("110", Stage::Vertex, probe, {.extensions = 0}), "");
}

struct Computation {
    std::string_view globals,
        body;  // `n` is an int that differs between vertices, and `one` is 1.0 unknown to the compiler
    int (*expected)(int n);
};

constexpr Computation kComputations[] = {
    {"#define CAT(a, b) a##b\n#define TWICE(x) (x + x)\n", "return TWICE(TWICE(CAT(1, 0))) + __VERSION__;",
     [](int) { return 470; }},
    {"int f = 2;\n#define f f * 3\n", "return f;", [](int) { return 6; }},
    {"", "return (n - 8) / 3 * 100 + n % 3;", [](int n) { return (n - 8) / 3 * 100 + n % 3; }},
    {"", "return int(uint(-n) >> 28u) + (-n >> 28);", [](int n) { return n == 0 ? 0 : 14; }},
    {"", "int a = n; int b = a++; return (b += --a) * 100 + a;", [](int n) { return 201 * n; }},
    {"", "int a = 0; bool b = n > 3 && ++a > 0 || (a += 2) > 0; return a;", [](int n) { return n > 3 ? 1 : 2; }},
    {"", "float whole = 0; bool b = n > 3 && modf(2.5 * one, whole) > 0; return int(whole);",
     [](int n) { return n > 3 ? 2 : 0; }},
    {"", "int a = 0; n < 5 ? a += 1 : a += 2; return a;", [](int n) { return n < 5 ? 1 : 2; }},
    {"", "ivec4 v = ivec4(1, 2, 3, 4); v.wzyx[n & 3] = 0; v.xy = v.yx; return v.x * 1000 + v.y * 100 + v.z * 10 + v.w;",
     [](int n) {
         return std::array{2130, 2104, 134, 2034}[n & 3];
     }},
    {"", "mat2x3 m = mat2x3(1, 2, 3, 4, 5, 6) * one; return int((m * vec2(n, 1)).z * 100 + (vec3(1, 0, n) * m).y);",
     [](int n) { return (3 * n + 6) * 100 + 4 + 6 * n; }},
    {"", "mat3 m = mat3(mat2(2 * one)); m[n % 3].z = 4; return int(determinant(m) * inverse(m)[0][0]);",
     [](int n) { return n % 3 == 2 ? 8 : 2; }},
    {"const int k[6] = int[](3, 1, 4, 1, 5, 9);", "return k[n - 2];",
     [](int n) { return n < 2 || n > 7 ? 0 : std::array{3, 1, 4, 1, 5, 9}[n - 2]; }},
    {"uniform int a = 7, u[3] = int[](1, 2, 3), b = 8;", "return a + b + u[n - 1];",
     [](int n) { return 15 + (n <= 3 ? n : 0); }},
    {"struct S { int a[2]; int b; };", "S s = S(int[](1, 2), 3); s.a[n] = 9; return s.a[0] + s.a[1] + s.b;",
     [](int n) { return n == 0   ? 14
                        : n == 1 ? 13
                                 : 6; }},
    {"struct S { bool b; int f[2]; }; S[2] make(int n) { return S[](S(true, int[](n, 2)), S(n > 3, int[](3, 4))); }",
     "return make(n)[n & 1].f[n >> 1 & 1];",
     [](int n) {
         return std::array{n, 3, 2, 4}[n & 3];
     }},
    {"void f(int a, out int b, inout int c) { a += 1; c += a; b = c; }",
     "int x = n; float y; f(x, y, x); return x * 100 + int(y);", [](int n) { return (2 * n + 1) * 101; }},
    {"int g = 1; int f(int a) { g = 5; return a; }", "return f(g) + f(f(n));", [](int n) { return 1 + n; }},
    {"", "int sum; for (int i = 0; ; ++i) { if (i == 2) continue; if (i > n) return sum; sum += i; }",
     [](int n) { return n * (n + 1) / 2 - (n >= 2 ? 2 : 0); }},
    {"", "int a = 0; do { if (++a < 3) continue; } while (a < n); while (bool b = a < 5) a += int(b); return a;",
     [](int n) { return std::max(n, 5); }},
    {"",
     "int r = 0; switch (n) { case 1: int t = 5; r += 1; default: r += 10 + t; case 2: r += 100; break; case 3: return "
     "7; } return r;",
     [](int n) {
         return n == 1 ? 116 : n == 2 ? 100 : n == 3 ? 7 : 110;
     }},
    {"", "float nan = (one - 1) / (one - 1); return int(max(nan, one) + min(2 * one, nan));", [](int) { return 3; }},
    {"", "return int(sin(0.7) == sin(0.7 * one) && pow(1.3, 2.9) == pow(1.3 * one, 2.9));", [](int) { return 1; }},
    // The square is one more than the nearest float.
    {"", "float near = 16785408 * one; return int(4097.0 * 4097.0 - near) * 10 + int(4097.0 * one * 4097.0 - near);",
     [](int) { return 1; }},
    {"", "return int(isinf(1e39) && 1e-60 == 0.0 && 0.000001e44 < 2e38);", [](int) { return 1; }},
    {"", "precise float x = 4097.0 * one * 4097.0 - 16785408 * one; return int(x);", [](int) { return 0; }},
    {"", "int a[][] = {{1, 2, 3}, {4, 5, 6}}; a[n & 1][n % 3] += 10; return a[1][1] * 100 + a[0].length();",
     [](int n) { return n % 6 == 1 ? 1503 : 503; }},
    {"struct S { int a[300]; bool b; };",
     "S s, t; s.a[n * 9] = n + 1; s.b = true; t = s; s.a[n * 9] = 0; return t.a[n * 9] + int(t.b);",
     [](int n) { return n + 2; }},
    {"", "double big = 1e15lf + n; return int(big - 1e15lf) + int(float(big) == float(1e15lf));",
     [](int n) { return n + 1; }},
    {"",
     "dvec3 v = dvec3(1, 2, 3) * one; v[n % 3] = 0.5; v.zx = v.xz; return int((dmat3(2) * v).x * 10 + v[n % 3] * 2);",
     [](int n) {
         return std::array{66, 61, 12}[n % 3];
     }},
    {"struct S { int a; dvec2 d; bool b; };",
     "S s = S(1, dvec2(2, n), true); return int(s == S(1, dvec2(2, 3), true));", [](int n) { return n == 3 ? 1 : 0; }},
    {"", "int e; double f = frexp(ldexp(0.75lf * one, -1000 + n), e); return int(f * 4) * 10000 - e;",
     [](int n) { return 31000 - n; }},
    {"", "int e; float f = frexp(-float(n), e); return int(ldexp(f, e + 1));", [](int n) { return -2 * n; }},
    {"", "return bitCount(n * 0x01010101) * 10000 + findLSB(n) * 100 + findMSB(~n);",
     [](int n) {
         const auto bits = static_cast<unsigned>(n);
         return std::popcount(bits) * 40000 + (n == 0 ? -1 : std::countr_zero(bits)) * 100 + 31 -
                std::countl_zero(bits);
     }},
    {"", "return bitfieldExtract(bitfieldInsert(0, n, 8, 3), 8, 3) + int(bitfieldReverse(uint(n) << 28) & 1u);",
     [](int n) { return (n & 3) - (n & 4) + (n >> 3 & 1); }},
    {"", "int high, low; imulExtended(-0x7654321 * n, 0x12345678, high, low); return high;",
     [](int n) { return static_cast<int>(int64_t{-0x7654321} * n * 0x12345678 >> 32); }},
    {"int f(float a) { return 1; } int f(double a) { return 2; } int g(uint a, double b) { return 4; }",
     "return f(n) * 100 + f(1.0lf) * 10 + g(n, one);", [](int) { return 124; }},
    {"subroutine int Step(inout int x); subroutine(Step) int twice(inout int x) { return x *= 2; } subroutine uniform "
     "Step steps[2];",
     "int x = n; int y = steps[n & 1](x); return x + y;", [](int n) { return 4 * n; }},
};

TEST(Language, ComputesWhatTheSpecificationSays) {
    Vertices inputs = {};
    for (uint32_t n = 0; n < codegen::kMaxLanes; ++n) inputs[0][n] = n;
    for (const Computation& each : kComputations) {
        const Built built =
            build({vertex(text("#version 430\nin int given; uniform float one = 1;\n{}\nint test(int n) {{ {} }}\n"
                               "void main() {{ gl_PointSize = intBitsToFloat(test(given)); }}",
                               each.globals, each.body))},
                  {}, kDesktop);
        ASSERT_TRUE(built.program) << each.body << "\n" << built.log;
        const Vertices outputs = runVertexShader(*built.program, *codegen::findTarget("interp"), inputs);
        for (int n = 0; n < static_cast<int>(codegen::kMaxLanes); ++n) {
            EXPECT_EQ(static_cast<int>(outputs[pipeline::varying::kPointSize][n]), each.expected(n))
                << each.body << " for " << n;
        }
    }
}

}  // namespace
}  // namespace tessera::glsl
