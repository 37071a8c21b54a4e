#include "devices/cpu/transfer.h"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include "support/function_ref.h"
#include "support/tasks/scheduler.h"

namespace tessera::cpu {
namespace {

using pipeline::Box;
using pipeline::HostTexels;
using Bytes = uint8_t __attribute__((vector_size(16)));
using Shorts = uint16_t __attribute__((vector_size(16)));
using Words = uint32_t __attribute__((vector_size(16)));

template <class T>
T loadFrom(const std::byte* address) {
    T value;
    std::memcpy(&value, address, sizeof value);
    return value;
}

template <class T>
void storeTo(std::byte* address, T value) {
    std::memcpy(address, &value, sizeof value);
}

template <class T>
T swapRedBlue(T texels) {
    return (texels & 0xff00ff00) | (texels >> 16 & 0xff) | (texels & 0xff) << 16;
}

// One element of each texel in a row, wherever it is kept.
struct Row {
    std::byte* data;
    size_t step;
};

template <class Element>
void copyElements(Row from, Row to, int32_t count, bool swaps) {
    for (int32_t i = 0; i < count; ++i) {
        const auto element = loadFrom<Element>(from.data + i * from.step);
        storeTo(to.data + i * to.step, swaps ? static_cast<Element>(swapRedBlue<uint32_t>(element)) : element);
    }
}

void copyRow(Row from, Row to, int32_t count, unsigned bytes, bool swaps = false) {
    (bytes == 4   ? copyElements<uint32_t>
     : bytes == 2 ? copyElements<uint16_t>
                  : copyElements<uint8_t>)(from, to, count, swaps);
}

enum class Direction : uint8_t { ToHost, FromHost };

// A store that streams goes past the caches, and so need not read the line that it overwrites. It must be aligned.
template <bool kStreams, class Vector>
void storeVector(std::byte* address, Vector value) {
#if defined(__x86_64__)
    if constexpr (kStreams) return _mm_stream_si128(reinterpret_cast<__m128i*>(address), std::bit_cast<__m128i>(value));
#endif
    storeTo(address, value);
}

// A pair of rows: interleaved in each plane of the image, and apart on the host.
struct RowPair {
    std::byte* planes;
    ptrdiff_t planeStride;
    std::byte *even, *odd;
};

// The elements of two vectors in turn: from their lower halves, or their upper.
template <size_t kHalf, class Vector, size_t... kIndex>
Vector zip(Vector a, Vector b, std::index_sequence<kIndex...>) {
    constexpr size_t kCount = sizeof...(kIndex);
    return __builtin_shufflevector(a, b, (kHalf * kCount / 2 + kIndex / 2 + kIndex % 2 * kCount)...);
}

// The even or the odd elements of one vector, and then of another.
template <size_t kParity, class Vector, size_t... kIndex>
Vector unzip(Vector a, Vector b, std::index_sequence<kIndex...>) {
    return __builtin_shufflevector(a, b, (2 * kIndex + kParity)...);
}

// Each of these loops takes a multiple of kPairedTexels columns.
constexpr int32_t kPairedTexels = 16;
using PairLoop = void (*)(RowPair, size_t columns);

template <Direction kDirection, bool kStreams, class Vector, bool kSwaps = false>
void exchangeElements(RowPair rows, size_t columns) {
    constexpr size_t kElementBytes = sizeof(Vector{}[0]);
    constexpr auto kIndices = std::make_index_sequence<sizeof(Vector) / kElementBytes>();
    const auto load = [](const std::byte* address) {
        if constexpr (kSwaps) return swapRedBlue(loadFrom<Vector>(address));
        return loadFrom<Vector>(address);
    };
    for (size_t offset = 0; offset < columns * kElementBytes; offset += sizeof(Vector)) {
        std::byte *const low = rows.planes + 2 * offset, *const high = low + sizeof(Vector);
        if constexpr (kDirection == Direction::ToHost) {
            const Vector a = load(low), b = load(high);
            storeVector<kStreams>(rows.even + offset, unzip<0>(a, b, kIndices));
            storeVector<kStreams>(rows.odd + offset, unzip<1>(a, b, kIndices));
        } else {
            const Vector a = load(rows.even + offset), b = load(rows.odd + offset);
            storeVector<kStreams>(low, zip<0>(a, b, kIndices));
            storeVector<kStreams>(high, zip<1>(a, b, kIndices));
        }
    }
}

// This shuffle undoes itself, so it serves both directions.
template <Direction kDirection, bool kStreams>
void exchangeTwoPlanes(RowPair rows, size_t columns) {
    std::array<std::byte*, 2> from = {rows.planes, rows.planes + rows.planeStride}, to = {rows.even, rows.odd};
    if (kDirection == Direction::FromHost) std::swap(from, to);
    for (size_t offset = 0; offset < columns * 2 * sizeof(uint32_t); offset += sizeof(Words)) {
        const auto a = loadFrom<Words>(from[0] + offset), b = loadFrom<Words>(from[1] + offset);
        storeVector<kStreams>(to[0] + offset, __builtin_shufflevector(a, b, 0, 4, 2, 6));
        storeVector<kStreams>(to[1] + offset, __builtin_shufflevector(a, b, 1, 5, 3, 7));
    }
}

// A vector of each plane is the transpose of a quad's four texels.
template <Direction kDirection, bool kStreams, size_t kPlanes>
[[gnu::flatten]] void exchangeManyPlanes(RowPair rows, size_t columns) {
    constexpr size_t kTexelBytes = kPlanes * sizeof(uint32_t);
    constexpr auto kIndices = std::make_index_sequence<4>();
    for (size_t x = 0; x < columns; x += 2) {
        const auto plane = [&](size_t i) { return rows.planes + i * rows.planeStride + x * 2 * sizeof(uint32_t); };
        const auto texel = [&](size_t i) { return (i % 2 == 0 ? rows.even : rows.odd) + (x + i / 2) * kTexelBytes; };
        const auto load = [&](size_t i) {
            if (kDirection == Direction::ToHost) return i < kPlanes ? loadFrom<Words>(plane(i)) : Words{};
            const auto word = [&](size_t k) { return loadFrom<uint32_t>(texel(i) + k * sizeof(uint32_t)); };
            return kPlanes == 4 ? loadFrom<Words>(texel(i)) : Words{word(0), word(1), word(2)};
        };
        const auto store = [&](size_t i, Words words) {
            if (kDirection == Direction::ToHost)
                kPlanes == 4 ? storeVector<kStreams>(texel(i), words)
                             : void(std::memcpy(texel(i), &words, kTexelBytes));
            else if (i < kPlanes)
                storeVector<kStreams>(plane(i), words);
        };
        const Words a = load(0), b = load(1), c = load(2), d = load(3);
        const Words lowAc = zip<0>(a, c, kIndices), lowBd = zip<0>(b, d, kIndices);
        const Words highAc = zip<1>(a, c, kIndices), highBd = zip<1>(b, d, kIndices);
        store(0, zip<0>(lowAc, lowBd, kIndices));
        store(1, zip<1>(lowAc, lowBd, kIndices));
        store(2, zip<0>(highAc, highBd, kIndices));
        store(3, zip<1>(highAc, highBd, kIndices));
    }
}

template <Direction kDirection, bool kStreams>
PairLoop pairLoopFor(size_t texelBytes, bool swaps) {
    switch (texelBytes) {
    case 1: return exchangeElements<kDirection, kStreams, Bytes>;
    case 2: return exchangeElements<kDirection, kStreams, Shorts>;
    case 4:
        return swaps ? exchangeElements<kDirection, kStreams, Words, true>
                     : exchangeElements<kDirection, kStreams, Words>;
    case 8: return exchangeTwoPlanes<kDirection, kStreams>;
    case 12: return exchangeManyPlanes<kDirection, kStreams, 3>;
    default: return exchangeManyPlanes<kDirection, kStreams, 4>;
    }
}

// Whether the destination is too large for the caches to keep, and all of its vectors are aligned.
bool isWorthStreaming(const Image& image, const Box& box, const HostTexels& host, Direction direction) {
    constexpr size_t kLargerThanCaches = 12 << 20;
    const size_t bytes = size_t{image.elementBytes()} * image.planes() * box.width * box.height * box.layers;
    const uintptr_t alignment =
        direction == Direction::ToHost
            ? reinterpret_cast<uintptr_t>(host.data) | host.rowStride | host.layerStride
            : reinterpret_cast<uintptr_t>(image.address(0, 0, box.x, 0)) | image.memory().pairStride;
    return bytes >= kLargerThanCaches && alignment % sizeof(Words) == 0;
}

// Calls move(layer, y, rows) for the box's rows: two at a time where they are a pair. Large boxes are shared out.
void forEachRowPair(const Box& box, size_t texelBytes, FunctionRef<void(int32_t, int32_t, int32_t)> move) {
    constexpr size_t kBandBytes = 256 << 10, kBytesWorthSharing = 4 << 20;
    const size_t rowBytes = texelBytes * box.width;
    const int32_t band = std::max(static_cast<int32_t>(kBandBytes / rowBytes), 2) & ~1;
    const int32_t first = box.y & ~1, end = box.y + box.height;
    const int32_t bands = (end - first + band - 1) / band;
    const auto moveBand = [&](size_t item) {
        const auto layer = static_cast<int32_t>(box.layer + item / bands);
        const auto begin = static_cast<int32_t>(first + item % bands * band);
        for (int32_t y = std::max(begin, box.y), rows = 0; y < std::min(begin + band, end); y += rows) {
            rows = y % 2 == 0 && y + 1 < end ? 2 : 1;
            move(layer, y, rows);
        }
    };
    const size_t items = size_t{1} * bands * box.layers;
    if (bands > 1 && rowBytes * box.height * box.layers > kBytesWorthSharing) return parallelFor(items, moveBand);
    for (size_t item = 0; item < items; ++item) moveBand(item);
}

void exchange(Image& image, const Box& box, const HostTexels& host, Direction direction) {
    const size_t bytes = image.elementBytes(), texelBytes = bytes * image.planes();
    const uint32_t samples = direction == Direction::ToHost ? 1 : image.shape().samples;
    const bool streams = isWorthStreaming(image, box, host, direction);
    const auto chooseLoop =
        direction == Direction::ToHost
            ? (streams ? pairLoopFor<Direction::ToHost, true> : pairLoopFor<Direction::ToHost, false>)
            : (streams ? pairLoopFor<Direction::FromHost, true> : pairLoopFor<Direction::FromHost, false>);
    const PairLoop pairLoop = chooseLoop(texelBytes, host.form == pipeline::TexelForm::BlueFirst);
    forEachRowPair(box, texelBytes, [&](int32_t layer, int32_t y, int32_t rows) {
        std::byte* const line = host.data + (layer - box.layer) * host.layerStride + (y - box.y) * host.rowStride;
        const int32_t inPairs = rows == 2 ? box.width & -kPairedTexels : 0;
        for (uint32_t sample = 0; sample < samples; ++sample) {
            const auto at = [&](unsigned plane, int32_t x, int32_t row) {
                return image.address(plane, layer, box.x + x, y + row) + sample * image.memory().sampleStride;
            };
            if (inPairs != 0) pairLoop({at(0, 0, 0), image.memory().planeStride, line, line + host.rowStride}, inPairs);
            for (int32_t row = 0; row < rows && inPairs < box.width; ++row) {
                for (unsigned plane = 0; plane < image.planes(); ++plane) {
                    Row from = {at(plane, inPairs, row), 2 * bytes};
                    Row to = {line + row * host.rowStride + inPairs * texelBytes + plane * bytes, texelBytes};
                    if (direction == Direction::FromHost) std::swap(from, to);
                    copyRow(from, to, box.width - inPairs, bytes, host.form == pipeline::TexelForm::BlueFirst);
                }
            }
        }
        if (streams) std::atomic_thread_fence(std::memory_order_seq_cst);  // such stores are not ordered otherwise
    });
}

}  // namespace

void writeTexels(Image& image, const Box& box, const HostTexels& source) {
    image.prepare(box, TileUse::Overwrite);
    exchange(image, box, source, Direction::FromHost);
}

void readTexels(Image& image, const Box& box, const HostTexels& destination) {
    image.prepare(box, TileUse::Read);
    exchange(image, box, destination, Direction::ToHost);
}

void copyTexels(Image& source, const Box& from, Image& destination, const Box& to) {
    source.prepare(from, TileUse::Read);
    destination.prepare({to.x, to.y, to.layer, from.width, from.height, from.layers}, TileUse::Overwrite);
    const size_t bytes = source.elementBytes();
    forEachRowPair(from, bytes * source.planes(), [&](int32_t layer, int32_t y, int32_t rows) {
        const int32_t toLayer = layer - from.layer + to.layer, toY = y - from.y + to.y;
        for (unsigned plane = 0; plane < source.planes(); ++plane) {
            for (uint32_t sample = 0; sample < source.shape().samples; ++sample) {
                const auto rowOf = [&](const Image& image, int32_t inLayer, int32_t x, int32_t row) {
                    return Row{image.address(plane, inLayer, x, row) + sample * image.memory().sampleStride, 2 * bytes};
                };
                if (rows == 2 && toY % 2 == 0) {
                    std::memmove(rowOf(destination, toLayer, to.x, toY).data, rowOf(source, layer, from.x, y).data,
                                 2 * bytes * from.width);
                    continue;
                }
                for (int32_t row = 0; row < rows; ++row)
                    copyRow(rowOf(source, layer, from.x, y + row), rowOf(destination, toLayer, to.x, toY + row),
                            from.width, bytes);
            }
        }
    });
}

}  // namespace tessera::cpu
