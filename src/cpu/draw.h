// A recorded draw. It and all that it points to stay unchanged until its pass has run.
#pragma once

#include "cpu/buffer.h"
#include "cpu/program.h"
#include "cpu/tile.h"
#include "pipeline/draw_record.h"

namespace tessera::cpu {

struct RasterSetup {
    pipeline::RasterState state;
    pipeline::RasterConstants constants;
    Bounds scissor;   // within the framebuffer
    Bounds viewport;  // within the scissor. Points and lines may be wide enough to reach beyond it
    pipeline::Format depthFormat;
    uint32_t layers;
};

struct CaptureSetup {
    std::span<const pipeline::CapturedComponent> components;
    std::array<std::byte*, pipeline::kMaxCaptureBuffers> buffers;
    std::array<uint32_t, pipeline::kMaxCaptureBuffers> strides;
    uint64_t capacity;  // in vertices
    Counter* vertices;
};

struct Counters {
    Counter *samplesPassed = nullptr, *primitivesGenerated = nullptr, *primitivesCaptured = nullptr;
};

// Indices past `available` read as zero.
struct Indices {
    const std::byte* data = nullptr;
    uint32_t available = 0;
    uint8_t bytes = 0;  // none if 0
};

struct Draw {
    pipeline::Bindings bindings;
    const Program* program = nullptr;
    pipeline::Shaders shaders = {};
    const RasterSetup* raster = nullptr;
    const CaptureSetup* capture = nullptr;
    const Counters* counters = nullptr;

    Indices indices;
    uint32_t firstVertex = 0;  // added to each index, or to each position without indices
    uint32_t count = 0, instances = 0, baseInstance = 0, restartIndex = 0;
    bool restarts = false;
    pipeline::Topology topology = pipeline::Topology::Points;

    void run(KernelKind kind, const void* job, const void* targets = nullptr) const {
        program->kernel(kind, shaders).run(&bindings, job, targets);
    }
    bool isCancelled() const { return __atomic_load_n(bindings.cancelled, __ATOMIC_RELAXED) != 0; }
    const pipeline::Shader* geometryShader() const { return shaderOf(shaders, pipeline::Stage::Geometry); }
};

}  // namespace tessera::cpu
