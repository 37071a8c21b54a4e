// OpenGL ES 2.0: a box with a colour for each face, lit per vertex.
#include "examples/support/scene.h"

namespace gallery::es_box_scene {
namespace {

constexpr const char* kVertexShader = R"(#version 100
attribute vec3 position, normal;
uniform mat4 modelViewProjection;
uniform mat3 normalMatrix;
uniform vec3 faceColor, ambient, sunColor, toSun;
varying lowp vec3 color;
void main() {
    color = faceColor * (ambient + sunColor * max(dot(normalize(normalMatrix * normal), toSun), 0.0));
    gl_Position = modelViewProjection * vec4(position, 1.0);
})";

constexpr const char* kFragmentShader = R"(#version 100
varying lowp vec3 color;
void main() { gl_FragColor = vec4(color, 1.0); })";

class EsBox : public Scene {
public:
    EsBox() { camera = {.distance = 5.6f, .yaw = 0.2f, .pitch = 0.45f}; }

    void draw(const Frame& frame) override {
        const mat4 model = rotation(-0.5f * frame.time, {0, 1, 0.3f});
        program_.use();
        program_.set("modelViewProjection", frame.projection * frame.view * model);
        program_.set("normalMatrix", normalMatrix(model));
        program_.set("ambient", vec3(0.35f));
        program_.set("sunColor", vec3(0.8f));
        program_.set("toSun", glm::normalize(vec3(0.3f, 0.8f, 0.7f)));
        cube_.bind();
        for (size_t face = 0; face < 6; ++face) {
            program_.set("faceColor", hue(static_cast<float>(face) / 6));
            glDrawElements(GL_TRIANGLES, 6, GL_UNSIGNED_SHORT, reinterpret_cast<void*>(6 * face * sizeof(GLushort)));
        }
    }

private:
    Program program_{kVertexShader, kFragmentShader};
    Mesh cube_{cube()};
};

const bool kExhibited = exhibit<EsBox>({"es-box", Api::Es20, "A box with ambient and directional light per vertex"});

}  // namespace
}  // namespace gallery::es_box_scene
