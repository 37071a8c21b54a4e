#include "pipeline/commands/decompression.h"

#include <numeric>

#include "support/tasks/scheduler.h"

namespace tessera::pipeline {

Box boxOfBlocks(const Box& texels, Compression compression) {
    const BlockShape shape = blockShape(compression);
    return {shape.columnsFor(texels.x),     shape.rowsFor(texels.y),      texels.layer,
            shape.columnsFor(texels.width), shape.rowsFor(texels.height), texels.layers};
}

// A layer's blocks are read at once, since each read waits for a GPU. Its texels go in bands that stay in the cache.
void decompressImage(Device& device, Image& blocks, Compression compression, Image& image, const Box& box) {
    constexpr ptrdiff_t kBandBytes = 256 << 10;
    const ptrdiff_t rowBytes = ptrdiff_t{box.width} * layoutOf(image.shape().format).bytes;
    const ptrdiff_t step = std::lcm(blockShape(compression).height, 2);  // images pair their rows
    const auto band = static_cast<int32_t>(std::max<ptrdiff_t>(kBandBytes / rowBytes / step, 1) * step);
    const auto bytesOfRows = [&](int32_t rows) { return compressedBytes(compression, box.width, rows); };
    const auto packed = std::make_unique_for_overwrite<std::byte[]>(bytesOfRows(box.height));
    for (int32_t layer = box.layer; layer < box.layer + box.layers; ++layer) {
        device.read(blocks, boxOfBlocks({box.x, box.y, layer, box.width, box.height}, compression),
                    {packed.get(), static_cast<ptrdiff_t>(bytesOfRows(1))});
        parallelFor((box.height + band - 1) / band, [&](size_t item) {
            const int32_t first = static_cast<int32_t>(item) * band, rows = std::min(band, box.height - first);
            const auto texels = std::make_unique_for_overwrite<std::byte[]>(rowBytes * rows);
            decompress(compression, box.width, rows, packed.get() + bytesOfRows(first), texels.get());
            device.write(image, {box.x, box.y + first, layer, box.width, rows}, {texels.get(), rowBytes});
        });
    }
}

}  // namespace tessera::pipeline
