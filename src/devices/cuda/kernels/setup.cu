// Primitive setup and binning: from shaded vertices to shapes, each of which is up to three edges with the planes of
// depth and of the weights.
//
// Every primitive of a round has a slot, in drawing order, and a thread. setUpPlain() takes the filled triangles that
// need no clipping, which become the one shape with the slot's own number. It lists all else for setUpHard(), whose
// clipper needs too many registers for every thread to carry. There a primitive may become several shapes, which come
// from a pool and are chained to the first:
//
//     shapes   [ slot 0 | slot 1 | slot 2 | ... ][ pool                 ]
//                          '--- next ------------> [ ] --next--> [ ]
//
// Binning sets one bit for the slot's chunk of 32 in each cell that a shape touches. Bits need no allocation and no
// sort, and read in order give drawing order. If a pool runs out, the first slot that found it empty is noted. The host
// has the pixels drawn up to there, and starts another attempt from that slot.
#include "devices/cuda/kernels/batches.h"
// The above comes first.
#include "pipeline/geometry/setup_lines.h"
#include "pipeline/geometry/setup_points.h"
#include "pipeline/geometry/setup_polygons.h"

namespace tessera::cuda {
namespace {

constexpr Bounds kNowhere = {0, 0, -1, -1};

// A rectangle of cells at one level of the bins.
struct Cells {
    uint32_t first = 0, columns = 0;  // the second is the level's
    int32_t width = 0, height = 0;

    Cells(const Bins& bins, const Bounds& pixels) {
        constexpr int32_t kMostAcross = 4;
        if (pixels.empty()) return;
#pragma unroll
        for (unsigned level = 0; level < Bins::kLevels; ++level) {
            const unsigned shift = bins.shiftOf(level);
            const int32_t left = pixels.left >> shift, bottom = pixels.bottom >> shift;
            width = (pixels.right >> shift) - left + 1;
            height = (pixels.top >> shift) - bottom + 1;
            columns = bins.columns[level];
            first = bins.firstCell[level] + bottom * columns + left;
            if (width * height <= kMostAcross * kMostAcross) break;
        }
    }

    void enter(const Bins& bins, uint32_t slot) const {
#pragma nounroll
        for (int32_t y = 0; y < height; ++y) {
#pragma nounroll
            for (int32_t x = 0; x < width; ++x) {
                uint32_t* cell = bins.words + (first + y * columns + x) * bins.cellStride;
                atomicOr(cell[1 + slot / Bins::kSlotsPerWord], 1u << slot / kWarpSize % 32);
                if (slot >= Bins::kSlotsPerGroup) atomicOr(cell[0], 1u << slot / Bins::kSlotsPerGroup);
            }
        }
    }
};

// Writes the shapes of one slot.
class ShapeSink {
public:
    using Slot = uint32_t;

    struct Record {
        SourcePrimitive source;
        int32_t x, y;
        Planes planes, smoothing;
    };

    ShapeSink(const Round& round, const SlotContents& contents)
        : round_(round), batch_(contents.batch), draw_(contents.draw), provoking_(contents.primitive.provoking) {}

    static Record record(const SourcePrimitive& source, int32_t x, int32_t y, const Planes& planes,
                         const Planes& smoothing) {
        return {source, x, y, planes, smoothing};
    }

    SetupInputs inputs() const {
        const std::byte* vertices = round_.vertices;
        const std::byte* provoking = vertices + (batch_.data + provoking_ * draw_.layout->stride());
        return {draw_.choosesView ? chooseView(draw_.raster, *draw_.layout, provoking) : *draw_.raster,
                *draw_.layout,
                {vertices + batch_.data, reinterpret_cast<const VertexHeader*>(vertices + batch_.headers),
                 reinterpret_cast<const uint32_t*>(vertices + batch_.outcodes)},
                batch_.range.topology,
                draw_.coveredSamples,
                draw_.smooth};
    }

protected:
    [[gnu::always_inline]] void write(uint32_t shapeId, const Shape& shape, const Record& record,
                                      uint32_t layer) const {
        ShapeBlock& block = round_.shapes[shapeId / kWarpSize];
        const uint32_t i = shapeId % kWarpSize;
        const auto writePlane = [&](ShapePlane& to, const Planes& from, unsigned index, uint32_t extra) {
            storeWhole(to, {from.perX[index], from.perY[index], from.origin[index], extra});
        };
        storeWhole(block.heads[i], ShapeHead::of(shape.bounds, batch_.draw, layer, record.source.flags));
#pragma unroll
        for (unsigned edge = 0; edge < 3; ++edge) storeWhole(block.edges[edge][i], {shape.edges[edge]});
        writePlane(block.planes[kDepth][i], record.planes, kDepth, (record.x & 0xffff) | record.y << 16);
        if (!draw_.shades) return;

#pragma unroll
        for (unsigned index = 0; index < kDepth; ++index)
            writePlane(block.planes[index][i], record.planes, index, record.source.id);
        const auto vertex = [&](unsigned corner) {
            return static_cast<uint32_t>(record.source.vertices[corner] - round_.vertices);
        };
        storeWhole(block.vertices[i], {{vertex(0), vertex(1), vertex(2), vertex(3)}});
        if (!draw_.smooth) return;
#pragma unroll
        for (unsigned index = 0; index < 4; ++index) writePlane(block.smoothing[index][i], record.smoothing, index, 0);
    }

    const Round& round_;
    const Batch& batch_;
    const DrawRecord& draw_;
    uint32_t provoking_;
};

// Where a mesh is finer than the pixels, most triangles slip between the samples. One warp would have to go through all
// those of its tile, while here each has a thread.
[[gnu::always_inline]] bool coversNothing(const Shape& shape, uint32_t samples) {
    constexpr int32_t kMostPixels = 16, kStepBits = kEighthBits, kFar = 1 << 30;
    const Bounds& bounds = shape.bounds;
    const int32_t width = bounds.right - bounds.left + 1, pixels = width * (bounds.top - bounds.bottom + 1);
    if (pixels > kMostPixels || samples > kGroupSamples) return false;
    // In eighths of a pixel, as in TileShape.
    std::array<int32_t, 3> origins;
#pragma unroll
    for (unsigned i = 0; i < 3; ++i) {
        const Edge& edge = shape.edges[i];
        const int64_t value =
            multiplyAdd(edge.perX, bounds.left << kStepBits,
                        multiplyAdd(edge.perY, bounds.bottom << kStepBits, edge.origin >> (kSubpixelBits - kStepBits)));
        if (value < -kFar / 2 || value > kFar / 2) return false;
        origins[i] = static_cast<int32_t>(value);
    }
    int32_t x = 0, y = 0;
#pragma nounroll
    for (int32_t pixel = 0; pixel < pixels; ++pixel) {
        int32_t allOutside = -1;  // in its sign
#pragma unroll
        for (unsigned sample = 0; sample < kGroupSamples; ++sample) {
            const SampleOffset offset = samples > 1 ? offsetInEighths(samples, sample) : SampleOffset();
            int32_t outside = 0;
#pragma unroll
            for (unsigned i = 0; i < 3; ++i)
                outside |= origins[i] + shape.edges[i].perX * (x + offset.x) + shape.edges[i].perY * (y + offset.y);
            allOutside &= outside;
        }
        if (allOutside >= 0) return false;
        x += 1 << kStepBits;
        if (x == width << kStepBits) x = 0, y += 1 << kStepBits;
    }
    return true;
}

// For a primitive that has at most one shape.
struct PlainSink : ShapeSink {
    uint32_t slot;
    bool dropsUnseen;
    Bounds bounds = kNowhere;

    [[gnu::always_inline]] void emit(const Shape& shape, const Record& record, uint32_t layer) {
        if (dropsUnseen && coversNothing(shape, draw_.coveredSamples)) return;
        write(slot, shape, record, layer);
        bounds = shape.bounds;
    }
};

struct ChainSink : ShapeSink {
    static constexpr uint32_t kNone = ~0u;

    uint32_t slot, end;
    Clipper& workspace;
    bool discards;
    uint32_t last = kNone;

    Clipper& clipper() const { return workspace; }

    std::byte* allocateVertices(uint32_t bytes) {
        if (discards || !draw_.shades) return nullptr;
        // In units of 16 bytes, so that the requests of a whole round cannot overflow it.
        const uint64_t taken = atomicAdd(round_.progress->clippedQuadwords, bytes / 16);
        const uint64_t first = round_.clippedVertices.begin + 16 * taken;
        if (first + bytes <= round_.clippedVertices.end) return round_.vertices + first;
        leaveToNextAttempt();
        return nullptr;
    }

    void leaveToNextAttempt() {
        atomicMax(round_.progress->unfinished, end - slot);
        discards = true;
    }

    [[gnu::noinline]] void emit(const Shape& shape, const Record& record, uint32_t layer) {
        if (discards) return;
        const uint32_t shapeId =
            last == kNone ? slot : round_.pool.begin + atomicAdd(round_.progress->pooledShapes, 1u);
        if (shapeId >= round_.pool.end) return leaveToNextAttempt();
        write(shapeId, shape, record, layer);
        if (last != kNone) round_.shapes[last / kWarpSize].heads[last % kWarpSize].next = shapeId;
        last = shapeId;
        Cells(round_.bins, shape.bounds).enter(round_.bins, slot);
    }
};

// A tally for the line stipple: how far a primitive advances it, the length of the pattern, and whether it starts over.
constexpr uint32_t kPeriodShift = 16, kStartsOver = 1u << 31;

}  // namespace

TESSERA_KERNEL setUpPlain(const Round round, const Span slots, const uint32_t dropsUnseen) {
    const uint32_t slot = slots.begin / kWarpSize * kWarpSize + threadInGrid();
    Bounds bounds = kNowhere;
    bool isHard = false;
    if (slot >= slots.begin && slot < slots.end) {
        const SlotContents contents(round, slot);
        if (contents.exists && contents.draw.drawsPixels) {
            PlainSink sink = {{round, contents}, slot, dropsUnseen != 0};
            uint32_t unusedStipple = 0;
            Setup setup(sink.inputs(), sink, unusedStipple);
            isHard = contents.draw.kind != PrimitiveKind::Polygon ||
                     !setup.addIfPlain(contents.primitive, contents.primitive.id);
            if (isHard) round.hardSlots[atomicAdd(round.progress->listedSlots, 1u)] = slot;
            bounds = sink.bounds;
        }
        if (bounds.empty()) storeWhole(round.shapes[slot / kWarpSize].heads[lane()], ShapeHead::of(kNowhere, 0, 0, 0));
    }
    if (round.footprints != nullptr) {
        const uint32_t footprint = overLanes(isHard ? ~0u : Footprint::of(bounds), std::bit_or());
        if (lane() == 0 && slot < slots.end) round.footprints[slot / kWarpSize] = footprint;
    }
    // Neighbours in a mesh mostly share their cells.
    const Cells cells(round.bins, bounds);
    const uint32_t size = cells.width << 16 | cells.height;
    const uint32_t firstBefore = fromLane(cells.first, lane() - 1), sizeBefore = fromLane(size, lane() - 1);
    if (lane() == 0 || firstBefore != cells.first || sizeBefore != size) cells.enter(round.bins, slot);
}

// With `measures`, it goes through all slots and only leaves their tallies.
TESSERA_KERNEL setUpHard(const Round round, const Span slots, Clipper* clippers, const uint32_t clipperCount,
                         const uint32_t measures) {
    const uint32_t count = measures != 0 ? slots.end : round.progress->listedSlots;
    // Their paths differ, so a few are spread over the warps.
    const uint32_t first = lane() * kHardWarps + threadInGrid() / kWarpSize;
    for (uint32_t item = first < clipperCount ? first : count; item < count; item += clipperCount) {
        const uint32_t slot = measures != 0 ? item : round.hardSlots[item];
        const SlotContents contents(round, slot);
        const DrawRecord& draw = contents.draw;
        if (measures != 0) round.tallies[slot] = 0;
        if (measures != 0 && !(contents.exists && draw.stippled)) continue;

        uint32_t stipple = draw.stippled ? round.tallies[slot] : 0;
        ChainSink sink = {{round, contents}, slot, slots.end, clippers[first], measures != 0};
        Setup setup(sink.inputs(), sink, stipple);
        const NumberedPrimitive& primitive = contents.primitive;
        switch (draw.kind) {
        case PrimitiveKind::Point: setup.addPoint(primitive, primitive.id); break;
        case PrimitiveKind::Line: setup.addLine(primitive, primitive.id); break;
        case PrimitiveKind::Polygon: setup.addOutline(primitive, primitive.id); break;
        }
        if (measures != 0)
            round.tallies[slot] =
                stipple | stipplePeriod(draw.raster->state) << kPeriodShift | (primitive.begins ? kStartsOver : 0);
    }
    if (measures != 0) return;
    // The last warp to get here speaks for all.
    fenceOnGpu();
    syncLanes();
    if (lane() == 0 && atomicAdd(round.progress->finishedWarps, 1u) == kHardWarps - 1) {
        fenceOnGpu();
        const uint32_t flags = verdict::kGiven | (count > clipperCount ? verdict::kLackedClippers : 0);
        tellHost(round.verdict, atomicAdd(round.progress->unfinished, 0u) | flags);
    }
}

// One warp turns the tallies into where the stipple stands at each primitive. `carried` lasts from round to round.
TESSERA_KERNEL placeStipple(const Round round, uint32_t* carried) {
    uint32_t position = *carried;
    for (uint32_t slot = lane(); slot - lane() < round.slots; slot += kWarpSize) {
        const uint32_t tally = slot < round.slots ? round.tallies[slot] : 0;
#pragma nounroll
        for (uint32_t i = 0; i < kWarpSize; ++i) {
            const uint32_t each = fromLane(tally, i), period = (each & ~kStartsOver) >> kPeriodShift;
            if ((each & kStartsOver) != 0) position = 0;
            if (i == lane()) round.tallies[slot] = position;
            position += each & 0xffff;
            if (position >= period) position -= period;
        }
    }
    if (lane() == 0) *carried = position;
}

}  // namespace tessera::cuda
