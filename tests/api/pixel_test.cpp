// Pixel formats and types, the store and transfer state, and pixel buffers.
#include <array>
#include <climits>
#include <cmath>
#include <cstring>
#include <numeric>

#include "api/harness.h"

namespace tessera::test {
namespace {

using Pixels = CompatibilityTest;
using EsPixels = EsTest;
using Bytes = std::vector<uint8_t>;
using Rgba32f = std::array<float, 4>;

template <class T>
Bytes bytesOf(std::initializer_list<T> values) {
    Bytes bytes(values.size() * sizeof(T));
    std::memcpy(bytes.data(), values.begin(), bytes.size());
    return bytes;
}

Bytes countingBytes(size_t count) {
    Bytes bytes(count);
    std::iota(bytes.begin(), bytes.end(), uint8_t{1});
    return bytes;
}

void upload(GLenum internalFormat, GLsizei width, GLsizei height, GLenum format, GLenum type, const void* pixels) {
    glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(internalFormat), width, height, 0, format, type, pixels);
}

Bytes download(size_t size, GLenum format, GLenum type) {
    Bytes bytes(size);
    glGetTexImage(GL_TEXTURE_2D, 0, format, type, bytes.data());
    return bytes;
}

Rgba32f onlyTexel() {
    Rgba32f texel = {};
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_FLOAT, texel.data());
    return texel;
}

TEST_F(Pixels, EveryTypePutsItsComponentsWhereTheSpecificationSays) {
    const struct {
        GLenum format, type;
        Bytes pixel;
        Rgba32f color;
    } kCases[] = {
        {GL_RGBA, GL_UNSIGNED_BYTE, {255, 0, 51, 102}, {1, 0, 0.2f, 0.4f}},
        {GL_BGR, GL_UNSIGNED_BYTE, {255, 0, 51}, {0.2f, 0, 1, 1}},
        {GL_ABGR_EXT, GL_UNSIGNED_BYTE, {255, 0, 51, 102}, {0.4f, 0.2f, 0, 1}},
        {GL_GREEN, GL_BYTE, {0x81}, {0, -1, 0, 1}},
        {GL_ALPHA, GL_UNSIGNED_SHORT, bytesOf<uint16_t>({13107}), {0, 0, 0, 0.2f}},
        {GL_RG, GL_SHORT, bytesOf<int16_t>({32767, -32767}), {1, -1, 0, 1}},
        {GL_RED, GL_UNSIGNED_INT, bytesOf<uint32_t>({~0u}), {1, 0, 0, 1}},
        {GL_LUMINANCE_ALPHA, GL_FLOAT, bytesOf<float>({3, -2}), {3, 3, 3, -2}},
        {GL_RG, GL_HALF_FLOAT, bytesOf<uint16_t>({0x3800, 0xc000}), {0.5f, -2, 0, 1}},
        {GL_RGB, GL_UNSIGNED_BYTE_3_3_2, {0xe1}, {1, 0, 1 / 3.f, 1}},
        {GL_RGB, GL_UNSIGNED_BYTE_2_3_3_REV, {0x47}, {1, 0, 1 / 3.f, 1}},
        {GL_RGB, GL_UNSIGNED_SHORT_5_6_5, bytesOf<uint16_t>({0xf800}), {1, 0, 0, 1}},
        {GL_RGB, GL_UNSIGNED_SHORT_5_6_5_REV, bytesOf<uint16_t>({0xf800}), {0, 0, 1, 1}},
        {GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4, bytesOf<uint16_t>({0xf036}), {1, 0, 0.2f, 0.4f}},
        {GL_BGRA, GL_UNSIGNED_SHORT_1_5_5_5_REV, bytesOf<uint16_t>({0x801f}), {0, 0, 1, 1}},
        {GL_BGRA, GL_UNSIGNED_INT_8_8_8_8, bytesOf<uint32_t>({0xff003366}), {0.2f, 0, 1, 0.4f}},
        {GL_RGBA, GL_UNSIGNED_INT_10_10_10_2, bytesOf<uint32_t>({0xffc00001}), {1, 0, 0, 1 / 3.f}},
        {GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV, bytesOf<uint32_t>({0x3c0 | 0x200u << 22}), {1, 0, 2, 1}},
        {GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV, bytesOf<uint32_t>({16u << 27 | 128 << 9 | 256}), {1, 0.5f, 0, 1}},
    };
    for (const auto& test : kCases) {
        SCOPED_TRACE(testing::Message() << std::hex << test.format << " " << test.type);
        upload(GL_RGBA32F, 1, 1, test.format, test.type, test.pixel.data());
        EXPECT_EQ(onlyTexel(), test.color);
        EXPECT_EQ(download(test.pixel.size(), test.format, test.type), test.pixel);
    }
}

// Rgba32f take the general route, and bytes the fast loops.
TEST_F(Pixels, FastLoopsAgreeWithTheGeneralRoute) {
    constexpr GLsizei kWidth = 131, kHeight = 3;
    const Bytes source = countingBytes(size_t{kWidth} * kHeight * 4);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    const std::pair<GLenum, size_t> kFormats[] = {{GL_RGBA, 4},
                                                  {GL_BGRA, 4},
                                                  {GL_RGB, 3},
                                                  {GL_BGR, 3},
                                                  {GL_ABGR_EXT, 4},
                                                  {GL_LUMINANCE, 1},
                                                  {GL_LUMINANCE_ALPHA, 2},
                                                  {GL_ALPHA, 1}};
    for (const GLenum internalFormat : {GL_RGBA8, GL_RGB8, GL_RG8, GL_LUMINANCE8_ALPHA8, GL_INTENSITY8}) {
        for (const auto& [format, components] : kFormats) {
            SCOPED_TRACE(testing::Message() << std::hex << internalFormat << " " << format);
            std::vector<float> floats(size_t{kWidth} * kHeight * components);
            for (size_t i = 0; i < floats.size(); ++i) floats[i] = static_cast<float>(source[i]) / 255;
            upload(internalFormat, kWidth, kHeight, format, GL_FLOAT, floats.data());
            const Bytes expected = download(source.size(), GL_RGBA, GL_UNSIGNED_BYTE);
            upload(internalFormat, kWidth, kHeight, format, GL_UNSIGNED_BYTE, source.data());
            EXPECT_EQ(download(source.size(), GL_RGBA, GL_UNSIGNED_BYTE), expected);

            glGetTexImage(GL_TEXTURE_2D, 0, format, GL_FLOAT, floats.data());
            Bytes rounded;
            for (const float value : floats) rounded.push_back(static_cast<uint8_t>(std::lround(value * 255)));
            EXPECT_EQ(download(floats.size(), format, GL_UNSIGNED_BYTE), rounded);
        }
    }
}

TEST_F(Pixels, IntegersClampToTheirDestination) {
    const std::array<GLint, 4> texel = {-5, 300, 7, INT_MAX};
    upload(GL_RGBA8UI, 1, 1, GL_RGBA_INTEGER, GL_INT, texel.data());
    EXPECT_EQ(download(4, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE), (Bytes{0, 255, 7, 255}));
    EXPECT_EQ(download(4, GL_BGRA_INTEGER, GL_BYTE), (Bytes{7, 127, 0, 127}));
}

TEST_F(Pixels, DepthAndStencilKeepEveryBit) {
    const Bytes pixels = bytesOf<uint32_t>({0xffffff01, 0x800001fe, 0x00000180, 0xabcdef12});
    upload(GL_DEPTH24_STENCIL8, 4, 1, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, pixels.data());
    EXPECT_EQ(download(pixels.size(), GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8), pixels);
    const Bytes depths = download(16, GL_DEPTH_COMPONENT, GL_FLOAT);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 4, 1, GL_DEPTH_COMPONENT, GL_FLOAT, depths.data());
    EXPECT_EQ(download(pixels.size(), GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8), pixels);
}

TEST_F(Pixels, StoreStateSelectsASubImage) {
    const Bytes source = countingBytes(128);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 5);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 8);
    glPixelStorei(GL_UNPACK_IMAGE_HEIGHT, 4);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 1);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, 2);
    glPixelStorei(GL_UNPACK_SKIP_IMAGES, 1);
    glTexImage3D(GL_TEXTURE_3D, 0, GL_R8, 2, 2, 2, 0, GL_RED, GL_UNSIGNED_BYTE, source.data());
    Bytes result(14);
    glGetTexImage(GL_TEXTURE_3D, 0, GL_RED, GL_UNSIGNED_BYTE, result.data());
    EXPECT_EQ(result, (Bytes{50, 51, 0, 0, 58, 59, 0, 0, 82, 83, 0, 0, 90, 91}));
}

TEST_F(Pixels, BytesSwapWithinEachElement) {
    glPixelStorei(GL_UNPACK_SWAP_BYTES, GL_TRUE);
    upload(GL_RG16, 1, 1, GL_RG, GL_UNSIGNED_SHORT, countingBytes(4).data());
    EXPECT_EQ(download(4, GL_RG, GL_UNSIGNED_SHORT), (Bytes{2, 1, 4, 3}));
    glPixelStorei(GL_PACK_SWAP_BYTES, GL_TRUE);
    EXPECT_EQ(download(4, GL_RG, GL_UNSIGNED_SHORT), countingBytes(4));
}

TEST_F(Pixels, TransferScalesBiasesAndMaps) {
    const Rgba32f source = {0.25f, 0.25f, 0.25f, 1};
    glPixelTransferf(GL_RED_SCALE, 2);
    glPixelTransferf(GL_GREEN_BIAS, 0.75f);
    upload(GL_RGBA32F, 1, 1, GL_RGBA, GL_FLOAT, source.data());
    EXPECT_EQ(onlyTexel(), (Rgba32f{0.5f, 1, 0.25f, 1}));

    const std::array<float, 3> map = {0.125f, 0.375f, 0.625f};
    glPixelMapfv(GL_PIXEL_MAP_R_TO_R, 3, map.data());
    glPixelMapfv(GL_PIXEL_MAP_G_TO_G, 3, map.data());
    glPixelTransferi(GL_MAP_COLOR, GL_TRUE);
    upload(GL_RGBA32F, 1, 1, GL_RGBA, GL_FLOAT, source.data());
    EXPECT_EQ(onlyTexel(), (Rgba32f{0.375f, 0.625f, 0, 0}));
}

TEST_F(Pixels, BitmapIndicesAreShiftedAndLookedUp) {
    const std::array<GLushort, 4> map = {0, 257, 0, 65535};
    glPixelMapusv(GL_PIXEL_MAP_I_TO_R, 4, map.data());
    glPixelTransferi(GL_INDEX_SHIFT, 1);
    glPixelTransferi(GL_INDEX_OFFSET, 5);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 7);
    glPixelStorei(GL_UNPACK_LSB_FIRST, GL_TRUE);
    upload(GL_R8, 3, 1, GL_COLOR_INDEX, GL_BITMAP, Bytes{0x80, 0x02}.data());
    EXPECT_EQ(download(3, GL_RED, GL_UNSIGNED_BYTE), (Bytes{255, 1, 255}));
}

TEST_F(Pixels, ReadingSumsLuminanceAndLeavesWhatIsOutside) {
    glClearColor(0.2f, 0.2f, 0.4f, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    Bytes row(4, 9);
    glReadPixels(kSize - 2, 0, 4, 1, GL_LUMINANCE, GL_UNSIGNED_BYTE, row.data());
    EXPECT_EQ(row, (Bytes{204, 204, 9, 9}));
    glReadPixels(INT_MAX, INT_MIN, 4, 1, GL_RED, GL_UNSIGNED_BYTE, row.data());
    EXPECT_EQ(row, (Bytes{204, 204, 9, 9}));
}

TEST_F(Pixels, BuffersAndSizedDestinationsAreBounded) {
    Bytes bytes(21);
    glReadnPixels(0, 0, 3, 2, GL_RGB, GL_UNSIGNED_BYTE, 20, bytes.data());
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glReadnPixels(0, 0, 3, 2, GL_RGB, GL_UNSIGNED_BYTE, 21, bytes.data());
    EXPECT_TRUE(errorIs(GL_NO_ERROR));

    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 1);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, 16, countingBytes(16).data(), GL_STATIC_DRAW);
    const auto uploadAt = [](uintptr_t offset) {
        upload(GL_RG16, 2, 1, GL_RG, GL_UNSIGNED_SHORT, reinterpret_cast<const void*>(offset));
    };
    uploadAt(8);
    EXPECT_EQ(download(8, GL_RG, GL_UNSIGNED_SHORT), (Bytes{9, 10, 11, 12, 13, 14, 15, 16}));
    for (const uintptr_t offset : {uintptr_t{10}, uintptr_t{1}, ~uintptr_t{3}}) {
        uploadAt(offset);
        EXPECT_TRUE(errorIs(GL_INVALID_OPERATION)) << offset;
    }
    for (const GLenum name : {GL_UNPACK_ROW_LENGTH, GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SKIP_IMAGES})
        glPixelStorei(name, INT_MAX);
    glTexImage3D(GL_TEXTURE_3D, 0, GL_RGBA8, 1, 2, 2, 0, GL_RGBA, GL_FLOAT, nullptr);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

struct Combination {
    GLenum internalFormat, format, type, error;
};

void expectErrors(std::initializer_list<Combination> combinations) {
    for (const Combination& test : combinations) {
        upload(test.internalFormat, 4, 4, test.format, test.type, nullptr);
        EXPECT_TRUE(errorIs(test.error)) << std::hex << test.internalFormat << " " << test.format << " " << test.type;
    }
}

TEST_F(Pixels, FormatsAndTypesMustAgree) {
    expectErrors({
        {GL_RGBA, GL_RGBA, GL_DOUBLE, GL_INVALID_ENUM},
        {GL_RGBA, GL_RGBA8, GL_FLOAT, GL_INVALID_ENUM},
        {GL_RGBA, GL_RGBA, GL_BITMAP, GL_INVALID_ENUM},
        {GL_RGBA, GL_RGBA, GL_UNSIGNED_SHORT_5_6_5, GL_INVALID_OPERATION},
        {GL_RGBA, GL_RG, GL_UNSIGNED_INT_24_8, GL_INVALID_OPERATION},
        {GL_RGBA, GL_RGBA_INTEGER, GL_INT, GL_INVALID_OPERATION},
        {GL_RGBA, GL_DEPTH_COMPONENT, GL_FLOAT, GL_INVALID_OPERATION},
        {GL_RGBA8I, GL_RGBA_INTEGER, GL_FLOAT, GL_INVALID_ENUM},
        {GL_DEPTH_STENCIL, GL_DEPTH_STENCIL, GL_FLOAT, GL_INVALID_ENUM},
        {GL_DEPTH_STENCIL, GL_DEPTH_COMPONENT, GL_FLOAT, GL_NO_ERROR},
        {GL_STENCIL_INDEX8, GL_RED, GL_BYTE, GL_INVALID_OPERATION},
        {GL_BGRA, GL_BGRA, GL_UNSIGNED_BYTE, GL_INVALID_VALUE},
    });
}

TEST_F(EsPixels, OnlyListedCombinationsAreAllowed) {
    constexpr GLenum kHalfFloatOes = 0x8d61, kBgra8 = 0x93a1;
    expectErrors({
        {GL_RGBA, GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4, GL_NO_ERROR},
        {GL_LUMINANCE, GL_LUMINANCE, kHalfFloatOes, GL_NO_ERROR},
        {GL_BGRA, GL_BGRA, GL_UNSIGNED_BYTE, GL_NO_ERROR},
        {kBgra8, GL_BGRA, GL_UNSIGNED_BYTE, GL_NO_ERROR},
        {kBgra8, GL_RGBA, GL_UNSIGNED_BYTE, GL_INVALID_OPERATION},
        {GL_R11F_G11F_B10F, GL_RGB, GL_FLOAT, GL_NO_ERROR},
        {GL_SRGB8, GL_RGB, GL_UNSIGNED_BYTE, GL_NO_ERROR},
        {GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, GL_NO_ERROR},
        {GL_RGBA, GL_RGB, GL_UNSIGNED_BYTE, GL_INVALID_OPERATION},
        {GL_RGBA8, GL_RGBA, GL_FLOAT, GL_INVALID_OPERATION},
        {GL_RGBA32F, GL_RGBA, GL_HALF_FLOAT, GL_INVALID_OPERATION},
        {GL_R8I, GL_RED_INTEGER, GL_INT, GL_INVALID_OPERATION},
        {GL_RGBA12, GL_RGBA, GL_UNSIGNED_SHORT, GL_INVALID_VALUE},
        {GL_RGB, GL_BGR, GL_UNSIGNED_BYTE, GL_INVALID_ENUM},
    });
    Rgba32f pixel = {};
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_FLOAT, pixel.data());
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

}  // namespace
}  // namespace tessera::test
