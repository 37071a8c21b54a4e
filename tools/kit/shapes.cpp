// Builds shapes.
#include "tools/kit/shapes.h"

#include <cmath>

namespace kit {
namespace {

vec3 onSphere(vec2 uv) {
    const float longitude = 2 * kPi * uv.x, latitude = kPi * (uv.y - 0.5f);
    return {std::sin(longitude) * std::cos(latitude), std::sin(latitude), std::cos(longitude) * std::cos(latitude)};
}

// A tube around a closed curve that is never parallel to z.
Shape tube(int segments, float radius, vec3 (*curve)(float angle)) {
    return surface({segments, 24}, [=](vec2 uv) {
        const vec2 angle = 2 * kPi * uv;
        const vec3 along = glm::normalize(curve(angle.x + 0.01f) - curve(angle.x - 0.01f));
        const vec3 side = glm::normalize(glm::cross(along, kAxisZ)), up = glm::cross(side, along);
        return (1 - radius) * curve(angle.x) + radius * (std::cos(angle.y) * side + std::sin(angle.y) * up);
    });
}

void addQuad(Shape& shape, int first, int rowLength) {
    for (const int corner : {0, 1, rowLength + 1, 0, rowLength + 1, rowLength})
        shape.indices.push_back(static_cast<uint32_t>(first + corner));
}

}  // namespace

Shape withNormalsFromTriangles(Shape shape) {
    for (Vertex& vertex : shape.vertices) vertex.normal = vertex.tangent = vec3(0);
    for (size_t i = 0; i < shape.indices.size(); i += 3) {
        Vertex &a = shape.vertices[shape.indices[i]], &b = shape.vertices[shape.indices[i + 1]],
               &c = shape.vertices[shape.indices[i + 2]];
        const vec3 toB = b.position - a.position, toC = c.position - a.position;
        for (Vertex* corner : {&a, &b, &c}) {
            corner->normal += glm::cross(toB, toC);
            corner->tangent += toB * (c.uv.y - a.uv.y) - toC * (b.uv.y - a.uv.y);
        }
    }
    for (Vertex& vertex : shape.vertices) {
        vertex.normal = glm::normalize(vertex.normal);
        vertex.tangent = glm::normalize(vertex.tangent);
    }
    return shape;
}

Shape surface(ivec2 cells, const std::function<vec3(vec2)>& position) {
    constexpr float kStep = 0.002f;
    Shape shape;
    for (int row = 0; row <= cells.y; ++row) {
        for (int column = 0; column <= cells.x; ++column) {
            const vec2 uv = vec2(column, row) / vec2(cells);
            const vec2 offPole = {uv.x, glm::clamp(uv.y, kStep, 1 - kStep)};
            const auto slope = [&](vec2 step) {
                return glm::normalize(position(offPole + step) - position(offPole - step));
            };
            const vec3 tangent = slope({kStep, 0}), normal = glm::normalize(glm::cross(tangent, slope({0, kStep})));
            if (row < cells.y && column < cells.x) addQuad(shape, static_cast<int>(shape.vertices.size()), cells.x + 1);
            shape.vertices.push_back({position(uv), uv, normal, tangent});
        }
    }
    return shape;
}

Shape square() {
    return surface({1, 1}, [](vec2 uv) { return vec3(2.0f * uv - 1.0f, 0); });
}

Shape ground(int cells) {
    return surface({cells, cells}, [](vec2 uv) { return vec3(2 * uv.x - 1, 0, 1 - 2 * uv.y); });
}

Shape cube() {
    Shape shape;
    for (const vec3 facing : {kAxisX, -kAxisX, kAxisY, -kAxisY, kAxisZ, -kAxisZ}) {
        const vec3 up = facing.y == 0 ? kAxisY : kAxisZ, right = glm::cross(up, facing);
        addQuad(shape, static_cast<int>(shape.vertices.size()), 2);
        for (const vec2 uv : {vec2(0, 0), vec2(1, 0), vec2(0, 1), vec2(1, 1)})
            shape.vertices.push_back({facing + (2 * uv.x - 1) * right + (2 * uv.y - 1) * up, uv});
    }
    return withNormalsFromTriangles(shape);
}

Shape sphere(int segments) { return surface({segments, segments / 2}, onSphere); }

Shape roundedBox(float sharpness, int segments) {
    return surface({segments, segments / 2}, [=](vec2 uv) {
        const vec3 direction = onSphere(uv), powers = glm::pow(glm::abs(direction), vec3(sharpness));
        return direction / std::pow(powers.x + powers.y + powers.z, 1 / sharpness);
    });
}

Shape torus(float thickness) {
    return tube(64, thickness, [](float angle) { return vec3(std::cos(angle), std::sin(angle), 0); });
}

Shape knot() {
    return tube(192, 0.2f, [](float angle) {
        const float radius = 2 + std::cos(3 * angle);
        return vec3(radius * std::sin(2 * angle), radius * std::cos(2 * angle), std::sin(3 * angle)) / 3.0f;
    });
}

}  // namespace kit
