// Compressed blocks in the client's memory or in a pixel buffer. They are tightly packed, unless the pixel store state
// names a block's size: then its row length, image height and skips apply to them as well.
#pragma once

#include "gl/pixel/pixel_view.h"
#include "pipeline/resources/image.h"

namespace tessera::gl {

// Of a box of texels, whose blocks are tightly packed.
size_t blockBytesOf(const InternalFormat& format, Extent size);
pipeline::HostTexels packedBlocks(const InternalFormat& format, Extent size, std::byte* blocks);

// The arguments of a call that takes or returns a compressed image.
struct BlockRequest {
    const InternalFormat& format;
    Extent size;
    const void* pointer;  // or an offset into the bound pixel buffer
    unsigned dimensions;
    int64_t bytes;  // that the client says it gives, or has room for
};

// These check the count of bytes and the bounds of a pixel buffer. The data is null if there is none.
pipeline::HostTexels unpackBlocks(Context& context, const BlockRequest& request);
pipeline::HostTexels packBlocks(Context& context, const BlockRequest& request);

// A copy for a display list, which means the same under kTightClientMemory. Empty if there are no blocks.
std::vector<std::byte> captureBlocks(Context& context, const BlockRequest& request);

}  // namespace tessera::gl
