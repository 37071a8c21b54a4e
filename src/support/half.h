// Conversions of 16-bit floats, which give the same bits in every floating-point mode.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace tessera {

// Of the low 16 bits.
inline float halfToFloat(uint32_t half) {
    const uint32_t sign = (half & 0x8000) << 16, exponent = half >> 10 & 31, fraction = half & 0x3ff;
    uint32_t magnitude = (exponent + 112) << 23 | fraction << 13;
    if (exponent == 0) magnitude = std::bit_cast<uint32_t>(static_cast<float>(fraction) * 0x1p-24f);
    if (exponent == 31) magnitude = (fraction != 0 ? 0x7fc00000 : 0x7f800000) | fraction << 13;
    return std::bit_cast<float>(sign | magnitude);
}

// To nearest even.
inline uint32_t floatToHalf(float value) {
    const auto word = std::bit_cast<uint32_t>(value);
    const uint32_t sign = word >> 16 & 0x8000, magnitude = word & 0x7fffffff, exponent = magnitude >> 23;
    const auto rounded = [](uint32_t bits, uint32_t shift) {
        return (bits + (1u << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
    };
    if (magnitude > 0x7f800000) return sign | 0x7e00 | (magnitude >> 13 & 0x3ff);
    if (exponent > 142) return sign | 0x7c00;
    if (exponent > 112) return sign | rounded(magnitude - (112 << 23), 13);
    if (exponent > 101) return sign | rounded((magnitude & 0x7fffff) | 0x800000, 126 - exponent);
    return sign;
}

// The same for arrays, which need not be aligned.
void halvesToFloats(const std::byte* halves, std::byte* floats, size_t count);
void floatsToHalves(const std::byte* floats, std::byte* halves, size_t count);

}  // namespace tessera
