// Moves pixels between host memory and images, converting them on the way.
#pragma once

#include "gl/pixel/convert.h"
#include "pipeline/commands/queue.h"

namespace tessera::gl {

// The box at the offset, with the view's size, lies inside the image. A view with no data moves nothing.
void writeImage(pipeline::Queue& queue, const PixelView& source, pipeline::TypedImage target, Offset to,
                const Conversion& conversion = {});
// Into a pixel buffer, this does not wait.
void readImage(pipeline::Queue& queue, pipeline::TypedImage source, Offset from, PixelView destination,
               const Conversion& conversion = {});

// Covers a box with bands of whole rows, which share one buffer. It is small enough to stay in the cache.
void forEachBand(const PixelLayout& layout, Extent size, FunctionRef<void(Offset, const PixelView&)> visit);

// Sets every texel of the box, which lies inside the image.
void fillImage(pipeline::Queue& queue, pipeline::Image& image, Offset offset, Extent size,
               const pipeline::TexelBits& texel);

inline pipeline::Box boxOf(Offset offset, Extent size) {
    return {offset.x, offset.y, offset.z, size.width, size.height, size.depth};
}

// The part of a box that lies inside an image.
struct Overlap {
    Offset inImage, inBox;
    Extent size;
};
Overlap overlap(Offset offset, Extent size, Extent imageSize);

}  // namespace tessera::gl
