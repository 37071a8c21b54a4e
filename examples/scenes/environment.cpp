// Environment mapping: a cube map is the backdrop, and what a golden ring reflects.
#include "examples/support/scene.h"

namespace gallery::environment_scene {
namespace {

constexpr const char* kVertexShader = R"(#version 120
attribute vec3 position, normal;
uniform mat4 viewProjection, model;
varying vec3 worldPosition, worldNormal;
void main() {
    worldPosition = (model * vec4(position, 1)).xyz;
    worldNormal = mat3(model) * normal;
    gl_Position = viewProjection * vec4(worldPosition, 1);
})";

constexpr const char* kFragmentShader = R"(#version 120
uniform samplerCube environment;
uniform vec3 eye, metal;
uniform bool reflects;
varying vec3 worldPosition, worldNormal;
void main() {
    vec3 ray = normalize(worldPosition - eye), n = normalize(worldNormal);
    float grazing = pow(max(1.0 + dot(ray, n), 0.0), 4.0);
    vec3 seen = textureCube(environment, reflects ? reflect(ray, n) : ray).rgb;
    gl_FragColor = vec4(reflects ? seen * mix(metal, vec3(1), grazing) : seen, 1);
})";

GLuint makeCubeMap() {
    // For each face, the directions of s, of t and of its centre.
    const mat3 faces[] = {{-kAxisZ, -kAxisY, kAxisX}, {kAxisZ, -kAxisY, -kAxisX}, {kAxisX, kAxisZ, kAxisY},
                          {kAxisX, -kAxisZ, -kAxisY}, {kAxisX, -kAxisY, kAxisZ},  {-kAxisX, -kAxisY, -kAxisZ}};
    const GLuint texture = createTexture(GL_TEXTURE_CUBE_MAP, GL_CLAMP_TO_EDGE, true);
    for (GLenum target = GL_TEXTURE_CUBE_MAP_POSITIVE_X; const mat3& face : faces)
        uploadImage(target++,
                    paint({256, 256}, [&](vec2 uv) { return surroundings(face * vec3(2.0f * uv - 1.0f, 1)); }));
    glGenerateMipmap(GL_TEXTURE_CUBE_MAP);
    return texture;
}

class Environment : public Scene {
public:
    Environment() { camera = {.distance = 3.3f, .yaw = 0.1f, .pitch = 0.03f}; }

    void draw(const Frame& frame) override {
        glBindTexture(GL_TEXTURE_CUBE_MAP, environment_);
        program_.use();
        program_.set("viewProjection", frame.projection * frame.view);
        program_.set("eye", frame.eye);

        program_.set("reflects", true);
        program_.set("metal", vec3(1, 0.76f, 0.34f));
        program_.set("model", rotation(0.6f * frame.time, {0.5f, 1, 0}));
        ring_.draw();
        program_.set("metal", vec3(0.85f));
        program_.set("model", scaling(vec3(0.5f)));
        ball_.draw();

        program_.set("reflects", false);
        program_.set("model", translation(frame.eye) * scaling(vec3(50)));
        ball_.draw();
    }

private:
    Program program_{kVertexShader, kFragmentShader};
    Mesh ring_{torus(0.2f)}, ball_{sphere()};
    GLuint environment_ = makeCubeMap();
};

const bool kExhibited = exhibit<Environment>({"environment", Api::Gl21, "Reflections from a cube map"});

}  // namespace
}  // namespace gallery::environment_scene
