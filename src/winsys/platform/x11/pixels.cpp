#include "winsys/platform/x11/pixels.h"

#include <array>
#include <bit>
#include <vector>

namespace tessera::x11 {
namespace {

using Texel = std::array<uint8_t, 4>;

// Nearly every visual is: the device then reads straight into the server's memory.
bool isBgra8(const Visual& visual) {
    return !visual.bigEndian && visual.masks[0] == 0xff0000 && visual.masks[1] == 0xff00 && visual.masks[2] == 0xff;
}

pipeline::HostTexels topDown(void* data, const pipeline::Box& box, bool swapRedBlue, unsigned texelBytes = 4) {
    const ptrdiff_t stride = ptrdiff_t{box.width} * texelBytes;
    return {static_cast<std::byte*>(data) + (box.height - 1) * stride, -stride, 0,
            swapRedBlue ? pipeline::TexelForm::BlueFirst : pipeline::TexelForm::Stored};
}

unsigned byteShift(const Visual& visual, unsigned index) {
    return 8 * (visual.bigEndian ? visual.bytesPerPixel - 1 - index : index);
}

void encode(const Visual& visual, const Texel& texel, std::byte* pixel) {
    uint32_t word = 0;
    for (unsigned channel = 0; channel < 4; ++channel) {
        const uint32_t mask = visual.masks[channel];
        if (mask == 0) continue;
        const int shift = std::countr_zero(mask);
        word |= (texel[channel] * (mask >> shift) + 127) / 255 << shift;
    }
    for (unsigned i = 0; i < visual.bytesPerPixel; ++i) pixel[i] = static_cast<std::byte>(word >> byteShift(visual, i));
}

// The texels of an RGB565 image, described as a visual's pixels are.
constexpr Visual kRgb565Texels = {.bytesPerPixel = 2, .masks = {0x1f, 0x7e0, 0xf800, 0}};

Texel decode(const Visual& visual, const std::byte* pixel) {
    uint32_t word = 0;
    for (unsigned i = 0; i < visual.bytesPerPixel; ++i) word |= static_cast<uint32_t>(pixel[i]) << byteShift(visual, i);
    Texel texel = {255, 255, 255, 255};
    for (unsigned channel = 0; channel < 4; ++channel) {
        const uint32_t mask = visual.masks[channel];
        if (mask == 0) continue;
        const int shift = std::countr_zero(mask);
        const uint32_t largest = mask >> shift;
        texel[channel] = static_cast<uint8_t>((((word & mask) >> shift) * 255 + largest / 2) / largest);
    }
    return texel;
}

template <class Visit>
void forEachPixel(const Visual& visual, const pipeline::Box& box, Texel* texel, std::byte* pixels, const Visit& visit) {
    for (int32_t y = 0; y < box.height; ++y, pixels += rowBytes(visual, box.width)) {
        for (ptrdiff_t x = 0; x < box.width; ++x) visit(*texel++, pixels + x * visual.bytesPerPixel);
    }
}

bool isRgb565(const pipeline::Image& image) { return image.shape().format == winsys::kRgb565; }

// From the top row down.
std::vector<Texel> readTexels(pipeline::ImageReader read, const pipeline::Image& image) {
    const pipeline::Box box = winsys::wholeOf(image);
    std::vector<Texel> texels(static_cast<size_t>(box.width) * box.height);
    if (!isRgb565(image)) {
        read(box, topDown(texels.data(), box, false));
        return texels;
    }
    std::vector<std::byte> packed(2 * texels.size());
    read(box, topDown(packed.data(), box, false, 2));
    for (size_t i = 0; i < texels.size(); ++i) texels[i] = decode(kRgb565Texels, &packed[2 * i]);
    return texels;
}

void writeTexels(pipeline::Queue& queue, pipeline::Image& image, std::vector<Texel>& texels) {
    const pipeline::Box box = winsys::wholeOf(image);
    if (!isRgb565(image)) return queue.write(image, box, topDown(texels.data(), box, false));
    std::vector<std::byte> packed(2 * texels.size());
    for (size_t i = 0; i < texels.size(); ++i) encode(kRgb565Texels, texels[i], &packed[2 * i]);
    queue.write(image, box, topDown(packed.data(), box, false, 2));
}

}  // namespace

size_t rowBytes(const Visual& visual, uint32_t width) { return (size_t{width} * visual.bytesPerPixel + 3) / 4 * 4; }

void readPicture(pipeline::ImageReader read, const pipeline::Image& image, const Visual& visual, std::byte* pixels) {
    const pipeline::Box box = winsys::wholeOf(image);
    if (isBgra8(visual) && !isRgb565(image)) return read(box, topDown(pixels, box, true));
    std::vector<Texel> texels = readTexels(read, image);
    forEachPixel(visual, box, texels.data(), pixels,
                 [&](Texel& texel, std::byte* pixel) { encode(visual, texel, pixel); });
}

void writePicture(pipeline::Queue& queue, pipeline::Image& image, const Visual& visual, std::byte* pixels,
                  bool makeOpaque) {
    const pipeline::Box box = winsys::wholeOf(image);
    if (isBgra8(visual) && !isRgb565(image) && !makeOpaque) return queue.write(image, box, topDown(pixels, box, true));
    std::vector<Texel> texels(static_cast<size_t>(box.width) * box.height);
    forEachPixel(visual, box, texels.data(), pixels,
                 [&](Texel& texel, std::byte* pixel) { texel = decode(visual, pixel); });
    writeTexels(queue, image, texels);
}

}  // namespace tessera::x11
