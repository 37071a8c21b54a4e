// The rules between colours and texels, written once for two kinds of number: IR values, and the host's own.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/typed.h"
#include "pipeline/formats/field_rules.h"
#include "pipeline/formats/format.h"
#include "support/half.h"

namespace tessera::pipeline::rules {

// The operations of ir/typed.h that the rules need, on the host and with the same results.
inline uint32_t bitsOf(float value) { return std::bit_cast<uint32_t>(value); }
inline float floatFromBits(uint32_t bits) { return std::bit_cast<float>(bits); }
inline float fma(float a, float b, float c) { return std::fma(a, b, c); }
inline float sqrt(float a) { return std::sqrt(a); }
inline float floor(float a) { return std::floor(a); }
inline float min(float a, float b) { return a < b ? a : b; }
inline float max(float a, float b) { return a > b ? a : b; }
inline float toFloat(uint32_t a) { return static_cast<float>(static_cast<int32_t>(a)); }
inline uint32_t roundToInt(float a) { return static_cast<uint32_t>(std::lrint(a)); }
inline uint32_t shiftRightSigned(uint32_t a, unsigned count) { return static_cast<int32_t>(a) >> count; }
inline uint32_t min(uint32_t a, uint32_t b) { return std::min<int32_t>(a, b); }
inline uint32_t max(uint32_t a, uint32_t b) { return std::max<int32_t>(a, b); }
inline uint32_t minUnsigned(uint32_t a, uint32_t b) { return std::min(a, b); }
inline float select(bool condition, float a, float b) { return condition ? a : b; }
inline uint32_t select(bool condition, uint32_t a, uint32_t b) { return condition ? a : b; }

template <class Int, class Float>
class Codec {
public:
    using Words = std::array<Int, 4>;

    explicit Codec(Format format) : format_(format), layout_(layoutOf(format)) {}

    Words encode(const Words& color) const {
        Words texel = {};
        for (unsigned plane = 0; plane < layout_.planes(); ++plane) texel[plane] = 0u;
        if (format_.packing == Packing::Bits999Exponent5) {
            texel[0] = encodeSharedExponent(color);
            return texel;
        }
        const auto put = [&](BitField field, unsigned channel, Int value) {
            Int& word = texel[field.offset / 32];
            if (field.bits != 0) word = word | encodeField(encodingOf(channel), field, value);
        };
        for (unsigned channel = 0; channel < 4; ++channel)
            if (layout_.stores(channel)) put(layout_.fields[channel], channel, color[channel]);
        put(layout_.padding, 3, oneBits(format_));
        return texel;
    }

    Words decode(const Words& texel) const {
        Words color = {0u, 0u, 0u, oneBits(format_)};
        for (unsigned channel = 0; channel < 4; ++channel) {
            const BitField field = layout_.fields[channel];
            if (field.bits != 0) color[channel] = decodeField(encodingOf(channel), field, texel[field.offset / 32]);
        }
        return color;
    }

private:
    // Adding it leaves a small, rounded integer in the low bits of the sum.
    static constexpr float kRounder = 0x1p23f;

    Encoding encodingOf(unsigned channel) const {
        return format_.encoding == Encoding::Srgb && channel == 3 ? Encoding::Unorm : format_.encoding;
    }

    // A NaN gives `low`.
    static Float bound(Float value, float low, float high) { return min(max(value, low), high); }

    // Within 0.06 of a step of eight bits, by a polynomial in the fourth root.
    static Float linearToSrgb(Float linear) {
        const Float root = sqrt(sqrt(linear));
        const Float curve = fma(fma(fma(root, -0.136823535f, 0.952575439f), root, 0.255794056f), root, -0.0717602823f);
        return select(linear < 0.0031308f, linear * 12.92f, curve);
    }

    // Within 0.00012, exact at both ends, and undone by linearToSrgb for all 256 values.
    static Float srgbToLinear(Float encoded) {
        const Float rest = 1.0f - encoded;
        Float curve = -0.0822737844f;
        for (const float coefficient : {0.114295179f, -0.294277771f, 1.5413501f, -2.27816725f, 1.0f})
            curve = fma(curve, rest, coefficient);
        return select(encoded <= 0.04045f, encoded * (1 / 12.92f), curve);
    }

    // The unsigned floats of 10 and 11 bits are halves without the sign and the last bits.
    static Int encodeFloat(unsigned bits, Int value) {
        if (bits == 32) return value;
        const Float number = floatFromBits(value);
        if (bits == 16) return floatToHalf(number);
        const unsigned dropped = 15 - bits;
        const uint32_t infinity = 0x7c00u >> dropped;
        const Int rounded = (floatToHalf(bound(number, 0, 65504)) + (1u << (dropped - 1))) >> dropped;
        const Int ordinary = select(value == 0x7f800000u, Int(infinity), minUnsigned(rounded, infinity - 1));
        const auto isNan = number != number;  // NOLINT(misc-redundant-expression)
        return select(isNan, Int(lowBits(bits)), ordinary);
    }

    static Int encodeUnorm(BitField field, Float unit) {
        const unsigned shift = field.offset % 32;
        const auto largest = static_cast<float>(lowBits(field.bits));
        if (field.bits == 24) return roundToInt(unit * largest);
        const Int sum = bitsOf(fma(unit, largest, kRounder));
        return (shift >= 8 ? sum : sum & lowBits(field.bits)) << shift;  // a long shift drops the exponent by itself
    }

    // Shifted to its place in its word.
    static Int encodeField(Encoding encoding, BitField field, Int value) {
        const unsigned shift = field.offset % 32;
        const uint32_t mask = largestUnsigned(field.bits), largest = largestSigned(field.bits);
        const Float number = floatFromBits(value);
        switch (encoding) {
        case Encoding::Unorm: return encodeUnorm(field, bound(number, 0, 1));
        case Encoding::Srgb: return encodeUnorm(field, linearToSrgb(bound(number, 0, 1)));
        case Encoding::Snorm: return (roundToInt(bound(number, -1, 1) * static_cast<float>(largest)) & mask) << shift;
        case Encoding::Uint: return field.bits == 32 ? value : minUnsigned(value, mask) << shift;
        case Encoding::Sint: return field.bits == 32 ? value : (min(max(value, ~largest), largest) & mask) << shift;
        case Encoding::Float: break;
        }
        return encodeFloat(field.bits, value) << shift;
    }

    static Float decodeUnorm(unsigned bits, Int value) {
        const auto largest = static_cast<float>(lowBits(bits));
        // For these two widths the rounded reciprocal still takes the largest value to exactly one.
        return bits == 8 || bits == 16 ? toFloat(value) * (1 / largest) : fromUnorm<Float>(toFloat(value), bits);
    }

    Int decodeField(Encoding encoding, BitField field, Int word) const {
        const unsigned shift = field.offset % 32, bits = field.bits;
        if (encoding == Encoding::Snorm || encoding == Encoding::Sint) {
            const Int value = shiftRightSigned(word << (32 - shift - bits), 32 - bits);
            if (encoding == Encoding::Sint) return value;
            return bitsOf(fromSnorm<Float>(toFloat(value), bits));
        }
        const Int value = shift + bits == 32 ? word >> shift : (word >> shift) & lowBits(bits);
        if (encoding == Encoding::Unorm) return bitsOf(decodeUnorm(bits, value));
        if (encoding == Encoding::Srgb) return bitsOf(srgbToLinear(decodeUnorm(bits, value)));
        if (encoding == Encoding::Uint || bits == 32) return value;
        if (format_.packing == Packing::Bits999Exponent5)
            return bitsOf(toFloat(value) * floatFromBits(((word >> 27u) + (127u - 24)) << 23u));
        return bitsOf(halfToFloat(bits == 16 ? value : value << (15 - bits)));
    }

    static Int encodeSharedExponent(const Words& color) {
        std::array<Float, 3> channels;
        for (unsigned i = 0; i < 3; ++i) channels[i] = bound(floatFromBits(color[i]), 0, 65408);
        const Float largest = max(max(channels[0], channels[1]), max(channels[2], 0x1p-16f));
        // Rounding the largest channel to nine bits may carry into its exponent.
        const Int exponent = ((bitsOf(largest) + (1u << 14)) >> 23u) - (127u - 16);
        const Float scale = floatFromBits((Int(127u + 24) - exponent) << 23u);
        Int word = exponent << 27u;
        for (unsigned i = 0; i < 3; ++i) word = word | ((roundToInt(floor(fma(channels[i], scale, 0.5f)))) << 9 * i);
        return word;
    }

    Format format_;
    TexelLayout layout_;
};

}  // namespace tessera::pipeline::rules
