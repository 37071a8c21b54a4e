// tessera view examples/shaders/rings.frag
void mainImage(out vec4 color, in vec2 pixel) {
    vec2 place = (2.0 * pixel - iResolution.xy) / iResolution.y;
    float wave = sin(12.0 * length(place) - 3.0 * iTime);
    color = vec4(vec3(0.1, 0.45, 0.8) + 0.25 * wave, 1);
}
