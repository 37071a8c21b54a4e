// ARB_multi_bind: runs of bindings in one call, of which a bad one is skipped.
#include <array>

#include "api/harness.h"

namespace tessera::test {
namespace {

using MultiBind = CoreTest;
using ListedMultiBind = CompatibilityTest;
using Three = std::array<GLint, 3>;

constexpr GLuint kNoObject = 999;

Three indexed(GLenum name, GLuint first) {
    Three values = {};
    for (GLuint i = 0; i < values.size(); ++i) glGetIntegeri_v(name, first + i, &values[i]);
    return values;
}

GLuint newBuffer() {
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferData(buffer, 256, nullptr, GL_STATIC_DRAW);
    return buffer;
}

GLuint newTexture(GLenum target, GLenum format) {
    GLuint texture = 0;
    glCreateTextures(target, 1, &texture);
    glTextureStorage2D(texture, 1, format, 4, 4);
    return texture;
}

TEST_F(MultiBind, BuffersLeaveTheGeneralBindingAndSkipBadEntries) {
    const GLuint buffer = newBuffer(), buffers[] = {buffer, buffer, buffer};
    const GLintptr offsets[] = {16, 3, 64};
    const GLsizeiptr sizes[] = {32, 32, 48};
    glBindBuffersRange(GL_UNIFORM_BUFFER, 2, 3, buffers, offsets, sizes);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    EXPECT_EQ(indexed(GL_UNIFORM_BUFFER_START, 2), (Three{16, 0, 64}));
    EXPECT_EQ(indexed(GL_UNIFORM_BUFFER_SIZE, 2), (Three{32, 0, 48}));
    EXPECT_EQ(getInteger(GL_UNIFORM_BUFFER_BINDING), 0);

    glBindBuffersBase(GL_UNIFORM_BUFFER, 2, 3, nullptr);
    EXPECT_EQ(indexed(GL_UNIFORM_BUFFER_BINDING, 2), Three{});
    glBindBuffersBase(GL_UNIFORM_BUFFER, ~0u, 3, buffers);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(MultiBind, TexturesGoToTheirOwnTargets) {
    const GLuint textures[] = {newTexture(GL_TEXTURE_2D, GL_R8), kNoObject, newTexture(GL_TEXTURE_CUBE_MAP, GL_R8)};
    glBindTextures(1, 3, textures);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    EXPECT_EQ(indexed(GL_TEXTURE_BINDING_2D, 1), (Three{GLint(textures[0]), 0, 0}));
    EXPECT_EQ(indexed(GL_TEXTURE_BINDING_CUBE_MAP, 1), (Three{0, 0, GLint(textures[2])}));
    EXPECT_EQ(getInteger(GL_ACTIVE_TEXTURE), GL_TEXTURE0);
    glBindTextures(1, 3, nullptr);
    EXPECT_EQ(indexed(GL_TEXTURE_BINDING_CUBE_MAP, 1), Three{});
}

TEST_F(MultiBind, ImagesTakeTheirTexturesFormats) {
    const GLuint textures[] = {newTexture(GL_TEXTURE_2D, GL_RG16F), newTexture(GL_TEXTURE_2D, GL_RGB8),
                               newTexture(GL_TEXTURE_CUBE_MAP, GL_R32UI)};
    glBindImageTextures(0, 3, textures);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    EXPECT_EQ(indexed(GL_IMAGE_BINDING_FORMAT, 0), (Three{GL_RG16F, GL_R8, GL_R32UI}));
    EXPECT_EQ(indexed(GL_IMAGE_BINDING_ACCESS, 0), (Three{GL_READ_WRITE, GL_READ_ONLY, GL_READ_WRITE}));
}

TEST_F(MultiBind, VertexBuffersKeepToTheLimitOnStrides) {
    GLuint array = 0;
    glCreateVertexArrays(1, &array);
    glBindVertexArray(array);
    const GLuint buffer = newBuffer(), buffers[] = {buffer, buffer, buffer};
    const GLintptr offsets[] = {4, 8, 12};
    const GLsizei strides[] = {20, getInteger(GL_MAX_VERTEX_ATTRIB_STRIDE) + 1, 24};
    glBindVertexBuffers(0, 3, buffers, offsets, strides);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    EXPECT_EQ(indexed(GL_VERTEX_BINDING_STRIDE, 0), (Three{20, 16, 24}));
}

TEST_F(ListedMultiBind, RunsAtOnce) {
    GLuint sampler = 0;
    glCreateSamplers(1, &sampler);
    glNewList(1, GL_COMPILE);
    glBindSamplers(1, 1, &sampler);
    glEndList();
    EXPECT_EQ(indexed(GL_SAMPLER_BINDING, 0), (Three{0, GLint(sampler), 0}));
}

}  // namespace
}  // namespace tessera::test
