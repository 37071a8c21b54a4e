// When the blocks of a compressed image are decoded. Sampling blocks is slower than sampling texels, but decoding a
// large image takes longer than a small draw does. So an image awaits decoding until its texels are needed, or until
// draws have lost about as much time to its blocks as decoding would take.
#pragma once

#include "gl/texture/targets.h"

namespace tessera::gl {

// After new blocks have been written to a box of the level.
void blocksChanged(Context& context, const TextureLevel& level, Offset offset, Extent size);

// Before anything but a draw reads the storage of the texture's images, or leaves part of what it writes as it was.
void decodeImages(Context& context, Texture& texture);

// For each draw with a complete, compressed texture. Either gives the binding its blocks, or decodes them.
void bindBlocksOrDecode(Context& context, Texture& texture, pipeline::TextureBinding& binding);

}  // namespace tessera::gl
