// OpenGL ES 1.1: its fixed-point numbers, and what it adds to the fixed function.
#include <EGL/egl.h>

#include <array>

#include "api/harness.h"

namespace tessera::test {
namespace {

using Es1 = Es1Test;

constexpr GLfixed kFixedOne = 1 << 16;
constexpr GLenum kPointSizeArray = 0x8B9C, kCropRectangle = 0x8B9D;

// The desktop's libraries lack these.
template <class... Arguments>
void callEs1(const char* name, Arguments... arguments) {
    reinterpret_cast<void (*)(Arguments...)>(eglGetProcAddress(name))(arguments...);
}

TEST_F(Es1, IsWhatEglGivesByDefault) {
    EXPECT_TRUE(
        std::string_view(reinterpret_cast<const char*>(glGetString(GL_VERSION))).starts_with("OpenGL ES-CM 1.1"));
    glBegin(GL_TRIANGLES);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glEnable(GL_POLYGON_STIPPLE);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
}

TEST_F(Es1, DrawsWithFixedPointAndBytes) {
    callEs1("glOrthox", 0, 4 * kFixedOne, 0, 4 * kFixedOne, -kFixedOne, kFixedOne);
    callEs1("glTranslatex", 2 * kFixedOne, 0, 0);
    callEs1("glColor4x", 0, kFixedOne, 0, kFixedOne);
    const std::array<GLbyte, 8> corners = {0, 0, 2, 0, 0, 4, 2, 4};
    glVertexPointer(2, GL_BYTE, 0, corners.data());
    glEnableClientState(GL_VERTEX_ARRAY);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    EXPECT_TRUE(areaIs({0, 0, kSize / 2, kSize}, kTransparent));
    EXPECT_TRUE(areaIs({kSize / 2, 0, kSize / 2, kSize}, kGreen));
}

TEST_F(Es1, ScalesNumbersButNotEnumerants) {
    callEs1("glFogx", GL_FOG_MODE, GL_LINEAR);
    callEs1("glFogx", GL_FOG_END, 5 * kFixedOne / 2);
    const auto fixedState = [](GLenum name) {
        GLfixed value = 0;
        callEs1("glGetFixedv", name, &value);
        return value;
    };
    EXPECT_EQ(fixedState(GL_FOG_MODE), GL_LINEAR);
    EXPECT_EQ(fixedState(GL_FOG_END), 5 * kFixedOne / 2);
    EXPECT_EQ(fixedState(GL_MAX_LIGHTS), 8 * kFixedOne);
}

TEST_F(Es1, SizesPointsFromAnArray) {
    const std::array<GLfixed, 4> places = {-kFixedOne / 2, 0, kFixedOne / 2, 0};
    const std::array<GLfloat, 2> sizes = {2, 10};
    glVertexPointer(2, GL_FIXED, 0, places.data());
    callEs1("glPointSizePointerOES", GL_FLOAT, 0, sizes.data());
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(kPointSizeArray);
    glDrawArrays(GL_POINTS, 0, 2);
    EXPECT_EQ(std::ranges::count(readColors(), kWhite), 4 + 100);
}

TEST_F(Es1, DrawsTheCroppedPartOfAPalettedTexture) {
    std::array<GLubyte, 16 * 3 + 2> image = {255, 0, 0, 0, 255, 0, 0, 0, 255};
    image[48] = 0x01;
    image[49] = 0x20;
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_PALETTE4_RGB8_OES, 4, 1, 0, image.size(), image.data());
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteriv(GL_TEXTURE_2D, kCropRectangle, std::array{1, 0, 2, 1}.data());
    glEnable(GL_TEXTURE_2D);
    callEs1("glDrawTexiOES", 8, 4, 0, 16, 6);
    EXPECT_TRUE(areaIs({8, 4, 8, 6}, kGreen));
    EXPECT_TRUE(areaIs({16, 4, 8, 6}, kBlue));
    EXPECT_EQ(std::ranges::count(readColors(), kTransparent), kSize * kSize - 16 * 6);

    glCompressedTexImage2D(GL_TEXTURE_2D, -1, GL_PALETTE4_RGB8_OES, 4, 1, 0, image.size(), image.data());
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
}

}  // namespace
}  // namespace tessera::test
