// The vertex inputs of a draw: from buffers, from current values, and from copies of the client's arrays.
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "gl/buffer/bindings.h"
#include "gl/buffer/rewriting.h"
#include "gl/draw/update.h"
#include "gl/vertex/arrays.h"

namespace tessera::gl {
namespace {

uintptr_t addressOf(const AttributeArray& array, const VertexBinding& binding) {
    return binding.offset + array.format.relativeOffset;
}

void readFromBuffer(pipeline::VertexAttribute& attribute, const AttributeArray& array, const VertexBinding& binding) {
    attribute.buffer = binding.buffer->storage.get();
    attribute.offset =
        static_cast<int64_t>(std::min(binding.offset, binding.buffer->size()) + array.format.relativeOffset);
}

// What a draw reads of an array, in bytes from its element 0.
struct ArrayPart {
    ArrayPart(const AttributeArray& array, const VertexBinding& binding, const pipeline::DrawCall& call, uint32_t first,
              uint32_t last) {
        const uint64_t low = binding.divisor == 0 ? first : call.baseInstance;
        const uint64_t high = binding.divisor == 0 ? last : low + (call.instances - 1) / binding.divisor;
        skipped = low * binding.stride;
        size = (high - low) * binding.stride + array.format.elementBytes;
    }

    uint64_t skipped, size;
};

// Copies arrays from host memory for one draw. Interleaved ones share a copy.
class ArrayCopier {
public:
    void add(unsigned slot, uintptr_t elementZero, ArrayPart part) {
        addresses_[slot] = elementZero;
        const uintptr_t begin = elementZero + part.skipped, end = begin + part.size;
        Stretch* const last = stretches_.data() + count_;
        Stretch* const stretch =
            std::find_if(stretches_.data(), last, [&](auto& each) { return begin <= each.end && each.begin <= end; });
        if (stretch == last) stretches_[count_++] = {begin, end, 0};
        *stretch = {std::min(stretch->begin, begin), std::max(stretch->end, end), stretch->slots | 1u << slot};
    }

    void copy(Context& context) const {
        for (const auto& [begin, end, slots] : std::span(stretches_).first(count_)) {
            const pipeline::Transient copy = context.queue->allocateTransient(end - begin);
            std::memcpy(copy.data, reinterpret_cast<const void*>(begin), end - begin);
            for (uint32_t rest = slots; rest != 0; rest &= rest - 1) {
                const unsigned slot = std::countr_zero(rest);
                context.drawState.attributes[slot].buffer = copy.buffer;
                context.drawState.attributes[slot].offset =
                    static_cast<int64_t>(copy.offset + addresses_[slot] - begin);
            }
        }
        context.changes.parts |= pipeline::Changes::kAttributes;
    }

private:
    struct Stretch {
        uintptr_t begin, end;
        uint32_t slots;
    };

    std::array<uintptr_t, pipeline::kMaxAttributes> addresses_;
    std::array<Stretch, pipeline::kMaxAttributes> stretches_;
    size_t count_ = 0;
};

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
    // An upper half is derived from the lower, and is not the conventional attribute whose slot it has.
    const uint32_t wide = context.wideAttributes;
    slots = (slots | wide) & ~(wide << pipeline::attribute::upperHalfOf(0));
    if (std::exchange(context.vertex->usedSlots, slots) != slots) context.markDirty(dirty::kAttributes);
}

void useCurrentValue(Context& context, unsigned slot) {
    context.drawState.attributes[slot] = {.constant = context.vertex->current[slot].bits};
}

void updateAttributes(Context& context) {
    VertexState& state = *context.vertex;
    const VertexArray& object = boundVertexArray(context);
    const uint32_t enabled = enabledSlots(object);
    state.clientSlots = state.rewrittenSlots = 0;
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
        readFromBuffer(attribute, array, binding);
        if (isRewritten(*binding.buffer)) state.rewrittenSlots |= state.usedSlots & 1u << slot;
    }
    context.changes.parts |= pipeline::Changes::kAttributes;
}

void useUpperHalves(Context& context) {
    auto& attributes = context.drawState.attributes;
    for (uint32_t rest = context.wideAttributes; rest != 0; rest &= rest - 1) {
        const unsigned generic = std::countr_zero(rest);
        const ArrayFormat& format = context.vertex->array->arrays[generic].format;
        const pipeline::VertexAttribute& lower = attributes[generic];
        pipeline::VertexAttribute& upper = attributes[pipeline::attribute::upperHalfOf(generic)];
        if (lower.buffer && format.hasUpperHalf()) {
            upper = {format.upperMode(), lower.buffer, lower.offset + int64_t{sizeof(Bits4)}, lower.stride,
                     lower.divisor};
        } else {
            upper = {.constant = context.vertex->current[kUpperHalfValue + generic].bits};
        }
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
        // Scattered elements miss the cache, and these misses overlap.
        for (const uint32_t element : elements) __builtin_prefetch(first + size_t{element} * binding.stride);
        for (size_t i = 0; i < elements.size(); ++i)
            std::memcpy(copy.data + i * bytes, first + size_t{elements[i]} * binding.stride, bytes);
        context.drawState.attributes[slot] = {array.format.mode, copy.buffer, static_cast<int64_t>(copy.offset), bytes};
    }
    context.changes.parts |= pipeline::Changes::kAttributes;
}

void copyClientArrays(Context& context, const pipeline::DrawCall& call, uint32_t first, uint32_t last) {
    const VertexArray& object = *context.vertex->array;
    ArrayCopier copier;
    for (uint32_t rest = context.vertex->clientSlots; rest != 0; rest &= rest - 1) {
        const unsigned slot = std::countr_zero(rest);
        const AttributeArray& array = object.arrays[arrayOfSlot(object, slot)];
        const VertexBinding& binding = object.bindings[array.binding];
        context.drawState.attributes[slot].stride = binding.stride;
        copier.add(slot, addressOf(array, binding), {array, binding, call, first, last});
    }
    copier.copy(context);
}

void copyRewrittenArrays(Context& context, const pipeline::DrawCall& call, uint32_t first, uint32_t last) {
    const VertexArray& object = *context.vertex->array;
    ArrayCopier copier;
    for (uint32_t rest = context.vertex->rewrittenSlots; rest != 0; rest &= rest - 1) {
        const unsigned slot = std::countr_zero(rest);
        const AttributeArray& array = object.arrays[arrayOfSlot(object, slot)];
        const VertexBinding& binding = object.bindings[array.binding];
        pipeline::VertexAttribute& attribute = context.drawState.attributes[slot];
        readFromBuffer(attribute, array, binding);
        const ArrayPart part(array, binding, call, first, last);
        const auto bytes = rangeToCopy(context, *binding.buffer, attribute.offset + part.skipped, part.size);
        if (!bytes.empty()) copier.add(slot, reinterpret_cast<uintptr_t>(bytes.data()) - part.skipped, part);
    }
    copier.copy(context);
}

}  // namespace tessera::gl
