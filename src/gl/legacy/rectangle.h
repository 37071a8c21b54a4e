// Draws an image as a rectangle of fragments: the device's share of pixel rectangles, bitmaps and accumulation.
#pragma once

#include "gl/context.h"
#include "gl/legacy/shaded_vertex.h"

namespace tessera::gl {

// What a fragment does with its texel.
enum class TexelRole : uint8_t {
    // These three run the draw state's fragment shader, with the raster position's attributes for its inputs.
    Color,
    Depth,
    Coverage,
    // These replace it.
    DepthAlone,
    StencilBit,   // the fragment survives if its texel has the bit
    ScaledColor,  // the colour is texel * scale + bias
};

// How the pixels along one side of the rectangle find their texels: pixel i takes
// first + step * floor((i + offset) / zoom).
struct TexelAxis {
    float offset = 0.5f, zoom = 1, first = 0, step = 1;
};

struct RectangleDraw {
    TexelRole role = TexelRole::Color;
    pipeline::Rect area;  // inside the framebuffer
    std::array<TexelAxis, 2> axes;
    std::shared_ptr<pipeline::Image> image;  // without one, texels are zero but for their alpha
    uint32_t stencilBit = 0;
    float scale = 1;
    Vector4 bias = {};
};

// `state` gives the targets, the scissor box, the per-fragment operations and the fragment shader.
void drawRectangle(Context& context, pipeline::DrawState state, const RectangleDraw& draw);

}  // namespace tessera::gl
