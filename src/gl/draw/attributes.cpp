// The vertex inputs of a draw: from buffers, from current values, and from copies of the client's arrays.
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "gl/buffer/bindings.h"
#include "gl/draw/update.h"
#include "gl/vertex/arrays.h"

namespace tessera::gl {
namespace {

// A stretch of client memory, and the slots that read it.
struct ClientRange {
    uintptr_t begin = 0, end = 0;
    uint32_t slots = 0;
};

uintptr_t addressOf(const AttributeArray& array, const VertexBinding& binding) {
    return binding.offset + array.format.relativeOffset;
}

}  // namespace

void updateUsedSlots(Context& context) {
    const pipeline::DrawState& state = context.drawState;
    uint32_t slots = state.raster.edgeFlagAttribute >= 0 ? 1u << state.raster.edgeFlagAttribute : 0;
    if (const pipeline::Shader* shader = state.shaders[0]) {
        constexpr unsigned kSlotsInWord = 16;
        for (unsigned first = 0; first < pipeline::kMaxAttributes; first += kSlotsInWord) {
            const uint64_t word =
                (shader->usage().inputs >> 4 * first & pipeline::ComponentSet(~uint64_t{0})).to_ullong();
            for (uint64_t rest = word; rest != 0; rest &= rest - 1) slots |= 1u << (first + std::countr_zero(rest) / 4);
        }
    }
    if (std::exchange(context.vertex->usedSlots, slots) != slots) context.markDirty(dirty::kAttributes);
}

void useCurrentValue(Context& context, unsigned slot) {
    context.drawState.attributes[slot] = {.constant = context.vertex->current[slot].bits};
}

void updateAttributes(Context& context) {
    VertexState& state = *context.vertex;
    const VertexArray& object = boundVertexArray(context);
    const uint32_t enabled = enabledSlots(object);
    state.clientSlots = 0;
    for (uint32_t rest = enabled | state.usedSlots; rest != 0; rest &= rest - 1) {
        const unsigned slot = std::countr_zero(rest);
        const AttributeArray& array = object.arrays[arrayOfSlot(object, slot)];
        const VertexBinding& binding = object.bindings[array.binding];
        if (!(enabled >> slot & 1) || !(binding.buffer || binding.inClientMemory)) {
            useCurrentValue(context, slot);
            continue;
        }
        pipeline::VertexAttribute& attribute = context.drawState.attributes[slot];
        attribute = {array.format.mode, nullptr, 0, binding.stride, binding.divisor};
        if (binding.inClientMemory) {
            state.clientSlots |= state.usedSlots & 1u << slot;
            continue;
        }
        requireUnblocked(*binding.buffer);
        attribute.buffer = binding.buffer->storage.get();
        attribute.offset =
            static_cast<int64_t>(std::min(binding.offset, binding.buffer->size()) + array.format.relativeOffset);
    }
    context.changes.parts |= pipeline::Changes::kAttributes;
}

void gatherClientArrays(Context& context, std::span<const uint32_t> elements) {
    const VertexArray& object = *context.vertex->array;
    for (uint32_t rest = context.vertex->clientSlots; rest != 0; rest &= rest - 1) {
        const unsigned slot = std::countr_zero(rest);
        const AttributeArray& array = object.arrays[arrayOfSlot(object, slot)];
        const VertexBinding& binding = object.bindings[array.binding];
        const uint32_t bytes = array.format.elementBytes;
        const pipeline::Transient copy = context.queue->allocateTransient(elements.size() * bytes);
        const auto* first = reinterpret_cast<const std::byte*>(addressOf(array, binding));
        for (size_t i = 0; i < elements.size(); ++i)
            std::memcpy(copy.data + i * bytes, first + size_t{elements[i]} * binding.stride, bytes);
        context.drawState.attributes[slot] = {array.format.mode, copy.buffer, static_cast<int64_t>(copy.offset), bytes};
    }
    context.changes.parts |= pipeline::Changes::kAttributes;
}

void copyClientArrays(Context& context, const pipeline::DrawCall& call, uint32_t first, uint32_t last) {
    const VertexArray& object = *context.vertex->array;
    std::array<uintptr_t, pipeline::kMaxAttributes> addresses;
    std::array<ClientRange, pipeline::kMaxAttributes> ranges;
    auto rangesEnd = ranges.begin();
    for (uint32_t rest = context.vertex->clientSlots; rest != 0; rest &= rest - 1) {
        const unsigned slot = std::countr_zero(rest);
        const AttributeArray& array = object.arrays[arrayOfSlot(object, slot)];
        const VertexBinding& binding = object.bindings[array.binding];
        const uint64_t low = binding.divisor == 0 ? first : call.baseInstance;
        const uint64_t high = binding.divisor == 0 ? last : low + (call.instances - 1) / binding.divisor;
        addresses[slot] = addressOf(array, binding);
        const uintptr_t begin = addresses[slot] + low * binding.stride;
        const uintptr_t end = addresses[slot] + high * binding.stride + array.format.elementBytes;

        // Interleaved arrays share one copy.
        const auto range =
            std::find_if(ranges.begin(), rangesEnd, [&](auto& each) { return begin <= each.end && each.begin <= end; });
        if (range == rangesEnd) *rangesEnd++ = {begin, end};
        *range = {std::min(range->begin, begin), std::max(range->end, end), range->slots | 1u << slot};
    }

    for (const auto& [begin, end, slots] : std::span(ranges.begin(), rangesEnd)) {
        const pipeline::Transient copy = context.queue->allocateTransient(end - begin);
        std::memcpy(copy.data, reinterpret_cast<const void*>(begin), end - begin);
        for (uint32_t rest = slots; rest != 0; rest &= rest - 1) {
            const unsigned slot = std::countr_zero(rest);
            context.drawState.attributes[slot].stride =
                object.bindings[object.arrays[arrayOfSlot(object, slot)].binding].stride;
            context.drawState.attributes[slot].buffer = copy.buffer;
            context.drawState.attributes[slot].offset = static_cast<int64_t>(copy.offset + addresses[slot] - begin);
        }
    }
    context.changes.parts |= pipeline::Changes::kAttributes;
}

}  // namespace tessera::gl
