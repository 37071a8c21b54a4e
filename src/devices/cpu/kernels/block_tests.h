// What the rasterising kernels do with a block once they know its coverage: the early tests, and listing it for
// shading.
#pragma once

#include "devices/cpu/kernels/generators.h"
#include "devices/cpu/kernels/tile_access.h"
#include "pipeline/output/sample_tests.h"

namespace tessera::cpu {

// for (i = first; i <= last; i += step), where there is at least one iteration.
void forEachStep(ir::Int first, ir::Int last, int32_t step, FunctionRef<void(ir::Int)> body);

// How much an edge function gains from a pixel's centre to one of its samples, rounded so that signs are exact.
// `fraction` is fractionOf() the function, and `steps` are the sample's.
ir::Int edgeToSample(ir::Int perX, ir::Int perY, ir::Int fraction, const std::array<ir::Int, 2>& steps);

// The kernel's job begins with a RasterJob, and its third argument is the TileTargets.
class BlockTests {
public:
    explicit BlockTests(const KernelInputs& inputs)
        : tests_(inputs.linkage.earlyTests), lists_(inputs.linkage.shades), lanes_(inputs.lanes) {}

    const pipeline::SampleGroup& samples() const { return samples_; }

    void run(const PixelPosition& corner, pipeline::Coverage covered, const pipeline::SampleDepths& depths,
             ir::Int flags, ir::Pointer record);
    // Calls `step` with the number of items done, and takes from it the new number, until the job or the list ends.
    void forAllItems(FunctionRef<ir::Int(ir::Int)> step);

private:
    void list(const PixelPosition& corner, const pipeline::Coverage& passed, ir::Pointer record);

    const pipeline::TestMode& tests_;
    bool lists_;
    unsigned lanes_;
    ir::Pointer bindings_ = ir::parameter(0), job_ = ir::parameter(1), targets_ = ir::parameter(2);
    pipeline::SampleGroup samples_{tests_, TileAccess(targets_, {}, lanes_)};
    ir::Variable<ir::Int> listed_, passed_;
};

}  // namespace tessera::cpu
