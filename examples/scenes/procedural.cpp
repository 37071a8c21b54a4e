// A procedural texture: marble, computed for each fragment from its place in the solid.
#include "examples/support/scene.h"

namespace gallery::procedural_scene {
namespace {

constexpr const char* kVertexShader = R"(#version 120
varying vec3 place, normal;
void main() {
    place = gl_Vertex.xyz;
    normal = gl_NormalMatrix * gl_Normal;
    gl_Position = ftransform();
})";

constexpr const char* kFragmentShader = R"(#version 120
varying vec3 place, normal;

// Whole numbers below 2^24 are exact in a float, so every driver scrambles them alike.
vec4 wrap(vec4 x) { return floor(mod(x + 0.5, 251.0)); }
vec4 scramble(vec4 x) { return wrap(wrap(x * x + 17.0) * (x + 3.0)); }

float noise(vec3 p) {
    vec3 cell = floor(p), weight = smoothstep(0.0, 1.0, p - cell);
    vec4 column = scramble(scramble(cell.x + vec4(0, 1, 0, 1)) + cell.y + vec4(0, 0, 1, 1)) + cell.z;
    vec4 corners = mix(scramble(column), scramble(column + 1.0), weight.z) / 250.0;
    vec2 edges = mix(corners.xz, corners.yw, weight.x);
    return mix(edges.x, edges.y, weight.y);
}

float turbulence(vec3 p) {
    float sum = 0.0;
    for (float scale = 1.0; scale < 20.0; scale *= 2.0) sum += abs(noise(p * scale) - 0.5) / scale;
    return sum;
}

void main() {
    const vec3 toLight = normalize(vec3(-0.5, 0.7, 0.7));
    float vein = abs(sin(2.5 * (place.x + place.y) + 7.0 * turbulence(1.8 * place)));
    vec3 marble = mix(vec3(0.05, 0.3, 0.25), vec3(0.93, 0.96, 0.9), sqrt(vein));
    vec3 n = normalize(normal);
    float highlight = pow(max(reflect(-toLight, n).z, 0.0), 40.0);
    gl_FragColor = vec4(marble * (0.35 + 0.65 * max(dot(n, toLight), 0.0)) + 0.4 * highlight, 1);
})";

class Procedural : public Scene {
public:
    Procedural() { camera = {.distance = 4.6f, .yaw = 0.3f, .pitch = 0.4f}; }

    void draw(const Frame& frame) override {
        frame.loadMatrices();
        glRotatef(-15 * frame.time, 0, 1, 0);
        program_.use();
        block_.drawConventional();
    }

private:
    Program program_{kVertexShader, kFragmentShader};
    Mesh block_{roundedBox(6, 96)};
};

const bool kExhibited = exhibit<Procedural>({"procedural", Api::Gl21, "Marble computed in the fragment shader"});

}  // namespace
}  // namespace gallery::procedural_scene
