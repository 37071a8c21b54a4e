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
    replacedBytes_ = 0;
    sampled_ = written_ = 0;
}

bool Pass::isOverBudget() const {
    constexpr size_t kBudget = 4 << 20, kMostResources = 8192;
    return recordBytes() + replacedBytes_ > kBudget || uses_.size() > kMostResources;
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
    return true;
}

uint8_t Pass::keep(const MipChain& chain) {
    Use& found = use(chain);
    if (found.sampled) return found.attachments;
    for (const std::shared_ptr<Image>& level : chain.levels()) {
        found.attachments |= use(*level).attachments;
        sampledImages_.push_back(level.get());
    }
    found.sampled = true;
    return found.attachments;
}

bool Pass::usesStorage(const Buffer& buffer, const std::byte* storage) const {
    const auto found = uses_.find(static_cast<const Resource*>(&buffer));
    return found != uses_.end() && found->second.storage == storage;
}

}  // namespace tessera::pipeline
