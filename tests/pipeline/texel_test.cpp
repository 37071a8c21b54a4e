// Formats, blending, vertex attributes and compressed blocks.
#include <cmath>
#include <cstring>
#include <random>

#include "pipeline/formats/compression.h"
#include "pipeline/lanes.h"
#include "pipeline/output/blend.h"
#include "pipeline/stages/vertex_fetch.h"

namespace tessera::pipeline {
namespace {

using enum Channels;
using enum Packing;
using enum Encoding;

const struct {
    Format format;
    unsigned bytes;
    ColorBits color;
    TexelBits texel;
} kTexels[] = {
    {kRgba8, 4, bitsOfFloats({0.5f, -1, 2, 0.2f}), {0x33ff0080}},
    {kRgb8, 4, bitsOfFloats({1, 0, 0, 0}), {0xff0000ff}},
    {{Rgba, Bits8, Srgb}, 4, bitsOfFloats({0.5f, 0.002f, 1, 0.5f}), {0x80ff07bc}},
    {{Rg, Bits8, Snorm}, 2, bitsOfFloats({-2, 1}), {0x7f81}},
    {{Alpha, Bits16, Unorm}, 2, bitsOfFloats({0, 0, 0, 1}), {0xffff}},
    {{LuminanceAlpha, Bits8, Unorm}, 2, bitsOfFloats({1, 0, 0, 0.2f}), {0x33ff}},
    {{Intensity, Bits32, Float}, 4, bitsOfFloats({2, 3, 4, 5}), {0x40000000}},
    {{Rgb, Bits565, Unorm}, 2, bitsOfFloats({1, 0, 1}), {0xf81f}},
    {{Rgba, Bits4444, Unorm}, 2, bitsOfFloats({1, 0, 0.2f, 1}), {0xf30f}},
    {{Rgba, Bits5551, Unorm}, 2, bitsOfFloats({0, 1, 0, 0.6f}), {0x83e0}},
    {{Rgba, Bits1010102, Uint}, 4, {5000, 1, 0, 2}, {0x800007ff}},
    {{Rgb, Bits16, Float}, 8, bitsOfFloats({1, -2, 0.5f}), {0xc0003c00, 0x3c003800}},
    {{Rgb, Bits32, Uint}, 12, {1, 2, ~0u}, {1, 2, ~0u}},
    {{Rgba, Bits16, Sint}, 8, {~0u, 70000, 0x80000000, 3}, {0x7fffffff, 0x00038000}},
    {{Rgb, Bits111110, Float}, 4, bitsOfFloats({1, -1, 1e9f}), {0xf7c003c0}},
    {{Rgb, Bits999Exponent5, Float}, 4, bitsOfFloats({0.9999f, 0.5f, 0}), {0x80010100}},
    {{Depth, Bits16, Unorm}, 4, bitsOfFloats({1}), {0xffff}},
    {kDepth24Stencil8, 8, bitsOfFloats({0.25f}), {0x400000}},
};

TEST(Format, PacksKnownTexels) {
    for (const auto& row : kTexels) {
        EXPECT_EQ(layoutOf(row.format).bytes, row.bytes) << "row " << &row - kTexels;
        EXPECT_EQ(packTexel(row.format, row.color), row.texel) << "row " << &row - kTexels;
    }
}

TEST(Format, GeneratedCodeMatchesTheHostAndDecodingLosesNothing) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> value(-0.25f, 1.25f);
    std::vector<LaneInput> colors(512);
    for (LaneInput& color : colors)
        color.first = bitsOfFloats({value(random), value(random), value(random), value(random)});
    for (const auto& row : kTexels) {
        SCOPED_TRACE(&row - kTexels);
        const auto texels =
            runLanes(colors, nullptr, [&](auto color, auto, auto) { return encodeTexel(row.format, color); });
        const auto decoded = runLanes(colors, nullptr, [&](auto color, auto, auto) {
            return decodeTexel(row.format, encodeTexel(row.format, color));
        });
        for (size_t i = 0; i < colors.size(); ++i) {
            ASSERT_EQ(texels[i], packTexel(row.format, colors[i].first));
            ASSERT_EQ(decoded[i], unpackTexel(row.format, texels[i]));
            ASSERT_EQ(packTexel(row.format, decoded[i]), texels[i]);
        }
    }
}

TEST(Format, SrgbFollowsItsCurve) {
    const Format format = {R, Bits8, Srgb};
    for (uint32_t byte = 0; byte < 256; ++byte) {
        const double encoded = byte / 255.0;
        const double linear = encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
        EXPECT_NEAR(floatsOfBits(unpackTexel(format, {byte}))[0], linear, byte % 255 == 0 ? 0 : 1.3e-4);
        EXPECT_EQ(packTexel(format, unpackTexel(format, {byte}))[0], byte);
    }
}

// The source is each lane's first operand, and the target its second.
std::vector<ColorBits> merge(ColorMode mode, Format format, const std::vector<LaneInput>& inputs) {
    return runLanes(inputs, nullptr, [&](auto source, auto target, auto) {
        const BlendInputs blend = {source, {0.2f, 0.4f, 0.6f, 0.8f}, {1.0f, 0.8f, 0.4f, 0.2f}};
        return mergeColor(canonicalColorMode(mode, format), format, blend, target);
    });
}

TEST(Blend, SourceAlphaIsExactlyRounded) {
    std::vector<LaneInput> inputs;
    for (uint32_t i = 0; i < 4096; ++i) inputs.push_back({unpackTexel(kRgba8, {i * 0x9e3779b9}), {i * 0x85ebca6b}});
    const BlendEquation over = {BlendOp::Add, BlendFactor::SourceAlpha, BlendFactor::OneMinusSourceAlpha};
    const auto results = merge({true, over, over}, kRgba8, inputs);
    for (size_t i = 0; i < inputs.size(); ++i) {
        const uint32_t source = packTexel(kRgba8, inputs[i].first)[0], target = inputs[i].second[0],
                       alpha = source >> 24;
        for (unsigned shift = 0; shift < 32; shift += 8)
            ASSERT_EQ(results[i][0] >> shift & 255,
                      ((source >> shift & 255) * alpha + (target >> shift & 255) * (255 - alpha) + 127) / 255);
    }
}

TEST(Blend, BytesAgreeWithFloatsForEveryFactor) {
    std::mt19937 random(2);
    const auto word = [&] { return static_cast<uint32_t>(random()); };
    const auto equation = [&] {
        return BlendEquation{static_cast<BlendOp>(word() % 5), static_cast<BlendFactor>(word() % 19),
                             static_cast<BlendFactor>(word() % 19)};
    };
    for (int round = 0; round < 300; ++round) {
        const Channels channels = round % 3 == 0 ? Rgb : Rgba;
        const Format bytes = {channels, Bits8, Unorm}, floats = {channels, Bits32, Float};
        const ColorMode mode = {true, equation(), equation(), LogicOp::Copy,
                                static_cast<uint8_t>(round % 2 ? 15 : word() % 16)};
        const ColorBits source = unpackTexel(kRgba8, {word()}), target = unpackTexel(bytes, {word()});
        const uint32_t result = merge(mode, bytes, {{source, packTexel(bytes, target)}})[0][0];
        const uint32_t expected = packTexel(bytes, merge(mode, floats, {{source, target}})[0])[0];
        for (unsigned shift = 0; shift < 32; shift += 8)
            ASSERT_NEAR(result >> shift & 255, expected >> shift & 255, 1) << round;
    }
}

TEST(Blend, LogicOperationsFollowTheirTruthTables) {
    for (uint32_t op = 0; op < 16; ++op)
        EXPECT_EQ(merge({.logic = static_cast<LogicOp>(op)}, {R, Bits8, Uint}, {{{0x33}, {0x55}}})[0][0], op * 0x11);
}

template <class T>
ColorBits fetch(AttributeMode mode, std::vector<T> data, uint32_t element = 0, int64_t offset = 0,
                uint32_t stride = 0) {
    const size_t bytes = data.size() * sizeof(T);
    data.resize(data.size() + 32);
    const AttributeStream stream =
        describeAttribute({mode, nullptr, offset, stride}, std::as_bytes(std::span(data)).first(bytes));
    return runLanes({{{element}}}, &stream,
                    [&](auto index, auto, auto pointer) { return fetchAttribute(mode, pointer, index[0]); })[0];
}

TEST(VertexFetch, ConvertsEveryType) {
    using Type = AttributeType;
    using enum AttributeConversion;
    EXPECT_EQ(fetch<int8_t>({Type::Int8, 3, Normalize}, {-128, 0, 127}), bitsOfFloats({-1, 0, 1, 1}));
    EXPECT_EQ(fetch<int8_t>({Type::Int8, 2, NormalizeLegacy}, {-128, 0}), bitsOfFloats({-1, 1 / 255.0f, 0, 1}));
    EXPECT_EQ(fetch<uint8_t>({Type::Uint8, 4, Normalize, true}, {255, 51, 0, 0}), bitsOfFloats({0, 0.2f, 1, 0}));
    EXPECT_EQ(fetch<int16_t>({Type::Int16, 3, KeepInteger}, {-1, 2, 3}), (ColorBits{~0u, 2, 3, 1}));
    EXPECT_EQ(fetch<uint32_t>({Type::Uint32, 1}, {0xc0000000}), bitsOfFloats({0xc0000000, 0, 0, 1}));
    EXPECT_EQ(fetch<uint16_t>({Type::Half, 2}, {0x3c00, 0xc000}), bitsOfFloats({1, -2, 0, 1}));
    EXPECT_EQ(fetch<double>({Type::Double, 4}, {0.1, -3, 1e-300, 1e300}), bitsOfFloats({0.1f, -3, 0, INFINITY}));
    EXPECT_EQ(fetch<int32_t>({Type::Fixed, 1}, {-0x18000}), bitsOfFloats({-1.5f, 0, 0, 1}));
    EXPECT_EQ(fetch<uint32_t>({Type::Int1010102, 4}, {0x800007ff}), bitsOfFloats({-1, 1, 0, -2}));
}

TEST(VertexFetch, ReadsZerosOutsideTheBuffer) {
    const auto pair = [](uint32_t element) {
        return fetch<float>({AttributeType::Float, 2}, {1, 2, 3, 4, 5}, element, -16, 8);
    };
    EXPECT_EQ(pair(3), bitsOfFloats({3, 4, 0, 1}));
    for (const uint32_t element : {1u, 4u, ~0u}) EXPECT_EQ(pair(element), bitsOfFloats({0, 0, 0, 1}));
}

TEST(Compression, DecodesKnownBlocks) {
    const struct {
        Compression compression;
        std::array<uint8_t, 8> block;
        std::array<uint32_t, 4> firstRow;
    } rows[] = {
        {Compression::Dxt1Rgb, {0x00, 0xf8, 0x1f, 0x00, 0xe4}, {0xff0000ff, 0xffff0000, 0xff5500aa, 0xffaa0055}},
        {Compression::Dxt1Rgba, {0x1f, 0x00, 0x00, 0xf8, 0xe4}, {0xffff0000, 0xff0000ff, 0xff800080, 0}},
        {Compression::RgtcRed, {70, 0, 0x88, 0x0e}, {70, 0, 60, 10}},
        {Compression::RgtcSignedRed, {0x80, 10, 0x88, 0x0f}, {0x81, 10, 0x81, 0x7f}},
        {Compression::Etc2Rgb,
         {0x84, 0x84, 0x84, 0x04, 0x10, 0, 0, 0x10},
         {0xff8a8a8a, 0xff909090, 0xff494949, 0xff3f3f3f}},
        {Compression::EacRed, {100, 0x10, 0xe0}, {0x728e, 0x618c, 0x618c, 0x618c}},
    };
    for (const auto& row : rows) {
        std::array<std::byte, 16> texels;
        decompress(row.compression, 4, 1, reinterpret_cast<const std::byte*>(row.block.data()), texels.data());
        const size_t bytes = layoutOf(decodedFormat(row.compression)).bytes;
        std::array<uint32_t, 4> words = {};
        for (size_t x = 0; x < 4; ++x) std::memcpy(&words[x], &texels[x * bytes], bytes);
        EXPECT_EQ(words, row.firstRow) << "row " << &row - rows;
    }
}

TEST(Compression, EveryEncoderKeepsAGradient) {
    constexpr uint32_t kWidth = 7, kHeight = 5;
    std::vector<ColorBits> colors, decoded(kWidth * kHeight);
    for (uint32_t i = 0; i < kWidth * kHeight; ++i) {
        const uint32_t diagonal = i % kWidth + i / kWidth;
        const float ramp = static_cast<float>(diagonal) / 64;
        colors.push_back(bitsOfFloats({0.2f + ramp, 0.7f + ramp, ramp, 1}));
    }
    for (int i = 1; i <= static_cast<int>(Compression::SrgbAstc12x12); ++i) {
        const auto compression = static_cast<Compression>(i);
        const Format format = decodedFormat(compression);
        std::vector<std::byte> texels(8 * colors.size()), blocks(compressedBytes(compression, kWidth, kHeight));
        packTexels(format, colors, texels.data());
        compress(compression, kWidth, kHeight, texels.data(), blocks.data());
        decompress(compression, kWidth, kHeight, blocks.data(), texels.data());
        unpackTexels(format, texels.data(), decoded);
        for (size_t texel = 0; texel < colors.size(); ++texel) {
            const Floats expected = floatsOfBits(unpackTexel(format, packTexel(format, colors[texel])));
            // BC6H interpolates the bits of halves, which bends a line that starts from zero.
            const double tolerance = format.encoding == Encoding::Float ? 0.08 : 0.04;
            for (size_t c = 0; c < 4; ++c)
                ASSERT_NEAR(floatsOfBits(decoded[texel])[c], expected[c], tolerance) << "scheme " << i;
        }
    }
}

}  // namespace
}  // namespace tessera::pipeline
