// Bump mapping: the slope of a height texture tilts the normal of a smooth ring.
#include <cmath>

#include "examples/support/scene.h"

namespace gallery::bump_scene {
namespace {

constexpr const char* kVertexShader = R"(#version 120
attribute vec3 position, normal, tangent;
attribute vec2 uv;
varying vec3 viewPosition, viewNormal, viewTangent;
varying vec2 texCoord;
void main() {
    viewPosition = (gl_ModelViewMatrix * vec4(position, 1)).xyz;
    viewNormal = gl_NormalMatrix * normal;
    viewTangent = gl_NormalMatrix * tangent;
    texCoord = uv * vec2(20, 9);
    gl_Position = gl_ProjectionMatrix * vec4(viewPosition, 1);
})";

constexpr const char* kFragmentShader = R"(#version 120
uniform sampler2D heights;
uniform float bumpiness;
varying vec3 viewPosition, viewNormal, viewTangent;
varying vec2 texCoord;

float rise(vec2 offset) { return texture2D(heights, texCoord + offset).r - texture2D(heights, texCoord - offset).r; }

void main() {
    const vec3 toLight = normalize(vec3(-0.5, 0.7, 0.7)), copper = vec3(0.9, 0.45, 0.25);
    vec3 n = normalize(viewNormal), t = normalize(viewTangent);
    n = normalize(n - bumpiness * (rise(vec2(0.03, 0)) * t + rise(vec2(0, 0.03)) * cross(n, t)));
    float highlight = pow(max(dot(n, normalize(toLight - normalize(viewPosition))), 0.0), 50.0);
    gl_FragColor = vec4(copper * (0.2 + 0.75 * max(dot(n, toLight), 0.0)) + 0.7 * highlight, 1);
})";

// Round dents, in staggered rows.
vec3 dents(vec2 uv) {
    const float distance = std::min(glm::length(uv - 0.5f), glm::length(glm::fract(uv + 0.5f) - 0.5f));
    return vec3(glm::smoothstep(0.0f, 0.36f, distance));
}

class Bump : public Scene {
public:
    Bump() { camera = {.distance = 3.2f, .yaw = 0, .pitch = 0}; }

    void draw(const Frame& frame) override {
        frame.loadMatrices();
        glRotatef(-35 * frame.time, 1, 0.5f, 0);
        program_.use();
        program_.setTexture("heights", 0, heights_);
        program_.set("bumpiness", bumpy_ ? 2.2f : 0.0f);
        ring_.draw();
    }

    void onKey(char key) override { bumpy_ ^= key == 'b'; }

private:
    Program program_{kVertexShader, kFragmentShader};
    Mesh ring_{torus(0.32f)};
    GLuint heights_ = mipmappedTexture(paint({64, 64}, dents));
    bool bumpy_ = true;
};

const bool kExhibited = exhibit<Bump>({"bump", Api::Gl21, "Bump mapping from a height texture", "b: bumps on or off"});

}  // namespace
}  // namespace gallery::bump_scene
