#include "cpu/pass.h"

namespace tessera::cpu {

void Pass::open(const pipeline::Framebuffer& framebuffer) {
    framebuffer_ = framebuffer;
    const auto attach = [&](const pipeline::Attachment& attachment, uint8_t kind) {
        if (attachment.image != nullptr) use(*attachment.image).attachments |= kind;
    };
    for (const pipeline::Attachment& color : framebuffer.colors) attach(color, attachments::kColors);
    attach(framebuffer.depth, attachments::kDepthStencil);
    attach(framebuffer.stencil, attachments::kDepthStencil);
    open_ = true;
}

void Pass::close() {
    open_ = false;
    arena_.reset();
    draws_.clear();
    uses_.clear();
    storages_.clear();
    sampledImages_.clear();
    replacedBytes_ = 0;
    sampled_ = written_ = 0;
}

bool Pass::isOverBudget() const {
    constexpr size_t kBudget = 4 << 20, kMostResources = 8192;
    return arena_.bytesInUse() + replacedBytes_ > kBudget || uses_.size() > kMostResources;
}

void Pass::add(const Draw& draw, uint8_t samples, uint8_t writes) {
    draws_.push_back(arena_.copy(draw));
    sampled_ |= samples;
    written_ |= writes;
}

Pass::Use& Pass::use(const pipeline::Resource& resource) {
    Use& found = uses_[&resource];
    if (found.owner == nullptr) found.owner = resource.shared_from_this();
    return found;
}

void Pass::keep(const std::shared_ptr<const Program>& program) {
    Use& found = uses_[program.get()];
    if (found.owner == nullptr) found.owner = program;
}

std::byte* Pass::keep(Buffer& buffer) {
    Use& found = use(buffer);
    if (found.storage != buffer.data()) {
        if (found.storage != nullptr) replacedBytes_ += buffer.size();
        found.storage = storages_.emplace_back(buffer.storage())->data();
    }
    return found.storage;
}

uint8_t Pass::keep(const pipeline::MipChain& chain) {
    Use& found = use(chain);
    if (found.sampled) return found.attachments;
    for (const std::shared_ptr<pipeline::Image>& level : chain.levels()) {
        found.attachments |= use(*level).attachments;
        sampledImages_.push_back(&Image::of(*level));
    }
    found.sampled = true;
    return found.attachments;
}

bool Pass::reads(const Buffer& buffer) const {
    const auto found = uses_.find(static_cast<const pipeline::Resource*>(&buffer));
    return found != uses_.end() && found->second.storage == buffer.data();
}

}  // namespace tessera::cpu
