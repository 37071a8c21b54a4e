// The host knows most counts from the call. What a geometry shader emits and what is captured, it reads from the
// device's counters before and after the draw. Fragment shaders count themselves.
#include "pipeline/commands/statistics.h"

#include "ir/optimize.h"
#include "ir/shader_ops.h"
#include "pipeline/commands/indices.h"
#include "pipeline/geometry/assembly.h"

namespace tessera::pipeline {
namespace {

constexpr size_t kMostCountingShaders = 256;

ShaderSource countingItself(const Shader& fragment) {
    ir::Builder builder(fragment.source().code.name);
    const ir::Int before = ir::modifyBuffer(kStatisticsBlock, ir::AtomicOp::Add, 0, 1);
    when(before == ~0u, [] { ir::modifyBuffer(kStatisticsBlock, ir::AtomicOp::Add, 4, 1); });
    builder.inlineFunction(fragment.source().code, [&](const ir::Instruction& each) { return builder.emit(each); });
    return {Stage::Fragment, optimize(builder.finish()), fragment.source().layout};
}

uint32_t primitivesOfStrip(const DrawState& state, Topology topology, uint32_t length) {
    if (topology == Topology::Patches) return length / state.patches.vertices;
    const uint32_t assembled = primitiveCount(topology, length);
    return assembled != 0 ? primitiveId(topology, assembled - 1) + 1 : 0;
}

bool capturesStream(const CaptureState& capture, unsigned stream) {
    const auto isOfStream = [&](const CapturedComponent& each) { return each.stream == stream; };
    return capture.vertices != nullptr && std::ranges::any_of(capture.components, isOfStream);
}

}  // namespace

void Statistics::addAssembled(const DrawState& state, uint64_t primitives) {
    if (const Shader* geometry = state.shaders[indexOf(Stage::Geometry)])
        totals[kGeometryInvocations] += primitives * geometry->source().layout.invocations;
    else if (!state.raster.discard)
        totals[kClipperPrimitives] += primitives;
}

void StatisticsGatherer::draw(const DrawState& state, const DrawCall& call) {
    Statistics& statistics = *state.queries.statistics;
    own_ = state;
    countSubmitted(call);
    if (statistics.fragments != nullptr) countFragments(*statistics.fragments);

    const Shader* geometry = state.shaders[indexOf(Stage::Geometry)];
    const auto reachesClipper = [&](unsigned stream) { return stream == 0 && !state.raster.discard; };
    const auto isWatched = [&](unsigned stream) {
        if (statistics.wanted[Statistics::kUncaptured + stream] && capturesStream(state.capture, stream)) return true;
        return geometry != nullptr && (geometry->usage().streams >> stream & 1) != 0 &&
               (statistics.wanted[Statistics::kGeometryPrimitives] ||
                (statistics.wanted[Statistics::kClipperPrimitives] && reachesClipper(stream)));
    };
    std::array<StreamCounts, kMaxVertexStreams> before;
    for (unsigned stream = 0; stream < kMaxVertexStreams; ++stream)
        if (isWatched(stream)) before[stream] = readStream(stream);
    (queue_.*submit_)(own_, {}, call);
    for (unsigned stream = 0; stream < kMaxVertexStreams; ++stream) {
        if (!isWatched(stream)) continue;
        const StreamCounts after = readStream(stream);
        const uint64_t generated = after.generated - before[stream].generated;
        if (capturesStream(state.capture, stream))
            statistics.totals[Statistics::kUncaptured + stream] +=
                generated - (after.captured - before[stream].captured);
        if (geometry == nullptr) continue;
        statistics.totals[Statistics::kGeometryPrimitives] += generated;
        if (reachesClipper(stream)) statistics.totals[Statistics::kClipperPrimitives] += generated;
    }
}

void StatisticsGatherer::countSubmitted(const DrawCall& call) {
    Indices indices;
    if (call.restarts && call.indices != nullptr) {
        const auto [offset, bytes] = call.indices->intersect(call.indexOffset, size_t{call.count} * call.indexBytes);
        indices = {queue_.access(*call.indices, offset, bytes, Access::Read),
                   static_cast<uint32_t>(bytes / call.indexBytes), call.indexBytes};
    }
    uint64_t vertices = 0, primitives = 0;
    for (uint64_t next = 0; next < call.count;) {
        const auto begin = static_cast<uint32_t>(next);
        const uint32_t end =
            indices.bytes != 0 ? findRestart(indices, call.restartIndex, begin, call.count) : call.count;
        vertices += end - begin;
        primitives += primitivesOfStrip(own_, call.topology, end - begin);
        next = uint64_t{end} + 1;
    }
    primitives *= call.instances;

    Statistics& statistics = *own_.queries.statistics;
    statistics.totals[Statistics::kVertices] += vertices * call.instances;
    statistics.totals[Statistics::kPrimitives] += primitives;
    if (call.topology != Topology::Patches)
        statistics.addAssembled(own_, primitives);
    else if (own_.shaders[indexOf(Stage::TessControl)] != nullptr)
        statistics.totals[Statistics::kControlPatches] += primitives;
}

void StatisticsGatherer::countFragments(Buffer& total) {
    Shader*& fragment = own_.shaders[indexOf(Stage::Fragment)];
    if (fragment == nullptr || own_.raster.discard) return;
    if (countingShaders_.size() > kMostCountingShaders) countingShaders_.clear();
    std::shared_ptr<Shader>& counting = countingShaders_[fragment->identity()];
    if (counting == nullptr) counting = std::make_shared<Shader>(countingItself(*fragment));
    fragment = counting.get();
    own_.constants[kStatisticsBlock] = {.range = {&total, 0, total.size()}};
}

StatisticsGatherer::StreamCounts StatisticsGatherer::readStream(unsigned stream) {
    const auto read = [&](Counter*& counter, std::shared_ptr<Counter>& spare) {
        if (counter == nullptr && spare == nullptr) spare = device_.createCounter();
        if (counter == nullptr) counter = spare.get();
        return queue_.read(*counter);
    };
    const auto readBoth = [&](auto& counters) {
        return StreamCounts{read(counters.primitivesGenerated, spareCounters_[stream][0]),
                            read(counters.primitivesCaptured, spareCounters_[stream][1])};
    };
    return stream == 0 ? readBoth(own_.queries) : readBoth(own_.furtherStreams[stream - 1]);
}

}  // namespace tessera::pipeline
