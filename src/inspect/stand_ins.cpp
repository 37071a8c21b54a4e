#include "inspect/stand_ins.h"

#include <algorithm>
#include <cstring>

namespace tessera::inspect {

using namespace pipeline;

bool writesMemory(const DrawState& state) {
    return std::ranges::any_of(state.shaders, [](const Shader* each) { return each && each->usage().writesMemory(); });
}

StandIns::StandIns(Device& device, Queue& queue, DrawState& state, unsigned ownBlock) : device_(device), queue_(queue) {
    std::bitset<kMaxConstantBlocks> blocks;
    std::bitset<kMaxTextures> textures;
    for (const Shader* shader : state.shaders) {
        if (!shader) continue;
        copyWritten(*shader, state, ownBlock);
        for (const uint8_t block : shader->usage().buffers) blocks.set(block);
        for (const uint8_t texture : shader->usage().images) textures.set(texture);
    }
    for (size_t i = 0; i < blocks.size(); ++i)
        if (blocks[i]) redirect(state.constants[i].range);
    for (size_t i = 0; i < textures.size(); ++i)
        if (textures[i]) redirect(state.textures[i]);
}

void StandIns::copyWritten(const Shader& shader, const DrawState& state, unsigned ownBlock) {
    for (const uint8_t block : shader.usage().writtenBuffers)
        if (block != ownBlock) copy(state.constants[block].range);
    for (const uint8_t index : shader.usage().writtenImages) {
        const TextureBinding& binding = state.textures[index];
        if (binding.mode.kind == TextureKind::Buffer) {
            copy(binding.texels);
        } else if (binding.mode.kind != TextureKind::None) {
            copy(*binding.chain->levels().front());
        }
    }
}

// A buffer may be far larger than what is bound of it, so redirect() copies the bytes.
void StandIns::copy(const BufferRange& range) {
    if (range.buffer && !buffers_.contains(range.buffer))
        buffers_[range.buffer] = device_.createBuffer(range.buffer->size());
}

void StandIns::copy(Image& image) {
    if (images_.contains(&image)) return;
    const ImageShape& shape = image.shape();
    const Box whole = {.width = static_cast<int32_t>(shape.width),
                       .height = static_cast<int32_t>(shape.height),
                       .layers = static_cast<int32_t>(shape.layers)};
    queue_.copy(image, whole, *(images_[&image] = device_.createImage(shape)), whole);
}

void StandIns::redirect(BufferRange& range) {
    const auto found = buffers_.find(range.buffer);
    if (found == buffers_.end()) return;
    Buffer& original = *std::exchange(range.buffer, found->second.get());
    if (range.offset >= original.size() || range.size == 0) return;
    const size_t size = std::min(range.size, original.size() - range.offset);
    const std::byte* bytes = queue_.access(original, range.offset, size, Access::Read);
    std::memcpy(queue_.access(*range.buffer, range.offset, size, Access::Write), bytes, size);
}

void StandIns::redirect(TextureBinding& binding) {
    if (binding.mode.kind == TextureKind::None) return;
    if (binding.mode.kind == TextureKind::Buffer) return redirect(binding.texels);
    const auto found = images_.find(binding.chain->levels().front().get());
    if (found == images_.end()) return;
    chains_.push_back(std::make_shared<MipChain>(std::vector{found->second}, binding.chain->layers()));
    binding.chain = chains_.back().get();
}

}  // namespace tessera::inspect
