// A recorded draw, with its kernels.
#pragma once

#include "devices/cuda/buffer.h"
#include "devices/cuda/kernels/jobs.h"
#include "devices/cuda/program.h"
#include "pipeline/commands/draw.h"

namespace tessera::cuda {

struct Draw : pipeline::Draw {
    const Program* program;
    const pipeline::VertexLayout* layout;  // on the device
    BufferMemory* indexMemory;
    // It stands for so many draws. The views of each one's constants lie this many views after those of the one before.
    uint32_t copies = 1, viewStride = 0;
    const MarkTable* markTables = nullptr;  // on the device
};

// For each primitive that its geometry shader takes. One that can emit nothing may still write memory, and so runs.
inline uint32_t emittedSlots(const Draw& draw) {
    const pipeline::Shader* geometry = draw.geometryShader();
    return geometry != nullptr ? std::max<uint32_t>(geometry->source().layout.maxOutputVertices, 1) : 0;
}

inline bool isStippled(const Draw& draw) {
    const pipeline::RasterState& state = draw.raster->state;
    const bool hasLines = draw.kind == pipeline::PrimitiveKind::Line ||
                          (draw.kind == pipeline::PrimitiveKind::Polygon &&
                           (state.fill[0] == pipeline::FillMode::Line || state.fill[1] == pipeline::FillMode::Line));
    return state.lineStippled && hasLines && draw.program->drawsPixels();
}

}  // namespace tessera::cuda
