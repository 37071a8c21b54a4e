// A small picture leaves most of the GPU idle, so its time is that of one kernel after another. But geometry seldom
// needs the pixels before it. So while the GPU has room, it runs ahead on a second stream, in other scratch memory:
//
//     side stream              [ geometry 2 ]    [ geometry 3 ]
//     stream   [ geometry 1 ][ pixels 1       ][ pixels 2       ][ pixels 3 ]
//
// The host waits for each round's verdict before it launches the pixels, and that alone orders the two streams.
#include "devices/cuda/renderer.h"

#include "devices/cuda/compute/dispatch.h"
#include "devices/cuda/transfers.h"
#include "support/scope_exit.h"

namespace tessera::cuda {
namespace {

using pipeline::PlaneClear;

// An image that is sampled again and again is better off complete.
constexpr uint32_t kMostReaders = 8, kEagerPassesAfterCompleting = 16;

template <class Predicate>
bool anyProgram(const Pass& pass, const Predicate& holds) {
    return std::ranges::any_of(pass.programs(), [&](const auto& program) { return holds(*program); });
}

bool writesMemory(const Program& program) { return program.writesMemory(); }
bool samplesBeforePixels(const Program& program) { return program.samplesBeforePixels(); }

bool samplesSeveralPlanes(const Program& program) {
    return std::ranges::any_of(program.variant().samplers, [](const auto& keys) {
        return std::ranges::any_of(keys, [](const auto& key) { return layoutOf(key.mode.format).planes() > 1; });
    });
}

}  // namespace

Renderer::Renderer(Engine& engine, Program::Cache& programs) : engine_(engine), programs_(programs) {}

// The block that has been free for longest lets the pass run ahead.
std::shared_ptr<Pass> Renderer::createPass(std::shared_ptr<pipeline::QueueHealth> health) {
    if (memory_.verdicts == nullptr) {
        memory_.carried = engine_.allocate(sizeof(RoundMemory::Carried), true);
        memory_.verdicts = engine_.gpu().allocateOnHost<RoundMemory::Verdicts>();
    }
    const auto age = [](const auto& block) { return block.use_count() == 1 ? block->lastUse : UINT64_MAX; };
    auto block = std::ranges::min_element(blocks_, {}, age);
    const bool isBusy = block != blocks_.end() && age(*block) > lastSteps_[0] && !engine_.hasReached(age(*block));
    if (block == blocks_.end() || block->use_count() != 1 ||
        (isBusy && !engine_.gpu().isCrowded() && blocks_.size() < Workspace::kScratchCount)) {
        Allocation memory(engine_.gpu(), engine_.stream(), RecordBlock::kBytes, nullptr);
        blocks_.emplace_back(new RecordBlock{std::move(memory), engine_.currentTicket()});
        block = blocks_.end() - 1;
    }
    auto pass = std::make_shared<Pass>(*this, programs_, *block);
    pass->reportTo(std::move(health));
    return pass;
}

void Renderer::render(const std::shared_ptr<Pass>& pass) {
    settle();
    prepareImages(*pass);
    if (pass->draws().empty() || pass->health()->isLost()) return clearPlanes(engine_, pass->loads());
    for (const auto& [memory, range] : pass->bufferWrites()) completeReadersOf(*memory);
    for (pipeline::BufferMemory* buffer : pass->buffers()) BufferMemory::of(*buffer).prepare();
    const ScopeExit noteWrites([&] {
        for (const auto& [memory, range] : pass->bufferWrites()) BufferMemory::of(*memory).noteDeviceWrite(range);
    });
    if (pass->draws().front().computeShader() != nullptr) return dispatch(*pass);

    bool isFirst = true;
    planRounds(pass->draws(), mostSlotsOn(pass->framebuffer()), [&](RoundPlan&& plan) {
        settle();
        if (!std::exchange(isFirst, false))
            return begin(std::make_unique<Step>(Step{pass, std::move(plan), false}), {});
        const std::optional<PlaneClear> depthClear = depthClearOf(*pass);
        if (depthClear && tryToDefer(pass, plan, *depthClear)) return;
        std::vector<Deferred> awaited = awaitSampled(*pass, plan);
        begin(std::make_unique<Step>(Step{pass, std::move(plan), true, depthClear, std::move(awaited)}),
              loadsBeside(*pass, depthClear));
    });
    // A write counts from when it is noted, so all that makes it is launched by then.
    if (engine_.gpu().isCrowded() || anyProgram(*pass, writesMemory)) settle();
    if (isFirst) clearPlanes(engine_, pass->loads());
}

void Renderer::dispatch(Pass& pass) {
    clearPlanes(engine_, pass.loads());
    for (const pipeline::Image* image : pass.sampledImages()) prepareDepth(*image);
    keepUntilDone(pass);
    launchDispatch(engine_, pass);
}

// Afterwards no image that the pass writes is deferred, and none moves.
void Renderer::prepareImages(Pass& pass) {
    for (const PlaneClear& load : pass.loads())
        if (coversDepth(load)) forget(*load.image);
    for (const PlaneClear& load : pass.loads())
        load.plane == 0 ? prepareDepth(*load.image) : prepareAllPlanes(Image::of(*load.image));

    const pipeline::Framebuffer& framebuffer = pass.framebuffer();
    const bool usesStencil = anyProgram(pass, [](const Program& each) { return each.modes().tests.usesStencil(); });
    forEachAttachment(framebuffer, [&](pipeline::Image& image, uint8_t kind) {
        const bool isWhole =
            kind == pipeline::attachments::kColors || (usesStencil && &image == framebuffer.stencil.image);
        isWhole ? prepareAllPlanes(Image::of(image)) : prepareDepth(image);
    });
    for (pipeline::Image* image : pass.sampledImages())
        if (Image::of(*image).lacksStencil() && anyProgram(pass, samplesSeveralPlanes))
            prepareAllPlanes(Image::of(*image));
    for (pipeline::Image* image : pass.writtenImages()) prepareAllPlanes(Image::of(*image));
    pass.findSampledImages();
}

// ---- Images on demand

bool Renderer::tryToDefer(const std::shared_ptr<Pass>& pass, RoundPlan& plan, const PlaneClear& depthClear) {
    if (!canDefer(*pass, plan)) return false;
    if (uint32_t& eager = Image::of(*depthClear.image).eagerPasses; eager != 0) return --eager, false;
    if (deferred_.size() == kMostDeferred) complete(deferred_.begin());
    clearPlanes(engine_, loadsBeside(*pass, depthClear));
    deferred_.push_back({pass, std::move(plan), depthClear});
    return true;
}

std::vector<Renderer::Deferred> Renderer::awaitSampled(Pass& pass, const RoundPlan& plan) {
    std::vector<Deferred> awaited;
    std::vector<Image*> images;
    for (auto next = deferred_.begin(); next != deferred_.end();) {
        const Deferred deferred = next++;
        if (std::ranges::count(pass.sampledImages(), &deferred->image()) == 0) continue;
        if (!plan.isWholePass || ++deferred->readers > kMostReaders ||
            !canMarkLookups(pass, deferred->image(), engine_.gpu().isCrowded())) {
            complete(deferred);
            continue;
        }
        awaited.push_back(deferred);
        images.push_back(&deferred->image());
    }
    if (!images.empty()) giveMarkTables(engine_, pass, images);
    return awaited;
}

Renderer::Deferred Renderer::deferredInto(const pipeline::Image& image) {
    return std::ranges::find_if(deferred_, [&](const DeferredPass& each) { return each.clear.image == &image; });
}

void Renderer::complete(Deferred deferred) {
    begin(std::make_unique<Step>(Step{deferred->pass, deferred->plan, true, deferred->clear}), {});
    settle();
    if (deferred->readers != 0) deferred->image().eagerPasses = kEagerPassesAfterCompleting;
    deferred_.erase(deferred);
}

void Renderer::prepareDepth(const pipeline::Image& image) {
    if (const auto deferred = deferredInto(image); deferred != deferred_.end()) complete(deferred);
}

void Renderer::prepareAllPlanes(Image& image) {
    prepareDepth(image);
    image.addStencil(engine_);
}

void Renderer::completeReadersOf(const pipeline::BufferMemory& buffer) {
    for (auto next = deferred_.begin(); next != deferred_.end();)
        if (const Deferred deferred = next++; deferred->pass->usageOf(buffer) != 0) complete(deferred);
}

void Renderer::completePassesOf(const pipeline::QueueHealth& queue) {
    for (auto next = deferred_.begin(); next != deferred_.end();)
        if (const Deferred deferred = next++; deferred->pass->health().get() == &queue) complete(deferred);
}

void Renderer::forget(const pipeline::Image& image) {
    if (const auto deferred = deferredInto(image); deferred != deferred_.end()) deferred_.erase(deferred);
}

// ---- Steps

bool Renderer::canRunAhead(Pass& pass, const RoundPlan& plan) {
    const auto isReady = [&](pipeline::BufferMemory* buffer) {
        return engine_.hasReached(BufferMemory::of(*buffer).prepare());
    };
    return !plan.area.empty() && !plan.counts && !plan.stippled && !anyProgram(pass, samplesBeforePixels) &&
           !anyProgram(pass, writesMemory) && engine_.hasReached(pass.block().lastUse) &&
           std::ranges::all_of(pass.buffers(), isReady);
}

void Renderer::keepUntilDone(const Pass& pass) {
    engine_.keepUntilDone(pass.health());
    for (const auto& program : pass.programs()) engine_.keepUntilDone(program);
}

// Rounds that run ahead need scratch that is free now. For the others the stream's order sees to that.
void Renderer::chooseScratches(Step& step, bool runsAhead) {
    const auto& all = engine_.workspace().scratches;
    const size_t wanted = 1 + step.awaited.size();
    for (size_t i = 0; step.scratches.size() < wanted; ++i) {
        if (runsAhead && all.size() - i == wanted - step.scratches.size()) engine_.waitFor(all[i].lastUse);
        if (!runsAhead || engine_.hasReached(all[i].lastUse)) step.scratches.push_back(i);
    }
}

// At most two steps are in flight while there is room, so the scratch memory suffices for both.
void Renderer::begin(std::unique_ptr<Step> step, std::span<const PlaneClear> loads) {
    const bool mayRunAhead = step->isFirst && !engine_.gpu().isCrowded();
    if (mayRunAhead) engine_.waitFor(lastSteps_[0]);
    const auto isReady = [&](Deferred each) { return canRunAhead(*each->pass, each->plan); };
    const bool runsAhead = mayRunAhead && !engine_.isIdle() && canRunAhead(*step->pass, step->plan) &&
                           std::ranges::all_of(step->awaited, isReady);
    chooseScratches(*step, runsAhead);
    const auto place = [&](Pass& pass, const RoundPlan& plan, bool uploadsRecords) {
        keepUntilDone(pass);
        step->rounds.emplace_back(engine_, memory_, pass, plan, runsAhead, step->scratches[step->rounds.size()],
                                  uploadsRecords);
    };
    try {
        if (anyProgram(*step->pass, samplesBeforePixels)) clearPlanes(engine_, std::exchange(loads, {}));
        place(*step->pass, step->plan, step->isFirst);
        for (const Deferred each : step->awaited) place(*each->pass, each->plan, true);
        clearPlanes(engine_, loads);
    } catch (...) {
        end(*step, true);
        throw;
    }
    step_ = std::move(step);
}

void Renderer::settleIfReady() noexcept {
    if (step_ != nullptr && std::ranges::all_of(step_->rounds, &PlacedRound::hasVerdict)) settle();
}

void Renderer::settle() noexcept {
    const std::unique_ptr<Step> step = std::move(step_);
    if (step == nullptr) return;
    pipeline::QueueHealth& health = *step->pass->health();
    bool hasFailed = true;
    health.attempt([&] {
        drawPixels(*step);
        hasFailed = false;
    });
    end(*step, hasFailed);
    if (!engine_.gpu().isCrowded()) health.attempt([&] { engine_.signal(); });
}

void Renderer::drawPixels(Step& step) {
    PlacedRound& own = step.rounds.front();
    // Where a pool has run out, the marks or the tiles would be incomplete.
    const bool isOnDemand = !step.awaited.empty() && std::ranges::all_of(step.rounds, &PlacedRound::isAllSetUp);
    if (isOnDemand) own.markLookups();
    for (size_t i = 0; i < step.awaited.size(); ++i) {
        const PlaneClear& clear = step.awaited[i]->clear;
        isOnDemand ? step.rounds[1 + i].drawMarkedTiles(clear) : step.rounds[1 + i].drawPixels(&clear);
    }
    own.drawPixels(step.depthClear ? &*step.depthClear : nullptr);
}

void Renderer::end(Step& step, bool hasFailed) noexcept {
    if (hasFailed) engine_.drain();  // of the verdicts that are still to come
    const Ticket ticket = engine_.currentTicket();
    lastSteps_ = {lastSteps_[1], ticket};
    for (const size_t i : step.scratches) engine_.workspace().scratches[i].lastUse = ticket;
    step.pass->block().lastUse = ticket;
    for (const Deferred each : step.awaited) each->pass->block().lastUse = ticket;
}

}  // namespace tessera::cuda
