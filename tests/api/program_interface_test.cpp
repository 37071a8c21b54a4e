// The program interface queries, and the kinds of uniforms that came with OpenGL 4.
#include <array>

#include "api/harness.h"
#include "api/storage.h"

namespace tessera::test {
namespace {

using Interfaces = CoreTest;
using Numbers = std::vector<GLint>;

GLuint useCompute(const std::string& globals, const std::string& body) {
    const std::string text = "#version 430\nlayout(local_size_x = 1) in; " + globals + " void main() { " + body + " }";
    const GLuint program = linkProgram({{GL_COMPUTE_SHADER, text}});
    glUseProgram(program);
    return program;
}

Numbers propertiesOf(GLuint program, GLenum interface, const char* name, const std::vector<GLenum>& properties) {
    Numbers values(16);
    GLsizei count = 0;
    glGetProgramResourceiv(program, interface, glGetProgramResourceIndex(program, interface, name),
                           static_cast<GLsizei>(properties.size()), properties.data(), 16, &count, values.data());
    values.resize(static_cast<size_t>(count));
    return values;
}

TEST_F(Interfaces, DescribeStorageBlocksByStd430) {
    const GLuint program = useCompute(R"(
        struct S { vec2 a[3]; mat2x3 m; };
        layout(std430, binding = 4) buffer B { float f[3]; dvec3 d; layout(row_major) S s[]; } b[2];)",
                                      "b[1].f[0] = 1;");
    const auto layoutOf = [&](const char* name) {
        return propertiesOf(
            program, GL_BUFFER_VARIABLE, name,
            {GL_OFFSET, GL_ARRAY_STRIDE, GL_MATRIX_STRIDE, GL_TOP_LEVEL_ARRAY_SIZE, GL_TOP_LEVEL_ARRAY_STRIDE});
    };
    EXPECT_EQ(layoutOf("B.f"), (Numbers{0, 4, 0, 1, 0}));
    EXPECT_EQ(layoutOf("B.d"), (Numbers{32, 0, 0, 1, 0}));
    EXPECT_EQ(layoutOf("B.s[0].a[0]"), (Numbers{56, 8, 0, 0, 48}));
    EXPECT_EQ(layoutOf("B.s[0].m"), (Numbers{80, 0, 8, 0, 48}));
    EXPECT_EQ(propertiesOf(program, GL_SHADER_STORAGE_BLOCK, "B[1]", {GL_BUFFER_BINDING, GL_ACTIVE_VARIABLES}),
              (Numbers{5, 0, 1, 2, 3}));
    propertiesOf(program, GL_SHADER_STORAGE_BLOCK, "B", {GL_TYPE});
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(Interfaces, GroupAtomicCountersByBinding) {
    const GLuint program = useCompute(
        "layout(binding = 3, offset = 4) uniform atomic_uint a; layout(binding = 3) uniform atomic_uint b[2];",
        "atomicCounterIncrement(a); atomicCounterDecrement(b[1]);");
    EXPECT_EQ(propertiesOf(program, GL_UNIFORM, "b",
                           {GL_OFFSET, GL_ARRAY_STRIDE, GL_LOCATION, GL_ATOMIC_COUNTER_BUFFER_INDEX}),
              (Numbers{8, 4, -1, 0}));
    GLint size = 0;
    glGetActiveAtomicCounterBufferiv(program, 0, GL_ATOMIC_COUNTER_BUFFER_DATA_SIZE, &size);
    EXPECT_EQ(size, 16);
    const Storage counters(3, {5, 5, 5, 5}, GL_ATOMIC_COUNTER_BUFFER);
    glDispatchCompute(2, 1, 1);
    EXPECT_EQ(counters.read(), (std::vector<GLuint>{5, 7, 5, 3}));
}

TEST_F(Interfaces, SplitArraysOfArraysDownToTheLast) {
    const GLuint program =
        useCompute("layout(location = 10) uniform uint a[2][3]; buffer B { uint b; };", "b = a[1][2];");
    EXPECT_EQ(glGetUniformLocation(program, "a[1]"), 13);
    EXPECT_EQ(glGetProgramResourceLocation(program, GL_UNIFORM, "a[1][2]"), 15);
    EXPECT_EQ(glGetUniformLocation(program, "a[1][3]"), -1);
    const Storage result(0, {0});
    glProgramUniform1ui(program, 15, 77);
    glDispatchCompute(1, 1, 1);
    EXPECT_EQ(result.read()[0], 77u);
}

TEST_F(Interfaces, HoldUniformsOfDoubles) {
    const GLuint program =
        useCompute("uniform dmat2x3 m; layout(std430) buffer B { double b; };", "b = m[1][2] - m[0][1];");
    const std::array<GLdouble, 6> byRows = {0, 0, 1, 0, 0, 1 + 0x1p-40};
    glUniformMatrix2x3dv(glGetUniformLocation(program, "m"), 1, GL_TRUE, byRows.data());
    std::array<GLdouble, 6> byColumns = {};
    glGetUniformdv(program, glGetUniformLocation(program, "m"), byColumns.data());
    EXPECT_EQ(byColumns, (std::array<GLdouble, 6>{0, 1, 0, 0, 0, 1 + 0x1p-40}));
    const Storage<double> result(0, {0});
    glDispatchCompute(1, 1, 1);
    EXPECT_EQ(result.read()[0], 0x1p-40);
}

TEST_F(Interfaces, GiveAStageThirtyTwoSamplers) {
    const GLuint program = useCompute("layout(binding = 100) uniform sampler2D t[32]; buffer B { int b; };",
                                      "for (int i = 0; i < 32; ++i) b += textureSize(t[i], 0).x;");
    GLint unit = 0;
    glGetUniformiv(program, glGetUniformLocation(program, "t[31]"), &unit);
    EXPECT_EQ(unit, 131);
    GLuint texture = 0;
    glCreateTextures(GL_TEXTURE_2D, 1, &texture);
    glTextureStorage2D(texture, 1, GL_RGBA8, 3, 1);
    for (GLuint i = 100; i < 132; ++i) glBindTextureUnit(i, texture);
    const Storage result(0, {0});
    glDispatchCompute(1, 1, 1);
    EXPECT_EQ(result.read()[0], 96u);
}

}  // namespace
}  // namespace tessera::test
