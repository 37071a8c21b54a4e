// ETC2 and EAC, as annex C of OpenGL ES 3.0 defines them. Their words are big-endian, and their texels in columns.
#include <algorithm>

#include "pipeline/formats/codecs/block.h"

namespace tessera::pipeline::codecs {
namespace {

using Palette = std::array<Color, 4>;

constexpr int kModifiers[8][2] = {{2, 8}, {5, 17}, {9, 29}, {13, 42}, {18, 60}, {24, 80}, {33, 106}, {47, 183}};
constexpr int kDistances[8] = {3, 6, 11, 16, 23, 32, 41, 64};
// The other four of each table are these, complemented.
constexpr int kEacModifiers[16][4] = {
    {-3, -6, -9, -15}, {-3, -7, -10, -13}, {-2, -5, -8, -13}, {-2, -4, -6, -13}, {-3, -6, -8, -12}, {-3, -7, -9, -11},
    {-4, -7, -8, -11}, {-3, -5, -8, -11},  {-2, -6, -8, -10}, {-2, -5, -8, -10}, {-2, -4, -8, -10}, {-2, -5, -7, -10},
    {-3, -4, -7, -10}, {-1, -2, -3, -10},  {-4, -6, -8, -9},  {-3, -5, -7, -9},
};
constexpr unsigned kFlipBit = 32, kModeBit = 33, kHoleIndex = 2;

unsigned columnOrder(unsigned texel) { return texel % 4 * 4 + texel / 4; }

Color shifted(const Color& color, int amount) {
    const auto channel = [&](unsigned i) { return std::clamp(color[i] + amount, 0, 255); };
    return {channel(0), channel(1), channel(2), 255};
}

Color from444(int bits) { return {widen(bits >> 8, 4), widen(bits >> 4 & 15, 4), widen(bits & 15, 4), 255}; }

Palette modified(const Color& base, int table, bool opaque) {
    const int small = opaque ? kModifiers[table][0] : 0, large = kModifiers[table][1];
    return {shifted(base, small), shifted(base, large), shifted(base, -small), shifted(base, -large)};
}

Palette paletteT(uint64_t word) {
    const Color first = from444(bitsAt(word, 59, 2) << 10 | bitsAt(word, 48, 10)),
                second = from444(bitsAt(word, 36, 12));
    const int amount = kDistances[bitsAt(word, 34, 2) << 1 | bitsAt(word, 32, 1)];
    return {first, shifted(second, amount), second, shifted(second, -amount)};
}

Palette paletteH(uint64_t word) {
    const int firstBits = bitsAt(word, 56, 7) << 5 | bitsAt(word, 51, 2) << 3 | bitsAt(word, 47, 3);
    const int secondBits = bitsAt(word, 35, 12);
    const int amount = kDistances[bitsAt(word, 34, 1) << 2 | bitsAt(word, 32, 1) << 1 | (firstBits >= secondBits)];
    const Color first = from444(firstBits), second = from444(secondBits);
    return {shifted(first, amount), shifted(first, -amount), shifted(second, amount), shifted(second, -amount)};
}

Colors decodePlanar(uint64_t word) {
    const auto from676 = [](int red, int green, int blue) {
        return Color{widen(red, 6), widen(green, 7), widen(blue, 6)};
    };
    const Color origin = from676(bitsAt(word, 57, 6), bitsAt(word, 56, 1) << 6 | bitsAt(word, 49, 6),
                                 bitsAt(word, 48, 1) << 5 | bitsAt(word, 43, 2) << 3 | bitsAt(word, 39, 3));
    const Color right =
        from676(bitsAt(word, 34, 5) << 1 | bitsAt(word, 32, 1), bitsAt(word, 25, 7), bitsAt(word, 19, 6));
    const Color below = from676(bitsAt(word, 13, 6), bitsAt(word, 6, 7), bitsAt(word, 0, 6));
    Colors colors;
    for (int texel = 0; texel < 16; ++texel) {
        const int x = texel % 4, y = texel / 4;
        Color color = {};
        for (unsigned i = 0; i < 3; ++i) color[i] = (x * right[i] + y * below[i] + (4 - x - y) * origin[i] + 2) >> 2;
        colors[texel] = shifted(color, 0);
    }
    return colors;
}

Colors paint(uint64_t word, const Palette& firstHalf, const Palette& secondHalf, bool opaque) {
    Colors colors;
    for (unsigned texel = 0; texel < 16; ++texel) {
        const unsigned index = bitsAt(word, 16 + columnOrder(texel), 1) << 1 | bitsAt(word, columnOrder(texel), 1);
        const unsigned along = bitsAt(word, kFlipBit, 1) != 0 ? texel / 4 : texel % 4;
        colors[texel] = !opaque && index == kHoleIndex ? Color{} : (along < 2 ? firstHalf : secondHalf)[index];
    }
    return colors;
}

std::array<int, 8> eacPalette(uint64_t word, EacRange range) {
    const int base = bitsAt(word, 56, 8), multiplier = bitsAt(word, 52, 4);
    std::array<int, 8> palette;
    for (unsigned i = 0; i < 8; ++i) {
        const int listed = kEacModifiers[bitsAt(word, 48, 4)][i % 4], modifier = i < 4 ? listed : ~listed;
        const int fine = modifier * std::max(8 * multiplier, 1);
        if (range == EacRange::Bits8) {
            palette[i] = std::clamp(base + modifier * multiplier, 0, 255);
        } else if (range == EacRange::Bits11) {
            const int value = std::clamp(8 * base + 4 + fine, 0, 2047);
            palette[i] = value << 5 | value >> 6;
        } else {
            const int value = std::clamp(8 * std::max<int>(static_cast<int8_t>(base), -127) + fine, -1023, 1023);
            palette[i] = value * 32 + value / 32;
        }
    }
    return palette;
}

}  // namespace

Colors decodeEtc(uint64_t part, Holes holes) {
    const uint64_t word = __builtin_bswap64(part);
    const bool modeBit = bitsAt(word, kModeBit, 1) != 0, opaque = modeBit || holes != Holes::Transparent;
    Color first = {}, second = {};
    for (unsigned i = 0; i < 3; ++i) {
        const int byte = bitsAt(word, 56 - 8 * i, 8), moved = (byte >> 3) + ((byte & 7) ^ 4) - 4;
        if (!modeBit && opaque) {
            first[i] = widen(byte >> 4, 4);
            second[i] = widen(byte & 15, 4);
        } else if (moved >= 0 && moved < 32) {
            first[i] = widen(byte >> 3, 5);
            second[i] = widen(moved, 5);
        } else {  // the first channel to overflow selects one of the modes that ETC2 adds
            if (i == 2) return decodePlanar(word);
            const Palette palette = i == 0 ? paletteT(word) : paletteH(word);
            return paint(word, palette, palette, opaque);
        }
    }
    return paint(word, modified(first, bitsAt(word, 37, 3), opaque), modified(second, bitsAt(word, 34, 3), opaque),
                 opaque);
}

// Both halves get the block's mean colour, and the table that suits its contrast.
uint64_t encodeEtc(const Colors& colors, Holes holes) {
    Color sum = {};
    for (const Color& color : colors)
        if (!isHole(color, holes)) sum = {sum[0] + color[0], sum[1] + color[1], sum[2] + color[2], sum[3] + 1};
    const bool opaque = sum[3] == 16;
    uint64_t word = uint64_t{opaque} << kModeBit;
    Color base = {};
    for (unsigned i = 0; i < 3; ++i) {
        const int mean = narrow(sum[i] / std::max(sum[3], 1), 5);
        word |= static_cast<uint64_t>(mean) << (59 - 8 * i);
        base[i] = widen(mean, 5);
    }

    int64_t contrast = 0;
    for (const Color& color : colors)
        if (!isHole(color, holes)) contrast = std::max(contrast, distance(color, base));
    int table = 0;
    while (table < 7 && 3 * distance(kModifiers[table][1], 0) < contrast) ++table;
    word |= static_cast<uint64_t>(table << 3 | table) << 34;

    const Palette palette = modified(base, table, opaque);  // with holes, index 0 wins its tie with kHoleIndex
    for (unsigned texel = 0; texel < 16; ++texel) {
        const uint64_t index = isHole(colors[texel], holes) ? kHoleIndex : nearestIndex<Color>(palette, colors[texel]);
        word |= (index >> 1 << 16 | (index & 1)) << columnOrder(texel);
    }
    return __builtin_bswap64(word);
}

Values decodeEac(uint64_t part, EacRange range) {
    const uint64_t word = __builtin_bswap64(part);
    const auto palette = eacPalette(word, range);
    Values values;
    for (unsigned texel = 0; texel < 16; ++texel) values[texel] = palette[bitsAt(word, 45 - 3 * columnOrder(texel), 3)];
    return values;
}

uint64_t encodeEac(const Values& values, EacRange range) {
    constexpr uint64_t kEvenTable = 15, kTableWithZero = 13;
    constexpr int kEvenTableSpan = 17;
    const int unit = range == EacRange::Bits8 ? 1 : 256;
    const auto [low, high] = std::minmax_element(values.begin(), values.end());
    const int span = (*high - *low) / unit, multiplier = std::max((span + kEvenTableSpan - 1) / kEvenTableSpan, 1);
    uint64_t word = static_cast<uint64_t>((*low + *high) / 2 / unit & 0xff) << 56 |
                    static_cast<uint64_t>(multiplier) << 52 | (span < 4 ? kTableWithZero : kEvenTable) << 48;
    const auto palette = eacPalette(word, range);
    for (unsigned texel = 0; texel < 16; ++texel)
        word |= nearestIndex<int>(palette, values[texel]) << (45 - 3 * columnOrder(texel));
    return __builtin_bswap64(word);
}

}  // namespace tessera::pipeline::codecs
