#version 460
layout(local_size_x = 4) in;
struct Item { dvec2 wide; mat2x3 matrix; uint words[3]; };
layout(std430, binding = 0) buffer Results { int total; layout(offset = 32, row_major) Item items[4]; ivec4 results[]; };
layout(location = 3) uniform vec3 scale = vec3(2, 4, 8);
uint next;

void put(ivec4 value) { results[next++] = value; }
void put(uvec4 value) { put(ivec4(value)); }
void put(vec4 value) { put(floatBitsToInt(value)); }

void main() {
    uint id = gl_GlobalInvocationID.x;
    next = 20 * id;
    vec4 v = vec4(scale, -1.5) + float(id), whole;
    ivec4 n = ivec4(v) * 37 + 60, exponents;
    uvec4 u = uvec4(n) * 0x9e3779b9u, carry, low;
    put(vec4(sin(v.x), pow(v.y, v.z), atan(v.w, v.x), length(v)));
    put(mix(v, v.wzyx, lessThan(v, vec4(5))));
    put(modf(v / 4, whole));
    put(whole);
    put(frexp(v, exponents));
    put(exponents);
    put(n / 7 ^ n % 5 ^ -n >> 2);
    put(u / 7u ^ u % 5u ^ u >> 2);
    put(uaddCarry(u, u.yzwx, carry));
    put(carry);
    umulExtended(u, u.wxyz, carry, low);
    put(carry - low);
    put(bitfieldInsert(bitfieldExtract(u, 3, 9), uvec4(findMSB(u)), 12, 5));
    put(clamp(u, 5u, 0x90000000u));
    put(ivec4(not(equal(n, n.yxzw))) + ivec4(any(notEqual(v, v.xxxx))));
    mat3 m = mat3(v.xyz, v.yzw, v.zxx);
    put(vec4(inverse(m) * v.xyz, determinant(transpose(m) * m)));
    v[id] = v[3 - id];
    put(v);
    put(uvec4(packHalf2x16(v.xy), packUnorm4x8(v / 16), unpackDouble2x32(sqrt(double(v.x * v.x)) * 3)));
    Item item = Item(dvec2(v.xy), outerProduct(v.xyz, v.zw), uint[](u.x, u.y, u.z));
    items[id] = item;
    items[id].matrix[1][id % 3] = 7;
    atomicAdd(total, n.x);
}
