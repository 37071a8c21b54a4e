// A camera that looks at a target from a distance.
#pragma once

#include <glm/ext/matrix_clip_space.hpp>

#include "tools/kit/gl.h"

namespace kit {

// Angles are in radians.
struct Camera {
    static constexpr float kFieldOfView = 40 * kPi / 180;  // from bottom to top

    vec3 target = {0, 0, 0};
    float distance = 5, yaw = 0.5f, pitch = 0.35f;

    vec3 eye() const {
        return target + vec3(rotation(yaw, kAxisY) * rotation(-pitch, kAxisX) * vec4(0, 0, distance, 1));
    }
    mat4 view() const { return glm::lookAt(eye(), target, kAxisY); }
    static mat4 projection(ivec2 size, float near, float far) {
        return glm::perspective(kFieldOfView, static_cast<float>(size.x) / static_cast<float>(size.y), near, far);
    }

    void orbit(float right, float up) {
        yaw += right;
        pitch = glm::clamp(pitch + up, -1.5f, 1.5f);
    }
};

// For fixed function and GLSL's built-in matrices. Leaves the modelview matrix selected.
inline void loadFixedMatrices(const mat4& modelView, const mat4& projection) {
    glMatrixMode(GL_PROJECTION);
    glLoadMatrixf(&projection[0][0]);
    glMatrixMode(GL_MODELVIEW);
    glLoadMatrixf(&modelView[0][0]);
}

}  // namespace kit
