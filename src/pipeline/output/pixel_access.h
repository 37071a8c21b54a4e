// How the per-fragment generators reach the pixels and primitives of their lanes. A device decides which those are.
#pragma once

#include "ir/typed.h"
#include "pipeline/stages/records.h"

namespace tessera::pipeline {

// The colour targets come first.
constexpr unsigned kDepthAttachment = kMaxColorTargets, kStencilAttachment = kDepthAttachment + 1;
constexpr unsigned kAttachmentCount = kStencilAttachment + 1;

// One word of a pixel. Its sample counts from the first of the group that is being drawn.
struct TargetWord {
    unsigned attachment, plane, sample, bytes;
};

// Of one group. Absent past TestMode::samples.
using Coverage = std::array<ir::Bool, kGroupSamples>;

class PixelAccess {
public:
    virtual ~PixelAccess() = default;
    // The number of that sample in the pixel, the same in all lanes. It is asked for only if there are several groups.
    virtual ir::Int firstSample() const { return 0; }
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
