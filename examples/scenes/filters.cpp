// Image filters. Clockwise from the top left: the picture, blurred, with flare, and its edges.
#include <array>

#include "examples/support/scene.h"

namespace gallery::filters_scene {
namespace {

constexpr const char* kVertexShader = R"(#version 120
attribute vec3 position;
attribute vec2 uv;
varying vec2 place;
void main() {
    place = uv;
    gl_Position = vec4(position, 1);
})";

constexpr const char* kUnfiltered = "vec3 filtered() { return around(0, 0); }";

constexpr const char* kGaussianBlur = R"(
vec3 filtered() {
    vec4 sum = vec4(0);
    for (float y = -4.0; y <= 4.0; ++y) {
        for (float x = -4.0; x <= 4.0; ++x) sum += exp(-(x * x + y * y) / 10.0) * vec4(around(x, y), 1);
    }
    return sum.rgb / sum.a;
})";

constexpr const char* kSobelEdges = R"(
vec3 filtered() {
    vec3 rising = around(1, 1) - around(-1, -1), falling = around(1, -1) - around(-1, 1);
    vec3 alongX = rising + falling + 2.0 * (around(1, 0) - around(-1, 0));
    vec3 alongY = rising - falling + 2.0 * (around(0, 1) - around(0, -1));
    return sqrt(alongX * alongX + alongY * alongY);
})";

// Whatever is brightest spreads along six rays, and leaves ghosts on the far side of the centre.
constexpr const char* kFlare = R"(
float glare(vec3 color) { return smoothstep(0.8, 1.0, dot(color, vec3(0.30, 0.59, 0.11))); }

vec3 filtered() {
    vec3 color = 0.75 * around(0, 0);
    for (float angle = 0.0; angle < 6.0; angle += radians(60.0)) {
        for (float reach = 2.0; reach < 48.0; reach += 3.0)
            color += vec3(0.2, 0.16, 0.1) * (1.0 - reach / 48.0) * glare(around(reach * cos(angle), reach * sin(angle)));
    }
    for (float ghost = 1.0; ghost <= 3.0; ++ghost)
        color += vec3(0.1 * ghost, 0.25, 0.4 - 0.1 * ghost) * glare(texture2D(picture, 0.5 + (0.5 - place) * 2.0 / ghost).rgb);
    return color;
})";

Program makeFilter(const char* function) {
    const std::string header = R"(#version 120
uniform sampler2D picture;
varying vec2 place;
vec3 around(float x, float y) { return texture2D(picture, place + vec2(x / 200.0, y / 150.0)).rgb; }
)";
    return {kVertexShader, header + function + "void main() { gl_FragColor = vec4(filtered(), 1); }"};
}

class Filters : public Scene {
public:
    void draw(const Frame& frame) override {
        const ivec2 size = (frame.size + 1) / 2;
        for (int i = 0; i < 4; ++i) {
            glViewport(i % 2 * size.x, (1 - i / 2) * size.y, size.x, size.y);
            filters_[i].use();
            filters_[i].setTexture("picture", 0, picture_);
            square_.draw();
        }
    }

private:
    std::array<Program, 4> filters_ = {makeFilter(kUnfiltered), makeFilter(kGaussianBlur), makeFilter(kSobelEdges),
                                       makeFilter(kFlare)};
    Mesh square_{square()};
    GLuint picture_ = mipmappedTexture(landscape(), GL_CLAMP_TO_EDGE);
};

const bool kExhibited = exhibit<Filters>({"filters", Api::Gl21, "A picture under blur, edge and flare filters", "", 0});

}  // namespace
}  // namespace gallery::filters_scene
