// Each round that the planner makes becomes one upload of records, and then launches on the one stream:
//
//     vertices -> geometry shaders -> capture -> [ setup and binning -> pixels ]
//
// The part in brackets is an attempt. Setup draws on pools of fixed size, and the host cannot know beforehand whether
// they suffice. So it does not wait: it leaves a check with the engine, which runs before anything else joins the
// stream and, rarely, makes further attempts for the slots that were left. All else runs exactly once.
#include "devices/cuda/renderer.h"

#include "devices/cuda/kernel_text.h"
#include "support/settings.h"

namespace tessera::cuda {
namespace {

using namespace pipeline;

// More than any one primitive needs: a stippled outline around the whole guard band.
constexpr uint32_t kPooledShapes = 1 << 17;
constexpr uint32_t kBinWords = 16 << 20;
constexpr size_t kProgressBytes = 256;

// TESSERA_DEBUG=spill makes small scenes take the ways of huge ones.
uint32_t pooledShapes() { return debugging(DebugFlag::Spill) ? 512 : kPooledShapes; }

// The smaller is still more than the largest outline needs.
uint32_t clippedVertexBytes() { return debugging(DebugFlag::Spill) ? 32 << 10 : 4 << 20; }

uint32_t mostSlots(uint32_t cells) {
    if (debugging(DebugFlag::Spill)) return Bins::kSlotsPerWord;
    return std::min(kBinWords / cells, Bins::kMostSlots / Bins::kSlotsPerWord) * Bins::kSlotsPerWord;
}

DrawRecord describe(const Draw& draw, const Pass& pass) {
    const Program& program = *draw.program;
    const Shader* geometry = draw.geometryShader();
    return {draw.bindings,
            pass.onDevice(draw.raster),
            draw.layout,
            Counter::addressOf(draw.counters->samplesPassed),
            Counter::addressOf(draw.counters->primitivesGenerated),
            draw.indices,
            draw.firstVertex,
            draw.baseInstance,
            static_cast<uint16_t>(program.linkage().geometryInput.stride()),
            static_cast<uint16_t>(geometry != nullptr ? geometry->source().maxOutputVertices : 0),
            geometry != nullptr ? geometry->source().outputTopology : draw.topology,
            draw.kind,
            program.drawsPixels(),
            program.linkage().shades,
            program.modes().tests.perSample,
            program.modes().fragment.smooth,
            isStippled(draw)};
}

Target describe(const Attachment& attachment) {
    if (attachment.image == nullptr) return {};
    const ImageMemory& memory = attachment.image->memory();
    return {memory.pairStride, inQuadwords(memory.sampleStride), inQuadwords(memory.layerStride),
            inQuadwords(memory.planeStride), memory.base + size_t{attachment.layer} * memory.layerStride};
}

}  // namespace

Renderer::Renderer(Engine& engine)
    : engine_(engine),
      multiDraw_(kernel_text::kMultiDraw),
      setup_(kernel_text::kSetup),
      capture_(kernel_text::kCapture),
      records_(engine, Pass::kCapacity),
      clippers_(engine, kClippers * sizeof(Clipper)),
      lasting_(engine, sizeof(Lasting), true),
      ranOut_(sizeof(uint32_t)) {
    round_.ranOut = new (ranOut_.data()) uint32_t{0};
}

void Renderer::render(Pass& pass) {
    const std::vector<Draw>& draws = pass.draws();
    clock_ = pass.clock();
    aim(pass);
    const CaptureJob* capture = describeCapture(pass);
    auto* records = pass.allocateArray<DrawRecord>(draws.size());
    for (size_t i = 0; i < draws.size(); ++i) new (&records[i]) DrawRecord(describe(draws[i], pass));
    auto* batches = pass.allocateArray<Batch>(RoundPlan::kMostBatches);
    pass.allocateArray<MultiDraw>(RoundPlan::kMostBatches);  // room for those that follow the last batch

    const std::byte* unsent = pass.records();
    planRounds(engine_, draws, mostSlots(cells_), batches, [&](RoundPlan&& plan) {
        engine_.settle();
        plan_ = std::move(plan);
        round_.draws = pass.onDevice(records);
        round_.batches = pass.onDevice(batches);
        placeRound();
        auto* multiDraws = reinterpret_cast<MultiDraw*>(batches + plan_.multiDraws.size());
        const auto* end = reinterpret_cast<const std::byte*>(
            plan_.hasCopies ? std::uninitialized_copy(plan_.multiDraws.begin(), plan_.multiDraws.end(), multiDraws)
                            : multiDraws);
        engine_.stream().upload(addressOf(pass.onDevice(unsent)), unsent, end - unsent);
        unsent = reinterpret_cast<const std::byte*>(batches);

        if (plan_.hasCopies) expandMultiDraws(pass.onDevice(multiDraws));
        runGeometry(capture);
        if (!plan_.runsOf(Phase::Pixels).empty()) {
            attempt({0, plan_.slots});
            engine_.continueWith([this] { completeRound(); });
        }
    });
}

void Renderer::aim(Pass& pass) {
    const Framebuffer& framebuffer = pass.framebuffer();
    std::array<Target, kAttachmentCount> targets;
    for (unsigned index = 0; index < kMaxColorTargets; ++index) targets[index] = describe(framebuffer.colors[index]);
    targets[kDepthAttachment] = describe(framebuffer.depth);
    targets[kStencilAttachment] = describe(framebuffer.stencil);
    targets_ = pass.onDevice(pass.copy(targets)->data());
    layers_ = framebuffer.layers;
    samples_ = framebuffer.samples;

    cells_ = 0;
    for (unsigned level = 0; level < Bins::kLevels; ++level) {
        // A block may reach into one more cell.
        const auto along = [&](uint32_t pixels) { return divideUp(pixels, 1u << Bins::shiftOf(level)) + 1; };
        round_.bins.columns[level] = along(framebuffer.width);
        round_.bins.firstCell[level] = cells_;
        cells_ += along(framebuffer.width) * along(framebuffer.height);
    }
}

// A draw that captures is alone in its pass.
const CaptureJob* Renderer::describeCapture(Pass& pass) const {
    const Draw& draw = pass.draws().front();
    if (draw.capture == nullptr) return nullptr;
    return pass.onDevice(pass.copy(CaptureJob{draw.capture->output, Counter::addressOf(draw.capture->vertices),
                                              Counter::addressOf(draw.counters->primitivesCaptured),
                                              &lasting_.data<Lasting>()->captureStart}));
}

size_t Renderer::binBytes() const { return size_t{cells_} * round_.bins.cellStride * sizeof(uint32_t); }

// Shares out the scratch memory, which grows to the largest round.
void Renderer::placeRound() {
    const uint32_t slots = divideUp(plan_.slots, kWarpSize) * kWarpSize;
    round_.batchCount = plan_.batchCount;
    round_.slots = plan_.slots;
    round_.pool = {slots, slots + pooledShapes()};
    round_.bins.cellStride = 1 + divideUp(slots, Bins::kSlotsPerWord);

    size_t total = 0;
    const auto reserve = [&](size_t bytes) { return std::exchange(total, total + (bytes + 511) / 512 * 512); };
    reserve(kProgressBytes + binBytes());
    const size_t shapes = reserve(round_.pool.end / kWarpSize * sizeof(ShapeBlock));
    const size_t hardSlots = reserve(slots * sizeof(uint32_t)), tallies = reserve(slots * sizeof(uint32_t));
    round_.clippedVertices = {plan_.vertexBytes, plan_.vertexBytes + clippedVertexBytes()};
    const size_t vertices = reserve(round_.clippedVertices.end);
    const size_t expanded = plan_.hasCopies ? plan_.batchCount : 0;
    const size_t batches = reserve(expanded * sizeof(Batch)), draws = reserve(expanded * sizeof(DrawRecord));
    if (total > scratch_.size()) {
        scratch_ = {};
        scratch_ = Allocation(engine_, total + total / 4);
    }
    std::byte* base = scratch_.data();
    round_.progress = reinterpret_cast<SetupProgress*>(base);
    round_.bins.words = reinterpret_cast<uint32_t*>(base + kProgressBytes);
    round_.shapes = reinterpret_cast<ShapeBlock*>(base + shapes);
    round_.hardSlots = reinterpret_cast<uint32_t*>(base + hardSlots);
    round_.tallies = reinterpret_cast<uint32_t*>(base + tallies);
    round_.vertices = base + vertices;
    expansion_.batches = reinterpret_cast<Batch*>(base + batches);
    expansion_.draws = reinterpret_cast<DrawRecord*>(base + draws);
}

void Renderer::expandMultiDraws(const MultiDraw* multiDraws) {
    expansion_.multiDraws = multiDraws;
    expansion_.count = static_cast<uint32_t>(plan_.multiDraws.size());
    expansion_.firstBatches = std::exchange(round_.batches, expansion_.batches);
    expansion_.firstDraws = std::exchange(round_.draws, expansion_.draws);
    launch(multiDraw_["expand"], plan_.batchCount, expansion_);
}

// All that must happen only once, however many attempts the rest takes.
void Renderer::runGeometry(const CaptureJob* capture) {
    for (const Phase phase : {Phase::Vertex, Phase::Geometry})
        for (const Run& run : plan_.runsOf(phase)) launch(run.kernel->handle(), run.warps * kWarpSize, run.span);
    if (plan_.counts) launch(capture_["countPrimitives"], round_.pool.begin);
    if (capture != nullptr) {
        launch(capture_["placeCaptured"], kWarpSize, capture);
        launch(capture_["capture"], round_.pool.begin, capture);
    }
    if (plan_.stippled) {
        launch(setup_["setUpHard"], kClippers, Span{0, plan_.slots}, clippers_.data(), uint32_t{1});
        launch(setup_["placeStipple"], kWarpSize, &lasting_.data<Lasting>()->stipple);
    }
}

// Draws these slots, up to the first that finds the pool of shapes empty.
void Renderer::attempt(Span slots) {
    const Stream& stream = engine_.stream();
    stream.zero(addressOf(round_.progress), kProgressBytes + binBytes());
    launch(setup_["setUpPlain"], (divideUp(slots.end, kWarpSize) - slots.begin / kWarpSize) * kWarpSize, slots);
    launch(setup_["setUpHard"], kClippers, slots, clippers_.data(), uint32_t{0});
    setUp_.record(stream);
    for (const Run& run : plan_.runsOf(Phase::Pixels)) {
        const Span part = {std::max(run.span.begin, slots.begin), std::min(run.span.end, slots.end)};
        if (part.begin < part.end) drawPixels(run, part, slots.end);
    }
}

void Renderer::drawPixels(const Run& run, Span slots, uint32_t attemptEnd) const {
    const int32_t width = 2 * patchesAcross(samples_) * kPatchWidth,
                  height = 2 * patchesAcross(samples_) * kPatchHeight;
    const uint32_t first = slots.begin, last = slots.end - 1;
    const auto from = [](uint32_t bit) { return ~0u << bit % 32; };
    const auto upTo = [](uint32_t bit) { return ~0u >> (31 - bit % 32); };
    const PixelJob job = {targets_,
                          run.area.left & -width,
                          run.area.bottom & -height,
                          slots,
                          attemptEnd,
                          plan_.hasCopies ? PixelJob::kSeveralDraws : run.onlyDraw,
                          from(first / Bins::kSlotsPerGroup) & upTo(last / Bins::kSlotsPerGroup),
                          first / Bins::kSlotsPerWord,
                          last / Bins::kSlotsPerWord,
                          from(first / kWarpSize),
                          upTo(last / kWarpSize)};
    const Grid grid = {divideUp(run.area.right + 1 - job.left, width), divideUp(run.area.top + 1 - job.bottom, height),
                       layers_};
    engine_.stream().launch(run.kernel->handle(), grid, kBlockSize, round_, job);
}

// By now the GPU is busy with the pixels, so looking at how setup went keeps nothing waiting.
void Renderer::completeRound() {
    for (Span slots = {0, plan_.slots};;) {
        setUp_.wait();
        uint32_t next = slots.end, length = slots.end - slots.begin;
        if (std::exchange(*round_.ranOut, 0) != 0) {
            SetupProgress progress = {};
            engine_.stream().download(&progress, addressOf(round_.progress), sizeof progress);
            engine_.stream().finish();
            if (length > 1) next -= progress.unfinished;
            length = divideUp(length, 2);
        }
        if (next == plan_.slots || ShaderClock::hasExpired(*clock_)) return;
        slots = {next, std::min(next + length, plan_.slots)};
        attempt(slots);
    }
}

}  // namespace tessera::cuda
