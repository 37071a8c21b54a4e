// Moves pictures between images and the layout of an X visual, whose rows run from the top.
#pragma once

#include <cstddef>

#include "pipeline/commands/queue.h"
#include "winsys/platform/x11/connection.h"

namespace tessera::x11 {

size_t rowBytes(const Visual& visual, uint32_t width);

// Images have four bytes to a texel. `pixels` holds as many rows as the image.
void readPicture(pipeline::ImageReader read, const pipeline::Image& image, const Visual& visual, std::byte* pixels);
void writePicture(pipeline::Queue& queue, pipeline::Image& image, const Visual& visual, std::byte* pixels,
                  bool makeOpaque);

}  // namespace tessera::x11
