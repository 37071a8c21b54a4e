// How the per-fragment generators reach the pixels and primitives of their lanes. A device decides which those are.
#pragma once

#include "ir/typed.h"
#include "pipeline/stages/records.h"

namespace tessera::pipeline {

// The colour targets come first.
constexpr unsigned kDepthAttachment = kMaxColorTargets, kStencilAttachment = kDepthAttachment + 1;
constexpr unsigned kAttachmentCount = kStencilAttachment + 1;

// One word of a pixel.
struct TargetWord {
    unsigned attachment, plane, sample, bytes;
};

// Absent past the target's sample count.
using Coverage = std::array<ir::Bool, kMultisampleCount>;

class PixelAccess {
public:
    virtual ~PixelAccess() = default;
    virtual ir::Int load(const TargetWord& word) const = 0;
    virtual void store(const TargetWord& word, ir::Int value, ir::Bool where) const = 0;
};

// Offsets are in bytes.
class PrimitiveAccess {
public:
    virtual ~PrimitiveAccess() = default;
    // Of the PrimitiveRecord.
    virtual ir::Int primitiveWord(size_t offset) const = 0;
    virtual ir::Int vertexWord(unsigned corner, size_t offset) const = 0;
    // That corner's float less the first corner's.
    virtual ir::Float vertexDifference(unsigned corner, size_t offset) const = 0;
};

}  // namespace tessera::pipeline
