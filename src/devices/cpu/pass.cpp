#include "devices/cpu/pass.h"

#include "devices/cpu/renderer.h"

namespace tessera::cpu {

Pass::RecordPool::Loan Pass::borrowRecords() {
    RecordPool::Loan records = RecordPool::borrow();
    records->arena.reset();
    records->draws.clear();
    return records;
}

const pipeline::Program& Pass::useProgram(const pipeline::Shaders& shaders, const pipeline::Variant& variant) {
    const std::shared_ptr<const Program> program = Program::find(shaders, variant);
    keepProgram(program);
    program_ = program.get();
    return *program_;
}

void Pass::append(const pipeline::Draw& draw, const pipeline::DrawCall& /*call*/) {
    records_->draws.push_back(new (records_->arena.allocateArray<Draw>(1)) Draw{draw, program_});
}

void Pass::execute() {
    for (const pipeline::PlaneClear& load : loads()) {
        for (uint32_t layer = 0; layer < load.layers; ++layer)
            Image::of(*load.image).clear(load.plane, load.firstLayer + layer, load.area, load.value, load.mask);
    }
    if (records_->draws.empty() || health()->isLost()) return;
    for (pipeline::Image* image : sampledImages()) Image::of(*image).prepareForSampling();
    const ShaderClock::Running clocks;
    Recycler<Renderer, 32>::borrow()->render(framebuffer(), records_->draws);
}

void Pass::releaseData() noexcept {
    pipeline::Pass::releaseData();
    records_ = nullptr;
}

}  // namespace tessera::cpu
