// Block-compressed images.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pipeline/formats/format.h"

namespace tessera::pipeline {

// An sRGB format has the blocks of its linear twin, but ASTC decodes them in another way. ETC1 is a subset of Etc2Rgb.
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
    Bc6,
    Bc6Signed,
    Bc7,
    Etc2Rgb,
    Etc2PunchThrough,
    Etc2Rgba,
    EacRed,
    EacSignedRed,
    EacRg,
    EacSignedRg,
    Astc4x4,
    Astc5x4,
    Astc5x5,
    Astc6x5,
    Astc6x6,
    Astc8x5,
    Astc8x6,
    Astc8x8,
    Astc10x5,
    Astc10x6,
    Astc10x8,
    Astc10x10,
    Astc12x10,
    Astc12x12,
    SrgbAstc4x4,
    SrgbAstc5x4,
    SrgbAstc5x5,
    SrgbAstc6x5,
    SrgbAstc6x6,
    SrgbAstc8x5,
    SrgbAstc8x6,
    SrgbAstc8x8,
    SrgbAstc10x5,
    SrgbAstc10x6,
    SrgbAstc10x8,
    SrgbAstc10x10,
    SrgbAstc12x10,
    SrgbAstc12x12,
};

constexpr unsigned kAstcFootprints = 14;

constexpr bool isAstc(Compression compression) { return compression >= Compression::Astc4x4; }
// Counted from 4x4.
constexpr unsigned astcFootprintOf(Compression compression) {
    return (static_cast<unsigned>(compression) - static_cast<unsigned>(Compression::Astc4x4)) % kAstcFootprints;
}

struct BlockShape {
    uint8_t width = 1, height = 1, bytes = 0;

    // How many blocks cover so many texels.
    int32_t columnsFor(int64_t texels) const { return static_cast<int32_t>((texels + width - 1) / width); }
    int32_t rowsFor(int64_t texels) const { return static_cast<int32_t>((texels + height - 1) / height); }
};

constexpr uint32_t kBlockSize = 4;  // texels along each side, of all blocks but ASTC's

BlockShape blockShape(Compression compression);
// Of one layer, whose blocks are tightly packed.
size_t compressedBytes(Compression compression, uint32_t width, uint32_t height);
// What the blocks decode to: 8 bits a channel, or 16 for EAC, BC6H and linear ASTC. Never sRGB.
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
