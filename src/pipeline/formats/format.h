// How texels are stored.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace tessera::pipeline {

enum class Channels : uint8_t {
    None,
    R,
    Rg,
    Rgb,
    Rgba,
    Alpha,
    Luminance,
    LuminanceAlpha,
    Intensity,
    Depth,
    Stencil,
    DepthStencil,
};

// The width of each channel. Channels fill a texel from its lowest bit in the order of their name.
enum class Packing : uint8_t {
    Bits8,
    Bits16,
    Bits24,
    Bits32,  // never normalised
    Bits565,
    Bits4444,
    Bits5551,
    Bits1010102,
    Bits111110,
    Bits999Exponent5,
};

enum class Encoding : uint8_t { Unorm, Snorm, Uint, Sint, Float, Srgb };

// Texels are 1, 2, 4, 8, 12 or 16 bytes: RGB with 8 or 16 bits is padded to four channels, and writers set the padding
// to one. Depth takes the low bits of a whole word, and stencil, always 8 bits, those of a word of its own after it.
struct Format {
    Channels channels = Channels::None;
    Packing packing = Packing::Bits8;
    Encoding encoding = Encoding::Unorm;

    bool operator==(const Format&) const = default;
    bool hasDepth() const { return channels == Channels::Depth || channels == Channels::DepthStencil; }
    bool hasStencil() const { return channels == Channels::Stencil || channels == Channels::DepthStencil; }
    constexpr bool isInteger() const { return encoding == Encoding::Uint || encoding == Encoding::Sint; }
};

constexpr Format kRgba8 = {Channels::Rgba, Packing::Bits8, Encoding::Unorm};
constexpr Format kRgb8 = {Channels::Rgb, Packing::Bits8, Encoding::Unorm};
constexpr Format kRgba32Float = {Channels::Rgba, Packing::Bits32, Encoding::Float};
constexpr Format kDepth24Stencil8 = {Channels::DepthStencil, Packing::Bits24, Encoding::Unorm};

struct BitField {
    uint8_t offset = 0;  // within the texel; a field never spans two words
    uint8_t bits = 0;    // 0 if absent: red, green and blue then read as zero, and alpha as one
    bool operator==(const BitField&) const = default;
};

struct TexelLayout {
    uint8_t bytes = 0;
    // Red, green, blue and alpha, or depth in the first. Luminance and intensity repeat a field; red writes it.
    std::array<BitField, 4> fields;
    BitField stencil, padding;

    // Whether writing the channel changes the texel.
    bool stores(unsigned channel) const {
        return fields[channel].bits != 0 && (channel == 0 || fields[channel] != fields[0]);
    }

    // An image keeps each word of its texels in a plane of its own.
    unsigned planes() const { return (bytes + 3u) / 4; }
    unsigned elementBytes() const { return bytes < 4 ? bytes : 4; }
};

TexelLayout layoutOf(Format format);

// A colour as the format's encoding reads it: the bits of four floats, or four integers.
using ColorBits = std::array<uint32_t, 4>;
using TexelBits = std::array<uint32_t, 4>;

constexpr uint32_t oneBits(Format format) { return format.isInteger() ? 1 : 0x3f800000; }

// One texel on the host, rounded and clamped exactly as a draw does it. Depth is the first component.
TexelBits packTexel(Format format, const ColorBits& color);
ColorBits unpackTexel(Format format, const TexelBits& texel);
// The same for a run of tightly packed texels, and several times faster.
void packTexels(Format format, std::span<const ColorBits> colors, std::byte* texels);
void unpackTexels(Format format, const std::byte* texels, std::span<ColorBits> colors);

}  // namespace tessera::pipeline
