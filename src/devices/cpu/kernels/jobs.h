// What the CPU device hands to its kernels. Each takes the draw's Bindings, then one of these jobs.
#pragma once

#include <span>

#include "codegen/compile.h"
#include "devices/cpu/geometry/assembly.h"
#include "devices/cpu/tiles/tile.h"

#include "pipeline/output/pixel_access.h"
#include "pipeline/output/sample_pattern.h"
#include "pipeline/stages/draw_record.h"

namespace tessera::cpu {

template <class T>
using PerLane = std::array<T, codegen::kMaxLanes>;

constexpr size_t inWholeVectors(size_t count) {
    return (count + codegen::kMaxLanes - 1) / codegen::kMaxLanes * codegen::kMaxLanes;
}

// The start of a VertexHeader, which is all that small triangles need.
struct WindowVertex {
    static constexpr int32_t kClipped = -(1 << 30);  // as x, if the vertex lies beyond a clipping plane

    int32_t x, y;
    float depth, inverseW;
};

// Shades vertices by their numbers. Its arrays have room for whole vectors.
struct VertexJob {
    const uint32_t* numbers;
    std::byte* vertices;
    pipeline::VertexHeader* headers;
    WindowVertex* windowVertices;
    uint32_t* outcodes;
    uint32_t count, instance, baseInstance;
    const std::byte* emitted;  // where the numbers count a geometry shader's vertices
};

using pipeline::kMostCorners;

// Runs the geometry shader for one primitive in each lane. A lane has room for the most vertices that it may emit.
struct GeometryJob {
    const std::byte* inputs;
    std::byte* emitted;
    std::array<PerLane<uint32_t>, kMostCorners> inputOffsets;
    PerLane<uint32_t> primitiveIds;
    PerLane<uint32_t> emittedCounts;  // the result
    uint32_t count;                   // of lanes that have a primitive
};

// Triangles of one draw, with what it takes to set the small ones up.
struct TriangleBatch {
    const WindowVertex* windowVertices;
    // Without a mesh.
    const Primitive* primitives;
    const uint32_t* ids;
    const std::byte* vertices;
    // With one: as a ClusterGroup has them.
    const uint32_t* corners;
    uint32_t firstTriangle, instance;

    uint32_t stride;
    uint32_t draw;  // its index in the pass
    bool hasMesh;
    bool frontIsClockwise, cullsClockwise, cullsCounterclockwise, offsetsDepth, hasFloatDepth;
    float depthResolution, offsetFactor, offsetUnits, offsetClamp;
};

// In tiles, with the limits included.
struct TileSpan {
    uint8_t left, bottom, right, top;
};

// The masks have a bit for each lane's triangle.
struct alignas(codegen::kMaxLanes) CulledVector {
    PerLane<TileSpan> tiles;  // of the small ones
    uint32_t first;           // the number of the first lane's triangle
    uint32_t small, others;   // that may be visible
    uint32_t likeFirst;       // those that span the same tiles as the first small one
};

struct CullJob {
    const TriangleBatch* batch;
    CulledVector* vectors;
    uint32_t count;
    Bounds viewport;
};

// The bits of an edge function below its whole steps, as far as samples need them.
template <class Int>
Int fractionOf(Int edge) {
    return edge >> (pipeline::kSubpixelBits - pipeline::kSampleGridBits) & (pipeline::kSampleGrid - 1);
}

// What all the tile shapes of a primitive share.
struct PrimitiveFacts {
    // Beside the primitive's flags: the tile shape's limits are whole blocks, and all their samples are inside.
    static constexpr uint16_t kSolid = 0x8000;

    // Without a record.
    static PrimitiveFacts of(const pipeline::Planes& planes, int32_t x, int32_t y, uint32_t flags, uint32_t draw) {
        constexpr pipeline::PlaneIndex kDepth = pipeline::kDepth;
        return {planes.perX[kDepth],
                planes.perY[kDepth],
                planes.origin[kDepth],
                static_cast<int16_t>(x),
                static_cast<int16_t>(y),
                static_cast<uint16_t>(flags),
                0,
                draw};
    }

    float depthPerX, depthPerY, depth;
    int16_t x, y;  // the reference pixel
    uint16_t flags;
    uint16_t fractions;  // kSampleGridBits more bits of each edge's origin, for multisampling
    uint32_t draw;       // its index in the pass
    const pipeline::PrimitiveRecord* record;
};

// The part of a primitive in one tile: the pixels within the limits where no edge function is negative. Coordinates
// count from the tile's corner.
struct TileShape {
    std::array<int32_t, 3> perX, perY, origin;
    uint8_t left, bottom, right, top;
    PrimitiveFacts facts;
};

// Bit kSampleShift * sample + lane of the mask says that the sample is covered.
struct CoveredBlock {
    static constexpr unsigned kSampleShift = 16;
    static constexpr uint64_t kEverySample = 0x0001'0001'0001'0001;

    bool isFrom(std::span<const pipeline::PrimitiveRecord> records) const {
        return reinterpret_cast<uintptr_t>(record) - reinterpret_cast<uintptr_t>(records.data()) < records.size_bytes();
    }

    const pipeline::PrimitiveRecord* record;
    uint16_t x, y;
    uint64_t mask;
};

// A block's mask for one quad, with samples 2 and 3 moved to four bits above samples 0 and 1.
struct CoveredQuad {
    const pipeline::PrimitiveRecord* record;
    uint16_t x, y;
    uint32_t mask;
};

struct TileTarget {
    std::byte* corner;
    int32_t pairStride;
    uint32_t sampleStride, planeStride;  // in quadwords
};

// The third argument of the raster and shading kernels.
struct TileTargets {
    int32_t x, y;  // of the corner, in pixels
    Band band;
    uint32_t firstSample;  // of the group, to which the corners point
    std::array<TileTarget, pipeline::kAttachmentCount> attachments;
};

// Runs the early tests on `count` items, and lists the blocks that are left to shade. It takes no further vector of
// items once the list has `enoughBlocks`.
struct RasterJob {
    CoveredBlock* blocks;
    uint32_t count, enoughBlocks;
    uint32_t done, blockBytes;  // the results
    PerLane<uint32_t> samplesPassed;
};

struct TileShapeJob {
    RasterJob raster;
    const TileShape* const* tileShapes;
    PerLane<uint32_t> spans;  // the kernel's own
};

// One block of kLargestBlockSide pixels, anywhere in an image. The shape's coordinates count from its corner.
struct ScatteredBlock {
    TileShape shape;
    int32_t x, y;
};

// Its TileTargets have the image's corner.
struct ScatteredJob {
    RasterJob raster;
    const ScatteredBlock* blocks;
};

// The most blocks that a vector of triangles can have in a tile.
constexpr uint32_t kMostBlocksOfVector = kTileSize * kTileSize;

struct alignas(64) TriangleScratch {
    static constexpr unsigned kFields = 36;

    std::array<PerLane<float>, kFields> fields;
    std::array<uint32_t, kMostBlocksOfVector + codegen::kMaxLanes> blocks;
};

// Both arrays have room for whole vectors.
struct TriangleJob {
    RasterJob raster;
    const TriangleBatch* batch;
    const uint16_t* numbers;
    pipeline::PrimitiveRecord* records;
    TriangleScratch* scratch;
};

// Shades a list of blocks, or of quads that fill whole vectors.
struct ShadeJob {
    const void* list;
    uint32_t bytes;
    PerLane<uint32_t> samplesPassed;  // the result
};

// A byte for each block of kLargestBlockSide pixels of an image, and a spare one that means nothing. They come in cells
// of 8 by 8 blocks.
struct MarkTable {
    static constexpr int kCellShift = kLargestBlockShift + 3;
    static constexpr uint32_t kCellBlocks = 64;

    uint8_t* marks;
    int32_t lastX, lastY;  // in texels
    uint32_t rowStride;    // of cells
    uint32_t spare;
};

// Marks the blocks that a list of quads looks up in the draw's foreseeable textures.
struct MarkJob {
    ShadeJob quads;
    const MarkTable* tables;  // in the order of ShaderUsage::textures
};

// Runs the work groups [firstGroup[0], firstGroup[0] + count) of one row.
struct ComputeJob {
    std::array<uint32_t, 3> firstGroup;
    uint32_t count;
    std::byte *shared, *saved;  // the second has what invocations keep across barriers
};

// A member of a job, as generated code reads it.
constexpr ir::At given(size_t offset, uint32_t size = 4) { return {offset, ir::Memory::Stable, size}; }

}  // namespace tessera::cpu
