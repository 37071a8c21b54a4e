// Separable programs in pipelines, and subroutines.
#include <array>

#include "api/harness.h"
#include "api/storage.h"

namespace tessera::test {
namespace {

using ProgramPipelines = CoreTest;
using FixedPipelines = CompatibilityTest;
using EsPipelines = EsTest;
using Subroutines = CoreTest;

GLuint separable(GLenum stage, const std::string& body, const char* version = "#version 430\n") {
    const std::array strings = {version, body.c_str()};
    const GLuint program = glCreateShaderProgramv(stage, 2, strings.data());
    EXPECT_EQ(programLog(program), "");
    return program;
}

GLuint vertexStage(const std::string& globals, const std::string& body, const char* version = "#version 430\n") {
    return separable(GL_VERTEX_SHADER,
                     globals + " layout(location = 0) in vec4 p; void main() { gl_Position = p; " + body + " }",
                     version);
}

GLuint fragmentStage(const std::string& globals, const std::string& color, const char* version = "#version 430\n") {
    return separable(GL_FRAGMENT_SHADER, globals + " out lowp vec4 color; void main() { color = " + color + "; }",
                     version);
}

// Each serves all the stages that it has.
GLuint bindPipeline(std::initializer_list<std::pair<GLbitfield, GLuint>> programs) {
    GLuint pipeline = 0;
    glGenProgramPipelines(1, &pipeline);
    glBindProgramPipeline(pipeline);
    for (const auto& [stages, program] : programs) glUseProgramStages(pipeline, stages, program);
    return pipeline;
}

testing::AssertionResult fillsWith(Color expected) {
    drawRectangle();
    return allPixelsAre(expected, 1);
}

TEST_F(ProgramPipelines, AControlShaderAloneLinksThoughItCannotCapture) {
    const GLuint shader = glCreateShader(GL_TESS_CONTROL_SHADER), program = glCreateProgram();
    const char *text = "#version 430\nlayout(vertices = 1) out; patch out float level; void main() { level = 1.; }",
               *name = "level";
    glShaderSource(shader, 1, &text, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glProgramParameteri(program, GL_PROGRAM_SEPARABLE, GL_TRUE);
    glTransformFeedbackVaryings(program, 1, &name, GL_SEPARATE_ATTRIBS);
    glLinkProgram(program);
    EXPECT_EQ(programLog(program), "");
}

std::string validationLog(GLuint pipeline) {
    std::array<char, 256> log = {};
    glValidateProgramPipeline(pipeline);
    glGetProgramPipelineInfoLog(pipeline, log.size(), nullptr, log.data());
    return log.data();
}

TEST_F(ProgramPipelines, MatchVaryingsByNameOrLocationWhateverTheirOrder) {
    const GLuint first =
        vertexStage("out vec2 spare; out float red; layout(location = 7) out vec4 wide; flat out int blue;",
                    "spare = vec2(9); red = 1; wide = vec4(0, 0.2, 9, 9); blue = 0;");
    const GLuint second =
        vertexStage("flat out int blue; layout(location = 7) out vec2 other;", "blue = 1; other = vec2(1);");
    const GLuint fragment = fragmentStage("flat in int blue; layout(location = 7) in vec2 narrow; in float red;",
                                          "vec4(red, narrow.y, blue, 1)");
    const GLuint pipeline = bindPipeline({{GL_VERTEX_SHADER_BIT, first}, {GL_FRAGMENT_SHADER_BIT, fragment}});
    EXPECT_TRUE(fillsWith({255, 51, 0}));
    glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, second);
    EXPECT_TRUE(fillsWith({0, 255, 255}));
}

TEST_F(ProgramPipelines, KeepEachProgramsUniformsAndBuffersApart) {
    const std::string block = "layout(location = 0) uniform float u; buffer B { float b; };";
    const GLuint vertex = vertexStage(block + "out vec2 v;", "v = vec2(u, b);");
    const GLuint fragment = fragmentStage(block + "in vec2 v;", "vec4(v, u, b)");
    const Storage<float> early(1, {0.4f}), late(2, {0.8f});
    glShaderStorageBlockBinding(vertex, 0, 1);
    glShaderStorageBlockBinding(fragment, 0, 2);
    const GLuint pipeline = bindPipeline({{GL_VERTEX_SHADER_BIT, vertex}, {GL_FRAGMENT_SHADER_BIT, fragment}});
    glProgramUniform1f(vertex, 0, 0.2f);
    glActiveShaderProgram(pipeline, fragment);
    glUniform1f(0, 0.6f);
    EXPECT_TRUE(fillsWith({51, 102, 153, 204}));
}

TEST_F(ProgramPipelines, PassPatchesBetweenPrograms) {
    const GLuint vertex = separable(GL_VERTEX_SHADER, "out float a, b; void main() { a = 0.2; b = 0.4; }");
    const GLuint control = separable(GL_TESS_CONTROL_SHADER, R"(
        layout(vertices = 1) out; in float b[]; patch out float unread, p; out float c[];
        void main() {
            c[gl_InvocationID] = b[0]; unread = 0; p = 0.6;
            gl_TessLevelOuter = float[](1, 1, 1, 1); gl_TessLevelInner = float[](1, 1);
        })");
    const GLuint evaluation = separable(GL_TESS_EVALUATION_SHADER, R"(
        layout(quads) in; patch in float p; in float c[]; out vec2 v;
        void main() { gl_Position = vec4(gl_TessCoord.xy * 2 - 1, 0, 1); v = vec2(p, c[0]); })");
    bindPipeline({{GL_VERTEX_SHADER_BIT, vertex},
                  {GL_TESS_CONTROL_SHADER_BIT, control},
                  {GL_TESS_EVALUATION_SHADER_BIT, evaluation},
                  {GL_FRAGMENT_SHADER_BIT, fragmentStage("in vec2 v;", "vec4(v, 0, 1)")}});
    GLuint array = 0;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glDrawArrays(GL_PATCHES, 0, 3);
    EXPECT_TRUE(allPixelsAre({153, 102, 0}, 1));
}

TEST_F(ProgramPipelines, KeepADeletedProgramAlive) {
    const GLuint fragment = fragmentStage("", "vec4(0, 1, 0, 1)");
    const GLuint pipeline =
        bindPipeline({{GL_VERTEX_SHADER_BIT, vertexStage("", "")}, {GL_FRAGMENT_SHADER_BIT, fragment}});
    glDeleteProgram(fragment);
    EXPECT_TRUE(fillsWith(kGreen));
    EXPECT_TRUE(glIsProgram(fragment));
    glDeleteProgramPipelines(1, &pipeline);
    EXPECT_FALSE(glIsProgram(fragment));
}

TEST_F(ProgramPipelines, NameWhyTheyCannotDraw) {
    const GLuint pipeline = bindPipeline({});
    EXPECT_NE(validationLog(pipeline).find("no program"), std::string::npos);
    glUseProgramStages(
        pipeline, GL_GEOMETRY_SHADER_BIT,
        separable(GL_GEOMETRY_SHADER, "layout(triangles) in; layout(points, max_vertices = 1) out; void main() {}"));
    EXPECT_NE(validationLog(pipeline).find("no vertex shader"), std::string::npos);
    drawRectangle();
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, vertexStage("", ""));
    EXPECT_EQ(validationLog(pipeline), "");
    glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT,
                       linkProgram({{GL_VERTEX_SHADER, "#version 430\nvoid main() {}"}}));
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(FixedPipelines, LeaveTheirOtherStagesToFixedFunction) {
    glColor3f(0, 0, 1);
    const GLuint pipeline =
        bindPipeline({{GL_FRAGMENT_SHADER_BIT, fragmentStage("", "gl_Color.bgra", "#version 430 compatibility\n")}});
    EXPECT_TRUE(fillsWith(kRed));
    glUseProgramStages(pipeline, GL_ALL_SHADER_BITS,
                       vertexStage("", "gl_FrontColor = vec4(0, 1, 0, 1);", "#version 430 compatibility\n"));
    EXPECT_TRUE(fillsWith(kGreen));
}

TEST_F(EsPipelines, NeedInterfacesThatMatchExactly) {
    const char* version = "#version 310 es\n";
    const GLuint pipeline =
        bindPipeline({{GL_VERTEX_SHADER_BIT, vertexStage("out highp float v;", "v = 1.0;", version)},
                      {GL_FRAGMENT_SHADER_BIT, fragmentStage("in lowp float v;", "vec4(v)", version)}});
    EXPECT_NE(validationLog(pipeline).find("'v' differs"), std::string::npos);
    glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, fragmentStage("in highp float v;", "vec4(v)", version));
    EXPECT_TRUE(fillsWith(kWhite));
}

TEST_F(Subroutines, AreChosenUntilTheProgramIsUsedAgain) {
    const GLuint program = useProgram("#version 430\nin vec4 position; void main() { gl_Position = position; }", R"(
        #version 430
        subroutine float Level(); subroutine void Other();
        subroutine(Level) float low() { return 0.2; }
        layout(index = 3) subroutine(Level) float high() { return 1; }
        subroutine(Other) void other() {}
        layout(location = 1) subroutine uniform Level levels[2];
        out vec4 color; void main() { color = vec4(levels[0](), levels[1](), 0, 1); })");
    EXPECT_EQ(glGetSubroutineUniformLocation(program, GL_FRAGMENT_SHADER, "levels[1]"), 2);
    EXPECT_EQ(glGetSubroutineIndex(program, GL_FRAGMENT_SHADER, "high"), 3u);
    EXPECT_TRUE(fillsWith({51, 51, 0}));

    std::array<GLuint, 3> chosen = {99, glGetSubroutineIndex(program, GL_FRAGMENT_SHADER, "low"), 3};
    glUniformSubroutinesuiv(GL_FRAGMENT_SHADER, 3, chosen.data());
    EXPECT_TRUE(fillsWith({51, 255, 0}));
    chosen[1] = glGetSubroutineIndex(program, GL_FRAGMENT_SHADER, "other");
    glUniformSubroutinesuiv(GL_FRAGMENT_SHADER, 3, chosen.data());
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glUseProgram(program);
    EXPECT_TRUE(fillsWith({51, 51, 0}));
}

}  // namespace
}  // namespace tessera::test
