// Pipeline statistics, the overflow of transform feedback, and rendering on the condition of a query.
#include <functional>
#include <map>

#include "api/storage.h"

namespace tessera::test {
namespace {

using Counts = std::map<GLenum, GLuint>;

class Statistics : public CoreTest {
protected:
    Statistics() {
        GLuint array = 0;
        glCreateVertexArrays(1, &array);
        glBindVertexArray(array);
    }

    static void use(const std::map<GLenum, std::string>& stages, std::vector<const char*> captured = {}) {
        const GLuint program = glCreateProgram();
        for (const auto& [stage, text] : stages) glAttachShader(program, compileShader(stage, "#version 430\n" + text));
        glTransformFeedbackVaryings(program, static_cast<GLsizei>(captured.size()), captured.data(),
                                    GL_SEPARATE_ATTRIBS);
        glLinkProgram(program);
        glUseProgram(program);
        ASSERT_TRUE(errorIs(GL_NO_ERROR)) << programLog(program);
    }

    static GLuint begin(GLenum target, GLuint index = 0) {
        GLuint query = 0;
        glGenQueries(1, &query);
        glBeginQueryIndexed(target, index, query);
        return query;
    }

    static GLuint end(GLuint query, GLenum target, GLuint index = 0) {
        GLuint result = 0;
        glEndQueryIndexed(target, index);
        glGetQueryObjectuiv(query, GL_QUERY_RESULT, &result);
        return result;
    }

    // With a query for each of the targets, all active at once.
    static void expectCounts(const Counts& expected, const std::function<void()>& work) {
        Counts counts = expected;
        for (auto& [target, query] : counts) query = begin(target);
        work();
        for (auto& [target, count] : counts) count = end(count, target);
        EXPECT_EQ(counts, expected);
    }

    const std::string passPosition = "layout(location = 0) in vec4 position; void main() { gl_Position = position; }";
    const std::string paintGreen = "out vec4 color; void main() { color = vec4(0, 1, 0, 1); }";
};

TEST_F(Statistics, LeaveOutRestartsAndCountEveryInstance) {
    use({{GL_VERTEX_SHADER, passPosition}, {GL_FRAGMENT_SHADER, paintGreen}});
    const Storage<> indices(0, {0, 1, 2, 3, ~0u, 4, 5, ~0u, 6, 7, 8});
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices.name());
    glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX);
    expectCounts({{GL_VERTICES_SUBMITTED, 18},
                  {GL_VERTEX_SHADER_INVOCATIONS, 18},
                  {GL_PRIMITIVES_SUBMITTED, 6},
                  {GL_CLIPPING_INPUT_PRIMITIVES, 6},
                  {GL_CLIPPING_OUTPUT_PRIMITIVES, 6},
                  {GL_GEOMETRY_SHADER_INVOCATIONS, 0},
                  {GL_GEOMETRY_SHADER_PRIMITIVES_EMITTED, 0}},
                 [] { glDrawElementsInstanced(GL_TRIANGLE_STRIP, 11, GL_UNSIGNED_INT, nullptr, 2); });
}

TEST_F(Statistics, CountDiscardedFragmentsAndChangeNoPixel) {
    use({{GL_VERTEX_SHADER, passPosition},
         {GL_FRAGMENT_SHADER, "out vec4 c; void main() { if (gl_FragCoord.y > 8) discard; c = vec4(0, 1, 0, 1); }"}});
    expectCounts({{GL_FRAGMENT_SHADER_INVOCATIONS, 33 * kSize}, {GL_SAMPLES_PASSED, 33 * 8}}, [] {
        glClear(GL_COLOR_BUFFER_BIT);
        drawRectangle(-1, -1, 0.03125f, 1);
    });
    EXPECT_TRUE(areaIs({0, 0, 33, 8}, kGreen));
    EXPECT_TRUE(areaIs({0, 8, kSize, kSize - 8}, kTransparent));
}

TEST_F(Statistics, FollowPatchesThroughEveryStage) {
    use({{GL_VERTEX_SHADER, passPosition},
         {GL_TESS_CONTROL_SHADER, R"(layout(vertices = 1) out;
            void main() { for (int i = 0; i < 4; ++i) gl_TessLevelOuter[i] = gl_TessLevelInner[i / 2] = 2.0; })"},
         {GL_TESS_EVALUATION_SHADER, "layout(quads) in; void main() { gl_Position = vec4(gl_TessCoord, 1); }"},
         {GL_GEOMETRY_SHADER, R"(layout(triangles, invocations = 2) in; layout(points, max_vertices = 3) out;
            void main() { for (int i = 0; i <= gl_InvocationID; ++i) { gl_Position = vec4(0.5); EmitVertex(); } })"},
         {GL_FRAGMENT_SHADER, paintGreen}});
    expectCounts({{GL_PRIMITIVES_SUBMITTED, 2},
                  {GL_TESS_CONTROL_SHADER_PATCHES, 2},
                  {GL_TESS_EVALUATION_SHADER_INVOCATIONS, 2 * 9},
                  {GL_GEOMETRY_SHADER_INVOCATIONS, 2 * 8 * 2},
                  {GL_GEOMETRY_SHADER_PRIMITIVES_EMITTED, 2 * 8 * 3},
                  {GL_CLIPPING_INPUT_PRIMITIVES, 2 * 8 * 3},
                  {GL_PRIMITIVES_GENERATED, 2 * 8 * 3}},
                 [] { glDrawArrays(GL_PATCHES, 0, 7); });
}

TEST_F(Statistics, CountTheInvocationsOfADispatch) {
    use({{GL_COMPUTE_SHADER, "layout(local_size_x = 5, local_size_y = 3) in; void main() {}"}});
    expectCounts({{GL_COMPUTE_SHADER_INVOCATIONS, 15 * 24}, {GL_VERTICES_SUBMITTED, 0}},
                 [] { glDispatchCompute(2, 3, 4); });
}

TEST_F(Statistics, OverflowIsOfTheStreamThatLacksRoomWhileItIsCaptured) {
    use({{GL_VERTEX_SHADER, passPosition}, {GL_GEOMETRY_SHADER, R"(layout(points) in;
            layout(points, max_vertices = 3) out; layout(stream = 0) out float a; layout(stream = 1) out float b;
            void main() { a = 1; EmitStreamVertex(0); b = 2; EmitStreamVertex(1); EmitStreamVertex(2); })"}},
        {"a", "b"});
    const Storage<> roomy(0, std::vector<GLuint>(9), GL_TRANSFORM_FEEDBACK_BUFFER),
        tight(1, {0, 0}, GL_TRANSFORM_FEEDBACK_BUFFER);
    glEnable(GL_RASTERIZER_DISCARD);
    glBeginTransformFeedback(GL_POINTS);
    expectCounts({{GL_TRANSFORM_FEEDBACK_OVERFLOW, 0}}, [] {
        glDrawArrays(GL_POINTS, 0, 2);
        glPauseTransformFeedback();
        glDrawArrays(GL_POINTS, 0, 20);
        glResumeTransformFeedback();
    });
    const GLuint second = begin(GL_TRANSFORM_FEEDBACK_STREAM_OVERFLOW, 1);
    expectCounts({{GL_TRANSFORM_FEEDBACK_OVERFLOW, 1},
                  {GL_TRANSFORM_FEEDBACK_STREAM_OVERFLOW, 0},
                  {GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, 3}},
                 [] { glDrawArrays(GL_POINTS, 0, 3); });
    EXPECT_EQ(end(second, GL_TRANSFORM_FEEDBACK_STREAM_OVERFLOW, 1), 1u);
    glEndTransformFeedback();
}

TEST_F(Statistics, AnInvertedConditionDrawsIfTheResultIsZero) {
    use({{GL_VERTEX_SHADER, passPosition}, {GL_FRAGMENT_SHADER, paintGreen}});
    for (const GLenum target : {GL_SAMPLES_PASSED, GL_TRANSFORM_FEEDBACK_OVERFLOW}) {
        const GLuint query = begin(target);
        glEndQuery(target);
        glClear(GL_COLOR_BUFFER_BIT);
        for (const GLenum mode : {GL_QUERY_WAIT, GL_QUERY_BY_REGION_NO_WAIT_INVERTED}) {
            glBeginConditionalRender(query, mode);
            drawRectangle();
            glEndConditionalRender();
            EXPECT_TRUE(allPixelsAre(mode == GL_QUERY_WAIT ? kTransparent : kGreen));
        }
    }
}

using StatisticsInEs = EsTest;

TEST_F(StatisticsInEs, AreUnknown) {
    GLuint query = 0;
    glGenQueries(1, &query);
    glBeginQuery(GL_GEOMETRY_SHADER_INVOCATIONS, query);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
}

}  // namespace
}  // namespace tessera::test
