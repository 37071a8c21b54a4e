// A pass whose records lie in one block of host memory, which goes to the GPU in one copy.
#pragma once

#include "cuda/buffer.h"
#include "cuda/program.h"
#include "pipeline/recording/pass.h"

namespace tessera::cuda {

struct Draw : pipeline::Draw {
    const Program* program;
    const pipeline::VertexLayout* layout;  // on the device
    Storage* indexStorage;
    // It stands for so many draws. The views of each one's constants lie this many views after those of the one before.
    uint32_t copies = 1, viewStride = 0;
};

inline bool isStippled(const Draw& draw) {
    const pipeline::RasterState& state = draw.raster->state;
    const bool hasLines = draw.kind == pipeline::PrimitiveKind::Line ||
                          (draw.kind == pipeline::PrimitiveKind::Polygon &&
                           (state.fill[0] == pipeline::FillMode::Line || state.fill[1] == pipeline::FillMode::Line));
    return state.lineStippled && hasLines && draw.program->drawsPixels();
}

class Pass final : public pipeline::Pass {
public:
    // The budget, the largest draw beyond it, and the batches of a round.
    static constexpr size_t kCapacity = 16 << 20;

    // `deviceRecords` is where the block goes.
    Pass(Program::Cache& programs, std::byte* deviceRecords);

    const std::vector<Draw>& draws() const { return draws_; }
    const std::vector<std::shared_ptr<Storage>>& storages() const { return storages_; }
    const std::byte* records() const { return records_.data(); }
    bool reads(const Buffer& buffer) const { return usesStorage(buffer, buffer.storage().device()); }

    void close() override;
    const pipeline::Program& useProgram(const pipeline::Shaders& shaders, const pipeline::Variant& variant) override;
    std::byte* allocate(size_t bytes) override;
    std::byte* keep(pipeline::Buffer& buffer) override;
    std::byte* keepForWriting(pipeline::Buffer& buffer, size_t end) override;
    const pipeline::ImageMemory* levelsOf(const pipeline::MipChain& chain) override;
    const std::byte* readOnHost(pipeline::Buffer& buffer) override;

private:
    void append(const pipeline::Draw& draw, const pipeline::DrawCall& call) override;
    size_t recordBytes() const override { return used_ + drawCount_ * sizeof(Draw); }

    Program::Cache& programs_;
    ZeroedMemory records_{kCapacity};
    size_t used_ = 0;
    const Program* program_ = nullptr;
    const pipeline::VertexLayout* layout_ = nullptr;
    std::unordered_map<const void*, const void*> copies_;  // on the device: of a program's layout, or a chain's levels
    std::vector<Draw> draws_;
    uint32_t drawCount_ = 0;  // with their copies
    uint32_t alikeInARow_ = 0;
    std::vector<std::shared_ptr<Storage>> storages_;
};

}  // namespace tessera::cuda
