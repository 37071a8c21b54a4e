// Images, and how they lie in memory. A device makes them, and a queue reaches their contents.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include "pipeline/formats/format.h"
#include "pipeline/resources/storage.h"

namespace tessera::pipeline {

constexpr uint32_t kMaxImageSize = 16384;
constexpr unsigned kMaxLevels = 15;
// A pixel has a power of two of samples. Devices draw a group of them at a time, each group by itself.
constexpr unsigned kMaxSamples = 16, kGroupSamples = 4;

struct ImageShape {
    Format format;
    uint32_t width = 1, height = 1;
    uint32_t layers = 1;  // array layers, cube faces or 3D slices
    uint32_t samples = 1;
};

// Where generated code finds an image. Rows are interleaved in pairs, so that a quad of pixels is contiguous and
// drawing needs no copy of a tile. With e = TexelLayout::elementBytes(), one word of a texel lies at
//   base + plane * planeStride + layer * layerStride + sample * sampleStride + y / 2 * pairStride + (2 * x + y % 2) * e
// 16 bytes from any texel on are readable. The three long strides are multiples of 16, and the rest stays below 2^31.
struct ImageMemory {
    std::byte* base = nullptr;
    int64_t sampleStride = 0, layerStride = 0, planeStride = 0;
    int32_t pairStride = 0;
    int32_t width = 0, height = 0, layers = 0;
    float widthAsFloat = 0, heightAsFloat = 0, layersAsFloat = 0;
};

// How generated code is given a long stride. 32 bits of them reach 64 GiB.
constexpr uint32_t inQuadwords(int64_t stride) { return static_cast<uint32_t>(stride / 16); }

// One mipmap level, with all its layers. Row 0 is GL's: the bottom of a window. It starts as zeros.
class Image : public Storage {
public:
    const ImageShape& shape() const { return shape_; }
    const ImageMemory& memory() const { return memory_; }
    // An offset into it may not fit in 31 bits, and so needs slower code.
    bool isHuge() const { return bytes() > INT32_MAX; }

    // A view or a copy may have left it the bits of another format, whose padding is another kind of one.
    std::atomic<bool> isReinterpreted = false;

protected:
    explicit Image(const ImageShape& shape) : shape_(shape) {}
    // Fills in the sizes and strides from these two strides, and returns how many bytes the image needs.
    size_t layOut(size_t pairStride, size_t sampleStride);

    ImageShape shape_;
    ImageMemory memory_;
};

struct Rect {
    int32_t x = 0, y = 0, width = 0, height = 0;
    bool operator==(const Rect&) const = default;
};

struct Box {
    int32_t x = 0, y = 0, layer = 0, width = 0, height = 1, layers = 1;

    bool empty() const { return width <= 0 || height <= 0 || layers <= 0; }
};

// Cuts a box into parts of whole rows or whole layers, in their order. A part has one row, or at most `mostBytes`.
template <class Visit>
void forEachPart(const Box& box, size_t rowBytes, size_t mostBytes, const Visit& visit) {
    const auto rows = static_cast<int32_t>(std::max<size_t>(mostBytes / rowBytes, 1));
    const int32_t layers = std::max(rows / box.height, 1);
    for (int32_t layer = 0; layer < box.layers; layer += layers)
        for (int32_t y = 0; y < box.height; y += rows)
            visit(Box{box.x, box.y + y, box.layer + layer, box.width, std::min(rows, box.height - y),
                      std::min(layers, box.layers - layer)});
}

enum class TexelForm : uint8_t {
    Stored,        // in the image's format
    BlueFirst,     // of four-byte texels of 8-bit channels, as BGRA
    WithoutAlpha,  // of those too, as RGB in three bytes
    DepthAsFloat,
};

inline unsigned bytesOf(TexelForm form, Format format) {
    return form == TexelForm::WithoutAlpha ? 3 : form == TexelForm::DepthAsFloat ? 4 : layoutOf(format).bytes;
}

// Texels that are tightly packed within a row. Strides are in bytes and may be negative.
struct HostTexels {
    std::byte* data = nullptr;
    ptrdiff_t rowStride = 0, layerStride = 0;
    TexelForm form = TexelForm::Stored;
};

inline void copyRows(const HostTexels& from, const HostTexels& to, const Box& box, size_t rowBytes) {
    for (int32_t layer = 0; layer < box.layers; ++layer)
        for (int32_t y = 0; y < box.height; ++y)
            std::memcpy(to.data + layer * to.layerStride + y * to.rowStride,
                        from.data + layer * from.layerStride + y * from.rowStride, rowBytes);
}

// An image, and the format in which its texels are understood: its own, or another of the same size.
struct TypedImage {
    TypedImage(Image& whole) : image(whole), format(whole.shape().format) {}
    TypedImage(Image& whole, Format other) : image(whole), format(other) {}

    Image& image;
    Format format;
};

struct LayerRange {
    uint32_t first = 0, count = 0;  // no count means all that each level has
    bool operator==(const LayerRange&) const = default;
};

// The levels that a sampler may read, from the base level on. Immutable: a changed texture gets a new chain.
class MipChain : public Resource {
public:
    explicit MipChain(std::vector<std::shared_ptr<Image>> levels, LayerRange layers = {});
    // Of images that have a texel for each compressed block. To a sampler they have the sizes of the decoded ones.
    // Only the widths and heights of `decoded` are read.
    MipChain(std::vector<std::shared_ptr<Image>> blocks, const ImageMemory* decoded, LayerRange layers = {});

    const std::vector<std::shared_ptr<Image>>& levels() const { return levels_; }
    LayerRange layers() const { return layers_; }
    // As if each level had the chain's layers alone.
    const ImageMemory* memory() const { return memory_.data(); }
    // Where the first of those layers lies now, on a device that moves images.
    std::byte* baseOf(size_t level) const;

private:
    std::vector<std::shared_ptr<Image>> levels_;
    LayerRange layers_;
    std::vector<ImageMemory> memory_;
};

}  // namespace tessera::pipeline
