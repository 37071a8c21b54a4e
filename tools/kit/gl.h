// The GL API, as libglvnd exports it for every driver, and GLSL's types for C++.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

#include <glm/ext/matrix_transform.hpp>
#include <glm/glm.hpp>

namespace kit {

using glm::ivec2, glm::mat3, glm::mat4, glm::vec2, glm::vec3, glm::vec4;

constexpr float kPi = 3.14159265f;
constexpr vec3 kAxisX = {1, 0, 0}, kAxisY = {0, 1, 0}, kAxisZ = {0, 0, 1};

inline mat4 translation(vec3 offset) { return glm::translate(mat4(1), offset); }
inline mat4 rotation(float radians, vec3 axis) { return glm::rotate(mat4(1), radians, axis); }
inline mat4 scaling(vec3 factors) { return glm::scale(mat4(1), factors); }
inline mat3 normalMatrix(const mat4& transform) { return glm::transpose(glm::inverse(mat3(transform))); }

}  // namespace kit
