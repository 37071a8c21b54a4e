// A pass whose records lie in one block of host memory, which goes to the GPU in one copy.
#pragma once

#include "devices/cuda/planning/draw.h"
#include "pipeline/commands/pass.h"
#include "support/tasks/scratch.h"

namespace tessera::cuda {

class Renderer;
class Transfers;

class Pass final : public pipeline::Pass {
public:
    // The budget, the largest draw beyond it, and the batches of a round.
    static constexpr size_t kCapacity = 16 << 20;

    Pass(Engine& engine, Renderer& renderer, Transfers& transfers, Program::Cache& programs);

    const std::vector<Draw>& draws() const { return records_->draws; }
    const std::byte* records() const { return records_->block.data(); }

    const pipeline::Program& useProgram(const pipeline::Shaders& shaders, const pipeline::Variant& variant) override;
    std::byte* allocate(size_t bytes) override;
    const pipeline::ImageMemory* levelsOf(const pipeline::MipChain& chain) override;

private:
    struct Records {
        ZeroedMemory block{kCapacity};
        std::vector<Draw> draws;
        std::unordered_map<const void*, const void*> copies;  // on the device: of a layout, or a chain's levels
    };
    using RecordPool = Recycler<Records, 20>;

    void append(const pipeline::Draw& draw, const pipeline::DrawCall& call) override;
    size_t recordBytes() const override { return used_ + drawCount() * sizeof(Draw); }
    void execute() override;
    void releaseData() noexcept override;

    Engine& engine_;
    Renderer& renderer_;
    Transfers& transfers_;
    Program::Cache& programs_;

    RecordPool::Loan records_ = RecordPool::borrow();
    size_t used_ = 0;
    const Program* program_ = nullptr;
    const pipeline::VertexLayout* layout_ = nullptr;
    uint32_t alikeInARow_ = 0;
};

}  // namespace tessera::cuda
