// Runs a pass in rounds: vertices, geometry shaders, capture, setup and pixels, each as launches over the whole round.
#pragma once

#include "devices/cuda/pass.h"
#include "devices/cuda/planning/planner.h"

namespace tessera::cuda {

class Renderer {
public:
    // It and render() need the engine's lock.
    explicit Renderer(Engine& engine);

    // Where the records of each pass go in turn.
    std::byte* records() const { return records_.data(); }
    // Returns without waiting. The pass may then be closed.
    void render(Pass& pass);

private:
    struct Lasting {
        uint64_t captureStart;
        uint32_t stipple;
    };

    void aim(Pass& pass);
    const CaptureJob* describeCapture(Pass& pass) const;
    void placeRound();
    void expandMultiDraws(const MultiDraw* multiDraws);
    void runGeometry(const CaptureJob* capture);
    void attempt(Span slots);
    void drawPixels(const Run& run, Span slots, uint32_t attemptEnd) const;
    void completeRound();
    size_t binBytes() const;

    template <class... Arguments>
    void launch(Kernel kernel, uint32_t threads, const Arguments&... arguments) const {
        engine_.stream().launch(kernel, {divideUp(threads, kBlockSize)}, std::min(threads, kBlockSize), round_,
                                arguments...);
    }

    Engine& engine_;
    LazyModule multiDraw_, setup_, capture_;
    Allocation records_, clippers_, lasting_, scratch_;
    PinnedMemory ranOut_;
    Event setUp_;

    uint32_t* clock_ = nullptr;  // of the pass's queue
    const Target* targets_ = nullptr;
    uint32_t layers_ = 0, samples_ = 0, cells_ = 0;
    RoundPlan plan_;
    Round round_ = {};
    MultiDrawJob expansion_ = {};
};

}  // namespace tessera::cuda
