#include "devices/cpu/transfer.h"

#include <cstring>

#include "support/function_ref.h"
#include "support/tasks/scheduler.h"

namespace tessera::cpu {
namespace {

using pipeline::Box;
using pipeline::HostTexels;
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

// These two take a pair of rows of words, four texels at a time.
void splitPair(const std::byte* pair, std::byte* even, std::byte* odd, int32_t count, bool swaps) {
    for (size_t offset = 0; offset < count * sizeof(uint32_t); offset += sizeof(Words)) {
        auto low = loadFrom<Words>(pair + 2 * offset), high = loadFrom<Words>(pair + 2 * offset + sizeof(Words));
        if (swaps) low = swapRedBlue(low), high = swapRedBlue(high);
        storeTo(even + offset, __builtin_shufflevector(low, high, 0, 2, 4, 6));
        storeTo(odd + offset, __builtin_shufflevector(low, high, 1, 3, 5, 7));
    }
}

void joinPair(std::byte* pair, const std::byte* even, const std::byte* odd, int32_t count, bool swaps) {
    for (size_t offset = 0; offset < count * sizeof(uint32_t); offset += sizeof(Words)) {
        auto first = loadFrom<Words>(even + offset), second = loadFrom<Words>(odd + offset);
        if (swaps) first = swapRedBlue(first), second = swapRedBlue(second);
        storeTo(pair + 2 * offset, __builtin_shufflevector(first, second, 0, 4, 1, 5));
        storeTo(pair + 2 * offset + sizeof(Words), __builtin_shufflevector(first, second, 2, 6, 3, 7));
    }
}

// The same for texels of two words, which lie in two planes.
void splitPlanes(const std::byte* first, const std::byte* second, std::byte* even, std::byte* odd, int32_t count) {
    for (size_t offset = 0; offset < count * 2 * sizeof(uint32_t); offset += sizeof(Words)) {
        const auto low = loadFrom<Words>(first + offset), high = loadFrom<Words>(second + offset);
        storeTo(even + offset, __builtin_shufflevector(low, high, 0, 4, 2, 6));
        storeTo(odd + offset, __builtin_shufflevector(low, high, 1, 5, 3, 7));
    }
}

void joinPlanes(std::byte* first, std::byte* second, const std::byte* even, const std::byte* odd, int32_t count) {
    for (size_t offset = 0; offset < count * 2 * sizeof(uint32_t); offset += sizeof(Words)) {
        const auto lower = loadFrom<Words>(even + offset), upper = loadFrom<Words>(odd + offset);
        storeTo(first + offset, __builtin_shufflevector(lower, upper, 0, 4, 2, 6));
        storeTo(second + offset, __builtin_shufflevector(lower, upper, 1, 5, 3, 7));
    }
}

// Calls move(layer, y, rows) for the box's rows: two at a time where they are a pair. Large boxes are shared out.
void forEachRowPair(const Box& box, FunctionRef<void(int32_t, int32_t, int32_t)> move) {
    constexpr int32_t kTexelsWorthSharing = 1 << 16;
    const int32_t band = std::max(kTexelsWorthSharing / box.width, 2) & ~1, first = box.y & ~1,
                  end = box.y + box.height;
    const int32_t bands = (end - first + band - 1) / band;
    const auto moveBand = [&](size_t item) {
        const auto layer = static_cast<int32_t>(box.layer + item / bands);
        const auto begin = static_cast<int32_t>(first + item % bands * band);
        for (int32_t y = std::max(begin, box.y), rows = 0; y < std::min(begin + band, end); y += rows) {
            rows = y % 2 == 0 && y + 1 < end ? 2 : 1;
            move(layer, y, rows);
        }
    };
    if (bands > 1) return parallelFor(size_t{1} * bands * box.layers, moveBand);
    for (int32_t layer = 0; layer < box.layers; ++layer) moveBand(layer);
}

enum class Direction : uint8_t { ToHost, FromHost };

void exchange(Image& image, const Box& box, const HostTexels& host, Direction direction) {
    const size_t bytes = image.elementBytes(), texelBytes = bytes * image.planes();
    const uint32_t samples = direction == Direction::ToHost ? 1 : image.shape().samples;
    forEachRowPair(box, [&](int32_t layer, int32_t y, int32_t rows) {
        std::byte* const line = host.data + (layer - box.layer) * host.layerStride + (y - box.y) * host.rowStride;
        const int32_t inPairs = rows == 2 && (texelBytes == 4 || texelBytes == 8) ? box.width & ~3 : 0;
        for (uint32_t sample = 0; sample < samples; ++sample) {
            const auto at = [&](unsigned plane, int32_t x, int32_t row) {
                return image.address(plane, layer, box.x + x, y + row) + sample * image.memory().sampleStride;
            };
            if (inPairs != 0 && texelBytes == 8 && direction == Direction::ToHost)
                splitPlanes(at(0, 0, 0), at(1, 0, 0), line, line + host.rowStride, inPairs);
            else if (inPairs != 0 && texelBytes == 8)
                joinPlanes(at(0, 0, 0), at(1, 0, 0), line, line + host.rowStride, inPairs);
            else if (inPairs != 0 && direction == Direction::ToHost)
                splitPair(at(0, 0, 0), line, line + host.rowStride, inPairs, host.swapRedBlue);
            else if (inPairs != 0)
                joinPair(at(0, 0, 0), line, line + host.rowStride, inPairs, host.swapRedBlue);
            for (int32_t row = 0; row < rows && inPairs < box.width; ++row) {
                for (unsigned plane = 0; plane < image.planes(); ++plane) {
                    Row from = {at(plane, inPairs, row), 2 * bytes};
                    Row to = {line + row * host.rowStride + inPairs * texelBytes + plane * bytes, texelBytes};
                    if (direction == Direction::FromHost) std::swap(from, to);
                    copyRow(from, to, box.width - inPairs, bytes, host.swapRedBlue);
                }
            }
        }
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
    forEachRowPair(from, [&](int32_t layer, int32_t y, int32_t rows) {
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
