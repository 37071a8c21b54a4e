// Shadow mapping: what the sun sees is drawn into a depth texture, and whatever lies behind that is in shadow.
#include "examples/support/scene.h"

namespace gallery::shadow_mapping_scene {
namespace {

constexpr const char* kVertexShader = R"(#version 330 core
in vec3 position, normal;
uniform mat4 viewProjection, model;
out vec3 worldPosition, worldNormal;
void main() {
    worldPosition = (model * vec4(position, 1)).xyz;
    worldNormal = mat3(model) * normal;
    gl_Position = viewProjection * vec4(worldPosition, 1);
})";

constexpr const char* kDepthOnly = "#version 330 core\nvoid main() {}";

constexpr const char* kFragmentShader = R"(#version 330 core
uniform sampler2DShadow shadowMap;
uniform mat4 toShadowMap;
uniform vec3 toSun, paint;
in vec3 worldPosition, worldNormal;
out vec4 color;

// Nine filtered comparisons soften the edge.
float sunlight(vec3 place) {
    vec2 texel = 1.0 / vec2(textureSize(shadowMap, 0));
    float sum = 0.0;
    for (int y = -1; y <= 1; ++y) {
        for (int x = -1; x <= 1; ++x) sum += texture(shadowMap, place + vec3(texel * vec2(x, y), 0));
    }
    return sum / 9.0;
}

void main() {
    vec3 n = normalize(worldNormal);
    float sun = max(dot(n, toSun), 0.0) * sunlight((toShadowMap * vec4(worldPosition, 1)).xyz);
    color = vec4(paint * (vec3(0.3, 0.34, 0.45) + 0.08 * n.y + vec3(0.9, 0.8, 0.6) * sun), 1);
})";

class ShadowMapping : public Scene {
public:
    ShadowMapping() {
        camera = {.target = {0, 0.4f, 0}, .distance = 7, .yaw = 0.3f, .pitch = 0.55f};
        glBindTexture(GL_TEXTURE_2D, shadowMap_.texture());
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
        glPolygonOffset(3, 8);
    }

    void draw(const Frame& frame) override {
        const vec3 toSun = glm::normalize(vec3(-1, 1.1f, 0.45f));
        const mat4 sunView = glm::ortho(-4.5f, 4.5f, -4.5f, 4.5f, -5.0f, 5.0f) * glm::lookAt(vec3(0), -toSun, kAxisY);

        shadowMap_.bind({1024, 1024});
        glClear(GL_DEPTH_BUFFER_BIT);
        glEnable(GL_POLYGON_OFFSET_FILL);  // so that a surface does not shadow itself
        casting_.use();
        casting_.set("viewProjection", sunView);
        drawObjects(casting_, frame.time);
        glDisable(GL_POLYGON_OFFSET_FILL);

        bindDefaultFramebuffer(frame.size);
        shading_.use();
        shading_.set("viewProjection", frame.projection * frame.view);
        shading_.set("toShadowMap", translation(vec3(0.5f)) * scaling(vec3(0.5f)) * sunView);
        shading_.set("toSun", toSun);
        shading_.setTexture("shadowMap", 0, shadowMap_.texture());
        drawObjects(shading_, frame.time);
    }

private:
    void drawObjects(const Program& program, float time) const {
        const auto drawMesh = [&](const Mesh& mesh, vec3 paint, const mat4& model) {
            if (&program == &shading_) program.set("paint", paint);
            program.set("model", model);
            mesh.draw();
        };
        drawMesh(cube_, vec3(0.85f), translation({0, -0.1f, 0}) * scaling({3, 0.1f, 3}));
        drawMesh(knot_, {0.95f, 0.4f, 0.2f}, translation({0, 1.3f, 0}) * rotation(-0.6f * time, kAxisY));
        for (int i = 0; i < 7; ++i) {
            const float turn = static_cast<float>(i) / 7;
            const mat4 place = rotation(2 * kPi * turn, kAxisY) * translation({2.2f, 0, 0});
            drawMesh(cube_, vec3(0.8f), place * translation({0, 0.35f, 0}) * scaling({0.14f, 0.35f, 0.14f}));
            drawMesh(ball_, hue(turn), place * translation({0, 0.92f, 0}) * scaling(vec3(0.22f)));
        }
    }

    Program casting_{kVertexShader, kDepthOnly}, shading_{kVertexShader, kFragmentShader};
    Target shadowMap_{{GL_DEPTH_COMPONENT24}};
    Mesh cube_{cube()}, knot_{knot()}, ball_{sphere(24)};
};

const bool kExhibited = exhibit<ShadowMapping>({"shadow-mapping", Api::Core33, "Soft shadows from a depth texture"});

}  // namespace
}  // namespace gallery::shadow_mapping_scene
