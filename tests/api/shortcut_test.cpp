// Calls that take a shorter way when an object is large or a layout is common give what the long way gives.
#include <array>
#include <bit>
#include <random>
#include <set>

#include "api/process.h"

namespace tessera::test {
namespace {

using Shortcuts = CompatibilityTest;

TEST_F(Shortcuts, TheLowestFreeNameIsHandedOut) {
    constexpr GLuint kChosen = 140'000;
    glBindBuffer(GL_ARRAY_BUFFER, kChosen);
    std::vector<GLuint> names(150'000);
    glGenBuffers(static_cast<GLsizei>(names.size()), names.data());
    EXPECT_EQ(std::set(names.begin(), names.end()).size(), names.size());
    EXPECT_EQ(std::count(names.begin(), names.end(), kChosen), 0);
    EXPECT_TRUE(glIsBuffer(kChosen));

    const std::array<GLuint, 4> deleted = {145'000, 7, kChosen, 9};
    glDeleteBuffers(4, deleted.data());
    glBindBuffer(GL_ARRAY_BUFFER, 9);
    std::array<GLuint, 4> again = {};
    glGenBuffers(4, again.data());
    EXPECT_EQ(again, (std::array<GLuint, 4>{7, kChosen, 145'000, 150'002}));
}

TEST_F(Shortcuts, ScatteredIndicesIntoClientArraysKeepTheirVertices) {
    struct Vertex {
        float x, y;
        Color color;
    };
    std::vector<Vertex> vertices(60'000, {0, 0, kRed});
    vertices[10] = {-1, -1, kGreen}, vertices[30'010] = {3, -1, kGreen}, vertices[59'010] = {-1, 3, kGreen};
    glVertexPointer(2, GL_FLOAT, sizeof(Vertex), vertices.data());
    glColorPointer(4, GL_UNSIGNED_BYTE, sizeof(Vertex), &vertices[0].color);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glEnable(GL_PRIMITIVE_RESTART);
    glPrimitiveRestartIndex(3);
    constexpr std::array<GLushort, 6> kIndices = {1, 2, 3, 0, 30'000, 59'000};
    const auto draw = [&] { glDrawElementsBaseVertex(GL_TRIANGLE_STRIP, 6, GL_UNSIGNED_SHORT, kIndices.data(), 10); };
    draw();
    EXPECT_TRUE(allPixelsAre(kGreen));

    // The arrays are whole again for the next draw.
    vertices[0] = {-1, -1, kBlue}, vertices[1] = {3, -1, kBlue}, vertices[2] = {-1, 3, kBlue};
    glDrawArrays(GL_TRIANGLES, 0, 3);
    EXPECT_TRUE(allPixelsAre(kBlue));

    useProgram("#version 130\nflat out int id; void main() { gl_Position = gl_Vertex; id = gl_VertexID; }",
               "#version 130\nflat in int id; void main() { gl_FragColor = vec4(id == 59010); }");
    draw();
    EXPECT_TRUE(allPixelsAre(kWhite));
}

TEST_F(Shortcuts, ABorderedTextureShowsEachChange) {
    std::vector<Color> texels(16, kRed);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 4, 4, 1, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
    glEnable(GL_TEXTURE_2D);
    const auto colorOf = [](float s, float t) {
        glTexCoord2f(s, t);
        glRecti(-1, -1, 1, 1);
        return colorAt(0, 0);
    };
    EXPECT_EQ(colorOf(-1, 0.75f), kRed);
    const std::array changed = {kGreen, kBlue};
    glTexSubImage2D(GL_TEXTURE_2D, 0, -1, 1, 2, 1, GL_RGBA, GL_UNSIGNED_BYTE, changed.data());
    EXPECT_EQ(colorOf(-1, 0.75f), kGreen);
    EXPECT_EQ(colorOf(0.25f, 0.75f), kBlue);
    EXPECT_EQ(colorOf(0.25f, 0.25f), kRed);
}

// Swapped bytes take the general way.
std::vector<uint32_t> wordsOfTexture(GLenum format, GLenum type, size_t count, bool theLongWay) {
    std::vector<uint32_t> words(count);
    glPixelStorei(GL_PACK_SWAP_BYTES, theLongWay);
    glGetTexImage(GL_TEXTURE_2D, 0, format, type, words.data());
    for (uint32_t& word : words) word = theLongWay ? __builtin_bswap32(word) : word;
    return words;
}

TEST_F(Shortcuts, WideningReadsGiveTheBitsOfTheGeneralConversion) {
    struct Case {
        GLenum stored, givenFormat, givenType, format, type;
    };
    constexpr Case kCases[] = {
        {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, GL_RGBA, GL_FLOAT},
        {GL_RGBA16, GL_RGBA, GL_UNSIGNED_SHORT, GL_RGBA, GL_FLOAT},
        {GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT, GL_RGBA, GL_FLOAT},
        {GL_R16F, GL_RED, GL_HALF_FLOAT, GL_RED, GL_FLOAT},
        {GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT},
        {GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT}};
    constexpr size_t kWidth = 502, kHeight = 333;
    std::vector<uint32_t> noise(2 * kWidth * kHeight);
    std::generate(noise.begin(), noise.end(), std::mt19937());
    for (const Case& each : kCases) {
        glTexImage2D(GL_TEXTURE_2D, 0, each.stored, kWidth, kHeight, 0, each.givenFormat, each.givenType, noise.data());
        const size_t count = kWidth * kHeight * (each.format == GL_RGBA ? 4 : 1);
        EXPECT_TRUE(wordsOfTexture(each.format, each.type, count, false) ==
                    wordsOfTexture(each.format, each.type, count, true))
            << std::hex << each.stored;
    }
}

TEST_F(Shortcuts, FloatsBecomeTheHalvesOfTheGeneralConversion) {
    constexpr size_t kWidth = 501, kHeight = 333;
    std::vector<uint32_t> floats(4 * kWidth * kHeight);
    std::generate(floats.begin(), floats.end(), std::mt19937());
    std::array<std::vector<uint32_t>, 2> halves;
    for (const bool theLongWay : {false, true}) {
        glPixelStorei(GL_UNPACK_SWAP_BYTES, theLongWay);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA16F, kWidth, kHeight, 0, GL_RGBA, GL_FLOAT, floats.data());
        halves[theLongWay] = wordsOfTexture(GL_RGBA, GL_HALF_FLOAT, floats.size() / 2, false);
        for (uint32_t& word : floats) word = __builtin_bswap32(word);
    }
    EXPECT_TRUE(halves[0] == halves[1]);
}

TEST_F(Shortcuts, ATallImageIsDrawnWhole) {
    constexpr int kSide = 600;
    const Context large(Api::Compatibility, {.width = kSide, .height = kSide});
    std::vector<Color> pixels(size_t{kSide} * kSide);
    std::generate(pixels.begin(), pixels.end(), [random = std::mt19937()]() mutable {
        return std::bit_cast<Color>(static_cast<uint32_t>(random()));
    });
    glWindowPos2i(0, 0);
    glDrawPixels(kSide, kSide, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    EXPECT_TRUE(readColors({0, 0, kSide, kSide}) == pixels);
}

}  // namespace
}  // namespace tessera::test
