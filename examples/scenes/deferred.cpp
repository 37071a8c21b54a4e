// Deferred shading: 1,000 lights over a field of blocks, with frustum culling and sorting from front to back.
#include <algorithm>
#include <array>
#include <cmath>

#include "examples/support/scene.h"

namespace gallery::deferred_scene {
namespace {

constexpr int kBlocksPerSide = 32, kLights = 1000;
constexpr float kFieldRadius = 24, kLightReach = 2.1f;

constexpr const char* kSurfaceVertex = R"(#version 330 core
in vec3 position, normal;
uniform mat4 viewProjection;
uniform vec3 centre, size;
out vec3 worldNormal;
void main() {
    worldNormal = normal / size;
    gl_Position = viewProjection * vec4(centre + size * position, 1);
})";

constexpr const char* kSurfaceFragment = R"(#version 330 core
uniform vec3 paint;
in vec3 worldNormal;
layout(location = 0) out vec4 albedo;
layout(location = 1) out vec4 packedNormal;
void main() {
    albedo = vec4(paint, 1);
    packedNormal = vec4(0.5 + 0.5 * normalize(worldNormal), 1);
})";

// One instance of a ball around each light, so that only the pixels that it may reach are shaded.
constexpr const char* kLightVertex = R"(#version 330 core
in vec3 position;
layout(location = 4) in vec3 instanceCentre;
layout(location = 5) in vec3 instanceColor;
uniform mat4 viewProjection;
uniform float reach;
flat out vec3 lightCentre, lightColor;
void main() {
    lightCentre = instanceCentre;
    lightColor = instanceColor;
    gl_Position = viewProjection * vec4(instanceCentre + 1.07 * reach * position, 1);
})";

constexpr const char* kLightFragment = R"(#version 330 core
uniform sampler2D albedos, normals, depths;
uniform mat4 windowToWorld;
uniform vec3 eye;
uniform float reach;
flat in vec3 lightCentre, lightColor;
out vec4 radiance;
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 unprojected = windowToWorld * vec4(gl_FragCoord.xy, texelFetch(depths, pixel, 0).r, 1);
    vec3 place = unprojected.xyz / unprojected.w, path = lightCentre - place;
    float fade = 1.0 - dot(path, path) / (reach * reach);
    if (fade <= 0.0) discard;
    vec3 n = normalize(texelFetch(normals, pixel, 0).xyz * 2.0 - 1.0), toLight = normalize(path);
    float highlight = pow(max(dot(n, normalize(toLight + normalize(eye - place))), 0.0), 40.0);
    vec3 reflected = (texelFetch(albedos, pixel, 0).rgb + highlight) * max(dot(n, toLight), 0.0);
    radiance = vec4(lightColor * reflected * fade * fade / (0.3 + dot(path, path)), 0);
})";

constexpr const char* kScreenVertex = R"(#version 330 core
in vec3 position;
void main() { gl_Position = vec4(position, 1); })";

constexpr const char* kToneMapping = R"(#version 330 core
uniform sampler2D albedos, radiances;
out vec4 color;
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 radiance = texelFetch(radiances, pixel, 0).rgb + vec3(0.01, 0.013, 0.025) * (0.5 + texelFetch(albedos, pixel, 0).rgb);
    color = vec4(sqrt(radiance / (1.0 + radiance)), 1);
})";

struct Block {
    vec3 centre, size, paint;
};

struct Light {
    vec3 centre, color;
};

// A light circles round its place.
struct Orbit {
    Light light;
    float speed, phase;
};

class Frustum {
public:
    explicit Frustum(const Frame& frame) {
        const mat4 rows = glm::transpose(frame.projection * frame.view);
        for (int i = 0; i < 6; ++i) {
            const vec4 plane = i < 3 ? rows[3] + rows[i] : rows[3] - rows[i - 3];
            planes_[i] = plane / glm::length(vec3(plane));
        }
    }

    // Whether a ball may be seen: it is not wholly outside any of the six planes.
    bool mayShow(vec3 centre, float radius) const {
        return std::ranges::all_of(planes_, [&](vec4 plane) { return glm::dot(plane, vec4(centre, 1)) >= -radius; });
    }

private:
    std::array<vec4, 6> planes_;
};

std::string saving(size_t left, size_t all, const std::string& things) {
    const size_t percent = all > left ? 100 * (all - left) / all : 0;
    return std::to_string(left) + " of " + std::to_string(all) + " " + things + " (" + std::to_string(percent) +
           "% saved)";
}

class Deferred : public Scene {
public:
    Deferred() {
        camera = {.target = {0, 0.5f, 0}, .distance = 15, .yaw = 0.5f, .pitch = 0.5f};
        for (int i = 0; i < kBlocksPerSide * kBlocksPerSide; ++i) {
            const vec2 cell = (vec2(i % kBlocksPerSide, i / kBlocksPerSide) + 0.5f) * (2.0f / kBlocksPerSide) - 1.0f;
            const vec3 size = {0.42f, 0.25f + 0.9f * hash(i, 0) * hash(i, 1), 0.42f};
            blocks_.push_back(
                {{kFieldRadius * cell.x, size.y, kFieldRadius * cell.y}, size, vec3(0.6f + 0.3f * hash(i, 2))});
        }
        for (int i = 0; i < kLights; ++i) {
            const vec2 place = kFieldRadius * (2.0f * vec2(hash(i, 5), hash(i, 6)) - 1.0f);
            const Light light = {{place.x, 0.5f + 1.1f * hash(i, 7), place.y},
                                 2.2f * glm::pow(hue(hash(i, 8)), vec3(3))};
            orbits_.push_back({light, hash(i, 3) + 0.3f, 2 * kPi * hash(i, 4)});
        }
        glGenBuffers(1, &lightBuffer_);
        glEnable(GL_CULL_FACE);
        glBlendFunc(GL_ONE, GL_ONE);
    }

    void draw(const Frame& frame) override {
        glClearColor(0, 0, 0, 0);
        drawSurfaces(frame, chooseBlocks(frame, culls_, sorts_));
        glDisable(GL_DEPTH_TEST);
        drawLights(frame, chooseLights(frame, culls_));

        bindDefaultFramebuffer(frame.size);
        toneMapping_.use();
        toneMapping_.setTexture("albedos", 0, surfaces_.texture(0));
        toneMapping_.setTexture("radiances", 1, radiance_.texture());
        square_.draw();
    }

    void onKey(char key) override {
        culls_ ^= key == 'c';
        sorts_ ^= key == 's';
    }

    std::string report(const Frame& frame) override {
        return "  frustum culling draws " + saving(chooseBlocks(frame, true, false).size(), blocks_.size(), "blocks") +
               " and " + saving(chooseLights(frame, true).size(), kLights, "lights") + "\n  depth sorting writes " +
               saving(countFragments(frame, true), countFragments(frame, false), "fragments") + "\n";
    }

private:
    std::vector<Block> chooseBlocks(const Frame& frame, bool culls, bool sorts) const {
        std::vector<Block> chosen = blocks_;
        const Frustum frustum(frame);
        if (culls)
            std::erase_if(chosen,
                          [&](const Block& block) { return !frustum.mayShow(block.centre, glm::length(block.size)); });
        const auto isNearer = [&](const Block& a, const Block& b) {
            return glm::distance(a.centre, frame.eye) < glm::distance(b.centre, frame.eye);
        };
        if (sorts) std::sort(chosen.begin(), chosen.end(), isNearer);
        return chosen;
    }

    std::vector<Light> chooseLights(const Frame& frame, bool culls) const {
        std::vector<Light> chosen;
        const Frustum frustum(frame);
        for (auto [light, speed, phase] : orbits_) {
            const float angle = frame.time * speed + phase;
            light.centre += vec3(std::cos(angle), 0, std::sin(angle));
            if (!culls || frustum.mayShow(light.centre, kLightReach)) chosen.push_back(light);
        }
        return chosen;
    }

    void drawSurfaces(const Frame& frame, const std::vector<Block>& blocks) {
        surfaces_.bind(frame.size);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glEnable(GL_DEPTH_TEST);
        surfaceProgram_.use();
        surfaceProgram_.set("viewProjection", frame.projection * frame.view);
        const auto place = [&](const Block& block) {
            surfaceProgram_.set("centre", block.centre);
            surfaceProgram_.set("size", block.size);
            surfaceProgram_.set("paint", block.paint);
        };
        block_.bind();
        for (const Block& block : blocks) {
            place(block);
            block_.drawBound();
        }
        place({vec3(0), vec3(kFieldRadius), vec3(0.55f)});
        ground_.draw();
    }

    void drawLights(const Frame& frame, const std::vector<Light>& lights) {
        radiance_.bind(frame.size);
        glClear(GL_COLOR_BUFFER_BIT);
        const mat4 viewProjection = frame.projection * frame.view;
        lightProgram_.use();
        lightProgram_.set("viewProjection", viewProjection);
        lightProgram_.set("windowToWorld",
                          glm::inverse(viewProjection) * translation(vec3(-1)) * scaling(2.0f / vec3(frame.size, 1)));
        lightProgram_.set("eye", frame.eye);
        lightProgram_.set("reach", kLightReach);
        for (int unit = 0; const char* sampler : {"albedos", "normals", "depths"}) {
            lightProgram_.setTexture(sampler, unit, surfaces_.texture(unit));
            ++unit;
        }

        lightBall_.bind();
        glBindBuffer(GL_ARRAY_BUFFER, lightBuffer_);
        glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(lights.size() * sizeof(Light)), lights.data(),
                     GL_STREAM_DRAW);
        for (const GLuint member : {0, 1}) {
            glVertexAttribPointer(4 + member, 3, GL_FLOAT, false, sizeof(Light),
                                  reinterpret_cast<void*>(member * sizeof(vec3)));
            glVertexAttribDivisor(4 + member, 1);
            glEnableVertexAttribArray(4 + member);
        }
        glEnable(GL_BLEND);
        glCullFace(GL_FRONT);  // the far side of a ball is in view even from inside it
        glDrawElementsInstanced(GL_TRIANGLES, lightBall_.indexCount, GL_UNSIGNED_SHORT, nullptr,
                                static_cast<GLsizei>(lights.size()));
        glCullFace(GL_BACK);
        glDisable(GL_BLEND);
    }

    GLuint countFragments(const Frame& frame, bool sorts) {
        GLuint query = 0, fragments = 0;
        glGenQueries(1, &query);
        glBeginQuery(GL_SAMPLES_PASSED, query);
        drawSurfaces(frame, chooseBlocks(frame, true, sorts));
        glEndQuery(GL_SAMPLES_PASSED);
        glGetQueryObjectuiv(query, GL_QUERY_RESULT, &fragments);
        return fragments;
    }

    Program surfaceProgram_{kSurfaceVertex, kSurfaceFragment}, lightProgram_{kLightVertex, kLightFragment};
    Program toneMapping_{kScreenVertex, kToneMapping};
    Target surfaces_{{GL_RGBA8, GL_RGB10_A2, GL_DEPTH_COMPONENT24}}, radiance_{{GL_RGBA16F}};
    Mesh block_{roundedBox(6, 24)}, ground_{ground()}, lightBall_{sphere(12)}, square_{square()};
    std::vector<Block> blocks_;
    std::vector<Orbit> orbits_;
    GLuint lightBuffer_ = 0;
    bool culls_ = true, sorts_ = true;
};

const bool kExhibited =
    exhibit<Deferred>({"deferred", Api::Core33, "Deferred shading with 1,000 lights, culled and sorted",
                       "c: frustum culling on or off    s: depth sorting on or off", 0});

}  // namespace
}  // namespace gallery::deferred_scene
