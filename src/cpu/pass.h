// A pass whose records and resources are all in host memory.
#pragma once

#include "cpu/draw.h"
#include "cpu/image.h"
#include "pipeline/recording/pass.h"
#include "support/arena.h"

namespace tessera::cpu {

class Pass final : public pipeline::Pass {
public:
    const std::vector<const Draw*>& draws() const { return draws_; }
    bool reads(const Buffer& buffer) const { return usesStorage(buffer, buffer.data()); }

    void close() override;
    const pipeline::Program& useProgram(const pipeline::Shaders& shaders, const pipeline::Variant& variant) override;
    std::byte* allocate(size_t bytes) override { return arena_.allocate(bytes); }
    std::byte* keep(pipeline::Buffer& buffer) override;
    std::byte* keepForWriting(pipeline::Buffer& buffer, size_t end) override;
    const pipeline::ImageMemory* levelsOf(const pipeline::MipChain& chain) override { return chain.memory(); }
    const std::byte* readOnHost(pipeline::Buffer& buffer) override { return Buffer::of(buffer).data(); }

private:
    void append(const pipeline::Draw& draw, const pipeline::DrawCall& call) override;
    size_t recordBytes() const override { return arena_.bytesInUse(); }

    Arena arena_;
    const Program* program_ = nullptr;
    std::vector<const Draw*> draws_;
    std::vector<std::shared_ptr<ZeroedMemory>> storages_;
};

}  // namespace tessera::cpu
