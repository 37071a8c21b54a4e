// Whole blocks of S3TC and RGTC, on the host.
#include <algorithm>
#include <cstring>

#include "pipeline/formats/codecs/s3tc_rules.h"

namespace tessera::pipeline::codecs {
namespace {

using Rules = rules::S3tc<uint32_t>;

uint64_t to565(const Color& color) {
    return narrow(color[0], 5) << 11 | narrow(color[1], 6) << 5 | narrow(color[2], 5);
}

// The rules are inlined for each index, so that most of their arithmetic is on constants.
[[gnu::flatten]] std::array<uint32_t, 4> texelPalette(uint64_t part, Holes holes) {
    const auto entry = [&](uint32_t index) { return Rules::color(static_cast<uint32_t>(part), index, holes); };
    return {entry(0), entry(1), entry(2), entry(3)};
}

[[gnu::flatten]] std::array<int, 8> valuePalette(uint64_t part, bool isSigned) {
    const auto entry = [&](uint32_t index) {
        const uint32_t byte = Rules::value(static_cast<uint32_t>(part), index, isSigned);
        return isSigned ? static_cast<int8_t>(byte) : static_cast<int>(byte);
    };
    return {entry(0), entry(1), entry(2), entry(3), entry(4), entry(5), entry(6), entry(7)};
}

std::array<Color, 4> colorPalette(uint64_t part, Holes holes) {
    std::array<Color, 4> palette;
    std::ranges::transform(texelPalette(part, holes), palette.begin(), [](uint32_t texel) {
        return Color{bitsAt(texel, 0, 8), bitsAt(texel, 8, 8), bitsAt(texel, 16, 8), bitsAt(texel, 24, 8)};
    });
    return palette;
}

Color farthestFrom(const Color& origin, const Colors& colors, Holes holes) {
    const auto reach = [&](const Color& color) { return isHole(color, holes) ? -1 : distance(color, origin); };
    return *std::max_element(colors.begin(), colors.end(), [&](auto& a, auto& b) { return reach(a) < reach(b); });
}

}  // namespace

// A row of four texels chooses from the palette as one vector.
[[gnu::flatten]] Texels decodeDxtColor(uint64_t part, Holes holes) {
    const auto palette = texelPalette(part, holes);
    using Row = uint32_t __attribute__((vector_size(16)));
    const auto choose = [](Row bits, Row bit, Row ifClear, Row ifSet) {
        return ifSet ^ ((ifClear ^ ifSet) & static_cast<Row>((bits & bit) == 0));
    };
    const auto entry = [&](size_t index) { return Row{} + palette[index]; };
    constexpr Row kLow = {1, 4, 16, 64}, kHigh = {2, 8, 32, 128};
    Texels texels;
    Row bits = Row{} + static_cast<uint32_t>(part >> 32);
    for (size_t first = 0; first < texels.size(); first += 4, bits >>= 8) {
        const Row row =
            choose(bits, kHigh, choose(bits, kLow, entry(0), entry(1)), choose(bits, kLow, entry(2), entry(3)));
        std::memcpy(&texels[first], &row, sizeof row);
    }
    return texels;
}

uint64_t encodeDxtColor(const Colors& colors, Holes holes) {
    const Color start = farthestFrom(colors[5], colors, holes);
    const uint64_t first = to565(start), second = to565(farthestFrom(start, colors, holes));
    const bool hasHoles = std::any_of(colors.begin(), colors.end(), [&](auto& color) { return isHole(color, holes); });
    uint64_t part = (first > second) != hasHoles ? first | second << 16 : second | first << 16;

    const auto palette = colorPalette(part, holes);
    const std::span<const Color> solid(palette.data(), hasHoles || first == second ? 3 : 4);
    for (unsigned i = 0; i < 16; ++i)
        part |= (isHole(colors[i], holes) ? 3 : nearestIndex(solid, colors[i])) << (32 + 2 * i);
    return part;
}

Values decodeDxtAlpha(uint64_t part) {
    Values values;
    for (unsigned i = 0; i < 16; ++i) values[i] = static_cast<int>(Rules::explicitAlpha(bitsAt(part, 4 * i, 4)));
    return values;
}

uint64_t encodeDxtAlpha(const Values& values) {
    uint64_t part = 0;
    for (unsigned i = 0; i < 16; ++i) part |= static_cast<uint64_t>(narrow(values[i], 4)) << 4 * i;
    return part;
}

Values decodeRgtc(uint64_t part, bool isSigned) {
    const auto palette = valuePalette(part, isSigned);
    Values values;
#pragma GCC unroll 16
    for (unsigned i = 0; i < 16; ++i) values[i] = palette[bitsAt(part, 16 + 3 * i, 3)];
    return values;
}

uint64_t encodeRgtc(const Values& values) {
    const auto [low, high] = std::minmax_element(values.begin(), values.end());
    uint64_t part = (*high & 0xff) | (*low & 0xff) << 8;
    const auto palette = valuePalette(part, *low < 0);  // with equal ends, every index is 0
    for (unsigned i = 0; i < 16; ++i) part |= nearestIndex<int>(palette, values[i]) << (16 + 3 * i);
    return part;
}

}  // namespace tessera::pipeline::codecs
