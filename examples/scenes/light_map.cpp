// A light map: soft shadows are traced once into a texture for each surface, and every frame only looks them up.
#include "examples/support/scene.h"

namespace gallery::light_map_scene {
namespace {

constexpr vec4 kBalls[] = {
    {-0.7f, 0.7f, -0.6f, 0.7f}, {0.85f, 0.45f, 0.1f, 0.45f}, {-0.2f, 0.3f, 1, 0.3f}};  // w: radius

// Draws a surface unfolded over its texture coordinates.
constexpr const char* kUnfolding = R"(#version 330 core
in vec3 position, normal;
in vec2 uv;
uniform mat4 model;
out vec3 place, facing;
void main() {
    place = (model * vec4(position, 1)).xyz;
    facing = mat3(model) * normal;
    gl_Position = vec4(uv * 2.0 - 1.0, 0, 1);
})";

constexpr const char* kBaking = R"(#version 330 core
uniform vec4 balls[3];
in vec3 place, facing;
out vec4 light;

float isClear(vec3 origin, vec3 direction) {
    for (int i = 0; i < balls.length(); ++i) {
        vec3 toCentre = balls[i].xyz - origin;
        if (length(toCentre - direction * max(dot(toCentre, direction), 0.0)) < balls[i].w) return 0.0;
    }
    return 1.0;
}

// The mean over the points of a spiral on a round lamp.
float fromLamp(vec3 centre, float radius, vec3 n) {
    const int rays = 96;
    float sum = 0.0;
    for (int i = 0; i < rays; ++i) {
        vec2 disc = radius * sqrt((i + 0.5) / rays) * vec2(cos(2.39996 * i), sin(2.39996 * i));
        vec3 path = centre + vec3(disc.x, 0, disc.y) - place, direction = normalize(path);
        sum += isClear(place + 0.02 * n, direction) * max(dot(n, direction), 0.0) / dot(path, path);
    }
    return sum / rays;
}

void main() {
    vec3 n = normalize(facing);
    light = vec4(vec3(11, 8.5, 5.5) * fromLamp(vec3(2, 2.6, 1.2), 0.9, n) +
                 vec3(2.5, 4, 7) * fromLamp(vec3(-0.8, 3.6, 1.5), 1.1, n) + 0.07, 1);
})";

constexpr const char* kVertexShader = R"(#version 330 core
in vec3 position;
in vec2 uv;
uniform mat4 modelViewProjection;
out vec2 texCoord;
void main() {
    texCoord = uv;
    gl_Position = modelViewProjection * vec4(position, 1);
})";

constexpr const char* kFragmentShader = R"(#version 330 core
uniform sampler2D tiles, lightMap;
uniform vec3 paint;
uniform float tileCount;
in vec2 texCoord;
out vec4 color;
void main() { color = vec4(paint * texture(tiles, texCoord * tileCount).rgb * texture(lightMap, texCoord).rgb, 1); })";

class LightMap : public Scene {
public:
    LightMap() {
        camera = {.target = {0, 0.6f, 0}, .distance = 6.3f, .yaw = 0.6f, .pitch = 0.4f};
        const mat4 wall = translation({0, 1, -2}) * scaling({2, 1, 1});
        bake(square_, rotation(-kPi / 2, kAxisX) * scaling(vec3(2)), vec3(0.7f), 4);
        bake(square_, wall, {0.85f, 0.8f, 0.75f}, 0);
        bake(square_, rotation(kPi / 2, kAxisY) * wall, {0.75f, 0.85f, 0.8f}, 0);
        for (const vec4& ball : kBalls)
            bake(ball_, translation(vec3(ball)) * scaling(vec3(ball.w)), hue(2 * ball.w + 0.6f), 0);
    }

    void draw(const Frame& frame) override {
        drawing_.use();
        drawing_.setTexture("tiles", 0, tiles_);
        for (const Surface& surface : surfaces_) {
            drawing_.set("modelViewProjection", frame.projection * frame.view * surface.model);
            drawing_.set("paint", surface.paint);
            drawing_.set("tileCount", surface.tileCount);
            drawing_.setTexture("lightMap", 1, surface.light.texture());
            surface.mesh->draw();
        }
    }

private:
    struct Surface {
        const Mesh* mesh;
        mat4 model;
        vec3 paint;
        float tileCount;
        Target light{{GL_RGBA16F}};
    };

    void bake(const Mesh& mesh, const mat4& model, vec3 paint, float tileCount) {
        surfaces_.push_back({&mesh, model, paint, tileCount});
        surfaces_.back().light.bind({128, 128});
        baking_.use();
        baking_.set("model", model);
        glUniform4fv(baking_.find("balls"), std::size(kBalls), &kBalls[0].x);
        mesh.draw();
    }

    Program baking_{kUnfolding, kBaking}, drawing_{kVertexShader, kFragmentShader};
    Mesh square_{square()}, ball_{sphere()};
    GLuint tiles_ = mipmappedTexture(checkers(vec3(1), vec3(0.8f)));
    std::vector<Surface> surfaces_;
};

const bool kExhibited = exhibit<LightMap>({"light-map", Api::Core33, "Soft light that is baked once, then looked up"});

}  // namespace
}  // namespace gallery::light_map_scene
