// What draws read and write. A device makes these, a queue reaches their contents, and pending work keeps them alive.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "pipeline/format.h"

namespace tessera::pipeline {

// Always owned by a shared_ptr.
class Resource : public std::enable_shared_from_this<Resource> {
public:
    virtual ~Resource() = default;
};

class Buffer : public Resource {
public:
    explicit Buffer(size_t size) : size_(size) {}
    size_t size() const { return size_; }
    // The part of the range that exists, as its offset and size.
    std::pair<size_t, size_t> intersect(size_t offset, size_t count) const {
        offset = std::min(offset, size());
        return {offset, std::min(count, size() - offset)};
    }

private:
    size_t size_;
};

// What does not lie inside the buffer is never touched.
struct BufferRange {
    Buffer* buffer = nullptr;
    size_t offset = 0, size = 0;
};

// A number that draws add to. It starts at zero.
class Counter : public Resource {};

constexpr uint32_t kMaxImageSize = 16384;
constexpr unsigned kMaxLevels = 15;
constexpr unsigned kMultisampleCount = 4;

struct ImageShape {
    Format format;
    uint32_t width = 1, height = 1;
    uint32_t layers = 1;   // array layers, cube faces or 3D slices
    uint32_t samples = 1;  // or kMultisampleCount
};

// Where generated code finds an image. Rows are interleaved in pairs, so that a quad of pixels is contiguous and
// drawing needs no copy of a tile. With e = TexelLayout::elementBytes(), one word of a texel lies at
//   base + plane * planeStride + layer * layerStride + sample * sampleStride + y / 2 * pairStride + (2 * x + y % 2) * e
// That offset is below 2^31, and 16 bytes from any texel on are readable.
struct ImageMemory {
    std::byte* base = nullptr;
    int32_t width = 0, height = 0, layers = 0;
    int32_t pairStride = 0, sampleStride = 0, layerStride = 0, planeStride = 0;
    float widthAsFloat = 0, heightAsFloat = 0, layersAsFloat = 0;
};

// One mipmap level, with all its layers. Row 0 is GL's: the bottom of a window. It starts as zeros.
class Image : public Resource {
public:
    const ImageShape& shape() const { return shape_; }
    const ImageMemory& memory() const { return memory_; }

protected:
    explicit Image(const ImageShape& shape) : shape_(shape) {}
    // Fills in the sizes and strides from these two strides, and returns how many bytes the image needs.
    size_t layOut(size_t pair, size_t sample);

    ImageShape shape_;
    ImageMemory memory_;
};

struct Rect {
    int32_t x = 0, y = 0, width = 0, height = 0;
    bool operator==(const Rect&) const = default;
};

struct Box {
    int32_t x = 0, y = 0, layer = 0, width = 0, height = 1, layers = 1;
};

// The levels that a sampler may read, from the base level on. Immutable: a changed texture gets a new chain.
class MipChain : public Resource {
public:
    explicit MipChain(std::vector<std::shared_ptr<Image>> levels) : levels_(std::move(levels)) {
        for (const auto& level : levels_) memory_.push_back(level->memory());
    }
    const std::vector<std::shared_ptr<Image>>& levels() const { return levels_; }
    const ImageMemory* memory() const { return memory_.data(); }

private:
    std::vector<std::shared_ptr<Image>> levels_;
    std::vector<ImageMemory> memory_;
};

}  // namespace tessera::pipeline
