#include "tools/workbench/canvas.h"

#include <stdexcept>

namespace tessera::workbench {

void Canvas::fit(ivec2 pictureSize, bool erases) {
    const ivec2 wanted =
        kind.size.x > 0 ? kind.size : glm::clamp(ivec2(glm::dvec2(pictureSize) * kind.scale), 1, 16384);
    if (wanted == size() && !erases) return;
    const auto make = [&](GLenum format) { return Texture(kind.target, {wanted, 1}, format, isMipmapped); };
    const auto makeSamples = [&](GLenum format) {
        TextureObject texture(glCreateTextures, GL_TEXTURE_2D_MULTISAMPLE);
        glTextureStorage2DMultisample(texture, kind.samples, format, wanted.x, wanted.y, GL_TRUE);
        return texture;
    };
    front_ = make(kind.format != GL_NONE ? kind.format : GL_DEPTH_COMPONENT24);
    if (kind.isDouble) back_ = make(kind.format);
    drawing_ = FramebufferObject(glCreateFramebuffers);
    reading_ = FramebufferObject(glCreateFramebuffers);
    for (const GLuint framebuffer : {GLuint{drawing_}, GLuint{reading_}})
        glObjectLabel(GL_FRAMEBUFFER, framebuffer, -1, name.substr(0, 255).c_str());
    if (kind.samples > 1) {
        glNamedFramebufferTexture(drawing_, GL_COLOR_ATTACHMENT0, colorSamples_ = makeSamples(kind.format), 0);
        glNamedFramebufferTexture(drawing_, GL_DEPTH_ATTACHMENT, depthSamples_ = makeSamples(GL_DEPTH_COMPONENT24), 0);
    } else if (kind.hasDepth) {
        attach(drawing_, GL_DEPTH_ATTACHMENT, depth_ = make(GL_DEPTH_COMPONENT24), 0);
    }
    if (glGetError() == GL_OUT_OF_MEMORY) throw std::runtime_error("there is no memory for " + name + " at this size");
}

void Canvas::attach(GLuint framebuffer, GLenum attachment, const Texture& texture, int face) const {
    if (kind.format == GL_NONE) attachment = GL_DEPTH_ATTACHMENT;
    if (kind.target == GL_TEXTURE_CUBE_MAP)
        return glNamedFramebufferTextureLayer(framebuffer, attachment, texture.object, 0, face);
    glNamedFramebufferTexture(framebuffer, attachment, texture.object, 0);
}

void Canvas::begin(int face) const {
    if (kind.samples == 1) attach(drawing_, GL_COLOR_ATTACHMENT0, kind.isDouble ? back_ : front_, face);
    glBindFramebuffer(GL_FRAMEBUFFER, drawing_);
    glViewport(0, 0, size().x, size().y);
}

void Canvas::end() {
    revert();
    if (kind.samples > 1) {
        attach(reading_, GL_COLOR_ATTACHMENT0, front_, 0);
        glBlitNamedFramebuffer(drawing_, reading_, 0, 0, size().x, size().y, 0, 0, size().x, size().y,
                               GL_COLOR_BUFFER_BIT, GL_NEAREST);
    }
    if (isMipmapped) glGenerateTextureMipmap(front_.object);
}

void Canvas::revert() {
    if (kind.isDouble) std::swap(front_, back_);
}

// Of a cube map, the face that looks along +z.
void Canvas::bindForReading() const {
    attach(reading_, GL_COLOR_ATTACHMENT0, front_, 4);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, reading_);
}

}  // namespace tessera::workbench
