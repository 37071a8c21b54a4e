// What transform feedback writes, and where. A device only decides the place of each primitive in the order.
#pragma once

#include "pipeline/geometry/inputs.h"

namespace tessera::pipeline {

// All addresses are the device's.
struct CaptureOutput {
    const CapturedComponent* components;
    uint32_t componentCount;
    std::array<std::byte*, kMaxCaptureBuffers> buffers;
    std::array<uint32_t, kMaxCaptureBuffers> strides;
    uint64_t capacity;  // in vertices, of the buffer with the least room

    // Only whole primitives are written.
    uint64_t primitivesThatFit(uint64_t writtenVertices, uint64_t corners) const {
        return (capacity - std::min(writtenVertices, capacity)) / corners;
    }

    // One component, or four that are neighbours both in a vertex and in a buffer.
    struct Run {
        std::byte* to;
        uint32_t stride, from, count;
        bool isWritten;  // by the shader

        // As the vertex with this number in the buffers.
        void write(uint64_t number, const std::byte* vertex) const {
            auto* const words = reinterpret_cast<uint32_t*>(to + number * stride);
            const auto* const source = reinterpret_cast<const uint32_t*>(vertex + from);
            if (count == 4)
                __builtin_memcpy(__builtin_assume_aligned(words, 4), __builtin_assume_aligned(source, 4), 16);
            else
                *words = isWritten ? *source : 0;
        }
    };

    Run runAt(uint32_t first, const VertexLayout& layout) const {
        const CapturedComponent& start = components[first];
        const uint32_t from = layout.offsetOf(start.component);
        bool hasFour = first + 4 <= componentCount;
        for (uint32_t i = 0; hasFour && i < 4; ++i) {
            const CapturedComponent& each = components[first + i];
            hasFour = layout.has(each.component) && layout.offsetOf(each.component) == from + 4 * i &&
                      each.buffer == start.buffer && each.offset == start.offset + 4 * i;
        }
        return {buffers[start.buffer] + start.offset, strides[start.buffer], from, hasFour ? 4u : 1u,
                layout.has(start.component)};
    }

    void write(uint64_t number, const VertexLayout& layout, const std::byte* vertex) const {
        for (uint32_t first = 0; first < componentCount;) {
            const Run run = runAt(first, layout);
            run.write(number, vertex);
            first += run.count;
        }
    }
};

}  // namespace tessera::pipeline
