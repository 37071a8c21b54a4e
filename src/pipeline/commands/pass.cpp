#include "pipeline/commands/pass.h"

#include <bit>

namespace tessera::pipeline {
namespace {

constexpr size_t kMostLoads = 1024, kMostScissors = 512;

bool coversPlane(const PlaneClear& clear) {
    const ImageMemory& memory = clear.image->memory();
    return clear.mask == ~0u && clear.layers == clear.image->shape().layers &&
           clear.area == Bounds{0, 0, memory.width - 1, memory.height - 1};
}

template <class Container>
void freeAll(Container& container) {
    Container().swap(container);
}

}  // namespace

uint8_t Pass::attachmentsThatAre(const Image& image) const {
    uint8_t found = 0;
    forEachAttachment(framebuffer_, [&](const Image& each, uint8_t kind) { found |= &each == &image ? kind : 0; });
    return found;
}

bool Pass::canLoad(const PlaneClear& clear) const {
    if (loads_.size() >= kMostLoads) return false;
    if (!hasFramebuffer_) return true;
    const auto overlaps = [&](const Bounds& scissor) { return !(scissor & clear.area).empty(); };
    return attachmentsThatAre(*clear.image) != 0 && sampled_ == 0 && scissors_.size() < kMostScissors &&
           std::ranges::none_of(scissors_, overlaps);
}

void Pass::addLoad(const PlaneClear& clear) {
    use(*clear.image, usage::kWrites);
    loads_.push_back(clear);
    if (!coversPlane(clear)) return;
    unsigned planes = 0;
    for (const PlaneClear& load : loads_)
        planes |= load.image == clear.image && coversPlane(load) ? 1u << load.plane : 0;
    if (std::cmp_equal(std::popcount(planes), layoutOf(clear.image->shape().format).planes()))
        use(*clear.image, usage::kReplaces);
}

// Clears of other images are left to a pass of their own, which can then run beside this one or be dropped.
bool Pass::canDrawTo(const Framebuffer& framebuffer) const {
    if (hasFramebuffer_) return framebuffer == framebuffer_;
    bool related = loads_.empty();
    forEachAttachment(framebuffer, [&](const Image& image, uint8_t) { related |= usageOf(image) != 0; });
    return related;
}

void Pass::setFramebuffer(const Framebuffer& framebuffer) {
    forEachAttachment(framebuffer, [&](Image& image, uint8_t) { use(image, usage::kReads | usage::kWrites); });
    zeros_ = onDevice(copy(std::array<std::byte, 48>{})->data());
    framebuffer_ = framebuffer;
    hasFramebuffer_ = true;
}

bool Pass::isFull() const {
    constexpr size_t kMostData = 4 << 20, kMostNewStorage = 64 << 20, kMostResources = 8192;
    return recordBytes() + dataBytes_ > kMostData || newStorageBytes_ > kMostNewStorage ||
           uses().size() + kept_.size() > kMostResources;
}

void Pass::useScissor(const Bounds& area) {
    if (scissors_.size() < kMostScissors && (scissors_.empty() || scissors_.back() != area)) scissors_.push_back(area);
}

void Pass::add(const Draw& draw, const DrawCall& call, uint8_t samples, uint8_t writes) {
    append(draw, call);
    ++drawCount_;
    sampled_ |= samples;
    written_ |= writes;
}

void Pass::keep(const Shader& shader) {
    if (Kept& kept = kept_[&shader]; kept.owner == nullptr) kept.owner = shader.shared_from_this();
}

void Pass::keepProgram(const std::shared_ptr<const Program>& program) {
    if (Kept& kept = kept_[program.get()]; kept.owner == nullptr) kept.owner = program;
}

std::byte* Pass::keep(Buffer& buffer, size_t end) {
    BufferMemory& memory = *buffer.memory();
    if (&memory != lastBuffer_) {
        if (buffers_.size() == buffers_.capacity()) buffers_.reserve(2 * buffers_.size() + 8);
        if (use(memory, usage::kReads)) buffers_.push_back(&memory);
        lastBuffer_ = &memory;
    }
    memory.touchUpTo(end);
    memory.endHostWrite();
    return memory.device();
}

std::byte* Pass::keepForWriting(Buffer& buffer, ByteRange range) {
    std::byte* const address = keep(buffer, range.end);
    use(*buffer.memory(), usage::kWrites);
    bufferWrites_.push_back({buffer.memory().get(), range});
    return address;
}

uint8_t Pass::keep(const MipChain& chain) {
    Kept& kept = kept_[&chain];
    if (kept.owner != nullptr) return kept.attachments;
    for (const std::shared_ptr<Image>& level : chain.levels()) {
        use(*level, usage::kReads);
        sampledImages_.push_back(level.get());
        kept.attachments |= attachmentsThatAre(*level);
    }
    kept.owner = chain.shared_from_this();
    return kept.attachments;
}

void Pass::releaseData() noexcept {
    freeAll(loads_);
    freeAll(scissors_);
    freeAll(kept_);
    freeAll(sampledImages_);
    freeAll(buffers_);
    freeAll(bufferWrites_);
}

}  // namespace tessera::pipeline
