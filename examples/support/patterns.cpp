// Computes noise and pictures.
#include "examples/support/patterns.h"

#include <cmath>

namespace gallery {
namespace {

using glm::mix, glm::smoothstep;

float smoothNoise(vec2 uv, int cells) {
    const vec2 place = glm::fract(uv) * static_cast<float>(cells);
    const vec2 weight = smoothstep(0.0f, 1.0f, glm::fract(place));
    const auto corner = [&](int x, int y) {
        const ivec2 cell = (ivec2(place) + ivec2(x, y)) % cells;
        return hash(cell.x + 1000 * cells, cell.y);
    };
    return mix(mix(corner(0, 0), corner(1, 0), weight.x), mix(corner(0, 1), corner(1, 1), weight.x), weight.y);
}

// `height` is measured from the shore.
vec3 aboveTheLake(float x, float height) {
    vec3 color = mix(vec3(1, 0.62f, 0.3f), vec3(0.16f, 0.2f, 0.48f), smoothstep(0.1f, 0.75f, height));
    color = mix(color, vec3(1, 0.6f, 0.55f), 0.7f * smoothstep(0.55f, 0.8f, noise({x, 4 * height}, 3, 4)));
    const float fromSun = glm::length(vec2((x - 0.66f) * 4 / 3, height - 0.38f));
    color += vec3(1, 0.9f, 0.6f) * (smoothstep(0.07f, 0.06f, fromSun) + 0.4f * std::exp(-9 * fromSun));
    for (const float nearness : {0.0f, 0.5f, 1.0f}) {
        const float ridge = mix(0.42f, 0.16f, nearness) * noise({x, 0.4f * nearness}, 4, 5) + 0.07f * (1 - nearness);
        const vec3 rock = mix(vec3(0.56f, 0.36f, 0.48f), vec3(0.08f, 0.09f, 0.18f), nearness);
        color = mix(color, rock, smoothstep(0.003f, 0.0f, height - ridge));
    }
    return color;
}

}  // namespace

float hash(int x, int y) {
    uint32_t bits = static_cast<uint32_t>(x) * 0x9e3779b1 + static_cast<uint32_t>(y) * 0x7f4a7c15 + 1;
    for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 15) * 0x2c1b3c6d;
    return static_cast<float>(bits >> 8) / (1 << 24);
}

float noise(vec2 uv, int cells, int layers) {
    float sum = 0, total = 0, weight = 1;
    for (int layer = 0; layer < layers; ++layer, weight /= 2) {
        sum += weight * smoothNoise(uv, cells << layer);
        total += weight;
    }
    return sum / total;
}

vec3 hue(float turn) { return 0.55f + 0.45f * glm::cos(2 * kPi * (turn - vec3(0, 1, 2) / 3.0f)); }

Image checkers(vec3 light, vec3 dark) {
    return paint({128, 128}, [&](vec2 uv) { return (uv.x < 0.5f) == (uv.y < 0.5f) ? light : dark; });
}

Image landscape() {
    return paint({512, 384}, [](vec2 uv) {
        const float height = uv.y - 0.3f;
        if (height >= 0) return aboveTheLake(uv.x, height);
        const float ripple = 0.25f * height * (noise({uv.x, 12 * uv.y}, 5, 1) - 0.5f);
        return vec3(0.7f, 0.75f, 0.85f) * aboveTheLake(uv.x + ripple, -1.6f * height);
    });
}

vec3 surroundings(vec3 direction) {
    constexpr vec3 kHaze = {0.95f, 0.85f, 0.72f};
    direction = glm::normalize(direction);
    const float clearness = smoothstep(0.0f, 0.3f, std::abs(direction.y));
    const vec2 place = vec2(direction.x, direction.z) / (std::abs(direction.y) + 0.03f);
    if (direction.y < 0) {
        const float side = smoothstep(-0.05f, 0.05f, std::sin(4 * place.x) * std::sin(4 * place.y));
        return mix(kHaze, mix(vec3(0.45f, 0.2f, 0.12f), vec3(0.85f, 0.7f, 0.5f), side), clearness);
    }
    const vec3 sky = mix(vec3(0.2f, 0.42f, 0.8f), vec3(1), smoothstep(0.5f, 0.75f, noise(0.15f * place, 6, 3)));
    const float sun = std::exp(150 * (glm::dot(direction, glm::normalize(vec3(-1, 2, 2))) - 1));
    return mix(kHaze, sky, clearness) + 2 * sun;
}

}  // namespace gallery
