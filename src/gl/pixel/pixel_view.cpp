// Locates the client's pixels, in its memory or in a pixel buffer.
#include "gl/pixel/pixel_view.h"

#include <algorithm>
#include <optional>

#include "gl/buffer/buffer.h"
#include "gl/pixel/convert.h"

namespace tessera::gl {
namespace {

int64_t bytesOfPixels(const PixelLayout& layout, int64_t count) {
    return layout.isBitmap() ? (count + 7) / 8 : count * layout.bytes;
}

// One direction of transfer.
struct Route {
    const PixelStoreMode& store;
    Buffer* buffer;
    std::optional<pipeline::Access> access;  // empty to leave the buffer where it is
};

Route unpackRoute(Context& context) {
    const PixelStoreMode& store = context.pixel->unpack;
    return {store, store.ignoresBuffer ? nullptr : context.buffer->pixelUnpack.get(), pipeline::Access::Read};
}

Route packRoute(Context& context) {
    return {context.pixel->pack, context.buffer->pixelPack.get(), pipeline::Access::Write};
}

struct ByteRequest {
    const void* pointer;
    int64_t size, capacity;
    size_t alignment;
};

std::byte* locateBytes(Context& context, const Route& route, const ByteRequest& request) {
    if (!route.buffer) {
        require(request.size == 0 || request.size <= request.capacity, GL_INVALID_OPERATION,
                "{} bytes do not fit in the {} that were given", request.size, request.capacity);
        require(!request.pointer || request.size < kHugeSize, GL_INVALID_OPERATION, "the image exceeds all memory");
        return static_cast<std::byte*>(const_cast<void*>(request.pointer));
    }
    const auto offset = reinterpret_cast<uintptr_t>(request.pointer);
    require(offset % request.alignment == 0, GL_INVALID_OPERATION,
            "offset {} into the pixel buffer is not a multiple of the type's {} bytes", offset, request.alignment);
    const size_t first = request.size > 0 ? offset : 0, size = static_cast<size_t>(request.size);
    if (route.access) return accessBuffer(context, *route.buffer, first, size, *route.access);
    requireAccessible(*route.buffer, first, size);
    return nullptr;
}

PixelView locatePixels(Context& context, const Route& route, const PixelRequest& request) {
    const PixelStoreMode& store = route.store;
    const Extent size = request.size;
    require(size.width >= 0 && size.height >= 0 && size.depth >= 0, GL_INVALID_VALUE, "the size {}x{}x{} is negative",
            size.width, size.height, size.depth);
    PixelView view;
    view.layout = clientLayout(context, request.client);
    view.size = size;
    view.swapBytes = store.swapBytes;
    view.lsbFirst = store.lsbFirst;
    view.firstBit = static_cast<uint8_t>(store.skipPixels % 8);

    const bool layered = request.dimensions == 3;
    const int64_t rowBytes = bytesOfPixels(view.layout, store.rowLength > 0 ? store.rowLength : size.width);
    view.rowStride = (rowBytes + store.alignment - 1) / store.alignment * store.alignment;
    view.layerStride =
        boundedProduct(view.rowStride, layered && store.imageHeight > 0 ? store.imageHeight : size.height);
    const auto rowOffset = [&](int64_t y, int64_t z) {
        return boundedProduct(view.rowStride, y + store.skipRows) +
               boundedProduct(view.layerStride, z + (layered ? store.skipImages : 0));
    };
    const int64_t end = size.empty() ? 0
                                     : rowOffset(size.height - 1, size.depth - 1) +
                                           bytesOfPixels(view.layout, int64_t{store.skipPixels} + size.width);
    std::byte* start = locateBytes(context, route, {request.pointer, end, request.capacity, view.layout.wordBytes});
    if (end == 0) return view;
    const int64_t skipped = rowOffset(0, 0) + (view.layout.isBitmap() ? store.skipPixels / 8
                                                                      : int64_t{store.skipPixels} * view.layout.bytes);
    if (start) {
        view.data = start + skipped;
    } else if (route.buffer) {
        view.buffer = route.buffer->storage.get();
        view.bufferOffset = reinterpret_cast<uintptr_t>(request.pointer) + static_cast<size_t>(skipped);
    }
    return view;
}

constexpr ClientFormat kBitmap = {GL_COLOR_INDEX, GL_BITMAP};

}  // namespace

PixelView PixelView::tight(const PixelLayout& layout, Extent size, std::byte* data) {
    const ptrdiff_t rowStride = bytesOfPixels(layout, size.width);
    return {layout, size, data, rowStride, rowStride * size.height};
}

PixelView PixelView::part(Offset offset, Extent partSize) const {
    PixelView view = *this;
    view.size = partSize;
    if (buffer) view.bufferOffset += offset.z * layerStride + offset.y * rowStride + ptrdiff_t{offset.x} * layout.bytes;
    if (!data) return view;
    const ptrdiff_t firstPixel = ptrdiff_t{offset.x} + (layout.isBitmap() ? firstBit : 0);
    view.data = row(offset.y, offset.z) + (layout.isBitmap() ? firstPixel / 8 : firstPixel * layout.bytes);
    view.firstBit = static_cast<uint8_t>(firstPixel % 8);
    return view;
}

PixelView unpackSource(Context& context, const PixelRequest& request) {
    return locatePixels(context, unpackRoute(context), request);
}

PixelView packDestination(Context& context, const PixelRequest& request) {
    return locatePixels(context, packRoute(context), request);
}

PixelView imageDestination(Context& context, const PixelRequest& request) {
    Route route = packRoute(context);
    if (request.client.type != GL_BITMAP) route.access.reset();
    return locatePixels(context, route, request);
}

const std::byte* unpackBytes(Context& context, const void* pointer, size_t size, size_t alignment) {
    return locateBytes(context, unpackRoute(context), {pointer, static_cast<int64_t>(size), kUnbounded, alignment});
}

std::byte* packBytes(Context& context, void* pointer, size_t size, int64_t capacity, size_t alignment) {
    return locateBytes(context, packRoute(context), {pointer, static_cast<int64_t>(size), capacity, alignment});
}

std::vector<std::byte> capturePixels(Context& context, const PixelRequest& request) {
    const PixelView source = unpackSource(context, request);
    if (!source.data) return {};
    const int64_t rows = int64_t{source.size.height} * source.size.depth;
    std::vector<std::byte> bytes(
        static_cast<size_t>(boundedProduct(bytesOfPixels(source.layout, source.size.width), rows)));
    convertPixels(source, PixelView::tight(source.layout, source.size, bytes.data()));
    return bytes;
}

std::vector<uint8_t> unpackBitmap(Context& context, Extent size, const void* pointer) {
    const PixelView source = unpackSource(context, {kBitmap, size, pointer});
    if (!source.data) return {};
    const auto width = static_cast<size_t>(size.width);
    std::vector<uint8_t> pixels(width * static_cast<size_t>(size.height));
    uint8_t* pixel = pixels.data();
    for (int32_t y = 0; y < size.height; ++y) {
        for (size_t x = 0; x < width; ++x) *pixel++ = source.bit(source.row(y, 0), x) ? 255 : 0;
    }
    return pixels;
}

void packBitmap(Context& context, Extent size, std::span<const uint8_t> pixels, void* pointer, int64_t capacity) {
    const PixelView destination = packDestination(context, {kBitmap, size, pointer, 2, capacity});
    if (!destination.data) return;
    const uint8_t* pixel = pixels.data();
    for (int32_t y = 0; y < size.height; ++y) {
        for (size_t x = 0; x < static_cast<size_t>(size.width); ++x) {
            destination.setBit(destination.row(y, 0), x, *pixel++ != 0);
        }
    }
}

}  // namespace tessera::gl
