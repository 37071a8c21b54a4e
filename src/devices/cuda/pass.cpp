#include "devices/cuda/pass.h"

#include "devices/cuda/image.h"
#include "devices/cuda/renderer.h"

namespace tessera::cuda {
namespace {

// Expanding a multi-draw costs a launch, which a few draws do not repay.
constexpr uint32_t kAlikeBeforeMultiDraw = 32;

bool differInConstantsOnly(const pipeline::Draw& first, const pipeline::Draw& second) {
    return first.stateNumber == second.stateNumber && static_cast<const pipeline::DrawExtent&>(first) == second;
}

// Programs often draw one mesh many times with other uniforms, and the records of those lie evenly apart.
bool addCopy(Draw& multiDraw, const pipeline::Draw& draw) {
    const auto distance = [&](size_t stage) {
        return draw.bindings.stages[stage].constants - multiDraw.bindings.stages[stage].constants;
    };
    const ptrdiff_t stride = multiDraw.copies == 1 ? distance(0) : multiDraw.viewStride;
    for (size_t stage = 0; stage < pipeline::kStageCount; ++stage)
        if (draw.shaders[stage] != nullptr && distance(stage) != multiDraw.copies * stride) return false;
    multiDraw.viewStride = static_cast<uint32_t>(stride);
    ++multiDraw.copies;
    return true;
}

}  // namespace

Pass::Pass(Engine& engine, Renderer& renderer, Transfers& transfers, Program::Cache& programs)
    : engine_(engine), renderer_(renderer), transfers_(transfers), programs_(programs) {
    records_->draws.clear();
    records_->copies.clear();
    setDeviceOffset(static_cast<ptrdiff_t>(addressOf(renderer.records()) - addressOf(records())));
}

const pipeline::Program& Pass::useProgram(const pipeline::Shaders& shaders, const pipeline::Variant& variant) {
    const std::shared_ptr<const Program> program = programs_.program(shaders, variant);
    keepProgram(program);
    program_ = program.get();
    const void*& layout = records_->copies[program_];
    if (layout == nullptr) layout = onDevice(copy(program_->linkage().layout));
    layout_ = static_cast<const pipeline::VertexLayout*>(layout);
    return *program_;
}

std::byte* Pass::allocate(size_t bytes) {
    bytes = (bytes + 15) & ~size_t{15};
    if (bytes > kCapacity - used_) throw std::bad_alloc();
    return records_->block.data() + std::exchange(used_, used_ + bytes);
}

const pipeline::ImageMemory* Pass::levelsOf(const pipeline::MipChain& chain) {
    const void*& known = records_->copies[&chain];
    if (known == nullptr) {
        auto* levels = allocateArray<pipeline::ImageMemory>(chain.levels().size());
        std::uninitialized_copy_n(chain.memory(), chain.levels().size(), levels);
        known = onDevice(levels);
    }
    return static_cast<const pipeline::ImageMemory*>(known);
}

void Pass::append(const pipeline::Draw& draw, const pipeline::DrawCall& call) {
    alikeInARow_ =
        !records_->draws.empty() && differInConstantsOnly(records_->draws.back(), draw) ? alikeInARow_ + 1 : 0;
    if (alikeInARow_ > kAlikeBeforeMultiDraw && addCopy(records_->draws.back(), draw)) return;
    BufferMemory* indices = draw.indices.data != nullptr ? &BufferMemory::of(*call.indices->memory()) : nullptr;
    records_->draws.push_back({draw, program_, layout_, indices});
}

void Pass::execute() {
    const Engine::Lock lock(engine_);
    for (const pipeline::PlaneClear& load : loads()) transfers_.clear(load);
    if (draws().empty() || health()->isLost()) return;
    for (pipeline::BufferMemory* buffer : buffers()) BufferMemory::of(*buffer).updateDevice();
    renderer_.render(*this);
    for (const auto& [memory, range] : bufferWrites()) BufferMemory::of(*memory).noteDeviceWrite(range);
}

void Pass::releaseData() noexcept {
    pipeline::Pass::releaseData();
    records_ = nullptr;
}

}  // namespace tessera::cuda
