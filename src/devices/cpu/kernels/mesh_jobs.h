// The jobs of the kernels that work on meshes. meshes/mesh.h explains the terms.
#pragma once

#include "devices/cpu/kernels/jobs.h"

namespace tessera::cpu {

constexpr uint32_t kClusterPositions = 32, kMostClusterTriangles = 64, kClustersInGroup = 16;

struct alignas(64) CacheLine {
    std::array<uint32_t, 16> words;
};

struct ClusterGroup {
    static constexpr unsigned kSlotBits = 10;
    static constexpr uint32_t kSlotMask = (1 << kSlotBits) - 1;

    uint32_t slot(uint32_t triangle, unsigned corner) const {
        return corners[triangle] >> corner * kSlotBits & kSlotMask;
    }

    const uint32_t *bounds, *columns;
    const uint32_t* corners;  // with a vector to spare
    uint32_t firstTriangle;   // in the draw
    uint32_t clusters;
    std::array<uint16_t, kClustersInGroup + 1> starts;  // of each cluster's triangles, in the group
};

// Writes one column after another. `count` is a multiple of the lanes.
struct ColumnJob {
    const uint32_t* numbers;
    uint32_t* columns;
    uint32_t count;
};

// The pixels that each cluster may touch.
struct GroupBounds {
    Bounds operator[](unsigned cluster) const { return {left[cluster], bottom[cluster], right[cluster], top[cluster]}; }

    std::array<int32_t, kClustersInGroup> left, bottom, right, top;
    uint32_t visible;  // a bit for each cluster that has any
};

struct BoundsJob {
    const ClusterGroup* groups;
    GroupBounds* results;
    uint32_t count, instance, baseInstance;
    Bounds viewport;
};

struct alignas(64) ClusterPositions {
    static constexpr size_t kHeaderWords = sizeof(pipeline::VertexHeader) / sizeof(uint32_t);
    using Row = std::array<uint32_t, kClusterPositions>;

    std::array<Row, kHeaderWords> headers;
    Row outcodes;
    Row windowX;  // as a WindowVertex has it
};

struct ClusterList {
    const ClusterGroup* group;
    ClusterPositions* positions;  // for all the group's clusters
    uint32_t count;
    std::array<uint8_t, kClustersInGroup> numbers;
};

struct PositionJob {
    ClusterList clusters;
    uint32_t instance, baseInstance;
};

// Lists the vectors that have a triangle left.
struct ClusterCullJob {
    CullJob cull;                  // its count is unused
    WindowVertex* windowVertices;  // by slot. They are written for the clusters that have a small triangle
    ClusterList clusters;
    uint32_t vectorBytes;  // the result
};

// In pixels of the image.
struct BlockCorner {
    uint16_t x, y;
};

// A cell of a MarkTable that has wanted blocks.
struct WantedCell {
    Bounds pixels() const {
        const auto whole = [](float at) { return static_cast<int32_t>(at); };
        return {whole(x - halfWidth), whole(y - halfHeight), whole(x + halfWidth), whole(y + halfHeight)};
    }

    float x, y, halfWidth, halfHeight;  // the middle of those blocks, and how far their pixels lie from it
    uint32_t first, last;               // of its blocks
};

// Tests a cluster's triangles on blocks of kLargestBlockSide pixels. Its TileTargets have the image's corner.
struct alignas(64) SparseJob {
    static constexpr size_t kFields = 28, kMostCells = 128;

    const TriangleBatch* batch;
    const ClusterPositions* positions;
    const BlockCorner* blocks;  // with a vector to spare
    const WantedCell* cells;
    uint32_t cellCount;   // not zero
    uint32_t begin, end;  // of its triangles in the group
    Bounds viewport;
    uint64_t others;  // the result: a bit for each triangle that is left to the general setup

    // The kernel's own.
    alignas(64) std::array<PerLane<uint32_t>, kFields> fields;
    std::array<uint32_t, (kMostCells + 1) * codegen::kMaxLanes> cellPairs;
    std::array<uint32_t, (kMostCells * MarkTable::kCellBlocks + 1) * codegen::kMaxLanes> blockPairs;
};

}  // namespace tessera::cpu
