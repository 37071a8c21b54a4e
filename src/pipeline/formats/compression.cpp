// Which parts make up each format's blocks, and the walk over an image's blocks.
#include "pipeline/formats/compression.h"

#include <algorithm>
#include <cstring>

#include "pipeline/formats/codecs/block.h"

namespace tessera::pipeline {
namespace {

using namespace codecs;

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
constexpr Scheme kSchemes[] = {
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

const Scheme& schemeOf(Compression compression) { return kSchemes[static_cast<size_t>(compression)]; }

using Parts = std::array<uint64_t, 2>;

Colors decodeBlock(const Scheme& scheme, const Parts& parts) {
    Colors colors = {};
    if (scheme.color != ColorPart::None)
        colors =
            (scheme.color == ColorPart::Dxt ? decodeDxtColor : decodeEtc)(parts[scheme.channelParts()], scheme.holes);
    for (unsigned part = 0; part < scheme.channelParts(); ++part) {
        const Values values = scheme.channel == ChannelPart::DxtAlpha ? decodeDxtAlpha(parts[part])
                              : scheme.channel == ChannelPart::Rgtc   ? decodeRgtc(parts[part], scheme.isSigned())
                                                                      : decodeEac(parts[part], scheme.eacRange());
        for (unsigned i = 0; i < 16; ++i) colors[i][scheme.firstChannel() + part] = values[i];
    }
    return colors;
}

Parts encodeBlock(const Scheme& scheme, const Colors& colors) {
    Parts parts = {};
    if (scheme.color != ColorPart::None)
        parts[scheme.channelParts()] =
            (scheme.color == ColorPart::Dxt ? encodeDxtColor : encodeEtc)(colors, scheme.holes);
    for (unsigned part = 0; part < scheme.channelParts(); ++part) {
        Values values;
        for (unsigned i = 0; i < 16; ++i) values[i] = colors[i][scheme.firstChannel() + part];
        parts[part] = scheme.channel == ChannelPart::DxtAlpha ? encodeDxtAlpha(values)
                      : scheme.channel == ChannelPart::Rgtc   ? encodeRgtc(values)
                                                              : encodeEac(values, scheme.eacRange());
    }
    return parts;
}

void storeTexel(const Scheme& scheme, const Color& color, std::byte* texel, size_t bytes) {
    const auto byte = [&](unsigned i) { return static_cast<uint32_t>(color[i] & 0xff) << 8 * i; };
    const uint32_t word = scheme.channelBytes() == 1 ? byte(0) | byte(1) | byte(2) | byte(3)
                                                     : (color[0] & 0xffff) | static_cast<uint32_t>(color[1]) << 16;
    for (size_t i = 0; i < bytes; ++i) texel[i] = static_cast<std::byte>(word >> 8 * i);
}

Color loadTexel(const Scheme& scheme, const std::byte* texel, size_t bytes) {
    uint32_t word = 0;
    std::memcpy(&word, texel, bytes);
    const unsigned bits = 8 * scheme.channelBytes();
    const int half = 1 << (bits - 1);
    Color color = {};
    for (unsigned i = 0; i * bits < 32; ++i) {
        const int value = bitsAt(word, i * bits, bits);
        color[i] = scheme.isSigned() ? std::max((value ^ half) - half, 1 - half) : value;
    }
    return color;
}

}  // namespace

unsigned blockBytes(Compression compression) {
    const Scheme& scheme = schemeOf(compression);
    return 8 * (scheme.channelParts() + (scheme.color != ColorPart::None));
}

size_t compressedBytes(Compression compression, uint32_t width, uint32_t height) {
    const auto blocks = [](size_t texels) { return (texels + kBlockSize - 1) / kBlockSize; };
    return blocks(width) * blocks(height) * blockBytes(compression);
}

Format decodedFormat(Compression compression) { return schemeOf(compression).decoded; }

void decompress(Compression compression, uint32_t width, uint32_t height, const std::byte* blocks, std::byte* texels) {
    const Scheme& scheme = schemeOf(compression);
    const size_t texelBytes = layoutOf(scheme.decoded).bytes, stride = blockBytes(compression);
    for (size_t top = 0; top < height; top += kBlockSize) {
        for (size_t left = 0; left < width; left += kBlockSize, blocks += stride) {
            Parts parts = {};
            std::memcpy(parts.data(), blocks, stride);
            const Colors colors = decodeBlock(scheme, parts);
            for (unsigned i = 0; i < 16; ++i) {
                const size_t x = left + i % 4, y = top + i / 4;
                if (x < width && y < height)
                    storeTexel(scheme, colors[i], texels + (y * width + x) * texelBytes, texelBytes);
            }
        }
    }
}

void compress(Compression compression, uint32_t width, uint32_t height, const std::byte* texels, std::byte* blocks) {
    const Scheme& scheme = schemeOf(compression);
    const size_t texelBytes = layoutOf(scheme.decoded).bytes, stride = blockBytes(compression);
    for (size_t top = 0; top < height; top += kBlockSize) {
        for (size_t left = 0; left < width; left += kBlockSize, blocks += stride) {
            Colors colors;
            for (unsigned i = 0; i < 16; ++i) {  // a block that overhangs the image repeats its edge
                const size_t x = std::min<size_t>(left + i % 4, width - 1),
                             y = std::min<size_t>(top + i / 4, height - 1);
                colors[i] = loadTexel(scheme, texels + (y * width + x) * texelBytes, texelBytes);
            }
            std::memcpy(blocks, encodeBlock(scheme, colors).data(), stride);
        }
    }
}

}  // namespace tessera::pipeline
