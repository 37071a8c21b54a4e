// Blocks that are one string of 128 bits, whose layout depends on a mode in the first of them: BPTC and ASTC.
#pragma once

#include <algorithm>

#include "pipeline/formats/codecs/block.h"
#include "pipeline/formats/compression.h"

namespace tessera::pipeline::codecs {

using WideBlock = __uint128_t;              // little-endian
using WideTexel = std::array<uint16_t, 4>;  // as a texel of four shorts is stored

constexpr size_t kMaxBlockTexels = 144;

// Each decoder writes the block's texels in rows, and each encoder reads them so.
void decodeBc7(WideBlock block, uint32_t* texels);
WideBlock encodeBc7(std::span<const Color> colors);
// Channels are the bits of half floats.
void decodeBc6(WideBlock block, bool isSigned, WideTexel* texels);
WideBlock encodeBc6(std::span<const Color> halves, bool isSigned);
// Of an sRGB texel, only the high bytes count. The encoder takes 8 bits a channel.
void decodeAstc(WideBlock block, BlockShape shape, bool isSrgb, WideTexel* texels);
WideBlock encodeAstc(std::span<const Color> colors, BlockShape shape);

// Fields, from the lowest bit upwards. Beyond the end there are zeros.
class BitReader {
public:
    explicit BitReader(WideBlock bits) : bits_(bits) {}

    int take(unsigned count) {
        const int field = bitsAt(static_cast<uint64_t>(bits_), 0, count);
        bits_ >>= count;
        return field;
    }

private:
    WideBlock bits_;
};

class BitWriter {
public:
    void put(int field, unsigned count) {
        bits_ |= WideBlock{static_cast<unsigned>(field) & ((1u << count) - 1)} << used_;
        used_ += count;
    }
    WideBlock bits() const { return bits_; }

private:
    WideBlock bits_ = 0;
    unsigned used_ = 0;
};

// Weights run from 0 to 64.
inline int interpolate(int first, int second, int weight) {
    return (first * (64 - weight) + second * weight + 32) >> 6;
}

// The end points of a line through colour space. The encoders approximate a block by points on it.
struct Ends {
    Color first = {}, second = {};

    // Two colours that lie far apart. The first of all the colours is nearer to `first`.
    static Ends of(std::span<const Color> colors) {
        const auto farthest = [&](const Color& origin) {
            return std::ranges::max(colors, {}, [&](const Color& color) { return Ends{origin, color}.dot(color); });
        };
        const Color second = farthest(colors[0]);
        return {farthest(second), second};
    }

    // Which of the evenly spaced points from 0 to `last` is nearest.
    int stepOf(const Color& color, int last) const {
        const int64_t length = std::max<int64_t>(dot(second), 1);
        return static_cast<int>((std::clamp<int64_t>(dot(color), 0, length) * last + length / 2) / length);
    }

    // Of the vectors from `first` to `second` and to the colour.
    int64_t dot(const Color& color) const {
        int64_t sum = 0;
        for (size_t i = 0; i < 4; ++i) sum += int64_t{second[i] - first[i]} * (color[i] - first[i]);
        return sum;
    }
};

}  // namespace tessera::pipeline::codecs
