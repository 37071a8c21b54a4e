// The stages of OpenGL 4: side effects, tessellation, geometry invocations and streams, viewports, and samples.
#include <set>

#include "api/storage.h"

namespace tessera::test {
namespace {

using Stages = CoreTest;

std::string in430(const std::string& text) { return "#version 430\n" + text; }

const std::string kPassPosition = in430("in vec4 position; void main() { gl_Position = position; }");
const std::string kPaintGreen = in430("out vec4 color; void main() { color = vec4(0, 1, 0, 1); }");

void drawWithoutArrays(GLenum mode, GLsizei count, GLsizei instances = 1) {
    GLuint array = 0;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glDrawArraysInstanced(mode, 0, count, instances);
    glDeleteVertexArrays(1, &array);
}

GLuint countWhile(GLenum target, GLuint stream, const std::function<void()>& draw) {
    GLuint query = 0, count = 0;
    glGenQueries(1, &query);
    glBeginQueryIndexed(target, stream, query);
    draw();
    glEndQueryIndexed(target, stream);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &count);
    return count;
}

TEST_F(Stages, WriteMemoryOnceForEachVertexAndPixel) {
    useProgram(in430("in vec4 position; buffer Counts { uint vertices, pixels; };"
                     "void main() { atomicAdd(vertices, 1u); gl_Position = position; }"),
               in430("buffer Counts { uint vertices, pixels; }; void main() { atomicAdd(pixels, 1u); }"));
    const Storage<> counts(0, {0, 0});
    drawWithoutArrays(GL_POINTS, 5);
    EXPECT_EQ(counts.read(), (std::vector<GLuint>{5, 5}));
    drawRectangle(-1, -1, 0.03125f, 1);
    EXPECT_EQ(counts.read()[1], 5u + 33 * kSize);
}

TEST_F(Stages, RunHiddenFragmentsUnlessTestsAreEarly) {
    glEnable(GL_DEPTH_TEST);
    glClearDepth(0);
    glClear(GL_DEPTH_BUFFER_BIT);
    for (const bool early : {false, true}) {
        useProgram(kPassPosition, in430(std::string(early ? "layout(early_fragment_tests) in;" : "") +
                                        "buffer Count { uint pixels; }; void main() { atomicAdd(pixels, 1u); }"));
        const Storage<> count(0, {0});
        drawRectangle();
        EXPECT_EQ(count.read()[0], early ? 0u : kSize * kSize);
    }
}

TEST_F(Stages, TessellatePatchesOfEveryInstance) {
    glUseProgram(linkProgram({
        {GL_VERTEX_SHADER, in430("out vec2 corner; void main() { corner = vec2(gl_VertexID, gl_InstanceID) - 1.0; }")},
        {GL_TESS_CONTROL_SHADER,
         in430(R"(layout(vertices = 2) out; in vec2 corner[]; out vec2 end[]; patch out vec2 size;
            void main() {
                end[gl_InvocationID] = corner[0] + float(gl_InvocationID);
                barrier();
                size = end[1] - end[0];
                for (int i = 0; i < 4; ++i) gl_TessLevelOuter[i] = gl_TessLevelInner[i / 2] = 3.0 + float(gl_PrimitiveID);
            })")},
        {GL_TESS_EVALUATION_SHADER, in430(R"(layout(quads) in; in vec2 end[]; patch in vec2 size;
            void main() { gl_Position = vec4(end[0] + size * gl_TessCoord.xy, 0, 1); })")},
        {GL_FRAGMENT_SHADER,
         in430("out vec4 color; void main() { color = vec4(gl_PrimitiveID, 1 - gl_PrimitiveID, 0, 1); }")},
    }));
    glPatchParameteri(GL_PATCH_VERTICES, 1);
    EXPECT_EQ(countWhile(GL_PRIMITIVES_GENERATED, 0, [] { drawWithoutArrays(GL_PATCHES, 2, 2); }), 2u * (18 + 32));
    EXPECT_TRUE(areaIs({0, 0, kSize / 2, kSize}, kGreen));
    EXPECT_TRUE(areaIs({kSize / 2, 0, kSize / 2, kSize}, kRed));
}

TEST_F(Stages, TessellateMorePatchesThanASliceHolds) {
    glUseProgram(linkProgram({
        {GL_VERTEX_SHADER, in430("out int number; void main() { number = gl_VertexID; }")},
        {GL_TESS_EVALUATION_SHADER,
         in430(R"(layout(isolines, point_mode) in; in int number[]; buffer Count { uint agreed; };
            void main() { if (number[0] == gl_PrimitiveID) atomicAdd(agreed, 1u); })")},
    }));
    const Storage<> count(0, {0});
    glEnable(GL_RASTERIZER_DISCARD);
    glPatchParameteri(GL_PATCH_VERTICES, 1);
    drawWithoutArrays(GL_PATCHES, 40000);
    EXPECT_EQ(count.read()[0], 80000u);
}

TEST_F(Stages, SendInvocationsToViewportsAndStreams) {
    const std::string vertex = in430("void main() {}");
    glUseProgram(linkProgram(
        {{GL_VERTEX_SHADER, vertex},
         {GL_FRAGMENT_SHADER, kPaintGreen},
         {GL_GEOMETRY_SHADER, in430(R"(layout(points, invocations = 2) in; layout(triangle_strip, max_vertices = 3) out;
            void main() {
                for (int i = 0; i < 3; ++i) {
                    gl_Position = vec4(i == 1 ? 3 : -1, i == 2 ? 3 : -1, 0, 1);
                    gl_ViewportIndex = 1 + gl_InvocationID;
                    EmitVertex();
                }
            })")}}));
    glViewportIndexedf(1, 0, 0, 8, 8);
    glViewportIndexedf(2, 32, 32, 16, 16);
    EXPECT_EQ(countWhile(GL_SAMPLES_PASSED, 0, [] { drawWithoutArrays(GL_POINTS, 1); }), 64u + 256);
    EXPECT_TRUE(areaIs({0, 0, 8, 8}, kGreen));
    EXPECT_TRUE(areaIs({32, 32, 16, 16}, kGreen));

    glUseProgram(linkProgram(
        {{GL_VERTEX_SHADER, vertex},
         {GL_GEOMETRY_SHADER, in430(R"(layout(points, invocations = 3) in; layout(points, max_vertices = 3) out;
            buffer Count { uint runs; };
            void main() { atomicAdd(runs, 1u); EmitStreamVertex(0); EmitStreamVertex(2); EmitStreamVertex(2); })")}}));
    const Storage<> count(0, {0});
    EXPECT_EQ(countWhile(GL_PRIMITIVES_GENERATED, 2, [] { drawWithoutArrays(GL_POINTS, 5); }), 30u);
    EXPECT_EQ(count.read()[0], 15u);
}

TEST_F(Stages, CountIntoAQueryBuffer) {
    useProgram(kPassPosition, kPaintGreen);
    GLuint query = 0;
    glGenQueries(1, &query);
    glBeginQuery(GL_SAMPLES_PASSED, query);
    drawRectangle();
    glEndQuery(GL_SAMPLES_PASSED);
    const Storage<> results(0, {7, 7, 7});
    glGetQueryBufferObjectui64v(query, results.name(), GL_QUERY_RESULT, 4);
    glBindBuffer(GL_QUERY_BUFFER, results.name());
    glGetQueryObjectuiv(query, GL_QUERY_RESULT_AVAILABLE, nullptr);
    EXPECT_EQ(results.read(), (std::vector<GLuint>{1, kSize * kSize, 0}));
    glGetQueryBufferObjectui64v(query, results.name(), GL_QUERY_RESULT, 8);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

class SampleCounts : public testing::TestWithParam<int> {
protected:
    Context context{Api::Core, {.samples = GetParam()}};
};

TEST_P(SampleCounts, ResolveEdgesInSoManySteps) {
    ASSERT_EQ(getInteger(GL_SAMPLES), GetParam());
    useProgram(kPassPosition, kPaintGreen);
    std::set<int> shades;
    for (int step = 0; step <= 16; ++step) {
        glClear(GL_COLOR_BUFFER_BIT);
        drawRectangle(-1, -1, (static_cast<float>(step) - 0.5f) / 8 / kSize, 1);
        shades.insert(colorAt(kSize / 2, 5).green);
    }
    EXPECT_EQ(shades.size(), std::min(GetParam(), 15) + 1u);  // a pixel has 15 columns of samples
    EXPECT_EQ(countWhile(GL_SAMPLES_PASSED, 0, [] { drawRectangle(); }), 1u * GetParam() * kSize * kSize);
}

TEST_P(SampleCounts, ShadeEachSampleAtItsPosition) {
    useProgram(
        in430("in vec4 position; sample out vec2 at; void main() { gl_Position = position; at = position.xy * 32.0; }"),
        in430(R"(sample in vec2 at; layout(std430) buffer Places { vec2 places[]; };
                   void main() {
                       if (floor(gl_FragCoord.xy) == vec2(32) && gl_SampleMaskIn[0] == 1 << gl_SampleID)
                           places[gl_SampleID] = at + gl_SamplePosition;
                   })"));
    const Storage<float> places(0, std::vector<float>(size_t{2} * GetParam(), -1));
    drawRectangle();
    const std::vector<float> found = places.read();
    for (size_t sample = 0; sample < found.size() / 2; ++sample) {
        std::array<float, 2> position = {};
        glGetMultisamplefv(GL_SAMPLE_POSITION, sample, position.data());
        EXPECT_NEAR(found[2 * sample], 2 * position[0], 1e-3);
        EXPECT_NEAR(found[2 * sample + 1], 2 * position[1], 1e-3);
    }
}

TEST_P(SampleCounts, ObeyTheShadersMask) {
    useProgram(kPassPosition,
               in430("out vec4 color; void main() { color = vec4(1); gl_SampleMask[0] = 1 << gl_NumSamples - 1; }"));
    EXPECT_EQ(countWhile(GL_SAMPLES_PASSED, 0, [] { drawRectangle(); }), 1u * kSize * kSize);
    EXPECT_NEAR(colorAt(3, 3).red, 255.0 / GetParam(), 0.5);
}

INSTANTIATE_TEST_SUITE_P(All, SampleCounts, testing::Values(2, 4, 8, 16));

}  // namespace
}  // namespace tessera::test
