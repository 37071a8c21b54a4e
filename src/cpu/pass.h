// The draws to one framebuffer that have been recorded and not yet run, and everything that they keep alive.
#pragma once

#include <unordered_map>

#include "cpu/draw.h"
#include "cpu/image.h"
#include "support/arena.h"

namespace tessera::cpu {

// Sets of a framebuffer's attachments.
namespace attachments {
constexpr uint8_t kColors = 1, kDepthStencil = 2;
}  // namespace attachments

class Pass {
public:
    bool isOpen() const { return open_; }
    void open(const pipeline::Framebuffer& framebuffer);
    // Forgets everything.
    void close();

    const pipeline::Framebuffer& framebuffer() const { return framebuffer_; }
    const std::vector<const Draw*>& draws() const { return draws_; }
    const std::vector<Image*>& sampledImages() const { return sampledImages_; }
    Arena& arena() { return arena_; }
    bool isOverBudget() const;

    // Whether a draw that samples and writes these attachments has to wait for those before it.
    bool conflictsWith(uint8_t samples, uint8_t writes) const {
        return (samples & written_) != 0 || (writes & sampled_) != 0;
    }
    void add(const Draw& draw, uint8_t samples, uint8_t writes);

    void keep(const pipeline::Resource& resource) { use(resource); }
    void keep(const std::shared_ptr<const Program>& program);
    // Returns the storage that the pass will read.
    std::byte* keep(Buffer& buffer);
    // Returns the attachments that are among its levels.
    uint8_t keep(const pipeline::MipChain& chain);

    bool uses(const pipeline::Resource& resource) const { return uses_.contains(&resource); }
    bool reads(const Buffer& buffer) const;

private:
    struct Use {
        std::shared_ptr<const void> owner;
        std::byte* storage = nullptr;  // a buffer's
        uint8_t attachments = 0;       // that a chain or image is
        bool sampled = false;
    };

    Use& use(const pipeline::Resource& resource);

    bool open_ = false;
    pipeline::Framebuffer framebuffer_;
    Arena arena_;
    std::vector<const Draw*> draws_;
    std::unordered_map<const void*, Use> uses_;
    std::vector<std::shared_ptr<ZeroedMemory>> storages_;
    std::vector<Image*> sampledImages_;
    size_t replacedBytes_ = 0;  // of storage that only the pass keeps alive
    uint8_t sampled_ = 0, written_ = 0;
};

}  // namespace tessera::cpu
