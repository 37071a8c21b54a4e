// The commands that draw from the bound vertex array with counts that the client gives, or that were captured.
#include <span>

#include "gl/draw/array_draws.h"
#include "gl/draw/capture.h"
#include "gl/draw/draw.h"

namespace tessera::gl {
namespace {

using pipeline::DrawCall;
using pipeline::Topology;

// The counts of a glMultiDraw command, all checked before any is drawn.
std::span<const GLsizei> checkedCounts(const GLsizei* counts, GLsizei drawCount, const void* starts) {
    require(checkedCount(drawCount, "draw count") == 0 || (counts && starts), GL_INVALID_VALUE, "an array is null");
    const std::span list(counts, static_cast<size_t>(drawCount));
    for (const GLsizei count : list) checkedCount(count, "count");
    return list;
}

}  // namespace

void DrawArraysInstancedBaseInstance(Context& context, GLenum mode, GLint first, GLsizei count, GLsizei instancecount,
                                     GLuint baseinstance) {
    const DrawCall call = {topologyOf(context, mode), checkedCount(first, "first vertex"), checkedCount(count, "count"),
                           checkedCount(instancecount, "instance count"), baseinstance};
    if (prepareArrayDraw(context, mode)) drawVertices(context, call);
}

void DrawArrays(Context& context, GLenum mode, GLint first, GLsizei count) {
    DrawArraysInstancedBaseInstance(context, mode, first, count, 1, 0);
}

void DrawArraysInstanced(Context& context, GLenum mode, GLint first, GLsizei count, GLsizei instancecount) {
    DrawArraysInstancedBaseInstance(context, mode, first, count, instancecount, 0);
}

void MultiDrawArrays(Context& context, GLenum mode, const GLint* first, const GLsizei* count, GLsizei drawcount) {
    const Topology topology = topologyOf(context, mode);
    const std::span counts = checkedCounts(count, drawcount, first);
    for (size_t i = 0; i < counts.size(); ++i) checkedCount(first[i], "first vertex");
    if (!prepareArrayDraw(context, mode)) return;
    for (uint32_t i = 0; i < counts.size(); ++i)
        drawVertices(context, {topology, static_cast<uint32_t>(first[i]), static_cast<uint32_t>(counts[i])}, i);
}

void DrawTransformFeedbackStreamInstanced(Context& context, GLenum mode, GLuint id, GLuint stream,
                                          GLsizei instancecount) {
    DrawCall call = {.topology = topologyOf(context, mode), .instances = checkedCount(instancecount, "instance count")};
    call.count = capturedVertexCount(context, id, stream);
    if (prepareArrayDraw(context, mode)) drawVertices(context, call);
}

void DrawTransformFeedback(Context& context, GLenum mode, GLuint id) {
    DrawTransformFeedbackStreamInstanced(context, mode, id, 0, 1);
}

void DrawTransformFeedbackInstanced(Context& context, GLenum mode, GLuint id, GLsizei instancecount) {
    DrawTransformFeedbackStreamInstanced(context, mode, id, 0, instancecount);
}

void DrawTransformFeedbackStream(Context& context, GLenum mode, GLuint id, GLuint stream) {
    DrawTransformFeedbackStreamInstanced(context, mode, id, stream, 1);
}

void DrawElementsInstancedBaseVertexBaseInstance(Context& context, GLenum mode, GLsizei count, GLenum type,
                                                 const void* indices, GLsizei instancecount, GLint basevertex,
                                                 GLuint baseinstance) {
    checkedCount(count, "count");
    checkedCount(instancecount, "instance count");
    DrawCall call = indexedCall(context, mode, type);
    call.count = static_cast<uint32_t>(count);
    call.instances = static_cast<uint32_t>(instancecount);
    call.baseVertex = basevertex;
    call.baseInstance = baseinstance;
    if (prepareArrayDraw(context, mode)) drawIndices(context, call, indices);
}

void DrawElements(Context& context, GLenum mode, GLsizei count, GLenum type, const void* indices) {
    DrawElementsInstancedBaseVertexBaseInstance(context, mode, count, type, indices, 1, 0, 0);
}

void DrawElementsBaseVertex(Context& context, GLenum mode, GLsizei count, GLenum type, const void* indices,
                            GLint basevertex) {
    DrawElementsInstancedBaseVertexBaseInstance(context, mode, count, type, indices, 1, basevertex, 0);
}

void DrawElementsInstanced(Context& context, GLenum mode, GLsizei count, GLenum type, const void* indices,
                           GLsizei instancecount) {
    DrawElementsInstancedBaseVertexBaseInstance(context, mode, count, type, indices, instancecount, 0, 0);
}

void DrawElementsInstancedBaseVertex(Context& context, GLenum mode, GLsizei count, GLenum type, const void* indices,
                                     GLsizei instancecount, GLint basevertex) {
    DrawElementsInstancedBaseVertexBaseInstance(context, mode, count, type, indices, instancecount, basevertex, 0);
}

void DrawElementsInstancedBaseInstance(Context& context, GLenum mode, GLsizei count, GLenum type, const void* indices,
                                       GLsizei instancecount, GLuint baseinstance) {
    DrawElementsInstancedBaseVertexBaseInstance(context, mode, count, type, indices, instancecount, 0, baseinstance);
}

void DrawRangeElementsBaseVertex(Context& context, GLenum mode, GLuint start, GLuint end, GLsizei count, GLenum type,
                                 const void* indices, GLint basevertex) {
    require(start <= end, GL_INVALID_VALUE, "the range ends at {}, before its start at {}", end, start);
    DrawElementsBaseVertex(context, mode, count, type, indices, basevertex);
}

void DrawRangeElements(Context& context, GLenum mode, GLuint start, GLuint end, GLsizei count, GLenum type,
                       const void* indices) {
    DrawRangeElementsBaseVertex(context, mode, start, end, count, type, indices, 0);
}

void MultiDrawElementsBaseVertex(Context& context, GLenum mode, const GLsizei* count, GLenum type,
                                 const void* const* indices, GLsizei drawcount, const GLint* basevertex) {
    const std::span counts = checkedCounts(count, drawcount, indices);
    DrawCall call = indexedCall(context, mode, type);
    if (!prepareArrayDraw(context, mode)) return;
    for (uint32_t i = 0; i < counts.size(); ++i) {
        call.count = static_cast<uint32_t>(counts[i]);
        call.baseVertex = basevertex ? basevertex[i] : 0;
        drawIndices(context, call, indices[i], i);
    }
}

void MultiDrawElements(Context& context, GLenum mode, const GLsizei* count, GLenum type, const void* const* indices,
                       GLsizei drawcount) {
    MultiDrawElementsBaseVertex(context, mode, count, type, indices, drawcount, nullptr);
}

}  // namespace tessera::gl
