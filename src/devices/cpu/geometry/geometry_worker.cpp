#include "devices/cpu/geometry/geometry_worker.h"

#include "devices/cpu/geometry/small_triangles.h"
#include "support/tasks/scratch.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;

// Batches arrive in their order when a draw captures.
void capture(const Draw& draw, unsigned corners, std::span<const Primitive> primitives, const std::byte* vertices) {
    const CaptureSetup& setup = *draw.capture;
    const VertexLayout& layout = draw.program->linkage().layout;
    const uint64_t next = Counter::of(setup.vertices)->value();
    const size_t count = std::min<uint64_t>(primitives.size(), setup.output.primitivesThatFit(next, corners));
    for (uint32_t first = 0; first < setup.output.componentCount;) {
        const CaptureOutput::Run run = setup.output.runAt(first, layout);
        const size_t stride = layout.stride();
        uint64_t number = next;
        for (const Primitive& primitive : primitives.first(count)) {
            for (unsigned corner = 0; corner < corners; ++corner)
                run.write(number++, vertices + primitive.corners[corner] * stride);
        }
        first += run.count;
    }
    Counter::of(setup.vertices)->add(count * corners);
    if (draw.counters->primitivesCaptured != nullptr) Counter::of(draw.counters->primitivesCaptured)->add(count);
}

ShadedVertices resultsOf(const VertexJob& job) { return {job.vertices, job.headers, job.outcodes}; }

}  // namespace

void GeometryWorker::process(const Batch& batch, Chunk& chunk) {
    const Draw& draw = *batch.draw;
    if (draw.mesh != nullptr)
        return binClusters(draw, batch.drawIndex, batch.clusters, threadScratch<ClusterWorker>(), chunk);
    const PrimitiveRange& range = batch.range;
    const bool amplified = draw.geometryShader() != nullptr;
    scratch_.reset();
    cache_.gather(draw, batch.start, verticesOf(range));
    const PrimitiveKind kind = kindOf(range.topology);
    const bool keepsVertices = !amplified && draw.program->linkage().shades;
    constexpr uint32_t kWorthAVector = 4;
    const bool small = range.count >= kWorthAVector && hasPlainTriangles(draw);
    Arena& forTriangles = small ? chunk.arena() : scratch_;
    // A draw that is only captured or counted needs no window coordinates.
    const KernelKind kernel = amplified || draw.program->drawsPixels() ? KernelKind::Vertex : KernelKind::Varyings;
    const VertexJob shaded =
        shade(kernel, batch, cache_.numbers(), keepsVertices ? chunk.arena() : scratch_, forTriangles);

    auto* const primitives = forTriangles.allocateArray<Primitive>(range.count);
    assemble(range, cache_.slots(), draw.raster->state.firstVertexProvokes, amplified, primitives);
    auto* const ids = forTriangles.allocateArray<uint32_t>(range.count);
    numberPrimitives(range, batch.firstId, ids);
    const AssembledPrimitives assembled = {kind, {primitives, range.count}, ids, resultsOf(shaded)};
    if (amplified)
        runGeometryShader(batch, assembled, chunk);
    else
        deliver(batch, assembled, small ? shaded.windowVertices : nullptr, chunk);
}

VertexJob GeometryWorker::shade(KernelKind kind, const Batch& batch, std::vector<uint32_t>& numbers, Arena& arena,
                                Arena& windowArena, const std::byte* emitted) {
    const Draw& draw = *batch.draw;
    const Linkage& linkage = draw.program->linkage();
    const bool feedsGeometryShader = kind == KernelKind::Vertex && draw.geometryShader() != nullptr;
    const size_t stride = (feedsGeometryShader ? linkage.geometryInput : linkage.layout).stride();
    const size_t count = numbers.size(), padded = inWholeVectors(count);
    numbers.resize(padded, numbers.back());
    auto* const windowVertices = windowArena.allocateArray<WindowVertex>(padded);
    const VertexJob job = {numbers.data(),
                           arena.allocate(padded * stride),
                           scratch_.allocateArray<VertexHeader>(padded),
                           windowVertices,
                           scratch_.allocateArray<uint32_t>(padded),
                           static_cast<uint32_t>(count),
                           batch.instance,
                           draw.baseInstance,
                           emitted};
    draw.run(kind, &job);
    arena.giveBack(job.vertices + padded * stride, (padded - count) * stride);
    return job;
}

void GeometryWorker::runGeometryShader(const Batch& batch, const AssembledPrimitives& inputs, Chunk& chunk) {
    const Draw& draw = *batch.draw;
    const Linkage& linkage = draw.program->linkage();
    const ShaderSource& shader = draw.geometryShader()->source();
    const unsigned lanes = codegen::hostTarget().lanes(), corners = cornerCount(batch.range.topology);
    const unsigned lanesAtOnce =
        UINT16_MAX / std::max<unsigned>(shader.layout.maxOutputVertices, 1);  // slots have 16 bits
    GeometryJob job = {inputs.vertices.data, scratch_.allocate(size_t{lanes} * shader.layout.maxOutputVertices *
                                                               linkage.geometryOutput.stride())};
    for (size_t first = 0; first < inputs.primitives.size(); first += lanes) {
        for (unsigned lane = 0; lane < lanes; ++lane) {
            const size_t primitive = std::min(first + lane, inputs.primitives.size() - 1);
            job.primitiveIds[lane] = inputs.ids[primitive];
            for (unsigned corner = 0; corner < corners; ++corner)
                job.inputOffsets[corner][lane] =
                    inputs.primitives[primitive].corners[corner] * linkage.geometryInput.stride();
        }
        job.count = static_cast<uint32_t>(std::min<size_t>(lanes, inputs.primitives.size() - first));
        draw.run(KernelKind::Geometry, &job);
        for (unsigned lane = 0; lane < job.count; lane += lanesAtOnce) {
            assembleEmitted(batch, job, lane, std::min(lane + lanesAtOnce, job.count));
            if (emittedPrimitives_.empty()) continue;
            const VertexJob projected =
                shade(KernelKind::Projection, batch, emittedNumbers_, chunk.arena(), scratch_, job.emitted);
            deliver(
                batch,
                {kindOf(shader.layout.outputTopology), emittedPrimitives_, emittedIds_.data(), resultsOf(projected)},
                nullptr, chunk);
        }
    }
}

void GeometryWorker::assembleEmitted(const Batch& batch, const GeometryJob& job, unsigned firstLane, unsigned endLane) {
    const Draw& draw = *batch.draw;
    const ShaderSource& shader = draw.geometryShader()->source();
    const VertexLayout& layout = draw.program->linkage().geometryOutput;
    emittedPrimitives_.clear();
    emittedNumbers_.clear();
    emittedIds_.clear();
    const auto endStrip = [&] {
        const auto length = static_cast<uint32_t>(stripSlots_.size());
        const PrimitiveRange strip = {shader.layout.outputTopology, length, 0,
                                      primitiveCount(shader.layout.outputTopology, length)};
        const size_t before = emittedPrimitives_.size();
        emittedPrimitives_.resize(before + strip.count);
        if (strip.count != 0)
            assemble(strip, stripSlots_, draw.raster->state.firstVertexProvokes, false, &emittedPrimitives_[before]);
        stripSlots_.clear();
    };
    for (unsigned lane = firstLane; lane < endLane; ++lane) {
        for (uint32_t i = 0; i < job.emittedCounts[lane]; ++i) {
            const uint32_t number = lane * shader.layout.maxOutputVertices + i;
            if (componentOf(layout, job.emitted + size_t{number} * layout.stride(), kBeginsStrip, 0) != 0) endStrip();
            stripSlots_.push_back(static_cast<uint16_t>(emittedNumbers_.size()));
            emittedNumbers_.push_back(number);
        }
        endStrip();
        emittedIds_.resize(emittedPrimitives_.size(), job.primitiveIds[lane]);
    }
}

void GeometryWorker::deliver(const Batch& batch, const AssembledPrimitives& assembled, const WindowVertex* ifSmall,
                             Chunk& chunk) {
    const Draw& draw = *batch.draw;
    if (draw.counters->primitivesGenerated != nullptr)
        Counter::of(draw.counters->primitivesGenerated)->add(assembled.primitives.size());
    if (draw.capture != nullptr)
        capture(draw, static_cast<unsigned>(assembled.kind) + 1, assembled.primitives, assembled.vertices.data);
    if (ifSmall != nullptr)
        binSmallTriangles(draw, batch.drawIndex, assembled, ifSmall, chunk, scratch_);
    else if (draw.program->drawsPixels())
        setUp(draw, batch.drawIndex, assembled, chunk, stippleCount_);
}

}  // namespace tessera::cpu
