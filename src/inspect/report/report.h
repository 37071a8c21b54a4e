// --report: gathers what goes on in one frame.
#pragma once

#include "inspect/draw.h"
#include "inspect/report/page.h"
#include "support/digest.h"

namespace tessera::inspect {

class Report {
public:
    void beforeDraw(const Draw& draw);
    void afterDraw(const Draw& draw, uint64_t passed, double milliseconds);
    void afterFill(Replayer& replayer, std::string_view how, std::string_view framebuffer,
                   const pipeline::Framebuffer& targets);
    FrameReport finish(Replayer& replayer);

private:
    void enterPass(Replayer& replayer, std::string_view framebuffer, const pipeline::Framebuffer& targets);
    void closePass(Replayer& replayer);
    Pixel corner() const;
    Snapshot thumbnail(Replayer& replayer) const;
    void compileKernels(const Draw& draw);
    void describeShaders(const Draw& draw);
    void beforeDispatch(const Draw& draw);
    void afterDispatch(const Draw& draw);
    void countWritten(const Draw& draw, uint64_t passed);

    FrameReport frame_;
    size_t draws_ = 0;
    std::set<Digest> compiled_;

    // Of the open pass.
    pipeline::Framebuffer targets_;
    std::vector<std::shared_ptr<pipeline::Resource>> images_;
    std::shared_ptr<pipeline::Image> overdraw_;
    std::array<float, 2> reached_ = {};  // by the viewports, since the targets had another size

    // Of the draw in hand.
    StepReport step_;
    Snapshot before_;
};

}  // namespace tessera::inspect
