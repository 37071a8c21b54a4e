// Which parts make up each format's blocks.
#pragma once

#include "pipeline/formats/codecs/block.h"
#include "pipeline/formats/compression.h"

namespace tessera::pipeline::codecs {

enum class ColorPart : uint8_t { None, Dxt, Etc };
enum class ChannelPart : uint8_t { None, DxtAlpha, Rgtc, Eac };

// A block holds its channel parts first: alpha if a colour part follows, else red and then green.
struct Scheme {
    Format decoded;
    ChannelPart channel = ChannelPart::None;
    ColorPart color = ColorPart::None;
    Holes holes = Holes::Never;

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
    {kRgb8, ChannelPart::None, ColorPart::Etc},
    {kRgba8, ChannelPart::None, ColorPart::Etc, Holes::Transparent},
    {kRgba8, ChannelPart::Eac, ColorPart::Etc},
    {{Channels::R, Packing::Bits16, Encoding::Unorm}, ChannelPart::Eac},
    {{Channels::R, Packing::Bits16, Encoding::Snorm}, ChannelPart::Eac},
    {{Channels::Rg, Packing::Bits16, Encoding::Unorm}, ChannelPart::Eac},
    {{Channels::Rg, Packing::Bits16, Encoding::Snorm}, ChannelPart::Eac},
};

inline const Scheme& schemeOf(Compression compression) { return kSchemes[static_cast<size_t>(compression)]; }

}  // namespace tessera::pipeline::codecs
