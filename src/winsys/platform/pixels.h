// Moves pictures between images and a window system's memory, whose rows run from the top.
#pragma once

#include <array>
#include <cstddef>

#include "pipeline/commands/queue.h"

namespace tessera::winsys {

// Of pixels with 16 or 32 bits.
struct PixelLayout {
    uint8_t bytesPerPixel = 0;
    bool bigEndian = false;
    std::array<uint32_t, 4> masks = {};  // red, green, blue and alpha

    bool hasAlpha() const { return masks[3] != 0; }
    bool operator==(const PixelLayout&) const = default;
};

size_t rowBytes(const PixelLayout& layout, uint32_t width);

// Images are RGB565, or have four bytes to a texel. `pixels` holds the whole image, of which only the box is read.
void readPicture(pipeline::ImageReader read, const pipeline::Image& image, const pipeline::Box& box,
                 const PixelLayout& layout, std::byte* pixels);
void writePicture(pipeline::Queue& queue, pipeline::Image& image, const PixelLayout& layout, std::byte* pixels,
                  bool makeOpaque);

}  // namespace tessera::winsys
