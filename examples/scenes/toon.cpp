// Toon shading from GLSL's built-in state.
#include "examples/support/scene.h"

namespace gallery::toon_scene {
namespace {

constexpr const char* kVertexShader = R"(#version 110
varying vec3 normal, toLight;
void main() {
    vec4 light = gl_LightSource[0].position;
    toLight = light.xyz - light.w * vec3(gl_ModelViewMatrix * gl_Vertex);
    normal = gl_NormalMatrix * gl_Normal;
    gl_Position = ftransform();
})";

constexpr const char* kFragmentShader = R"(#version 110
varying vec3 normal, toLight;
void main() {
    float intensity = max(dot(normalize(normal), normalize(toLight)), 0.0);
    float grey = intensity > 0.95 ? 1.0 : intensity > 0.65 ? 0.65 : intensity > 0.45 ? 0.45 : 0.30;
    gl_FragColor = vec4(vec3(grey), 1.0);
})";

class Toon : public Scene {
public:
    Toon() { camera = {.target = {0, 0.1f, 0}, .distance = 3.2f, .yaw = 0, .pitch = 0.1f}; }

    void draw(const Frame& frame) override {
        frame.loadMatrices();
        const vec4 light = {-3, 4, 6, 1};
        glLightfv(GL_LIGHT0, GL_POSITION, &light.x);
        glRotatef(20 * frame.time, 0, 1, 0);
        program_.use();
        knot_.drawConventional();
    }

private:
    Program program_{kVertexShader, kFragmentShader};
    Mesh knot_{knot()};
};

const bool kExhibited = exhibit<Toon>({"toon", Api::Gl21, "Four greys from gl_LightSource[0] and gl_NormalMatrix"});

}  // namespace
}  // namespace gallery::toon_scene
