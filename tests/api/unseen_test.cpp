// What the driver keeps about unchanged geometry, and the shadow maps that it puts off drawing, never show.
#include <array>
#include <cstring>
#include <thread>

#include "api/harness.h"

namespace tessera::test {
namespace {

// Enough passes for the driver to take geometry as lasting.
constexpr int kFrames = 6;

// 512 triangles over a rectangle, at one depth.
class GridMesh {
public:
    static constexpr int kCells = 16, kVertices = 6 * kCells * kCells;

    static std::vector<float> over(float left, float right, float z) {
        std::vector<float> positions;
        for (int cell = 0; cell < kCells * kCells; ++cell) {
            for (const int corner : {0, 1, 2, 2, 1, 3}) {
                const int column = cell % kCells + corner % 2, row = cell / kCells + corner / 2;
                positions.insert(positions.end(), {left + (right - left) * static_cast<float>(column) / kCells,
                                                   2 * static_cast<float>(row) / kCells - 1, z});
            }
        }
        return positions;
    }
    static constexpr GLsizeiptr kBytes = GLsizeiptr{3} * kVertices * sizeof(float);

    GridMesh(float left, float right, float z = 0) {
        glGenBuffers(1, &buffer_);
        glBindBuffer(GL_ARRAY_BUFFER, buffer_);
        glBufferData(GL_ARRAY_BUFFER, kBytes, over(left, right, z).data(), GL_STATIC_DRAW);
    }
    ~GridMesh() { glDeleteBuffers(1, &buffer_); }
    GridMesh(const GridMesh&) = delete;
    GridMesh& operator=(const GridMesh&) = delete;

    void bind() const { glBindBuffer(GL_ARRAY_BUFFER, buffer_); }
    void draw() const {
        bind();
        glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, nullptr);
        glEnableVertexAttribArray(0);
        glDrawArrays(GL_TRIANGLES, 0, kVertices);
    }

private:
    GLuint buffer_ = 0;
};

constexpr std::string_view kPlainVertices = R"(#version 330
    in vec3 position; uniform float shift; flat out int vertex;
    void main() { gl_Position = vec4(position.x + shift, position.yz, 1); vertex = gl_VertexID; })";
constexpr std::string_view kGreenPixels = "#version 330\nout vec4 color; void main() { color = vec4(0, 1, 0, 1); }";
constexpr Area kLeftHalf = {0, 0, kSize / 2, kSize}, kRightHalf = {kSize / 2, 0, kSize / 2, kSize};

class LastingGeometry : public CompatibilityTest {
protected:
    void SetUp() override {
        program = useProgram(kPlainVertices, kGreenPixels);
        for (int frame = 0; frame < kFrames; ++frame) expectOn(kLeftHalf, kRightHalf);
    }

    void expectOn(const Area& covered, const Area& bare) const {
        glClear(GL_COLOR_BUFFER_BIT);
        mesh.draw();
        EXPECT_TRUE(areaIs(covered, kGreen));
        EXPECT_TRUE(areaIs(bare, kTransparent));
    }

    GLuint program = 0;
    const GridMesh mesh{-1, 0};
    const std::vector<float> moved = GridMesh::over(0, 1, 0);
};

TEST_F(LastingGeometry, FollowsItsUniformsOutOfViewAndBack) {
    glUniform1f(glGetUniformLocation(program, "shift"), 40);
    glClear(GL_COLOR_BUFFER_BIT);
    mesh.draw();
    EXPECT_TRUE(allPixelsAre(kTransparent));
    glUniform1f(glGetUniformLocation(program, "shift"), 1);
    expectOn(kRightHalf, kLeftHalf);
}

TEST_F(LastingGeometry, SeesItsBufferRefilled) {
    glBufferData(GL_ARRAY_BUFFER, GridMesh::kBytes, moved.data(), GL_STATIC_DRAW);
    expectOn(kRightHalf, kLeftHalf);
}

TEST_F(LastingGeometry, SeesAWriteByAnotherThread) {
    std::thread([&] {
        const Context other(Api::Compatibility, {.share = &context});
        mesh.bind();
        glBufferSubData(GL_ARRAY_BUFFER, 0, GridMesh::kBytes, moved.data());
        glFinish();
    }).join();
    expectOn(kRightHalf, kLeftHalf);
}

TEST_F(LastingGeometry, SeesAWriteToAMappingThatItsLastDrawOutlived) {
    mesh.draw();
    void* mapped = glMapBufferRange(GL_ARRAY_BUFFER, 0, GridMesh::kBytes, GL_MAP_WRITE_BIT | GL_MAP_UNSYNCHRONIZED_BIT);
    glFinish();
    std::memcpy(mapped, moved.data(), GridMesh::kBytes);
    glUnmapBuffer(GL_ARRAY_BUFFER);
    for (int frame = 0; frame < kFrames; ++frame) expectOn(kRightHalf, kLeftHalf);
}

TEST_F(LastingGeometry, CountsThePrimitivesThatAreNotSeen) {
    GLuint query = 0, primitives = 0;
    glGenQueries(1, &query);
    glUniform1f(glGetUniformLocation(program, "shift"), 40);
    glBeginQuery(GL_PRIMITIVES_GENERATED, query);
    mesh.draw();
    glEndQuery(GL_PRIMITIVES_GENERATED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &primitives);
    EXPECT_EQ(primitives, GridMesh::kVertices / 3u);
}

TEST_F(LastingGeometry, KeepsItsPrimitivesNumbersAndProvokingVertices) {
    useProgram(kPlainVertices, R"(#version 330
        flat in int vertex; out vec4 color;
        void main() { color = vertex == 3 * gl_PrimitiveID + 2 ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1); })");
    expectOn(kLeftHalf, kRightHalf);
}

// The picture is the map's depth, scaled down: a shadow on the left at a quarter, and the clear value elsewhere.
class SmallViewOfLargeMap : public CompatibilityTest {
protected:
    static constexpr int kMapSize = 1024;
    static constexpr Color kQuarter = {64, 64, 64}, kThreeQuarters = {191, 191, 191};

    void SetUp() override {
        glGenTextures(1, &map);
        glBindTexture(GL_TEXTURE_2D, map);
        glTexStorage2D(GL_TEXTURE_2D, 1, GL_DEPTH_COMPONENT24, kMapSize, kMapSize);
        glGenFramebuffers(1, &framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, map, 0);
        glDrawBuffer(GL_NONE);
        glReadBuffer(GL_NONE);
        caster = useProgram(kPlainVertices, kGreenPixels);
        drawMap(GridMesh(-1, 0, -0.5f), true);  // whose buffer is gone before anything looks at the map
    }

    void drawMap(const GridMesh& mesh, bool clears) const {
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glViewport(0, 0, kMapSize, kMapSize);
        glEnable(GL_DEPTH_TEST);
        if (clears) glClear(GL_DEPTH_BUFFER_BIT);
        glUseProgram(caster);
        mesh.draw();
        glDisable(GL_DEPTH_TEST);
        glFlush();
    }

    // `depth` is an expression of `at`, the pixel's place between zero and one.
    void look(const std::string& depth = "texture(map, at).r") const {
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glViewport(0, 0, kSize, kSize);
        glBindTexture(GL_TEXTURE_2D, map);
        useProgram(kPlainVertices,
                   "#version 330\nuniform sampler2D map; out vec4 color;"
                   "void main() { vec2 at = gl_FragCoord.xy / 64; color = vec4(vec3(" +
                       depth + "), 1); }");
        drawRectangle();
    }

    static void expectHalves(Color left, Color right) {
        EXPECT_TRUE(areaIs(kLeftHalf, left));
        EXPECT_TRUE(areaIs(kRightHalf, right));
    }

    GLuint map = 0, framebuffer = 0, caster = 0;
};

TEST_F(SmallViewOfLargeMap, FindsTheShadowWhereverItLooks) {
    look();
    expectHalves(kQuarter, kWhite);
    look("texture(map, vec2(1.003 - at.x, at.y + 0.003)).r");
    expectHalves(kWhite, kQuarter);
}

TEST_F(SmallViewOfLargeMap, FollowsLookupsThatDependOnEachOther) {
    look("texture(map, vec2(1.1 - texture(map, at).r, at.y + 0.003)).r");
    expectHalves(kWhite, kQuarter);
}

TEST_F(SmallViewOfLargeMap, LeavesTheWholeMapToBeRead) {
    look();
    expectHalves(kQuarter, kWhite);
    std::vector<GLushort> depths(size_t{kMapSize} * kMapSize);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, depths.data());
    size_t wrong = 0;
    for (size_t i = 0; i < depths.size(); ++i) wrong += depths[i] != (i % kMapSize < kMapSize / 2 ? 0x4000 : 0xffff);
    EXPECT_EQ(wrong, 0u);
}

TEST_F(SmallViewOfLargeMap, SeesWhatIsDrawnOverItLater) {
    look();
    drawMap(GridMesh(-1, 1, 0.5f), false);
    look();
    expectHalves(kQuarter, kThreeQuarters);
}

TEST_F(SmallViewOfLargeMap, SeesNothingOfItAfterAClear) {
    look();
    expectHalves(kQuarter, kWhite);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glClear(GL_DEPTH_BUFFER_BIT);
    look();
    expectHalves(kWhite, kWhite);
}

TEST_F(SmallViewOfLargeMap, CountsItsSamples) {
    GLuint query = 0, samples = 0;
    glGenQueries(1, &query);
    glBeginQuery(GL_SAMPLES_PASSED, query);
    drawMap(GridMesh(-1, 0), true);
    glEndQuery(GL_SAMPLES_PASSED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &samples);
    EXPECT_EQ(samples, kMapSize * kMapSize / 2u);
}

TEST_F(SmallViewOfLargeMap, IsTheSameForThreadsThatLookAtOnce) {
    glFinish();
    std::array<std::jthread, 3> viewers;
    for (size_t i = 0; i < viewers.size(); ++i) {
        viewers[i] = std::jthread([&, i] {
            const Context other(Api::Compatibility, {.share = &context});
            for (size_t frame = 0; frame < 4; ++frame) {
                look("texture(map, at + vec2(0, " + std::to_string(4 * i + frame) + ") / 1024).r");
                expectHalves(kQuarter, kWhite);
            }
        });
    }
}

TEST_F(SmallViewOfLargeMap, OutlivesTheContextThatDrewIt) {
    std::thread([&] {
        const Context other(Api::Compatibility, {.share = &context});
        const GLuint own = std::exchange(framebuffer, 0);
        glGenFramebuffers(1, &framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, map, 0);
        glDrawBuffer(GL_NONE);
        glReadBuffer(GL_NONE);
        drawMap(GridMesh(0, 1, 0.5f), true);
        glFinish();
        framebuffer = own;
    }).join();
    look();
    expectHalves(kWhite, kThreeQuarters);
}

using RepeatedPrograms = CompatibilityTest;

TEST_F(RepeatedPrograms, HaveUniformsOfTheirOwn) {
    constexpr std::string_view kTinted =
        "#version 330\nuniform vec4 tint = vec4(0, 0, 1, 1); out vec4 color; void main() { color = tint; }";
    const GLuint first = useProgram(kPlainVertices, kTinted);
    glUniform4f(glGetUniformLocation(first, "tint"), 1, 0, 0, 1);
    useProgram(kPlainVertices, kTinted);
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kBlue));
    glUseProgram(first);
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kRed));
}

TEST_F(RepeatedPrograms, FollowTheirOwnBindings) {
    const GLuint program = linkProgram({{GL_VERTEX_SHADER, kPlainVertices}, {GL_FRAGMENT_SHADER, kGreenPixels}});
    for (const GLint location : {3, 5, 3}) {
        glBindAttribLocation(program, location, "position");
        glLinkProgram(program);
        EXPECT_EQ(glGetAttribLocation(program, "position"), location);
    }
}

TEST_F(RepeatedPrograms, FailWithTheSameLog) {
    const auto logOf = [](GLenum stage) {
        return shaderLog(compileShader(stage, "void main() { gl_FragColor = vec4(1); }"));
    };
    EXPECT_EQ(logOf(GL_FRAGMENT_SHADER), "");
    const std::string log = logOf(GL_VERTEX_SHADER);
    EXPECT_NE(log.find("gl_FragColor"), std::string::npos);
    EXPECT_EQ(logOf(GL_VERTEX_SHADER), log);
}

}  // namespace
}  // namespace tessera::test
