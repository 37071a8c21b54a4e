// A pass whose records and resources are all in host memory.
#pragma once

#include "devices/cpu/image.h"
#include "pipeline/commands/recorded_pass.h"

namespace tessera::cpu {

class Pass final : public pipeline::RecordedPass {
public:
    const pipeline::Program& useProgram(const pipeline::Shaders& shaders, const pipeline::Variant& variant) override;
    std::byte* allocate(size_t bytes) override { return records_->arena.allocate(bytes); }
    const pipeline::ImageMemory* levelsOf(const pipeline::MipChain& chain) override { return chain.memory(); }
    void append(const pipeline::Draw& draw, const pipeline::DrawCall& call) override;

private:
    size_t recordBytes() const override { return records_->arena.bytesInUse(); }
    void execute() override;
    void draw();
    void releaseData() noexcept override;

    PassRecords::Loan records_ = PassRecords::borrow();
    const Program* program_ = nullptr;
};

}  // namespace tessera::cpu
