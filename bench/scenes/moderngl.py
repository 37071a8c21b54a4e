"""A ray march at 1280x720: arithmetic and branches, with no geometry or textures."""

import moderngl
import numpy

from . import Scene

WIDTH, HEIGHT = 1280, 720

VERTEX_SHADER = """
#version 330
out vec2 screen;
void main() {
    screen = vec2(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0);
    gl_Position = vec4(screen, 0.0, 1.0);
}
"""

FRAGMENT_SHADER = """
#version 330
uniform float turn;
in vec2 screen;
out vec4 pixel;

// Endless rows of fluted rings, over a floor.
float distanceAt(vec3 point) {
    vec2 ground = mat2(cos(turn), -sin(turn), sin(turn), cos(turn)) * point.xz;
    float around = length(mod(ground, 2.4) - 1.2) - 0.6;
    float ring = length(vec2(around, point.y)) - 0.25 - 0.03 * sin(8.0 * ground.x) * sin(8.0 * ground.y);
    return min(ring, point.y + 0.4);
}

void main() {
    vec3 direction = normalize(vec3(screen.x * 0.89, -screen.y * 0.5 - 0.24, -1.0));
    vec3 point = vec3(0.0, 1.6, 0.0);
    for (int steps = 0; steps < 64; ++steps) {
        float free = distanceAt(point);
        if (free < 0.002 || point.z < -40.0) break;
        point += free * direction;
    }
    const float kStep = 0.002;
    vec3 slope = vec3(distanceAt(point + vec3(kStep, 0, 0)), distanceAt(point + vec3(0, kStep, 0)),
                      distanceAt(point + vec3(0, 0, kStep))) - distanceAt(point);
    float sun = max(dot(normalize(slope), vec3(-0.48, 0.8, 0.36)), 0.0);
    float clarity = exp(-0.005 * dot(point, point));
    pixel = vec4(mix(vec3(0.9, 0.8, 0.7), sun * vec3(0.3, 0.7, 0.6), clarity), 1.0);
}
"""


def create() -> Scene:
    context = moderngl.create_standalone_context(backend="egl")
    program = context.program(vertex_shader=VERTEX_SHADER, fragment_shader=FRAGMENT_SHADER)
    program["turn"] = 0.5
    triangle = context.vertex_array(program, [])
    target = context.simple_framebuffer((WIDTH, HEIGHT))
    target.use()

    def render() -> object:
        triangle.render(vertices=3)
        return numpy.frombuffer(target.read(components=4), numpy.uint8).reshape(HEIGHT, WIDTH, 4)

    return Scene(render, context.info["GL_RENDERER"])
