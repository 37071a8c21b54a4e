// The workloads of OpenGL 4.3: compute shaders and tessellation. Each checks its result against the host's.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "gl.h"

namespace bench {
namespace {

struct Workload {
    std::function<void()> run;
    std::function<bool()> isRight;
};

std::vector<GLuint> randomWords(size_t count) {
    std::vector<GLuint> words(count);
    GLuint state = 1;
    for (GLuint& word : words) {
        state = state * 1664525 + 1013904223;
        word = state ^ state >> 15;
    }
    return words;
}

GLuint newStorage(size_t words, const GLuint* contents) {
    GLuint buffer = 0;
    GL(glGenBuffers)(1, &buffer);
    GL(glBindBuffer)(GL_SHADER_STORAGE_BUFFER, buffer);
    GL(glBufferData)(GL_SHADER_STORAGE_BUFFER, static_cast<GLsizeiptr>(4 * words), contents, GL_DYNAMIC_COPY);
    return buffer;
}

GLuint bindNewTexture(GLenum format, int width, int height) {
    GLuint texture = 0;
    GL(glGenTextures)(1, &texture);
    GL(glBindTexture)(GL_TEXTURE_2D, texture);
    GL(glTexStorage2D)(GL_TEXTURE_2D, 1, format, width, height);
    return texture;
}

// The sum of four million words, by the textbook tree: each group halves its shared array, with a barrier between
// steps.
Workload reduction() {
    constexpr GLuint kWords = 1 << 22, kWordsPerGroup = 512;
    useStages({{GL_COMPUTE_SHADER, R"(
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly buffer Terms { uint terms[]; };
layout(std430, binding = 1) writeonly buffer Sums { uint sums[]; };
layout(location = 0) uniform uint count;
shared uint partial[256];
uint term(uint i) { return i < count ? terms[i] : 0u; }
void main() {
    uint here = gl_LocalInvocationID.x, first = gl_WorkGroupID.x * 512u + here;
    partial[here] = term(first) + term(first + 256u);
    barrier();
    for (uint stride = 128u; stride > 0u; stride >>= 1) {
        if (here < stride) partial[here] += partial[here + stride];
        barrier();
    }
    if (here == 0u) sums[gl_WorkGroupID.x] = partial[0];
})"}});
    const std::vector<GLuint> terms = randomWords(kWords);
    std::vector<GLuint> counts = {kWords}, buffers = {newStorage(kWords, terms.data())};
    while (counts.back() > 1) {
        counts.push_back((counts.back() + kWordsPerGroup - 1) / kWordsPerGroup);
        buffers.push_back(newStorage(counts.back(), nullptr));
    }
    const auto run = [=] {
        for (size_t pass = 0; pass + 1 < counts.size(); ++pass) {
            GL(glBindBufferBase)(GL_SHADER_STORAGE_BUFFER, 0, buffers[pass]);
            GL(glBindBufferBase)(GL_SHADER_STORAGE_BUFFER, 1, buffers[pass + 1]);
            GL(glUniform1ui)(0, counts[pass]);
            GL(glDispatchCompute)(counts[pass + 1], 1, 1);
            GL(glMemoryBarrier)(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
        }
    };
    const auto isRight = [expected = std::accumulate(terms.begin(), terms.end(), GLuint{0})] {
        GLuint sum = 0;
        GL(glGetBufferSubData)(GL_SHADER_STORAGE_BUFFER, 0, sizeof sum, &sum);
        return sum == expected;
    };
    return {run, isRight};
}

// A 5x5 Gaussian blur from one RGBA8 image to another, at 1080p.
Workload imageFilter() {
    static constexpr int kWidth = 1920, kHeight = 1080, kGroupSide = 16;
    useStages({{GL_COMPUTE_SHADER, R"(
layout(local_size_x = 16, local_size_y = 16) in;
layout(rgba8, binding = 0) readonly uniform image2D source;
layout(rgba8, binding = 1) writeonly uniform image2D target;
const float weights[5] = float[](1, 4, 6, 4, 1);
void main() {
    ivec2 here = ivec2(gl_GlobalInvocationID.xy), size = imageSize(source);
    if (any(greaterThanEqual(here, size))) return;
    vec4 sum = vec4(0);
    for (int y = -2; y <= 2; ++y) {
        for (int x = -2; x <= 2; ++x)
            sum += weights[x + 2] * weights[y + 2] * imageLoad(source, clamp(here + ivec2(x, y), ivec2(0), size - 1));
    }
    imageStore(target, here, sum / 256.0);
})"}});
    const std::vector<GLuint> source = randomWords(size_t{kWidth} * kHeight);
    GL(glBindImageTexture)(0, bindNewTexture(GL_RGBA8, kWidth, kHeight), 0, GL_FALSE, 0, GL_READ_ONLY, GL_RGBA8);
    GL(glTexSubImage2D)(GL_TEXTURE_2D, 0, 0, 0, kWidth, kHeight, GL_RGBA, GL_UNSIGNED_BYTE, source.data());
    GL(glBindImageTexture)(1, bindNewTexture(GL_RGBA8, kWidth, kHeight), 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    const auto run = [] {
        GL(glDispatchCompute)(kWidth / kGroupSide, (kHeight + kGroupSide - 1) / kGroupSide, 1);
        GL(glMemoryBarrier)(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT);
    };
    const auto blurred = [source](int column, int row, int shift) {
        constexpr std::array kWeights = {1u, 4u, 6u, 4u, 1u};
        GLuint sum = 0;
        for (int y = 0; y < 5; ++y) {
            for (int x = 0; x < 5; ++x) {
                const int at =
                    std::clamp(row + y - 2, 0, kHeight - 1) * kWidth + std::clamp(column + x - 2, 0, kWidth - 1);
                sum += kWeights[x] * kWeights[y] * (source[at] >> shift & 255);
            }
        }
        return sum / 256.0;
    };
    const auto isRight = [blurred] {
        std::vector<GLuint> target(size_t{kWidth} * kHeight);
        GL(glGetTexImage)(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, target.data());
        // A prime step visits every row and column.
        for (int at = 0; at < kWidth * kHeight; at += 13) {
            for (const int shift : {0, 8, 16, 24})
                if (std::abs((target[at] >> shift & 255) - blurred(at % kWidth, at / kWidth, shift)) > 1) return false;
        }
        return true;
    };
    return {run, isRight};
}

// Of the terrain at a point of the unit square, between 0 and 1.
float heightAt(float u, float v) {
    return 0.5f + 0.3f * std::sin(19 * u) * std::cos(23 * v) + 0.12f * std::sin(47 * u + 31 * v) +
           0.03f * std::cos(131 * u) * std::sin(149 * v);
}

void bindHeightMap() {
    constexpr int kSide = 1024;
    const auto centre = [](int texel) { return (static_cast<float>(texel) + 0.5f) / kSide; };
    std::vector<float> heights(size_t{kSide} * kSide);
    for (int i = 0; i < kSide * kSide; ++i) heights[i] = heightAt(centre(i % kSide), centre(i / kSide));
    bindNewTexture(GL_R16, kSide, kSide);
    GL(glTexSubImage2D)(GL_TEXTURE_2D, 0, 0, 0, kSide, kSide, GL_RED, GL_FLOAT, heights.data());
    GL(glTexParameteri)(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
        GL(glTexParameteri)(GL_TEXTURE_2D, axis, GL_CLAMP_TO_EDGE);
}

void bindFramebuffer(int width, int height) {
    GLuint framebuffer = 0;
    GL(glGenFramebuffers)(1, &framebuffer);
    GL(glBindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
    GL(glFramebufferTexture)(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, bindNewTexture(GL_RGBA8, width, height), 0);
    GL(glFramebufferTexture)
    (GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, bindNewTexture(GL_DEPTH_COMPONENT24, width, height), 0);
    GL(glViewport)(0, 0, width, height);
}

// 32 by 32 patches over a height map at 1280x720, finer towards the eye: about half a million triangles.
Workload terrain() {
    static constexpr int kWidth = 1280, kHeight = 720, kPatches = 32 * 32;
    // The eye looks north and down by 37 degrees, whose sine is 0.6.
    static constexpr float kEyeHeight = 0.3f, kRelief = 0.08f, kZoom = 2.5f;
    const std::string scene = "const vec3 eye = vec3(0.5, 0, " + std::to_string(kEyeHeight) +
                              "); const float relief = " + std::to_string(kRelief) +
                              ", zoom = " + std::to_string(kZoom) + "; uniform sampler2D heights;";
    useStages({{GL_VERTEX_SHADER, R"(
out vec2 corner;
void main() { corner = vec2(gl_InstanceID % 32 + gl_VertexID % 2, gl_InstanceID / 32 + gl_VertexID / 2) / 32.0; })"},
               {GL_TESS_CONTROL_SHADER, scene + R"(
layout(vertices = 4) out;
in vec2 corner[];
out vec2 point[];
float level(int a, int b) { return 9.0 / distance(eye, vec3((corner[a] + corner[b]) / 2.0, relief)); }
void main() {
    point[gl_InvocationID] = corner[gl_InvocationID];
    if (gl_InvocationID != 0) return;
    gl_TessLevelOuter = float[](level(0, 2), level(0, 1), level(1, 3), level(2, 3));
    gl_TessLevelInner = float[](level(0, 3), level(0, 3));
})"},
               {GL_TESS_EVALUATION_SHADER, scene + R"(
layout(quads, fractional_odd_spacing, ccw) in;
in vec2 point[];
out vec3 ground, normal;
float height(vec2 uv) { return textureLod(heights, uv, 0.0).r; }
void main() {
    vec2 uv = mix(mix(point[0], point[1], gl_TessCoord.x), mix(point[2], point[3], gl_TessCoord.x), gl_TessCoord.y);
    const vec2 near = vec2(0.002, 0);
    ground = vec3(uv, height(uv));
    normal = vec3(relief * (ground.z - vec2(height(uv + near), height(uv + near.yx))), near.x);
    vec3 p = vec3(uv, relief * ground.z) - eye;
    float ahead = 0.8 * p.y - 0.6 * p.z;
    gl_Position = vec4(zoom * vec2(p.x * 0.5625, 0.6 * p.y + 0.8 * p.z), ahead - 0.1, ahead);
})"},
               {GL_FRAGMENT_SHADER, R"(
in vec3 ground, normal;
out vec4 color;
void main() {
    vec3 n = normalize(normal);
    vec3 albedo = mix(vec3(0.45, 0.4, 0.35), vec3(0.2, 0.5, 0.15), smoothstep(0.75, 0.9, n.z));
    albedo = mix(albedo, vec3(0.95), smoothstep(0.75, 0.85, ground.z));
    color = vec4(albedo * (0.2 + max(dot(n, vec3(0.48, -0.36, 0.8)), 0.0)), ground.z);
})"}});
    bindFramebuffer(kWidth, kHeight);
    bindHeightMap();
    bindSquare();
    GL(glPatchParameteri)(GL_PATCH_VERTICES, 4);
    GL(glEnable)(GL_DEPTH_TEST);
    GL(glEnable)(GL_CULL_FACE);
    const auto run = [] {
        GL(glClear)(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        GL(glDrawArraysInstanced)(GL_PATCHES, 0, 4, kPatches);
    };
    // Alpha is the height. Each pixel's ray, followed to the depth that it has, must end on the terrain at that height.
    const auto isRight = [] {
        std::vector<GLuint> colors(size_t{kWidth} * kHeight);
        std::vector<float> depths(colors.size());
        GL(glReadPixels)(0, 0, kWidth, kHeight, GL_RGBA, GL_UNSIGNED_BYTE, colors.data());
        GL(glReadPixels)(0, 0, kWidth, kHeight, GL_DEPTH_COMPONENT, GL_FLOAT, depths.data());
        const auto slope = [](int pixel, int size) {
            return static_cast<float>(2 * pixel + 1 - size) / kHeight / kZoom;
        };
        for (int i = 0; i < kWidth * kHeight; ++i) {
            // Only the top of the picture can show sky.
            if (depths[i] == 1 && i / kWidth > kHeight * 2 / 3) continue;
            const float ahead = 0.05f / (1 - depths[i]), up = ahead * slope(i / kWidth, kHeight);
            const float height = heightAt(0.5f + ahead * slope(i % kWidth, kWidth), 0.8f * ahead + 0.6f * up);
            if (!(std::abs(static_cast<float>(colors[i] >> 24) / 255 - height) < 0.02f)) return false;
        }
        return true;
    };
    return {run, isRight};
}

void measure(const std::string& name, double seconds) {
    const std::map<std::string, Workload (*)()> workloads = {
        {"reduction", reduction}, {"image-filter", imageFilter}, {"terrain", terrain}};
    if (!workloads.contains(name))
        throw std::runtime_error("usage: bench_gl43 reduction | image-filter | terrain [SECONDS]");
    startGl(1, Platform::Surfaceless, Profile::Core43);
    const Workload workload = workloads.at(name)();
    const auto finishRun = [&] {
        workload.run();
        GL(glFinish)();
    };
    finishRun();
    const auto start = std::chrono::steady_clock::now();
    std::chrono::duration<double> elapsed = {};
    int runs = 0;
    for (; runs == 0 || elapsed.count() < seconds; ++runs) {
        finishRun();
        elapsed = std::chrono::steady_clock::now() - start;
    }
    if (GL(glGetError)() != GL_NO_ERROR) throw std::runtime_error("there was a GL error");
    if (!workload.isRight()) throw std::runtime_error("the result is wrong");
    const auto* renderer = reinterpret_cast<const char*>(GL(glGetString)(GL_RENDERER));
    std::printf("%s on %s: %.3f ms per run\n", name.c_str(), renderer, 1000 * elapsed.count() / runs);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
    bench::measure(argc > 1 ? argv[1] : "", argc > 2 ? std::atof(argv[2]) : 2);
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::fprintf(stderr, "bench_gl43: %s\n", error.what());
    return EXIT_FAILURE;
}
