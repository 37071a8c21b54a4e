// A client for tests/farm_soak.py. It draws small frames of textured meshes with a shadow map until it is killed, and
// prints each one's phase and hash. Scenes have meshes and textures in common, and others that differ only in content.
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <stdexcept>
#include <vector>

#include "gl.h"

namespace bench {
namespace {

// The animation repeats, so that a few hashes serve for every frame.
constexpr int kSoakPhases = 4;

constexpr const char* kHillShader = R"(
layout(location = 0) in vec3 position;
uniform vec4 placement;
uniform bool fromLight;
out vec3 inLight;
out vec2 uv;
void main() {
    vec3 p = placement.xyz + position * placement.w;
    inLight = vec3(0.7 * (p.xy + vec2(0.5, 0.3) * p.z), -0.5 * p.z);
    uv = position.xy;
    gl_Position = fromLight ? vec4(inLight, 1) : vec4(1.2 * p.x, p.y + 0.6 * p.z, 0.3 * (p.y - p.z), 1.0 + 0.2 * p.y);
})";

constexpr const char* kShadowedShader = R"(
uniform sampler2D picture;
uniform sampler2DShadow shadows;
in vec3 inLight;
in vec2 uv;
out vec4 color;
void main() {
    float light = 0.4 + 0.6 * texture(shadows, inLight * 0.5 + vec3(0.5, 0.5, 0.48));
    color = vec4(texture(picture, uv).rgb * light, 0.7);
})";

// Returns how many indices it has.
GLsizei bindHill(unsigned cells, float height) {
    std::vector<std::array<float, 3>> vertices;
    std::vector<GLuint> indices;
    const auto place = [&](unsigned step) { return 2 * static_cast<float>(step) / static_cast<float>(cells) - 1; };
    for (unsigned row = 0; row <= cells; ++row) {
        for (unsigned column = 0; column <= cells; ++column) {
            const float x = place(column), y = place(row);
            vertices.push_back({x, y, height * (1 - x * x) * (1 - y * y)});
            const GLuint here = row * (cells + 1) + column, above = here + cells + 1;
            if (row < cells && column < cells)
                indices.insert(indices.end(), {here, here + 1, above, above, here + 1, above + 1});
        }
    }
    GLuint array = 0, buffers[2] = {};
    GL(glGenVertexArrays)(1, &array);
    GL(glBindVertexArray)(array);
    GL(glGenBuffers)(2, buffers);
    GL(glBindBuffer)(GL_ARRAY_BUFFER, buffers[0]);
    GL(glBufferData)(GL_ARRAY_BUFFER, vertices.size() * sizeof vertices[0], vertices.data(), GL_STATIC_DRAW);
    GL(glBindBuffer)(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
    GL(glBufferData)(GL_ELEMENT_ARRAY_BUFFER, indices.size() * sizeof indices[0], indices.data(), GL_STATIC_DRAW);
    GL(glVertexAttribPointer)(0, 3, GL_FLOAT, GL_FALSE, 0, nullptr);
    GL(glEnableVertexAttribArray)(0);
    return static_cast<GLsizei>(indices.size());
}

GLuint bindTexture(GLenum unit) {
    GLuint texture = 0;
    GL(glActiveTexture)(unit);
    GL(glGenTextures)(1, &texture);
    GL(glBindTexture)(GL_TEXTURE_2D, texture);
    return texture;
}

void bindNoise(unsigned size, unsigned seed) {
    std::vector<GLuint> texels(size_t{size} * size);
    for (unsigned i = 0; i < texels.size(); ++i) texels[i] = (i / 4 + 977 * seed) * 2654435761u >> 8;
    bindTexture(GL_TEXTURE0);
    GL(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA8, size, size, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    GL(glGenerateMipmap)(GL_TEXTURE_2D);
}

// Returns the framebuffer that draws into it.
GLuint bindShadowMap(int size) {
    GLuint framebuffer = 0;
    const GLuint map = bindTexture(GL_TEXTURE1);
    GL(glTexImage2D)(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, size, size, 0, GL_DEPTH_COMPONENT, GL_FLOAT, nullptr);
    GL(glTexParameteri)(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    GL(glTexParameteri)(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    GL(glGenFramebuffers)(1, &framebuffer);
    GL(glBindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
    GL(glFramebufferTexture2D)(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, map, 0);
    GL(glDrawBuffer)(GL_NONE);
    GL(glReadBuffer)(GL_NONE);
    return framebuffer;
}

void drawHills(GLuint program, GLsizei indices, int scene, int phase) {
    const GLint placement = GL(glGetUniformLocation)(program, "placement");
    GL(glUseProgram)(program);
    GL(glClear)(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (int hill = 0; hill < 3; ++hill) {
        const auto step = static_cast<float>((hill + phase + scene) % 5), level = static_cast<float>(hill);
        GL(glUniform4f)(placement, 0.1f * level * (step - 2), 0.3f - 0.3f * level, 0.3f * level, 1 - 0.38f * level);
        GL(glDrawElements)(GL_TRIANGLES, indices, GL_UNSIGNED_INT, nullptr);
    }
}

void soak(int scene, int size, long frames) {
    const int mapSize = 4 * size;
    startGl(size, Platform::FirstDevice);
    std::printf("%s\n", reinterpret_cast<const char*>(GL(glGetString)(GL_RENDERER)));
    const GLsizei indices = bindHill(size / 4 + 1, scene % 2 == 0 ? 0.4f : 0.6f);
    bindNoise(2 * size, scene / 2);
    const GLuint shadowMap = bindShadowMap(mapSize);
    const GLuint casting = useProgram(kHillShader, "void main() {}");
    GL(glUniform1i)(GL(glGetUniformLocation)(casting, "fromLight"), 1);
    const GLuint shading = useProgram(kHillShader, kShadowedShader);
    GL(glUniform1i)(GL(glGetUniformLocation)(shading, "shadows"), 1);
    GL(glEnable)(GL_DEPTH_TEST);
    GL(glBlendFunc)(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    if (scene % 3 == 2) GL(glEnable)(GL_BLEND);

    std::string pixels(size_t{4} * size * size, 0);
    for (long frame = 0; frame != frames; ++frame) {
        const auto phase = static_cast<int>(frame % kSoakPhases);
        GL(glBindFramebuffer)(GL_FRAMEBUFFER, shadowMap);
        GL(glViewport)(0, 0, mapSize, mapSize);
        drawHills(casting, indices, scene, phase);
        GL(glBindFramebuffer)(GL_FRAMEBUFFER, 0);
        GL(glViewport)(0, 0, size, size);
        drawHills(shading, indices, scene, phase);
        GL(glReadPixels)(0, 0, size, size, scene % 2 == 0 ? GL_RGBA : GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
        if (GL(glGetError)() != GL_NO_ERROR) throw std::runtime_error("there was a GL error");
        std::printf("%d %zx\n", phase, std::hash<std::string>()(pixels));
        if (std::fflush(stdout) != 0) return;
    }
    // It keeps its context, and draws nothing, until its input ends.
    for (char ignored = 0; read(STDIN_FILENO, &ignored, 1) > 0;) {
    }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
    if (argc < 3 || std::atoi(argv[1]) < 0 || std::atoi(argv[2]) < 1 || std::atoi(argv[2]) > 2048)
        throw std::runtime_error("usage: bench_soak SCENE SIZE [FRAMES], with a size from 1 to 2048");
    bench::soak(std::atoi(argv[1]), std::atoi(argv[2]), argc > 3 ? std::atol(argv[3]) : -1);
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::fprintf(stderr, "bench_soak: %s\n", error.what());
    return EXIT_FAILURE;
}
