#version 460
layout(triangles, fractional_odd_spacing, cw) in;
layout(location = 1) in vec2 at[];
layout(location = 2) patch in int kind;
layout(location = 0) out vec3 color;

void main() {
    gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord;
    gl_ClipDistance[0] = dot(vec3(gl_in[0].gl_ClipDistance[0], gl_in[1].gl_ClipDistance[0], gl_in[2].gl_ClipDistance[0]), gl_TessCoord);
    color = vec3(mat3x2(at[0], at[1], at[2]) * gl_TessCoord, kind / 4.0);
}
