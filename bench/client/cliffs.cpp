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

Step smallUniformWrites() {
    useProgram(
        "uniform Object { vec4 place; }; layout(location = 0) in vec4 corner;"
        "void main() { gl_Position = corner * vec4(0.004, 0.004, 1, 1) + place; }",
        "out vec4 color; void main() { color = vec4(1); }");
    bindSquare();
    GL(glBindBuffer)(GL_UNIFORM_BUFFER, 100);
    GL(glBufferData)(GL_UNIFORM_BUFFER, 1 << 20, nullptr, GL_DYNAMIC_DRAW);
    GL(glBindBufferRange)(GL_UNIFORM_BUFFER, 0, 100, 0, 16);
    return [positions = smallTriangles(300)] {
        for (size_t i = 0; i < 100; ++i) {
            GL(glBufferSubData)(GL_UNIFORM_BUFFER, 0, 8, &positions[9 * i]);
            GL(glDrawArrays)(GL_TRIANGLE_STRIP, 0, 4);
        }
    };
}

template <int kDrawnSide>
Step compressedUpload() {
    constexpr GLsizei kBytes = kLarge * kLarge / 2;
    bindNewTexture();
    return [blocks = noise(kBytes)] {
        GL(glCompressedTexImage2D)
        (GL_TEXTURE_2D, 0, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, kLarge, kLarge, 0, kBytes, blocks.data());
        drawTextured(kDrawnSide);
    };
}

// The other side of that choice: a texture that is drawn often is worth decoding.
Step compressedDrawing() {
    compressedUpload<64>()();
    GL(glMatrixMode)(GL_TEXTURE);
    GL(glScalef)(0.3f, 0.3f, 1);
    return [] { drawTextured(kWindow); };
}

Step mipmappedUpload() {
    bindNewTexture();
    GL(glTexParameteri)(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    return [texels = noise(size_t{3} * kLarge * kLarge)] {
        GL(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGB, kLarge, kLarge, 0, GL_RGB, GL_UNSIGNED_BYTE, texels.data());
        GL(glGenerateMipmap)(GL_TEXTURE_2D);
        drawTextured(64);
    };
}

template <GLenum kStored, GLenum kFormat, GLenum kType>
Step upload() {
    bindNewTexture();
    GL(glTexImage2D)(GL_TEXTURE_2D, 0, kStored, kLarge, kLarge, 0, kFormat, kType, nullptr);
    const std::vector<GLubyte> bytes = noise(size_t{4} * kLarge * kLarge);
    return [texels = std::vector<float>(bytes.begin(), bytes.end())] {
        GL(glTexSubImage2D)(GL_TEXTURE_2D, 0, 0, 0, kLarge, kLarge, kFormat, kType, texels.data());
    };
}

template <GLenum kStored, GLenum kFormat, GLenum kType>
Step readBack() {
    constexpr bool kIsDepth = kFormat == GL_DEPTH_COMPONENT;
    const std::vector<GLubyte> texels = noise(size_t{4} * kLarge * kLarge);
    const GLuint texture = bindNewTexture();
    GL(glTexImage2D)
    (GL_TEXTURE_2D, 0, kStored, kLarge, kLarge, 0, kIsDepth ? kFormat : GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    GLuint framebuffer = 0;
    GL(glGenFramebuffers)(1, &framebuffer);
    GL(glBindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
    GL(glFramebufferTexture2D)
    (GL_FRAMEBUFFER, kIsDepth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    return [pixels = std::vector<float>(size_t{4} * kLarge * kLarge)]() mutable {
        GL(glReadPixels)(0, 0, kLarge, kLarge, kFormat, kType, pixels.data());
    };
}

template <GLsizei kObjects, GLsizei kTrianglesEach>
Step selection() {
    constexpr GLsizei kEach = 3 * kTrianglesEach, kVertices = kObjects * kEach;
    bindPositions(smallTriangles(kVertices), GLsizeiptr{12} * kVertices);
    GL(glScalef)(100, 100, 1);  // as a pick matrix does
    return [hits = std::vector<GLuint>(size_t{4} * kObjects)]() mutable {
        GL(glSelectBuffer)(4 * kObjects, hits.data());
        GL(glRenderMode)(GL_SELECT);
        GL(glInitNames)();
        GL(glPushName)(1);
        for (GLsizei object = 0; object < kObjects; ++object) {
            GL(glLoadName)(object);
            GL(glDrawArrays)(GL_TRIANGLES, object * kEach, kEach);
        }
        if (GL(glRenderMode)(GL_RENDER) < 1) throw std::runtime_error("nothing was selected");
    };
}

Step drawPixels() {
    return [pixels = noise(size_t{4} * kWindow * kWindow)] {
        GL(glWindowPos2i)(0, 0);
        GL(glDrawPixels)(kWindow, kWindow, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    };
}

Step copyPixels() {
    return [] {
        GL(glWindowPos2i)(0, 0);
        GL(glCopyPixels)(1, 1, kWindow - 1, kWindow - 1, GL_COLOR);
    };
}

Step bitmapText() {
    return [glyph = noise(64)] {
        for (int line = 0; line < 20; ++line) {
            GL(glWindowPos2i)(0, 16 * line);
            for (int column = 0; column < 50; ++column) GL(glBitmap)(8, 13, 0, 0, 9, 0, glyph.data());
        }
    };
}

Step replaceLargeBuffer() {
    return [positions = smallTriangles(300'000)] {
        bindPositions(positions, static_cast<GLsizeiptr>(positions.size() * sizeof(float)));
        GL(glDrawArrays)(GL_TRIANGLES, 0, 3);
    };
}

enum class ListSource { Vertices, Arrays, Elements };

// A grid of 200,000 triangles with normals, in which six triangles share a vertex.
template <ListSource kSource>
Step compileList() {
    constexpr GLuint kSide = 317;
    std::vector<std::array<float, 6>> grid, corners;
    std::vector<GLuint> indices;
    for (GLuint i = 0; i < kSide * kSide; ++i) {
        const float x = static_cast<float>(i % kSide) / kSide, y = static_cast<float>(i - i % kSide) / (kSide * kSide);
        grid.push_back({y, x, 1, x, y, x * y});
        if (i % kSide != 0 && i >= kSide)
            indices.insert(indices.end(), {i, i - 1, i - kSide, i - 1, i - kSide - 1, i - kSide});
    }
    for (const GLuint index : indices) corners.push_back(grid[index]);
    return [=] {
        const auto count = static_cast<GLsizei>(indices.size());
        GL(glInterleavedArrays)(GL_N3F_V3F, 0, kSource == ListSource::Elements ? grid.data() : corners.data());
        GL(glNewList)(1, GL_COMPILE);
        if (kSource == ListSource::Arrays) GL(glDrawArrays)(GL_TRIANGLES, 0, count);
        if (kSource == ListSource::Elements) GL(glDrawElements)(GL_TRIANGLES, count, GL_UNSIGNED_INT, indices.data());
        if (kSource == ListSource::Vertices) {
            GL(glBegin)(GL_TRIANGLES);
            for (const auto& corner : corners) {
                GL(glNormal3fv)(&corner[0]);
                GL(glVertex3fv)(&corner[3]);
            }
            GL(glEnd)();
        }
        GL(glEndList)();
    };
}

constexpr std::pair<const char*, Step (*)()> kCliffs[] = {
    {"buffer-names", replaceBuffers},
    {"scattered-indices", scatteredIndices},
    {"bordered-texture", borderedTexture},
    {"small-buffer-writes", smallBufferWrites},
    {"small-uniform-writes", smallUniformWrites},
    {"dxt1-upload", compressedUpload<64>},
    {"dxt1-upload-large-draw", compressedUpload<kWindow>},
    {"dxt1-drawing", compressedDrawing},
    {"read-rgba", readBack<GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE>},
    {"read-rgb", readBack<GL_RGBA8, GL_RGB, GL_UNSIGNED_BYTE>},
    {"read-rgb-as-floats", readBack<GL_RGBA8, GL_RGB, GL_FLOAT>},
    {"read-floats-as-bytes", readBack<GL_RGBA32F, GL_RGBA, GL_UNSIGNED_BYTE>},
    {"read-depth-as-floats", readBack<GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT, GL_FLOAT>},
    {"read-rgba8-as-floats", readBack<GL_RGBA8, GL_RGBA, GL_FLOAT>},
    {"read-halves-as-floats", readBack<GL_RGBA16F, GL_RGBA, GL_FLOAT>},
    {"read-depth-as-integers", readBack<GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT>},
    {"upload-floats-as-halves", upload<GL_RGBA16F, GL_RGBA, GL_FLOAT>},
    {"upload-floats-as-bytes", upload<GL_RGBA8, GL_RGBA, GL_FLOAT>},
    {"upload-rgb", upload<GL_RGB8, GL_RGB, GL_UNSIGNED_BYTE>},
    {"upload-luminance", upload<GL_LUMINANCE8, GL_LUMINANCE, GL_UNSIGNED_BYTE>},
    {"upload-565", upload<GL_RGB, GL_RGB, GL_UNSIGNED_SHORT_5_6_5>},
    {"upload-rgb-with-mipmaps", mipmappedUpload},
    {"selection", selection<1, 1'000'000>},
    {"selection-of-objects", selection<5'000, 20>},
    {"draw-pixels", drawPixels},
    {"copy-pixels", copyPixels},
    {"bitmap-text", bitmapText},
    {"replace-large-buffer", replaceLargeBuffer},
    {"upload-rgba", upload<GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE>},
    {"upload-rgb-floats", upload<GL_RGB32F, GL_RGB, GL_FLOAT>},
    {"upload-bytes-as-halves", upload<GL_RGBA16F, GL_RGBA, GL_UNSIGNED_BYTE>},
    {"upload-depth", upload<GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT, GL_FLOAT>},
    {"read-luminance", readBack<GL_RGBA8, GL_LUMINANCE, GL_UNSIGNED_BYTE>},
    {"list-of-vertices", compileList<ListSource::Vertices>},
    {"list-of-arrays", compileList<ListSource::Arrays>},
    {"list-of-elements", compileList<ListSource::Elements>},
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
