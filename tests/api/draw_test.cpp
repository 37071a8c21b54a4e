// Buffers, vertex arrays, draws, queries and transform feedback, in one context and across several.
#include <array>
#include <cstring>
#include <thread>

#include "api/harness.h"

namespace tessera::test {
namespace {

using Floats = std::vector<float>;

GLuint makeBuffer(GLenum target, size_t size, const void* data = nullptr) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, static_cast<GLsizeiptr>(size), data, GL_DYNAMIC_DRAW);
    return buffer;
}

GLuint makeArrayBuffer(const Floats& values) {
    return makeBuffer(GL_ARRAY_BUFFER, values.size() * sizeof(float), values.data());
}

GLuint makeQuery() {
    GLuint query = 0;
    glGenQueries(1, &query);
    return query;
}

GLuint resultOf(GLuint query) {
    GLuint result = 0;
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &result);
    return result;
}

void useGreenProgram() {
    useProgram("#version 330\nin vec4 position; void main() { gl_Position = position; }",
               "#version 330\nout vec4 color; void main() { color = vec4(0, 1, 0, 1); }");
}

// Captures `type seen = expression` for each vertex.
void useCapturingProgram(const std::string& type, const std::string& expression) {
    const GLuint program = linkProgram({
        {GL_VERTEX_SHADER, "#version 300 es\nlayout(location = 0) in vec4 a; layout(location = 1) in vec4 b; out " +
                               type + " seen; void main() { seen = " + expression + "; gl_Position = vec4(0); }"},
        {GL_FRAGMENT_SHADER, "#version 300 es\nvoid main() {}"},
    });
    const char* name = "seen";
    glTransformFeedbackVaryings(program, 1, &name, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    glUseProgram(program);
}

// The first `count` floats that a draw captures.
template <class Draw>
Floats captured(size_t count, Draw draw, GLenum mode = GL_POINTS) {
    Floats values(count);
    const auto bytes = static_cast<GLsizeiptr>(count * sizeof(float));
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, makeBuffer(GL_TRANSFORM_FEEDBACK_BUFFER, bytes));
    glBeginTransformFeedback(mode);
    draw();
    glEndTransformFeedback();
    std::memcpy(values.data(), glMapBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, bytes, GL_MAP_READ_BIT), bytes);
    glUnmapBuffer(GL_TRANSFORM_FEEDBACK_BUFFER);
    return values;
}

void feed(GLuint index, const void* pointer, GLsizei stride = 0) {
    glEnableVertexAttribArray(index);
    glVertexAttribPointer(index, 1, GL_FLOAT, GL_FALSE, stride, pointer);
}

using Draws = CompatibilityTest;
using CoreDraws = CoreTest;
using EsDraws = EsTest;

TEST_F(Draws, ArraysAndArrayElementsConvertAlike) {
    struct Case {
        GLint size;
        GLenum type;
        bool normalized;
        uint32_t bits;
        Floats expected;
    };
    const Case cases[] = {
        {4, GL_UNSIGNED_BYTE, true, 0xff0000ff, {1, 0, 0, 1}},
        {GL_BGRA, GL_UNSIGNED_BYTE, true, 0x000000ff, {0, 0, 1, 0}},
        {2, GL_BYTE, true, 0x807f, {1, -1, 0, 1}},
        {2, GL_SHORT, false, 0xfffe0003, {3, -2, 0, 1}},
        {2, GL_HALF_FLOAT, false, 0xc0003800, {0.5f, -2, 0, 1}},
        {1, GL_FIXED, false, 0x00018000, {1.5f, 0, 0, 1}},
        {4, GL_INT_2_10_10_10_REV, false, 0x800ffc05, {5, -1, 0, -2}},
        {4, GL_UNSIGNED_INT_2_10_10_10_REV, true, 0xc00003ff, {1, 0, 0, 1}},
    };
    useCapturingProgram("vec4", "a");
    glEnableVertexAttribArray(0);
    for (const auto& [size, type, normalized, bits, expected] : cases) {
        glVertexAttribPointer(0, size, type, normalized, 0, &bits);
        EXPECT_EQ(captured(4, [] { glDrawArrays(GL_POINTS, 0, 1); }), expected) << type;
        EXPECT_EQ(captured(4, [] { glBegin(GL_POINTS), glArrayElement(0), glEnd(); }), expected) << type;
    }
}

TEST_F(Draws, ClientArraysAreReadOnlyWhereTheIndicesPoint) {
    useCapturingProgram("float", "a.x + b.x");
    const Floats interleaved = {1, 10, 2, 20, 3, 30};
    // Element 0 would lie far below the array.
    constexpr GLuint kFirst = 1 << 20, kStride = 2 * sizeof(float), kRestart = ~0u;
    const uintptr_t base = reinterpret_cast<uintptr_t>(interleaved.data()) - uintptr_t{kFirst} * kStride;
    feed(0, reinterpret_cast<const void*>(base), kStride);
    feed(1, reinterpret_cast<const void*>(base + sizeof(float)), kStride);
    glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX);
    const std::array<GLuint, 3> indices = {2, kRestart, 0};
    const auto draw = [&] { glDrawElementsBaseVertex(GL_POINTS, 3, GL_UNSIGNED_INT, indices.data(), kFirst); };
    EXPECT_EQ(captured(2, draw), (Floats{33, 11}));
}

TEST_F(Draws, InstancedArraysStartAtTheBaseInstance) {
    useCapturingProgram("float", "b.x + 100.0 * float(gl_InstanceID)");
    const Floats values = {1, 2, 3, 4};
    feed(1, values.data());
    glVertexAttribDivisor(1, 2);
    EXPECT_EQ(captured(3, [] { glDrawArraysInstancedBaseInstance(GL_POINTS, 0, 1, 3, 2); }), (Floats{3, 103, 204}));
}

TEST_F(Draws, EachDrawSeesTheDataOfItsMoment) {
    useCapturingProgram("float", "a.x");
    Floats client = {1};
    const auto draws = [&] {
        feed(0, client.data());
        glDrawArrays(GL_POINTS, 0, 1);
        client[0] = 3;
        makeArrayBuffer({2});
        feed(0, nullptr);
        glDrawArrays(GL_POINTS, 0, 1);
        glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(float), client.data());
        glDrawArrays(GL_POINTS, 0, 1);
        *static_cast<float*>(glMapBuffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY)) = 4;
        glUnmapBuffer(GL_ARRAY_BUFFER);
        glDrawArrays(GL_POINTS, 0, 1);
        glBufferData(GL_ARRAY_BUFFER, sizeof(float), Floats{5}.data(), GL_STREAM_DRAW);
        glDrawArrays(GL_POINTS, 0, 1);
    };
    EXPECT_EQ(captured(5, draws), (Floats{1, 2, 3, 4, 5}));
}

TEST_F(Draws, ReadsBeyondABufferOrOfADeletedOneAreHarmless) {
    useCapturingProgram("float", "b.x");
    const GLuint buffer = makeArrayBuffer({7, 8});
    feed(1, reinterpret_cast<const void*>(sizeof(float)));
    EXPECT_EQ(captured(3, [] { glDrawArrays(GL_POINTS, 0, 3); }), (Floats{8, 0, 0}));
    glDeleteBuffers(1, &buffer);
    EXPECT_EQ(captured(1, [] { glDrawArrays(GL_POINTS, 0, 1); }), Floats{0});
}

TEST_F(Draws, OnlyAPersistentlyMappedBufferCanBeDrawn) {
    useCapturingProgram("float", "a.x");
    makeArrayBuffer({1});
    feed(0, nullptr);
    glDrawArrays(GL_POINTS, 0, 1);
    glMapBuffer(GL_ARRAY_BUFFER, GL_READ_ONLY);
    glDrawArrays(GL_POINTS, 0, 1);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));

    constexpr GLbitfield kFlags = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    glBufferStorage(GL_ARRAY_BUFFER, sizeof(float), nullptr, kFlags);
    auto* mapped = static_cast<float*>(glMapBufferRange(GL_ARRAY_BUFFER, 0, sizeof(float), kFlags));
    for (const float value : {2.0f, 3.0f}) {
        *mapped = value;
        EXPECT_EQ(captured(1, [] { glDrawArrays(GL_POINTS, 0, 1); }), Floats{value});
    }
}

TEST_F(Draws, PausedCaptureSkipsDrawsAndCanBeDrawnAgain) {
    useCapturingProgram("float", "float(gl_VertexID)");
    const GLuint written = makeQuery();
    const auto draws = [] {
        glDrawArrays(GL_POINTS, 1, 2);
        glPauseTransformFeedback();
        glDrawArrays(GL_POINTS, 10, 2);
        glResumeTransformFeedback();
        glDrawArrays(GL_POINTS, 20, 5);
    };
    glBeginQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, written);
    EXPECT_EQ(captured(3, draws), (Floats{1, 2, 20}));
    glEndQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
    EXPECT_EQ(resultOf(written), 3u);
    EXPECT_EQ(captured(4, [] { glDrawTransformFeedback(GL_POINTS, 0); }), (Floats{0, 1, 2, 0}));
}

TEST_F(EsDraws, CaptureKeepsWhatFits) {
    useCapturingProgram("float", "float(gl_VertexID)");
    EXPECT_EQ(captured(2, [] { glDrawArrays(GL_POINTS, 5, 3); }), (Floats{5, 6}));
}

TEST_F(CoreDraws, NeedAVertexArrayObject) {
    useGreenProgram();
    glBindVertexArray(0);
    glDrawArrays(GL_POINTS, 0, 1);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(CoreDraws, AnOcclusionQueryCountsSamplesAndConditionsDraws) {
    useGreenProgram();
    const GLuint some = makeQuery(), none = makeQuery();
    glBeginQuery(GL_SAMPLES_PASSED, some);
    drawRectangle(-1, -1, 0, 0);
    glEndQuery(GL_SAMPLES_PASSED);
    glBeginQuery(GL_ANY_SAMPLES_PASSED, none);
    drawRectangle(2, 2, 3, 3);
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    EXPECT_EQ(resultOf(some), kSize * kSize / 4u);

    for (const auto& [query, expected] : {std::pair{none, kTransparent}, {some, kGreen}}) {
        glBeginConditionalRender(query, GL_QUERY_NO_WAIT);
        drawRectangle();
        glEndConditionalRender();
        EXPECT_TRUE(pixelIs(kSize - 1, kSize - 1, expected));
    }
}

TEST_F(CoreDraws, BuffersAreClearedAndCopiedInRanges) {
    const GLuint buffer = makeArrayBuffer({1, 2, 3, 4, 5, 6});
    const GLubyte full = 255;
    glClearNamedBufferSubData(buffer, GL_R32F, 4, 8, GL_RED, GL_UNSIGNED_BYTE, &full);
    glCopyNamedBufferSubData(buffer, buffer, 16, 0, 8);
    glCopyNamedBufferSubData(buffer, buffer, 0, 4, 8);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    Floats values(6);
    glGetNamedBufferSubData(buffer, 0, 24, values.data());
    EXPECT_EQ(values, (Floats{5, 6, 1, 4, 5, 6}));
}

TEST_F(CoreDraws, AnImpossibleBufferIsOutOfMemory) {
    makeBuffer(GL_ARRAY_BUFFER, PTRDIFF_MAX);
    EXPECT_TRUE(errorIs(GL_OUT_OF_MEMORY));
}

TEST_F(CoreDraws, AStaleFenceIsAnError) {
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFinish();
    EXPECT_EQ(glClientWaitSync(fence, 0, 0), GLenum{GL_ALREADY_SIGNALED});
    glDeleteSync(fence);
    EXPECT_EQ(glClientWaitSync(fence, 0, 0), GLenum{GL_WAIT_FAILED});
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
}

TEST_F(Draws, AnotherThreadMayRedefineABufferThatIsBeingDrawn) {
    constexpr int kRounds = 300;
    useCapturingProgram("float", "a.x");
    const GLuint buffer = makeArrayBuffer({0});
    feed(0, nullptr);
    glFinish();
    std::thread writer([&] {
        const Context other(Api::Compatibility, {.share = &context});
        for (int round = 1; round <= kRounds; ++round) {
            glNamedBufferData(buffer, sizeof(float), Floats{static_cast<float>(round)}.data(), GL_STREAM_DRAW);
            glFlush();
        }
        glDeleteBuffers(1, &buffer);
    });
    const auto draw = [] { return captured(1, [] { glDrawArrays(GL_POINTS, 0, 1); })[0]; };
    float newest = 0;
    for (int round = 0; round < kRounds; ++round) {
        const float seen = draw();
        EXPECT_GE(seen, newest);
        newest = seen;
    }
    writer.join();
    EXPECT_EQ(draw(), kRounds);
}

}  // namespace
}  // namespace tessera::test
