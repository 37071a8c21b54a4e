#include "pipeline/device.h"

#include <new>

#include "pipeline/commands/recorder.h"

namespace tessera::pipeline {

// Strides may be negative.
ByteRange rangeOfRows(const Box& box, Format format, size_t offset, const HostTexels& layout) {
    ByteRange range = {offset, offset + size_t{bytesOf(layout.form, format)} * box.width};
    for (const ptrdiff_t reach : {layout.rowStride * (box.height - 1), layout.layerStride * (box.layers - 1)})
        (reach < 0 ? range.begin : range.end) += reach;
    return range;
}

// Half of what generated code can address, which leaves room for any padding.
bool fitsIn(size_t bytes, size_t memoryBytes) { return bytes <= std::min(memoryBytes, size_t{32} << 30); }

bool fitsIn(const ImageShape& shape, size_t memoryBytes) {
    // No device pads the sides by more.
    const size_t texels = size_t{shape.width + 15} / 16 * 16 * ((shape.height + 3) / 4 * 4);
    return fitsIn(texels * shape.layers * shape.samples * layoutOf(shape.format).bytes, memoryBytes);
}

std::shared_ptr<Image> Device::createImage(const ImageShape& shape) {
    if (!canHold(shape)) throw std::bad_alloc();
    return allocateImage(shape);
}

std::shared_ptr<Buffer> Device::createBuffer(size_t size) {
    if (!fitsIn(size, memoryBytes())) throw std::bad_alloc();
    return std::make_shared<Buffer>(allocateBuffer(size));
}

std::unique_ptr<Encoder> Device::createEncoder(Stream& stream) { return std::make_unique<Recorder>(&stream); }

void Device::readInto(Image& image, const Box& box, BufferMemory& buffer, ByteRange range, const HostTexels& layout) {
    buffer.updateHost();
    read(image, box, layout);
    buffer.beginHostWrite(range);
    buffer.endHostWrite();
}

}  // namespace tessera::pipeline
