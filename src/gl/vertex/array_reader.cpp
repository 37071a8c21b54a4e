#include "gl/vertex/array_reader.h"

#include <bit>

namespace tessera::gl {

ArrayReader::ArrayReader(Context& context) {
    const VertexArray& object = *context.vertex->array;
    for (uint32_t slots = enabledSlots(object); slots != 0;) {
        const unsigned slot = std::bit_width(slots) - 1;
        slots ^= 1u << slot;
        const AttributeArray& array = object.arrays[arrayOfSlot(object, slot)];
        const VertexBinding& binding = object.bindings[array.binding];
        const uintptr_t start = binding.offset + array.format.relativeOffset;
        const size_t size = binding.buffer ? binding.buffer->size() : 0;
        Array added = {slot, array.format.mode, nullptr, binding.divisor == 0 ? binding.stride : 0, 0};
        if (binding.inClientMemory) {
            added.first = reinterpret_cast<const std::byte*>(start);
            added.limit = SIZE_MAX;
        } else if (start <= size && array.format.elementBytes <= size - start) {
            added.first = accessBuffer(context, *binding.buffer, start, size - start, pipeline::Access::Read);
            added.limit = size - start - array.format.elementBytes + 1;
        }
        if (array.format.hasUpperHalf()) {
            arrays_[count_++] = {kUpperHalfValue + slot, array.format.upperMode(),
                                 added.first ? added.first + sizeof(Bits4) : nullptr, added.stride, added.limit};
        }
        arrays_[count_++] = added;
    }
}

}  // namespace tessera::gl
