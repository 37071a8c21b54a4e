// A particle system in a compute shader: stars are born in a galaxy's arms, orbit under its gravity, redden and fade.
// The buffer that the shader updates is also the vertex array, so the host never sees a star.
#include "examples/support/scene.h"

namespace gallery::particles_scene {
namespace {

constexpr int kStars = 1 << 16, kGroupSize = 256;
constexpr int kStepsPerSecond = 60, kLongestLife = 180;  // in steps

struct Star {
    vec4 positionAndAge, velocityAndAgeing;
};

constexpr const char* kSimulation = R"(#version 430
layout(local_size_x = 256) in;
struct Star {
    vec3 position;
    float age;  // from 0 to 1
    vec3 velocity;
    float ageing;  // in each step
};
layout(std430, binding = 0) buffer Stars { Star stars[]; };
uniform int firstStep, steps, longestLife;
const float stepTime = 0.004, armSpeed = 0.55, core = 0.3;
uint seed;

float random() {
    seed = seed * 0x2c9277b5u + 0x7f4a7c15u;
    uint bits = (seed ^ seed >> 16) * 0x45d9f3bu;
    return float((bits ^ bits >> 15) >> 8) / 16777216.0;
}

float spread() {
    float sum = random();
    sum += random();
    return sum + random() - 1.5;
}

// A halo's pull, under which all orbits beyond the core have the same speed.
vec3 gravity(vec3 position) { return -position / (dot(position, position) + core * core); }

Star newStar(int now) {
    seed = gl_GlobalInvocationID.x * 0x9e3779b1u ^ uint(now) * 0x85ebca77u;
    bool inBulge = gl_GlobalInvocationID.x % 8 == 0, inArm = gl_GlobalInvocationID.x % 8 > 2;
    float radius = random();
    radius = inBulge ? 0.45 * radius * radius * radius : 0.2 + 2.1 * radius * (0.6 + 0.4 * random());
    float angle = inArm ? 3.14159 * floor(2 * random()) - 3.4 * log(radius + 0.2) : 6.28319 * random();
    angle += armSpeed * stepTime * now;
    vec3 position = radius * vec3(cos(angle), 0, sin(angle));
    position += vec3(spread(), spread(), spread()) * (inBulge ? vec3(0.14, 0.11, 0.14) : vec3(0.22, 0.04, 0.22));
    vec3 velocity = vec3(-position.z, 0, position.x) * inversesqrt(dot(position, position) + core * core);
    return Star(position, 0, velocity, mix(1, 2, random()) / longestLife);
}

void main() {
    Star star = stars[gl_GlobalInvocationID.x];
    if (firstStep == 0) {
        star = newStar(0);
        star.age = random();
    }
    for (int now = firstStep; now < firstStep + steps; ++now) {
        star.velocity += stepTime * gravity(star.position);
        star.position += stepTime * star.velocity;
        star.age += star.ageing;
        if (star.age >= 1) star = newStar(now);
    }
    stars[gl_GlobalInvocationID.x] = star;
})";

constexpr const char* kStarVertexShader = R"(#version 430
uniform mat4 viewProjection;
uniform float viewHeight;
in vec4 position;  // and the age
out vec3 light;
void main() {
    gl_Position = viewProjection * vec4(position.xyz, 1);
    float age = position.w, radius = length(position.xyz);
    vec3 color = mix(vec3(0.22, 0.45, 1), vec3(1, 0.55, 0.25), clamp(0.4 * age + 1.25 - 1.3 * radius, 0, 1));
    float size = 0.02, power = 0.17;
    if (gl_VertexID % 7 == 0) size = 0.3, power = 0.007;  // a cloud of gas
    if (gl_VertexID % 389 == 0) size = 0.03, power = 2.5;  // a giant
    if (gl_VertexID % 176 == 5) size = 0.045, power = 0.45, color = vec3(1, 0.16, 0.35);  // a nebula
    // A star that is smaller than a sprite can be spreads the same light more thinly.
    float pixels = size * viewHeight / gl_Position.w;
    gl_PointSize = max(pixels, 2);
    light = color * power * 4 * age * (1 - age) * pow(pixels / gl_PointSize, 2);
})";

constexpr const char* kStarFragmentShader = R"(#version 430
in vec3 light;
out vec4 color;
void main() {
    vec2 offset = 2 * gl_PointCoord - 1;
    float falloff = max(1 - dot(offset, offset), 0);
    color = vec4(3 * light * falloff * falloff, 0);
})";

constexpr const char* kScreenShader = R"(#version 430
void main() { gl_Position = vec4(4 * (gl_VertexID & 1) - 1, 2 * (gl_VertexID & 2) - 1, 0, 1); }
)";

constexpr const char* kExposureShader = R"(#version 430
uniform sampler2D starlight;
out vec4 color;
void main() {
    vec3 light = texelFetch(starlight, ivec2(gl_FragCoord.xy), 0).rgb + vec3(0.001, 0.0015, 0.005);
    color = vec4(pow(light / (light + 1), vec3(1 / 1.7)), 1);
})";

class Particles : public Scene {
public:
    Particles() {
        camera = {.target = {0, -0.2f, 0}, .distance = 5.3f, .pitch = 0.72f};
        GLuint stars = 0;
        glGenBuffers(1, &stars);
        glBindBuffer(GL_ARRAY_BUFFER, stars);
        glBufferData(GL_ARRAY_BUFFER, kStars * sizeof(Star), nullptr, GL_DYNAMIC_COPY);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, stars);
        glVertexAttribPointer(kPosition, 4, GL_FLOAT, false, sizeof(Star), nullptr);
        glEnableVertexAttribArray(kPosition);
        glEnable(GL_PROGRAM_POINT_SIZE);
        glBlendFunc(GL_ONE, GL_ONE);
    }

    void draw(const Frame& frame) override {
        simulateUntil(kLongestLife + static_cast<int>(frame.time * kStepsPerSecond));
        glDisable(GL_DEPTH_TEST);
        starlight_.bind(frame.size);
        glClearColor(0, 0, 0, 0);
        glClear(GL_COLOR_BUFFER_BIT);
        stars_.use();
        stars_.set("viewProjection", frame.projection * frame.view);
        stars_.set("viewHeight", static_cast<float>(frame.size.y));
        glEnable(GL_BLEND);
        glDrawArrays(GL_POINTS, 0, kStars);
        glDisable(GL_BLEND);

        bindDefaultFramebuffer(frame.size);
        exposure_.use();
        exposure_.setTexture("starlight", 0, starlight_.texture());
        glDrawArrays(GL_TRIANGLES, 0, 3);
    }

private:
    // Steps have one length, so a moment looks the same however many frames led to it.
    void simulateUntil(int step) {
        if (step <= stepsDone_) return;
        simulation_.use();
        simulation_.set("longestLife", kLongestLife);
        simulation_.set("firstStep", stepsDone_);
        simulation_.set("steps", step - stepsDone_);
        glDispatchCompute(kStars / kGroupSize, 1, 1);
        glMemoryBarrier(GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT);
        stepsDone_ = step;
    }

    Program simulation_{{{GL_COMPUTE_SHADER, kSimulation}}};
    Program stars_{kStarVertexShader, kStarFragmentShader}, exposure_{kScreenShader, kExposureShader};
    Target starlight_{{GL_RGBA16F}};
    int stepsDone_ = 0;
};

const bool kExhibited =
    exhibit<Particles>({"particles", Api::Core43, "A galaxy of 65,536 stars that a compute shader moves", "", 0});

}  // namespace
}  // namespace gallery::particles_scene
