// Work that is put off, copied or cut up, so that its cost follows the change and not the object, shows what GL says.
#include <array>
#include <cmath>
#include <cstring>
#include <random>

#include "api/harness.h"

namespace tessera::test {
namespace {

using CompressedImages = CompatibilityTest;
using RewrittenBuffers = CompatibilityTest;
using RowConversions = CompatibilityTest;
using PixelRectangles = CompatibilityTest;
using LongSelections = CompatibilityTest;
using StreamedLists = CompatibilityTest;
using Bytes = std::vector<uint8_t>;

Bytes randomBytes(size_t count, unsigned seed = 1) {
    Bytes bytes(count + sizeof(uint64_t));
    std::mt19937_64 random(seed);
    for (size_t i = 0; i < count; i += sizeof(uint64_t)) {
        const uint64_t word = random();
        std::memcpy(&bytes[i], &word, sizeof word);
    }
    bytes.resize(count);
    return bytes;
}

// ---- Compressed images

// Large enough for small draws to sample its blocks.
constexpr GLsizei kLargeSide = 1024;
constexpr GLenum kDxt1 = GL_COMPRESSED_RGB_S3TC_DXT1_EXT;
constexpr uint64_t kRedBlock = 0xf800, kGreenBlock = 0x07e0, kBlueBlock = 0x001f;

struct BlockFormat {
    GLenum name;
    GLsizei bytes;

    GLsizei bytesOf(GLsizei width, GLsizei height) const { return (width + 3) / 4 * ((height + 3) / 4) * bytes; }
};

void useLookup(const std::string& samplerType, const std::string& expression) {
    useProgram("#version 330\nin vec4 position; out vec2 p; void main() { gl_Position = position; p = position.xy; }",
               "#version 330\nin vec2 p; out vec4 color; uniform " + samplerType +
                   " s; void main() { color = " + expression + "; }");
}

std::vector<Color> drawnColors() {
    drawRectangle();
    return readColors();
}

// Reading any of a texture's texels decodes all of them.
void decode(GLenum target, GLint level) {
    std::vector<Color> texels(size_t{2} * kLargeSide * kLargeSide);
    glGetTexImage(target, level, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
}

void specifyPlain(uint64_t block) {
    const std::vector<uint64_t> blocks(kLargeSide * kLargeSide / 16, block);
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, kDxt1, kLargeSide, kLargeSide, 0, kLargeSide * kLargeSide / 2,
                           blocks.data());
}

void usePlainTexture(uint64_t block) {
    glBindTexture(GL_TEXTURE_2D, 1);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    specifyPlain(block);
    useLookup("sampler2D", "texelFetch(s, ivec2(gl_FragCoord), 0)");
}

TEST_F(CompressedImages, BlocksSampleAsTheirTexelsDo) {
    constexpr BlockFormat kFormats[] = {
        {kDxt1, 8},
        {GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, 8},
        {GL_COMPRESSED_RGBA_S3TC_DXT3_EXT, 16},
        {GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, 16},
        {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT, 16},
        {GL_COMPRESSED_RED_RGTC1, 8},
        {GL_COMPRESSED_SIGNED_RED_RGTC1, 8},
        {GL_COMPRESSED_RG_RGTC2, 16},
        {GL_COMPRESSED_SIGNED_RG_RGTC2, 16},
    };
    constexpr GLsizei kWidth = kLargeSide + 6, kHeight = kLargeSide + 4, kLastLevel = 10;
    const Bytes blocks = randomBytes(2 * kWidth * kHeight);
    useLookup("sampler2D", "abs(p.y < 0 ? textureLod(s, p * 1.01, p.x * 12) : texelFetch(s, ivec2(p * 1100), 0))");
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_BORDER);
    for (const BlockFormat& format : kFormats) {
        for (GLint level = 0; level <= kLastLevel; ++level)
            glCompressedTexImage2D(GL_TEXTURE_2D, level, format.name, kWidth >> level, kHeight >> level, 0,
                                   format.bytesOf(kWidth >> level, kHeight >> level), &blocks[level]);
        const std::vector<Color> fromBlocks = drawnColors();
        decode(GL_TEXTURE_2D, kLastLevel);
        EXPECT_TRUE(fromBlocks == drawnColors()) << std::hex << format.name;
        EXPECT_FALSE(allPixelsAre(kBlack));
    }
}

TEST_F(CompressedImages, FacesAndLayersKeepTheirBlocks) {
    constexpr GLsizei kSide = kLargeSide / 2, kLayerBytes = kSide * kSide / 2, kLayers = 6;
    const Bytes blocks = randomBytes(size_t{kLayers} * kLayerBytes);
    glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    glTexParameteri(GL_TEXTURE_CUBE_MAP, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    for (size_t face = 0; face < kLayers; ++face)
        glCompressedTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, kDxt1, kSide, kSide, 0, kLayerBytes,
                               &blocks[face * kLayerBytes]);
    useLookup("samplerCube", "texture(s, vec3(p, 0.7 - length(p)))");
    const std::vector<Color> cube = drawnColors();
    decode(GL_TEXTURE_CUBE_MAP_NEGATIVE_Y, 0);
    EXPECT_TRUE(cube == drawnColors());

    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glCompressedTexImage3D(GL_TEXTURE_2D_ARRAY, 0, kDxt1, kSide, kSide, kLayers, 0, kLayers * kLayerBytes,
                           blocks.data());
    useLookup("sampler2DArray", "texture(s, vec3(p, 3 * p.x + 3))");
    const std::vector<Color> array = drawnColors();
    decode(GL_TEXTURE_2D_ARRAY, 0);
    EXPECT_TRUE(array == drawnColors());
    Bytes returned(blocks.size());
    glGetCompressedTexImage(GL_TEXTURE_2D_ARRAY, 0, returned.data());
    EXPECT_TRUE(returned == blocks);
}

// Some draw along the way is the one that decodes.
TEST_F(CompressedImages, EachDrawSeesTheBlocksOfItsTime) {
    usePlainTexture(kRedBlock);
    glEnable(GL_SCISSOR_TEST);
    for (int round = 0; round < 2; ++round) {
        for (int x = 0; x < kSize; ++x) {
            const uint64_t block = x % 2 == round ? kGreenBlock : kBlueBlock;
            glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, x & ~3, 0, 4, 4, kDxt1, sizeof block, &block);
            glScissor(x, 0, 1, kSize);
            drawRectangle();
        }
        specifyPlain(kGreenBlock);
        for (int x = 0; x < kSize; ++x) EXPECT_TRUE(pixelIs(x, 0, x % 2 == round ? kGreen : kBlue));
        EXPECT_TRUE(areaIs({0, 4, kSize, kSize - 4}, round == 0 ? kRed : kGreen));
    }
}

TEST_F(CompressedImages, MipmapsComeFromUndecodedBlocks) {
    usePlainTexture(kBlueBlock);
    glGenerateMipmap(GL_TEXTURE_2D);
    Color last;
    glGetTexImage(GL_TEXTURE_2D, 10, GL_RGBA, GL_UNSIGNED_BYTE, &last);
    EXPECT_EQ(last, kBlue);
}

TEST_F(CompressedImages, AnotherContextNeedNotFlushWhatItDecodes) {
    usePlainTexture(kGreenBlock);
    glFinish();
    const Context other(Api::Compatibility, {.share = &context});
    glBindTexture(GL_TEXTURE_2D, 1);
    useLookup("sampler2D", "texture(s, p)");
    for (int draw = 0; draw < 100; ++draw) drawRectangle();
    context.makeCurrent();
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kGreen));
}

// ---- Buffers

struct ColoredPoint {
    float x, y;
    Color color;
};

Color colorNumber(int number) { return {static_cast<uint8_t>(number), static_cast<uint8_t>(number >> 8), 7}; }

ColoredPoint pointNumber(int number) {
    const auto centre = [](int pixel) { return static_cast<float>(2 * pixel + 1) / kSize - 1; };
    return {centre(number % kSize), centre(number / kSize), colorNumber(number)};
}

void bindPoints(GLsizeiptr count) {
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, count * GLsizeiptr{sizeof(ColoredPoint)}, nullptr, GL_DYNAMIC_DRAW);
    glVertexPointer(2, GL_FLOAT, sizeof(ColoredPoint), nullptr);
    glColorPointer(4, GL_UNSIGNED_BYTE, sizeof(ColoredPoint), reinterpret_cast<void*>(offsetof(ColoredPoint, color)));
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
}

void writePoint(GLintptr vertex, int number) {
    const ColoredPoint point = pointNumber(number);
    glBufferSubData(GL_ARRAY_BUFFER, vertex * GLintptr{sizeof point}, sizeof point, &point);
}

void expectPointsUpTo(int count) {
    const std::vector<Color> colors = readColors();
    for (int number = 0; number < count; ++number) ASSERT_EQ(colors[number], colorNumber(number)) << number;
}

TEST_F(RewrittenBuffers, EachDrawHasTheVerticesAndIndicesOfItsTime) {
    bindPoints(50'000);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 2);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, 1 << 20, nullptr, GL_DYNAMIC_DRAW);
    for (int number = 0; number < 600; ++number) {
        const auto vertex = static_cast<GLushort>(number % 7 * 5'000);
        writePoint(vertex + 3, number);
        glBufferSubData(GL_ELEMENT_ARRAY_BUFFER, 0, sizeof vertex, &vertex);
        // Many draws outlast the copying.
        for (int repeat = 0; repeat < (number % 100 == 50 ? 80 : 1); ++repeat)
            number % 2 == 0 ? glDrawArrays(GL_POINTS, vertex + 3, 1)
                            : glDrawElementsBaseVertex(GL_POINTS, 1, GL_UNSIGNED_SHORT, nullptr, 3);
    }
    expectPointsUpTo(600);
}

TEST_F(RewrittenBuffers, OneCommandMayDrawLittleAndMuchAndBeyondTheEnd) {
    constexpr GLsizei kMany = 2000;
    bindPoints(kMany);
    for (int number = 0; number < kMany; ++number) {
        writePoint(number, number);
        if (number >= kMany - 3) glDrawArrays(GL_POINTS, number, 1);
    }
    constexpr GLint kFirsts[] = {0, kMany - 1, 1};
    constexpr GLsizei kCounts[] = {1, 5, kMany - 1};
    glMultiDrawArrays(GL_POINTS, kFirsts, kCounts, 3);
    expectPointsUpTo(kMany);
}

TEST_F(RewrittenBuffers, EachDrawHasTheUniformsOfItsTime) {
    useProgram(
        "#version 330\nlayout(std140) uniform Point { vec2 place; uint bits; }; flat out uint c;"
        "void main() { gl_Position = vec4(place, 0, 1); c = bits; }",
        "#version 330\nflat in uint c; out vec4 color;"
        "void main() { color = vec4(uvec4(c) >> uvec4(0, 8, 16, 24) & 255u) / 255; }");
    bindPoints(50'000);
    glBindBufferRange(GL_UNIFORM_BUFFER, 0, 1, 0, 16);
    for (int number = 0; number < 300; ++number) {
        const ColoredPoint point = pointNumber(number);
        if (number % 3 == 0) {
            std::memcpy(glMapBufferRange(GL_ARRAY_BUFFER, 0, sizeof point, GL_MAP_WRITE_BIT), &point, sizeof point);
            glUnmapBuffer(GL_ARRAY_BUFFER);
        } else {
            writePoint(0, number);
        }
        for (int repeat = 0; repeat < (number == 150 ? 80 : 1); ++repeat) glDrawArrays(GL_POINTS, 0, 1);
    }
    expectPointsUpTo(300);
}

TEST_F(RewrittenBuffers, NewDataLeavesPendingDrawsAloneAndNoDataIsZeros) {
    bindPoints(1);
    for (int number = 0; number < 100; ++number) {
        const ColoredPoint point = pointNumber(number);
        glBufferData(GL_ARRAY_BUFFER, sizeof point, &point, GL_STREAM_DRAW);
        glDrawArrays(GL_POINTS, 0, 1);
        if (number % 5 < 2) glFinish();
    }
    expectPointsUpTo(100);
    bindPoints(1);
    Bytes contents(sizeof(ColoredPoint), 1);
    glGetBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(ColoredPoint), contents.data());
    EXPECT_EQ(contents, Bytes(sizeof(ColoredPoint)));
}

// ---- Pixels

struct ClientPixels {
    GLenum format, type;
};

// No multiple of a vector, and with a row that has no pair.
constexpr GLsizei kRowLength = 1101, kRows = 3;
constexpr size_t kMostBytes = size_t{16} * kRowLength * kRows;

// A bias too small to change a value sends pixels along the general route.
void biasEverything(float bias) {
    glPixelTransferf(GL_RED_BIAS, bias);
    glPixelTransferf(GL_DEPTH_BIAS, bias);
}

// Floats lie mostly within [0, 1].
Bytes randomPixels(GLenum type) {
    Bytes bytes = randomBytes(kMostBytes);
    for (size_t i = 0; type == GL_FLOAT && i < bytes.size(); i += sizeof(float)) {
        const float value = static_cast<float>(bytes[i] << 8 | bytes[i + 1]) / 50'000 - 0.10001f;
        std::memcpy(&bytes[i], &value, sizeof value);
    }
    return bytes;
}

Bytes convertedThrough(GLenum stored, ClientPixels given, ClientPixels read) {
    glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(stored), kRowLength, kRows, 0, given.format, given.type,
                 randomPixels(given.type).data());
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, given.format != GL_DEPTH_COMPONENT, 0);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, given.format == GL_DEPTH_COMPONENT, 0);
    Bytes result(kMostBytes);
    glReadPixels(0, 0, kRowLength, kRows, read.format, read.type, result.data());
    for (size_t i = 0; read.type == GL_FLOAT && i < result.size(); i += sizeof(float)) {
        float value = 0;
        std::memcpy(&value, &result[i], sizeof value);
        value = std::abs(value) < 1e-20f ? 0 : value;
        std::memcpy(&result[i], &value, sizeof value);
    }
    return result;
}

void expectTheGeneralBits(std::initializer_list<GLenum> formats, std::initializer_list<ClientPixels> clients) {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glBindTexture(GL_TEXTURE_2D, 1);
    glClampColor(GL_CLAMP_READ_COLOR, GL_FALSE);
    for (const GLenum stored : formats) {
        for (const ClientPixels client : clients) {
            biasEverything(0);
            const Bytes fast = convertedThrough(stored, client, client);
            biasEverything(1e-30f);
            EXPECT_TRUE(fast == convertedThrough(stored, client, client))
                << std::hex << stored << ' ' << client.format << ' ' << client.type;
        }
    }
}

TEST_F(RowConversions, ColorsHaveTheBitsOfTheGeneralRoute) {
    expectTheGeneralBits({GL_R8, GL_RG8, GL_RGB8, GL_RGBA8, GL_RGB565, GL_RGBA4, GL_RGB10_A2, GL_RGBA16, GL_RGBA16F,
                          GL_RGB32F, GL_RGBA32F},
                         {{GL_RED, GL_UNSIGNED_BYTE},
                          {GL_RGB, GL_UNSIGNED_BYTE},
                          {GL_BGR, GL_UNSIGNED_BYTE},
                          {GL_BGRA, GL_UNSIGNED_INT_8_8_8_8},
                          {GL_RGB, GL_UNSIGNED_SHORT},
                          {GL_RGB, GL_UNSIGNED_SHORT_5_6_5},
                          {GL_RGBA, GL_UNSIGNED_SHORT_5_5_5_1},
                          {GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV},
                          {GL_RGB, GL_FLOAT},
                          {GL_BGRA, GL_FLOAT}});
}

TEST_F(RowConversions, DepthsHaveTheBitsOfTheGeneralRoute) {
    expectTheGeneralBits({GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT24, GL_DEPTH24_STENCIL8},
                         {{GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT},
                          {GL_DEPTH_COMPONENT, GL_UNSIGNED_INT},
                          {GL_DEPTH_COMPONENT, GL_FLOAT}});
}

// Transfers of this size go past the caches where they are aligned.
TEST_F(RowConversions, LargeImagesComeBackAtAnyAlignment) {
    constexpr GLsizei kRowBytes = 12'000, kHeight = 1101;
    const Bytes given = randomBytes(size_t{kRowBytes} * kHeight);
    for (const auto& [stored, format, bytes] : {std::array<GLint, 3>{GL_R32UI, GL_RED_INTEGER, 4},
                                                {GL_RG32UI, GL_RG_INTEGER, 8},
                                                {GL_RGB32UI, GL_RGB_INTEGER, 12},
                                                {GL_RGBA32UI, GL_RGBA_INTEGER, 16}}) {
        for (const GLint shift : {0, 1}) {
            const GLsizei width = kRowBytes / bytes;
            glTexImage2D(GL_TEXTURE_2D, 0, stored, width + 4, kHeight, 0, format, GL_UNSIGNED_INT, nullptr);
            glTexSubImage2D(GL_TEXTURE_2D, 0, shift, 0, width, kHeight, format, GL_UNSIGNED_INT, given.data());
            const size_t stride = kRowBytes + 4 * bytes, start = size_t{4} * shift;
            Bytes read(stride * kHeight + start);
            glGetTexImage(GL_TEXTURE_2D, 0, format, GL_UNSIGNED_INT, &read[start]);
            for (size_t y = 0; y < kHeight; ++y)
                ASSERT_EQ(std::memcmp(&read[start + y * stride + size_t{1} * shift * bytes], &given[y * kRowBytes],
                                      kRowBytes),
                          0);
        }
    }
}

TEST_F(PixelRectangles, EachOfOneShapeHasItsOwnPixels) {
    for (int number = 0; number < kSize; ++number) {
        const Color color = colorNumber(number);
        const std::vector<Color> column(kSize, {color.blue, color.green, color.red});
        glWindowPos2i(number, 0);
        glDrawPixels(1, kSize, GL_BGRA, GL_UNSIGNED_BYTE, column.data());
        if (number % 3 == 0) glFinish();
    }
    expectPointsUpTo(kSize);
}

// ---- Selection

TEST_F(LongSelections, FindTheFewTrianglesInViewWhereverTheyAre) {
    constexpr GLsizei kVertices = 120'000;
    std::vector<std::array<float, 3>> positions(kVertices, {5, 0, 0});
    std::vector<GLuint> reversed(kVertices);
    for (GLsizei i = 0; i < kVertices; ++i) reversed[i] = kVertices - 1 - i;
    // Each corner lies beyond a side, but not all beyond the same.
    for (const auto& [first, z] : {std::pair{size_t{70'002}, -1.0f}, {size_t{kVertices} - 3, 0.0f}}) {
        positions[first] = {-3, -2, z};
        positions[first + 1] = {3, -2, z};
        positions[first + 2] = {0, 3, z};
    }
    glVertexPointer(3, GL_FLOAT, 0, positions.data());
    glEnableClientState(GL_VERTEX_ARRAY);
    std::array<GLuint, 8> hits = {};
    glSelectBuffer(hits.size(), hits.data());
    glRenderMode(GL_SELECT);
    glPushName(1);
    glDrawArrays(GL_TRIANGLES, 0, kVertices);
    glLoadName(2);
    glDrawArrays(GL_TRIANGLES, 0, 70'002);
    glLoadName(3);
    glDrawElements(GL_TRIANGLES, kVertices, GL_UNSIGNED_INT, reversed.data());
    EXPECT_EQ(glRenderMode(GL_RENDER), 2);
    EXPECT_EQ(hits, (std::array<GLuint, 8>{1, 0, 0x80000000, 1, 1, 0, 0x80000000, 3}));
}

// ---- Display lists

// Random commands, in which attributes first appear at any point and other commands interrupt primitives.
void issueRandomVertices(unsigned seed) {
    std::minstd_rand random(seed);
    const auto unit = [&] { return static_cast<float>(random() % 5) / 4; };
    const auto setSomething = [&] {
        const std::array<float, 4> value = {unit(), unit(), unit(), 1};
        const unsigned choice = random() % 40;
        if (choice < 5) glColor4fv(value.data());
        if (choice == 5) glNormal3fv(value.data());
        if (choice == 6) glSecondaryColor3fv(value.data());
        if (choice == 7) glMaterialfv(GL_FRONT, GL_EMISSION, value.data());
        if (choice == 8) glCallList(99);
    };
    for (int primitive = 0; primitive < 6; ++primitive) {
        setSomething();
        glBegin(random() % 2 == 0 ? GL_TRIANGLES : GL_TRIANGLE_STRIP);
        for (unsigned left = random() % 8; left != 0; --left) {
            setSomething();
            const float x = unit(), y = unit();
            glVertex2f(2 * x - 1, 2 * y - 1);
        }
        setSomething();
        glEnd();
    }
}

TEST_F(StreamedLists, DrawWhatTheirCommandsDo) {
    useProgram(
        "void main() { gl_Position = gl_Vertex;"
        "gl_FrontColor = (gl_Color + gl_SecondaryColor + gl_Normal.xyzz + gl_FrontMaterial.emission) / 4.0; }",
        "void main() { gl_FragColor = gl_Color; }");
    const auto outcome = [](const auto& draw) {
        glPushAttrib(GL_CURRENT_BIT | GL_LIGHTING_BIT);
        glClear(GL_COLOR_BUFFER_BIT);
        draw();
        std::array<float, 4> color = {};
        glGetFloatv(GL_CURRENT_COLOR, color.data());
        glPopAttrib();
        return std::pair(readColors(), color);
    };
    for (unsigned seed = 1; seed <= 300; ++seed) {
        glNewList(1, GL_COMPILE);
        issueRandomVertices(seed);
        glEndList();
        ASSERT_TRUE(outcome([] { glCallList(1); }) == outcome([&] { issueRandomVertices(seed); })) << seed;
    }
}

TEST_F(StreamedLists, KeepEveryVertexOfALargeDraw) {
    constexpr int kPoints = kSize * kSize;
    bindPoints(kPoints);
    std::vector<GLushort> indices;
    for (int number = 0; number < kPoints; ++number) writePoint(number, number);
    for (int i = 0; i < 2 * kPoints; ++i) indices.push_back(static_cast<GLushort>(i * 5 % kPoints));
    // With each vertex once they stay apart, and with each twice they are welded.
    for (const GLsizei count : {kPoints, 2 * kPoints}) {
        glNewList(1, GL_COMPILE);
        glDrawElements(GL_POINTS, count, GL_UNSIGNED_SHORT, indices.data());
        glEndList();
        glClear(GL_COLOR_BUFFER_BIT);
        glCallList(1);
        expectPointsUpTo(kPoints);
    }
}

}  // namespace
}  // namespace tessera::test
