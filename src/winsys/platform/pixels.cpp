#include "winsys/platform/pixels.h"

#include <array>
#include <bit>
#include <vector>

#include "winsys/surface.h"

namespace tessera::winsys {
namespace {

using Texel = std::array<uint8_t, 4>;

// Nearly every one is: the device then reads straight into the window system's memory.
bool isBgra8(const PixelLayout& layout) {
    return !layout.bigEndian && layout.masks[0] == 0xff0000 && layout.masks[1] == 0xff00 && layout.masks[2] == 0xff;
}

pipeline::HostTexels topDown(void* data, const pipeline::Box& box, size_t rowBytes,
                             pipeline::TexelForm form = pipeline::TexelForm::Stored) {
    const auto stride = static_cast<ptrdiff_t>(rowBytes);
    return {static_cast<std::byte*>(data) + (box.height - 1) * stride, -stride, 0, form};
}

template <class Element>
pipeline::HostTexels topDown(std::vector<Element>& texels, const pipeline::Box& box) {
    return topDown(texels.data(), box, texels.size() * sizeof(Element) / box.height);
}

unsigned byteShift(const PixelLayout& layout, unsigned index) {
    return 8 * (layout.bigEndian ? layout.bytesPerPixel - 1 - index : index);
}

void encode(const PixelLayout& layout, const Texel& texel, std::byte* pixel) {
    uint32_t word = 0;
    for (unsigned channel = 0; channel < 4; ++channel) {
        const uint32_t mask = layout.masks[channel];
        if (mask == 0) continue;
        const int shift = std::countr_zero(mask);
        word |= (texel[channel] * (mask >> shift) + 127) / 255 << shift;
    }
    for (unsigned i = 0; i < layout.bytesPerPixel; ++i) pixel[i] = static_cast<std::byte>(word >> byteShift(layout, i));
}

// The texels of an RGB565 image, described as a window's pixels are.
constexpr PixelLayout kRgb565Texels = {.bytesPerPixel = 2, .masks = {0x1f, 0x7e0, 0xf800, 0}};

Texel decode(const PixelLayout& layout, const std::byte* pixel) {
    uint32_t word = 0;
    for (unsigned i = 0; i < layout.bytesPerPixel; ++i) word |= static_cast<uint32_t>(pixel[i]) << byteShift(layout, i);
    Texel texel = {255, 255, 255, 255};
    for (unsigned channel = 0; channel < 4; ++channel) {
        const uint32_t mask = layout.masks[channel];
        if (mask == 0) continue;
        const int shift = std::countr_zero(mask);
        const uint32_t largest = mask >> shift;
        texel[channel] = static_cast<uint8_t>((((word & mask) >> shift) * 255 + largest / 2) / largest);
    }
    return texel;
}

template <class Visit>
void forEachPixel(const PixelLayout& layout, const pipeline::Box& box, Texel* texel, std::byte* pixels, size_t stride,
                  const Visit& visit) {
    for (int32_t y = 0; y < box.height; ++y, pixels += stride) {
        for (ptrdiff_t x = 0; x < box.width; ++x) visit(*texel++, pixels + x * layout.bytesPerPixel);
    }
}

bool isRgb565(const pipeline::Image& image) { return image.shape().format == kRgb565; }

// From the top row down.
std::vector<Texel> readTexels(pipeline::ImageReader read, const pipeline::Image& image, const pipeline::Box& box) {
    std::vector<Texel> texels(static_cast<size_t>(box.width) * box.height);
    if (!isRgb565(image)) {
        read(box, topDown(texels, box));
        return texels;
    }
    std::vector<std::byte> packed(2 * texels.size());
    read(box, topDown(packed, box));
    for (size_t i = 0; i < texels.size(); ++i) texels[i] = decode(kRgb565Texels, &packed[2 * i]);
    return texels;
}

void writeTexels(pipeline::Queue& queue, pipeline::Image& image, std::vector<Texel>& texels) {
    const pipeline::Box box = wholeOf(image);
    if (!isRgb565(image)) return queue.write(image, box, topDown(texels, box));
    std::vector<std::byte> packed(2 * texels.size());
    for (size_t i = 0; i < texels.size(); ++i) encode(kRgb565Texels, texels[i], &packed[2 * i]);
    queue.write(image, box, topDown(packed, box));
}

}  // namespace

size_t rowBytes(const PixelLayout& layout, uint32_t width) {
    return (size_t{width} * layout.bytesPerPixel + 3) / 4 * 4;
}

void readPicture(pipeline::ImageReader read, const pipeline::Image& image, const pipeline::Box& box,
                 const PixelLayout& layout, std::byte* pixels) {
    const size_t stride = rowBytes(layout, image.shape().width);
    pixels += (image.shape().height - box.y - box.height) * stride + ptrdiff_t{box.x} * layout.bytesPerPixel;
    if (isBgra8(layout) && !isRgb565(image))
        return read(box, topDown(pixels, box, stride, pipeline::TexelForm::BlueFirst));
    std::vector<Texel> texels = readTexels(read, image, box);
    forEachPixel(layout, box, texels.data(), pixels, stride,
                 [&](Texel& texel, std::byte* pixel) { encode(layout, texel, pixel); });
}

void writePicture(pipeline::Queue& queue, pipeline::Image& image, const PixelLayout& layout, std::byte* pixels,
                  bool makeOpaque) {
    const size_t stride = rowBytes(layout, image.shape().width);
    const pipeline::Box box = wholeOf(image);
    if (isBgra8(layout) && !isRgb565(image) && !makeOpaque)
        return queue.write(image, box, topDown(pixels, box, stride, pipeline::TexelForm::BlueFirst));
    std::vector<Texel> texels(static_cast<size_t>(box.width) * box.height);
    forEachPixel(layout, box, texels.data(), pixels, stride,
                 [&](Texel& texel, std::byte* pixel) { texel = decode(layout, pixel); });
    writeTexels(queue, image, texels);
}

}  // namespace tessera::winsys
