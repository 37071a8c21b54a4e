#include "pipeline/resource.h"

#include <new>

namespace tessera::pipeline {

size_t Image::layOut(size_t pair, size_t sample) {
    const size_t layer = sample * shape_.samples, plane = layer * shape_.layers;
    // The sampler reads windows of texels that may hang over the end.
    const size_t total = plane * layoutOf(shape_.format).planes() + 4 * pair + 64;
    if (total > INT32_MAX) throw std::bad_alloc();

    const auto narrow = [](size_t value) { return static_cast<int32_t>(value); };
    memory_.width = narrow(shape_.width);
    memory_.height = narrow(shape_.height);
    memory_.layers = narrow(shape_.layers);
    memory_.pairStride = narrow(pair);
    memory_.sampleStride = narrow(sample);
    memory_.layerStride = narrow(layer);
    memory_.planeStride = narrow(plane);
    memory_.widthAsFloat = static_cast<float>(shape_.width);
    memory_.heightAsFloat = static_cast<float>(shape_.height);
    memory_.layersAsFloat = static_cast<float>(shape_.layers);
    return total;
}

}  // namespace tessera::pipeline
