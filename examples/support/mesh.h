// Shapes, and triangle meshes in buffer objects.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "examples/support/gl.h"

namespace gallery {

struct Vertex {
    vec3 position;
    vec2 uv;
    vec3 normal, tangent;  // the tangent points along u
};

struct Shape {
    std::vector<Vertex> vertices;
    std::vector<uint16_t> indices;
};

// Each vertex gets the mean normal and tangent of the triangles around it, weighted by their area.
Shape withNormalsFromTriangles(Shape shape);
// A grid of cells over u and v from 0 to 1. Its front is the side from which u turns anticlockwise to v.
Shape surface(ivec2 cells, const std::function<vec3(vec2 uv)>& position);

// These reach from -1 to 1.
Shape square();                 // in the plane z = 0
Shape ground(int cells = 1);    // in the plane y = 0
Shape cube();                   // its faces look along +x, -x, +y, -y, +z and -z, with six indices each
Shape sphere(int segments = 48);
Shape roundedBox(float sharpness, int segments = 48);  // a sphere at sharpness 2, and ever more of a cube above
Shape torus(float thickness);
Shape knot();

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
