// A brightness window: only the texels whose brightness lies between two bounds stay.
#include "examples/support/scene.h"

namespace gallery::brightness_scene {
namespace {

constexpr const char* kVertexShader = R"(#version 110
void main() {
    gl_TexCoord[0] = gl_MultiTexCoord0;
    gl_Position = gl_Vertex;
})";

constexpr const char* kFragmentShader = R"(#version 110
uniform sampler2D picture;
uniform float firstBound, secondBound;
void main() {
    vec3 texel = texture2D(picture, gl_TexCoord[0].st).rgb;
    float brightness = dot(texel, vec3(0.30, 0.59, 0.11));
    bool inside = brightness >= min(firstBound, secondBound) && brightness <= max(firstBound, secondBound);
    gl_FragColor = vec4(inside ? texel : vec3(0.0), 1.0);
})";

class Brightness : public Scene {
public:
    void draw(const Frame&) override {
        program_.use();
        program_.setTexture("picture", 0, picture_);
        program_.set("firstBound", pressedAt_);
        program_.set("secondBound", releasedAt_);
        square_.drawConventional();
    }

    void onMouse(bool pressed, float position) override { (pressed ? pressedAt_ : releasedAt_) = position; }

private:
    Program program_{kVertexShader, kFragmentShader};
    Mesh square_{square()};
    GLuint picture_ = mipmappedTexture(landscape(), GL_CLAMP_TO_EDGE);
    float pressedAt_ = 0.3f, releasedAt_ = 0.8f;
};

const bool kExhibited = exhibit<Brightness>(
    {"brightness", Api::Gl21, "The part of a picture between two levels of brightness",
     "Pressing the mouse sets one bound and releasing it the other, from 0 at the left edge to 1 at the right.", 0});

}  // namespace
}  // namespace gallery::brightness_scene
