// Antialiasing by jitter: the mean of frames that are shifted by fractions of a pixel. The left half has only one.
#include <cmath>

#include "examples/support/scene.h"

namespace gallery::jitter_scene {
namespace {

constexpr int kPasses = 16;

// Within a pixel. No two share a row or a column.
vec2 offsetOf(int pass) { return (vec2(pass, pass * 7 % kPasses) + 0.5f) / static_cast<float>(kPasses) - 0.5f; }

void drawSpokes(float time) {
    constexpr int kSpokes = 56;
    glBegin(GL_TRIANGLES);
    for (int spoke = 0; spoke < kSpokes; ++spoke) {
        const float turn = static_cast<float>(spoke) / kSpokes, angle = 2 * kPi * turn + 0.03f * time;
        glColor3f(1, 1, 1);
        glVertex2f(0, 0);
        const vec3 rim = hue(turn);
        glColor3fv(&rim.r);
        for (const float side : {angle, angle + kPi / kSpokes}) glVertex2f(std::cos(side), std::sin(side));
    }
    glEnd();
}

class Jitter : public Scene {
public:
    Jitter() { camera = {.target = {0, 0.1f, 0}, .distance = 2.7f, .yaw = 0, .pitch = 0.6f}; }

    void draw(const Frame& frame) override {
        glDisable(GL_DEPTH_TEST);
        glBlendFunc(GL_ONE, GL_ONE);
        for (int pass = 0; pass < kPasses; ++pass) {
            loadFixedMatrices(frame.view,
                              translation({2.0f * offsetOf(pass) / vec2(frame.size), 0}) * frame.projection);
            single_.bind(frame.size);
            glClear(GL_COLOR_BUFFER_BIT);
            drawSpokes(frame.time);

            sum_.bind(frame.size);
            if (pass > 0) glEnable(GL_BLEND);
            copy(single_, 1.0f / kPasses);
            glDisable(GL_BLEND);
        }
        bindDefaultFramebuffer(frame.size);
        copy(sum_, 1);
        glScissor(0, 0, frame.size.x / 2, frame.size.y);
        glEnable(GL_SCISSOR_TEST);
        copy(single_, 1);
        glDisable(GL_SCISSOR_TEST);
    }

private:
    void copy(const Target& source, float weight) const {
        loadFixedMatrices(mat4(1), mat4(1));
        glBindTexture(GL_TEXTURE_2D, source.texture());
        glEnable(GL_TEXTURE_2D);
        glColor3f(weight, weight, weight);
        square_.drawConventional();
        glDisable(GL_TEXTURE_2D);
    }

    Target single_{{GL_RGBA8}}, sum_{{GL_RGBA16}};
    Mesh square_{square()};
};

const bool kExhibited =
    exhibit<Jitter>({"jitter", Api::Gl21, "One frame on the left, the mean of 16 jittered ones on the right", "", 0});

}  // namespace
}  // namespace gallery::jitter_scene
