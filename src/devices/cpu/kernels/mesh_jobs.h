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

// Which of an image's blocks are wanted, with a bit each. Bit x of row y of level n stands for the 2^n blocks from
// (x, y) upwards, so two rows answer for any rectangle. Strides are in bytes, and a word is readable anywhere in a row.
struct DemandTable {
    static constexpr int32_t kLevels = 5;

    const uint64_t* bits;
    uint32_t rowStride, levelStride;  // zero if all blocks are wanted
};

// Lists the vectors that have a triangle left.
struct ClusterCullJob {
    CullJob cull;  // its count is unused
    DemandTable demand;
    WindowVertex* windowVertices;  // by slot. They are written for the clusters that have a small triangle
    ClusterList clusters;
    uint32_t vectorBytes;  // the result
};

}  // namespace tessera::cpu
