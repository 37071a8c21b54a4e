// The draw path: bring the draw state up to date, validate, and hand a call to the queue.
#include "gl/draw/draw.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "gl/buffer/bindings.h"
#include "gl/buffer/rewriting.h"
#include "gl/debug/views.h"
#include "gl/draw/array_draws.h"
#include "gl/draw/sparse_indices.h"
#include "gl/draw/update.h"
#include "gl/hooks.h"
#include "gl/query/query.h"
#include "gl/vertex/arrays.h"

namespace tessera::gl {
namespace {

using pipeline::DrawCall;

bool readsCallConstants(const pipeline::Shader* shader) {
    return shader && !shader->usage().constantBlocks.empty() &&
           shader->usage().constantBlocks.back() == pipeline::kCallBlock;
}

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
    using pipeline::Changes;
    const uint32_t changed = context.changes.parts;
    if (changed & (Changes::kShaders | Changes::kRaster)) updateUsedSlots(context);
    if (changed & Changes::kShaders) context.readsCallConstants = readsCallConstants(context.drawState.shaders[0]);
    if (changed & (Changes::kShaders | Changes::kOutput | Changes::kCounting)) context.checkedModes = 0;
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
    if (Observer* watcher = observer()) watcher->failed(Observer::Failure::Draw, message);
    return false;
}

// Before the call is changed to suit copies of its vertices.
void setCallConstants(Context& context, const DrawCall& call, uint32_t drawId) {
    if (!context.readsCallConstants) return;
    context.callConstants = {static_cast<uint32_t>(call.baseVertex), call.baseInstance, drawId};
    context.changes.constantBlocks |= pipeline::Changes::bitOf(pipeline::kCallBlock);
}

void submitArrays(Context& context, const DrawCall& call) {
    if (context.wideAttributes != 0) [[unlikely]]
        useUpperHalves(context);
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
        submitArrays(context, gathered);
        return false;
    }
    copyClientArrays(context, call, static_cast<uint32_t>(first), static_cast<uint32_t>(last));
    return true;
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

}  // namespace

bool prepareDrawState(Context& context) {
    if (context.dirty != 0) updateDrawState(context);
    return context.drawState.shaders[0] != nullptr && context.query->conditionPasses;
}

bool prepareDraw(Context& context, GLenum mode) {
    const pipeline::Topology topology = topologyOf(context, mode);
    const bool draws = prepareDrawState(context);
    if ((context.checkedModes >> mode & 1) == 0) {
        checkPrimitives(context, topology);
        checkAdvancedBlending(context);
        context.checkedModes |= 1u << mode;
    }
    return draws;
}

void drawWithAttributes(Context& context, const DrawCall& call, uint64_t slots,
                        std::span<const pipeline::VertexAttribute> attributes) {
    for (uint32_t rest = context.vertex->usedSlots; rest != 0; rest &= rest - 1) {
        const unsigned slot = std::countr_zero(rest);
        if (slots >> slot & 1) {
            context.drawState.attributes[slot] = attributes[slot];
        } else {
            useCurrentValue(context, slot);
        }
    }
    for (uint32_t rest = context.wideAttributes; rest != 0; rest &= rest - 1) {
        const unsigned generic = std::countr_zero(rest), source = kUpperHalfValue + generic;
        context.drawState.attributes[pipeline::attribute::upperHalfOf(generic)] =
            slots >> source & 1 ? attributes[source]
                                : pipeline::VertexAttribute{.constant = context.vertex->current[source].bits};
    }
    context.changes.parts |= pipeline::Changes::kAttributes;
    context.markDirty(dirty::kAttributes);
    setCallConstants(context, call, 0);
    submit(context, call);
}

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

DrawCall indexedCall(Context& context, GLenum mode, GLenum type) {
    const RestartState& restart = context.vertex->restart;
    DrawCall call = {.topology = topologyOf(context, mode)};
    requireEnum(isOneOf(type, GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_UNSIGNED_INT), type, "index type");
    if (const Buffer* elements = context.vertex->array->elements.get()) requireUnblocked(*elements);
    call.indexBytes = type == GL_UNSIGNED_BYTE ? 1 : type == GL_UNSIGNED_SHORT ? 2 : 4;
    call.restarts = restart.appliesTo(mode);
    call.restartIndex = restart.fixedIndex ? ~0u >> (32 - 8 * call.indexBytes) : restart.index;
    return call;
}

void drawVertices(Context& context, const DrawCall& call, uint32_t drawId) {
    if (call.count == 0 || call.instances == 0) return;
    setCallConstants(context, call, drawId);
    const uint32_t last = call.first + call.count - 1;
    if (context.vertex->rewrittenSlots != 0) copyRewrittenArrays(context, call, call.first, last);
    if (context.vertex->clientSlots != 0) copyClientArrays(context, call, call.first, last);
    submitArrays(context, call);
}

void drawIndices(Context& context, DrawCall& call, const void* indices, uint32_t drawId) {
    if (call.count == 0 || call.instances == 0) return;
    setCallConstants(context, call, drawId);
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
    submitArrays(context, call);
}

}  // namespace tessera::gl
