// A shape in buffer objects. Its indices have 16 bits, the most that OpenGL ES 2.0 promises.
#pragma once

#include "tools/kit/shapes.h"

namespace gallery {

using namespace kit;

class Mesh {
public:
    explicit Mesh(const Shape& shape);

    // Sets the generic attributes of program.h.
    void bind() const;
    // Draws the mesh that was last bound.
    void drawBound() const { glDrawElements(GL_TRIANGLES, indexCount, GL_UNSIGNED_SHORT, nullptr); }
    void draw() const;
    // Through gl_Vertex, gl_Normal and gl_MultiTexCoord0.
    void drawConventional() const;

    const GLsizei indexCount;

private:
    void bindBuffers() const;

    GLuint vertices_ = 0, indices_ = 0;
};

}  // namespace gallery
