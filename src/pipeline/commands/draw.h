// A recorded draw. It and all that it points to stay unchanged until its pass has run.
#pragma once

#include "pipeline/commands/indices.h"
#include "pipeline/geometry/capture.h"
#include "pipeline/geometry/triangle_rules.h"
#include "pipeline/stages/variant.h"
#include "support/tasks/shader_clock.h"

namespace tessera::pipeline {

struct CaptureSetup {
    CaptureOutput output;
    Counter* vertices;  // written so far
};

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
    uint32_t views = 1;  // how many follow one another there
    const CaptureSetup* capture = nullptr;
    const Counters* counters = nullptr;
    uint32_t stateNumber = 0;                   // draws with the same one differ only in their extents and constants
    PrimitiveKind kind = PrimitiveKind::Point;  // of what reaches the rasteriser
    std::array<uint32_t, 3> groups = {};        // of a dispatch

    // A shader of its context has timed out, so the rest is not worth drawing.
    bool isCancelled() const { return ShaderClock::hasExpired(*bindings.clock); }
    bool fillsPolygons() const { return kind == PrimitiveKind::Polygon && isFilled(raster->state); }
    Bounds reach() const {
        const auto reachOf = [&](const RasterSetup& view) {
            return RasterAreas{view.scissor, view.viewport}.reach(fillsPolygons());
        };
        Bounds all = reachOf(*raster);
        for (uint32_t view = 1; view < views; ++view) all = all | reachOf(raster[view]);
        return all;
    }
    const Shader* computeShader() const { return shaderOf(shaders, Stage::Compute); }
    const Shader* geometryShader() const { return shaderOf(shaders, Stage::Geometry); }
};

}  // namespace tessera::pipeline
