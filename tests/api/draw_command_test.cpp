// Where draws and dispatches get their numbers and vertices: indirect buffers, patches, streams and doubles.
#include <array>

#include "api/harness.h"

namespace tessera::test {
namespace {

template <class T>
GLuint bufferOf(GLenum target, const std::vector<T>& contents) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, static_cast<GLsizeiptr>(sizeof(T) * contents.size()), contents.data(), GL_STATIC_DRAW);
    return buffer;
}

template <class T>
std::vector<T> contentsOf(GLuint buffer, size_t count) {
    std::vector<T> contents(count);
    glGetNamedBufferSubData(buffer, 0, static_cast<GLsizeiptr>(sizeof(T) * count), contents.data());
    return contents;
}

class DrawCommands : public CompatibilityTest {
protected:
    using Ints = std::vector<int32_t>;

    static void useCapturing(std::initializer_list<ShaderSource> sources, std::vector<const char*> names = {"seen"}) {
        const GLuint program = linkProgram(sources);
        glTransformFeedbackVaryings(program, static_cast<GLsizei>(names.size()), names.data(), GL_INTERLEAVED_ATTRIBS);
        glLinkProgram(program);
        glUseProgram(program);
    }

    template <class T, class Draw>
    static std::vector<T> captured(size_t count, Draw draw) {
        const GLuint buffer = bufferOf(GL_TRANSFORM_FEEDBACK_BUFFER, std::vector<T>(count, -1));
        glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
        glBeginTransformFeedback(GL_POINTS);
        draw();
        glEndTransformFeedback();
        return contentsOf<T>(buffer, count);
    }

    static void useTessellation() {
        glUseProgram(linkProgram(
            {{GL_VERTEX_SHADER, "#version 430\nin vec4 position; void main() { gl_Position = position; }"},
             {GL_TESS_EVALUATION_SHADER,
              "#version 430\nlayout(quads) in; void main() {"
              "gl_Position = mix(gl_in[0].gl_Position, gl_in[1].gl_Position, vec4(gl_TessCoord.xy, 0, 0)); }"},
             {GL_FRAGMENT_SHADER, "#version 430\nout vec4 color; void main() { color = vec4(0, 1, 0, 1); }"}}));
    }

    static void drawLeftHalfAsPatch() {
        glBegin(GL_PATCHES);
        glVertex2f(-1, -1);
        glVertex2f(0, 1);
        glEnd();
    }
};

TEST_F(DrawCommands, EachIndirectDrawSeesItsOwnParameters) {
    useCapturing({{GL_VERTEX_SHADER,
                   "#version 430\n#extension GL_ARB_shader_draw_parameters : require\nout ivec4 seen;"
                   "void main() { seen = ivec4(gl_VertexID, gl_BaseVertexARB, gl_BaseInstanceARB, gl_DrawIDARB); }"}});
    bufferOf<uint16_t>(GL_ELEMENT_ARRAY_BUFFER, {5, 6, 7});
    bufferOf<int32_t>(GL_DRAW_INDIRECT_BUFFER, {1, 1, 2, -3, 9, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 20, 4, 0});
    const auto elements = [] { glMultiDrawElementsIndirect(GL_POINTS, GL_UNSIGNED_SHORT, nullptr, 3, 24); };
    EXPECT_EQ(captured<int32_t>(8, elements), (Ints{4, -3, 9, 0, 25, 20, 4, 2}));

    const std::array<GLuint, 4> inClientMemory = {1, 1, 30, 2};
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, 0);
    EXPECT_EQ(captured<int32_t>(4, [&] { glDrawArraysIndirect(GL_POINTS, inClientMemory.data()); }),
              (Ints{30, 0, 2, 0}));
}

TEST_F(DrawCommands, AnIndirectCommandLiesAlignedInsideItsBuffer) {
    bufferOf<GLuint>(GL_DRAW_INDIRECT_BUFFER, {0, 0, 0, 0});
    glDrawArraysIndirect(GL_POINTS, reinterpret_cast<const void*>(2));
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    glMultiDrawArraysIndirect(GL_POINTS, nullptr, 2, 4);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glNewList(1, GL_COMPILE);
    glDrawArraysIndirect(GL_POINTS, nullptr);
    glEndList();
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(DrawCommands, ADispatchSuppliesTheNextOneAndLeavesDrawsAsTheyWere) {
    const GLuint counting =
        linkProgram({{GL_COMPUTE_SHADER,
                      "#version 430\nlayout(local_size_x = 1) in; layout(std430) buffer Store { uint words[]; };"
                      "void main() { atomicAdd(words[0], 1u); words[3] = gl_NumWorkGroups.x; }"}});
    const GLuint buffer = bufferOf<int32_t>(GL_DISPATCH_INDIRECT_BUFFER, {1, 2, 1, 0});
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    glColor3f(1, 0, 0);
    glRectf(-1, -1, 0, 1);
    glUseProgram(counting);
    glDispatchCompute(2, 1, 2);
    glMemoryBarrier(GL_COMMAND_BARRIER_BIT);
    glDispatchComputeIndirect(0);
    glUseProgram(0);
    glRectf(0, -1, 1, 1);
    EXPECT_EQ(contentsOf<int32_t>(buffer, 4), (Ints{15, 2, 1, 5}));
    EXPECT_TRUE(allPixelsAre(kRed));
    glDispatchCompute(1, 1, 1);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(DrawCommands, AListsPatchesHaveTheSizeOfWhenItRuns) {
    glNewList(1, GL_COMPILE);
    drawLeftHalfAsPatch();
    glEndList();
    useTessellation();
    glPatchParameteri(GL_PATCH_VERTICES, 2);
    glClear(GL_COLOR_BUFFER_BIT);
    glCallList(1);
    EXPECT_TRUE(areaIs({0, 0, kSize / 2}, kGreen));
    EXPECT_TRUE(areaIs({kSize / 2, 0, kSize / 2}, kTransparent));
    glDrawArrays(GL_TRIANGLES, 0, 3);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glUseProgram(0);
    glDrawArrays(GL_PATCHES, 0, 2);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(DrawCommands, FeedbackReportsTessellatedTriangles) {
    useTessellation();
    const std::array<float, 4> levels = {3, 3, 3, 3};
    glPatchParameteri(GL_PATCH_VERTICES, 2);
    glPatchParameterfv(GL_PATCH_DEFAULT_OUTER_LEVEL, levels.data());
    glPatchParameterfv(GL_PATCH_DEFAULT_INNER_LEVEL, levels.data());
    std::array<float, 256> feedback = {};
    glFeedbackBuffer(feedback.size(), GL_2D, feedback.data());
    glRenderMode(GL_FEEDBACK);
    drawLeftHalfAsPatch();
    EXPECT_EQ(glRenderMode(GL_RENDER), 18 * (2 + 3 * 2));
}

TEST_F(DrawCommands, EachStreamIsCountedAndDrawnApart) {
    useCapturing({{GL_VERTEX_SHADER, "#version 430\nvoid main() {}"},
                  {GL_GEOMETRY_SHADER,
                   "#version 430\nlayout(points) in; layout(points, max_vertices = 4) out;"
                   "out int seen; layout(stream = 2) out int other; void main() { seen = 7; EmitStreamVertex(0);"
                   "for (int i = 0; i < 3; ++i) { other = i; EmitStreamVertex(2); } }"}},
                 {"seen", "gl_NextBuffer", "other"});
    const GLuint other = bufferOf(GL_TRANSFORM_FEEDBACK_BUFFER, Ints(5));
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 1, other);
    glBeginQueryIndexed(GL_PRIMITIVES_GENERATED, 2, 1);
    glBeginQueryIndexed(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, 2, 2);
    EXPECT_EQ(captured<int32_t>(3, [] { glDrawArrays(GL_POINTS, 0, 2); }), (Ints{7, 7, -1}));
    glEndQueryIndexed(GL_PRIMITIVES_GENERATED, 2);
    glEndQueryIndexed(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, 2);
    EXPECT_EQ(contentsOf<int32_t>(other, 5), (Ints{0, 1, 2, 0, 1}));

    glBeginQuery(GL_PRIMITIVES_GENERATED, 3);
    glDrawTransformFeedbackStreamInstanced(GL_POINTS, 0, 2, 4);
    glEndQuery(GL_PRIMITIVES_GENERATED);
    Ints results(3);
    for (GLuint i = 0; i < results.size(); ++i) glGetQueryObjectiv(i + 1, GL_QUERY_RESULT, &results[i]);
    EXPECT_EQ(results, (Ints{6, 5, 20}));
}

// The upper half of attribute 1 has the slot that gl_Color has in other shaders.
TEST_F(DrawCommands, DoublesArriveWholeFromEverySource) {
    useCapturing({{GL_VERTEX_SHADER,
                   "#version 430\nin vec4 position; layout(location = 1) in dvec4 wide; out dvec4 seen;"
                   "void main() { seen = wide; gl_Position = position; }"}});
    const std::vector<double> values = {0.1, 0.2, 0.3, 1e300, -0.1, 1e-300, 1 + 1e-15, 0.7};
    const auto immediate = [&] {
        glBegin(GL_POINTS);
        for (const size_t first : {0, 4}) {
            glVertexAttribL4dv(1, &values[first]);
            glColor3f(static_cast<float>(first), 1, 1);
            glVertex2f(0, 0);
        }
        glEnd();
    };
    EXPECT_EQ(captured<double>(8, immediate), values);
    std::vector<double> current(4);
    glGetVertexAttribLdv(1, GL_CURRENT_VERTEX_ATTRIB, current.data());
    EXPECT_EQ(current, std::vector(values.begin() + 4, values.end()));
    EXPECT_EQ(captured<double>(4, [] { glDrawArrays(GL_POINTS, 0, 1); }), current);

    const auto arrays = [] { glDrawArrays(GL_POINTS, 0, 2); };
    glVertexAttribLPointer(1, 4, GL_DOUBLE, 0, values.data());
    glVertexAttribPointer(0, 1, GL_DOUBLE, GL_FALSE, 0, values.data());
    for (const GLuint index : {0, 1}) glEnableVertexAttribArray(index);
    EXPECT_EQ(captured<double>(8, arrays), values);
    bufferOf(GL_ARRAY_BUFFER, values);
    glVertexAttribLPointer(1, 4, GL_DOUBLE, 0, nullptr);
    EXPECT_EQ(captured<double>(8, arrays), values);
    glNewList(1, GL_COMPILE);
    arrays();
    glEndList();
    EXPECT_EQ(captured<double>(8, [] { glCallList(1); }), values);
}

}  // namespace
}  // namespace tessera::test
