// BC6H, the floating-point form of BPTC. End points are integers that are interpolated and then read as the bits of
// half floats. A mode says how precise they are, and whether all but the first are stored as differences from it.
#include <string_view>

#include "pipeline/formats/codecs/bptc.h"

namespace tessera::pipeline::codecs {
namespace {

// Consecutive bits of a block that belong to one channel of an end point.
struct BitRun {
    uint8_t end = 0, channel = 0, lowest = 0, count = 0;
};
using BitRuns = std::array<BitRun, 24>;

// In the specification's notation, g2[3:0] is bits 0 to 3 of the green of end point 2, and r0[10:11] is reversed.
consteval BitRuns layOut(std::string_view fields) {
    BitRuns runs;
    size_t used = 0, at = 0;
    const auto number = [&] {
        uint8_t value = 0;
        for (++at; fields[at] != ':' && fields[at] != ']'; ++at) value = value * 10 + (fields[at] - '0');
        return value;
    };
    for (; at < fields.size(); at += 2) {
        const uint8_t channel = std::string_view("rgb").find(fields[at]), end = fields[at + 1] - '0';
        at += 2;
        const uint8_t last = number(), first = fields[at] == ':' ? number() : last;
        if (first <= last) {
            runs[used++] = {end, channel, first, static_cast<uint8_t>(last - first + 1)};
        } else {
            for (uint8_t bit = first; bit >= last; --bit) runs[used++] = {end, channel, bit, 1};
        }
    }
    return runs;
}

struct Bc6Mode {
    uint8_t number;
    bool hasDifferences;
    uint8_t subsets, endBits;
    std::array<uint8_t, 3> laterBits;  // by channel, of the end points after the first
    BitRuns runs;
};

constexpr Bc6Mode kBc6Modes[] = {
    {0,
     true,
     2,
     10,
     {5, 5, 5},
     layOut("g2[4] b2[4] b3[4] r0[9:0] g0[9:0] b0[9:0] r1[4:0] g3[4] g2[3:0] g1[4:0] b3[0] g3[3:0] b1[4:0] b3[1] "
            "b2[3:0] r2[4:0] b3[2] r3[4:0] b3[3]")},
    {1,
     true,
     2,
     7,
     {6, 6, 6},
     layOut("g2[5] g3[4] g3[5] r0[6:0] b3[0] b3[1] b2[4] g0[6:0] b2[5] b3[2] g2[4] b0[6:0] b3[3] b3[5] b3[4] r1[5:0] "
            "g2[3:0] g1[5:0] g3[3:0] b1[5:0] b2[3:0] r2[5:0] r3[5:0]")},
    {2,
     true,
     2,
     11,
     {5, 4, 4},
     layOut("r0[9:0] g0[9:0] b0[9:0] r1[4:0] r0[10] g2[3:0] g1[3:0] g0[10] b3[0] g3[3:0] b1[3:0] b0[10] b3[1] b2[3:0] "
            "r2[4:0] b3[2] r3[4:0] b3[3]")},
    {6,
     true,
     2,
     11,
     {4, 5, 4},
     layOut("r0[9:0] g0[9:0] b0[9:0] r1[3:0] r0[10] g3[4] g2[3:0] g1[4:0] g0[10] g3[3:0] b1[3:0] b0[10] b3[1] b2[3:0] "
            "r2[3:0] b3[0] b3[2] r3[3:0] g2[4] b3[3]")},
    {10,
     true,
     2,
     11,
     {4, 4, 5},
     layOut("r0[9:0] g0[9:0] b0[9:0] r1[3:0] r0[10] b2[4] g2[3:0] g1[3:0] g0[10] b3[0] g3[3:0] b1[4:0] b0[10] b2[3:0] "
            "r2[3:0] b3[1] b3[2] r3[3:0] b3[4] b3[3]")},
    {14,
     true,
     2,
     9,
     {5, 5, 5},
     layOut("r0[8:0] b2[4] g0[8:0] g2[4] b0[8:0] b3[4] r1[4:0] g3[4] g2[3:0] g1[4:0] b3[0] g3[3:0] b1[4:0] b3[1] "
            "b2[3:0] r2[4:0] b3[2] r3[4:0] b3[3]")},
    {18,
     true,
     2,
     8,
     {6, 5, 5},
     layOut("r0[7:0] g3[4] b2[4] g0[7:0] b3[2] g2[4] b0[7:0] b3[3] b3[4] r1[5:0] g2[3:0] g1[4:0] b3[0] g3[3:0] b1[4:0] "
            "b3[1] b2[3:0] r2[5:0] r3[5:0]")},
    {22,
     true,
     2,
     8,
     {5, 6, 5},
     layOut("r0[7:0] b3[0] b2[4] g0[7:0] g2[5] g2[4] b0[7:0] g3[5] b3[4] r1[4:0] g3[4] g2[3:0] g1[5:0] g3[3:0] b1[4:0] "
            "b3[1] b2[3:0] r2[4:0] b3[2] r3[4:0] b3[3]")},
    {26,
     true,
     2,
     8,
     {5, 5, 6},
     layOut("r0[7:0] b3[1] b2[4] g0[7:0] b2[5] g2[4] b0[7:0] b3[5] b3[4] r1[4:0] g3[4] g2[3:0] g1[4:0] b3[0] g3[3:0] "
            "b1[5:0] b2[3:0] r2[4:0] b3[2] r3[4:0] b3[3]")},
    {30,
     false,
     2,
     6,
     {6, 6, 6},
     layOut("r0[5:0] g3[4] b3[0] b3[1] b2[4] g0[5:0] g2[5] b2[5] b3[2] g2[4] b0[5:0] g3[5] b3[3] b3[5] b3[4] r1[5:0] "
            "g2[3:0] g1[5:0] g3[3:0] b1[5:0] b2[3:0] r2[5:0] r3[5:0]")},
    {3, false, 1, 10, {10, 10, 10}, layOut("r0[9:0] g0[9:0] b0[9:0] r1[9:0] g1[9:0] b1[9:0]")},
    {7, true, 1, 11, {9, 9, 9}, layOut("r0[9:0] g0[9:0] b0[9:0] r1[8:0] r0[10] g1[8:0] g0[10] b1[8:0] b0[10]")},
    {11,
     true,
     1,
     12,
     {8, 8, 8},
     layOut("r0[9:0] g0[9:0] b0[9:0] r1[7:0] r0[10:11] g1[7:0] g0[10:11] b1[7:0] b0[10:11]")},
    {15,
     true,
     1,
     16,
     {4, 4, 4},
     layOut("r0[9:0] g0[9:0] b0[9:0] r1[3:0] r0[10:15] g1[3:0] g0[10:15] b1[3:0] b0[10:15]")},
};

constexpr uint16_t kHalfOne = 0x3c00, kHalfSign = 0x8000, kHalfInfinity = 0x7c00;

int signExtend(int value, unsigned bits) {
    const int sign = 1 << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

// To 16 bits, with the sign if there is one.
int unquantizeEnd(int value, unsigned bits, bool isSigned) {
    if (bits == 16) return value;
    const int magnitude = std::abs(value), most = (1 << (bits - isSigned)) - 1;
    const int wide = magnitude == 0      ? 0
                     : magnitude >= most ? 0xffff >> static_cast<int>(isSigned)
                                         : ((magnitude << 15) + 0x4000) >> (bits - 1);
    return value < 0 ? -wide : wide;
}

// The scale keeps the largest value finite.
uint16_t toHalf(int value, bool isSigned) {
    return static_cast<uint16_t>((value < 0 ? kHalfSign : 0) | std::abs(value) * 31 >> (isSigned ? 5 : 6));
}

std::array<Color, 4> takeBc6Ends(BitReader& reader, const Bc6Mode& mode, bool isSigned) {
    std::array<Color, 4> ends = {};
    for (const BitRun& run : mode.runs) ends[run.end][run.channel] |= reader.take(run.count) << run.lowest;
    for (size_t channel = 0; channel < 3; ++channel) {
        const int base = ends[0][channel];
        for (size_t end = 0; end < size_t{2} * mode.subsets; ++end) {
            int& value = ends[end][channel];
            if (end != 0 && mode.hasDifferences) value = base + signExtend(value, mode.laterBits[channel]);
            value = isSigned ? signExtend(value, mode.endBits) : value & ((1 << mode.endBits) - 1);
            value = unquantizeEnd(value, mode.endBits, isSigned);
        }
    }
    return ends;
}

}  // namespace

void decodeBc6(WideBlock block, bool isSigned, WideTexel* texels) {
    BitReader reader(block);
    const int number = reader.take((block & 2) != 0 ? 5 : 2);
    const Bc6Mode* mode = std::ranges::find(kBc6Modes, number, &Bc6Mode::number);
    std::fill_n(texels, 16, WideTexel{0, 0, 0, kHalfOne});
    if (mode == std::end(kBc6Modes)) return;

    const std::array<Color, 4> ends = takeBc6Ends(reader, *mode, isSigned);
    const bptc::Partition partition = mode->subsets == 2 ? bptc::kTwoSubsets[reader.take(5)] : bptc::Partition{};
    const Values weights = bptc::takeWeights(reader, partition, mode->subsets == 2 ? 3 : 4);
    for (unsigned texel = 0; texel < 16; ++texel) {
        const Color* pair = &ends[2 * partition.subsetOf(texel)];
        for (size_t i = 0; i < 3; ++i)
            texels[texel][i] = toHalf(interpolate(pair[0][i], pair[1][i], weights[texel]), isSigned);
    }
}

// Always in the mode with one subset and two plain end points of 10 bits.
WideBlock encodeBc6(std::span<const Color> halves, bool isSigned) {
    constexpr int kPlainMode = 3;
    Colors colors = {};
    for (size_t texel = 0; texel < 16; ++texel) {
        for (size_t i = 0; i < 3; ++i) {
            const int half = halves[texel][i], bits = half & ~kHalfSign;
            const int magnitude = bits > kHalfInfinity ? 0 : std::min(bits, kHalfInfinity - 1);
            colors[texel][i] = half < kHalfSign ? magnitude : isSigned ? -magnitude : 0;
        }
    }
    const Ends ends = Ends::of(colors);
    BitWriter writer;
    writer.put(kPlainMode, 5);
    for (const Color& end : {ends.first, ends.second})
        for (size_t i = 0; i < 3; ++i) writer.put(end[i] / (isSigned ? 62 : 31), 10);
    bptc::putIndices(writer, colors, ends, 4);
    return writer.bits();
}

}  // namespace tessera::pipeline::codecs
