#include "gl/draw/sparse_indices.h"

#include <bit>
#include <cstring>

#include "gl/draw/update.h"
#include "gl/observer.h"
#include "gl/vertex/arrays.h"
#include "pipeline/commands/indices.h"
#include "support/settings.h"

namespace tessera::gl {
namespace {

bool mayRenumber(const Context& context) {
    const pipeline::DrawState& state = context.drawState;
    if (observer() != nullptr || debugging(DebugFlag::NoFastPaths)) return false;
    if (state.shaders[0]->usage().reads(pipeline::SystemValue::VertexId)) return false;
    for (uint32_t rest = context.vertex->usedSlots; rest != 0; rest &= rest - 1) {
        const unsigned slot = std::countr_zero(rest);
        const pipeline::VertexAttribute& attribute = state.attributes[slot];
        const bool isInClientMemory = (context.vertex->clientSlots >> slot & 1) != 0;
        // Either it is gathered, or it does not depend on the vertex's number.
        if (attribute.mode.type != pipeline::AttributeType::Constant && isInClientMemory == (attribute.divisor != 0))
            return false;
    }
    return true;
}

}  // namespace

bool gatherSparseVertices(Context& context, pipeline::DrawCall& call, const std::byte* indices) {
    if (!mayRenumber(context)) return false;
    constexpr uint32_t kRestart = ~0u;
    std::vector<uint32_t> elements, renumbered(call.count);
    const pipeline::Indices given = {indices, call.count, call.indexBytes};
    for (uint32_t position = 0; position < call.count; ++position) {
        const uint32_t index =
            withIndexType(given, [&]<class Index>(Index) -> uint32_t { return indexAt<Index>(given, position); });
        const bool restarts = call.restarts && index == call.restartIndex;
        renumbered[position] = restarts ? kRestart : static_cast<uint32_t>(elements.size());
        if (restarts) continue;
        const int64_t element = int64_t{index} + call.baseVertex;
        if (element < 0 || element > UINT32_MAX) return false;
        elements.push_back(static_cast<uint32_t>(element));
    }
    gatherClientArrays(context, elements);
    const pipeline::Transient copy = context.queue->allocateTransient(sizeof(uint32_t) * renumbered.size());
    std::memcpy(copy.data, renumbered.data(), sizeof(uint32_t) * renumbered.size());
    call.indices = copy.buffer;
    call.indexOffset = copy.offset;
    call.indexBytes = sizeof(uint32_t);
    call.baseVertex = 0;
    call.restartIndex = kRestart;
    return true;
}

}  // namespace tessera::gl
