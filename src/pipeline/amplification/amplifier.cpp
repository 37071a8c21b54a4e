#include "pipeline/amplification/amplifier.h"

#include <bit>
#include <cstring>

#include "pipeline/amplification/stream_shaders.h"
#include "pipeline/commands/statistics.h"
#include "pipeline/geometry/assembly.h"
#include "support/float_mode.h"

namespace tessera::pipeline {
namespace {

constexpr size_t kMostControlPointBytes = size_t{1} << 30, kBytesOfSlice = 8 << 20;
constexpr uint32_t kMostPatchesOfSlice = 32768;
constexpr size_t kMostKeptShaders = 256, kMostSpareBuffers = 8;

constexpr unsigned kVertex = indexOf(Stage::Vertex), kGeometry = indexOf(Stage::Geometry);

Digest identityOf(const Shader* shader) { return shader != nullptr ? shader->identity() : Digest{}; }

ConstantBlock wholeOf(Buffer& buffer) { return {.range = {&buffer, 0, buffer.size()}}; }

}  // namespace

template <class Make, class... Values>
Shader* Amplifier::derived(const Make& make, const Values&... values) {
    static constinit char tag = 0;  // each type of `make` has its own
    Digester key;
    (key.add(reinterpret_cast<uintptr_t>(&tag)), ..., key.add(values));
    std::shared_ptr<Shader>& shader = shaders_[key.finish()];
    if (shader == nullptr) shader = std::make_shared<Shader>(make());
    return shader.get();
}

bool Amplifier::isNeededFor(const Shader& geometry, const CaptureState& capture) {
    const ShaderUsage& usage = geometry.usage();
    const auto isFurther = [](const CapturedComponent& each) { return each.stream != 0; };
    return geometry.source().layout.invocations > 1 || usage.streams > 1 || usage.reads(SystemValue::InvocationId) ||
           (capture.vertices != nullptr && std::ranges::any_of(capture.components, isFurther));
}

void Amplifier::draw(const DrawState& state, const DrawCall& call) {
    const StandardFloatModeScope floatMode;
    if (shaders_.size() > kMostKeptShaders) shaders_.clear();
    own_ = state;
    call.topology == Topology::Patches ? drawPatches(state, call) : drawStreams(state, call, false);
}

// ---- Tessellation

void Amplifier::drawPatches(const DrawState& state, const DrawCall& call) {
    const Shader *control = state.shaders[indexOf(Stage::TessControl)],
                 *evaluation = state.shaders[indexOf(Stage::TessEvaluation)];
    const PatchState& patches = state.patches;
    const uint32_t perInstance = call.count / patches.vertices;
    if (perInstance == 0 || (control == nullptr && evaluation == nullptr)) return;

    const std::shared_ptr<Buffer> controlPoints =
        shadeControlPoints(state, call, control != nullptr ? *control : *evaluation);
    constants_ = {patches.vertices, perInstance, 0, 0, {patches.outerLevels, patches.innerLevels}};
    own_.constants[kControlPointBlock] = wholeOf(*controlPoints);
    own_.constants[kPatchConstantBlock] = {std::as_bytes(std::span(&constants_, 1))};

    const auto layout = control != nullptr ? std::make_unique<PatchLayout>(*control) : nullptr;
    const auto perSlice =
        static_cast<uint32_t>(std::min<size_t>(kMostPatchesOfSlice, kBytesOfSlice / (layout ? layout->stride() : 1)));
    for (const uint32_t total = perInstance * call.instances; constants_.first < total;
         constants_.first += constants_.count) {
        constants_.count = std::min(total - constants_.first, perSlice);
        std::shared_ptr<Buffer> outputs;
        if (layout)
            outputs = device_.createBuffer(size_t{constants_.count + layout->patchesPerGroup()} * layout->stride());
        const std::vector<TessLevels> levels =
            layout ? runControlShader(*control, *outputs) : std::vector(constants_.count, constants_.levels);
        if (evaluation != nullptr) evaluate(state, levels);
    }
}

std::shared_ptr<Buffer> Amplifier::shadeControlPoints(const DrawState& state, DrawCall call, const Shader& reader) {
    call.topology = Topology::Points;
    call.count -= call.count % state.patches.vertices;
    call.restarts = false;
    const VertexLayout layout = controlPointLayout(reader);
    const uint64_t vertices = uint64_t{call.count} * call.instances;
    if (vertices > kMostControlPointBytes / std::max(layout.stride(), 16u)) throw std::bad_alloc();
    std::shared_ptr<Buffer> buffer = device_.createBuffer(std::max<size_t>(vertices * layout.stride(), 16));
    if (layout.stride() == 0 && !state.shaders[kVertex]->usage().writesMemory()) return buffer;

    captured_.clear();
    for (uint16_t component = 0; component < varying::kCount; ++component)
        if (layout.has(component)) captured_.push_back({component, 0, layout.offsetOf(component)});
    const std::shared_ptr<Counter> written = captured_.empty() ? nullptr : device_.createCounter();
    own_.shaders = {state.shaders[kVertex]};
    own_.framebuffer = {};
    own_.raster = {.discard = true};
    own_.queries = {};
    own_.capture = {captured_, {wholeOf(*buffer).range}, {layout.stride()}, written.get()};
    submit(call);
    return buffer;
}

std::vector<TessLevels> Amplifier::runControlShader(const Shader& control, Buffer& patches) {
    const PatchLayout layout(control);
    own_.shaders = {};
    own_.shaders[indexOf(Stage::Compute)] = derived([&] { return controlAsCompute(control); }, control.identity());
    own_.framebuffer = {};
    own_.capture = {};
    own_.queries = {};
    own_.constants[kPatchBlock] = wholeOf(patches);
    queue_.dispatch(own_, {}, {(constants_.count + layout.patchesPerGroup() - 1) / layout.patchesPerGroup(), 1, 1});

    const std::byte* written = queue_.access(patches, 0, patches.size(), Access::Read);
    std::vector<TessLevels> levels(constants_.count);
    for (size_t patch = 0; patch < levels.size(); ++patch)
        std::memcpy(&levels[patch], written + patch * layout.stride(), sizeof(TessLevels));
    return levels;
}

void Amplifier::evaluate(const DrawState& state, std::span<const TessLevels> levels) {
    const TessMode mode = state.shaders[indexOf(Stage::TessEvaluation)]->source().layout.tessellation;
    for (uint32_t first = 0; first < levels.size();) {
        domain_.gather(mode, levels, first);
        if (domain_.indexCount() != 0) drawDomain(state, domain_);
        if (Statistics* statistics = state.queries.statistics) {
            statistics->totals[Statistics::kEvaluations] += domain_.vertexCount();
            statistics->addAssembled(state, domain_.indexCount() / cornerCount(mode.topology()));
        }
        first += domain_.patchCount();
    }
}

void Amplifier::drawDomain(const DrawState& state, const DomainBatch& batch) {
    const size_t indexOffset = batch.vertexCount() * sizeof(DomainVertex),
                 bytes = indexOffset + batch.indexCount() * sizeof(uint32_t);
    Buffer& buffer = spareBuffer(bytes);
    std::byte* const memory = queue_.access(buffer, 0, bytes, Access::InPlace);
    batch.write(reinterpret_cast<DomainVertex*>(memory), reinterpret_cast<uint32_t*>(memory + indexOffset));

    const Shader *control = state.shaders[indexOf(Stage::TessControl)],
                 &evaluation = *state.shaders[indexOf(Stage::TessEvaluation)];
    own_.shaders = vertexAndFragment(
        derived([&] { return evaluationAsVertex(evaluation, control); }, evaluation.identity(), identityOf(control)),
        state.shaders[indexOf(Stage::Fragment)]);
    own_.attributes[0] = {
        {AttributeType::Uint32, 3, AttributeConversion::KeepInteger}, &buffer, 0, sizeof(DomainVertex)};
    own_.framebuffer = state.framebuffer;
    own_.raster = state.raster;
    own_.raster.edgeFlagAttribute = -1;
    drawStreams(state,
                {.topology = evaluation.source().layout.tessellation.topology(),
                 .count = static_cast<uint32_t>(batch.indexCount()),
                 .indices = &buffer,
                 .indexOffset = indexOffset,
                 .indexBytes = sizeof(uint32_t)},
                true);
}

Buffer& Amplifier::spareBuffer(size_t bytes) {
    for (const std::shared_ptr<Buffer>& buffer : spareBuffers_)
        if (buffer->size() >= bytes && !buffer->memory()->isInUse()) return *buffer;
    if (spareBuffers_.size() == kMostSpareBuffers) spareBuffers_.erase(spareBuffers_.begin());
    return *spareBuffers_.emplace_back(device_.createBuffer(std::bit_ceil(bytes)));
}

// ---- Streams

// The first stream goes last, so that the others see memory as it was before the draw.
void Amplifier::drawStreams(const DrawState& state, const DrawCall& call, bool followsTessellation) {
    Shader *const vertex = own_.shaders[kVertex], *const geometry = state.shaders[kGeometry];
    const auto silenced = [&](Shader* shader) {
        return shader->usage().writesMemory() ? derived([&] { return withoutWrites(*shader); }, shader->identity())
                                              : shader;
    };
    const unsigned streams = geometry != nullptr ? geometry->usage().streams : 0;
    for (unsigned stream = std::max<unsigned>(std::bit_width(streams), 1); stream-- > 0;) {
        selectStream(state, stream);
        const bool isSeen = own_.capture.vertices != nullptr || own_.queries.primitivesGenerated != nullptr;
        if (stream != 0 && !isSeen) continue;
        own_.shaders[kVertex] = stream == 0 ? vertex : silenced(vertex);
        if (geometry != nullptr) {
            Shader* const ofStream = derived([&] { return geometryOfStream(*geometry, stream, followsTessellation); },
                                             geometry->identity(), stream, followsTessellation);
            own_.shaders[kGeometry] = stream == 0 ? ofStream : silenced(ofStream);
        }
        own_.raster.discard = state.raster.discard || stream != 0;
        submit(call);
    }
}

void Amplifier::selectStream(const DrawState& state, unsigned stream) {
    own_.capture = state.capture;
    own_.queries = state.queries;
    if (stream != 0) {
        const StreamCounters& counters = state.furtherStreams[stream - 1];
        own_.capture.vertices = state.capture.vertices != nullptr ? counters.vertices : nullptr;
        own_.queries = {nullptr, counters.primitivesGenerated, counters.primitivesCaptured};
    }
    if (own_.capture.vertices == nullptr) return;

    std::array<uint8_t, kMaxCaptureBuffers> streamOfBuffer = {};
    captured_.clear();
    for (const CapturedComponent& each : state.capture.components) {
        streamOfBuffer[each.buffer] = each.stream;
        if (each.stream == stream) captured_.push_back({each.component, each.buffer, each.offset});
    }
    own_.capture.components = captured_;
    for (unsigned buffer = 0; buffer < kMaxCaptureBuffers; ++buffer)
        if (streamOfBuffer[buffer] != stream) own_.capture.strides[buffer] = 0;
    if (own_.capture.strides == decltype(own_.capture.strides){}) own_.capture = {};
}

}  // namespace tessera::pipeline
