// What clipping and setup read. Like all of this folder, it compiles for GPUs too: no allocation, no library calls and
// no deduction guides.
#pragma once

#include "pipeline/geometry/shape.h"
#include "pipeline/stages/records.h"

namespace tessera::pipeline {

struct RasterSetup {
    RasterState state;
    RasterConstants constants;
    Bounds scissor;   // within the framebuffer
    Bounds viewport;  // within the scissor. Wide points and lines may reach beyond it
    Format depthFormat;
    uint32_t layers;
    uint32_t view = 0;  // its viewport index. A draw that chooses among them has all kMaxViewports in a row
};

// Each array is indexed by slot.
struct ShadedVertices {
    const std::byte* data;
    const VertexHeader* headers;
    const uint32_t* outcodes;
};

template <class T>
T componentOf(const VertexLayout& layout, const std::byte* vertex, unsigned component, T otherwise) {
    if (layout.has(component))
        __builtin_memcpy(&otherwise, __builtin_assume_aligned(vertex + layout.offsetOf(component), 4), sizeof(T));
    return otherwise;
}

// For the primitive that this vertex provokes, in a draw with VertexMode::choosesView.
inline const RasterSetup& chooseView(const RasterSetup* views, const VertexLayout& layout, const std::byte* vertex) {
    const uint32_t index = componentOf(layout, vertex, varying::kViewportIndex, 0u);
    return views[index < kMaxViewports ? index : 0];
}

struct SetupInputs {
    const RasterSetup& raster;
    const VertexLayout& layout;
    ShadedVertices vertices;
    Topology topology;  // as the client drew it
    unsigned samples;   // as TestMode::coveredSamples()
    bool smooth;

    bool perSample() const { return samples > 1; }
    const std::byte* vertex(uint32_t slot) const { return vertices.data + slot * layout.stride(); }
    template <class T>
    T component(uint32_t slot, unsigned index, T otherwise) const {
        return componentOf(layout, vertex(slot), index, otherwise);
    }
};

// Indexed by PlaneIndex.
using PlaneValues = float __attribute__((vector_size(16)));

struct Corner {
    Point at;
    PlaneValues values;

    // The primitive's vertex number `index` itself.
    static Corner of(const VertexHeader& vertex, unsigned index) {
        const float q = vertex.inverseW;
        return {{vertex.x, vertex.y}, PlaneValues{index == 1 ? q : 0, index == 2 ? q : 0, q, vertex.depth}};
    }

    void becomeVertex(unsigned index) { *this = of({at.x, at.y, values[kDepth], values[kInverseW]}, index); }
};

}  // namespace tessera::pipeline
