#include "pipeline/device.h"

#include <new>

namespace tessera::pipeline {

// Half of what generated code can address, which leaves room for any padding.
size_t Device::largestStorage() const { return std::min(memoryBytes(), size_t{32} << 30); }

bool Device::canHold(const ImageShape& shape) const {
    // No device pads the sides by more.
    const size_t texels = size_t{shape.width + 15} / 16 * 16 * ((shape.height + 3) / 4 * 4);
    return texels * shape.layers * shape.samples * layoutOf(shape.format).bytes <= largestStorage();
}

std::shared_ptr<Image> Device::createImage(const ImageShape& shape) {
    if (!canHold(shape)) throw std::bad_alloc();
    return allocateImage(shape);
}

std::shared_ptr<Buffer> Device::createBuffer(size_t size) {
    if (size > largestStorage()) throw std::bad_alloc();
    return std::make_shared<Buffer>(allocateBuffer(size));
}

void Device::readInto(Image& image, const Box& box, BufferMemory& buffer, ByteRange range, const HostTexels& layout) {
    buffer.updateHost();
    read(image, box, layout);
    buffer.beginHostWrite(range);
    buffer.endHostWrite();
}

}  // namespace tessera::pipeline
