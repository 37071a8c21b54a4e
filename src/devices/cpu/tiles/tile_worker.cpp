#include "devices/cpu/tiles/tile_worker.h"

#include <bit>
#include <numeric>

#include "support/settings.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;

// Packing quads saves the idle lanes of partly covered blocks, but costs some operations for every vector. And
// only a whole block of 16 pixels can look its texels up without gathers.
bool prefersQuads(const Draw& draw, size_t blocks, size_t quads, unsigned quadsPerVector) {
    constexpr size_t kPackingOverhead = 40, kPerGather = 40, kPerInput = 3, kWorthCompiling = 8;
    const Shader& shader = *shaderOf(draw.shaders, Stage::Fragment);
    const size_t inputs = draw.program->linkage().layout.stride() / 4, work = draw.program->shadingWork();
    const size_t gathers = quadsPerVector == 4 ? kPerGather * shader.usage().lookups : 0;
    const size_t vectors = (quads + quadsPerVector - 1) / quadsPerVector;
    const bool cheaper = vectors * (work + kPackingOverhead + kPerInput * inputs + gathers) < blocks * work;
    const KernelKind other = cheaper ? KernelKind::Blocks : KernelKind::Quads;
    const bool makesDo = blocks < kWorthCompiling && draw.program->isCompiled(other) &&
                         !draw.program->isCompiled(cheaper ? KernelKind::Quads : KernelKind::Blocks);
    return cheaper != makesDo;
}

}  // namespace

TileWorker::TileWorker()
    : lanes_(codegen::hostTarget().lanes()),
      block_(lanes_),
      fastPaths_(!debugging(DebugFlag::NoFastPaths)),
      blocks_(std::make_unique_for_overwrite<CoveredBlock[]>(kEnoughBlocks + kMostBlocksOfVector + 1)),
      records_(std::make_unique_for_overwrite<PrimitiveRecord[]>(kEnoughRecords + codegen::kMaxLanes)),
      quads_(lanes_) {}

// Returns whether the tile has anything in it.
bool TileWorker::begin(const TileTask& task, MarkedBlocks* marking) {
    marking_ = marking;
    contents_.collect(task.grid, task.tile);
    if (contents_.runs().empty()) return false;
    aim(task.framebuffer, task.tile, task.firstSample);
    targets_.band = task.band;
    mayStageDepth_ = fastPaths_ && task.outgrowsCaches;
    runs_.clear();
    blockCount_ = recordCount_ = 0;
    return true;
}

void TileWorker::mark(const TileTask& task) {
    task.marked->clear();
    if (!begin(task, task.marked)) return;
    for (const TileContents::Run& run : contents_.runs())
        if (task.draws[run.draw]->marks != nullptr) rasterize(*task.draws[run.draw], run);
    shadeRuns();
}

void TileWorker::render(const TileTask& task) {
    if (!begin(task, nullptr)) return;
    std::span<const MarkedBlocks::Run> kept;
    if (task.marked != nullptr) kept = task.marked->runs();
    for (const TileContents::Run& run : contents_.runs()) {
        const Draw& draw = *task.draws[run.draw];
        if (task.marked == nullptr || !task.marked->keeps(draw)) rasterize(draw, run);
        for (; !kept.empty() && kept[0].draw == &draw && task.marked->keeps(draw); kept = kept.subspan(1)) {
            shadeRuns();
            prepareTests(draw.program->modes().tests);
            size_t liveQuads = 0;
            for (const CoveredBlock& block : kept[0].blocks) liveQuads += countLiveQuads(block.mask);
            if (!draw.isCancelled()) shade(draw, kept[0].blocks, liveQuads, TileUse::Modify);
        }
    }
    shadeRuns();
    if (stagesDepth_) imageOf(kDepthAttachment).stream(0, tileIn(kDepthAttachment), stagedDepth_.data());
}

void TileWorker::prepareForBands(const Framebuffer& framebuffer, const TilePosition& tile) {
    aim(framebuffer, tile);
    for (unsigned index = 0; index < kAttachmentCount; ++index)
        for (unsigned plane = 0; attachments_[index]->image != nullptr && plane < imageOf(index).planes(); ++plane)
            prepare(index, plane, TileUse::Modify);
}

void TileWorker::aim(const Framebuffer& framebuffer, const TilePosition& tile, uint32_t firstSample) {
    tile_ = tile;
    stagesDepth_ = false;
    const Bounds area = boundsOfTile(tile.x, tile.y);
    targets_.x = area.left;
    targets_.y = area.bottom;
    targets_.firstSample = firstSample;
    wholeBlock_ = ((uint64_t{1} << lanes_) - 1) *
                  (CoveredBlock::kEverySample >>
                   CoveredBlock::kSampleShift * (kGroupSamples - std::min(framebuffer.samples, kGroupSamples)));
    for (unsigned index = 0; index < kAttachmentCount; ++index) {
        const Attachment& attachment = index == kDepthAttachment     ? framebuffer.depth
                                       : index == kStencilAttachment ? framebuffer.stencil
                                                                     : framebuffer.colors[index];
        attachments_[index] = &attachment;
        if (attachment.image == nullptr) continue;
        const Image& image = Image::of(*attachment.image);
        targets_.attachments[index] = {image.address(0, attachment.layer + tile.layer, area.left, area.bottom) +
                                           firstSample * image.memory().sampleStride,
                                       image.memory().pairStride, inQuadwords(image.memory().sampleStride),
                                       inQuadwords(image.memory().planeStride)};
    }
}

TilePosition TileWorker::tileIn(unsigned attachment) const {
    return {tile_.x, tile_.y, attachments_[attachment]->layer + tile_.layer};
}

void TileWorker::prepare(unsigned attachment, unsigned plane, TileUse use) {
    imageOf(attachment).prepare(plane, tileIn(attachment), use);
}

// A depth image that outgrows the caches, as shadow maps do, would be read from memory only to be cleared.
void TileWorker::stageDepthIfCleared() {
    const std::optional<uint32_t> value = imageOf(kDepthAttachment).valueIfWorthStreaming(0, tileIn(kDepthAttachment));
    if (!value) return;
    fillWords(stagedDepth_.data(), stagedDepth_.size(), *value);
    targets_.attachments[kDepthAttachment] = {reinterpret_cast<std::byte*>(stagedDepth_.data()),
                                              2 * kTileSize * sizeof(uint32_t)};
    stagesDepth_ = true;
}

void TileWorker::prepareTests(const TestMode& tests) {
    if (tests.depthWrite && mayStageDepth_ && !stagesDepth_) stageDepthIfCleared();
    if (tests.usesDepth() && !stagesDepth_)
        prepare(kDepthAttachment, 0, tests.depthWrite ? TileUse::Modify : TileUse::Read);
    if (tests.usesStencil())
        prepare(kStencilAttachment, tests.stencilFormat.hasDepth() ? 1 : 0,
                tests.stencilWrite ? TileUse::Modify : TileUse::Read);
}

void TileWorker::countSamples(const Draw& draw, const PerLane<uint32_t>& counts) const {
    Counter::of(draw.counters->samplesPassed)
        ->add(std::accumulate(counts.begin(), counts.begin() + lanes_, uint64_t{0}));
}

void TileWorker::rasterize(const Draw& draw, const TileContents::Run& run) {
    const Linkage& linkage = draw.program->linkage();
    prepareTests(marking_ != nullptr ? linkage.harmlessTests() : draw.program->modes().tests);
    for (uint32_t next = run.begin; next < run.end && !draw.isCancelled();) {
        if (run.batch != nullptr) {
            TriangleJob job;
            job.raster.count = std::min(run.end - next, kEnoughRecords - recordCount_);
            job.batch = run.batch;
            job.numbers = contents_.triangles() + next;
            job.records = &records_[recordCount_];
            job.scratch = &triangleScratch_;
            runRasterKernel(draw, marking_ != nullptr ? KernelKind::HarmlessTriangles : KernelKind::Triangles,
                            job.raster, run.batch->instance);
            next += job.raster.done;
            if (job.raster.blockBytes != 0) recordCount_ += job.raster.done;
        } else {
            TileShapeJob job;
            job.raster.count = run.end - next;
            job.tileShapes = contents_.tileShapes() + next;
            const KernelKind kind = run.solid && fastPaths_ ? KernelKind::Solid : KernelKind::Raster;
            runRasterKernel(draw, marking_ != nullptr ? KernelKind::HarmlessRaster : kind, job.raster, std::nullopt);
            next += job.raster.done;
        }
        // The next draw's tests must see what late tests write.
        if (blockCount_ >= kEnoughBlocks || recordCount_ >= kEnoughRecords ||
            (linkage.testsLate && marking_ == nullptr))
            shadeRuns();
    }
}

// `job` is the first member of the larger structure that this kind of kernel reads.
void TileWorker::runRasterKernel(const Draw& draw, KernelKind kind, RasterJob& job, std::optional<uint32_t> instance) {
    job.blocks = &blocks_[blockCount_];
    job.enoughBlocks = kEnoughBlocks - blockCount_;
    draw.run(kind, &job, &targets_);
    if (draw.program->linkage().earlyTests.countsSamples && marking_ == nullptr) countSamples(draw, job.samplesPassed);

    const uint32_t begin = blockCount_;
    blockCount_ += job.blockBytes / sizeof(CoveredBlock);
    if (!runs_.empty() && runs_.back().draw == &draw &&
        instance.value_or(runs_.back().instance) == runs_.back().instance)
        runs_.back().end = blockCount_;
    else if (blockCount_ != begin)
        runs_.push_back({&draw, begin, blockCount_, instance.value_or(0)});
}

// Returns whether opaque draws overwrite the whole tile.
bool TileWorker::removeHidden() {
    const std::span overwritten = std::span(overwritten_).first(kTileSize * kTileSize / lanes_);
    std::fill(overwritten.begin(), overwritten.end(), 0);
    const BlockShape shape = block_;
    for (auto run = runs_.rbegin(); run != runs_.rend(); ++run) {
        const Linkage& linkage = run->draw->program->linkage();
        const uint64_t hides = linkage.opaque ? ~uint64_t{0} : 0, isHidden = linkage.seesCoverage ? 0 : ~uint64_t{0};
        for (uint32_t i = run->end; i-- > run->begin;) {
            CoveredBlock& block = blocks_[i];
            uint64_t& later = overwritten[shape.indexAt(block.x, block.y)];
            const uint64_t mask = block.mask;
            block.mask = mask & ~(later & isHidden);
            later |= mask & hides;
        }
    }
    return std::accumulate(overwritten.begin(), overwritten.end(), wholeBlock_, std::bit_and()) == wholeBlock_;
}

void TileWorker::shadeRuns() {
    const auto isOpaque = [](const Run& run) { return run.draw->program->linkage().opaque; };
    constexpr uint32_t kWorthSearching = 16;
    const bool searches = fastPaths_ && marking_ == nullptr && blockCount_ >= kWorthSearching &&
                          std::any_of(runs_.begin(), runs_.end(), isOpaque);
    const TileUse use = searches && removeHidden() ? TileUse::Overwrite : TileUse::Modify;
    for (const Run& run : runs_) marking_ != nullptr ? markRun(run) : finishRun(run, use);
    runs_.clear();
    blockCount_ = recordCount_ = 0;
}

void TileWorker::markRun(const Run& run) {
    const Draw& draw = *run.draw;
    const std::span blocks(&blocks_[run.begin], run.end - run.begin);
    const std::span records(records_.get(), recordCount_);
    const bool keeps = marking_->keeps(draw);
    vertices_.reset();
    if (draw.mesh != nullptr)
        varyings_.complete(draw, run.instance, blocks, records, keeps ? marking_->arena() : vertices_);
    quads_.forEachPart(blocks, false, [&](std::span<const CoveredQuad> quads) {
        const MarkJob job = {{quads.data(), static_cast<uint32_t>(quads.size_bytes())}, draw.marks};
        draw.run(KernelKind::Marks, &job, &targets_);
    });
    if (keeps) marking_->keep(draw, blocks, records);
}

void TileWorker::finishRun(const Run& run, TileUse use) {
    const Draw& draw = *run.draw;
    std::span blocks(&blocks_[run.begin], run.end - run.begin);
    size_t visible = 0, liveQuads = 0;
    for (const CoveredBlock& block : blocks) {
        const uint64_t mask = block.mask;
        blocks[visible] = block;
        visible += mask != 0 ? 1 : 0;
        liveQuads += countLiveQuads(mask);
    }
    if (visible == 0) return;
    blocks = blocks.first(visible);
    vertices_.reset();
    if (draw.mesh != nullptr) varyings_.complete(draw, run.instance, blocks, {records_.get(), recordCount_}, vertices_);
    shade(draw, blocks, liveQuads, use);
}

void TileWorker::shade(const Draw& draw, std::span<const CoveredBlock> blocks, size_t liveQuads, TileUse use) {
    const Linkage& linkage = draw.program->linkage();
    for (unsigned targets = linkage.writtenTargets | linkage.fetchedTargets; targets != 0; targets &= targets - 1) {
        const unsigned target = std::countr_zero(targets);
        for (unsigned plane = 0; plane < imageOf(target).planes(); ++plane) prepare(target, plane, use);
    }
    const auto runKernel = [&](KernelKind kind, const void* list, size_t bytes) {
        ShadeJob job;
        job.list = list;
        job.bytes = static_cast<uint32_t>(bytes);
        draw.run(kind, &job, &targets_);
        if (linkage.testsLate && draw.program->modes().tests.countsSamples) countSamples(draw, job.samplesPassed);
    };
    if (!fastPaths_ || lanes_ == 4 || !prefersQuads(draw, blocks.size(), liveQuads, lanes_ / 4))
        return runKernel(KernelKind::Blocks, blocks.data(), blocks.size_bytes());
    quads_.forEachPart(blocks, !linkage.opaque, [&](std::span<const CoveredQuad> quads) {
        runKernel(KernelKind::Quads, quads.data(), quads.size_bytes());
    });
}

}  // namespace tessera::cpu
