// Runs one client's passes on its engine.
#pragma once

#include <deque>
#include <list>

#include "devices/cuda/deferral.h"
#include "devices/cuda/placed_round.h"

namespace tessera::cuda {

class Renderer {
public:
    Renderer(Engine& engine, Program::Cache& programs);

    std::shared_ptr<Pass> createPass(std::shared_ptr<pipeline::QueueHealth> health);
    // It may return with the last round's pixels not launched yet, so that the next pass can be recorded meanwhile.
    void render(const std::shared_ptr<Pass>& pass);
    // Launches those. All below, and any other use of the engine but recording, needs that first. Failures go to the
    // pass's queue.
    void settle() noexcept;
    void settleIfReady() noexcept;
    bool isSettled() const { return step_ == nullptr; }

    // Before anything but a pass uses the image.
    void prepareDepth(const pipeline::Image& image);
    void prepareAllPlanes(Image& image);
    // Before the buffer changes.
    void completeReadersOf(const pipeline::BufferMemory& buffer);
    void completePassesOf(const pipeline::QueueHealth& queue);
    // Nothing will use the image again.
    void forget(const pipeline::Image& image);

private:
    using Deferred = std::list<DeferredPass>::iterator;
    static constexpr size_t kMostDeferred = Workspace::kScratchCount / 2 - 1;

    // A round, with the deferred passes that it draws on demand. Each has a scratch, and the round's own is first.
    struct Step {
        std::shared_ptr<Pass> pass;
        RoundPlan plan;
        bool isFirst = true;                                  // of its pass
        std::optional<pipeline::PlaneClear> depthClear = {};  // which is left to the pixels
        std::vector<Deferred> awaited = {};
        std::vector<size_t> scratches = {};
        std::deque<PlacedRound> rounds = {};
    };

    void prepareImages(Pass& pass);
    void dispatch(Pass& pass);
    bool tryToDefer(const std::shared_ptr<Pass>& pass, RoundPlan& plan, const pipeline::PlaneClear& depthClear);
    std::vector<Deferred> awaitSampled(Pass& pass, const RoundPlan& plan);
    Deferred deferredInto(const pipeline::Image& image);
    void complete(Deferred deferred);

    void begin(std::unique_ptr<Step> step, std::span<const pipeline::PlaneClear> loads);
    void chooseScratches(Step& step, bool runsAhead);
    void drawPixels(Step& step);
    void end(Step& step, bool hasFailed) noexcept;
    bool canRunAhead(Pass& pass, const RoundPlan& plan);
    void keepUntilDone(const Pass& pass);

    Engine& engine_;
    Program::Cache& programs_;
    RoundMemory memory_;
    std::vector<std::shared_ptr<RecordBlock>> blocks_;
    std::list<DeferredPass> deferred_;      // the oldest is first
    std::unique_ptr<Step> step_;            // whose pixels are still to be launched
    std::array<Ticket, 2> lastSteps_ = {};  // where they end; the latest is last
};

}  // namespace tessera::cuda
