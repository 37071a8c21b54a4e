// A small picture leaves most of the GPU idle, so its time is that of one kernel after another. But geometry seldom
// needs the pixels before it. So while the GPU has room, it runs ahead on a second stream, in other scratch memory:
//
//     side stream              [ geometry 2 ]    [ geometry 3 ]
//     stream   [ geometry 1 ][ pixels 1       ][ pixels 2       ][ pixels 3 ]
//
// The host waits for each round's verdict before it launches the pixels, and that alone orders the two streams.
#include "devices/cuda/renderer.h"

#include <deque>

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
    prepareImages(*pass);
    if (pass->draws().empty() || pass->health()->isLost()) return clearPlanes(engine_, pass->loads());
    for (const auto& [memory, range] : pass->bufferWrites()) completeReadersOf(*memory);
    for (pipeline::BufferMemory* buffer : pass->buffers()) BufferMemory::of(*buffer).prepare();
    const ScopeExit noteWrites([&] {
        for (const auto& [memory, range] : pass->bufferWrites()) BufferMemory::of(*memory).noteDeviceWrite(range);
    });

    bool isFirst = true;
    planRounds(pass->draws(), mostSlotsOn(pass->framebuffer()), [&](RoundPlan&& plan) {
        if (!std::exchange(isFirst, false)) return draw({*pass, plan, {}, false});
        if (!tryToDefer(pass, plan)) draw({*pass, plan, pass->loads(), true, awaitSampled(*pass, plan)});
    });
    if (isFirst) clearPlanes(engine_, pass->loads());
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
    pass.findSampledImages();
}

// ---- Images on demand

bool Renderer::tryToDefer(const std::shared_ptr<Pass>& pass, RoundPlan& plan) {
    const PlaneClear* const clear = clearToDefer(*pass, plan);
    if (clear == nullptr) return false;
    if (uint32_t& eager = Image::of(*clear->image).eagerPasses; eager != 0) return --eager, false;
    if (deferred_.size() == kMostDeferred) complete(deferred_.begin());
    std::vector<PlaneClear> others = pass->loads();
    std::erase_if(others, [&](const PlaneClear& load) { return load.image == clear->image && load.plane == 0; });
    clearPlanes(engine_, others);
    deferred_.push_back({pass, std::move(plan), *clear});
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

// If that fails it stays deferred, since drawing it again from its clear is harmless.
void Renderer::complete(Deferred deferred) {
    draw({*deferred->pass, deferred->plan, {&deferred->clear, 1}});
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
    return !plan.area.empty() && !plan.counts && !plan.stippled &&
           !anyProgram(pass, [](const Program& each) { return each.samplesBeforePixels(); }) &&
           engine_.hasReached(pass.block().lastUse) && std::ranges::all_of(pass.buffers(), isReady);
}

void Renderer::keepUntilDone(const Pass& pass) {
    engine_.keepUntilDone(pass.health());
    for (const auto& program : pass.programs()) engine_.keepUntilDone(program);
}

// At most two steps are in flight while there is room, so the scratch memory suffices for both.
void Renderer::draw(const Step& step) {
    const bool hasRoom = !engine_.gpu().isCrowded();
    if (hasRoom && step.isFirst) engine_.waitFor(lastSteps_[0]);
    const bool runsAhead =
        hasRoom && step.isFirst && !engine_.isIdle() && canRunAhead(step.pass, step.plan) &&
        std::ranges::all_of(step.awaited, [&](Deferred each) { return canRunAhead(*each->pass, each->plan); });

    // Rounds that run ahead need scratch that is free now. For the others the stream's order sees to that.
    auto& scratches = engine_.workspace().scratches;
    std::vector<size_t> chosen;
    for (size_t i = 0; i < scratches.size() && chosen.size() <= step.awaited.size(); ++i) {
        const bool isNeeded = scratches.size() - i == step.awaited.size() + 1 - chosen.size();
        if (runsAhead && isNeeded) engine_.waitFor(scratches[i].lastUse);
        if (!runsAhead || engine_.hasReached(scratches[i].lastUse)) chosen.push_back(i);
    }

    launch(step, runsAhead, chosen);
    if (hasRoom) engine_.signal();
}

void Renderer::launch(const Step& step, bool runsAhead, std::span<const size_t> scratches) {
    std::vector<Pass*> passes = {&step.pass};
    for (const Deferred each : step.awaited) passes.push_back(each->pass.get());
    for (const Pass* pass : passes) keepUntilDone(*pass);
    const ScopeExit noteUses([&, failures = std::uncaught_exceptions()] {
        if (std::uncaught_exceptions() > failures) engine_.drain();  // of the verdicts that are still to come
        lastSteps_ = {lastSteps_[1], engine_.currentTicket()};
        for (const size_t i : scratches) engine_.workspace().scratches[i].lastUse = engine_.currentTicket();
        for (const Pass* pass : passes) pass->block().lastUse = engine_.currentTicket();
    });

    PlacedRound round(engine_, memory_, step.pass, step.plan, runsAhead, scratches[0], step.isFirst);
    std::deque<PlacedRound> awaited;
    for (const Deferred each : step.awaited)
        awaited.emplace_back(engine_, memory_, *each->pass, each->plan, runsAhead, scratches[awaited.size() + 1], true);
    clearPlanes(engine_, step.loads);

    // Where a pool has run out, the marks or the tiles would be incomplete.
    const bool isOnDemand =
        !awaited.empty() && round.isAllSetUp() && std::ranges::all_of(awaited, &PlacedRound::isAllSetUp);
    if (isOnDemand) round.markLookups();
    for (size_t i = 0; i < awaited.size(); ++i) {
        const DeferredPass& deferred = *step.awaited[i];
        if (isOnDemand) {
            awaited[i].drawMarkedTiles(deferred.image(), deferred.clear.value);
        } else {
            clearPlanes(engine_, {&deferred.clear, 1});
            awaited[i].drawPixels();
        }
    }
    round.drawPixels();
}

}  // namespace tessera::cuda
