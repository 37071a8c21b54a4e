// ASTC, in its LDR profile. A block has up to four partitions, each with a pair of end points, and a grid of weights
// that is stretched over its texels. One channel may have a second plane of weights.
//
//   bit 0 | block mode | partitions | end point modes | end points -->   | more modes, channel |   <-- weights | 127
//
// The end points get the largest range that fits between the two ends. An illegal block is magenta.
#include <optional>

#include "pipeline/formats/codecs/astc_sequence.h"

namespace tessera::pipeline::codecs {
namespace {

constexpr WideTexel kErrorTexel = {0xffff, 0, 0xffff, 0xffff};
constexpr size_t kMaxWeights = 64, kMaxColorValues = 18;

int fieldAt(WideBlock block, unsigned lowest, unsigned count) { return BitReader(block >> lowest).take(count); }

WideBlock reversed(WideBlock block) {
    const auto reverse = [](uint64_t word) {
        word = (word & 0x5555555555555555) << 1 | (word >> 1 & 0x5555555555555555);
        word = (word & 0x3333333333333333) << 2 | (word >> 2 & 0x3333333333333333);
        return __builtin_bswap64((word & 0x0f0f0f0f0f0f0f0f) << 4 | (word >> 4 & 0x0f0f0f0f0f0f0f0f));
    };
    return WideBlock{reverse(static_cast<uint64_t>(block))} << 64 | reverse(static_cast<uint64_t>(block >> 64));
}

// ---- Weights

struct WeightGrid {
    int width = 0, height = 0, planes = 1;
    unsigned range = 0;

    size_t count() const { return static_cast<size_t>(width) * height * planes; }
    unsigned bits() const { return astc::sequenceBits(range, count()); }
};

// Empty for a reserved mode.
std::optional<WeightGrid> gridOf(int mode) {
    const bool isCommon = (mode & 3) != 0;
    const int a = bitsAt(mode, 5, 2), b = bitsAt(mode, 7, 2);
    const int level = bitsAt(mode, isCommon ? 0 : 2, 2) << 1 | bitsAt(mode, 4, 1);
    if (level < 2) return std::nullopt;
    const auto grid = [&](int width, int height) {
        return WeightGrid{width, height, 1 + bitsAt(mode, 10, 1),
                          static_cast<unsigned>(level - 2 + 6 * bitsAt(mode, 9, 1))};
    };
    if (isCommon) {
        switch (bitsAt(mode, 2, 2)) {
        case 0: return grid(b + 4, a + 2);
        case 1: return grid(b + 8, a + 2);
        case 2: return grid(a + 2, b + 8);
        default: return b < 2 ? grid(a + 2, b + 6) : grid(b, a + 2);
        }
    }
    if (b < 2) return b == 0 ? grid(12, a + 2) : grid(a + 2, 12);
    if (b == 2) return WeightGrid{a + 6, bitsAt(mode, 9, 2) + 6, 1, static_cast<unsigned>(level - 2)};
    if (a < 2) return a == 0 ? grid(6, 10) : grid(10, 6);
    return std::nullopt;
}

bool isLegal(const WeightGrid& grid, BlockShape shape) {
    return grid.width <= shape.width && grid.height <= shape.height && grid.count() <= kMaxWeights &&
           grid.bits() >= 24 && grid.bits() <= 96;
}

using TexelWeights = std::array<std::array<uint8_t, kMaxBlockTexels>, 2>;  // by plane

// Filters the grid bilinearly, at positions in sixteenths.
void stretchWeights(WideBlock block, const WeightGrid& grid, BlockShape shape, TexelWeights& weights) {
    std::array<uint8_t, 2 * kMaxWeights> stored = {};  // neighbours beyond the edge are read, and count for nothing
    astc::takeWeights(reversed(block), grid.range, std::span(stored).first(grid.count()));
    const auto scaleOf = [](int texels, int points) { return (1024 + texels / 2) / (texels - 1) * (points - 1); };
    const int scaleX = scaleOf(shape.width, grid.width), scaleY = scaleOf(shape.height, grid.height);
    const int right = grid.planes, below = grid.planes * grid.width;
    for (int y = 0; y < shape.height; ++y) {
        for (int x = 0; x < shape.width; ++x) {
            const int s = (x * scaleX + 32) >> 6, t = (y * scaleY + 32) >> 6;
            const int across = s & 15, down = t & 15, both = (across * down + 8) >> 4;
            for (int plane = 0; plane < grid.planes; ++plane) {
                const uint8_t* near = &stored[(t >> 4) * below + (s >> 4) * right + plane];
                const int sum = near[0] * (16 - across - down + both) + near[right] * (across - both) +
                                near[below] * (down - both) + near[below + right] * both;
                weights[plane][y * shape.width + x] = static_cast<uint8_t>((sum + 8) >> 4);
            }
        }
    }
}

// ---- End points

size_t valueCountOf(int endMode) { return size_t{2} * (endMode / 4 + 1); }

// Values alternate between the two ends. With offsets, the second is six signed bits, and lends its highest to the
// first.
Ends pairsOf(const uint8_t* values, size_t channels, bool hasOffsets) {
    Ends ends = {{255, 255, 255, 255}, {255, 255, 255, 255}};
    for (size_t i = 0; i < channels; ++i) {
        const int first = values[2 * i], second = values[2 * i + 1];
        ends.first[i] = hasOffsets ? first >> 1 | (second & 0x80) : first;
        ends.second[i] = hasOffsets ? ends.first[i] + (bitsAt(second, 1, 6) ^ 32) - 32 : second;
    }
    return ends;
}

Ends luminanceEnds(const Ends& pairs) {
    const auto gray = [](const Color& pair) { return Color{pair[0], pair[0], pair[0], pair[1]}; };
    return {gray(pairs.first), gray(pairs.second)};
}

int brightnessOf(const Color& color) { return color[0] + color[1] + color[2]; }

// End points in falling order are swapped, and their red and green are halfway to blue, for more precise greys.
Ends colorEnds(const Ends& pairs) {
    if (brightnessOf(pairs.second) >= brightnessOf(pairs.first)) return pairs;
    const auto contract = [](const Color& c) { return Color{(c[0] + c[2]) >> 1, (c[1] + c[2]) >> 1, c[2], c[3]}; };
    return {contract(pairs.second), contract(pairs.first)};
}

Ends scaledEnds(const uint8_t* values, int firstAlpha, int secondAlpha) {
    const auto scaled = [&](size_t i) { return values[i] * values[3] >> 8; };
    return {{scaled(0), scaled(1), scaled(2), firstAlpha}, {values[0], values[1], values[2], secondAlpha}};
}

// Not yet clamped. Empty for the modes of the HDR profile.
std::optional<Ends> endsOf(int endMode, const uint8_t* values) {
    const size_t channels = valueCountOf(endMode) / 2;
    switch (endMode) {
    case 1: {
        const int base = values[0] >> 2 | (values[1] & 0xc0);
        return luminanceEnds({{base, 255}, {base + (values[1] & 0x3f), 255}});
    }
    case 0:
    case 4:
    case 5: return luminanceEnds(pairsOf(values, channels, endMode == 5));
    case 6: return scaledEnds(values, 255, 255);
    case 10: return scaledEnds(values, values[4], values[5]);
    case 8:
    case 9:
    case 12:
    case 13: return colorEnds(pairsOf(values, channels, endMode % 2 != 0));
    default: return std::nullopt;
    }
}

Ends widenedEnds(const std::optional<Ends>& narrowEnds, bool isSrgb) {
    Ends ends;
    for (size_t i = 0; i < 4; ++i) {
        const auto wide = [&](int value) {
            const int byte = std::clamp(value, 0, 255);
            return byte << 8 | (isSrgb && i < 3 ? 0x80 : byte);
        };
        ends.first[i] = narrowEnds ? wide(narrowEnds->first[i]) : kErrorTexel[i];
        ends.second[i] = narrowEnds ? wide(narrowEnds->second[i]) : kErrorTexel[i];
    }
    return ends;
}

struct EndPoints {
    std::array<Ends, 4> ends;  // by partition, in 16 bits
    int secondPlaneChannel = -1;
};

// Empty if the block is illegal.
std::optional<EndPoints> endPointsOf(WideBlock block, const WeightGrid& grid, unsigned partitions, bool isSrgb) {
    const unsigned bottom = partitions == 1 ? 17 : 29;
    unsigned top = 128 - grid.bits();
    std::array<int, 4> modes = {};
    modes.fill(fieldAt(block, bottom - 4, 4));
    if (const int lowClass = fieldAt(block, 23, 2) - 1; partitions > 1 && lowClass >= 0) {
        const unsigned moreBits = 3 * partitions - 4;
        top -= moreBits;
        const int fields = modes[0] | fieldAt(block, top, moreBits) << 4;
        for (unsigned i = 0; i < partitions; ++i)
            modes[i] = (lowClass + bitsAt(fields, i, 1)) << 2 | bitsAt(fields, partitions + 2 * i, 2);
    }
    EndPoints points;
    if (grid.planes == 2) points.secondPlaneChannel = fieldAt(block, top -= 2, 2);

    size_t count = 0;
    for (unsigned i = 0; i < partitions; ++i) count += valueCountOf(modes[i]);
    const auto fits = [&](unsigned range) { return bottom + astc::sequenceBits(range, count) <= top; };
    if (count > kMaxColorValues || !fits(astc::kSmallestColorRange)) return std::nullopt;
    unsigned range = astc::kRangeCount - 1;
    while (!fits(range)) --range;

    std::array<uint8_t, kMaxColorValues> values = {};
    astc::takeColorValues(block >> bottom, range, std::span(values).first(count));
    for (size_t i = 0, used = 0; i < partitions; used += valueCountOf(modes[i++]))
        points.ends[i] = widenedEnds(endsOf(modes[i], &values[used]), isSrgb);
    return points;
}

// ---- Partitions

// A hash of the seed gives each partition a sawtooth over the block. A texel belongs to the one that is highest there.
class PartitionPattern {
public:
    PartitionPattern(unsigned seed, unsigned partitions, BlockShape shape) : count_(partitions) {
        const uint32_t hash = hashOf(seed + (partitions - 1) * 1024);
        std::array<unsigned, 2> shifts = {partitions == 3 ? 6u : 5u, (seed & 2) != 0 ? 4u : 5u};
        if ((seed & 1) != 0) std::swap(shifts[0], shifts[1]);
        const unsigned zoom = shape.width * shape.height < 31 ? 2 : 1;
        for (unsigned i = 0; i < partitions; ++i) {
            const auto slope = [&](unsigned axis) {
                const unsigned root = hash >> (8 * i + 4 * axis) & 15;
                return (root * root >> shifts[axis]) * zoom;
            };
            teeth_[i] = {slope(0), slope(1), hash >> (14 - 4 * i)};
        }
    }

    size_t at(unsigned x, unsigned y) const {
        const auto height = [&](size_t i) { return (teeth_[i].perX * x + teeth_[i].perY * y + teeth_[i].phase) & 63; };
        size_t highest = 0;
        for (size_t i = 1; i < count_; ++i)
            if (height(i) > height(highest)) highest = i;
        return highest;
    }

private:
    struct Sawtooth {
        unsigned perX = 0, perY = 0, phase = 0;
    };

    static uint32_t hashOf(uint32_t p) {
        p ^= p >> 15;
        p -= p << 17;
        p += p << 7;
        p += p << 4;
        p ^= p >> 5;
        p += p << 16;
        p ^= p >> 7;
        p ^= p >> 3;
        p ^= p << 6;
        return p ^ p >> 17;
    }

    size_t count_;
    std::array<Sawtooth, 4> teeth_;
};

// ---- Blocks

// A void-extent block has one colour, and may name the area of the image that shares it.
WideTexel voidExtentTexel(WideBlock block) {
    constexpr int kLdrHeader = 6, kUnknown = 0x1fff;
    const auto bound = [&](unsigned index) { return fieldAt(block, 12 + 13 * index, 13); };
    const bool hasArea = (bound(0) & bound(1) & bound(2) & bound(3)) != kUnknown;
    if (fieldAt(block, 9, 3) != kLdrHeader || (hasArea && (bound(0) >= bound(1) || bound(2) >= bound(3))))
        return kErrorTexel;
    const auto channel = [&](unsigned i) { return static_cast<uint16_t>(block >> (64 + 16 * i)); };
    return {channel(0), channel(1), channel(2), channel(3)};
}

}  // namespace

void decodeAstc(WideBlock block, BlockShape shape, bool isSrgb, WideTexel* texels) {
    constexpr int kVoidExtent = 0x1fc;
    const std::optional<WeightGrid> grid = gridOf(fieldAt(block, 0, 11));
    const unsigned partitions = fieldAt(block, 11, 2) + 1;
    const bool hasWeights = grid && isLegal(*grid, shape) && (partitions < 4 || grid->planes == 1);
    const std::optional<EndPoints> points = hasWeights ? endPointsOf(block, *grid, partitions, isSrgb) : std::nullopt;
    if (!grid || !points) {
        std::fill_n(texels, shape.width * shape.height,
                    fieldAt(block, 0, 9) == kVoidExtent ? voidExtentTexel(block) : kErrorTexel);
        return;
    }
    TexelWeights weights;
    stretchWeights(block, *grid, shape, weights);
    const PartitionPattern pattern(fieldAt(block, 13, 10), partitions, shape);
    for (int y = 0, texel = 0; y < shape.height; ++y) {
        for (int x = 0; x < shape.width; ++x, ++texel) {
            const Ends& ends = points->ends[pattern.at(x, y)];
            for (int i = 0; i < 4; ++i) {
                const int weight = weights[i == points->secondPlaneChannel][texel];
                texels[texel][i] = static_cast<uint16_t>(interpolate(ends.first[i], ends.second[i], weight));
            }
        }
    }
}

// One partition, with plain end points of 8 bits and 4x4 weights of 2.
WideBlock encodeAstc(std::span<const Color> colors, BlockShape shape) {
    constexpr int kGridMode = 0x42, kDirectRgba = 12;
    Ends ends = Ends::of(colors);
    if (brightnessOf(ends.second) < brightnessOf(ends.first)) std::swap(ends.first, ends.second);
    BitWriter header, weights;
    header.put(kGridMode, 13);
    header.put(kDirectRgba, 4);
    for (size_t i = 0; i < 4; ++i)
        for (const Color& end : {ends.first, ends.second}) header.put(end[i], 8);
    for (int point = 0; point < 16; ++point) {
        const int x = (point % 4 * (shape.width - 1) + 1) / 3, y = (point / 4 * (shape.height - 1) + 1) / 3;
        weights.put(ends.stepOf(colors[y * shape.width + x], 3), 2);
    }
    return header.bits() | reversed(weights.bits());
}

}  // namespace tessera::pipeline::codecs
