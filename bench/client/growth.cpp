// One small scene, with more triangles, draws, views or pixels on request, and a context that only waits.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <stdexcept>
#include <thread>

#include "gl.h"

namespace bench {
namespace {

constexpr const char* kVertexShader = R"(
layout(location = 0) in vec2 corner;
uniform float depth;
out vec2 uv;
void main() {
    uv = corner;
    gl_Position = vec4(2.0 * uv - 1.0, depth, 1);
})";

// Each view is a square viewport of its own, in which all the triangles are drawn.
struct Load {
    int triangles = 100'000, draws = 10, views = 1, side = 500;
};

Load loadOf(const std::string& what, int factor) {
    if (what == "triangles") return {.triangles = 100'000 * factor};
    if (what == "draws") return {.triangles = 40'000 * factor, .draws = 10'000 * factor};
    if (what == "views") return {.triangles = 10'000, .views = 16 * factor, .side = 128};
    if (what == "pixels") return {.side = static_cast<int>(500 * std::sqrt(factor))};
    if (what == "idle") return {};
    throw std::runtime_error("usage: bench_growth triangles | draws | views | pixels | idle  FACTOR SECONDS");
}

// Triangles of a few pixels each, in rows over the viewport, which start again at the bottom when it is full. They
// are in a buffer that never changes, so that whatever a driver derives from one counts towards its memory.
void bindRowsOfTriangles(int triangles) {
    bindSquare();
    GL(glBufferData)(GL_ARRAY_BUFFER, GLsizeiptr{24} * triangles, nullptr, GL_STATIC_DRAW);
    auto* next = static_cast<float*>(GL(glMapBuffer)(GL_ARRAY_BUFFER, GL_WRITE_ONLY));
    if (!next) throw std::runtime_error("there is no memory for the triangles");
    for (int triangle = 0; triangle < triangles; ++triangle) {
        const int column = triangle % 100, row = triangle / 100 % 100;
        for (const int cells : {column, row, column + 2, row, column, row + 2})
            *next++ = static_cast<float>(cells) / 100;
    }
    GL(glUnmapBuffer)(GL_ARRAY_BUFFER);
}

double millisecondsOf(const std::string& what, int factor, double seconds) {
    using Clock = std::chrono::steady_clock;
    const Load load = loadOf(what, factor);
    const int columns = static_cast<int>(std::ceil(std::sqrt(load.views)));
    startGl(columns * load.side);
    bindRowsOfTriangles(load.triangles);
    const GLuint program =
        useProgram(kVertexShader, "in vec2 uv; out vec4 color; void main() { color = vec4(uv, 0.5, 1); }");
    const GLint depth = GL(glGetUniformLocation)(program, "depth");
    const auto drawFrame = [&] {
        GL(glClear)(GL_COLOR_BUFFER_BIT);
        const int vertices = 3 * load.triangles / load.draws;
        for (int view = 0; view < load.views; ++view) {
            GL(glViewport)(view % columns * load.side, view / columns * load.side, load.side, load.side);
            for (int draw = 0; draw < load.draws; ++draw) {
                GL(glUniform1f)(depth, static_cast<float>(draw) / static_cast<float>(load.draws));
                GL(glDrawArrays)(GL_TRIANGLES, draw * vertices, vertices);
            }
        }
        requireDrawnAt(1, 1);
    };
    // The second frame is the first that can tell a mesh from a stream of vertices.
    drawFrame();
    drawFrame();

    const std::chrono::duration<double> duration(seconds);
    if (what == "idle") {
        const std::clock_t before = std::clock();
        std::this_thread::sleep_for(duration);
        return 1000.0 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / seconds;
    }
    const Clock::time_point start = Clock::now();
    int frames = 0;
    for (; frames == 0 || Clock::now() - start < duration; ++frames) drawFrame();
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count() / frames;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
    const std::string what = argc == 4 ? argv[1] : "";
    bench::loadOf(what, 1);
    const double milliseconds = bench::millisecondsOf(what, std::atoi(argv[2]), std::atof(argv[3]));
    const auto* renderer = reinterpret_cast<const char*>(GL(glGetString)(GL_RENDERER));
    std::printf("%s on %s: %.3f ms per %s\n", what.c_str(), renderer, milliseconds,
                what == "idle" ? "second" : "frame");
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::fprintf(stderr, "bench_growth: %s\n", error.what());
    return EXIT_FAILURE;
}
