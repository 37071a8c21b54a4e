// What a clear does to the words of each image.
#pragma once

#include "pipeline/geometry/bounds.h"
#include "support/function_ref.h"

namespace tessera::pipeline {

// Sets the bits of `mask` to those of `value`, in every sample and in all the framebuffer's layers.
struct PlaneClear {
    const Attachment& attachment;
    unsigned plane;
    Bounds area;  // not empty
    uint32_t value, mask;
};

void forEachClearedPlane(const Framebuffer& framebuffer, const Clear& clear,
                         FunctionRef<void(const PlaneClear&)> visit);

}  // namespace tessera::pipeline
