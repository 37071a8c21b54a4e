// The draw path: bring the draw state up to date, validate, and hand a call to the queue.
#include "gl/draw/draw.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "gl/buffer/bindings.h"
#include "gl/buffer/rewriting.h"
#include "gl/debug/views.h"
#include "gl/draw/capture.h"
#include "gl/draw/sparse_indices.h"
#include "gl/draw/update.h"
#include "gl/hooks.h"
#include "gl/query/query.h"
#include "gl/vertex/arrays.h"

namespace tessera::gl {
namespace {

using pipeline::DrawCall;
using pipeline::Topology;

constexpr auto kGeometryStage = static_cast<size_t>(pipeline::Stage::Geometry);

void updateDrawState(Context& context) {
    require(!context.isLost, GL_CONTEXT_LOST, "the context was lost to TESSERA_TIMEOUT");
    if (context.dirty & dirty::kFramebuffer) {
        updateFramebuffer(context);
        // What depends on the formats of the targets, which includes whether colours are clamped.
        context.markDirty(dirty::kRaster | dirty::kOutput);
    }
    const std::pair origins = {context.vertexOrigin, context.fragmentOrigin};
    updateShaders(context);
    if (origins != std::pair{context.vertexOrigin, context.fragmentOrigin})
        context.markDirty(dirty::kRaster | dirty::kOutput);

    if (context.dirty & dirty::kTextures) updateTextures(context);
    if (context.dirty & dirty::kRaster) updateRaster(context);
    if (context.dirty & dirty::kOutput) updateOutput(context);
    if (context.dirty & dirty::kCounting) updateCapture(context);
    if (context.changes.parts & (pipeline::Changes::kShaders | pipeline::Changes::kRaster)) updateUsedSlots(context);
    context.dirty = (context.dirty & dirty::kAttributes) | std::exchange(context.dirtyAgain, 0);
}

void submit(Context& context, const DrawCall& call) {
    if (context.renderMode != GL_RENDER) [[unlikely]]
        return drawForRenderMode(context, call);
    if (Observer* watcher = observer()) [[unlikely]] {
        watcher->draw(ContextView(context), context.drawState, call, false);
    } else {
        context.queue->draw(context.drawState, context.changes, call);
    }
    context.changes = {0, 0};
}

// For a draw that is valid, and still goes no further. Always false.
[[gnu::cold]] bool drop(const char* message) {
    if (Observer* watcher = observer()) watcher->failed(message);
    return false;
}

// For a draw from the bound vertex array.
bool prepareArrayDraw(Context& context, GLenum mode) {
    const bool draws = prepareDraw(context, mode);
    if (context.dirty & dirty::kAttributes) {
        updateAttributes(context);
        context.dirty &= ~dirty::kAttributes;
    }
    if (!draws) return context.query->conditionPasses && drop("a draw wrote nothing: no program is in use");
    // Without a shader, it is the position that makes a vertex.
    return context.vertexOrigin != Context::Origin::Fixed || (enabledSlots(*context.vertex->array) & 1) != 0 ||
           drop("a draw wrote nothing: no program is in use, and GL_VERTEX_ARRAY is not enabled");
}

uint32_t checkedCount(GLsizei count, const char* role) {
    require(count >= 0, GL_INVALID_VALUE, "the {} {} is negative", role, count);
    return static_cast<uint32_t>(count);
}

void drawVertices(Context& context, const DrawCall& call) {
    if (call.count == 0 || call.instances == 0) return;
    if (context.isEs() && isCapturing(context)) reserveCaptureRoom(context, call);
    const uint32_t last = call.first + call.count - 1;
    if (context.vertex->rewrittenSlots != 0) copyRewrittenArrays(context, call, call.first, last);
    if (context.vertex->clientSlots != 0) copyClientArrays(context, call, call.first, last);
    submit(context, call);
}

// ---- Indexed draws

struct IndexRange {
    uint32_t low = std::numeric_limits<uint32_t>::max(), high = 0;
};

template <class Index>
IndexRange scanAs(const std::byte* indices, size_t count, const DrawCall& call) {
    const uint64_t skipped = call.restarts ? call.restartIndex : ~uint64_t{0};
    IndexRange range;
    for (size_t i = 0; i < count; ++i) {
        Index index = 0;
        std::memcpy(&index, indices + i * sizeof(Index), sizeof(Index));
        if (index != skipped) range = {std::min<uint32_t>(range.low, index), std::max<uint32_t>(range.high, index)};
    }
    return range;
}

// `count` of the call's indices exist.
IndexRange scanIndices(const std::byte* indices, size_t count, const DrawCall& call) {
    const auto scan = call.indexBytes == 1   ? scanAs<uint8_t>
                      : call.indexBytes == 2 ? scanAs<uint16_t>
                                             : scanAs<uint32_t>;
    IndexRange range = scan(indices, count, call);
    if (count < call.count) range.low = 0;  // which is what an index beyond its buffer reads as
    return range;
}

// A draw that is too long to scan, or whose vertex numbers wrap around, may read any vertex.
void copyRewrittenVertices(Context& context, const DrawCall& call, const std::byte* indices, size_t count) {
    constexpr uint32_t kLongestScan = 1024, kLastVertex = std::numeric_limits<uint32_t>::max();
    const IndexRange range = count <= kLongestScan ? scanIndices(indices, count, call) : IndexRange{};
    const int64_t first = int64_t{range.low} + call.baseVertex, last = int64_t{range.high} + call.baseVertex;
    const bool isKnown = first >= 0 && first <= last && last <= kLastVertex;
    copyRewrittenArrays(context, call, isKnown ? static_cast<uint32_t>(first) : 0,
                        isKnown ? static_cast<uint32_t>(last) : kLastVertex);
}

// The range of glDrawRangeElements is not trusted, as a wrong one would make us read beyond the client's arrays.
// False if nothing is left to draw: the call has no vertex, or has been drawn from a sparse copy.
bool copyIndexedVertices(Context& context, const DrawCall& call, const std::byte* indices, size_t count) {
    const IndexRange range = scanIndices(indices, count, call);
    const int64_t first = std::max<int64_t>(int64_t{range.low} + call.baseVertex, 0);
    const int64_t last = std::min<int64_t>(int64_t{range.high} + call.baseVertex, std::numeric_limits<uint32_t>::max());
    if (range.low > range.high || first > last) return false;
    // Gathering a vertex costs as much as copying a run of this many.
    constexpr int64_t kSparse = 32;
    if (DrawCall gathered = call; count == call.count && last - first > kSparse * call.count &&
                                  gatherSparseVertices(context, gathered, indices)) {
        submit(context, gathered);
        return false;
    }
    copyClientArrays(context, call, static_cast<uint32_t>(first), static_cast<uint32_t>(last));
    return true;
}

// Validates what the draws of one command share.
DrawCall indexedCall(Context& context, GLenum mode, GLenum type) {
    const RestartState& restart = context.vertex->restart;
    DrawCall call = {.topology = topologyOf(context, mode)};
    requireEnum(isOneOf(type, GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_UNSIGNED_INT), type, "index type");
    require(!context.isEs() || !isCapturing(context), GL_INVALID_OPERATION,
            "transform feedback cannot capture indexed draws");
    if (const Buffer* elements = context.vertex->array->elements.get()) requireUnblocked(*elements);
    call.indexBytes = type == GL_UNSIGNED_BYTE ? 1 : type == GL_UNSIGNED_SHORT ? 2 : 4;
    call.restarts = restart.enabled || restart.fixedIndex;
    call.restartIndex = restart.fixedIndex ? ~0u >> (32 - 8 * call.indexBytes) : restart.index;
    return call;
}

// For the arrays that a draw does not read in place. False if nothing is left to draw.
bool copyVertices(Context& context, const DrawCall& call, const std::byte* indices, size_t count) {
    if (context.vertex->rewrittenSlots != 0) copyRewrittenVertices(context, call, indices, count);
    return context.vertex->clientSlots == 0 || copyIndexedVertices(context, call, indices, count);
}

void copyIndices(Context& context, DrawCall& call, const void* indices) {
    const size_t bytes = size_t{call.count} * call.indexBytes;
    const pipeline::Transient copy = context.queue->allocateTransient(bytes);
    std::memcpy(copy.data, indices, bytes);
    call.indices = copy.buffer;
    call.indexOffset = copy.offset;
}

void drawIndices(Context& context, DrawCall& call, const void* indices) {
    if (call.count == 0 || call.instances == 0) return;
    if (Buffer* elements = context.vertex->array->elements.get()) {
        call.indices = elements->storage.get();
        call.indexOffset = reinterpret_cast<uintptr_t>(indices);
        if (call.indexOffset >= elements->size()) {
            drop("a draw wrote nothing: its indices begin beyond the end of the element buffer");
            return;
        }
        if ((context.vertex->clientSlots | context.vertex->rewrittenSlots) != 0) {
            const size_t count = std::min<size_t>(call.count, (elements->size() - call.indexOffset) / call.indexBytes);
            const std::byte* stored =
                context.queue->access(*call.indices, call.indexOffset, count * call.indexBytes, pipeline::Access::Read);
            if (!copyVertices(context, call, stored, count)) return;
        }
        if (isRewritten(*elements)) {
            const auto bytes = rangeToCopy(context, *elements, call.indexOffset, size_t{call.count} * call.indexBytes);
            if (!bytes.empty()) copyIndices(context, call, bytes.data());
        }
    } else {
        require(indices != nullptr, GL_INVALID_OPERATION,
                "the indices are null, and no buffer is bound to GL_ELEMENT_ARRAY_BUFFER");
        if (!copyVertices(context, call, static_cast<const std::byte*>(indices), call.count)) return;
        copyIndices(context, call, indices);
    }
    submit(context, call);
}

// The counts of a glMultiDraw command, all checked before any is drawn.
std::span<const GLsizei> checkedCounts(const GLsizei* counts, GLsizei drawCount, const void* starts) {
    require(checkedCount(drawCount, "draw count") == 0 || (counts && starts), GL_INVALID_VALUE, "an array is null");
    const std::span list(counts, static_cast<size_t>(drawCount));
    for (const GLsizei count : list) checkedCount(count, "count");
    return list;
}

}  // namespace

Topology topologyOf(const Context& context, GLenum mode) {
    const bool isLegacy = mode >= GL_QUADS && mode <= GL_POLYGON;
    const GLenum last = context.isEs() ? GL_TRIANGLE_FAN : GL_TRIANGLE_STRIP_ADJACENCY;
    requireEnum(mode <= last && (!isLegacy || context.isCompatibility()), mode, "primitive mode");
    return static_cast<Topology>(mode);
}

Topology basicTopology(Topology topology) {
    using enum Topology;
    switch (topology) {
    case LineLoop:
    case LineStrip: return Lines;
    case TriangleFan:
    case TriangleStrip: return Triangles;
    case Polygon:
    case QuadStrip: return Quads;
    case LineStripAdjacency: return LinesAdjacency;
    case TriangleStripAdjacency: return TrianglesAdjacency;
    default: return topology;
    }
}

bool prepareDrawState(Context& context) {
    if (context.dirty != 0) updateDrawState(context);
    return context.drawState.shaders[0] != nullptr && context.query->conditionPasses;
}

bool prepareDraw(Context& context, GLenum mode) {
    const Topology topology = topologyOf(context, mode);
    const bool draws = prepareDrawState(context);
    const pipeline::Shader* geometry = context.drawState.shaders[kGeometryStage];
    require(!geometry || geometry->source().layout.inputTopology == basicTopology(topology), GL_INVALID_OPERATION,
            "the geometry shader takes another kind of primitive");
    if (isCapturing(context))
        checkCapturedPrimitive(context, geometry ? geometry->source().layout.outputTopology : topology);
    return draws;
}

void drawWithAttributes(Context& context, const DrawCall& call, uint32_t slots,
                        std::span<const pipeline::VertexAttribute> attributes) {
    for (uint32_t rest = context.vertex->usedSlots; rest != 0; rest &= rest - 1) {
        const unsigned slot = std::countr_zero(rest);
        if (slots >> slot & 1) {
            context.drawState.attributes[slot] = attributes[slot];
        } else {
            useCurrentValue(context, slot);
        }
    }
    context.changes.parts |= pipeline::Changes::kAttributes;
    context.markDirty(dirty::kAttributes);
    submit(context, call);
}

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
    for (size_t i = 0; i < counts.size(); ++i)
        drawVertices(context, {topology, static_cast<uint32_t>(first[i]), static_cast<uint32_t>(counts[i])});
}

void DrawTransformFeedback(Context& context, GLenum mode, GLuint id) {
    DrawCall call = {.topology = topologyOf(context, mode)};
    call.count = capturedVertexCount(context, id);
    if (prepareArrayDraw(context, mode)) drawVertices(context, call);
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
    for (size_t i = 0; i < counts.size(); ++i) {
        call.count = static_cast<uint32_t>(counts[i]);
        call.baseVertex = basevertex ? basevertex[i] : 0;
        drawIndices(context, call, indices[i]);
    }
}

void MultiDrawElements(Context& context, GLenum mode, const GLsizei* count, GLenum type, const void* const* indices,
                       GLsizei drawcount) {
    MultiDrawElementsBaseVertex(context, mode, count, type, indices, drawcount, nullptr);
}

}  // namespace tessera::gl
