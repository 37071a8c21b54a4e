#include "winsys/x11/pixels.h"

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

pipeline::HostTexels topDown(void* data, const pipeline::Box& box, bool swapRedBlue) {
    const ptrdiff_t stride = ptrdiff_t{box.width} * 4;
    return {static_cast<std::byte*>(data) + (box.height - 1) * stride, -stride, 0, swapRedBlue};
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

}  // namespace

size_t rowBytes(const Visual& visual, uint32_t width) { return (size_t{width} * visual.bytesPerPixel + 3) / 4 * 4; }

void readPicture(pipeline::Queue& queue, pipeline::Image& image, const Visual& visual, std::byte* pixels) {
    const pipeline::Box box = winsys::wholeOf(image);
    if (isBgra8(visual)) return queue.read(image, box, topDown(pixels, box, true));
    std::vector<Texel> texels(static_cast<size_t>(box.width) * box.height);
    queue.read(image, box, topDown(texels.data(), box, false));
    forEachPixel(visual, box, texels.data(), pixels,
                 [&](Texel& texel, std::byte* pixel) { encode(visual, texel, pixel); });
}

void writePicture(pipeline::Queue& queue, pipeline::Image& image, const Visual& visual, std::byte* pixels,
                  bool makeOpaque) {
    const pipeline::Box box = winsys::wholeOf(image);
    if (isBgra8(visual) && !makeOpaque) return queue.write(image, box, topDown(pixels, box, true));
    std::vector<Texel> texels(static_cast<size_t>(box.width) * box.height);
    forEachPixel(visual, box, texels.data(), pixels,
                 [&](Texel& texel, std::byte* pixel) { texel = decode(visual, pixel); });
    queue.write(image, box, topDown(texels.data(), box, false));
}

}  // namespace tessera::x11
