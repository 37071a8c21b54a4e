// A pass whose records and resources are all in host memory.
#pragma once

#include "devices/cpu/draw.h"
#include "devices/cpu/image.h"
#include "pipeline/commands/pass.h"
#include "support/arena.h"
#include "support/tasks/scratch.h"

namespace tessera::cpu {

class Pass final : public pipeline::Pass {
public:
    const pipeline::Program& useProgram(const pipeline::Shaders& shaders, const pipeline::Variant& variant) override;
    std::byte* allocate(size_t bytes) override { return records_->arena.allocate(bytes); }
    const pipeline::ImageMemory* levelsOf(const pipeline::MipChain& chain) override { return chain.memory(); }

private:
    struct Records {
        Arena arena;
        std::vector<const Draw*> draws;
    };
    using RecordPool = Recycler<Records, 16>;

    static RecordPool::Loan borrowRecords();

    void append(const pipeline::Draw& draw, const pipeline::DrawCall& call) override;
    size_t recordBytes() const override { return records_->arena.bytesInUse(); }
    void execute() override;
    void releaseData() noexcept override;

    RecordPool::Loan records_ = borrowRecords();
    const Program* program_ = nullptr;
};

}  // namespace tessera::cpu
