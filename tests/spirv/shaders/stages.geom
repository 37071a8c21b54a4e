#version 460
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in vec3 colors[];
layout(location = 3, component = 0) out vec2 redGreen;
layout(location = 3, component = 2) out float blue;

void main() {
    for (int i = 0; i < 3; ++i) {
        gl_Position = gl_in[i].gl_Position;
        gl_ClipDistance[0] = gl_in[i].gl_ClipDistance[0];
        redGreen = colors[i].xy;
        blue = colors[i].z;
        EmitVertex();
    }
}
