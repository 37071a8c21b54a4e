#pragma once

#include <cstddef>
#include <optional>

#include "winsys/osmesa/api.h"
#include "winsys/surface.h"

namespace tessera::osmesa {

// The program's array of pixels, and how they lie in it.
struct ClientBuffer {
    std::byte* pixels = nullptr;
    int format = kRgba;
    uint32_t type = 0;
    winsys::Size size;
    int rowLength = 0;  // in pixels, or 0 for the width
    bool yUp = true;

    // Of the colour buffer that stands behind it. Empty if the format and the type do not go together.
    std::optional<pipeline::Format> colorFormat() const;
    void write(pipeline::Queue& queue, pipeline::Image& picture) const;
};

bool isPixelFormat(int format);

// Rows from the first in memory, as `yUp` says.
pipeline::HostTexels hostRows(std::byte* first, size_t stride, uint32_t height, bool yUp);

}  // namespace tessera::osmesa
