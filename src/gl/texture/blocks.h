// A compressed image keeps its blocks beside the texels that they decode to.
#pragma once

#include "gl/texture/targets.h"

namespace tessera::gl {

constexpr int32_t kBlockSide = pipeline::kBlockSize;

// Of a box of texels, whose blocks are tightly packed.
size_t blockBytesOf(const InternalFormat& format, Extent size);

// Boxes are in texels. They lie inside the image, and are whole blocks or reach its edge.
void writeBlocks(Context& context, const TextureLevel& level, Offset offset, Extent size, const std::byte* blocks);
void readBlocks(Context& context, const TextureLevel& level, Offset offset, Extent size, std::byte* blocks);
// Makes the blocks from the texels, which then become what the blocks decode to.
void compressTexels(Context& context, const TextureLevel& level, Offset offset, Extent size);

}  // namespace tessera::gl
