// A compressed image keeps its blocks beside the texels that they decode to.
#pragma once

#include "gl/pixel/client_blocks.h"
#include "gl/texture/targets.h"

namespace tessera::gl {

// Whether a box within an image is whole blocks, or reaches the edge where it is not.
bool coversWholeBlocks(const InternalFormat& format, Offset offset, Extent size, Extent imageSize);

// Boxes are in texels. They lie inside the image, and are whole blocks or reach its edge.
void writeBlocks(Context& context, const TextureLevel& level, Offset offset, Extent size,
                 const pipeline::HostTexels& blocks);
void readBlocks(Context& context, const TextureLevel& level, Offset offset, Extent size,
                const pipeline::HostTexels& blocks);
// Makes the blocks from the texels, which then become what the blocks decode to.
void compressTexels(Context& context, const TextureLevel& level, Offset offset, Extent size);

}  // namespace tessera::gl
