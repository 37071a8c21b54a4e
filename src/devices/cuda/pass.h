// A pass whose records lie in one block of host memory, which goes to the GPU in one copy.
#pragma once

#include "devices/cuda/planning/draw.h"
#include "pipeline/commands/recorded_pass.h"

namespace tessera::cuda {

class Renderer;

// Records point to each other, so their place on the GPU is fixed before the first is written.
struct RecordBlock {
    // A full pass takes a quarter. The rest is for the largest draw beyond that.
    static constexpr size_t kBytes = 4 << 20;

    Allocation device;
    Ticket lastUse = 0;
    std::unique_ptr<std::byte[]> host = std::make_unique_for_overwrite<std::byte[]>(kBytes);
    std::vector<Draw> draws;
};

class Pass final : public pipeline::RecordedPass, public std::enable_shared_from_this<Pass> {
public:
    Pass(Renderer& renderer, Program::Cache& cache, std::shared_ptr<RecordBlock> block);

    const pipeline::Program& useProgram(const pipeline::Shaders& shaders, const pipeline::Variant& variant) override;
    void append(const pipeline::Draw& draw, const pipeline::DrawCall& call) override;
    std::byte* allocate(size_t bytes) override;
    const pipeline::ImageMemory* levelsOf(const pipeline::MipChain& chain) override;
    bool isFull() const override;
    // The server calls it at once, since commands reach it in their order.
    void execute() override;

    using RecordedPass::buffers;
    using RecordedPass::bufferWrites;
    using RecordedPass::health;
    using RecordedPass::loads;
    using RecordedPass::sampledImages;
    using RecordedPass::writtenImages;
    std::span<Draw> draws() const { return block_->draws; }
    const std::vector<std::shared_ptr<const Program>>& programs() const { return programs_; }
    RecordBlock& block() const { return *block_; }
    std::span<const std::byte> records() const { return {block_->host.get(), used_}; }

    void findSampledImages();
    // On the device. The first call completes the records.
    struct Tables {
        const Target* targets;
        const DrawRecord* draws;
        const CaptureJob* capture;
    };
    const Tables& tables(uint64_t* captureStart);

private:
    size_t recordBytes() const override { return used_ + draws().size() * sizeof(DrawRecord); }

    Renderer& renderer_;
    Program::Cache& cache_;
    std::shared_ptr<RecordBlock> block_;
    size_t used_ = 0;

    std::vector<std::shared_ptr<const Program>> programs_;
    std::unordered_map<const Program*, const pipeline::VertexLayout*> layouts_;  // on the device
    std::unordered_map<const pipeline::MipChain*, pipeline::ImageMemory*> levels_;
    const Program* program_ = nullptr;
    const pipeline::VertexLayout* layout_ = nullptr;
    uint32_t alikeInARow_ = 0;
    std::optional<Tables> tables_;
};

}  // namespace tessera::cuda
