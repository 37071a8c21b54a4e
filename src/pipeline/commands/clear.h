// What a clear does to the words of each image.
#pragma once

#include "pipeline/geometry/bounds.h"
#include "support/function_ref.h"

namespace tessera::pipeline {

// Sets the bits of `mask` to those of `value`, in every sample.
struct PlaneClear {
    Image* image;
    uint32_t firstLayer, layers;
    unsigned plane;
    Bounds area;  // not empty
    uint32_t value, mask;
};

inline bool coversPlane(const PlaneClear& clear) {
    const ImageMemory& memory = clear.image->memory();
    return clear.mask == ~0u && clear.layers == clear.image->shape().layers &&
           clear.area == Bounds{0, 0, memory.width - 1, memory.height - 1};
}

inline uint32_t repeatedInWord(uint32_t element, unsigned bytes) {
    return bytes == 4 ? element : bytes == 2 ? (element & 0xffff) * 0x10001 : (element & 0xff) * 0x1010101;
}

void forEachClearedPlane(const Framebuffer& framebuffer, const Clear& clear,
                         FunctionRef<void(const PlaneClear&)> visit);

}  // namespace tessera::pipeline
