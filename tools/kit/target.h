// Framebuffer objects that draw into textures.
#pragma once

#include <vector>

#include "tools/kit/gl.h"

namespace kit {

class Target {
public:
    // One texture for each format. That of GL_DEPTH_COMPONENT24 is the depth buffer; the others are draw buffers.
    explicit Target(const std::vector<GLint>& formats);

    // Selects it for drawing, and sets the viewport. Its textures get new, undefined images if the size has changed.
    void bind(ivec2 size);
    GLuint texture(size_t index = 0) const { return textures_[index]; }

private:
    void allocate();

    GLuint framebuffer_ = 0;
    std::vector<GLint> formats_;
    std::vector<GLuint> textures_;
    ivec2 size_ = {0, 0};
};

void bindDefaultFramebuffer(ivec2 size);

}  // namespace kit
