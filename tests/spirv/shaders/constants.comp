#version 460
layout(local_size_x_id = 9) in;
layout(constant_id = 1) const int kCount = 2;
layout(constant_id = 2) const float kScale = 1.5;
layout(constant_id = 3) const bool kNegates = false;
const int kLength = kNegates ? 2 * kCount + 1 : kCount;
const ivec2 kPair = ivec2(kCount, kLength).yx;
layout(std430, binding = 0) buffer Results { int results[]; };

void main() {
    int table[kLength];
    for (int i = 0; i < kLength; ++i) table[i] = int(kScale * i);
    results[gl_LocalInvocationIndex] = table[kPair.x - 1] + 100 * kPair.y;
}
