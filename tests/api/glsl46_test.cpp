// What GLSL 4.40 to 4.60 and their extensions compute, and what a program then tells about itself.
#include <array>
#include <string>
#include <vector>

#include "api/harness.h"
#include "api/storage.h"

namespace tessera::test {
namespace {

using Glsl46 = CoreTest;

constexpr std::string_view kPassingVertices = "#version 460\nin vec4 position; void main() { gl_Position = position; }";

TEST_F(Glsl46, ChangesCountersAndVotes) {
    glUseProgram(linkProgram({{GL_COMPUTE_SHADER, R"(#version 460
        layout(local_size_x = 1) in; layout(binding = 0) uniform atomic_uint c; layout(std430) buffer B { uint r[]; };;
        void main() {
            r[0] = atomicCounterAdd(c, 5); r[1] = atomicCounterSubtract(c, 3); r[2] = atomicCounterMax(c, 0x80000000u);
            r[3] = atomicCounterMin(c, 6); r[4] = atomicCounterCompSwap(c, 6, 9); r[5] = atomicCounterXor(c, 3);
            r[6] = uint(anyInvocation(r[0] == 10)) + 2 * uint(allInvocations(r[0] == 0)) + 4 * uint(allInvocationsEqual(false));
        })"}}));
    const Storage<> counter(0, {10}, GL_ATOMIC_COUNTER_BUFFER), results(0, std::vector<GLuint>(7));
    glDispatchCompute(1, 1, 1);
    EXPECT_EQ(results.read(), (std::vector<GLuint>{10, 15, 12, 0x80000000, 6, 9, 5}));
    EXPECT_EQ(counter.read()[0], 10u);
}

TEST_F(Glsl46, SharesCoarseDerivativesInAQuad) {
    useProgram(kPassingVertices, R"(#version 460
        layout(location = 0) out vec2 derivatives; layout(location = 0, component = 2) out vec2 rest;
        void main() {
            float product = floor(gl_FragCoord.x) * floor(gl_FragCoord.y);
            derivatives = vec2(dFdxFine(product), dFdxCoarse(product)) / 255; rest = vec2(0, 1);
        })");
    drawRectangle();
    const Color lower = colorAt(4, 10), upper = colorAt(4, 11);
    EXPECT_EQ(lower.red, 10);
    EXPECT_EQ(upper.red, 11);
    EXPECT_EQ(lower.green, upper.green);
}

TEST_F(Glsl46, CapturesWhereTheShaderSays) {
    const GLuint program = linkProgram({{GL_VERTEX_SHADER, R"(#version 460
        layout(xfb_buffer = 2, xfb_stride = 16) out; layout(xfb_offset = 8) out int b; layout(xfb_offset = 0) out int a;
        void main() { a = gl_VertexID; b = gl_BaseInstance; })"}});
    glUseProgram(program);
    const Storage<> captured(2, std::vector<GLuint>(8, 99), GL_TRANSFORM_FEEDBACK_BUFFER);
    GLuint array = 0;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glBeginTransformFeedback(GL_POINTS);
    glDrawArraysInstancedBaseInstance(GL_POINTS, 3, 2, 1, 7);
    glEndTransformFeedback();
    EXPECT_EQ(captured.read(), (std::vector<GLuint>{3, 99, 7, 99, 4, 99, 7, 99}));

    const auto ask = [&](GLenum interface, GLuint index, std::array<GLenum, 2> properties) {
        std::array<GLint, 2> values = {};
        glGetProgramResourceiv(program, interface, index, 2, properties.data(), 2, nullptr, values.data());
        return values;
    };
    EXPECT_EQ(ask(GL_TRANSFORM_FEEDBACK_BUFFER, 0, {GL_BUFFER_BINDING, GL_TRANSFORM_FEEDBACK_BUFFER_STRIDE}),
              (std::array{2, 16}));
    EXPECT_EQ(ask(GL_TRANSFORM_FEEDBACK_VARYING, 1, {GL_OFFSET, GL_TRANSFORM_FEEDBACK_BUFFER_INDEX}),
              (std::array{8, 0}));
}

TEST_F(Glsl46, CompilesTheLanguagesOfEs) {
    useProgram("#version 320 es\nin vec4 position; void main() { gl_Position = position; }",
               "#version 320 es\nout lowp vec4 color; void main() { color = vec4(gl_HelperInvocation, mix(0, 1, true), "
               "0, 1); }");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kGreen));
}

TEST_F(Glsl46, KeepsIncludedStringsAsTheyWereAtTheCompile) {
    const auto buildWith = [](const char* color) {
        glNamedStringARB(GL_SHADER_INCLUDE_ARB, -1, "/lib/../color", -1, color);
        return useProgram(kPassingVertices, R"(#version 460
            #extension GL_ARB_shading_language_include : require
            out vec4 color; void main() { color =
            #include "/color"
            ; })");
    };
    const GLuint red = buildWith("vec4(1, 0, 0, 1)");
    buildWith("vec4(0, 1, 0, 1)");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kGreen));

    glDeleteNamedStringARB(-1, "/color");
    EXPECT_FALSE(glIsNamedStringARB(-1, "/color"));
    std::vector<char> binary(4096);
    GLsizei length = 0;
    GLenum format = 0;
    glGetProgramBinary(red, 4096, &length, &format, binary.data());
    const GLuint loaded = glCreateProgram();
    glProgramBinary(loaded, format, binary.data(), length);
    glUseProgram(loaded);
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kRed));
}

}  // namespace
}  // namespace tessera::test
