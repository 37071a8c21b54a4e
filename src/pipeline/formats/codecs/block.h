// A block of S3TC, RGTC, ETC or EAC is one or two parts of 64 bits, each of which holds the colour or one channel of 16
// texels.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace tessera::pipeline::codecs {

using Color = std::array<int, 4>;
// In rows.
using Colors = std::array<Color, 16>;
using Values = std::array<int, 16>;
using Texels = std::array<uint32_t, 16>;  // as they are stored

// Whether a colour part can make texels transparent.
enum class Holes : uint8_t { Never, Black, Transparent };

// Parts are read as little-endian words. Signed values are in [-127, 127], or [-32767, 32767] for 11 bits.
Texels decodeDxtColor(uint64_t part, Holes holes);
uint64_t encodeDxtColor(const Colors& colors, Holes holes);
Values decodeDxtAlpha(uint64_t part);
uint64_t encodeDxtAlpha(const Values& values);
Values decodeRgtc(uint64_t part, bool isSigned);
uint64_t encodeRgtc(const Values& values);

enum class EacRange : uint8_t { Bits8, Bits11, Signed11 };

Colors decodeEtc(uint64_t part, Holes holes);
uint64_t encodeEtc(const Colors& colors, Holes holes);
Values decodeEac(uint64_t part, EacRange range);
uint64_t encodeEac(const Values& values, EacRange range);

inline int bitsAt(uint64_t word, unsigned lowest, unsigned count) {
    return static_cast<int>(word >> lowest & ((1u << count) - 1));
}

// To eight bits, from four or more.
inline int widen(int value, unsigned bits) { return value << (8 - bits) | value >> (2 * bits - 8); }
inline int narrow(int value, unsigned bits) { return (value * ((1 << bits) - 1) + 127) / 255; }

inline int64_t distance(int a, int b) { return int64_t{a - b} * (a - b); }
inline int64_t distance(const Color& a, const Color& b) {
    return distance(a[0], b[0]) + distance(a[1], b[1]) + distance(a[2], b[2]);
}

template <class T>
uint64_t nearestIndex(std::span<const T> palette, const T& value) {
    size_t best = 0;
    for (size_t i = 1; i < palette.size(); ++i)
        if (distance(palette[i], value) < distance(palette[best], value)) best = i;
    return best;
}

inline bool isHole(const Color& color, Holes holes) { return holes == Holes::Transparent && color[3] < 128; }

}  // namespace tessera::pipeline::codecs
