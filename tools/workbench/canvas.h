// Something that passes draw to, and that later passes or the user can look at.
#pragma once

#include "tools/workbench/texture.h"

namespace tessera::workbench {

struct CanvasKind {
    GLenum format = GL_RGBA32F;  // GL_NONE for depth alone
    GLenum target = GL_TEXTURE_2D;
    bool hasDepth = false;
    bool isDouble = false;  // so that a pass can read what it drew a frame ago
    int samples = 1;
    ivec2 size = {0, 0};  // or else the picture's, times the scale
    double scale = 1;
};

class Canvas {
public:
    Canvas(std::string canvasName, const CanvasKind& canvasKind) : name(std::move(canvasName)), kind(canvasKind) {}

    // It is black afterwards if its size has changed, or if it is told to be.
    void fit(ivec2 pictureSize, bool erases = false);
    ivec2 size() const { return front_.size; }

    // Draws go between these two, and show only after the second.
    void begin(int face = 0) const;
    void end();
    // Takes back the last end() of a double one.
    void revert();

    const Texture& color() const { return front_; }
    const Texture& depth() const { return depth_; }
    void bindForReading() const;

    std::string name;
    CanvasKind kind;
    bool isMipmapped = false;
    bool holdsColors = true;  // and not integers

private:
    void attach(GLuint framebuffer, GLenum attachment, const Texture& texture, int face) const;

    Texture front_, back_, depth_;
    TextureObject colorSamples_, depthSamples_;
    FramebufferObject drawing_, reading_;
};

}  // namespace tessera::workbench
