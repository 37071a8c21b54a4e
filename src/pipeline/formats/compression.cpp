// The walk over an image's blocks.
#include "pipeline/formats/compression.h"

#include <algorithm>
#include <cstring>

#include "pipeline/formats/codecs/scheme.h"
#include "pipeline/formats/codecs/wide_block.h"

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

Texels decodeParts(const Scheme& scheme, const std::byte* block) {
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

WideBlock wideBlockAt(const std::byte* bytes) {
    WideBlock block = 0;
    std::memcpy(&block, bytes, sizeof block);
    return block;
}

uint32_t highBytesOf(const WideTexel& texel) {
    return texel[0] >> 8 | (texel[1] & 0xff00) | (texel[2] & 0xff00) << 8 | (texel[3] & 0xff00u) << 16;
}

struct Decoding {
    BlockShape shape;
    size_t width, height;
    const std::byte* blocks;
    std::byte* texels;

    // `decode` takes a block, and writes its texels in rows.
    template <class Texel, class Decoder>
    void run(Decoder decode) const {
        const std::byte* block = blocks;
        for (size_t top = 0; top < height; top += shape.height) {
            const size_t rows = std::min<size_t>(height - top, shape.height);
            for (size_t left = 0; left < width; left += shape.width, block += shape.bytes) {
                std::array<Texel, kMaxBlockTexels> decoded;
                decode(block, decoded.data());
                const auto store = [&](size_t columns) {
                    for (size_t row = 0; row < rows; ++row)
                        std::memcpy(texels + ((top + row) * width + left) * sizeof(Texel), &decoded[row * shape.width],
                                    columns * sizeof(Texel));
                };
                const size_t columns = std::min<size_t>(width - left, shape.width);
                columns == kBlockSize ? store(kBlockSize) : store(columns);  // a constant length is far faster
            }
        }
    }
};

template <class Texel>
void decompressParts(const Scheme& scheme, Decoding decoding) {
    decoding.shape.width = decoding.shape.height = kBlockSize;  // as constants
    decoding.run<Texel>([&](const std::byte* block, Texel* texels) {
        const Texels words = decodeParts(scheme, block);
        for (unsigned i = 0; i < 16; ++i) texels[i] = static_cast<Texel>(words[i]);
    });
}

void decompressSrgbAstc(const Decoding& decoding) {
    const BlockShape shape = decoding.shape;
    decoding.run<uint32_t>([&](const std::byte* block, uint32_t* texels) {
        std::array<WideTexel, kMaxBlockTexels> wide;
        decodeAstc(wideBlockAt(block), shape, true, wide.data());
        std::transform(wide.begin(), wide.begin() + ptrdiff_t{shape.width} * shape.height, texels, highBytesOf);
    });
}

Parts encodeParts(const Scheme& scheme, std::span<const Color> block) {
    Colors colors;
    std::ranges::copy(block, colors.begin());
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

WideBlock encodeBlock(Compression compression, std::span<const Color> colors) {
    const Scheme& scheme = schemeOf(compression);
    switch (scheme.family) {
    case Family::Bc6: return encodeBc6(colors, compression == Compression::Bc6Signed);
    case Family::Bc7: return encodeBc7(colors);
    case Family::Astc: return encodeAstc(colors, blockShape(compression));
    case Family::Parts: break;
    }
    const Parts parts = encodeParts(scheme, colors);
    return WideBlock{parts[1]} << 64 | parts[0];
}

// In the range that the scheme's encoder takes.
Color loadTexel(const Scheme& scheme, const std::byte* texel, size_t bytes) {
    uint64_t word = 0;
    std::memcpy(&word, texel, bytes);
    const unsigned bits = 8 * scheme.channelBytes();
    const int half = 1 << (bits - 1);
    Color color = {};
    for (unsigned i = 0; i < 4; ++i) {
        const int value = bitsAt(word, i * bits, bits);
        color[i] = scheme.isSigned() ? std::max((value ^ half) - half, 1 - half) : value;
        if (scheme.family == Family::Astc) color[i] >>= bits - 8;
    }
    return color;
}

}  // namespace

BlockShape blockShape(Compression compression) {
    const Scheme& scheme = schemeOf(compression);
    const unsigned parts =
        scheme.family != Family::Parts ? 2 : scheme.channelParts() + (scheme.color != ColorPart::None);
    return {scheme.width, scheme.height, static_cast<uint8_t>(8 * parts)};
}

size_t compressedBytes(Compression compression, uint32_t width, uint32_t height) {
    const BlockShape shape = blockShape(compression);
    return static_cast<size_t>(shape.columnsFor(width)) * shape.rowsFor(height) * shape.bytes;
}

Format decodedFormat(Compression compression) { return schemeOf(compression).decoded; }

Format blockFormat(Compression compression) {
    return {blockShape(compression).bytes == 8 ? Channels::Rg : Channels::Rgba, Packing::Bits32, Encoding::Uint};
}

bool canBeSampled(Compression compression) {
    const Scheme& scheme = schemeOf(compression);
    return scheme.color == ColorPart::Dxt || scheme.channel == ChannelPart::Rgtc;
}

void decompress(Compression compression, uint32_t width, uint32_t height, const std::byte* blocks, std::byte* texels) {
    const Scheme& scheme = schemeOf(compression);
    const Decoding decoding = {blockShape(compression), width, height, blocks, texels};
    const size_t bytes = layoutOf(scheme.decoded).bytes;
    switch (scheme.family) {
    case Family::Parts:
        return (bytes == 4   ? decompressParts<uint32_t>
                : bytes == 2 ? decompressParts<uint16_t>
                             : decompressParts<uint8_t>)(scheme, decoding);
    case Family::Bc6:
        return decoding.run<WideTexel>([&](const std::byte* block, WideTexel* decoded) {
            decodeBc6(wideBlockAt(block), compression == Compression::Bc6Signed, decoded);
        });
    case Family::Bc7:
        return decoding.run<uint32_t>(
            [](const std::byte* block, uint32_t* decoded) { decodeBc7(wideBlockAt(block), decoded); });
    case Family::Astc:
        if (bytes == 4) return decompressSrgbAstc(decoding);
        return decoding.run<WideTexel>([&](const std::byte* block, WideTexel* decoded) {
            decodeAstc(wideBlockAt(block), decoding.shape, false, decoded);
        });
    }
}

void compress(Compression compression, uint32_t width, uint32_t height, const std::byte* texels, std::byte* blocks) {
    const Scheme& scheme = schemeOf(compression);
    const BlockShape shape = blockShape(compression);
    const size_t texelBytes = layoutOf(scheme.decoded).bytes;
    std::array<Color, kMaxBlockTexels> room;
    const std::span<Color> colors(room.data(), size_t{shape.width} * shape.height);
    for (size_t top = 0; top < height; top += shape.height) {
        for (size_t left = 0; left < width; left += shape.width, blocks += shape.bytes) {
            // A block that overhangs the image repeats its edge.
            for (size_t row = 0; row < shape.height; ++row) {
                for (size_t column = 0; column < shape.width; ++column) {
                    const size_t x = std::min<size_t>(left + column, width - 1),
                                 y = std::min<size_t>(top + row, height - 1);
                    colors[row * shape.width + column] =
                        loadTexel(scheme, texels + (y * width + x) * texelBytes, texelBytes);
                }
            }
            const WideBlock block = encodeBlock(compression, colors);
            std::memcpy(blocks, &block, shape.bytes);
        }
    }
}

}  // namespace tessera::pipeline
