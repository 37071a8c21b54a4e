#version 460
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Results { vec4 results[]; };
layout(binding = 0) uniform sampler2D colors[2];
layout(binding = 0, r32ui) uniform uimage2D words;
layout(binding = 0, offset = 1024) uniform atomic_uint counters[2];

vec4 lookUp(sampler2D from, vec2 at) { return textureLodOffset(from, at, 0, ivec2(1, 0)); }

void main() {
    results[0] = lookUp(colors[0], vec2(0.25));
    results[1] = texelFetch(colors[0], ivec2(0, 1), 0);
    results[2] = textureGather(colors[0], vec2(0.5), 1);
    results[3] = textureProjGrad(colors[0], vec3(1.5, 1.5, 2), vec2(0), vec2(0));
    results[4] = vec4(textureSize(colors[0], 0), imageSize(words));
    imageStore(words, ivec2(1, 0), uvec4(40));
    results[5].x = imageAtomicCompSwap(words, ivec2(1, 0), 40u, 50u);
    results[5].y = imageLoad(words, ivec2(1, 0)).x;
    results[6].x = atomicCounterAdd(counters[1], 7u);
    results[6].y = atomicCounterDecrement(counters[1]);
    results[6].z = atomicCounter(counters[1]);
}
