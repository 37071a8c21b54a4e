// What the host and the kernels agree on. All addresses are the GPU's.
#pragma once

#include "pipeline/commands/draw.h"
#include "pipeline/geometry/assembly.h"
#include "pipeline/geometry/clipper.h"
#include "pipeline/output/pixel_access.h"
#include "pipeline/output/sample_pattern.h"

namespace tessera::cuda {

constexpr uint32_t kWarpSize = 32, kBlockSize = 128;

constexpr uint32_t divideUp(uint32_t count, uint32_t unit) { return (count + unit - 1) / unit; }

// With the end excluded.
struct Span {
    uint32_t begin, end;
};

// ---- Draws

// Where the lookups in one texture are noted: a byte for each tile. Without columns, they are not.
struct MarkTable {
    uint8_t* marks = nullptr;
    uint32_t columns = 0, lastX = 0, lastY = 0;
};

struct alignas(16) DrawRecord {
    pipeline::Bindings bindings;
    const pipeline::RasterSetup* raster;
    const pipeline::VertexLayout* layout;
    const MarkTable* markTables;  // for each of the fragment shader's textures
    uint64_t *samplesPassed, *primitivesGenerated;
    pipeline::Indices indices;
    uint32_t firstVertex, baseInstance;
    uint16_t inputStride, maxOutputVertices;  // of a geometry shader; the second is zero without one
    pipeline::Topology outputTopology;
    pipeline::PrimitiveKind kind;  // of what reaches the rasteriser
    uint8_t coveredSamples;
    bool drawsPixels, shades, choosesView, smooth, stippled;
};

// A range of a strip's primitives, in each of some instances, and the vertices that they need.
struct alignas(16) Batch {
    // Where it begins among the round's slots, and among the warps of each kind of shader.
    uint32_t firstSlot, firstVertexWarp, firstGeometryWarp;
    uint32_t draw;
    pipeline::PrimitiveRange range;
    uint32_t start;    // the position in the draw at which the strip begins
    uint32_t firstId;  // of the strip's first primitive
    uint32_t firstInstance, instances;

    // An instance shades one vertex for each index from `lowest` on, or else one for each position of its VertexSpan.
    uint32_t vertexCount, lowest;
    bool byIndex, withFirst;
    // Offsets from Round::vertices: of a geometry shader's inputs, and of the arrays of ShadedVertices.
    uint32_t inputs, data, headers, outcodes;
    uint32_t stripLengths;  // likewise: so far, at each vertex that a geometry shader may emit. Zero if it did not
};

// Batches that follow one another in equal steps, since their draws differ only in constants.
struct MultiDraw {
    uint32_t firstBatch;
    uint32_t slots, vertexWarps, geometryWarps, vertexBytes;  // that each takes
    uint32_t firstCopy, viewStride;                           // as in Draw
};

// The host sends the first batch of each multi-draw. Every batch of the round then gets a DrawRecord of its own.
struct MultiDrawJob {
    const MultiDraw* multiDraws;
    uint32_t count;
    const Batch* firstBatches;
    const DrawRecord* firstDraws;
    Batch* batches;
    DrawRecord* draws;
};

// ---- Shapes

// A shape is stored with its planes. Each primitive of a round has a slot, and the shape of that number. If it needs
// more shapes, they come from a pool after the slots.
struct alignas(16) ShapeHead {
    static constexpr unsigned kLayerShift = 4, kDrawShift = 16, kViewShift = 28;
    static constexpr uint32_t kFlags = (1 << kLayerShift) - 1;
    static_assert(kLayerShift == pipeline::primitive_flag::kViewShift);

    uint32_t low, high;          // the corners of its bounds, with y in the upper half, and the second just outside
    uint32_t facts;              // the flags, layer and draw
    uint32_t next : kViewShift;  // of the same primitive, or zero
    uint32_t view : 32 - kViewShift;  // the rest of the flags: its viewport index

    static ShapeHead of(const pipeline::Bounds& bounds, uint32_t draw, uint32_t layer, uint32_t flags) {
        return {static_cast<uint32_t>(bounds.left | bounds.bottom << 16),
                static_cast<uint32_t>((bounds.right + 1) | (bounds.top + 1) << 16),
                (flags & kFlags) | layer << kLayerShift | draw << kDrawShift, 0, flags >> kLayerShift};
    }
    pipeline::Bounds bounds() const {
        return {static_cast<int32_t>(low & 0xffff), static_cast<int32_t>(low >> 16),
                static_cast<int32_t>(high & 0xffff) - 1, static_cast<int32_t>(high >> 16) - 1};
    }
    // Both axes at once: a half keeps its top bit if what is taken from it is no larger.
    bool overlaps(const pipeline::Bounds& area) const {
        static_assert(pipeline::kMaxImageSize <= 0x4000);
        constexpr uint32_t kTopBits = 0x80008000, kOnes = 0x10001;
        const uint32_t first = area.left | area.bottom << 16, last = area.right | area.top << 16;
        return ((high + (kTopBits - kOnes - first)) & (kTopBits + last - low) & kTopBits) == kTopBits;
    }
    uint32_t layer() const { return (facts & 0xffff) >> kLayerShift; }
    uint32_t draw() const { return facts >> kDrawShift; }
};

struct alignas(16) ShapePlane {
    float perX, perY, origin;
    uint32_t extra;  // beside the depth, the reference pixel as two halves; beside the others, the primitive's id
};

template <class T>
struct alignas(16) Aligned : T {};

// The shapes of one warp. A member takes 16 bytes of each, so that a warp reads or writes it at once.
struct ShapeBlock {
    template <class T>
    using Column = std::array<T, kWarpSize>;

    Column<ShapeHead> heads;
    std::array<Column<Aligned<pipeline::Edge>>, 3> edges;
    std::array<Column<ShapePlane>, 4> planes, smoothing;
    Column<Aligned<std::array<uint32_t, 4>>> vertices;  // offsets from Round::vertices
};

constexpr uint32_t offsetOfShape(uint32_t shapeId) {
    return shapeId / kWarpSize * uint32_t{sizeof(ShapeBlock)} + shapeId % kWarpSize * 16;
}

// ---- Bins

// A warp shades a patch of pixels at a time. Its tile is a square of patches, and a block has two by two tiles.
constexpr int32_t kPatchWidth = 8, kPatchHeight = 4;
constexpr int32_t patchesAcross(uint32_t samples) { return samples > 1 ? 1 : 2; }
constexpr unsigned kTileWidthShift = 4, kTileHeightShift = 3;  // without multisampling
static_assert(1 << kTileWidthShift == 2 * kPatchWidth && 1 << kTileHeightShift == 2 * kPatchHeight);

// Patterns of two and four samples lie on eighths of a pixel, a unit that leaves edge functions more room in a word.
constexpr int32_t kEighthBits = 3;
constexpr pipeline::SampleOffset offsetInEighths(uint32_t samples, unsigned sample) {
    const pipeline::SampleOffset ofTwo = pipeline::sampleOffset(2, sample % 2),
                                 ofFour = pipeline::sampleOffset(4, sample);
    return {(samples == 2 ? ofTwo.x : ofFour.x) / 2, (samples == 2 ? ofTwo.y : ofFour.y) / 2};
}

// A tile that very many shapes reach may be split into parts, each with a warp: a quad, or without multisampling four.
constexpr uint32_t kPartsAcross = 4, kPartsOfTile = 8;

// A summary of where the shapes of a chunk lie, finer than any cell: a bit for each column of quads, and in the upper
// half for each row, both modulo 16.
struct Footprint {
    static uint32_t of(const pipeline::Bounds& area) {
        const auto along = [](int32_t first, int32_t last) {
            const uint32_t bits = ((2u << std::min(last / 2 - first / 2, 15)) - 1) << (first / 2 & 15);
            return (bits | bits >> 16) & 0xffff;
        };
        return area.empty() ? 0 : along(area.left, area.right) | along(area.bottom, area.top) << 16;
    }
    static bool mayOverlap(uint32_t first, uint32_t second) {
        return (first & second) << 16 != 0 && (first & second) >> 16 != 0;
    }
};

// A pyramid of grids. A cell has a bit for each chunk of 32 slots that may touch it, so its chunks come out in order,
// and it cannot overflow. A shape is entered at the first level where it spans few cells. Before a cell's words comes
// one more, with a bit for each 32 of them.
struct Bins {
    static constexpr unsigned kLevels = 4;
    static constexpr uint32_t kSlotsPerWord = kWarpSize * 32, kSlotsPerGroup = kSlotsPerWord * kWarpSize;
    static constexpr uint32_t kMostSlots = kSlotsPerGroup * 32;

    static constexpr uint32_t kCoarseShift = 4, kFineShift = 3;  // the second only with multisampling

    unsigned shiftOf(unsigned level) const { return firstShift + 2 * level; }

    uint32_t* words;
    uint32_t cellStride, firstShift;
    // The grids cover only what the round can reach. `firstCell` is the number that pixel (0, 0) would have, and wraps.
    std::array<uint32_t, kLevels> columns, firstCell;
};

// ---- Rounds

// Zero before each attempt at setting up.
struct SetupProgress {
    uint32_t pooledShapes, clippedQuadwords, listedSlots;
    uint32_t unfinished;  // counted back from the attempt's end, to the first slot that found a pool empty
    uint32_t finishedWarps, listedTiles;
};

// As much of a pass as has room. Most kernels take this and a Span of its slots or batches.
struct Round {
    const DrawRecord* draws;
    const Batch* batches;
    uint32_t batchCount, slots;
    std::byte* vertices;
    ShapeBlock* shapes;
    Span pool;
    Span clippedVertices;  // the bytes of `vertices` that setup may fill
    Bins bins;
    SetupProgress* progress;
    uint32_t* verdict;     // in host memory, once the attempt is over: SetupProgress::unfinished, and these flags
    uint32_t* hardSlots;   // those that are left to setUpHard
    uint32_t* tallies;     // a word for each slot, for capture and then for the line stipple
    uint32_t* footprints;  // of each chunk, if the round is small enough for its tiles to be split
    std::byte* arrays;     // for shaders with large arrays, shared out among the warps of one launch
    uint32_t arrayBytesPerWarp;
};

namespace verdict {
constexpr uint32_t kGiven = 1u << 31, kLackedClippers = 1u << 30;
}  // namespace verdict

// Of setUpHard. Each has a clipper for some of its lanes, or for all.
constexpr uint32_t kHardWarps = 128;

// What a round needs before its first kernel. Sizes are in quadwords.
struct PreparationJob {
    struct Copy {
        void* to;
        const void* from;
        uint32_t size;
    };
    std::array<Copy, 2> copies;
    void* zeros;
    uint32_t zeroSize;
};

struct CaptureJob {
    pipeline::CaptureOutput output;
    uint64_t *vertices, *primitives;  // counters; the second may be null
    uint64_t* start;                  // what `vertices` was before the round
};

// ---- Pixels

struct alignas(16) Target {
    int32_t pairStride;
    uint32_t sampleStride, layerStride, planeStride;  // in quadwords
    std::byte* base;
};

// Of the first plane of a depth image that has one layer and one sample.
struct DepthClear {
    std::byte* base;
    int32_t pairStride, pairs;
    uint32_t value;
};

struct PixelJob {
    static constexpr uint32_t kSeveralDraws = ~0u;

    const Target* targets;  // by attachment
    const uint32_t* tiles;  // for a kernel that draws listed ones: their corners, with y in the upper half
    int32_t left, bottom;   // of the first block
    uint32_t firstLayer;
    // A launch draws one group of each pixel's samples.
    uint32_t firstSample;
    std::array<pipeline::SampleOffset, pipeline::kGroupSamples> sampleOffsets;
    Span slots;
    uint32_t onlyDraw;
    uint32_t groups, firstWord, lastWord, ofFirstWord, ofLastWord;  // the bits of a cell that stand for the slots
    DepthClear clear;  // if it has a base, a kernel that shades nothing begins each tile with it
};

// Clears the marked tiles of a depth image, lists those that `area` touches, and takes the marks away.
struct TileListJob {
    uint8_t* marks;
    uint32_t columns, count;
    DepthClear clear;
    pipeline::Bounds area;
    uint32_t* tiles;
};

// ---- The calls from kernels into generated code. Each structure is passed as words.

struct VertexCall {
    uint32_t number, instance, baseInstance;
    uint32_t room;                   // for this many vertices, which is none in an idle lane
    uint32_t data, header, outcode;  // where the first goes
};

struct GeometryCall {
    std::array<uint32_t, pipeline::kMostCorners> inputs;
    uint32_t primitiveId, room, data, header, outcode, stripLength;
};

struct PixelCall {
    uint32_t x, y, layer, firstSample;
    uint32_t shapeId;  // its offset
    uint32_t samples;  // a bit each, as in the result
};

// What the pixel kernel is specialised on.
struct PixelTraits {
    uint32_t samples, perSample, shades, defersShading, needsQuads, countsSamples;
    uint32_t hasGroups;       // so its samples are some of a pixel's, as the job says
    uint32_t marks;           // its shader only notes where its lookups land
    uint32_t splits;          // the grid's z counts the parts of a tile, which has one layer
    uint32_t spreadsSamples;  // in such a part, each sample has a lane
};

// ---- Transfers

// Texels in an image or in rows, from a corner on.
struct TexelView {
    std::byte* base;
    int64_t pairStride, oddRowStride, layerStride, sampleStride, planeStride;
    int32_t columnStride;
    int32_t firstRow;  // 0 or 1
};

struct TexelExtent {
    uint32_t width, planes, samples, elementBytes;
};

// Of one plane.
struct Fill {
    TexelView to;
    uint32_t width, height, layers, samples, elementBytes;
    uint32_t value, mask;
};

using Fills = std::array<Fill, 8>;

// How packTexels turns a word into bytes.
struct TexelPacking {
    uint32_t bytes;      // three or four
    uint32_t depthBits;  // of a normalised depth that becomes a float, or zero
};

}  // namespace tessera::cuda
