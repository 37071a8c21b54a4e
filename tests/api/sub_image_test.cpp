// ARB_get_texture_sub_image: boxes of texels and of blocks.
#include <numeric>

#include "api/harness.h"

namespace tessera::test {
namespace {

using SubImage = CompatibilityTest;
using Bytes = std::vector<uint8_t>;

Bytes counting(size_t size) {
    Bytes bytes(size);
    std::iota(bytes.begin(), bytes.end(), uint8_t{0});
    return bytes;
}

GLuint boundTexture(GLenum target) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(target, texture);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    return texture;
}

Bytes readBox(GLuint texture, const Area& area, int z = 0, int depth = 1) {
    Bytes bytes(static_cast<size_t>(area.width * area.height * depth));
    glGetTextureSubImage(texture, 0, area.x, area.y, z, area.width, area.height, depth, GL_RED, GL_UNSIGNED_BYTE,
                         static_cast<GLsizei>(bytes.size()), bytes.data());
    return bytes;
}

TEST_F(SubImage, CubeFacesAreLayers) {
    const GLuint texture = boundTexture(GL_TEXTURE_CUBE_MAP);
    glTextureStorage2D(texture, 1, GL_R8, 4, 4);
    glTextureSubImage3D(texture, 0, 0, 0, 0, 4, 4, 6, GL_RED, GL_UNSIGNED_BYTE, counting(96).data());
    EXPECT_EQ(readBox(texture, {1, 2, 2, 1}, 4, 2), (Bytes{73, 74, 89, 90}));
    readBox(texture, {0, 0, 1, 1}, 5, 2);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    readBox(texture, {-1, 0, 1, 1});
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
}

TEST_F(SubImage, RowsOfALineArrayAreLayers) {
    const GLuint texture = boundTexture(GL_TEXTURE_1D_ARRAY);
    glTexImage2D(GL_TEXTURE_1D_ARRAY, 0, GL_R8, 4, 3, 0, GL_RED, GL_UNSIGNED_BYTE, counting(12).data());
    EXPECT_EQ(readBox(texture, {2, 1, 2, 2}), (Bytes{6, 7, 10, 11}));
}

TEST_F(SubImage, ABoxMayReachTheBorder) {
    const GLuint texture = boundTexture(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, 4, 4, 1, GL_RED, GL_UNSIGNED_BYTE, counting(16).data());
    EXPECT_EQ(readBox(texture, {1, 1, 2, 2}), (Bytes{10, 11, 14, 15}));
}

TEST_F(SubImage, BlocksComeWhole) {
    const GLuint texture = boundTexture(GL_TEXTURE_2D);
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RED_RGTC1, 8, 6, 0, 32, counting(32).data());
    Bytes block(8);
    glGetCompressedTextureSubImage(texture, 0, 4, 4, 0, 4, 2, 1, 8, block.data());
    EXPECT_EQ(block, (Bytes{24, 25, 26, 27, 28, 29, 30, 31}));
    glGetCompressedTextureSubImage(texture, 0, 2, 0, 0, 4, 4, 1, 8, block.data());
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    glGetCompressedTextureSubImage(texture, 0, 0, 0, 0, 8, 4, 1, 8, block.data());
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

}  // namespace
}  // namespace tessera::test
