// Shapes made of triangles.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "tools/kit/gl.h"

namespace kit {

struct Vertex {
    vec3 position;
    vec2 uv;
    vec3 normal, tangent;  // the tangent points along u
    vec4 color = vec4(1);
};

struct Shape {
    std::vector<Vertex> vertices;
    std::vector<uint32_t> indices;
};

// Each vertex gets the mean normal and tangent of the triangles around it, weighted by their area.
Shape withNormalsFromTriangles(Shape shape);
// A grid of cells over u and v from 0 to 1. Its front is the side from which u turns anticlockwise to v.
Shape surface(ivec2 cells, const std::function<vec3(vec2 uv)>& position);

// These reach from -1 to 1.
Shape square();               // in the plane z = 0
Shape ground(int cells = 1);  // in the plane y = 0
Shape cube();                 // its faces look along +x, -x, +y, -y, +z and -z, with six indices each
Shape sphere(int segments = 48);
Shape roundedBox(float sharpness, int segments = 48);  // a sphere at sharpness 2, and ever more of a cube above
Shape torus(float thickness);
Shape knot();

}  // namespace kit
