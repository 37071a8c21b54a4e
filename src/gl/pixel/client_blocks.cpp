#include "gl/pixel/client_blocks.h"

#include "gl/context.h"
#include "gl/pixel/pixel_state.h"

namespace tessera::gl {
namespace {

Extent sizeInBlocks(const InternalFormat& format, Extent size) {
    return {format.block().columnsFor(size.width), format.block().rowsFor(size.height), size.depth};
}

// In bytes.
struct BlockArrangement {
    int64_t rowStride, layerStride, first, end;

    pipeline::HostTexels at(const std::byte* start) const {
        return {start && end != 0 ? const_cast<std::byte*>(start) + first : nullptr, rowStride, layerStride};
    }
};

// The state's block size only says which modes are on. The format's is the one that counts, so that no access leaves
// the range that was checked.
BlockArrangement arrangeBlocks(const PixelStoreMode& store, const BlockRequest& request) {
    const bool alongX = store.blockBytes != 0 && store.blockWidth != 0;
    const bool alongY = alongX && store.blockHeight != 0 && request.dimensions >= 2;
    const bool alongZ = alongY && store.blockDepth != 0 && request.dimensions == 3;
    const auto skipped = [](bool isOn, int32_t texels, int32_t side) {
        require(!isOn || texels % side == 0, GL_INVALID_OPERATION, "{} skipped texels are not whole blocks of {}",
                texels, side);
        return isOn ? texels : 0;
    };
    const InternalFormat& format = request.format;
    const Extent skip = sizeInBlocks(format, {skipped(alongX, store.skipPixels, store.blockWidth),
                                              skipped(alongY, store.skipRows, store.blockHeight),
                                              skipped(alongZ, store.skipImages, store.blockDepth)});
    const Extent size = sizeInBlocks(format, request.size);
    const Extent whole =
        sizeInBlocks(format, {alongX && store.rowLength > 0 ? store.rowLength : request.size.width,
                              alongY && store.imageHeight > 0 ? store.imageHeight : request.size.height});
    const int64_t bytes = format.block().bytes, rowStride = whole.width * bytes;
    const int64_t layerStride = boundedProduct(rowStride, whole.height);
    const auto offsetOf = [&](int64_t x, int64_t y, int64_t z) {
        return (x + skip.width) * bytes + boundedProduct(rowStride, y + skip.height) +
               boundedProduct(layerStride, z + skip.depth);
    };
    return {rowStride, layerStride, offsetOf(0, 0, 0),
            size.empty() ? 0 : offsetOf(size.width, size.height - 1, size.depth - 1)};
}

}  // namespace

size_t blockBytesOf(const InternalFormat& format, Extent size) {
    const Extent blocks = sizeInBlocks(format, size);
    return boundedProduct(int64_t{blocks.width} * blocks.height, int64_t{format.block().bytes} * blocks.depth);
}

pipeline::HostTexels packedBlocks(const InternalFormat& format, Extent size, std::byte* blocks) {
    return {blocks, static_cast<ptrdiff_t>(blockBytesOf(format, {size.width})),
            static_cast<ptrdiff_t>(blockBytesOf(format, {size.width, size.height}))};
}

pipeline::HostTexels unpackBlocks(Context& context, const BlockRequest& request) {
    const Extent size = request.size;
    const auto expected = static_cast<int64_t>(blockBytesOf(request.format, size));
    require(request.bytes == expected, GL_INVALID_VALUE, "{}x{}x{} texels of {} take {} bytes, not {}", size.width,
            size.height, size.depth, Enum{request.format.name}, expected, request.bytes);
    const BlockArrangement arrangement = arrangeBlocks(context.pixel->unpack, request);
    return arrangement.at(unpackBytes(context, request.pointer, arrangement.end));
}

pipeline::HostTexels packBlocks(Context& context, const BlockRequest& request) {
    const BlockArrangement arrangement = arrangeBlocks(context.pixel->pack, request);
    return arrangement.at(packBytes(context, const_cast<void*>(request.pointer), arrangement.end, request.bytes));
}

std::vector<std::byte> captureBlocks(Context& context, const BlockRequest& request) {
    const pipeline::HostTexels source = unpackBlocks(context, request);
    if (!source.data) return {};
    std::vector<std::byte> bytes(request.bytes);
    const pipeline::HostTexels packed = packedBlocks(request.format, request.size, bytes.data());
    copyRows(source, packed,
             {.height = request.format.block().rowsFor(request.size.height), .layers = request.size.depth},
             packed.rowStride);
    return bytes;
}

}  // namespace tessera::gl
