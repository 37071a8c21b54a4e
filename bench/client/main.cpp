// The workloads that measure a driver's overheads: starting, compiling, and drawing very little many times.
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <stdexcept>
#include <string>

#include "gl.h"

namespace bench {
namespace {

constexpr const char* kVertexShader = R"(
layout(location = 0) in vec2 corner;
uniform vec4 placement = vec4(0, 0, 1, 1);
out vec2 uv;
void main() {
    uv = corner * 0.5 + 0.5;
    gl_Position = vec4(placement.xy + corner * placement.zw, 0, 1);
})";

class Stopwatch {
public:
    double milliseconds() const { return std::chrono::duration<double, std::milli>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

// The processor time of this thread, so that a client's work takes longer when the driver has its core.
double threadMilliseconds() {
    timespec time = {};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
}

void drawSquare() { GL(glDrawArrays)(GL_TRIANGLE_STRIP, 0, 4); }

GLuint bindNewTexture(unsigned seed) {
    constexpr int kSize = 16;
    std::array<GLuint, size_t{kSize}* kSize> texels = {};
    for (GLuint& texel : texels) texel = (seed = seed * 1664525 + 1013904223) >> 8 | 0xff000000;
    GLuint texture = 0;
    GL(glGenTextures)(1, &texture);
    GL(glBindTexture)(GL_TEXTURE_2D, texture);
    GL(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA8, kSize, kSize, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    GL(glGenerateMipmap)(GL_TEXTURE_2D);
    GL(glTexParameteri)(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    return texture;
}

double firstPixel() {
    const Stopwatch stopwatch;
    startGl(64);
    bindSquare();
    useProgram(kVertexShader, "in vec2 uv; out vec4 color; void main() { color = vec4(uv, 0.5, 1); }");
    drawSquare();
    requireDrawnAt(0, 0);
    return stopwatch.milliseconds();
}

// A textured and lit material. Each number gives other operations and constants, so that no cache can help.
std::string material(int number) {
    constexpr const char* kSteps[] = {"albedo = sqrt(albedo)", "albedo = albedo.gbr * uv.x",
                                      "normal = normalize(normal + albedo)", "albedo = smoothstep(0.1, 0.9, albedo)",
                                      "if (uv.y > albedo.r) albedo = 1.0 - albedo"};
    std::string text =
        "uniform sampler2D picture; uniform vec3 light = vec3(0.6, 0, 0.8); in vec2 uv; out vec4 color;\n"
        "void main() {\n"
        "vec3 albedo = texture(picture, uv).rgb, normal = normalize(vec3(uv - 0.5, 1));\n";
    for (int digits = number, i = 0; i < 3; ++i, digits /= 5) text.append(kSteps[digits % 5]).append(";\n");
    return text + "float gloss = pow(max(reflect(-light, normal).z, 0.0), " + std::to_string(8 + number) + ".5);\n" +
           "color = vec4(albedo * (0.1 + max(dot(normal, light), 0.0)) + gloss, 1);\n}";
}

double hundredPrograms() {
    constexpr int kSide = 10, kCell = 16;
    startGl(kSide * kCell);
    bindSquare();
    bindNewTexture(1);
    GL(glFinish)();
    const Stopwatch stopwatch;
    for (int number = 0; number < kSide * kSide; ++number) {
        useProgram(kVertexShader, material(number));
        GL(glViewport)(number % kSide * kCell, number / kSide * kCell, kCell, kCell);
        drawSquare();
    }
    for (int number = 0; number < kSide * kSide; ++number)
        requireDrawnAt(number % kSide * kCell, number / kSide * kCell);
    return stopwatch.milliseconds();
}

double smallDraws(double seconds) {
    constexpr int kSide = 100, kCell = 8;
    startGl(kSide * kCell);
    bindSquare();
    const GLuint program = useProgram(kVertexShader,
                                      "uniform sampler2D picture; in vec2 uv; out vec4 color;\n"
                                      "void main() { color = texture(picture, uv); }");
    const GLint placement = GL(glGetUniformLocation)(program, "placement");
    std::array<GLuint, 64> textures = {};
    for (size_t i = 0; i < textures.size(); ++i) textures[i] = bindNewTexture(i);

    const auto centre = [](int cell) { return static_cast<float>(2 * cell + 1) / kSide - 1; };
    const auto drawFrame = [&] {
        GL(glClear)(GL_COLOR_BUFFER_BIT);
        for (int i = 0; i < kSide * kSide; ++i) {
            GL(glUniform4f)(placement, centre(i % kSide), centre(i / kSide), 1.f / kSide, 1.f / kSide);
            GL(glBindTexture)(GL_TEXTURE_2D, textures[i % textures.size()]);
            drawSquare();
        }
        GL(glFinish)();
        requireDrawnAt(kSide * kCell - 1, kSide * kCell - 1);
    };
    drawFrame();
    const Stopwatch stopwatch;
    int frames = 0;
    for (; frames == 0 || stopwatch.milliseconds() < 1000 * seconds; ++frames) drawFrame();
    return stopwatch.milliseconds() / frames;
}

// A simulator's loop: it computes a step, draws it, and takes the picture of the step before. With no work given, it
// times the drawing alone.
double lateReadBack(double seconds, double workMilliseconds) {
    constexpr int kSide = 512;
    constexpr GLsizeiptr kBytes = GLsizeiptr{4} * kSide * kSide;
    startGl(kSide);
    bindSquare();
    const GLuint program =
        useProgram(kVertexShader,
                   "uniform float red; in vec2 uv; out vec4 color;\n"
                   "void main() { vec2 z = uv; for (int i = 0; i < 24; ++i) z = sin(3 * z.yx + uv);\n"
                   "color = vec4(red, abs(z), 1); }");
    std::array<GLuint, 2> buffers = {};
    GL(glGenBuffers)(2, buffers.data());
    for (const GLuint buffer : buffers) {
        GL(glBindBuffer)(GL_PIXEL_PACK_BUFFER, buffer);
        GL(glBufferData)(GL_PIXEL_PACK_BUFFER, kBytes, nullptr, GL_STREAM_READ);
    }
    const auto step = [&](int frame) {
        for (const double start = threadMilliseconds(); threadMilliseconds() - start < workMilliseconds;) {
        }
        GL(glUniform1f)(GL(glGetUniformLocation)(program, "red"), static_cast<float>(frame % 256) / 255);
        drawSquare();
        GL(glBindBuffer)(GL_PIXEL_PACK_BUFFER, buffers[frame % 2]);
        GL(glReadPixels)(0, 0, kSide, kSide, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
        GL(glFlush)();
        if (frame == 0) return;
        GL(glBindBuffer)(GL_PIXEL_PACK_BUFFER, buffers[(frame - 1) % 2]);
        const auto* pixels = static_cast<const GLubyte*>(GL(glMapBuffer)(GL_PIXEL_PACK_BUFFER, GL_READ_ONLY));
        if (pixels[kBytes - 4] != (frame - 1) % 256) throw std::runtime_error("a frame was read back wrongly");
        GL(glUnmapBuffer)(GL_PIXEL_PACK_BUFFER);
    };
    step(0);
    GL(glFinish)();
    const Stopwatch stopwatch;
    int frames = 0;
    while (frames == 0 || stopwatch.milliseconds() < 1000 * seconds) step(++frames);
    GL(glFinish)();
    return stopwatch.milliseconds() / frames;
}

void run(const std::string& workload, double seconds, double workMilliseconds) {
    double milliseconds = 0;
    if (workload == "first-pixel") {
        milliseconds = firstPixel();
    } else if (workload == "programs") {
        milliseconds = hundredPrograms();
    } else if (workload == "small-draws") {
        milliseconds = smallDraws(seconds);
    } else if (workload == "late-read-back") {
        milliseconds = lateReadBack(seconds, workMilliseconds);
    } else {
        throw std::runtime_error(
            "usage: bench_client first-pixel | programs | small-draws [SECONDS] | late-read-back [SECONDS [WORK_MS]]");
    }
    const auto* renderer = reinterpret_cast<const char*>(GL(glGetString)(GL_RENDERER));
    std::printf("%s on %s: %.3f ms per run\n", workload.c_str(), renderer, milliseconds);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
    bench::run(argc > 1 ? argv[1] : "", argc > 2 ? std::atof(argv[2]) : 2, argc > 3 ? std::atof(argv[3]) : 0);
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::fprintf(stderr, "bench_client: %s\n", error.what());
    return EXIT_FAILURE;
}
