// The walk over an image's blocks.
#include "pipeline/formats/compression.h"

#include <algorithm>
#include <cstring>

#include "pipeline/formats/codecs/scheme.h"

namespace tessera::pipeline {
namespace {

using namespace codecs;

using Parts = std::array<uint64_t, 2>;

Texels decodeColors(const Scheme& scheme, uint64_t part) {
    if (scheme.color == ColorPart::Dxt) return decodeDxtColor(part, scheme.holes);
    Texels texels;
    std::ranges::transform(decodeEtc(part, scheme.holes), texels.begin(), [](const Color& color) {
        return color[0] | color[1] << 8 | color[2] << 16 | static_cast<uint32_t>(color[3]) << 24;
    });
    return texels;
}

Texels decodeBlock(const Scheme& scheme, const std::byte* block) {
    const auto partAt = [&](size_t index) {
        uint64_t part = 0;
        std::memcpy(&part, block + index * sizeof part, sizeof part);
        return part;
    };
    Texels texels = scheme.color != ColorPart::None ? decodeColors(scheme, partAt(scheme.channelParts())) : Texels{};
    for (unsigned part = 0; part < scheme.channelParts(); ++part) {
        const Values values = scheme.channel == ChannelPart::DxtAlpha ? decodeDxtAlpha(partAt(part))
                              : scheme.channel == ChannelPart::Rgtc   ? decodeRgtc(partAt(part), scheme.isSigned())
                                                                      : decodeEac(partAt(part), scheme.eacRange());
        const unsigned bits = 8 * scheme.channelBytes(), shift = bits * (scheme.firstChannel() + part);
        const uint32_t mask = ((1u << bits) - 1) << shift;
        for (unsigned i = 0; i < 16; ++i)
            texels[i] = (texels[i] & ~mask) | (static_cast<uint32_t>(values[i]) << shift & mask);
    }
    return texels;
}

template <class Texel>
void decompressAs(Compression compression, size_t width, size_t height, const std::byte* blocks, std::byte* texels) {
    const Scheme& scheme = schemeOf(compression);
    const size_t stride = blockBytes(compression);
    for (size_t top = 0; top < height; top += kBlockSize) {
        const size_t rows = std::min<size_t>(height - top, kBlockSize);
        for (size_t left = 0; left < width; left += kBlockSize, blocks += stride) {
            const Texels words = decodeBlock(scheme, blocks);
            std::array<Texel, 16> decoded;
            for (unsigned i = 0; i < 16; ++i) decoded[i] = static_cast<Texel>(words[i]);
            const auto store = [&](size_t columns) {
                for (size_t row = 0; row < rows; ++row)
                    std::memcpy(texels + ((top + row) * width + left) * sizeof(Texel), &decoded[row * kBlockSize],
                                columns * sizeof(Texel));
            };
            left + kBlockSize <= width ? store(kBlockSize) : store(width - left);  // a constant length is far faster
        }
    }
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

Format blockFormat(Compression compression) {
    return {blockBytes(compression) == 8 ? Channels::Rg : Channels::Rgba, Packing::Bits32, Encoding::Uint};
}

bool canBeSampled(Compression compression) {
    const Scheme& scheme = schemeOf(compression);
    return scheme.color == ColorPart::Dxt || scheme.channel == ChannelPart::Rgtc;
}

void decompress(Compression compression, uint32_t width, uint32_t height, const std::byte* blocks, std::byte* texels) {
    const size_t bytes = layoutOf(decodedFormat(compression)).bytes;
    (bytes == 4   ? decompressAs<uint32_t>
     : bytes == 2 ? decompressAs<uint16_t>
                  : decompressAs<uint8_t>)(compression, width, height, blocks, texels);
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
