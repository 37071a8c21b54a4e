#version 460
layout(location = 0) in vec2 position;
layout(location = 0) out Surface { vec2 at; flat int kind; } surface;

void main() {
    gl_Position = vec4(position, 0, 1);
    gl_ClipDistance[0] = position.y + 0.5;
    surface.at = position;
    surface.kind = 2 + gl_BaseInstance;
}
