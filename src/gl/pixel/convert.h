// Conversion between any two pixel layouts.
#pragma once

#include "gl/pixel/pixel_state.h"
#include "gl/pixel/pixel_view.h"

namespace tessera::gl {

// What happens to a pixel between decoding and encoding, in this order.
struct Conversion {
    const PixelState* transfer = nullptr;  // scale, bias, shift and maps. Colour indices need it
    bool sumsLuminance = false;            // luminance is red + green + blue, not red
    bool clamps = false;                   // colour or depth, to [0, 1]

    bool keepsValues() const { return !transfer && !sumsLuminance && !clamps; }
};

// With the pixel transfer state if it changes pixels of this kind.
Conversion transferConversion(const PixelState& state, PixelKind kind);

// Whether a pixel of `from`, copied as it is, is the converted pixel of `to`.
bool sameBits(const PixelLayout& from, const PixelLayout& to);

// The views have one size and do not overlap.
void convertPixels(const PixelView& from, const PixelView& to, const Conversion& conversion = {});

// One pixel of the client's, at an address, as the bytes of a texel. For clears of textures and buffers.
pipeline::TexelBits convertPixel(const PixelLayout& layout, const void* pixel, pipeline::Format format);

}  // namespace tessera::gl
