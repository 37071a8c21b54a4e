// What generated code reads about a draw while it runs. A device keeps these unchanged until the draw is done.
#pragma once

#include "pipeline/sampling/sampler.h"
#include "pipeline/stages/vertex_fetch.h"
#include "pipeline/state.h"

namespace tessera::pipeline {

// Window coordinates snap to this many steps a pixel.
constexpr int kSubpixelBits = 8;
constexpr int32_t kSubpixels = 1 << kSubpixelBits;

// Window coordinates between these need no clipping. With the widest line, any two are less than 2^15 pixels apart.
constexpr float kGuardBandLow = -7000, kGuardBandHigh = 23000;

struct RasterConstants {
    std::array<float, 3> scale, offset;           // to sub-pixels, and to depth
    std::array<float, 2> guardLow, guardHigh;     // in normalised device coordinates
    float minDepth, maxDepth, framebufferHeight;  // the first two for depth clamping
    std::array<std::array<float, 4>, kMaxClipDistances> clipPlanes;
    std::array<uint32_t, 32> polygonStipple;
};

struct StencilConstants {
    uint32_t reference, readMask, writeMask;
};

struct OutputConstants {
    float alphaReference;
    std::array<float, 4> blendColor;
    std::array<StencilConstants, 2> stencil;
};

struct AttributeRecord {
    AttributeStream stream;
    uint32_t divisor;
};

// At least as many bytes as constantExtents() asks for are readable, and zero past `size`. On a GPU, `data` is aligned
// to 16 bytes and readable in whole groups of 16.
struct ConstantView {
    const std::byte* data;
    uint32_t size;
};

// In the order of ShaderUsage's lists.
struct StageBindings {
    const TextureDescriptor* textures = nullptr;
    const ConstantView* constants = nullptr;
};

struct Bindings {
    const AttributeRecord* attributes = nullptr;  // in the order of Variant::attributes
    std::array<StageBindings, kStageCount> stages;
    const RasterConstants* raster = nullptr;
    const OutputConstants* output = nullptr;
    uint32_t* clock = nullptr;  // a ShaderClock's word, which loops poll
};

RasterConstants describeRaster(const RasterState& raster, const Framebuffer& framebuffer);
OutputConstants describeOutput(const OutputState& output);

// A member of the Bindings, or of anything that they point to, as generated code reads it.
constexpr ir::At bound(size_t offset) { return {offset, ir::Memory::Anytime}; }

inline ir::Float rasterConstant(ir::Pointer bindings, size_t offset, size_t index = 0) {
    return loadFloat(loadPointer(bindings, bound(offsetof(Bindings, raster))), bound(offset + 4 * index));
}

inline ir::Int outputConstant(ir::Pointer bindings, size_t offset, size_t index = 0) {
    return load(loadPointer(bindings, bound(offsetof(Bindings, output))), bound(offset + 4 * index));
}

}  // namespace tessera::pipeline
