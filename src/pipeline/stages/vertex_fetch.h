// Reading vertex attributes, as IR.
#pragma once

#include "ir/typed.h"
#include "pipeline/state.h"

namespace tessera::pipeline {

// What generated code reads while it runs. Elements [first, first + count) exist, and `data` is element `first`.
struct AttributeStream {
    const std::byte* data = nullptr;
    uint32_t stride = 0, first = 0, count = 0;
    ColorBits constant = {};

    // From `data` to the end of the last element, of which there is one at least.
    size_t bytes(size_t elementSize) const { return size_t{count - 1} * stride + elementSize; }
    bool isHuge() const { return uint64_t{count} * stride > INT32_MAX; }
};

unsigned elementBytes(AttributeMode mode);

// `storage` is the contents of the attribute's buffer, with 32 readable bytes past its end, or empty without one.
AttributeStream describeAttribute(const VertexAttribute& attribute, std::span<const std::byte> storage);

// `stream` may be read at any time. Missing components are 0, 0, 0 and 1.
ir::Word4 fetchAttribute(AttributeMode mode, ir::Pointer stream, ir::Int element, bool isHuge = false);

}  // namespace tessera::pipeline
