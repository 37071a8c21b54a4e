// Shader and program objects, uniforms, and program binaries.
#include <array>

#include "api/harness.h"

namespace tessera::test {
namespace {

using Programs = CoreTest;
using Uniforms = CoreTest;
using ProgramBinaries = CoreTest;

constexpr std::string_view kVertexShader = "#version 330\nin vec4 position; void main() { gl_Position = position; }";

std::string fragmentShader(std::string_view declarations, std::string_view color) {
    return "#version 330\n#extension GL_ARB_explicit_uniform_location : enable\n" + std::string(declarations) +
           "\nout vec4 color; void main() { color = " + std::string(color) + "; }";
}

GLuint useColor(std::string_view declarations, std::string_view color) {
    return useProgram(kVertexShader, fragmentShader(declarations, color));
}

GLint programInteger(GLuint program, GLenum name) {
    GLint value = -1;
    glGetProgramiv(program, name, &value);
    return value;
}

GLuint attachedShader(GLuint program, size_t index) {
    std::array<GLuint, 2> shaders = {};
    glGetAttachedShaders(program, 2, nullptr, shaders.data());
    return shaders[index];
}

void recompile(GLuint shader, const std::string& text) {
    const char* string = text.c_str();
    glShaderSource(shader, 1, &string, nullptr);
    glCompileShader(shader);
}

testing::AssertionResult draws(Color expected) {
    drawRectangle();
    return allPixelsAre(expected, 1);
}

TEST_F(Programs, AnArrayOfAttributesIsListedByItsFirstElement) {
    const GLuint program = useProgram("#version 330\nin vec4 a[2]; void main() { gl_Position = a[0] + a[1]; }",
                                      fragmentShader("", "vec4(1)"));
    std::array<char, 8> name = {};
    GLint size = 0;
    glGetActiveAttrib(program, 0, name.size(), nullptr, &size, nullptr, name.data());
    EXPECT_STREQ(name.data(), "a");
    EXPECT_EQ(size, 2);
    EXPECT_GE(programInteger(program, GL_ACTIVE_ATTRIBUTE_MAX_LENGTH), 2);
}

TEST_F(Programs, DeletedObjectsLiveWhileInUse) {
    const GLuint program = useColor("", "vec4(0, 1, 0, 1)"), shader = attachedShader(program, 0);
    glDeleteShader(shader);
    glDeleteProgram(program);
    EXPECT_TRUE(glIsShader(shader));
    EXPECT_EQ(programInteger(program, GL_DELETE_STATUS), GL_TRUE);
    EXPECT_TRUE(draws(kGreen));
    glUseProgram(0);
    EXPECT_FALSE(glIsProgram(program));
    EXPECT_FALSE(glIsShader(shader));
}

TEST_F(Programs, AnotherContextKeepsADeletedProgramUntilItEnds) {
    const GLuint program = linkProgram({{GL_VERTEX_SHADER, kVertexShader}});
    {
        const Context other(Api::Core, {.share = &context});
        glUseProgram(program);
        context.makeCurrent();
        glDeleteProgram(program);
        EXPECT_TRUE(glIsProgram(program));
    }
    context.makeCurrent();
    EXPECT_FALSE(glIsProgram(program));
}

TEST_F(Programs, NamesOfTheWrongKindAreRefused) {
    const GLuint program = glCreateProgram(), shader = glCreateShader(GL_VERTEX_SHADER);
    glCompileShader(program);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glLinkProgram(shader + 100);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    glDetachShader(program, shader);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glAttachShader(program, shader);
    glLinkProgram(program);
    EXPECT_NE(programLog(program).find("has not been compiled"), std::string::npos);
    glUseProgram(program);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(Programs, OnlyASuccessfulRelinkReplacesTheCurrentExecutable) {
    const GLuint program = useColor("uniform vec4 tint;", "tint"), shader = attachedShader(program, 1);
    const GLint tint = glGetUniformLocation(program, "tint");
    recompile(shader, "#version 330\nvoid missing(); void main() { missing(); }");
    glLinkProgram(program);
    EXPECT_EQ(programInteger(program, GL_LINK_STATUS), GL_FALSE);
    EXPECT_EQ(programInteger(program, GL_ACTIVE_UNIFORMS), 0);
    glUniform4f(tint, 0, 1, 0, 1);
    EXPECT_TRUE(draws(kGreen));

    recompile(shader, fragmentShader("uniform vec4 tint;", "tint + vec4(0, 0, 1, 1)"));
    glLinkProgram(program);
    EXPECT_TRUE(draws(kBlue));
}

TEST_F(Programs, StringsAreCutToFit) {
    const GLuint shader = glCreateShader(GL_FRAGMENT_SHADER);
    const char* strings[] = {"abcdef", "ghi"};
    const GLint lengths[] = {2, -1};
    glShaderSource(shader, 2, strings, lengths);
    char buffer[] = "#######";
    GLsizei length = 0;
    glGetShaderSource(shader, 4, &length, buffer);
    EXPECT_EQ(std::string(buffer, 5), std::string("abg\0#", 5));
    EXPECT_EQ(length, 3);
    glGetShaderiv(shader, GL_SHADER_SOURCE_LENGTH, &length);
    EXPECT_EQ(length, 6);
}

TEST_F(Programs, SamplersOfTwoTypesCannotShareAUnit) {
    const GLuint program =
        useColor("uniform sampler2D a; uniform sampler3D b;", "texture(a, vec2(0)) * texture(b, vec3(0))");
    glValidateProgram(program);
    EXPECT_EQ(programInteger(program, GL_VALIDATE_STATUS), GL_FALSE);
    drawRectangle();
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glUniform1i(glGetUniformLocation(program, "b"), getInteger(GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS));
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    glUniform1i(glGetUniformLocation(program, "b"), 1);
    EXPECT_TRUE(draws(kBlack));
}

TEST_F(Uniforms, LocationsFollowNamesAndSubscripts) {
    const GLuint program = useColor(
        "struct Lamp { float levels[3]; }; uniform Lamp lamps[2]; uniform int i; layout(location = 1) uniform float "
        "placed;"
        "layout(location = 2) uniform float idle;",
        "vec4(lamps[i].levels[i], placed, 0, 1)");
    const auto at = [&](const char* name) { return glGetUniformLocation(program, name); };
    EXPECT_EQ(at("placed"), 1);
    EXPECT_GT(at("lamps[1].levels"), 2);
    EXPECT_EQ(at("lamps[1].levels[2]"), at("lamps[1].levels[0]") + 2);
    for (const char* name : {"lamps", "lamps[1]", "lamps[1].levels[3]", "lamps[1].levels[01]", "lamps[1].levels[]",
                             "lamps[1].levels[-1]", "lamps[1].levels[4294967296]", "i[0]", "idle", ""})
        EXPECT_EQ(at(name), -1) << name;

    const float levels[] = {1, 0, 9, 9};
    glUniform1fv(at("lamps[1].levels[1]"), 4, levels);  // what is beyond the array is ignored
    glUniform1i(at("i"), 1);
    glUniform4f(2, 9, 9, 9, 9);
    glUniform4f(-1, 9, 9, 9, 9);
    EXPECT_TRUE(draws(kRed));
}

TEST_F(Uniforms, CommandsMustMatchTheType) {
    const GLuint program = useColor("uniform vec2 pair; uniform uint count;", "vec4(pair, count, 1)");
    const GLint pair = glGetUniformLocation(program, "pair"), count = glGetUniformLocation(program, "count");
    const float values[] = {1, 1, 1, 1};
    glUniform3f(pair, 1, 1, 1);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glUniform2fv(pair, 2, values);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glUniformMatrix2fv(pair, 1, GL_FALSE, values);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glUniform1i(count, 1);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glUniform1f(-2, 1);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glUniform2fv(pair, -1, values);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    EXPECT_TRUE(draws(kBlack));
}

TEST_F(Uniforms, ValuesAreConvertedInAndOut) {
    const GLuint program = useColor("uniform bvec3 flags; uniform mat2x3 matrix;", "vec4(matrix * vec2(flags.yz), 1)");
    const GLint flags = glGetUniformLocation(program, "flags"), matrix = glGetUniformLocation(program, "matrix");
    glUniform3f(flags, -0.0f, 0.001f, 0);
    std::array<float, 3> truths = {};
    glGetUniformfv(program, flags, truths.data());
    EXPECT_EQ(truths, (std::array<float, 3>{0, 1, 0}));

    const float rows[] = {0, 2.7f, 1, 4, 0, -6};
    glUniformMatrix2x3fv(matrix, 1, GL_TRUE, rows);
    std::array<GLint, 6> columns = {};
    glGetUniformiv(program, matrix, columns.data());
    EXPECT_EQ(columns, (std::array{0, 1, 0, 3, 4, -6}));
    glGetnUniformivARB(program, matrix, sizeof columns - 1, columns.data());
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    EXPECT_TRUE(draws(kGreen));
}

TEST_F(Uniforms, AVectorCommandRefusesAMatrixOrSamplerOfItsShape) {
    const GLuint program =
        useColor("uniform mat2 matrix; uniform sampler2D picture;", "texture(picture, matrix * vec2(1))");
    glUniform2f(glGetUniformLocation(program, "matrix"), 1, 1);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glUniform1f(glGetUniformLocation(program, "picture"), 1);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(Uniforms, StagesReadDifferentPartsOfOneShortBlock) {
    const std::string block = "layout(std140) uniform Both { vec4 near; vec4 unused[40]; vec4 far; };";
    useProgram("#version 330\n" + block + "in vec4 position; void main() { gl_Position = position + far; }",
               fragmentShader(block, "near"));
    const float contents[] = {0, 1, 0, 1};
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
    glBufferData(GL_UNIFORM_BUFFER, sizeof contents, contents, GL_STATIC_DRAW);
    EXPECT_TRUE(draws(kGreen));
}

TEST_F(Uniforms, BlocksReadTheBufferAtTheirBinding) {
    const GLuint program = useColor("layout(std140) uniform Paint { float unused; vec4 tint; } paints[2];",
                                    "paints[0].tint + paints[1].tint");
    const char* member = "Paint.tint";
    GLuint index = 0, buffer = 0;
    GLint offset = 0, members = 0;
    glGetUniformIndices(program, 1, &member, &index);
    glGetActiveUniformsiv(program, 1, &index, GL_UNIFORM_OFFSET, &offset);
    EXPECT_EQ(offset, 16);
    const GLuint second = glGetUniformBlockIndex(program, "Paint[1]");
    glGetActiveUniformBlockiv(program, second, GL_UNIFORM_BLOCK_ACTIVE_UNIFORMS, &members);
    EXPECT_EQ(members, 2);

    const float contents[] = {0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0};
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
    glBufferData(GL_UNIFORM_BUFFER, sizeof contents, contents, GL_STATIC_DRAW);
    glBindBufferRange(GL_UNIFORM_BUFFER, 5, buffer, 16, 32);
    EXPECT_TRUE(draws(kBlack));
    glUniformBlockBinding(program, second, 5);
    EXPECT_TRUE(draws(kGreen));
}

std::string binaryOf(GLuint program) {
    std::string bytes(static_cast<size_t>(programInteger(program, GL_PROGRAM_BINARY_LENGTH)), '\0');
    GLenum format = 0;
    glGetProgramBinary(program, static_cast<GLsizei>(bytes.size()), nullptr, &format, bytes.data());
    EXPECT_EQ(format, static_cast<GLenum>(getInteger(GL_PROGRAM_BINARY_FORMATS)));
    return bytes;
}

bool loadBinary(GLuint program, std::string_view bytes) {
    glProgramBinary(program, getInteger(GL_PROGRAM_BINARY_FORMATS), bytes.data(), static_cast<GLsizei>(bytes.size()));
    return programInteger(program, GL_LINK_STATUS) == GL_TRUE;
}

TEST_F(ProgramBinaries, HoldTheLinkAndNotWhatHappenedSince) {
    const GLuint program = useColor("uniform vec4 tint = vec4(0, 1, 0, 1);", "tint");
    glUniform4f(glGetUniformLocation(program, "tint"), 1, 0, 0, 1);
    glBindAttribLocation(program, 3, "position");
    recompile(attachedShader(program, 1), "not GLSL");

    const GLuint copy = glCreateProgram();
    ASSERT_TRUE(loadBinary(copy, binaryOf(program))) << programLog(copy);
    glUseProgram(copy);
    EXPECT_TRUE(draws(kGreen));
}

TEST_F(ProgramBinaries, DamageFailsTheLinkWithoutAnError) {
    const std::string intact = binaryOf(useColor("", "vec4(1)"));
    const GLuint program = glCreateProgram();
    for (size_t i = 0; i < intact.size(); ++i) {
        std::string flipped = intact;
        flipped[i] ^= 4;
        EXPECT_FALSE(loadBinary(program, flipped)) << i;
        EXPECT_FALSE(loadBinary(program, intact.substr(0, i))) << i;
    }
    EXPECT_NE(programLog(program).find("damaged"), std::string::npos);
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
    glProgramBinary(program, GL_RGBA, intact.data(), static_cast<GLsizei>(intact.size()));
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
}

// Users store binaries, so these bytes must load in every release.
TEST_F(ProgramBinaries, VersionOneStillLoads) {
    using namespace std::string_view_literals;
    constexpr std::string_view kStored =
        "TESSPROG\1\0\0\0003\236/>#V\1\370"
        "\2\0\0\0"
        "\0\0\0\0\1\0\0\0008\0\0\0#version 330\nin vec4 p; void main() { gl_Position = p; }"
        "\2\0\0\0\1\0\0\0005\0\0\0#version 330\nout vec4 c; void main() { c = vec4(1); }"
        "\1\0\0\0\1\0\0\0p\5\0\0\0\0\0\0\0"
        "\1\0\0\0\1\0\0\0c\2\0\0\0\0\0\0\0"
        "\1\0\0\0\13\0\0\0gl_Position\1\0\0\0"sv;
    const GLuint program = glCreateProgram();
    ASSERT_TRUE(loadBinary(program, kStored)) << programLog(program);
    EXPECT_EQ(glGetAttribLocation(program, "p"), 5);
    EXPECT_EQ(glGetFragDataLocation(program, "c"), 2);
    EXPECT_EQ(programInteger(program, GL_TRANSFORM_FEEDBACK_VARYINGS), 1);
    EXPECT_EQ(programInteger(program, GL_TRANSFORM_FEEDBACK_BUFFER_MODE), GL_SEPARATE_ATTRIBS);

    constexpr std::string_view kWithGeometry =
        "TESSPROG\1\0\0\0\027\256\320\005\352\136\154\132"
        "\3\0\0\0"
        "\0\0\0\0\1\0\0\0\33\0\0\0#version 150\nvoid main() {}"
        "\1\0\0\0\1\0\0\0\123\0\0\0#version 150\nlayout(lines) in; layout(points, max_vertices = 7) out; void main() {}"
        "\2\0\0\0\1\0\0\0\33\0\0\0#version 150\nvoid main() {}"
        "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"sv;
    ASSERT_TRUE(loadBinary(program, kWithGeometry)) << programLog(program);
    EXPECT_EQ(programInteger(program, GL_GEOMETRY_VERTICES_OUT), 7);
    EXPECT_EQ(programInteger(program, GL_PROGRAM_SEPARABLE), GL_FALSE);
}

TEST_F(ProgramBinaries, HoldLaterStagesAndWhetherTheyAreSeparable) {
    const char* text = "#version 430\nlayout(vertices = 5) out; void main() {}";
    const GLuint copy = glCreateProgram();
    ASSERT_TRUE(loadBinary(copy, binaryOf(glCreateShaderProgramv(GL_TESS_CONTROL_SHADER, 1, &text))))
        << programLog(copy);
    EXPECT_EQ(programInteger(copy, GL_TESS_CONTROL_OUTPUT_VERTICES), 5);
    EXPECT_EQ(programInteger(copy, GL_PROGRAM_SEPARABLE), GL_TRUE);
}

}  // namespace
}  // namespace tessera::test
