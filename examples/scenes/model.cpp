// A lit, textured, animated model: a wooden figure whose joints form a hierarchy of matrices.
#include <cmath>

#include "examples/support/scene.h"

namespace gallery::model_scene {
namespace {

constexpr const char* kVertexShader = R"(#version 120
attribute vec3 position, normal;
attribute vec2 uv;
uniform mat4 viewProjection, model;
uniform mat3 normalMatrix;
uniform vec3 uvScaleAndShift;
varying vec3 worldPosition, worldNormal;
varying vec2 texCoord;
void main() {
    worldPosition = (model * vec4(position, 1)).xyz;
    worldNormal = normalMatrix * normal;
    texCoord = uv * uvScaleAndShift.x + uvScaleAndShift.yz;
    gl_Position = viewProjection * vec4(worldPosition, 1);
})";

constexpr const char* kFragmentShader = R"(#version 120
uniform sampler2D surface;
uniform vec3 eye, toSun, tint, background;
varying vec3 worldPosition, worldNormal;
varying vec2 texCoord;
void main() {
    vec3 n = normalize(worldNormal), halfway = normalize(toSun + normalize(eye - worldPosition));
    vec3 sky = mix(vec3(0.25, 0.22, 0.2), vec3(0.4, 0.45, 0.55), 0.5 + 0.5 * n.y);
    vec3 color = texture2D(surface, texCoord).rgb * (sky + vec3(0.85, 0.78, 0.65) * max(dot(n, toSun), 0.0));
    color += 0.3 * pow(max(dot(n, halfway), 0.0), 60.0);
    gl_FragColor = vec4(mix(tint * color, background, smoothstep(1.5, 4.0, length(worldPosition.xz))), 1);
})";

vec3 wood(vec2 uv) {
    const float rings = std::sin(2 * kPi * (14 * uv.x + 3 * noise(uv, 2, 3)));
    return glm::mix(vec3(0.72f, 0.46f, 0.24f), vec3(0.95f, 0.74f, 0.48f), 0.6f + 0.4f * rings);
}

class Model : public Scene {
public:
    Model() { camera = {.target = {0, 1.05f, 0}, .distance = 3.9f, .yaw = 0.85f, .pitch = 0.25f}; }

    void draw(const Frame& frame) override {
        const vec3 toSun = glm::normalize(vec3(0.1f, 1, 0.8f));
        program_.use();
        program_.set("viewProjection", frame.projection * frame.view);
        program_.set("eye", frame.eye);
        program_.set("toSun", toSun);
        program_.set("background", vec3(kBackground));

        program_.setTexture("surface", 0, tiles_);
        program_.set("uvScaleAndShift", vec3(5, 0, -0.9f * frame.time));
        program_.set("tint", vec3(1));
        drawPart(ground_, mat4(1), vec3(4));

        program_.setTexture("surface", 0, wood_);
        program_.set("uvScaleAndShift", vec3(1, 0, 0));
        drawFigure(mat4(1), frame.time);

        // The shadow is the same figure, flattened onto the ground along the sun's rays.
        mat4 flatten = translation({0, 0.005f, 0});
        flatten[1] = vec4(-toSun.x / toSun.y, 0, -toSun.z / toSun.y, 0);
        program_.set("tint", vec3(0));
        drawFigure(flatten, frame.time);
    }

private:
    void drawFigure(const mat4& place, float time) const {
        const float stride = 4.2f * time;
        const mat4 hips = place * translation({0, 1.1f + 0.035f * std::cos(2 * stride), 0});
        const mat4 chest = hips * rotation(0.18f * std::sin(stride), kAxisY) * translation({0, 0.47f, 0.02f});
        drawPart(block_, hips * translation({0, 0.04f, 0}), {0.19f, 0.11f, 0.12f});
        drawPart(ball_, hips * translation({0, 0.19f, 0}), vec3(0.11f));
        drawPart(block_, chest, {0.22f, 0.23f, 0.135f});
        drawPart(ball_, chest * translation({0, 0.26f, 0}), vec3(0.06f));
        drawPart(ball_, chest * translation({0, 0.44f, 0.02f}), {0.125f, 0.16f, 0.14f});
        for (const float side : {-1.0f, 1.0f}) {
            const float swing = side * std::sin(stride), lift = std::max(-side * std::cos(stride), 0.0f);
            mat4 joint = drawLimb(hips * translation({0.11f * side, -0.08f, 0}), 0.5f * swing - 0.1f, 0.47f, 0.08f);
            joint = drawLimb(joint, 0.2f + 0.9f * lift, 0.45f, 0.06f);
            drawPart(block_, joint * translation({0, -0.02f, 0.07f}), {0.055f, 0.04f, 0.13f});
            joint = drawLimb(chest * translation({0.28f * side, 0.15f, 0}), -0.6f * swing, 0.33f, 0.058f);
            joint = drawLimb(joint, -0.7f - 0.4f * swing, 0.3f, 0.047f);
            drawPart(block_, joint * translation({0, -0.05f, 0}), {0.028f, 0.075f, 0.05f});
        }
    }

    // A ball joint and the limb that hangs from it. Returns the place of the next joint.
    mat4 drawLimb(const mat4& joint, float angle, float length, float radius) const {
        const mat4 bent = joint * rotation(angle, kAxisX);
        drawPart(ball_, bent, vec3(radius));
        drawPart(block_, bent * translation({0, -length / 2, 0}), {radius, 0.46f * length, radius});
        return bent * translation({0, -length, 0});
    }

    void drawPart(const Mesh& mesh, const mat4& place, vec3 size) const {
        program_.set("model", place * scaling(size));
        program_.set("normalMatrix", mat3(place * scaling(1.0f / size)));
        mesh.draw();
    }

    Program program_{kVertexShader, kFragmentShader};
    Mesh ground_{ground()}, ball_{sphere(24)}, block_{roundedBox(3, 32)};
    GLuint wood_ = mipmappedTexture(paint({256, 256}, wood));
    GLuint tiles_ = mipmappedTexture(checkers({0.42f, 0.52f, 0.62f}, {0.27f, 0.35f, 0.46f}));
};

const bool kExhibited = exhibit<Model>({"model", Api::Gl21, "A lit, textured, animated figure"});

}  // namespace
}  // namespace gallery::model_scene
