// ARB_indirect_parameters: the number of draws comes from a buffer.
#include "api/storage.h"

namespace tessera::test {
namespace {

// Draw i leaves its number of vertices in word i.
class DrawCount : public CoreTest {
protected:
    DrawCount() {
        useProgram(R"(#version 430
            #extension GL_ARB_shader_draw_parameters : require
            layout(binding = 0, std430) buffer Seen { uint seen[]; };
            void main() { atomicMax(seen[gl_DrawIDARB], uint(gl_VertexID) + 1u); gl_Position = vec4(0, 0, 0, 1); })",
                   "#version 430\nvoid main() {}");
        GLuint array = 0;
        glGenVertexArrays(1, &array);
        glBindVertexArray(array);
        fill(GL_DRAW_INDIRECT_BUFFER, {1, 1, 0, 0, 2, 1, 0, 0, 3, 1, 0, 0});
        fill(GL_PARAMETER_BUFFER, {0, 2, 100});
    }

    static void fill(GLenum target, const std::vector<GLuint>& words) {
        GLuint buffer = 0;
        glGenBuffers(1, &buffer);
        glBindBuffer(target, buffer);
        glBufferData(target, static_cast<GLsizeiptr>(4 * words.size()), words.data(), GL_STATIC_DRAW);
    }

    static std::vector<GLuint> draw(GLintptr countOffset, GLsizei most) {
        const Storage<> seen(0, {0, 0, 0});
        glMultiDrawArraysIndirectCount(GL_POINTS, nullptr, countOffset, most, 0);
        return seen.read();
    }
};

TEST_F(DrawCount, IsTheSmallerOfTheBuffersAndTheCalls) {
    EXPECT_EQ(draw(0, 3), (std::vector<GLuint>{0, 0, 0}));
    EXPECT_EQ(draw(4, 3), (std::vector<GLuint>{1, 2, 0}));
    EXPECT_EQ(draw(8, 3), (std::vector<GLuint>{1, 2, 3}));
    EXPECT_EQ(draw(8, 1), (std::vector<GLuint>{1, 0, 0}));
}

TEST_F(DrawCount, BothBuffersMustHoldWhatIsNamed) {
    draw(2, 3);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    for (const auto& [countOffset, most] : {std::pair{12, 3}, {-4, 3}, {0, 4}}) {
        draw(countOffset, most);
        EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    }
}

}  // namespace
}  // namespace tessera::test
