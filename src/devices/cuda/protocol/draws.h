// A pass's draws on their way to the server. Each is a Draw, and then those parts of its state that have changed, in
// the order of this file. These are pipeline::DrawState's own parts, with handles in place of pointers.
#pragma once

#include "devices/cuda/protocol/messages.h"
#include "pipeline/stages/variant.h"

namespace tessera::cuda::protocol {

struct Load {
    Handle image;
    uint32_t firstLayer, layers, plane;
    pipeline::Bounds area;
    uint32_t value, mask;
};

struct Draw {
    uint32_t parts;  // as in pipeline::Changes
    uint32_t first, count, instances, baseInstance, restartIndex;
    int32_t baseVertex;
    pipeline::Topology topology;
    uint8_t indexBytes;
    bool restarts;
    uint8_t constantBlocks;  // how many follow
    Handle indices;
    uint64_t indexOffset;
    std::array<uint32_t, 3> groups;  // of a dispatch
};

struct Range {
    Handle buffer;
    uint64_t offset, size;
};

struct Attachment {
    Handle image;
    uint32_t layer;
    pipeline::Format format;
};

struct Framebuffer {
    std::array<Attachment, pipeline::kMaxColorTargets> colors;
    Attachment depth, stencil;
    uint32_t width, height, layers, samples;
};

using Shaders = std::array<Digest, pipeline::kStageCount>;  // zeros for none

// Then pipeline::RasterState, with the further views if this holds, and pipeline::OutputState.
inline bool hasFurtherViews(const pipeline::DrawState& state) {
    return state.shaders[indexOf(pipeline::Stage::Vertex)] != nullptr &&
           pipeline::lastVertexStage(state.shaders).usage().outputs[pipeline::varying::kViewportIndex];
}

// With the captured components.
struct Counting {
    Handle samplesPassed, primitivesGenerated, primitivesCaptured, capturedVertices;
    std::array<Range, pipeline::kMaxCaptureBuffers> buffers;
    std::array<uint32_t, pipeline::kMaxCaptureBuffers> strides;
    uint32_t components;
};

// One for each bit of a uint32_t that comes first.
struct Attribute {
    pipeline::AttributeMode mode;
    uint32_t stride, divisor;
    Handle buffer;
    int64_t offset;
    uint64_t readable;  // the buffer's bytes from here on read as zeros, whatever has been appended since
    pipeline::ColorBits constant;
};

// One for each texture of each shader. A pass numbers its chains from one, and a new one's levels follow.
struct Texture {
    pipeline::SamplerMode mode;
    float minLod, maxLod, lodBias;
    pipeline::ColorBits border;
    Range texels;
    uint32_t chain, newLevels;
    pipeline::LayerRange layers;  // of a new chain
};

struct Level {
    Handle image;
    int32_t width, height;  // to a sampler
};

// Its bytes follow, or else a Range.
struct ConstantBlock {
    uint32_t block, bytes;
};

}  // namespace tessera::cuda::protocol
