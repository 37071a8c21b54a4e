// One thread's part in the geometry phase: from a range of a draw's primitives to binned shapes.
#pragma once

#include "devices/cpu/meshes/clusters.h"

namespace tessera::cpu {

struct Batch {
    const Draw* draw;
    uint32_t drawIndex, instance;
    uint32_t start;    // the position in the draw at which the strip begins
    uint32_t firstId;  // of the strip's first primitive
    PrimitiveRange range;
    ClusterSet clusters;  // in place of the last three, if the draw has a mesh
};

class GeometryWorker {
public:
    // Slots have 16 bits, and a primitive up to six vertices.
    static constexpr uint32_t kMostPrimitives = 8192;

    void process(const Batch& batch, Chunk& chunk);

private:
    // The vertices go to `arena`, and their window coordinates to `windowArena`.
    VertexJob shade(KernelKind kind, const Batch& batch, std::vector<uint32_t>& numbers, Arena& arena,
                    Arena& windowArena, const std::byte* emitted = nullptr);
    void runGeometryShader(const Batch& batch, const AssembledPrimitives& inputs, Chunk& chunk);
    void assembleEmitted(const Batch& batch, const GeometryJob& job, unsigned firstLane, unsigned endLane);
    void deliver(const Batch& batch, const AssembledPrimitives& assembled, const WindowVertex* ifSmall, Chunk& chunk);

    VertexCache cache_;
    Arena scratch_;  // for one batch
    std::vector<Primitive> emittedPrimitives_;
    std::vector<uint32_t> emittedIds_, emittedNumbers_;
    std::vector<uint16_t> stripSlots_;
    uint32_t stippleCount_ = 0;
};

}  // namespace tessera::cpu
