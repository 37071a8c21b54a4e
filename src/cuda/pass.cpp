#include "cuda/pass.h"

namespace tessera::cuda {
namespace {

// Expanding a series costs a launch, which a few draws do not repay.
constexpr uint32_t kAlikeBeforeSeries = 32;

bool differInConstantsOnly(const pipeline::Draw& first, const pipeline::Draw& second) {
    return first.stateNumber == second.stateNumber && static_cast<const pipeline::DrawExtent&>(first) == second;
}

// Programs often draw one mesh many times with other uniforms, and the records of those lie evenly apart.
bool addCopy(Draw& series, const pipeline::Draw& draw) {
    const auto distance = [&](size_t stage) {
        return draw.bindings.stages[stage].constants - series.bindings.stages[stage].constants;
    };
    const ptrdiff_t stride = series.copies == 1 ? distance(0) : series.viewStride;
    for (size_t stage = 0; stage < pipeline::kStageCount; ++stage)
        if (draw.shaders[stage] != nullptr && distance(stage) != series.copies * stride) return false;
    series.viewStride = static_cast<uint32_t>(stride);
    ++series.copies;
    return true;
}

}  // namespace

Pass::Pass(Program::Cache& programs, std::byte* deviceRecords) : programs_(programs) {
    setDeviceOffset(static_cast<ptrdiff_t>(addressOf(deviceRecords) - addressOf(records())));
}

void Pass::close() {
    pipeline::Pass::close();
    used_ = drawCount_ = 0;
    copies_.clear();
    draws_.clear();
    storages_.clear();
}

const pipeline::Program& Pass::useProgram(const pipeline::Shaders& shaders, const pipeline::Variant& variant) {
    const std::shared_ptr<const Program> program = programs_.program(shaders, variant);
    keepProgram(program);
    program_ = program.get();
    const void*& layout = copies_[program_];
    if (layout == nullptr) layout = onDevice(copy(program_->linkage().layout));
    layout_ = static_cast<const pipeline::VertexLayout*>(layout);
    return *program_;
}

std::byte* Pass::allocate(size_t bytes) {
    bytes = (bytes + 15) & ~size_t{15};
    if (bytes > kCapacity - used_) throw std::bad_alloc();
    return records_.data() + std::exchange(used_, used_ + bytes);
}

std::byte* Pass::keep(pipeline::Buffer& anyBuffer) {
    Buffer& buffer = Buffer::of(anyBuffer);
    Storage* storage = &buffer.storage();
    if (keepStorage(buffer, storage->device())) storage = storages_.emplace_back(buffer.share()).get();
    storage->noteUse();
    return storage->device();
}

std::byte* Pass::keepForWriting(pipeline::Buffer& buffer, size_t /*end*/) { return keep(buffer); }

const pipeline::ImageMemory* Pass::levelsOf(const pipeline::MipChain& chain) {
    const void*& known = copies_[&chain];
    if (known == nullptr) {
        auto* levels = allocateArray<pipeline::ImageMemory>(chain.levels().size());
        std::uninitialized_copy_n(chain.memory(), chain.levels().size(), levels);
        known = onDevice(levels);
    }
    return static_cast<const pipeline::ImageMemory*>(known);
}

const std::byte* Pass::readOnHost(pipeline::Buffer& buffer) {
    Storage& storage = Buffer::of(buffer).storage();
    storage.updateHost();
    return storage.host();
}

void Pass::append(const pipeline::Draw& draw, const pipeline::DrawCall& call) {
    ++drawCount_;
    alikeInARow_ = !draws_.empty() && differInConstantsOnly(draws_.back(), draw) ? alikeInARow_ + 1 : 0;
    if (alikeInARow_ > kAlikeBeforeSeries && addCopy(draws_.back(), draw)) return;
    Storage* indices = draw.indices.data != nullptr ? &Buffer::of(*call.indices).storage() : nullptr;
    draws_.push_back({draw, program_, layout_, indices});
}

}  // namespace tessera::cuda
