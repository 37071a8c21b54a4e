#include "cpu/geometry/setup.h"

#include "pipeline/geometry/setup_lines.h"
#include "pipeline/geometry/setup_points.h"
#include "pipeline/geometry/setup_polygons.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;

class ChunkSink {
public:
    using Slot = uint16_t;
    using Record = PrimitiveFacts;

    ChunkSink(const Draw& draw, uint32_t drawIndex, const std::byte* vertices, Chunk& chunk)
        : chunk_(chunk),
          vertices_(vertices),
          stride_(draw.program->linkage().layout.stride()),
          drawIndex_(drawIndex),
          shades_(draw.program->linkage().shades),
          smooth_(draw.program->modes().fragment.smooth) {}

    [[gnu::always_inline]] Record record(const SourcePrimitive& source, int32_t x, int32_t y, const Planes& planes,
                                         const Planes& smoothing) {
        PrimitiveFacts facts = {planes.perX[kDepth],
                                planes.perY[kDepth],
                                planes.origin[kDepth],
                                static_cast<int16_t>(x),
                                static_cast<int16_t>(y),
                                static_cast<uint16_t>(source.flags),
                                0,
                                drawIndex_,
                                nullptr};
        if (!shades_) return facts;

        std::byte* memory = chunk_.arena().allocate(sizeof(PrimitiveRecord) + (smooth_ ? sizeof(Planes) : 0));
        prefetchAfter(memory);
        const auto vertex = [&](unsigned corner) { return vertices_ + source.slots[corner] * stride_; };
        facts.record = new (memory)
            PrimitiveRecord{planes, x, y, source.flags, source.id, {vertex(0), vertex(1), vertex(2), vertex(3)}};
        if (smooth_) new (memory + sizeof(PrimitiveRecord)) Planes(smoothing);
        return facts;
    }

    [[gnu::always_inline]] void emit(const pipeline::Shape& shape, const Record& facts, uint32_t layer) {
        chunk_.add({shape, facts}, layer);
    }

    Clipper& clipper() { return clipper_; }

private:
    Chunk& chunk_;
    const std::byte* vertices_;
    size_t stride_;
    uint32_t drawIndex_;
    bool shades_, smooth_;
    Clipper clipper_;
};

}  // namespace

void setUp(const Draw& draw, uint32_t drawIndex, const AssembledPrimitives& batch, Chunk& chunk,
           uint32_t& stippleCount) {
    const DrawModes& modes = draw.program->modes();
    ChunkSink sink(draw, drawIndex, batch.vertices.data, chunk);
    Setup setup({*draw.raster, draw.program->linkage().layout, batch.vertices, draw.topology, modes.tests.perSample,
                 modes.fragment.smooth},
                sink, stippleCount);
    const uint32_t* id = batch.ids;
    switch (batch.kind) {
    case PrimitiveKind::Point:
        for (const Primitive& point : batch.primitives) setup.addPoint(point, *id++);
        return;
    case PrimitiveKind::Line:
        for (const Primitive& line : batch.primitives) setup.addLine(line, *id++);
        return;
    case PrimitiveKind::Polygon:
        for (const Primitive& triangle : batch.primitives) {
            if (!setup.addIfPlain(triangle, *id)) setup.addOutline(triangle, *id);
            ++id;
        }
    }
}

}  // namespace tessera::cpu
