// The vertices and indices of a run of patches, as one indexed draw takes them.
#pragma once

#include <span>
#include <unordered_map>

#include "pipeline/amplification/tessellator.h"

namespace tessera::pipeline {

class DomainBatch {
public:
    // Takes patches from `first` on, as many as suit one draw, in place of those that it had.
    void gather(TessMode mode, std::span<const TessLevels> levels, uint32_t first);

    uint32_t patchCount() const { return static_cast<uint32_t>(patches_.size()); }
    size_t vertexCount() const { return vertexCount_; }
    size_t indexCount() const { return indexCount_; }

    void write(DomainVertex* vertices, uint32_t* indices) const;

private:
    struct Patch {
        TessLevels levels;
        const TessMesh* mesh;
        uint32_t firstVertex, firstIndex;
    };

    const TessMesh& meshFor(const TessSegments& segments);

    TessMode mode_;
    uint32_t first_ = 0, vertexCount_ = 0, indexCount_ = 0;
    std::vector<Patch> patches_;
    // Levels change with every frame, but their segments seldom do.
    std::unordered_map<uint64_t, TessMesh> meshes_;
    size_t keptBytes_ = 0;
};

}  // namespace tessera::pipeline
