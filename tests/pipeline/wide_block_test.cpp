// BPTC and ASTC blocks that are put together field by field, and the texels that their specifications give them.
#include <gtest/gtest.h>

#include <random>

#include "pipeline/formats/codecs/astc_sequence.h"

namespace tessera::pipeline::codecs {
namespace {

// Pairs of a value and its width, from the lowest bit.
WideBlock blockOf(std::initializer_list<std::pair<int, unsigned>> fields) {
    BitWriter writer;
    for (const auto& [value, width] : fields) writer.put(value, width);
    return writer.bits();
}

constexpr WideTexel kMagenta = {0xffff, 0, 0xffff, 0xffff};

TEST(Bptc, Bc7InterpolatesAndRotates) {
    // Mode 5, with alpha and red swapped. Red runs from 0 to 255 in indices 0 to 3, and alpha stays at 64.
    const WideBlock block = blockOf({{32, 6}, {1, 2}, {0, 7}, {127, 7}, {0, 28}, {64, 8}, {64, 8}, {0b1110010, 7}});
    Texels texels;
    decodeBc7(block, texels.data());
    EXPECT_EQ((std::array{texels[0], texels[1], texels[2], texels[3]}),
              (std::array<uint32_t, 4>{0x00000040, 0x54000040, 0xab000040, 0xff000040}));
}

TEST(Bptc, Bc7GivesEachSubsetItsEndsAndItsSharedBit) {
    // Mode 1, with the partition whose left and right halves are the subsets. Only the right one has red.
    const WideBlock block = blockOf({{2, 2}, {0, 6}, {0, 12}, {63, 6}, {63, 6}, {0, 24}, {0, 24}, {0b10, 2}});
    Texels texels;
    decodeBc7(block, texels.data());
    for (size_t i = 0; i < 16; ++i) EXPECT_EQ(texels[i], i % 4 < 2 ? 0xff000000 : 0xff0202ff) << i;
}

TEST(Bptc, Bc6AddsDifferencesWithTheirSign) {
    // Mode 7: red begins at 1024 of 11 bits, and its second end is 1 less. The second texel has that end.
    const WideBlock block = blockOf({{7, 5}, {0, 30}, {-1, 9}, {1, 1}, {0, 20}, {0, 3}, {15, 4}});
    std::array<WideTexel, 16> texels;
    decodeBc6(block, false, texels.data());
    EXPECT_EQ(texels[0], (WideTexel{(1024 * 32 + 16) * 31 / 64, 0, 0, 0x3c00}));
    EXPECT_EQ(texels[1], (WideTexel{(1023 * 32 + 16) * 31 / 64, 0, 0, 0x3c00}));
    decodeBc6(block, true, texels.data());
    EXPECT_EQ(texels[0][0], 0xfbff);
    EXPECT_EQ(texels[1][0], 0x7bff);
}

TEST(Bptc, ReservedModesAreBlack) {
    Texels texels = {1};
    decodeBc7(~WideBlock{0xff}, texels.data());
    EXPECT_EQ(texels, Texels{});
    std::array<WideTexel, 16> halves;
    decodeBc6(~WideBlock{0}, false, halves.data());
    EXPECT_EQ(halves[5], (WideTexel{0, 0, 0, 0x3c00}));
}

TEST(Astc, SequencesOfTritsAndQuints) {
    std::array<uint8_t, 5> trits;
    astc::takeWeights(0b0'10'0'00'01, 1, trits);
    EXPECT_EQ(trits, (std::array<uint8_t, 5>{32, 0, 0, 64, 0}));
    std::array<uint8_t, 3> quints;
    astc::takeWeights(0b01'10'011, 3, quints);
    EXPECT_EQ(quints, (std::array<uint8_t, 3>{48, 32, 16}));
    // Six levels: a bit that mirrors the value, and then two bits of the trits.
    std::array<uint8_t, 2> colors;
    astc::takeColorValues(0b10'1'01'0, astc::kSmallestColorRange, colors);
    EXPECT_EQ(colors, (std::array<uint8_t, 2>{51, 153}));
}

TEST(Astc, WeightsAreStretchedOverTheBlock) {
    // Luminance from 0 to 255, and 4x4 weights of two bits, of which only the first is set.
    const WideBlock block = blockOf({{0x42, 11}, {0, 2}, {0, 4}, {0, 8}, {255, 8}}) | WideBlock{3} << 126;
    std::array<WideTexel, kMaxBlockTexels> texels;
    decodeAstc(block, {8, 8}, false, texels.data());
    EXPECT_EQ(texels[0], (WideTexel{0xffff, 0xffff, 0xffff, 0xffff}));
    EXPECT_EQ(texels[1][0], (0xffff * 36 + 32) / 64);  // 7 sixteenths of the way to the next weight
    EXPECT_EQ(texels[3][0], 0);
    decodeAstc(block, {8, 8}, true, texels.data());
    EXPECT_EQ(texels[0], (WideTexel{0xff80, 0xff80, 0xff80, 0xffff}));
}

TEST(Astc, VoidExtentsAndErrors) {
    const auto firstTexel = [](WideBlock block) {
        std::array<WideTexel, 16> texels;
        decodeAstc(block, {4, 4}, false, texels.data());
        return texels[0];
    };
    const WideBlock constant = WideBlock{0x4444333322221111} << 64 | 0xfffffffffffffdfc;
    EXPECT_EQ(firstTexel(constant), (WideTexel{0x1111, 0x2222, 0x3333, 0x4444}));
    EXPECT_EQ(firstTexel(constant | 1 << 9), kMagenta) << "an HDR colour";
    EXPECT_EQ(firstTexel(constant ^ WideBlock{1} << 63), kMagenta) << "an extent that is empty";
    EXPECT_EQ(firstTexel(0), kMagenta) << "a reserved mode";
    EXPECT_EQ(firstTexel(blockOf({{0x46, 11}})), kMagenta) << "more weights than texels";
    EXPECT_EQ(firstTexel(blockOf({{0x42, 11}, {0, 2}, {11, 4}})), kMagenta) << "HDR end points";
    EXPECT_EQ(firstTexel(blockOf({{0x442, 11}, {3, 2}})), kMagenta) << "two planes in four partitions";
}

TEST(Compression, AnyBitsDecodeWithinTheImage) {
    constexpr uint32_t kWidth = 101, kHeight = 67;
    std::mt19937 random(1);
    for (int i = 1; i <= static_cast<int>(Compression::SrgbAstc12x12); ++i) {
        const auto compression = static_cast<Compression>(i);
        std::vector<std::byte> blocks(compressedBytes(compression, kWidth, kHeight));
        for (std::byte& byte : blocks) byte = static_cast<std::byte>(random());
        std::vector<std::byte> texels(size_t{kWidth} * kHeight * layoutOf(decodedFormat(compression)).bytes + 1);
        decompress(compression, kWidth, kHeight, blocks.data(), texels.data());
        EXPECT_EQ(texels.back(), std::byte{0}) << "scheme " << i;
    }
}

}  // namespace
}  // namespace tessera::pipeline::codecs
