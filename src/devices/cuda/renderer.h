// Runs one client's passes on its engine.
#pragma once

#include <list>

#include "devices/cuda/deferral.h"
#include "devices/cuda/placed_round.h"

namespace tessera::cuda {

class Renderer {
public:
    Renderer(Engine& engine, Program::Cache& programs);

    std::shared_ptr<Pass> createPass(std::shared_ptr<pipeline::QueueHealth> health);
    // It returns once the geometry is done, with the pixels launched.
    void render(const std::shared_ptr<Pass>& pass);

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

    // A round, with the passes that it draws on demand.
    struct Step {
        Pass& pass;
        const RoundPlan& plan;
        std::span<const pipeline::PlaneClear> loads;
        bool isFirst = true;  // of its pass
        std::vector<Deferred> awaited = {};
    };

    void prepareImages(Pass& pass);
    bool tryToDefer(const std::shared_ptr<Pass>& pass, RoundPlan& plan);
    std::vector<Deferred> awaitSampled(Pass& pass, const RoundPlan& plan);
    Deferred deferredInto(const pipeline::Image& image);
    void complete(Deferred deferred);

    void draw(const Step& step);
    void launch(const Step& step, bool runsAhead, std::span<const size_t> scratches);
    bool canRunAhead(Pass& pass, const RoundPlan& plan);
    void keepUntilDone(const Pass& pass);

    Engine& engine_;
    Program::Cache& programs_;
    RoundMemory memory_;
    std::vector<std::shared_ptr<RecordBlock>> blocks_;
    std::list<DeferredPass> deferred_;      // the oldest is first
    std::array<Ticket, 2> lastSteps_ = {};  // where they end; the latest is last
};

}  // namespace tessera::cuda
