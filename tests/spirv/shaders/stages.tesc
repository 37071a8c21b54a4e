#version 460
layout(vertices = 3) out;
layout(location = 0) in Surface { vec2 at; flat int kind; } surfaces[];
layout(location = 1) out vec2 at[];
layout(location = 2) patch out int kind;

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_out[gl_InvocationID].gl_ClipDistance[0] = gl_in[gl_InvocationID].gl_ClipDistance[0];
    at[gl_InvocationID] = surfaces[gl_InvocationID].at;
    barrier();
    kind = surfaces[0].kind + int(at[1].x > 2);
    gl_TessLevelOuter = float[](2, 2, 2, 2);
    gl_TessLevelInner[0] = 3;
}
