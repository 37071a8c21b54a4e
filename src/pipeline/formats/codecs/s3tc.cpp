// S3TC and RGTC: two end points, and for each texel an index into a palette between them.
#include <algorithm>

#include "pipeline/formats/codecs/block.h"

namespace tessera::pipeline::codecs {
namespace {

// Rounded to nearest.
int between(int first, int second, int step, int steps) {
    const int sum = first * (steps - step) + second * step;
    return (sum + (sum < 0 ? -steps : steps) / 2) / steps;
}

Color from565(int bits) { return {widen(bits >> 11, 5), widen(bits >> 5 & 63, 6), widen(bits & 31, 5), 255}; }
uint64_t to565(const Color& color) {
    return narrow(color[0], 5) << 11 | narrow(color[1], 6) << 5 | narrow(color[2], 5);
}

std::array<Color, 4> colorPalette(uint64_t part, Holes holes) {
    const int first = bitsAt(part, 0, 16), second = bitsAt(part, 16, 16);
    const int steps = holes == Holes::Never || first > second ? 3 : 2;
    std::array<Color, 4> palette = {from565(first), from565(second)};
    palette[3][3] = holes == Holes::Transparent ? 0 : 255;
    for (int step = 1; step < steps; ++step)
        for (unsigned i = 0; i < 4; ++i) palette[step + 1][i] = between(palette[0][i], palette[1][i], step, steps);
    return palette;
}

std::array<int, 8> valuePalette(int first, int second, bool isSigned) {
    const int steps = first > second ? 7 : 5;
    std::array<int, 8> palette = {std::max(first, -127), std::max(second, -127)};
    palette[6] = isSigned ? -127 : 0;
    palette[7] = isSigned ? 127 : 255;
    for (int step = 1; step < steps; ++step) palette[step + 1] = between(palette[0], palette[1], step, steps);
    return palette;
}

Color farthestFrom(const Color& origin, const Colors& colors, Holes holes) {
    const auto reach = [&](const Color& color) { return isHole(color, holes) ? -1 : distance(color, origin); };
    return *std::max_element(colors.begin(), colors.end(), [&](auto& a, auto& b) { return reach(a) < reach(b); });
}

}  // namespace

Colors decodeDxtColor(uint64_t part, Holes holes) {
    const auto palette = colorPalette(part, holes);
    Colors colors;
    for (unsigned i = 0; i < 16; ++i) colors[i] = palette[bitsAt(part, 32 + 2 * i, 2)];
    return colors;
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
    for (unsigned i = 0; i < 16; ++i) values[i] = widen(bitsAt(part, 4 * i, 4), 4);
    return values;
}

uint64_t encodeDxtAlpha(const Values& values) {
    uint64_t part = 0;
    for (unsigned i = 0; i < 16; ++i) part |= static_cast<uint64_t>(narrow(values[i], 4)) << 4 * i;
    return part;
}

Values decodeRgtc(uint64_t part, bool isSigned) {
    const auto end = [&](unsigned at) { return isSigned ? static_cast<int8_t>(part >> at) : bitsAt(part, at, 8); };
    const auto palette = valuePalette(end(0), end(8), isSigned);
    Values values;
    for (unsigned i = 0; i < 16; ++i) values[i] = palette[bitsAt(part, 16 + 3 * i, 3)];
    return values;
}

uint64_t encodeRgtc(const Values& values) {
    const auto [low, high] = std::minmax_element(values.begin(), values.end());
    const auto palette = valuePalette(*high, *low, false);  // with equal ends, every index is 0
    uint64_t part = (*high & 0xff) | (*low & 0xff) << 8;
    for (unsigned i = 0; i < 16; ++i) part |= nearestIndex<int>(palette, values[i]) << (16 + 3 * i);
    return part;
}

}  // namespace tessera::pipeline::codecs
