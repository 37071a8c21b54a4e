// Block-compressed images.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pipeline/formats/format.h"

namespace tessera::pipeline {

// An sRGB format has the blocks of its linear twin, and ETC1 is a subset of Etc2Rgb.
enum class Compression : uint8_t {
    None,
    Dxt1Rgb,
    Dxt1Rgba,
    Dxt3,
    Dxt5,
    RgtcRed,
    RgtcSignedRed,
    RgtcRg,
    RgtcSignedRg,
    Etc2Rgb,
    Etc2PunchThrough,
    Etc2Rgba,
    EacRed,
    EacSignedRed,
    EacRg,
    EacSignedRg,
};

constexpr uint32_t kBlockSize = 4;  // texels along each side

unsigned blockBytes(Compression compression);
// Of one layer, whose blocks are tightly packed.
size_t compressedBytes(Compression compression, uint32_t width, uint32_t height);
// What the blocks decode to: 8 bits a channel, or 16 for EAC. Never sRGB.
Format decodedFormat(Compression compression);
// Of an image that has a texel for each block.
Format blockFormat(Compression compression);
// Whether a sampler can read such an image in place of the decoded one.
bool canBeSampled(Compression compression);

// One layer. `texels` holds width * height tightly packed texels of decodedFormat().
void decompress(Compression compression, uint32_t width, uint32_t height, const std::byte* blocks, std::byte* texels);
// Every format has an encoder, which favours speed over quality.
void compress(Compression compression, uint32_t width, uint32_t height, const std::byte* texels, std::byte* blocks);

}  // namespace tessera::pipeline
