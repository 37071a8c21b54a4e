// Uses of GL whose cost could grow with an object's size and not with the change, or that convert many texels. Each is
// timed in the processor time of the whole process.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <random>
#include <stdexcept>
#include <vector>

#include "gl.h"

namespace bench {
namespace {

constexpr int kLarge = 2048, kWindow = 1024;
using Step = std::function<void()>;

std::vector<GLubyte> noise(size_t bytes) {
    std::vector<GLubyte> result(bytes);
    std::minstd_rand random;
    for (GLubyte& byte : result) byte = static_cast<GLubyte>(random() >> 8);
    return result;
}

GLuint bindNewTexture() {
    GLuint texture = 0;
    GL(glGenTextures)(1, &texture);
    GL(glBindTexture)(GL_TEXTURE_2D, texture);
    GL(glTexParameteri)(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    return texture;
}

void drawTextured(int side) {
    GL(glViewport)(0, 0, side, side);
    GL(glEnable)(GL_TEXTURE_2D);
    GL(glBegin)(GL_TRIANGLE_STRIP);
    for (const auto [x, y] : {std::array{0.f, 0.f}, {1.f, 0.f}, {0.f, 1.f}, {1.f, 1.f}}) {
        GL(glTexCoord2f)(x, y);
        GL(glVertex2f)(2 * x - 1, 2 * y - 1);
    }
    GL(glEnd)();
}

// Triangles of a few pixels, all over the window.
std::vector<float> smallTriangles(size_t vertices) {
    std::vector<float> positions;
    std::minstd_rand random;
    std::uniform_real_distribution<float> anywhere(-1, 1);
    while (positions.size() < 3 * vertices) {
        const float x = anywhere(random), y = anywhere(random), z = anywhere(random);
        positions.insert(positions.end(), {x, y, z, x + 0.004f, y, z, x, y + 0.004f, z});
    }
    return positions;
}

void bindPositions(const std::vector<float>& positions, GLsizeiptr bytes) {
    GL(glBindBuffer)(GL_ARRAY_BUFFER, 1);
    GL(glBufferData)(GL_ARRAY_BUFFER, bytes, positions.data(), GL_DYNAMIC_DRAW);
    GL(glVertexPointer)(3, GL_FLOAT, 0, nullptr);
    GL(glEnableClientState)(GL_VERTEX_ARRAY);
}

Step replaceBuffers() {
    std::vector<GLuint> names(150'000);
    const auto make = [](GLuint& name) {
        GL(glGenBuffers)(1, &name);
        GL(glBindBuffer)(GL_ARRAY_BUFFER, name);
        GL(glBufferData)(GL_ARRAY_BUFFER, 64, nullptr, GL_STATIC_DRAW);
    };
    for (GLuint& name : names) make(name);
    return [=, random = std::minstd_rand()]() mutable {
        for (int i = 0; i < 100; ++i) {
            const std::array<GLuint*, 2> chosen = {&names[random() % 75'000], &names[75'000 + random() % 75'000]};
            for (GLuint* name : chosen) GL(glDeleteBuffers)(1, name);
            for (GLuint* name : chosen) make(*name);
        }
    };
}

Step scatteredIndices() {
    return [positions = smallTriangles(1'000'002), random = std::minstd_rand()]() mutable {
        GL(glVertexPointer)(3, GL_FLOAT, 0, positions.data());
        GL(glEnableClientState)(GL_VERTEX_ARRAY);
        for (int draw = 0; draw < 20; ++draw) {
            std::array<GLuint, 30> indices = {};
            for (size_t i = 0; i < indices.size(); ++i)
                indices[i] = i % 3 == 0 ? random() % 333'333 * 3 : indices[i - 1] + 1;
            GL(glDrawElements)(GL_TRIANGLES, indices.size(), GL_UNSIGNED_INT, indices.data());
        }
    };
}

Step borderedTexture() {
    bindNewTexture();
    const std::vector<GLubyte> texels = noise(size_t{4} * (kLarge + 2) * (kLarge + 2));
    GL(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA8, kLarge + 2, kLarge + 2, 1, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T}) GL(glTexParameteri)(GL_TEXTURE_2D, axis, GL_CLAMP);
    return [=] {
        for (int i = 0; i < 10; ++i) {
            GL(glTexSubImage2D)(GL_TEXTURE_2D, 0, 16 * i, 0, 16, 16, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
            drawTextured(16);
        }
    };
}

Step smallBufferWrites() {
    const std::vector<float> positions = smallTriangles(30'000);
    bindPositions(positions, 256 << 10);
    return [=] {
        for (GLsizeiptr i = 0; i < 100; ++i) {
            GL(glBufferSubData)(GL_ARRAY_BUFFER, 36 * i, 24, &positions[9 * i]);
            GL(glDrawArrays)(GL_TRIANGLES, static_cast<GLint>(3 * i), 3);
        }
    };
}

Step compressedUpload() {
    constexpr GLsizei kBytes = kLarge * kLarge / 2;
    bindNewTexture();
    return [blocks = noise(kBytes)] {
        GL(glCompressedTexImage2D)
        (GL_TEXTURE_2D, 0, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, kLarge, kLarge, 0, kBytes, blocks.data());
        drawTextured(64);
    };
}

template <GLenum kStored, GLenum kFormat, GLenum kType>
Step readBack() {
    const std::vector<GLubyte> texels = noise(size_t{4} * kLarge * kLarge);
    const GLuint texture = bindNewTexture();
    GL(glTexImage2D)(GL_TEXTURE_2D, 0, kStored, kLarge, kLarge, 0, kFormat, GL_UNSIGNED_BYTE, texels.data());
    GLuint framebuffer = 0;
    GL(glGenFramebuffers)(1, &framebuffer);
    GL(glBindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
    GL(glFramebufferTexture2D)
    (GL_FRAMEBUFFER, kFormat == GL_RGBA ? GL_COLOR_ATTACHMENT0 : GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, texture, 0);
    return [pixels = std::vector<float>(size_t{4} * kLarge * kLarge)]() mutable {
        GL(glReadPixels)(0, 0, kLarge, kLarge, kFormat, kType, pixels.data());
    };
}

Step halfUpload() {
    const std::vector<GLubyte> bytes = noise(size_t{4} * kLarge * kLarge);
    bindNewTexture();
    GL(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA16F, kLarge, kLarge, 0, GL_RGBA, GL_FLOAT, nullptr);
    return [texels = std::vector<float>(bytes.begin(), bytes.end())] {
        GL(glTexSubImage2D)(GL_TEXTURE_2D, 0, 0, 0, kLarge, kLarge, GL_RGBA, GL_FLOAT, texels.data());
    };
}

Step selection() {
    constexpr GLsizei kVertices = 3'000'000;
    bindPositions(smallTriangles(kVertices), GLsizeiptr{12} * kVertices);
    GL(glScalef)(100, 100, 1);  // as a pick matrix does
    return [hits = std::array<GLuint, 16>()]() mutable {
        GL(glSelectBuffer)(hits.size(), hits.data());
        GL(glRenderMode)(GL_SELECT);
        GL(glInitNames)();
        GL(glPushName)(1);
        GL(glDrawArrays)(GL_TRIANGLES, 0, kVertices);
        if (GL(glRenderMode)(GL_RENDER) != 1) throw std::runtime_error("nothing was selected");
    };
}

Step drawPixels() {
    return [pixels = noise(size_t{4} * kWindow * kWindow)] {
        GL(glWindowPos2i)(0, 0);
        GL(glDrawPixels)(kWindow, kWindow, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    };
}

constexpr std::pair<const char*, Step (*)()> kCliffs[] = {
    {"buffer-names", replaceBuffers},
    {"scattered-indices", scatteredIndices},
    {"bordered-texture", borderedTexture},
    {"small-buffer-writes", smallBufferWrites},
    {"dxt1-upload", compressedUpload},
    {"read-rgba8-as-floats", readBack<GL_RGBA8, GL_RGBA, GL_FLOAT>},
    {"read-halves-as-floats", readBack<GL_RGBA16F, GL_RGBA, GL_FLOAT>},
    {"read-depth-as-integers", readBack<GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT>},
    {"upload-floats-as-halves", halfUpload},
    {"selection", selection},
    {"draw-pixels", drawPixels},
};

double processorMilliseconds() { return 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void run(std::string_view only, double seconds) {
    for (const auto& [name, prepare] : kCliffs) {
        if (only != "all" && only != name) continue;
        startGl(kWindow, Platform::Surfaceless, Profile::Compatibility);
        const Step step = prepare();
        const auto finishStep = [&] {
            step();
            GL(glFinish)();
        };
        finishStep();
        const double start = processorMilliseconds();
        int steps = 0;
        for (; steps == 0 || processorMilliseconds() - start < 1000 * seconds; ++steps) finishStep();
        const double milliseconds = (processorMilliseconds() - start) / steps;
        if (GL(glGetError)() != GL_NO_ERROR) throw std::runtime_error(std::string("there was a GL error in ") + name);
        const auto* renderer = reinterpret_cast<const char*>(GL(glGetString)(GL_RENDERER));
        std::printf("%s on %s: %.4f ms per step\n", name, renderer, milliseconds);
    }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
    bench::run(argc > 1 ? argv[1] : "all", argc > 2 ? std::atof(argv[2]) : 1);
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::fprintf(stderr, "bench_cliffs: %s\n", error.what());
    return EXIT_FAILURE;
}
