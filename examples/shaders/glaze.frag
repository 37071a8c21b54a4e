#version 120
// Blinn-Phong with a rim of light. Each uniform gets a control in `tessera view`.
uniform vec3 glazeColor = vec3(0.9, 0.35, 0.15);
uniform float shininess = 60.0;
uniform bool rim = true;
varying vec3 viewPosition, viewNormal;

void main() {
    vec3 n = normalize(viewNormal), toEye = normalize(-viewPosition), toLight = normalize(vec3(-1, 2, 2));
    vec3 color = glazeColor * (0.2 + 0.8 * max(dot(n, toLight), 0.0));
    color += pow(max(dot(n, normalize(toLight + toEye)), 0.0), shininess);
    if (rim) color += vec3(0.3, 0.4, 0.6) * pow(max(1.0 - dot(n, toEye), 0.0), 3.0);
    gl_FragColor = vec4(color, 1);
}
