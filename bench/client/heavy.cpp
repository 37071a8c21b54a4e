// The workloads that are sized for a GPU. Each is drawn at 1080p and finished frame by frame.
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "gl.h"

namespace bench {
namespace {

constexpr int kWidth = 1920, kHeight = 1080;
// The animation repeats, so that a frame can be checked against an earlier one.
constexpr int kPhases = 4;

using DrawFrame = std::function<void(float phase)>;

constexpr const char* kSquareShader = R"(
layout(location = 0) in vec2 corner;
uniform vec4 placement = vec4(0, 0, 1, 1);
out vec2 uv;
void main() {
    uv = corner * 0.5 + 0.5;
    gl_Position = vec4(placement.xy + corner * placement.zw, 0, 1);
})";

void drawSquare() { GL(glDrawArrays)(GL_TRIANGLE_STRIP, 0, 4); }

// Tiles of random colours with a fine grain, filtered trilinearly.
void bindNewTexture(unsigned size) {
    std::vector<GLuint> texels(size_t{size} * size);
    for (unsigned i = 0; i < texels.size(); ++i) {
        const unsigned tile = i % size / 32 + i / size / 32 * 61 + 1;
        texels[i] = (tile * 2654435761u >> 8 & 0xbfbfbf) + (i * 2246822519u >> 27) * 0x010101 + 0xff000000;
    }
    GLuint texture = 0;
    GL(glGenTextures)(1, &texture);
    GL(glBindTexture)(GL_TEXTURE_2D, texture);
    GL(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA8, size, size, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    GL(glGenerateMipmap)(GL_TEXTURE_2D);
    GL(glTexParameteri)(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
}

template <class T>
void bindNewBuffer(GLenum target, const std::vector<T>& items) {
    GLuint buffer = 0;
    GL(glGenBuffers)(1, &buffer);
    GL(glBindBuffer)(target, buffer);
    GL(glBufferData)(target, items.size() * sizeof(T), items.data(), GL_STATIC_DRAW);
}

// A field of rounded shapes on a floor, with soft shadows.
DrawFrame rayMarch() {
    const GLuint program = useProgram(kSquareShader, R"(
uniform float phase;
in vec2 uv;
out vec4 color;
float scene(vec3 p) {
    vec3 q = vec3(mod(p.x, 3.0) - 1.5, p.y - 0.6, mod(p.z, 3.0) - 1.5);
    float ball = length(q - vec3(0, 0.5, 0)) - 0.45;
    float box = length(max(abs(q) - vec3(0.5, 0.3, 0.5), 0.0)) - 0.1;
    float ring = length(vec2(length(q.xz) - 1.0, q.y)) - 0.12;
    float h = clamp(0.5 + 2.0 * (box - ball), 0.0, 1.0);
    return min(min(mix(box, ball, h) - 0.25 * h * (1.0 - h), ring), p.y);
}
void main() {
    vec3 eye = vec3(0.3 * phase, 2.6, 0), ray = normalize(vec3((uv - 0.5) * vec2(1.78, 1) - vec2(0, 0.3), 1));
    vec3 sky = vec3(0.6, 0.7, 0.9), sun = vec3(0.48, 0.8, -0.36);
    float t = 0.0;
    for (int i = 0; i < 128 && t < 60.0; ++i) {
        float d = scene(eye + t * ray);
        if (d < 0.0005 * t) break;
        t += d;
    }
    color = vec4(sky, 1);
    if (t >= 60.0) return;
    vec3 p = eye + t * ray;
    vec2 e = vec2(0.002, -0.002);
    vec3 n = normalize(e.xyy * scene(p + e.xyy) + e.yyx * scene(p + e.yyx) + e.yxy * scene(p + e.yxy) +
                       e.xxx * scene(p + e.xxx));
    float light = 1.0, s = 0.05;
    for (int i = 0; i < 32 && s < 6.0 && light > 0.01; ++i) {
        float d = scene(p + s * sun);
        light = min(light, 12.0 * d / s);
        s += max(d, 0.02);
    }
    vec3 albedo = p.y < 0.05 ? vec3(0.7) : vec3(0.9, 0.45, 0.25);
    color.rgb = mix(sky, albedo * (0.25 * sky + max(dot(n, sun), 0.0) * max(light, 0.0)), exp(-0.04 * t));
})");
    return [location = GL(glGetUniformLocation)(program, "phase")](float phase) {
        GL(glUniform1f)(location, phase);
        drawSquare();
    };
}

// A landscape of 1,000 by 500 cells that fills the frame, in one indexed draw.
DrawFrame triangles() {
    constexpr unsigned kColumns = 1000, kRows = 500;
    const GLuint program = useProgram(R"(
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 coordinates;
uniform mat4 transform;
out vec3 toEye, facing;
out vec2 uv;
void main() {
    toEye = vec3(0, -1, 3) - position;
    facing = normal;
    uv = coordinates;
    gl_Position = transform * vec4(position, 1);
})",
                                      R"(
uniform sampler2D picture;
in vec3 toEye, facing;
in vec2 uv;
out vec4 color;
void main() {
    vec3 n = normalize(facing), sun = vec3(0.48, 0.36, 0.8);
    float gloss = pow(max(dot(n, normalize(sun + normalize(toEye))), 0.0), 40.0);
    color = vec4(texture(picture, uv).rgb * (0.2 + max(dot(n, sun), 0.0)) + 0.4 * gloss, 1);
})");
    // Parabolic arcs, since the host's sine would make the picture depend on its library.
    const auto wave = [](unsigned step, unsigned period) {
        const float x = static_cast<float>(step % period) / (static_cast<float>(period) / 2) - 1, size = x < 0 ? -x : x;
        return std::array{4 * x * (1 - size), 4 - 8 * size};
    };
    std::vector<std::array<float, 8>> vertices;
    std::vector<GLuint> indices;
    for (unsigned row = 0; row <= kRows; ++row) {
        for (unsigned column = 0; column <= kColumns; ++column) {
            const float u = static_cast<float>(column) / kColumns, v = static_cast<float>(row) / kRows;
            const auto [across, slopeAcross] = wave(column, 100);
            const auto [along, slopeAlong] = wave(row, 70);
            vertices.push_back({2 * u - 1, 2 * v - 1, 0.08f * across * along, -0.2f * slopeAcross * along,
                                -0.2f * across * slopeAlong, 1, 2 * u, v});
            const GLuint here = row * (kColumns + 1) + column, above = here + kColumns + 1;
            if (row < kRows && column < kColumns)
                indices.insert(indices.end(), {here, here + 1, above, above, here + 1, above + 1});
        }
    }
    bindNewBuffer(GL_ARRAY_BUFFER, vertices);
    bindNewBuffer(GL_ELEMENT_ARRAY_BUFFER, indices);
    for (const size_t i : {0, 1, 2}) {
        GL(glVertexAttribPointer)
        (i, i < 2 ? 3 : 2, GL_FLOAT, GL_FALSE, sizeof vertices[0],
         reinterpret_cast<void*>(12 * i));  // NOLINT(performance-no-int-to-ptr)
        GL(glEnableVertexAttribArray)(i);
    }
    bindNewTexture(1024);
    GL(glEnable)(GL_DEPTH_TEST);
    return [location = GL(glGetUniformLocation)(program, "transform"), count = indices.size()](float phase) {
        const float transform[] = {1.05f, 0, 0, 0, 0, 1, 0.5f, 0.1f, 0, 0.6f, -0.5f, 0, 0.01f * phase, 0.05f, 0, 1};
        GL(glUniformMatrix4fv)(location, 1, GL_FALSE, transform);
        GL(glDrawElements)(GL_TRIANGLES, count, GL_UNSIGNED_INT, nullptr);
    };
}

DrawFrame layers() {
    const GLuint program = useProgram(kSquareShader, R"(
uniform sampler2D picture;
uniform vec3 layer;
in vec2 uv;
out vec4 color;
void main() { color = vec4(texture(picture, uv * vec2(1.78, 1) * layer.z + layer.xy).rgb, 0.2); })");
    bindNewTexture(1024);
    GL(glTexParameteri)(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    GL(glEnable)(GL_BLEND);
    GL(glBlendFuncSeparate)(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    return [location = GL(glGetUniformLocation)(program, "layer")](float phase) {
        for (int i = 0; i < 20; ++i) {
            const auto number = static_cast<float>(i);
            GL(glUniform3f)(location, 0.13f * number + 0.01f * phase, 0.07f * number, 1.2f - 0.04f * number);
            drawSquare();
        }
    };
}

// Each has a place and a colour of its own.
DrawFrame smallDraws() {
    constexpr int kColumns = 100, kRows = 50;
    const GLuint program = useProgram(kSquareShader, R"(
uniform sampler2D picture;
uniform vec3 tint;
in vec2 uv;
out vec4 color;
void main() { color = vec4(texture(picture, uv).rgb * tint, 1); })");
    bindNewTexture(64);
    const GLint placement = GL(glGetUniformLocation)(program, "placement"),
                tint = GL(glGetUniformLocation)(program, "tint");
    return [=](float phase) {
        for (int row = 0; row < kRows; ++row) {
            for (int column = 0; column < kColumns; ++column) {
                const float x = (static_cast<float>(column) + 0.5f) / kColumns,
                            y = (static_cast<float>(row) + 0.5f) / kRows;
                GL(glUniform4f)(placement, 2 * x - 1, 2 * y - 1, 0.8f / kColumns, 0.8f / kRows);
                GL(glUniform3f)(tint, x, y, 1 - 0.2f * phase);
                drawSquare();
            }
        }
    };
}

void bindFramebuffer() {
    GLuint framebuffer = 0, images[2] = {};
    GL(glGenFramebuffers)(1, &framebuffer);
    GL(glBindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
    GL(glGenRenderbuffers)(2, images);
    for (const int i : {0, 1}) {
        GL(glBindRenderbuffer)(GL_RENDERBUFFER, images[i]);
        GL(glRenderbufferStorage)(GL_RENDERBUFFER, i == 0 ? GL_RGBA8 : GL_DEPTH_COMPONENT24, kWidth, kHeight);
        GL(glFramebufferRenderbuffer)
        (GL_FRAMEBUFFER, i == 0 ? GL_COLOR_ATTACHMENT0 : GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, images[i]);
    }
    GL(glViewport)(0, 0, kWidth, kHeight);
    GL(glClearColor)(0, 0, 0, 1);
}

std::string readPicture() {
    std::string pixels(size_t{4} * kWidth * kHeight, 0);
    GL(glReadPixels)(0, 0, kWidth, kHeight, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    if (GL(glGetError)() != GL_NO_ERROR) throw std::runtime_error("there was a GL error");
    return pixels;
}

void run(const std::string& name, double seconds, bool checksEveryFrame) {
    const std::map<std::string, DrawFrame (*)()> workloads = {
        {"ray-march", rayMarch}, {"triangles", triangles}, {"layers", layers}, {"draws", smallDraws}};
    if (!workloads.contains(name))
        throw std::runtime_error("usage: bench_heavy ray-march | triangles | layers | draws [SECONDS [--check]]");
    startGl(1, Platform::FirstDevice);
    bindFramebuffer();
    bindSquare();
    const DrawFrame draw = workloads.at(name)();
    const auto drawFrame = [&](int number) {
        GL(glClear)(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        draw(static_cast<float>(number % kPhases));
        GL(glFinish)();
    };

    std::array<std::string, kPhases> pictures;
    for (int phase = 0; phase < kPhases; ++phase) {
        drawFrame(phase);
        pictures[phase] = readPicture();
    }
    if (pictures[0] == pictures[1]) throw std::runtime_error("nothing was drawn");
    const auto start = std::chrono::steady_clock::now();
    std::chrono::duration<double> elapsed = {};
    int frames = 0;
    for (bool last = false; !last; ++frames) {
        drawFrame(frames);
        elapsed = std::chrono::steady_clock::now() - start;
        last = elapsed.count() >= seconds;
        if ((last || checksEveryFrame) && readPicture() != pictures[frames % kPhases])
            throw std::runtime_error("frame " + std::to_string(frames) + " is wrong");
    }
    const auto* renderer = reinterpret_cast<const char*>(GL(glGetString)(GL_RENDERER));
    std::printf("%s on %s: %.4f ms per frame\n", name.c_str(), renderer, 1000 * elapsed.count() / frames);
    std::printf("%d frames, hash %zx\n", frames,
                std::hash<std::string>()(pictures[0] + pictures[1] + pictures[2] + pictures[3]));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
    bench::run(argc > 1 ? argv[1] : "", argc > 2 ? std::atof(argv[2]) : 2,
               argc > 3 && argv[3] == std::string_view("--check"));
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::fprintf(stderr, "bench_heavy: %s\n", error.what());
    return EXIT_FAILURE;
}
