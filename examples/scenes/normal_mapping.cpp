// Normal mapping: a texture holds the normals of brickwork, in the tangent space of a plain cube.
#include <cmath>

#include "examples/support/scene.h"

namespace gallery::normal_mapping_scene {
namespace {

constexpr const char* kVertexShader = R"(#version 330 core
in vec3 position, normal, tangent;
in vec2 uv;
uniform mat4 viewProjection;
uniform vec3 eye, lamp;
out vec3 toEye, toLamp;  // in tangent space
out vec2 texCoord;
void main() {
    mat3 toTangentSpace = transpose(mat3(tangent, cross(normal, tangent), normal));
    toEye = toTangentSpace * (eye - position);
    toLamp = toTangentSpace * (lamp - position);
    texCoord = uv;
    gl_Position = viewProjection * vec4(position, 1);
})";

constexpr const char* kFragmentShader = R"(#version 330 core
uniform sampler2D colors, normals;
uniform bool mapped;
in vec3 toEye, toLamp;
in vec2 texCoord;
out vec4 color;
void main() {
    vec3 n = mapped ? normalize(texture(normals, texCoord).xyz * 2.0 - 1.0) : vec3(0, 0, 1);
    vec3 l = normalize(toLamp), halfway = normalize(l + normalize(toEye));
    vec3 lit = texture(colors, texCoord).rgb * (0.18 + 1.5 * max(dot(n, l), 0.0));
    color = vec4(lit + 0.35 * pow(max(dot(n, halfway), 0.0), 30.0), 1);
})";

// Whole numbers lie between the bricks.
vec2 inBricks(vec2 uv) { return {3 * uv.x + 0.5f * std::floor(7 * uv.y), 7 * uv.y}; }

// 0 in the mortar, and 1 on a brick.
float brickiness(vec2 uv) {
    const vec2 fromJoint = (0.5f - glm::abs(glm::fract(inBricks(uv)) - 0.5f)) / vec2(3, 7);
    return glm::smoothstep(0.002f, 0.022f, std::min(fromJoint.x, fromJoint.y));
}

vec3 brickColor(vec2 uv) {
    const ivec2 brick = inBricks(uv);
    const vec3 clay = glm::mix(vec3(0.55f, 0.22f, 0.15f), vec3(0.76f, 0.42f, 0.26f), hash(brick.x, brick.y));
    return glm::mix(vec3(0.42f, 0.4f, 0.38f), clay, std::min(3 * brickiness(uv), 1.0f));
}

vec3 brickNormal(vec2 uv) {
    constexpr float kStep = 1.0f / 256;
    const auto height = [](vec2 place) { return 0.014f * (brickiness(place) + 0.9f * noise(place, 16, 3)); };
    const auto drop = [&](vec2 step) { return height(uv - step) - height(uv + step); };
    return 0.5f + 0.5f * glm::normalize(vec3(drop({kStep, 0}), drop({0, kStep}), 2 * kStep));
}

class NormalMapping : public Scene {
public:
    NormalMapping() { camera = {.target = {0, -0.1f, 0}, .distance = 4.9f, .yaw = 0.6f, .pitch = 0.4f}; }

    void draw(const Frame& frame) override {
        program_.use();
        program_.set("viewProjection", frame.projection * frame.view);
        program_.set("eye", frame.eye);
        program_.set("lamp", vec3(2.1f * std::sin(frame.time), 1.9f, 2.4f));
        program_.set("mapped", mapped_);
        program_.setTexture("colors", 0, colors_);
        program_.setTexture("normals", 1, normals_);
        cube_.draw();
    }

    void onKey(char key) override { mapped_ ^= key == 'n'; }

private:
    Program program_{kVertexShader, kFragmentShader};
    Mesh cube_{cube()};
    GLuint colors_ = mipmappedTexture(paint({256, 256}, brickColor));
    GLuint normals_ = mipmappedTexture(paint({256, 256}, brickNormal));
    bool mapped_ = true;
};

const bool kExhibited = exhibit<NormalMapping>(
    {"normal-mapping", Api::Core33, "Brickwork from a tangent-space normal map", "n: the normal map on or off"});

}  // namespace
}  // namespace gallery::normal_mapping_scene
