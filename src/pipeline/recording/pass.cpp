#include "pipeline/recording/pass.h"

namespace tessera::pipeline {

void Pass::open(const Framebuffer& framebuffer) {
    framebuffer_ = framebuffer;
    const auto attach = [&](const Attachment& attachment, uint8_t kind) {
        if (attachment.image != nullptr) use(*attachment.image).attachments |= kind;
    };
    for (const Attachment& color : framebuffer.colors) attach(color, attachments::kColors);
    attach(framebuffer.depth, attachments::kDepthStencil);
    attach(framebuffer.stencil, attachments::kDepthStencil);
    zeros_ = onDevice(copy(std::array<std::byte, 48>{})->data());
    open_ = true;
}

void Pass::close() {
    open_ = false;
    uses_.clear();
    sampledImages_.clear();
    replacedBytes_ = deletedBytes_ = bytesSinceCensus_ = 0;
    sampled_ = written_ = 0;
}

bool Pass::isOverBudget() const {
    constexpr size_t kBudget = 4 << 20, kMostResources = 8192;
    return recordBytes() + replacedBytes_ + deletedBytes_ > kBudget || uses_.size() > kMostResources;
}

void Pass::add(const Draw& draw, const DrawCall& call, uint8_t samples, uint8_t writes) {
    append(draw, call);
    sampled_ |= samples;
    written_ |= writes;
}

Pass::Use& Pass::use(const Resource& resource) {
    Use& found = uses_[&resource];
    if (found.owner == nullptr) found.owner = resource.shared_from_this();
    return found;
}

// Nothing tells a pass that the client has deleted a resource, so it looks now and then.
void Pass::weigh(Use& resource, size_t bytes) {
    constexpr size_t kCensusInterval = 16 << 20;
    resource.bytes = bytes;
    bytesSinceCensus_ += bytes;
    if (bytesSinceCensus_ < kCensusInterval) return;
    bytesSinceCensus_ = deletedBytes_ = 0;
    for (const auto& [address, each] : uses_) deletedBytes_ += each.owner.use_count() == 1 ? each.bytes : 0;
}

bool Pass::keepProgram(const std::shared_ptr<const Program>& program) {
    Use& found = uses_[program.get()];
    if (found.owner != nullptr) return false;
    found.owner = program;
    return true;
}

bool Pass::keepStorage(const Buffer& buffer, std::byte* storage) {
    Use& found = use(buffer);
    if (found.storage == storage) return false;
    if (found.storage != nullptr) replacedBytes_ += buffer.size();
    found.storage = storage;
    weigh(found, buffer.size());
    return true;
}

uint8_t Pass::keep(const MipChain& chain) {
    Use& found = use(chain);
    if (found.sampled) return found.attachments;
    size_t bytes = 0;
    for (const std::shared_ptr<Image>& level : chain.levels()) {
        bytes += size_t{layoutOf(level->shape().format).planes()} * level->memory().planeStride;
        found.attachments |= use(*level).attachments;
        sampledImages_.push_back(level.get());
    }
    found.sampled = true;
    weigh(found, bytes);
    return found.attachments;
}

bool Pass::usesStorage(const Buffer& buffer, const std::byte* storage) const {
    const auto found = uses_.find(static_cast<const Resource*>(&buffer));
    return found != uses_.end() && found->second.storage == storage;
}

}  // namespace tessera::pipeline
