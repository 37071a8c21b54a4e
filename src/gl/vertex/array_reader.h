// Reads the enabled arrays on the host, as a draw would: for glArrayElement and display lists.
#pragma once

#include <cstring>
#include <span>

#include "gl/vertex/vertex_array.h"

namespace tessera::gl {

CurrentValue decodeElement(pipeline::AttributeMode mode, const std::byte* element);

// Valid until the arrays or their buffers change.
class ArrayReader {
public:
    // Fails if a buffer is mapped.
    explicit ArrayReader(Context& context);

    // Calls receive(slot, value) from the highest slot down, as the position completes the vertex.
    template <class Receive>
    void read(uint32_t element, const Receive& receive) const {
        for (const Array& array : std::span(arrays_).first(count_)) receive(array.slot, array.valueOf(element));
    }

private:
    struct Array {
        CurrentValue valueOf(uint32_t element) const {
            const size_t offset = size_t{element} * stride;
            const std::byte* bytes = offset < limit ? first + offset : kZeros.data();
            if (mode.type != pipeline::AttributeType::Float) return decodeElement(mode, bytes);
            const auto word = [&](size_t index) {
                uint32_t bits = CurrentValue().bits[index];
                if (index < mode.components) std::memcpy(&bits, bytes + index * sizeof bits, sizeof bits);
                return bits;
            };
            return {makeBits4(word(0), word(1), word(2), word(3))};
        }

        unsigned slot;
        pipeline::AttributeMode mode;
        const std::byte* first;
        size_t stride, limit;  // an element from this offset on does not lie wholly inside its buffer
    };
    static constexpr std::array<std::byte, 4 * sizeof(double)> kZeros = {};

    std::array<Array, kCurrentValues> arrays_;
    size_t count_ = 0;
};

}  // namespace tessera::gl
