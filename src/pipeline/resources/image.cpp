#include "pipeline/resources/image.h"

namespace tessera::pipeline {

size_t Image::layOut(size_t pairStride, size_t sampleStride) {
    memory_.width = static_cast<int32_t>(shape_.width);
    memory_.height = static_cast<int32_t>(shape_.height);
    memory_.layers = static_cast<int32_t>(shape_.layers);
    memory_.pairStride = static_cast<int32_t>(pairStride);
    memory_.sampleStride = static_cast<int64_t>(sampleStride);
    memory_.layerStride = memory_.sampleStride * shape_.samples;
    memory_.planeStride = memory_.layerStride * shape_.layers;
    memory_.widthAsFloat = static_cast<float>(shape_.width);
    memory_.heightAsFloat = static_cast<float>(shape_.height);
    memory_.layersAsFloat = static_cast<float>(shape_.layers);
    // The sampler reads windows of texels that may hang over the end.
    return bytes_ = memory_.planeStride * layoutOf(shape_.format).planes() + 4 * pairStride + 128;
}

MipChain::MipChain(std::vector<std::shared_ptr<Image>> levels, LayerRange layers)
    : levels_(std::move(levels)), layers_(layers) {
    for (size_t level = 0; level < levels_.size(); ++level) {
        ImageMemory& memory = memory_.emplace_back(levels_[level]->memory());
        if (layers.count == 0) continue;
        memory.base = baseOf(level);
        memory.layers = static_cast<int32_t>(layers.count);
        memory.layersAsFloat = static_cast<float>(layers.count);
    }
}

std::byte* MipChain::baseOf(size_t level) const {
    const ImageMemory& whole = levels_[level]->memory();
    return whole.base != nullptr ? whole.base + layers_.first * whole.layerStride : nullptr;
}

MipChain::MipChain(std::vector<std::shared_ptr<Image>> blocks, const ImageMemory* decoded, LayerRange layers)
    : MipChain(std::move(blocks), layers) {
    for (size_t level = 0; level < memory_.size(); ++level) {
        const ImageMemory& sized = decoded[level];
        memory_[level].width = sized.width;
        memory_[level].height = sized.height;
        memory_[level].widthAsFloat = static_cast<float>(sized.width);
        memory_[level].heightAsFloat = static_cast<float>(sized.height);
    }
}

}  // namespace tessera::pipeline
