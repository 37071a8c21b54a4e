// Modules give the results of the GLSL that they were made from, and the API treats them as ARB_gl_spirv says.
#include <array>
#include <bit>

#include "api/harness.h"
#include "spirv/samples.h"

namespace tessera::test {
namespace {

using Spirv = CoreTest;
using Results = std::vector<GLint>;

GLint shaderValue(GLuint shader, GLenum name) {
    GLint value = -1;
    glGetShaderiv(shader, name, &value);
    return value;
}

GLint programValue(GLuint program, GLenum name) {
    GLint value = -1;
    glGetProgramiv(program, name, &value);
    return value;
}

GLuint load(GLenum type, const std::string& module) {
    const GLuint shader = glCreateShader(type);
    glShaderBinary(1, &shader, GL_SHADER_BINARY_FORMAT_SPIR_V, module.data(), static_cast<GLsizei>(module.size()));
    return shader;
}

GLuint specialized(GLenum type, const std::string& module, const char* entryPoint = "main") {
    const GLuint shader = load(type, module);
    glSpecializeShader(shader, entryPoint, 0, nullptr, nullptr);
    EXPECT_EQ(shaderLog(shader), "");
    return shader;
}

GLuint linked(const std::vector<GLuint>& shaders) {
    const GLuint program = glCreateProgram();
    for (const GLuint shader : shaders) glAttachShader(program, shader);
    glLinkProgram(program);
    return program;
}

GLuint computing(const std::string& name, bool optimized = false) {
    return linked({specialized(GL_COMPUTE_SHADER, sampleModule(name, optimized))});
}

Results run(GLuint program) {
    EXPECT_EQ(programLog(program), "");
    Results results(512);
    const auto bytes = static_cast<GLsizeiptr>(results.size() * sizeof(GLint));
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferData(buffer, bytes, results.data(), GL_DYNAMIC_READ);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    glBindBufferBase(GL_ATOMIC_COUNTER_BUFFER, 0, buffer);
    glUseProgram(program);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glGetNamedBufferSubData(buffer, 0, bytes, results.data());
    return results;
}

Results firstOf(Results results, size_t count) {
    results.resize(count);
    return results;
}

void expectResultsOfSource(const std::string& name) {
    const Results expected = run(linkProgram({{GL_COMPUTE_SHADER, sampleSource(name)}}));
    EXPECT_NE(expected, Results(expected.size()));
    for (const bool optimized : {false, true}) EXPECT_EQ(run(computing(name, optimized)), expected) << optimized;
}

TEST_F(Spirv, FollowsControlFlow) { expectResultsOfSource("flow.comp"); }
TEST_F(Spirv, ComputesAndLaysOutBlocks) { expectResultsOfSource("arithmetic.comp"); }

TEST_F(Spirv, UsesTexturesImagesAndCounters) {
    std::array<GLuint, 2> textures = {};
    const Color texels[] = {kRed, kGreen, kBlue, kWhite};
    glCreateTextures(GL_TEXTURE_2D, 2, textures.data());
    glTextureStorage2D(textures[0], 1, GL_RGBA8, 2, 2);
    glTextureSubImage2D(textures[0], 0, 0, 0, 2, 2, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glBindTextureUnit(0, textures[0]);
    glTextureStorage2D(textures[1], 1, GL_R32UI, 4, 1);
    glBindImageTexture(0, textures[1], 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);
    expectResultsOfSource("opaque.comp");
}

TEST_F(Spirv, DrawsWithAllStages) {
    const std::pair<GLenum, std::string> stages[] = {{GL_VERTEX_SHADER, "stages.vert"},
                                                     {GL_TESS_CONTROL_SHADER, "stages.tesc"},
                                                     {GL_TESS_EVALUATION_SHADER, "stages.tese"},
                                                     {GL_GEOMETRY_SHADER, "stages.geom"},
                                                     {GL_FRAGMENT_SHADER, "stages.frag"}};
    const float corners[] = {-1, -1, 3, -1, -1, 3};
    GLuint array = 0, buffer = 0;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
    glEnable(GL_CLIP_DISTANCE0);
    for (const bool optimized : {false, true}) {
        std::vector<GLuint> shaders;
        for (const auto& [type, name] : stages) shaders.push_back(specialized(type, sampleModule(name, optimized)));
        const GLuint program = linked(shaders);
        ASSERT_EQ(programLog(program), "");
        glUseProgram(program);
        glClear(GL_COLOR_BUFFER_BIT);
        glDrawArrays(GL_PATCHES, 0, 3);
        EXPECT_TRUE(pixelIs(48, 24, {131, 60, 191, 64}, 2));
        EXPECT_TRUE(areaIs({0, 0, kSize, 16}, kTransparent));
        EXPECT_TRUE(areaIs({0, kSize - 4, kSize, 4}, kTransparent));
    }
}

TEST_F(Spirv, ChoosesAnEntryPoint) {
    const std::string module = sampleModule("entries.spvasm");
    EXPECT_EQ(firstOf(run(linked({specialized(GL_COMPUTE_SHADER, module, "first")})), 2), (Results{-1, 2}));
    EXPECT_EQ(firstOf(run(linked({specialized(GL_COMPUTE_SHADER, module, "second")})), 2), (Results{3, -7}));
}

TEST_F(Spirv, SpecializesConstantsAndKeepsThemInBinaries) {
    EXPECT_EQ(firstOf(run(computing("constants.comp")), 2), (Results{201, 0}));
    const GLuint shader = load(GL_COMPUTE_SHADER, sampleModule("constants.comp"));
    const GLuint ids[] = {9, 1, 2, 3}, values[] = {2, 4, std::bit_cast<GLuint>(3.f), 1};
    glSpecializeShader(shader, "main", 4, ids, values);
    const GLuint program = linked({shader}), copy = glCreateProgram();
    EXPECT_EQ(firstOf(run(program), 3), (Results{424, 424, 0}));

    std::vector<char> binary(programValue(program, GL_PROGRAM_BINARY_LENGTH));
    GLenum format = GL_NONE;
    glGetProgramBinary(program, static_cast<GLsizei>(binary.size()), nullptr, &format, binary.data());
    glProgramBinary(copy, format, binary.data(), static_cast<GLsizei>(binary.size()));
    EXPECT_EQ(run(copy), run(program));
}

TEST_F(Spirv, HasResourcesWithoutNames) {
    const GLuint program = computing("arithmetic.comp");
    EXPECT_EQ(programValue(program, GL_ACTIVE_UNIFORMS), 1);
    EXPECT_EQ(programValue(program, GL_ACTIVE_UNIFORM_MAX_LENGTH), 1);
    for (const char* name : {"", "scale"}) EXPECT_EQ(glGetUniformLocation(program, name), -1);
    std::array<float, 3> scale = {};
    glGetUniformfv(program, 3, scale.data());
    EXPECT_EQ(scale, (std::array{2.f, 4.f, 8.f}));

    const GLenum properties[] = {GL_NAME_LENGTH, GL_OFFSET, GL_MATRIX_STRIDE, GL_IS_ROW_MAJOR};
    Results values(4);
    glGetProgramResourceiv(program, GL_BUFFER_VARIABLE, 2, 4, properties, 4, nullptr, values.data());
    EXPECT_EQ(values, (Results{1, 48, 8, 1}));
}

TEST_F(Spirv, KeepsTheStatesOfAShaderApart) {
    EXPECT_EQ(getInteger(GL_SHADER_BINARY_FORMATS), GL_SHADER_BINARY_FORMAT_SPIR_V);
    EXPECT_NE(glGetStringi(GL_SPIR_V_EXTENSIONS, getInteger(GL_NUM_SPIR_V_EXTENSIONS) - 1), nullptr);
    const GLuint shader = load(GL_COMPUTE_SHADER, sampleModule("flow.comp")), unknown = 5;
    EXPECT_EQ(shaderValue(shader, GL_SPIR_V_BINARY), GL_TRUE);
    EXPECT_EQ(programValue(linked({shader}), GL_LINK_STATUS), GL_FALSE);
    glCompileShader(shader);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glSpecializeShader(shader, "other", 0, nullptr, nullptr);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    glSpecializeShader(shader, "main", 1, &unknown, &unknown);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    glSpecializeShader(shader, "main", 0, nullptr, nullptr);
    EXPECT_EQ(shaderValue(shader, GL_COMPILE_STATUS), GL_TRUE);
    glSpecializeShader(shader, "main", 0, nullptr, nullptr);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));

    const GLuint source = compileShader(GL_COMPUTE_SHADER, sampleSource("flow.comp"));
    EXPECT_NE(programLog(linked({shader, source})).find("cannot be linked together"), std::string::npos);
    const char* text = "";
    glShaderSource(shader, 1, &text, nullptr);
    EXPECT_EQ(shaderValue(shader, GL_SPIR_V_BINARY), GL_FALSE);
}

TEST_F(Spirv, RefusesEveryTruncation) {
    const std::string module = sampleModule("constants.comp");
    for (size_t size = 0; size < module.size(); size += 2) {
        const GLuint shader = load(GL_COMPUTE_SHADER, module.substr(0, size));
        if (glGetError() == GL_NO_ERROR) glSpecializeShader(shader, "main", 0, nullptr, nullptr);
        glGetError();
        EXPECT_EQ(shaderValue(shader, GL_COMPILE_STATUS), GL_FALSE) << size;
    }
    load(GL_COMPUTE_SHADER, module + std::string(8 << 20, 1));
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
}

}  // namespace
}  // namespace tessera::test
