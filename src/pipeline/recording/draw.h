// A recorded draw. It and all that it points to stay unchanged until its pass has run.
#pragma once

#include "pipeline/geometry/inputs.h"
#include "pipeline/recording/indices.h"
#include "pipeline/variant.h"

namespace tessera::pipeline {

struct CaptureSetup {
    std::span<const CapturedComponent> components;
    std::array<std::byte*, kMaxCaptureBuffers> buffers;
    std::array<uint32_t, kMaxCaptureBuffers> strides;
    uint64_t capacity;  // in vertices
    Counter* vertices;
};

// Capture writes whole primitives only.
inline uint64_t primitivesThatFit(uint64_t capacity, uint64_t writtenVertices, uint64_t corners) {
    return (capacity - std::min(writtenVertices, capacity)) / corners;
}

struct Counters {
    Counter *samplesPassed = nullptr, *primitivesGenerated = nullptr, *primitivesCaptured = nullptr;
};

// What a draw takes from its call.
struct DrawExtent {
    Indices indices;
    uint32_t firstVertex = 0;  // added to each index, or to each position without indices
    uint32_t count = 0, instances = 0, baseInstance = 0, restartIndex = 0;
    bool restarts = false;
    Topology topology = Topology::Points;

    bool operator==(const DrawExtent&) const = default;
};

// The bindings, indices and capture buffers have the device's addresses, and all else the host's.
struct Draw : DrawExtent {
    Bindings bindings;
    Shaders shaders = {};
    const RasterSetup* raster = nullptr;
    const CaptureSetup* capture = nullptr;
    const Counters* counters = nullptr;
    uint32_t stateNumber = 0;                   // draws with the same one differ only in their extents and constants
    PrimitiveKind kind = PrimitiveKind::Point;  // of what reaches the rasteriser

    const Shader* geometryShader() const { return shaderOf(shaders, Stage::Geometry); }
};

}  // namespace tessera::pipeline
