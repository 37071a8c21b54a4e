// Displacement: the vertex shader lifts a flat grid by the heights in a texture.
#include "examples/support/scene.h"

namespace gallery::displacement_scene {
namespace {

constexpr const char* kVertexShader = R"(#version 120
uniform sampler2D heights;
uniform float drift;
varying vec3 normal;
varying float altitude;
const float seaLevel = 0.12;

float heightAt(vec2 place) {
    float island = smoothstep(1.0, 0.15, length(place));
    return max(0.85 * island * texture2DLod(heights, 0.5 * place + drift, 0.0).r, seaLevel);
}

void main() {
    const vec2 dx = vec2(0.012, 0), dz = dx.yx;
    vec2 place = gl_Vertex.xz;
    altitude = heightAt(place) - seaLevel;
    normal = vec3(heightAt(place - dx) - heightAt(place + dx), 2.0 * dx.x, heightAt(place - dz) - heightAt(place + dz));
    gl_Position = gl_ModelViewProjectionMatrix * vec4(place.x, altitude, place.y, 1);
})";

constexpr const char* kFragmentShader = R"(#version 120
varying vec3 normal;
varying float altitude;
void main() {
    vec3 color = mix(vec3(0.12, 0.38, 0.6), vec3(0.88, 0.8, 0.55), smoothstep(0.0, 0.008, altitude));
    color = mix(color, vec3(0.27, 0.52, 0.2), smoothstep(0.02, 0.05, altitude));
    color = mix(color, vec3(0.52, 0.45, 0.4), smoothstep(0.13, 0.22, altitude));
    color = mix(color, vec3(1), smoothstep(0.29, 0.33, altitude));
    float sun = max(dot(normalize(normal), normalize(vec3(-0.6, 0.7, 0.5))), 0.0);
    gl_FragColor = vec4(color * (vec3(0.3, 0.33, 0.42) + 0.8 * sun), 1);
})";

class Displacement : public Scene {
public:
    Displacement() { camera = {.target = {0, 0.05f, 0}, .distance = 2.3f, .pitch = 0.5f}; }

    void draw(const Frame& frame) override {
        frame.loadMatrices();
        program_.use();
        program_.setTexture("heights", 0, heights_);
        program_.set("drift", 0.02f * frame.time);
        grid_.drawConventional();
    }

private:
    Program program_{kVertexShader, kFragmentShader};
    Mesh grid_{ground(160)};
    GLuint heights_ = mipmappedTexture(paint({256, 256}, [](vec2 uv) { return vec3(noise(uv, 7, 5)); }));
};

const bool kExhibited =
    exhibit<Displacement>({"displacement", Api::Gl21, "An island raised from a texture in the vertex shader"});

}  // namespace
}  // namespace gallery::displacement_scene
