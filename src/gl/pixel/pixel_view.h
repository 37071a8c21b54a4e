// Pixels in host memory, and how a call's arguments and the pixel store state locate them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "gl/pixel/pixel_layout.h"

namespace tessera::pipeline {
class Buffer;
}

namespace tessera::gl {

struct Offset {
    int32_t x = 0, y = 0, z = 0;
};

struct Extent {
    int32_t width = 0, height = 1, depth = 1;

    bool operator==(const Extent&) const = default;
    bool empty() const { return width <= 0 || height <= 0 || depth <= 0; }
};

struct PixelView {
    PixelLayout layout;
    Extent size;
    std::byte* data = nullptr;  // the first pixel; null if there are none
    ptrdiff_t rowStride = 0, layerStride = 0;
    bool swapBytes = false;
    bool lsbFirst = false;  // these two are for GL_BITMAP
    uint8_t firstBit = 0;
    pipeline::Buffer* buffer = nullptr;  // these two stand for `data` in an imageDestination()
    size_t bufferOffset = 0;

    static PixelView tight(const PixelLayout& layout, Extent size, std::byte* data);
    PixelView part(Offset offset, Extent partSize) const;
    std::byte* row(int32_t y, int32_t z) const { return data + y * rowStride + z * layerStride; }

    // Pixel x of a bitmap's row.
    bool bit(const std::byte* row, size_t x) const { return (row[(firstBit + x) / 8] & bitMask(x)) != std::byte{0}; }
    void setBit(std::byte* row, size_t x, bool set) const {
        std::byte& bits = row[(firstBit + x) / 8];
        bits = set ? bits | bitMask(x) : bits & ~bitMask(x);
    }
    std::byte bitMask(size_t x) const {
        return lsbFirst ? std::byte{1} << (firstBit + x) % 8 : std::byte{0x80} >> (firstBit + x) % 8;
    }
};

// No memory is this large, and sums of a few such sizes cannot overflow.
constexpr int64_t kHugeSize = int64_t{1} << 56;

inline int64_t boundedProduct(int64_t a, int64_t b) {
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? kHugeSize : std::min(product, kHugeSize);
}

// The `bufSize` of calls that take none.
constexpr int64_t kUnbounded = std::numeric_limits<int64_t>::max();

// The arguments of a call that takes or returns an image.
struct PixelRequest {
    ClientFormat client;
    Extent size;
    const void* pointer = nullptr;  // or an offset into the bound pixel buffer
    unsigned dimensions = 2;        // the image height and skipped images count only with 3
    int64_t capacity = kUnbounded;
};

// Both check the format, the type, the sign of the size, and the bounds and state of a pixel buffer. A view into a
// buffer holds until the next access to it.
PixelView unpackSource(Context& context, const PixelRequest& request);
PixelView packDestination(Context& context, const PixelRequest& request);
// For readImage alone. It leaves a pixel buffer where it is, so that a GPU can fill it without the host.
PixelView imageDestination(Context& context, const PixelRequest& request);

// For data that the store state does not apply to, such as pixel maps. Null for a null pointer
// with no buffer. An offset into a buffer must be a multiple of `alignment`.
const std::byte* unpackBytes(Context& context, const void* pointer, size_t size, size_t alignment = 1);
std::byte* packBytes(Context& context, void* pointer, size_t size, int64_t capacity, size_t alignment = 1);

// A copy for a display list, which means the same under kTightClientMemory. Empty if there are no pixels.
std::vector<std::byte> capturePixels(Context& context, const PixelRequest& request);

// A bitmap as one byte a pixel, 0 or 255, in tight rows. Empty if there are no pixels.
std::vector<uint8_t> unpackBitmap(Context& context, Extent size, const void* pointer);
void packBitmap(Context& context, Extent size, std::span<const uint8_t> pixels, void* pointer, int64_t capacity);

}  // namespace tessera::gl
