#include "devices/cuda/placed_round.h"

#include <algorithm>

#include "devices/cuda/transfers.h"
#include "support/settings.h"

namespace tessera::cuda {
namespace {

using pipeline::Bounds;

// The larger is more than any one primitive needs: a stippled outline around the whole guard band.
constexpr uint32_t kSmallPool = 1 << 14, kLargePool = 1 << 17;
constexpr uint32_t kBinWords = 16 << 20;
constexpr size_t kProgressBytes = 256;
constexpr int32_t kWidestBlock = 4 * kPatchWidth, kHighestBlock = 4 * kPatchHeight;

// TESSERA_DEBUG=spill makes small scenes take the ways of huge ones.
bool spills() { return debugging(DebugFlag::Spill); }

// The smallest is still more than the largest outline needs.
uint32_t clippedVertexBytes(bool isEasy) { return spills() ? 32 << 10 : isEasy ? 1 << 20 : 4 << 20; }

uint32_t inQuadwords(size_t bytes) { return static_cast<uint32_t>((bytes + 15) / 16); }

// Sets the grids for the blocks that cover an area, and returns how many cells they have.
uint32_t layOutCells(Bins& bins, const Bounds& area, uint32_t firstShift) {
    if (area.empty()) return 0;
    bins.firstShift = firstShift;
    uint32_t cells = 0;
    for (unsigned level = 0; level < Bins::kLevels; ++level) {
        const unsigned shift = bins.shiftOf(level);
        const uint32_t left = (area.left & -kWidestBlock) >> shift, bottom = (area.bottom & -kHighestBlock) >> shift;
        const uint32_t right = (area.right | (kWidestBlock - 1)) >> shift,
                       top = (area.top | (kHighestBlock - 1)) >> shift;
        bins.columns[level] = right - left + 1;
        bins.firstCell[level] = cells - (bottom * bins.columns[level] + left);
        cells += bins.columns[level] * (top - bottom + 1);
    }
    return cells;
}

DepthClear describe(const pipeline::PlaneClear& clear) {
    const pipeline::ImageMemory& memory = clear.image->memory();
    return {memory.base, memory.pairStride, static_cast<int32_t>(memory.layerStride / memory.pairStride), clear.value};
}

uint32_t tilesWithin(const Bounds& area) {
    if (area.empty()) return 0;
    return ((area.right >> kTileWidthShift) - (area.left >> kTileWidthShift) + 1) *
           ((area.top >> kTileHeightShift) - (area.bottom >> kTileHeightShift) + 1);
}

}  // namespace

uint32_t mostSlotsOn(const pipeline::Framebuffer& framebuffer) {
    if (spills()) return Bins::kSlotsPerWord;
    Bins bins = {};
    const uint32_t cells =
        std::max(layOutCells(bins, boundsWithin(framebuffer, pipeline::Clear().area), Bins::kCoarseShift), 1u);
    return std::min(kBinWords / cells, Bins::kMostSlots / Bins::kSlotsPerWord) * Bins::kSlotsPerWord;
}

PlacedRound::PlacedRound(Engine& engine, RoundMemory& memory, Pass& pass, const RoundPlan& plan, bool runsAhead,
                         size_t scratch, bool uploadsRecords)
    : engine_(engine),
      memory_(memory),
      pass_(pass),
      plan_(plan),
      tables_(pass.tables(&memory.carried.data<RoundMemory::Carried>()->captureStart)),
      runsAhead_(runsAhead) {
    round_.draws = tables_.draws;
    round_.batchCount = plan.batchCount;
    round_.slots = plan.slots;
    layOutBins();
    place(engine.workspace().scratches[scratch]);
    needsNoVerdict_ = plan.area.empty() || (!runsAhead && cannotRunOut());
    round_.verdict = &(*memory.verdicts)[needsNoVerdict_ ? Workspace::kScratchCount : scratch];
    prepare(uploadsRecords);
    runGeometry();
    if (!plan.area.empty()) attempt({0, plan.slots});
}

// ---- Memory

// A multisampled tile is an eighth of a coarse cell, and its warp would look through the chunks of all eight.
void PlacedRound::layOutBins() {
    constexpr size_t kMostFineBytes = 2 << 20;
    Bins& bins = round_.bins;
    bins.cellStride = 1 + divideUp(plan_.slots, Bins::kSlotsPerWord);
    const auto bytesWith = [&](uint32_t shift) {
        return size_t{layOutCells(bins, plan_.area, shift)} * bins.cellStride * sizeof(uint32_t);
    };
    size_t bytes = bytesWith(Bins::kFineShift);
    if (pass_.framebuffer().samples == 1 || bytes > kMostFineBytes) bytes = bytesWith(Bins::kCoarseShift);
    zeroedBytes_ = kProgressBytes + bytes;
}

void PlacedRound::place(Workspace::Scratch& scratch) {
    // Only a few of those need clipping, and each of the others is one shape.
    const bool isEasy = plan_.onlyFillsPolygons && !memory_.needsLargePools;
    const uint32_t slots = divideUp(plan_.slots, kWarpSize) * kWarpSize;
    round_.pool = {slots, slots + (spills() ? 512 : isEasy ? kSmallPool : kLargePool)};
    round_.clippedVertices = {plan_.vertexBytes, plan_.vertexBytes + clippedVertexBytes(isEasy)};
    clipperCount_ = std::clamp<uint32_t>(plan_.slots, 1, kHardWarps * (isEasy ? 4 : kWarpSize));

    uint32_t blocks = tilesWithin(plan_.area) * pass_.framebuffer().samples + 4;  // more than any launch has
    for (const std::vector<Run>& runs : plan_.runs) {
        for (const Run& run : runs) {
            round_.arrayBytesPerWarp = std::max(round_.arrayBytesPerWarp, 4 * kWarpSize * run.kernel->arrayWords);
            blocks = std::max(blocks, run.warps);
        }
    }
    const size_t arrayBytesPerBlock = size_t{round_.arrayBytesPerWarp} * (kBlockSize / kWarpSize);
    if (arrayBytesPerBlock != 0)
        arrayBlocks_ = std::min<uint32_t>(blocks, Workspace::kMostArrayBytes / arrayBytesPerBlock);

    size_t total = 0;
    const auto reserve = [&](size_t bytes) { return std::exchange(total, total + (bytes + 511) / 512 * 512); };
    reserve(zeroedBytes_);
    const size_t shapes = reserve(round_.pool.end / kWarpSize * sizeof(ShapeBlock));
    const size_t hardSlots = reserve(slots * sizeof(uint32_t)), tallies = reserve(slots * sizeof(uint32_t));
    const size_t footprints = reserve(slots / kWarpSize * sizeof(uint32_t));
    const size_t vertices = reserve(round_.clippedVertices.end);
    const size_t firstBatches = reserve(plan_.batches.size() * (sizeof(Batch) + sizeof(MultiDraw)));
    const size_t expanded = plan_.hasCopies ? plan_.batchCount : 0;
    const size_t batches = reserve(expanded * sizeof(Batch)), draws = reserve(expanded * sizeof(DrawRecord));
    const size_t clippers = reserve(clipperCount_ * sizeof(pipeline::Clipper));
    const size_t tiles = reserve(tilesWithin(plan_.area) * sizeof(uint32_t));
    const size_t arrays = reserve(arrayBlocks_ * arrayBytesPerBlock);

    std::byte* base = engine_.grow(scratch, total, stream());
    round_.progress = reinterpret_cast<SetupProgress*>(base);
    round_.bins.words = reinterpret_cast<uint32_t*>(base + kProgressBytes);
    round_.shapes = reinterpret_cast<ShapeBlock*>(base + shapes);
    round_.hardSlots = reinterpret_cast<uint32_t*>(base + hardSlots);
    round_.tallies = reinterpret_cast<uint32_t*>(base + tallies);
    if (isWorthSplitting(plan_.area, {0, slots})) round_.footprints = reinterpret_cast<uint32_t*>(base + footprints);
    round_.vertices = base + vertices;
    round_.arrays = base + arrays;
    round_.batches = firstBatches_ = reinterpret_cast<Batch*>(base + firstBatches);
    expansion_.batches = reinterpret_cast<Batch*>(base + batches);
    expansion_.draws = reinterpret_cast<DrawRecord*>(base + draws);
    clippers_ = reinterpret_cast<pipeline::Clipper*>(base + clippers);
    tiles_ = reinterpret_cast<uint32_t*>(base + tiles);
}

// Even if every triangle is clipped to the most corners, as those of a full-screen pass are few enough to be.
bool PlacedRound::cannotRunOut() const {
    const uint64_t corners = uint64_t{plan_.slots} * pipeline::Outline::kCapacity;
    return plan_.onlyFillsPolygons && corners <= round_.pool.end - round_.pool.begin &&
           corners * plan_.widestVertex <= round_.clippedVertices.end - round_.clippedVertices.begin;
}

// ---- Geometry

void PlacedRound::prepare(bool uploadsRecords) {
    const std::span<const std::byte> records = uploadsRecords ? pass_.records() : std::span<const std::byte>();
    const auto batches = std::as_bytes(std::span(plan_.batches));
    const auto multiDraws =
        std::as_bytes(std::span(plan_.multiDraws.data(), plan_.hasCopies ? plan_.multiDraws.size() : 0));
    const uint32_t tableSize = inQuadwords(batches.size() + multiDraws.size());
    std::byte* const staged = engine_.stage(records.size() + size_t{16} * tableSize);
    std::byte* const tables = std::copy(records.begin(), records.end(), staged);
    std::copy(multiDraws.begin(), multiDraws.end(), std::copy(batches.begin(), batches.end(), tables));

    const PreparationJob job = {
        {{{pass_.block().device.data(), staged, inQuadwords(records.size())}, {firstBatches_, tables, tableSize}}},
        round_.progress,
        inQuadwords(zeroedBytes_)};
    const uint32_t threads = std::max({job.copies[0].size, tableSize, job.zeroSize / 4});
    const uint32_t blocks = std::min(divideUp(threads, kBlockSize), 8 * engine_.gpu().gpu().multiprocessors());
    stream().launch(engine_.kernels().prepare, {blocks}, kBlockSize, job);
}

// All that must happen only once, however many attempts the rest takes.
void PlacedRound::runGeometry() {
    const SharedGpu::Kernels& kernels = engine_.kernels();
    if (plan_.hasCopies) {
        expansion_.multiDraws = reinterpret_cast<const MultiDraw*>(firstBatches_ + plan_.batches.size());
        expansion_.count = static_cast<uint32_t>(plan_.multiDraws.size());
        expansion_.firstBatches = std::exchange(round_.batches, expansion_.batches);
        expansion_.firstDraws = std::exchange(round_.draws, expansion_.draws);
        launch(kernels.expand, plan_.batchCount, expansion_);
    }
    for (const Phase phase : {Phase::Vertex, Phase::Geometry})
        for (const Run& run : plan_.runsOf(phase)) launchVertices(run);
    if (plan_.counts) launch(kernels.countPrimitives, round_.pool.begin);
    if (tables_.capture != nullptr) {
        launch(kernels.placeCaptured, kWarpSize, tables_.capture);
        launch(kernels.capture, round_.pool.begin, tables_.capture);
    }
    if (plan_.stippled) {
        launch(kernels.setUpHard, kHardWarps * kWarpSize, Span{0, plan_.slots}, clippers_, clipperCount_, uint32_t{1});
        launch(kernels.placeStipple, kWarpSize, &memory_.carried.data<RoundMemory::Carried>()->stipple);
    }
}

// Each block of a launch needs its own room for large arrays.
uint32_t PlacedRound::mostBlocks(const ShaderKernel& kernel) const {
    return kernel.arrayWords != 0 ? arrayBlocks_ : 1u << 24;
}

void PlacedRound::launchVertices(const Run& run) const {
    const uint32_t most = mostBlocks(*run.kernel) * (kBlockSize / kWarpSize);
    for (uint32_t done = 0; done < run.warps; done += most)
        launch(run.kernel->handle, std::min(run.warps - done, most) * kWarpSize, run.span, done);
}

void PlacedRound::attempt(Span slots) {
    attempt_ = slots;
    std::atomic_ref(*round_.verdict).store(0);
    launch(engine_.kernels().setUpPlain, (divideUp(slots.end, kWarpSize) - slots.begin / kWarpSize) * kWarpSize, slots,
           uint32_t{!debugging(DebugFlag::NoFastPaths)});
    launch(engine_.kernels().setUpHard, kHardWarps * kWarpSize, slots, clippers_, clipperCount_, uint32_t{0});
}

// The first slot that the attempt has left undone. A single one that finds no room gets what it has got.
uint32_t PlacedRound::endOfSetUp() {
    if (needsNoVerdict_) return plan_.slots;
    uint32_t word = 0;
    engine_.await(stream(), [&] { return (word = std::atomic_ref(*round_.verdict).load()) != 0; });
    memory_.needsLargePools |= plan_.onlyFillsPolygons && word != verdict::kGiven;
    const uint32_t unfinished = word & ~(verdict::kGiven | verdict::kLackedClippers);
    return attempt_.end - (attempt_.end - attempt_.begin > 1 ? unfinished : 0);
}

// ---- Pixels

void PlacedRound::drawPixels(const pipeline::PlaneClear* clear) {
    for (;;) {
        const uint32_t end = endOfSetUp();
        for (const Run& run : plan_.runsOf(Phase::Pixels)) {
            const Span part = {std::max(run.span.begin, attempt_.begin), std::min(run.span.end, end)};
            if (part.begin < part.end) launchPixels(run, part, std::exchange(clear, nullptr));
        }
        if (clear != nullptr) clearPlanes(engine_, {std::exchange(clear, nullptr), 1});
        if (end == plan_.slots || pass_.health()->isLost()) return;
        const uint32_t tried = attempt_.end - attempt_.begin, length = end < attempt_.end ? divideUp(tried, 2) : tried;
        runsAhead_ = false;
        stream().zero(addressOf(round_.progress), zeroedBytes_);
        attempt({end, std::min(end + length, plan_.slots)});
    }
}

void PlacedRound::markLookups() const {
    for (const Run& run : plan_.runsOf(Phase::Pixels))
        if (run.draw->markTables != nullptr) launchSplit(Phase::Marks, run, run.span);
}

void PlacedRound::drawMarkedTiles(const pipeline::PlaneClear& clear) const {
    const MarkTable table = Image::of(*clear.image).markTable(engine_);
    const uint32_t count = table.columns * ((table.lastY >> kTileHeightShift) + 1);
    const TileListJob job = {table.marks, table.columns, count, describe(clear), plan_.area, tiles_};
    engine_.stream().launch(engine_.kernels().listTiles, {divideUp(count, kBlockSize)}, kBlockSize, round_, job);
    for (const Run& run : plan_.runsOf(Phase::Pixels)) {
        const ShaderKernel& kernel = run.draw->program->kernel(Phase::ListedPixels, run.draw->shaders);
        const uint32_t blocks = std::min(8 * engine_.gpu().gpu().multiprocessors(), mostBlocks(kernel));
        engine_.stream().launch(kernel.handle, {blocks}, kBlockSize, round_, jobFor(run, run.span));
    }
}

PixelJob PlacedRound::jobFor(const Run& run, Span slots) const {
    const uint32_t first = slots.begin, last = slots.end - 1;
    const auto from = [](uint32_t bit) { return ~0u << bit % 32; };
    const auto upTo = [](uint32_t bit) { return ~0u >> (31 - bit % 32); };
    return {.targets = tables_.targets,
            .tiles = tiles_,
            .slots = slots,
            .onlyDraw = plan_.hasCopies ? PixelJob::kSeveralDraws : run.onlyDraw,
            .groups = from(first / Bins::kSlotsPerGroup) & upTo(last / Bins::kSlotsPerGroup),
            .firstWord = first / Bins::kSlotsPerWord,
            .lastWord = last / Bins::kSlotsPerWord,
            .ofFirstWord = from(first / kWarpSize),
            .ofLastWord = upTo(last / kWarpSize)};
}

PlacedRound::Blocks PlacedRound::blocksOver(const Bounds& area) const {
    const pipeline::Framebuffer& framebuffer = pass_.framebuffer();
    const int32_t width = 2 * patchesAcross(framebuffer.samples) * kPatchWidth,
                  height = 2 * patchesAcross(framebuffer.samples) * kPatchHeight;
    const int32_t left = area.left & -width, bottom = area.bottom & -height;
    return {left,
            bottom,
            width,
            height,
            {divideUp(area.right + 1 - left, width), divideUp(area.top + 1 - bottom, height), framebuffer.layers}};
}

// With more blocks the GPU is full anyway, and with fewer primitives no tile is likely to be dense.
bool PlacedRound::isWorthSplitting(const Bounds& area, Span slots) const {
    constexpr uint32_t kMostBlocks = 512, kFewestSlots = 4096;
    if (area.empty() || slots.end - slots.begin < (spills() ? 64 : kFewestSlots) || debugging(DebugFlag::NoFastPaths))
        return false;
    const Grid grid = blocksOver(area).grid;
    return grid.x * grid.y <= kMostBlocks && grid.z == 1;
}

// No group of a pixel's samples depends on another.
void PlacedRound::launchEachGroup(Kernel kernel, Grid grid, PixelJob job) const {
    const uint32_t samples = pass_.framebuffer().samples;
    for (job.firstSample = 0; job.firstSample < samples; job.firstSample += pipeline::kGroupSamples) {
        for (uint32_t i = 0; i < std::min(samples, pipeline::kGroupSamples); ++i)
            job.sampleOffsets[i] = pipeline::sampleOffset(samples, job.firstSample + i);
        engine_.stream().launch(kernel, grid, kBlockSize, round_, job);
    }
}

void PlacedRound::launchSplit(Phase phase, const Run& run, Span slots) const {
    const Blocks blocks = blocksOver(run.area);
    PixelJob job = jobFor(run, slots);
    job.left = blocks.left;
    job.bottom = blocks.bottom;
    launchEachGroup(run.draw->program->kernel(phase, run.draw->shaders).handle,
                    {blocks.grid.x, blocks.grid.y, isWorthSplitting(run.area, slots) ? kPartsOfTile : 1}, job);
}

void PlacedRound::launchPixels(const Run& run, Span slots, const pipeline::PlaneClear* clear) const {
    const ShaderKernel& kernel = *run.kernel;
    const auto [left, bottom, width, height, all] = blocksOver(run.area);
    const bool splits = isWorthSplitting(run.area, slots) && kernel.arrayWords == 0;
    // A tile that is cleared as it is drawn goes to memory once, and is never read from there.
    const bool clears = clear != nullptr && !splits && !run.draw->program->linkage().shades && left == 0 &&
                        bottom == 0 && static_cast<int32_t>(all.x) * width > clear->area.right &&
                        static_cast<int32_t>(all.y) * height > clear->area.top;
    if (clear != nullptr && !clears) clearPlanes(engine_, {clear, 1});
    if (splits) return launchSplit(Phase::SplitPixels, run, slots);

    const uint32_t most = mostBlocks(kernel);
    const Grid step = {std::min(all.x, most), std::max(most / all.x, 1u), kernel.arrayWords != 0 ? 1 : all.z};
    PixelJob job = jobFor(run, slots);
    if (clears) job.clear = describe(*clear);
    for (job.firstLayer = 0; job.firstLayer < all.z; job.firstLayer += step.z) {
        for (uint32_t y = 0; y < all.y; y += step.y) {
            for (uint32_t x = 0; x < all.x; x += step.x) {
                job.left = left + static_cast<int32_t>(x) * width;
                job.bottom = bottom + static_cast<int32_t>(y) * height;
                const Grid grid = {std::min(step.x, all.x - x), std::min(step.y, all.y - y), step.z};
                launchEachGroup(kernel.handle, grid, job);
            }
        }
    }
}

}  // namespace tessera::cuda
