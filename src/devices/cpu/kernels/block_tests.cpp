#include "devices/cpu/kernels/block_tests.h"

namespace tessera::cpu {

using namespace pipeline;
using ir::Int;
using ir::Pointer;

void forEachStep(Int first, Int last, int32_t step, FunctionRef<void(Int)> body) {
    const ir::Variable<Int> position(first);
    ir::loop([&](ir::Region region) {
        body(position.get());
        position.set(position.get() + step);
        region.exitIf(position.get() > last);
    });
}

Int edgeToSample(Int perX, Int perY, Int fraction, const std::array<Int, 2>& steps) {
    const Int alongX = perX * steps[0], alongY = perY * steps[1];
    return shiftRightSigned(fraction + alongX + alongY, kSampleGridBits);
}

void BlockTests::forAllItems(FunctionRef<Int(Int)> step) {
    const Int count = load(job_, given(offsetof(RasterJob, count)));
    const ir::Variable<Int> done;
    ir::loop([&](ir::Region region) {
        done.set(step(done.get()));
        region.exitIf(done.get() >= count);
        if (lists_)
            region.exitIf(listed_.get() >=
                          load(job_, given(offsetof(RasterJob, enoughBlocks))) * uint32_t{sizeof(CoveredBlock)});
    });
    store(job_, done.get(), {offsetof(RasterJob, done)});
    store(job_, listed_.get(), {offsetof(RasterJob, blockBytes)});
    if (tests_.countsSamples) storeLanes(job_, passed_.get(), {}, {offsetof(RasterJob, samplesPassed)});
}

void BlockTests::run(const PixelPosition& corner, Coverage covered, const SampleDepths& depths, Int flags,
                     Pointer record) {
    for (unsigned sample = 0; sample < tests_.samples; ++sample) {
        covered[sample] = covered[sample] & samples_.isEnabled(sample);
        if (!tests_.polygonStipple) continue;
        const PixelPosition lane = positionInBlock();
        const PixelPosition pixel = TileAccess::absolute(targets_, {corner.x + lane.x, corner.y + lane.y});
        covered[sample] = covered[sample] & passesStipple(bindings_, flags, pixel.x, pixel.y);
    }
    const TileAccess pixels(targets_, {corner}, lanes_);
    const Coverage passed = testSamples(tests_, bindings_, pixels, flags, depths, covered);
    if (tests_.countsSamples) passed_.set(passed_.get() + countSamples(passed));
    if (lists_) list(corner, passed, record);
}

// Writes the entry in any case, and keeps it if it has a sample.
void BlockTests::list(const PixelPosition& corner, const Coverage& passed, Pointer record) {
    std::array<Int, 2> mask = {0, 0};
    for (unsigned sample = 0; sample < tests_.samples; ++sample)
        mask[sample / 2] = mask[sample / 2] | ballot(passed[sample]) << (sample % 2 * CoveredBlock::kSampleShift);
    const Pointer entry = loadPointer(job_, given(offsetof(RasterJob, blocks))) + listed_.get();
    store(entry, record, {offsetof(CoveredBlock, record)});
    store(entry, corner.x | corner.y << 16, {offsetof(CoveredBlock, x)});
    store(entry, mask[0], {offsetof(CoveredBlock, mask)});
    store(entry, mask[1], {offsetof(CoveredBlock, mask) + 4});
    listed_.set(listed_.get() + select((mask[0] | mask[1]) != 0, Int(uint32_t{sizeof(CoveredBlock)}), Int(0)));
}

}  // namespace tessera::cpu
