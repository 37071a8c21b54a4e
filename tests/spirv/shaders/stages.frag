#version 460
layout(origin_upper_left) in vec4 gl_FragCoord;
layout(location = 3, component = 0) in vec2 redGreen;
layout(location = 3, component = 2) in float blue;
layout(location = 0) out vec4 color;

void main() {
    if (gl_FragCoord.y < 4) discard;
    color = vec4(abs(redGreen), blue, 8 * fwidth(interpolateAtOffset(redGreen, vec2(0.25)).x));
}
