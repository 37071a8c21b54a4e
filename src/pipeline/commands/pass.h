// A render pass: clears, and then draws to one framebuffer. This is what it uses. An Encoder says what its draws are.
#pragma once

#include "pipeline/commands/clear.h"
#include "pipeline/commands/command.h"
#include "pipeline/stages/variant.h"
#include "pipeline/stages/vertex_fetch.h"

namespace tessera::pipeline {

// Sets of a framebuffer's attachments.
namespace attachments {
constexpr uint8_t kColors = 1, kDepthStencil = 2;
}  // namespace attachments

template <class Visit>
void forEachAttachment(const Framebuffer& framebuffer, const Visit& visit) {
    const auto visitIfPresent = [&](const Attachment& attachment, uint8_t kind) {
        if (attachment.image != nullptr) visit(*attachment.image, kind);
    };
    for (const Attachment& color : framebuffer.colors) visitIfPresent(color, attachments::kColors);
    visitIfPresent(framebuffer.depth, attachments::kDepthStencil);
    visitIfPresent(framebuffer.stencil, attachments::kDepthStencil);
}

class Pass : public Command {
public:
    // Whether the clear does the same before the pass's draws as after them. So it is with the views of an atlas, each
    // of which clears its own rectangle.
    bool canLoad(const PlaneClear& clear) const;
    void addLoad(const PlaneClear& clear);

    // From here on it takes draws.
    bool hasFramebuffer() const { return hasFramebuffer_; }
    bool canDrawTo(const Framebuffer& framebuffer) const;
    void setFramebuffer(const Framebuffer& framebuffer);
    const Framebuffer& framebuffer() const { return framebuffer_; }

    size_t drawCount() const { return drawCount_; }
    virtual bool isFull() const;
    size_t weight() const override { return Command::weight() + recordBytes(); }

    // Whether a draw that samples and writes these attachments has to wait for those before it.
    bool conflictsWith(uint8_t samples, uint8_t writes) const {
        return (samples & written_) != 0 || (writes & sampled_) != 0;
    }
    // The draws that are added from now on stay inside this area.
    void noteReach(const Bounds& area);
    void noteDraw(uint8_t samples, uint8_t writes) {
        ++drawCount_;
        sampled_ |= samples;
        written_ |= writes;
    }

    // Returns whether it is new to the pass.
    bool keep(const Shader& shader);
    void keep(Counter& counter) { use(counter, usage::kReads | usage::kWrites); }
    // These two return the device's address of the memory that the pass will use, which is up to `end`.
    std::byte* keep(Buffer& buffer, size_t end);
    std::byte* keepForWriting(Buffer& buffer, ByteRange range);
    // The elements of an array that a draw may read. Their count is zero if there are none.
    AttributeStream keepElements(const VertexAttribute& attribute);
    // Returns the attachments that are among its levels.
    uint8_t keep(const MipChain& chain);
    // The buffers and images that the draw's shaders write.
    void keepShaderWrites(const DrawState& state);

protected:
    struct BufferWrite {
        BufferMemory* memory;
        ByteRange range;
    };

    const std::vector<PlaneClear>& loads() const { return loads_; }
    const std::vector<Image*>& sampledImages() const { return sampledImages_; }
    const std::vector<Image*>& writtenImages() const { return writtenImages_; }  // by shaders; they are sampled too
    const std::vector<BufferMemory*>& buffers() const { return buffers_; }
    const std::vector<BufferWrite>& bufferWrites() const { return bufferWrites_; }

    void keepAlive(std::shared_ptr<const void> owner);
    void releaseData() noexcept override;

private:
    struct Kept {
        std::shared_ptr<const void> owner;
        uint8_t attachments = 0;  // among the levels of a chain
    };

    virtual size_t recordBytes() const = 0;
    uint8_t attachmentsThatAre(const Image& image) const;

    std::vector<PlaneClear> loads_;
    bool hasFramebuffer_ = false;
    Framebuffer framebuffer_;
    std::vector<Bounds> reaches_;

    std::unordered_map<const void*, Kept> kept_;  // shaders, programs and chains
    std::vector<Image*> sampledImages_, writtenImages_;
    std::vector<BufferMemory*> buffers_;
    std::vector<BufferWrite> bufferWrites_;
    const BufferMemory* lastBuffer_ = nullptr;
    size_t drawCount_ = 0;
    uint8_t sampled_ = 0, written_ = 0;
};

}  // namespace tessera::pipeline
