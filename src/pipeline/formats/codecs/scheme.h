// The table of compressed formats: the shape of their blocks, what these decode to, and how.
#pragma once

#include "pipeline/formats/codecs/block.h"
#include "pipeline/formats/compression.h"

namespace tessera::pipeline::codecs {

enum class Family : uint8_t { Parts, Bc6, Bc7, Astc };
enum class ColorPart : uint8_t { None, Dxt, Etc };
enum class ChannelPart : uint8_t { None, DxtAlpha, Rgtc, Eac };

// A block of parts holds its channel parts first: alpha if a colour part follows, else red and then green.
struct Scheme {
    Format decoded;
    ChannelPart channel = ChannelPart::None;
    ColorPart color = ColorPart::None;
    Holes holes = Holes::Never;
    Family family = Family::Parts;
    uint8_t width = kBlockSize, height = kBlockSize;

    bool isSigned() const { return decoded.encoding == Encoding::Snorm; }
    unsigned channelBytes() const { return decoded.packing == Packing::Bits16 ? 2 : 1; }
    unsigned firstChannel() const { return color == ColorPart::None ? 0 : 3; }
    unsigned channelParts() const {
        return channel == ChannelPart::None ? 0 : decoded.channels == Channels::Rg ? 2 : 1;
    }
    EacRange eacRange() const {
        return channelBytes() == 1 ? EacRange::Bits8 : isSigned() ? EacRange::Signed11 : EacRange::Bits11;
    }
};

constexpr Format kRgb16Float = {Channels::Rgb, Packing::Bits16, Encoding::Float};
constexpr Format kRgba16 = {Channels::Rgba, Packing::Bits16, Encoding::Unorm};

constexpr Scheme astcScheme(Format decoded, uint8_t width, uint8_t height) {
    return {.decoded = decoded, .family = Family::Astc, .width = width, .height = height};
}

// By Compression.
inline constexpr Scheme kSchemes[] = {
    {},
    {kRgb8, ChannelPart::None, ColorPart::Dxt, Holes::Black},
    {kRgba8, ChannelPart::None, ColorPart::Dxt, Holes::Transparent},
    {kRgba8, ChannelPart::DxtAlpha, ColorPart::Dxt},
    {kRgba8, ChannelPart::Rgtc, ColorPart::Dxt},
    {{Channels::R, Packing::Bits8, Encoding::Unorm}, ChannelPart::Rgtc},
    {{Channels::R, Packing::Bits8, Encoding::Snorm}, ChannelPart::Rgtc},
    {{Channels::Rg, Packing::Bits8, Encoding::Unorm}, ChannelPart::Rgtc},
    {{Channels::Rg, Packing::Bits8, Encoding::Snorm}, ChannelPart::Rgtc},
    {.decoded = kRgb16Float, .family = Family::Bc6},
    {.decoded = kRgb16Float, .family = Family::Bc6},
    {.decoded = kRgba8, .family = Family::Bc7},
    {kRgb8, ChannelPart::None, ColorPart::Etc},
    {kRgba8, ChannelPart::None, ColorPart::Etc, Holes::Transparent},
    {kRgba8, ChannelPart::Eac, ColorPart::Etc},
    {{Channels::R, Packing::Bits16, Encoding::Unorm}, ChannelPart::Eac},
    {{Channels::R, Packing::Bits16, Encoding::Snorm}, ChannelPart::Eac},
    {{Channels::Rg, Packing::Bits16, Encoding::Unorm}, ChannelPart::Eac},
    {{Channels::Rg, Packing::Bits16, Encoding::Snorm}, ChannelPart::Eac},
    astcScheme(kRgba16, 4, 4),
    astcScheme(kRgba16, 5, 4),
    astcScheme(kRgba16, 5, 5),
    astcScheme(kRgba16, 6, 5),
    astcScheme(kRgba16, 6, 6),
    astcScheme(kRgba16, 8, 5),
    astcScheme(kRgba16, 8, 6),
    astcScheme(kRgba16, 8, 8),
    astcScheme(kRgba16, 10, 5),
    astcScheme(kRgba16, 10, 6),
    astcScheme(kRgba16, 10, 8),
    astcScheme(kRgba16, 10, 10),
    astcScheme(kRgba16, 12, 10),
    astcScheme(kRgba16, 12, 12),
    astcScheme(kRgba8, 4, 4),
    astcScheme(kRgba8, 5, 4),
    astcScheme(kRgba8, 5, 5),
    astcScheme(kRgba8, 6, 5),
    astcScheme(kRgba8, 6, 6),
    astcScheme(kRgba8, 8, 5),
    astcScheme(kRgba8, 8, 6),
    astcScheme(kRgba8, 8, 8),
    astcScheme(kRgba8, 10, 5),
    astcScheme(kRgba8, 10, 6),
    astcScheme(kRgba8, 10, 8),
    astcScheme(kRgba8, 10, 10),
    astcScheme(kRgba8, 12, 10),
    astcScheme(kRgba8, 12, 12),
};
static_assert(std::size(kSchemes) == static_cast<size_t>(Compression::SrgbAstc12x12) + 1);

inline const Scheme& schemeOf(Compression compression) { return kSchemes[static_cast<size_t>(compression)]; }

}  // namespace tessera::pipeline::codecs
