// Tessellation: a coarse grid of patches is divided until its edges have about the same length on the screen, and
// lifted by a map that compute shaders have made.
#include "examples/support/scene.h"

namespace gallery::terrain_scene {
namespace {

constexpr int kMapSize = 512, kGroupSize = 8, kPatchesAcross = 24;

// The map's coordinates run from 0 to 1, and its heights are in units of the world.
const std::string kCommon = R"(#version 430
const float extent = 16, waterLevel = 0.42;
const vec3 sun = normalize(vec3(-0.8, 0.42, 0.25));
uniform vec3 eye;

vec3 worldPoint(vec2 place, float height) { return vec3(extent * (place - 0.5), height).xzy; }

vec3 skyColor(vec3 direction) {
    vec3 color = mix(vec3(0.78, 0.72, 0.68), vec3(0.13, 0.3, 0.66), sqrt(clamp(2.5 * direction.y, 0, 1)));
    return color + vec3(0.7, 0.4, 0.15) * pow(max(dot(direction, sun), 0), 4);
}

vec4 displayed(vec3 light) { return vec4(pow(light, vec3(1 / 2.2)), 1); }
)";

constexpr const char* kRaiseMountains = R"(
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, r32f) writeonly uniform image2D heights;

float random(ivec2 cell) {
    uint bits = uint(cell.x) * 0x9e3779b1u + uint(cell.y) * 0x85ebca77u;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return float((bits ^ bits >> 13) * 0x297a2d39u >> 8) / 16777216.0;
}

float noise(vec2 point) {
    ivec2 cell = ivec2(floor(point));
    vec2 t = smoothstep(0, 1, fract(point));
    return mix(mix(random(cell), random(cell + ivec2(1, 0)), t.x),
               mix(random(cell + ivec2(0, 1)), random(cell + 1), t.x), t.y);
}

// Folding the noise makes ridges. Each octave is rough only where the one before it is high, so valleys stay smooth.
void main() {
    vec2 place = (vec2(gl_GlobalInvocationID.xy) + 0.5) / imageSize(heights), point = 4.2 * place + vec2(11.3, 5.6);
    float height = 0, weight = 1;
    for (float amplitude = 1; amplitude > 0.01; amplitude *= 0.5) {
        float ridge = 1 - abs(2 * noise(point) - 1);
        height += amplitude * weight * ridge * ridge;
        weight *= mix(0.65, 1.15, ridge);
        point = mat2(1.6, 1.2, -1.2, 1.6) * point + 3.7;
    }
    float valley = smoothstep(0.02, 0.36, distance(place, vec2(0.52, 0.66)));
    float rim = smoothstep(0.5, 0.4, max(abs(place.x - 0.5), abs(place.y - 0.5)));
    imageStore(heights, ivec2(gl_GlobalInvocationID.xy), vec4(height * mix(0.25, 1.45, valley) * rim));
})";

constexpr const char* kLightMountains = R"(
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) writeonly uniform image2D relief;  // the normal, and how much of the sun is seen
uniform sampler2D heights;

float heightAt(vec2 place) { return textureLod(heights, place, 0).r; }

void main() {
    vec2 texel = 1.0 / imageSize(relief), place = (vec2(gl_GlobalInvocationID.xy) + 0.5) * texel;
    vec2 dx = vec2(texel.x, 0), dz = vec2(0, texel.y);
    vec3 normal = vec3(heightAt(place - dx) - heightAt(place + dx), 2 * extent * texel.x,
                       heightAt(place - dz) - heightAt(place + dz));
    float height = max(heightAt(place), waterLevel), sunlight = 1;
    for (float way = 0.06; way < 5; way *= 1.25) {
        float clearance = height + way * sun.y - heightAt(place + way * sun.xz / extent);
        sunlight = min(sunlight, 0.5 + 12 * clearance / way);
    }
    imageStore(relief, ivec2(gl_GlobalInvocationID.xy), vec4(normalize(normal), max(sunlight, 0)));
})";

constexpr const char* kVertexShader = R"(
uniform int patchesAcross;
out vec2 corner;
void main() {
    int number = gl_VertexID / 4;
    corner = vec2(number % patchesAcross + (gl_VertexID & 1), number / patchesAcross + (gl_VertexID >> 1 & 1));
    corner /= patchesAcross;
})";

constexpr const char* kControlShader = R"(
layout(vertices = 4) out;
uniform float detail;  // edges to the radian
in vec2 corner[];
out vec2 patchCorner[];

// It depends on the edge alone, so the two patches that share one agree, and no crack opens between them.
float levelOf(vec2 from, vec2 to) {
    return clamp(detail * extent * distance(from, to) / distance(eye, worldPoint((from + to) / 2, 1)), 1, 64);
}

void main() {
    patchCorner[gl_InvocationID] = corner[gl_InvocationID];
    if (gl_InvocationID != 0) return;
    vec4 levels = vec4(levelOf(corner[0], corner[2]), levelOf(corner[0], corner[1]),
                       levelOf(corner[1], corner[3]), levelOf(corner[2], corner[3]));
    gl_TessLevelOuter = float[](levels.x, levels.y, levels.z, levels.w);
    gl_TessLevelInner = float[](max(levels.y, levels.w), max(levels.x, levels.z));
})";

constexpr const char* kEvaluationShader = R"(
layout(quads, fractional_odd_spacing) in;
uniform sampler2D heights;
uniform mat4 viewProjection;
in vec2 patchCorner[];
out vec2 place;
out vec3 point;
void main() {
    place = mix(patchCorner[0], patchCorner[3], gl_TessCoord.xy);
    point = worldPoint(place, max(textureLod(heights, place, 0).r, waterLevel));
    gl_Position = viewProjection * vec4(point, 1);
})";

constexpr const char* kGroundShader = R"(
uniform sampler2D heights, relief;
uniform bool drawsEdges;
in vec2 place;
in vec3 point;
out vec4 color;

vec3 land(float height, vec3 normal, float sunlight) {
    vec3 albedo = mix(vec3(0.2, 0.16, 0.13), vec3(0.09, 0.15, 0.035),
                      smoothstep(0.6, 0.85, normal.y) * smoothstep(1.25, 0.8, height));
    albedo = mix(vec3(0.42, 0.35, 0.22), albedo, smoothstep(0, 0.04, height - waterLevel));
    albedo = mix(albedo, vec3(0.7), smoothstep(1.95, 2.1, height + 0.9 * normal.y));
    vec3 direct = vec3(1.9, 1.45, 1) * max(dot(normal, sun), 0) * sunlight;
    return albedo * (direct + vec3(0.2, 0.28, 0.45) * (0.5 + 0.5 * normal.y));
}

vec3 water(float depth, vec3 view, float sunlight) {
    vec3 body = mix(vec3(0.06, 0.24, 0.22), vec3(0.005, 0.05, 0.11), min(5 * depth, 1)) * (0.55 + 0.45 * sunlight);
    return mix(body, skyColor(reflect(view, vec3(0, 1, 0))), 0.05 + 0.8 * pow(1 - abs(view.y), 5));
}

void main() {
    float height = texture(heights, place).r;
    vec4 surface = texture(relief, place);
    vec3 view = normalize(point - eye);
    vec3 light = height > waterLevel ? land(height, normalize(surface.xyz), surface.w)
                                     : water(waterLevel - height, view, surface.w);
    if (drawsEdges) light = 0.6 * light + vec3(0.4, 0.36, 0.25);
    float haze = 1 - exp(-pow(distance(point, eye) / 24, 2));
    color = displayed(mix(light, skyColor(view), haze));
})";

constexpr const char* kScreenShader = R"(
uniform mat4 screenToWorld;
out vec3 direction;
void main() {
    gl_Position = vec4(4 * (gl_VertexID & 1) - 1, 2 * (gl_VertexID & 2) - 1, 0.5, 1);
    vec4 point = screenToWorld * gl_Position;
    direction = point.xyz / point.w - eye;
})";

constexpr const char* kSkyShader = R"(
in vec3 direction;
out vec4 color;
void main() { color = displayed(skyColor(normalize(direction))); }
)";

// A texture that the program in use fills, as its image 0.
GLuint computeMap(GLenum format) {
    const GLuint map = createTexture(GL_TEXTURE_2D, GL_CLAMP_TO_EDGE, false);
    glTexStorage2D(GL_TEXTURE_2D, 1, format, kMapSize, kMapSize);
    glBindImageTexture(0, map, 0, false, 0, GL_WRITE_ONLY, format);
    glDispatchCompute(kMapSize / kGroupSize, kMapSize / kGroupSize, 1);
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
    return map;
}

class Terrain : public Scene {
public:
    Terrain() {
        camera = {.target = {0, 1.1f, 0.6f}, .distance = 5.6f, .yaw = 0.1f, .pitch = 0.22f};
        Program({{GL_COMPUTE_SHADER, kCommon + kRaiseMountains}}).use();
        heights_ = computeMap(GL_R32F);
        const Program lighting({{GL_COMPUTE_SHADER, kCommon + kLightMountains}});
        lighting.use();
        lighting.setTexture("heights", 1, heights_);
        glActiveTexture(GL_TEXTURE0);
        relief_ = computeMap(GL_RGBA16F);
    }

    void draw(const Frame& frame) override {
        const mat4 viewProjection = frame.projection * frame.view;
        glDisable(GL_DEPTH_TEST);
        sky_.use();
        sky_.set("eye", frame.eye);
        sky_.set("screenToWorld", glm::inverse(viewProjection));
        glDrawArrays(GL_TRIANGLES, 0, 3);

        glEnable(GL_DEPTH_TEST);
        ground_.use();
        ground_.set("eye", frame.eye);
        ground_.set("viewProjection", viewProjection);
        ground_.set("patchesAcross", kPatchesAcross);
        ground_.set("detail", detail_);
        ground_.setTexture("heights", 0, heights_);
        ground_.setTexture("relief", 1, relief_);
        glEnable(GL_POLYGON_OFFSET_FILL);
        glPolygonOffset(1, 1);
        drawPatches(GL_FILL);
        if (!showsEdges_) return;
        glEnable(GL_SCISSOR_TEST);
        glScissor(frame.size.x * 2 / 3, 0, frame.size.x, frame.size.y);
        drawPatches(GL_LINE);
        glDisable(GL_SCISSOR_TEST);
    }

    void onKey(char key) override {
        if (key == 'e') showsEdges_ = !showsEdges_;
        if (key == '+' || key == '-') detail_ *= key == '+' ? 1.25f : 0.8f;
    }

private:
    void drawPatches(GLenum polygonMode) const {
        ground_.set("drawsEdges", polygonMode == GL_LINE);
        glPolygonMode(GL_FRONT_AND_BACK, polygonMode);
        glPatchParameteri(GL_PATCH_VERTICES, 4);
        glDrawArrays(GL_PATCHES, 0, 4 * kPatchesAcross * kPatchesAcross);
        glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    }

    Program sky_{kCommon + kScreenShader, kCommon + kSkyShader};
    Program ground_{{{GL_VERTEX_SHADER, kCommon + kVertexShader},
                     {GL_TESS_CONTROL_SHADER, kCommon + kControlShader},
                     {GL_TESS_EVALUATION_SHADER, kCommon + kEvaluationShader},
                     {GL_FRAGMENT_SHADER, kCommon + kGroundShader}}};
    GLuint heights_ = 0, relief_ = 0;
    float detail_ = 48;
    bool showsEdges_ = true;
};

const bool kExhibited = exhibit<Terrain>({"terrain", Api::Core43, "Mountains tessellated by their distance",
                                          "e shows the edges; + and - change the detail."});

}  // namespace
}  // namespace gallery::terrain_scene
