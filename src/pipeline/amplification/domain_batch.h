// The vertices and indices of a run of patches, as one indexed draw takes them.
#pragma once

#include <span>

#include "pipeline/amplification/patch_shaders.h"

namespace tessera::pipeline {

class DomainBatch {
public:
    // Takes patches from `first` on, as many as suit one draw. Those with equal levels are tessellated once.
    DomainBatch(TessMode mode, std::span<const TessLevels> levels, uint32_t first);

    uint32_t patchCount() const { return static_cast<uint32_t>(patches_.size()); }
    size_t vertexCount() const { return vertexCount_; }
    size_t indexCount() const { return indexCount_; }

    void write(DomainVertex* vertices, uint32_t* indices) const;

private:
    struct Patch {
        uint32_t tessellation, firstVertex = 0, firstIndex = 0;
    };

    uint32_t first_;
    std::vector<Tessellation> tessellations_;
    std::vector<Patch> patches_;
    uint32_t vertexCount_ = 0, indexCount_ = 0;
};

}  // namespace tessera::pipeline
