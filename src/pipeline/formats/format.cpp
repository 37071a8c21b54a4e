// Texel layouts, and the texel rules over the host's numbers.
#include "pipeline/formats/format.h"

#include <cstring>

#include "pipeline/formats/texel_rules.h"
#include "support/float_mode.h"

namespace tessera::pipeline {
namespace {

using HostCodec = rules::Codec<uint32_t, float>;

// By Packing.
constexpr std::array<uint8_t, 4> kWidths[] = {
    {8, 8, 8, 8}, {16, 16, 16, 16}, {24, 0, 0, 0},   {32, 32, 32, 32}, {5, 6, 5, 0},
    {4, 4, 4, 4}, {5, 5, 5, 1},     {10, 10, 10, 2}, {11, 11, 10, 0},  {9, 9, 9, 0},
};

// By Channels: which stored field red, green, blue and alpha read.
constexpr int kNone = -1;
constexpr std::array<int, 4> kSources[] = {
    {kNone, kNone, kNone, kNone},  // None
    {0, kNone, kNone, kNone},      // R
    {0, 1, kNone, kNone},          // Rg
    {0, 1, 2, kNone},              // Rgb
    {0, 1, 2, 3},                  // Rgba
    {kNone, kNone, kNone, 0},      // Alpha
    {0, 0, 0, kNone},              // Luminance
    {0, 0, 0, 1},                  // LuminanceAlpha
    {0, 0, 0, 0},                  // Intensity
    {0, kNone, kNone, kNone},      // Depth
    {kNone, kNone, kNone, kNone},  // Stencil
    {0, kNone, kNone, kNone},      // DepthStencil
};

}  // namespace

TexelLayout layoutOf(Format format) {
    std::array<BitField, 4> stored;
    uint8_t offset = 0;
    for (unsigned i = 0; i < 4; ++i) {
        stored[i] = {offset, kWidths[static_cast<size_t>(format.packing)][i]};
        offset += stored[i].bits;
    }

    TexelLayout layout;
    unsigned end = 0;
    for (unsigned channel = 0; channel < 4; ++channel) {
        const int source = kSources[static_cast<size_t>(format.channels)][channel];
        if (source == kNone) continue;
        layout.fields[channel] = stored[source];
        end = stored[source].offset + stored[source].bits;
    }
    if (format.channels == Channels::Rgb && format.packing != Packing::Bits32) layout.padding = stored[3];
    if (format.hasDepth()) end = 32;
    if (format.hasStencil()) {
        layout.stencil = {static_cast<uint8_t>(end), 8};
        end += 32;
    }
    layout.bytes = static_cast<uint8_t>((end + layout.padding.bits + 7) / 8);
    return layout;
}

TexelBits packTexel(Format format, const ColorBits& color) {
    const FloatModeScope mode;
    return HostCodec(format).encode(color);
}

ColorBits unpackTexel(Format format, const TexelBits& texel) {
    const FloatModeScope mode;
    return HostCodec(format).decode(texel);
}

void packTexels(Format format, std::span<const ColorBits> colors, std::byte* texels) {
    const FloatModeScope mode;
    const HostCodec codec(format);
    const size_t bytes = layoutOf(format).bytes;
    for (const ColorBits& color : colors) {
        std::memcpy(texels, codec.encode(color).data(), bytes);
        texels += bytes;
    }
}

void unpackTexels(Format format, const std::byte* texels, std::span<ColorBits> colors) {
    const FloatModeScope mode;
    const HostCodec codec(format);
    const size_t bytes = layoutOf(format).bytes;
    for (ColorBits& color : colors) {
        TexelBits texel = {};
        std::memcpy(texel.data(), texels, bytes);
        color = codec.decode(texel);
        texels += bytes;
    }
}

}  // namespace tessera::pipeline
