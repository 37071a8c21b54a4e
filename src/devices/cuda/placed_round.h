// A planned round with its share of scratch memory, and the launches that draw it:
//
//     prepare -> vertices -> geometry shaders -> capture -> [ setup and binning -> verdict -> pixels ]
//
// The part in brackets is an attempt. Setup draws on pools of fixed size, and nobody knows beforehand whether they
// suffice. So it tells the host how far it got, and, rarely, further attempts take the slots that were left. All else
// runs exactly once.
#pragma once

#include "devices/cuda/image.h"
#include "devices/cuda/pass.h"
#include "devices/cuda/planning/planner.h"

namespace tessera::cuda {

// What a renderer's rounds hand on to each other.
struct RoundMemory {
    struct Carried {
        uint64_t captureStart;
        uint32_t stipple;
    };
    using Verdicts = std::array<uint32_t, Workspace::kScratchCount + 1>;  // the last is for those that nobody reads

    Allocation carried;
    std::shared_ptr<Verdicts> verdicts;  // on the host
    bool needsLargePools = false;        // a small one has run out before
};

// The most that a round on this framebuffer can have.
uint32_t mostSlotsOn(const pipeline::Framebuffer& framebuffer);

class PlacedRound {
public:
    // Launches all up to the first verdict, in the workspace's scratch of that number. To run ahead is to do that on
    // the engine's side stream.
    PlacedRound(Engine& engine, RoundMemory& memory, Pass& pass, const RoundPlan& plan, bool runsAhead, size_t scratch,
                bool uploadsRecords);

    bool hasVerdict() const { return needsNoVerdict_ || std::atomic_ref(*round_.verdict).load() != 0; }
    // Waits for it.
    bool isAllSetUp() { return endOfSetUp() == plan_.slots; }
    // After this clear of the whole depth image, if there is one. See depthClearOf().
    void drawPixels(const pipeline::PlaneClear* clear);

    // These two need all to be set up.
    void markLookups() const;
    // Clears the marked tiles of its depth image, and draws on those alone.
    void drawMarkedTiles(const pipeline::PlaneClear& clear) const;

private:
    // Of a pixel kernel: the corner of the first, the size of each, and how many they are.
    struct Blocks {
        int32_t left, bottom, width, height;
        Grid grid;
    };

    void layOutBins();
    void place(Workspace::Scratch& scratch);
    bool cannotRunOut() const;
    void prepare(bool uploadsRecords);
    void runGeometry();
    void launchVertices(const Run& run) const;
    void attempt(Span slots);
    uint32_t endOfSetUp();
    PixelJob jobFor(const Run& run, Span slots) const;
    Blocks blocksOver(const pipeline::Bounds& area) const;
    bool isWorthSplitting(const pipeline::Bounds& area, Span slots) const;
    void launchEachGroup(Kernel kernel, Grid grid, PixelJob job) const;
    void launchSplit(Phase phase, const Run& run, Span slots) const;
    void launchPixels(const Run& run, Span slots, const pipeline::PlaneClear* clear) const;
    uint32_t mostBlocks(const ShaderKernel& kernel) const;

    // Of the geometry.
    const Stream& stream() const { return runsAhead_ ? engine_.sideStream() : engine_.stream(); }
    template <class... Arguments>
    void launch(Kernel kernel, uint32_t threads, const Arguments&... arguments) const {
        stream().launch(kernel, {divideUp(threads, kBlockSize)}, std::min(threads, kBlockSize), round_, arguments...);
    }

    Engine& engine_;
    RoundMemory& memory_;
    Pass& pass_;
    const RoundPlan& plan_;
    const Pass::Tables& tables_;
    bool runsAhead_, needsNoVerdict_ = false;

    Round round_ = {};
    size_t zeroedBytes_ = 0;
    Batch* firstBatches_ = nullptr;  // and then the multi-draws
    MultiDrawJob expansion_ = {};
    pipeline::Clipper* clippers_ = nullptr;
    uint32_t clipperCount_ = 0, arrayBlocks_ = 0;
    uint32_t* tiles_ = nullptr;
    Span attempt_ = {};
};

}  // namespace tessera::cuda
