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

    // As the vertex with this number in the buffers.
    void write(uint64_t number, const VertexLayout& layout, const std::byte* vertex) const {
        for (uint32_t i = 0; i < componentCount; ++i) {
            const CapturedComponent& each = components[i];
            std::byte* const to = buffers[each.buffer] + number * strides[each.buffer] + each.offset;
            *reinterpret_cast<uint32_t*>(to) = componentOf(layout, vertex, each.component, 0u);
        }
    }
};

}  // namespace tessera::pipeline
