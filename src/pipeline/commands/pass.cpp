#include "pipeline/commands/pass.h"

#include <bit>

namespace tessera::pipeline {
namespace {

constexpr size_t kMostLoads = 1024, kMostReaches = 512;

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
    const auto overlaps = [&](const Bounds& reach) { return !(reach & clear.area).empty(); };
    return attachmentsThatAre(*clear.image) != 0 && sampled_ == 0 && reaches_.size() < kMostReaches &&
           std::ranges::none_of(reaches_, overlaps);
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
    framebuffer_ = framebuffer;
    hasFramebuffer_ = true;
}

bool Pass::isFull() const {
    constexpr size_t kMostData = 4 << 20, kMostNewStorage = 64 << 20, kMostResources = 8192;
    return recordBytes() + dataBytes_ > kMostData || newStorageBytes_ > kMostNewStorage ||
           uses().size() + kept_.size() > kMostResources;
}

void Pass::noteReach(const Bounds& area) {
    if (reaches_.size() < kMostReaches && (reaches_.empty() || reaches_.back() != area)) reaches_.push_back(area);
}

bool Pass::keep(const Shader& shader) {
    Kept& kept = kept_[&shader];
    if (kept.owner != nullptr) return false;
    kept.owner = shader.shared_from_this();
    return true;
}

void Pass::keepAlive(std::shared_ptr<const void> owner) {
    if (Kept& kept = kept_[owner.get()]; kept.owner == nullptr) kept.owner = std::move(owner);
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

// Nobody knows which vertices a draw's indices name. So its stream ends where the buffer has not been touched yet, and
// what lies beyond reads as the zeros that it holds now, whatever the program appends later.
AttributeStream Pass::keepElements(const VertexAttribute& attribute) {
    if (attribute.mode.type == AttributeType::Constant || attribute.buffer == nullptr) return {};
    Buffer& buffer = *attribute.buffer;
    const std::byte* const storage = keep(buffer, 0);
    const size_t elementSize = elementBytes(attribute.mode);
    const size_t readable = std::min(buffer.size(), buffer.memory()->touchedEnd() + elementSize - 1);
    const AttributeStream stream = describeAttribute(attribute, {storage, readable});
    if (stream.count != 0) buffer.memory()->touchUpTo(stream.data - storage + stream.bytes(elementSize));
    return stream;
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

void Pass::keepShaderWrites(const DrawState& state) {
    const auto keepRange = [&](const BufferRange& range) {
        if (range.buffer == nullptr) return;
        const auto [offset, size] = range.buffer->intersect(range.offset, range.size);
        keepForWriting(*range.buffer, {offset, offset + size});
    };
    for (const Shader* shader : state.shaders) {
        if (shader == nullptr) continue;
        for (const uint8_t block : shader->usage().writtenBuffers) keepRange(state.constants[block].range);
        for (const uint8_t index : shader->usage().writtenImages) {
            const TextureBinding& binding = state.textures[index];
            if (binding.mode.kind == TextureKind::Buffer) {
                keepRange(binding.texels);
            } else if (binding.mode.kind != TextureKind::None && binding.chain != nullptr) {
                Image& image = *binding.chain->levels()[0];
                use(image, usage::kReads | usage::kWrites);
                writtenImages_.push_back(&image);
            }
        }
    }
}

void Pass::releaseData() noexcept {
    freeAll(loads_);
    freeAll(reaches_);
    freeAll(kept_);
    freeAll(sampledImages_);
    freeAll(writtenImages_);
    freeAll(buffers_);
    freeAll(bufferWrites_);
}

}  // namespace tessera::pipeline
