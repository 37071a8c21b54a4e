// What the tests of the CUDA device and of its server both have their programs do.
#pragma once

#include "api/process.h"

namespace tessera::test {

inline std::string renderer() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }
inline bool isEmulated() { return renderer().find("emulated") != std::string::npos; }

// As textures, ever smaller, until it is refused one of a few megabytes.
inline std::vector<GLuint> takeAllMemory() {
    std::vector<GLuint> textures;
    for (GLsizei side = 16384; side >= 512;) {
        glGenTextures(1, &textures.emplace_back());
        glBindTexture(GL_TEXTURE_2D, textures.back());
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, side, side, 0, GL_RGBA, GL_FLOAT, nullptr);
        const GLenum error = glGetError();
        if (error == GL_NO_ERROR) continue;
        EXPECT_EQ(error, GLenum{GL_OUT_OF_MEMORY});
        side /= 2;
    }
    return textures;
}

}  // namespace tessera::test
