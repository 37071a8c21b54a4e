// A value is some low bits under an optional digit in base 3 (a trit) or 5 (a quint). Five trits share 8 bits and three
// quints 7, which are dealt out between the low bits of their values. Tables turn those into digits, and values into
// the numbers that they stand for.
#include "pipeline/formats/codecs/astc_sequence.h"

#include <string_view>

namespace tessera::pipeline::codecs::astc {
namespace {

using Digits = std::array<uint8_t, 5>;

// With a digit, a value stands for the digit times a scale, plus its low bits "...cba" arranged in a pattern. Bit a
// mirrors the result.
struct Scaling {
    unsigned scale = 0;
    std::string_view pattern = {};
};

struct Range {
    unsigned base, bits;
    Scaling color = {}, weight = {};
};

constexpr Range kRanges[kRangeCount] = {
    {1, 1},
    {3, 0},
    {1, 2},
    {5, 0},
    {3, 1, {204}, {50}},
    {1, 3},
    {5, 1, {113}, {28}},
    {3, 2, {93, "b000b0bb0"}, {23, "b000b0b"}},
    {1, 4},
    {5, 2, {54, "b0000bb00"}, {13, "b0000b0"}},
    {3, 3, {44, "cb000cbcb"}, {11, "cb000cb"}},
    {1, 5},
    {5, 3, {26, "cb0000cbc"}},
    {3, 4, {22, "dcb000dcb"}},
    {1, 6},
    {5, 4, {13, "dcb0000dc"}},
    {3, 5, {11, "edcb000ed"}},
    {1, 7},
    {5, 5, {6, "edcb0000e"}},
    {3, 6, {5, "fedcb000f"}},
    {1, 8},
};

constexpr unsigned unquantize(const Range& range, const Scaling& scaling, unsigned value, unsigned width) {
    if (range.base == 1) {
        unsigned repeated = 0, filled = 0;
        for (; filled < width; filled += range.bits) repeated = repeated << range.bits | value;
        return repeated >> (filled - width);
    }
    if (range.bits == 0) return (value * ((1u << width) - 1) + range.base / 2) / (range.base - 1);
    unsigned arranged = 0;
    for (const char bit : scaling.pattern) arranged = arranged << 1 | (bit != '0' ? value >> (bit - 'a') & 1 : 0);
    const unsigned mirror = (value & 1) != 0 ? (2u << width) - 1 : 0;
    return (mirror & 1u << (width - 1)) | (((value >> range.bits) * scaling.scale + arranged) ^ mirror) >> 2;
}

constexpr auto kColorValues = [] {
    std::array<std::array<uint8_t, 256>, kRangeCount> table = {};
    for (size_t index = kSmallestColorRange; index < table.size(); ++index) {
        const Range& range = kRanges[index];
        for (unsigned value = 0; value < range.base << range.bits; ++value)
            table[index][value] = static_cast<uint8_t>(unquantize(range, range.color, value, 8));
    }
    return table;
}();

constexpr auto kWeights = [] {
    std::array<std::array<uint8_t, 32>, 12> table = {};
    for (size_t index = 0; index < table.size(); ++index) {
        const Range& range = kRanges[index];
        for (unsigned value = 0; value < range.base << range.bits; ++value) {
            const unsigned weight = unquantize(range, range.weight, value, 6);
            table[index][value] = static_cast<uint8_t>(weight + (weight > 32));
        }
    }
    return table;
}();

constexpr Digits digitsOf(unsigned a, unsigned b, unsigned c, unsigned d = 0, unsigned e = 0) {
    const auto byte = [](unsigned digit) { return static_cast<uint8_t>(digit); };
    return {byte(a), byte(b), byte(c), byte(d), byte(e)};
}

constexpr Digits tritsOf(unsigned packed) {
    const bool endsInTwos = (packed >> 2 & 7) == 7, endsInTwo = endsInTwos || (packed >> 5 & 3) == 3;
    const unsigned fourth = endsInTwos ? 2 : endsInTwo ? packed >> 7 : packed >> 5 & 3;
    const unsigned fifth = endsInTwo ? 2 : packed >> 7;
    const unsigned rest = endsInTwos ? packed >> 5 << 2 | (packed & 3) : packed & 31;
    const unsigned low = rest & 3, middle = rest >> 2 & 3, high = rest >> 4;
    if (low == 3) return digitsOf(std::min(middle, 2u), high, 2, fourth, fifth);
    return middle == 3 ? digitsOf(low, 2, 2, fourth, fifth) : digitsOf(low, middle, high, fourth, fifth);
}

constexpr Digits quintsOf(unsigned packed) {
    const bool isEscaped = (packed >> 1 & 3) == 3;
    const unsigned middle = packed >> 3 & 3, high = packed >> 5;
    if (isEscaped && high == 0) return digitsOf(4, 4, (packed & 1) != 0 ? 4 : middle);
    const unsigned low = isEscaped ? (high ^ 3) << 1 | (packed & 1) : packed & 7, third = isEscaped ? 4 : high;
    return low == 5 ? digitsOf(middle, 4, third) : digitsOf(low, middle, third);
}

struct DigitGroup {
    size_t length;
    Digits bitsAfter;  // how many of the shared bits follow each value's own
    std::array<Digits, 256> digits = {};
};

constexpr DigitGroup withDigits(DigitGroup group, unsigned bits, Digits (*unpack)(unsigned)) {
    for (unsigned packed = 0; packed < 1u << bits; ++packed) group.digits[packed] = unpack(packed);
    return group;
}

constexpr DigitGroup kTrits = withDigits({5, {2, 2, 1, 2, 1}}, 8, tritsOf);
constexpr DigitGroup kQuints = withDigits({3, {3, 2, 2}}, 7, quintsOf);

void takeSequence(WideBlock bits, const Range& range, const uint8_t* meanings, std::span<uint8_t> values) {
    BitReader reader(bits);
    if (range.base == 1) {
        for (uint8_t& value : values) value = meanings[reader.take(range.bits)];
        return;
    }
    const DigitGroup& group = range.base == 3 ? kTrits : kQuints;
    for (size_t first = 0; first < values.size(); first += group.length) {
        const size_t count = std::min(group.length, values.size() - first);  // a short group's other bits are zeros
        std::array<int, 5> lows = {};
        int packed = 0, filled = 0;
        for (size_t i = 0; i < count; filled += group.bitsAfter[i++]) {
            lows[i] = reader.take(range.bits);
            packed |= reader.take(group.bitsAfter[i]) << filled;
        }
        for (size_t i = 0; i < count; ++i)
            values[first + i] = meanings[group.digits[packed][i] << range.bits | lows[i]];
    }
}

}  // namespace

unsigned sequenceBits(unsigned range, size_t count) {
    const unsigned base = kRanges[range].base;
    const size_t digitBits = base == 3 ? (8 * count + 4) / 5 : base == 5 ? (7 * count + 2) / 3 : 0;
    return static_cast<unsigned>(count * kRanges[range].bits + digitBits);
}

void takeColorValues(WideBlock bits, unsigned range, std::span<uint8_t> values) {
    takeSequence(bits, kRanges[range], kColorValues[range].data(), values);
}

void takeWeights(WideBlock bits, unsigned range, std::span<uint8_t> weights) {
    takeSequence(bits, kRanges[range], kWeights[range].data(), weights);
}

}  // namespace tessera::pipeline::codecs::astc
