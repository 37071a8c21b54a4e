// Makes and binds framebuffer objects.
#include "tools/kit/target.h"

#include <stdexcept>

#include "tools/kit/image.h"

namespace kit {

Target::Target(const std::vector<GLint>& formats) : formats_(formats), textures_(formats.size()) {
    glGenFramebuffers(1, &framebuffer_);
    for (GLuint& texture : textures_) texture = createTexture(GL_TEXTURE_2D, GL_CLAMP_TO_EDGE, false);
}

void Target::bind(ivec2 size) {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    glViewport(0, 0, size.x, size.y);
    if (size == size_) return;
    size_ = size;
    allocate();
}

void Target::allocate() {
    std::vector<GLenum> drawBuffers;
    for (size_t i = 0; i < textures_.size(); ++i) {
        const bool isDepth = formats_[i] == GL_DEPTH_COMPONENT24;
        const GLenum attachment = isDepth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0 + drawBuffers.size();
        glBindTexture(GL_TEXTURE_2D, textures_[i]);
        glTexImage2D(GL_TEXTURE_2D, 0, formats_[i], size_.x, size_.y, 0, isDepth ? GL_DEPTH_COMPONENT : GL_RGBA,
                     GL_FLOAT, nullptr);
        glFramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, textures_[i], 0);
        if (!isDepth) drawBuffers.push_back(attachment);
    }
    glBindTexture(GL_TEXTURE_2D, 0);
    if (drawBuffers.empty()) drawBuffers.push_back(GL_NONE);
    glDrawBuffers(static_cast<GLsizei>(drawBuffers.size()), drawBuffers.data());
    glReadBuffer(drawBuffers.front());
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        throw std::runtime_error("the driver cannot draw to these formats");
}

void bindDefaultFramebuffer(ivec2 size) {
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glViewport(0, 0, size.x, size.y);
}

}  // namespace kit
