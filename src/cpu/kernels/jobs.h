// What the CPU device hands to its kernels. Each takes the draw's Bindings, then one of these jobs.
#pragma once

#include "codegen/compile.h"
#include "cpu/tile.h"
#include "pipeline/geometry/assembly.h"
#include "pipeline/pixel_access.h"

namespace tessera::cpu {

template <class T>
using PerLane = std::array<T, codegen::kMaxLanes>;

// Shades vertices by their numbers. Its arrays have room for whole vectors.
struct VertexJob {
    const uint32_t* numbers;
    std::byte* vertices;
    pipeline::VertexHeader* headers;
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
};

// What all the pieces of a primitive share.
struct PrimitiveFacts {
    // Beside the primitive's flags: the piece's limits are whole blocks, and all their samples are inside.
    static constexpr uint16_t kSolid = 0x8000;

    float depthPerX, depthPerY, depth;
    int16_t x, y;  // the reference pixel
    uint16_t flags;
    uint16_t eighths;  // three more bits of each edge's origin, for multisampling
    uint32_t draw;     // its index in the pass
    const pipeline::PrimitiveRecord* record;
};

// The part of a primitive in one tile: the pixels within the limits where no edge function is negative. Coordinates
// count from the tile's corner.
struct Piece {
    std::array<int32_t, 3> perX, perY, origin;
    uint8_t left, bottom, right, top;
    PrimitiveFacts facts;
};

// Bit kSampleShift * sample + lane of the mask says that the sample is covered.
struct CoveredBlock {
    static constexpr unsigned kSampleShift = 16;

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
    int32_t pairStride, sampleStride, planeStride;
};

// The third argument of the raster and shading kernels.
struct TileTargets {
    int32_t x, y;  // of the corner, in pixels
    std::array<TileTarget, pipeline::kAttachmentCount> attachments;
};

// Runs the early tests on pieces, and lists the blocks that are left to shade. It takes no further piece once the
// list has `enoughBlocks`.
struct RasterJob {
    const Piece* const* pieces;
    CoveredBlock* blocks;
    uint32_t pieceCount, enoughBlocks;
    uint32_t piecesDone, blockBytes;  // the results
    PerLane<uint32_t> samplesPassed;
    PerLane<uint32_t> spans;  // the kernel's own
};

// Shades a list of blocks, or of quads that fill whole vectors.
struct ShadeJob {
    const void* list;
    uint32_t bytes;
    PerLane<uint32_t> samplesPassed;  // the result
};

// A member of a job, as generated code reads it.
constexpr ir::At given(size_t offset, uint32_t size = 4) { return {offset, ir::Memory::Stable, size}; }

}  // namespace tessera::cpu
