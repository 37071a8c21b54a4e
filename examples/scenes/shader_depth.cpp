// A shader that writes depth: each ball is one flat square, yet they cut each other and a real ring correctly.
#include <cmath>

#include "examples/support/scene.h"

namespace gallery::shader_depth_scene {
namespace {

// A vertex is a ball's centre, and its texture coordinates are a corner and the radius.
constexpr const char* kVertexShader = R"(#version 120
varying vec3 centre, ray;
varying float radius;
void main() {
    centre = (gl_ModelViewMatrix * gl_Vertex).xyz;
    radius = gl_MultiTexCoord0.z;
    ray = centre + vec3(1.3 * radius * gl_MultiTexCoord0.xy, 0);  // with room for perspective
    gl_FrontColor = gl_Color;
    gl_Position = gl_ProjectionMatrix * vec4(ray, 1);
})";

constexpr const char* kFragmentShader = R"(#version 120
varying vec3 centre, ray;
varying float radius;
void main() {
    vec3 direction = normalize(ray), nearest = direction * dot(direction, centre);
    float inside = radius * radius - dot(nearest - centre, nearest - centre);
    if (inside < 0.0) discard;
    vec3 hit = nearest - sqrt(inside) * direction, n = (hit - centre) / radius;

    vec4 clip = gl_ProjectionMatrix * vec4(hit, 1);
    gl_FragDepth = gl_DepthRange.near + gl_DepthRange.diff * (0.5 + 0.5 * clip.z / clip.w);
    float diffuse = max(dot(n, normalize(gl_LightSource[0].position.xyz)), 0.0);
    float highlight = pow(max(dot(n, gl_LightSource[0].halfVector.xyz), 0.0), 60.0);
    gl_FragColor = vec4(gl_Color.rgb * (0.25 + 0.75 * diffuse) + 0.5 * highlight, 1);
})";

void addBall(vec3 centre, float radius, vec3 color) {
    glColor3fv(&color.r);
    for (const vec2 corner : {vec2(-1, -1), vec2(1, -1), vec2(1, 1), vec2(-1, 1)}) {
        glTexCoord3f(corner.x, corner.y, radius);
        glVertex3fv(&centre.x);
    }
}

class ShaderDepth : public Scene {
public:
    ShaderDepth() {
        camera = {.distance = 3.6f, .yaw = 0, .pitch = 0};
        const vec4 toLight = {-0.5f, 0.7f, 0.7f, 0};
        glLightfv(GL_LIGHT0, GL_POSITION, &toLight.x);
        glEnable(GL_LIGHTING);
        glEnable(GL_LIGHT0);
    }

    void draw(const Frame& frame) override {
        frame.loadMatrices();
        glRotatef(-45, 1, 0.3f, 0);
        glRotatef(10 * frame.time, 0, 0, 1);
        glUseProgram(0);
        ring_.drawConventional();

        program_.use();
        glBegin(GL_QUADS);
        for (int i = 0; i < 6; ++i) {
            const float turn = static_cast<float>(i) / 6;
            const vec3 outward = {std::cos(2 * kPi * turn), std::sin(2 * kPi * turn), 0};
            addBall(0.33f * outward, 0.27f, vec3(0.35f, 0.4f, 0.5f));
            addBall(0.85f * outward, 0.3f + 0.06f * std::sin(frame.time + 4 * kPi * turn), hue(turn));
        }
        glEnd();
    }

private:
    Program program_{kVertexShader, kFragmentShader};
    Mesh ring_{torus(0.1f)};
};

const bool kExhibited =
    exhibit<ShaderDepth>({"shader-depth", Api::Gl21, "Balls on flat squares that write gl_FragDepth"});

}  // namespace
}  // namespace gallery::shader_depth_scene
