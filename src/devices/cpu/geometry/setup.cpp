#include "devices/cpu/geometry/setup.h"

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

    ChunkSink(const Draw& draw, uint32_t drawIndex, Chunk& chunk)
        : chunk_(chunk),
          drawIndex_(drawIndex),
          shades_(draw.program->linkage().shades),
          smooth_(draw.program->modes().fragment.smooth) {}

    [[gnu::always_inline]] Record record(const SourcePrimitive& source, int32_t x, int32_t y, const Planes& planes,
                                         const Planes& smoothing) {
        PrimitiveFacts facts = PrimitiveFacts::of(planes, x, y, source.flags, drawIndex_);
        if (!shades_) return facts;

        std::byte* memory = chunk_.arena().allocate(sizeof(PrimitiveRecord) + (smooth_ ? sizeof(Planes) : 0));
        prefetchAfter(memory);
        facts.record = new (memory) PrimitiveRecord{planes, x, y, source.flags, source.id, source.vertices};
        if (smooth_) new (memory + sizeof(PrimitiveRecord)) Planes(smoothing);
        return facts;
    }

    [[gnu::always_inline]] void emit(const pipeline::Shape& shape, const Record& facts, uint32_t layer) {
        chunk_.add({shape, facts}, layer);
    }

    Clipper& clipper() { return clipper_; }
    std::byte* allocateVertices(size_t bytes) { return shades_ ? chunk_.arena().allocate(bytes) : nullptr; }

private:
    Chunk& chunk_;
    uint32_t drawIndex_;
    bool shades_, smooth_;
    Clipper clipper_;
};

void setUpInView(const Draw& draw, const RasterSetup& view, const AssembledPrimitives& batch, ChunkSink& sink,
                 uint32_t& stippleCount) {
    const DrawModes& modes = draw.program->modes();
    Setup setup({view, draw.program->linkage().layout, batch.vertices, draw.topology, modes.tests.coveredSamples(),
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

}  // namespace

void setUp(const Draw& draw, uint32_t drawIndex, const AssembledPrimitives& batch, Chunk& chunk,
           uint32_t& stippleCount) {
    ChunkSink sink(draw, drawIndex, chunk);
    if (draw.views == 1) return setUpInView(draw, *draw.raster, batch, sink, stippleCount);
    const VertexLayout& layout = draw.program->linkage().layout;
    for (size_t i = 0; i < batch.primitives.size(); ++i) {
        const std::byte* provoking = batch.vertices.data + size_t{batch.primitives[i].provoking} * layout.stride();
        setUpInView(draw, chooseView(draw.raster, layout, provoking),
                    {batch.kind, batch.primitives.subspan(i, 1), batch.ids + i, batch.vertices}, sink, stippleCount);
    }
}

}  // namespace tessera::cpu
