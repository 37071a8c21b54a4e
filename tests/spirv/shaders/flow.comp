#version 460
layout(local_size_x = 16) in;
layout(std430, binding = 0) buffer Results { int results[]; };
shared int neighbours[16];
int calls = 3;

int search(int table[5], int wanted, out int steps) {
    ++calls;
    for (steps = 0; steps < 5; ++steps) {
        if (table[steps] == wanted) return 10 * steps;
    }
    return -1;
}

void swap(inout int a, inout int b) {
    int kept = a;
    a = b;
    b = kept;
}

void main() {
    int id = int(gl_LocalInvocationID.x), sum = 0, a = 1, b = 2, steps;
    for (int i = 0; i < id; ++i, swap(a, b)) {
        switch ((i + id) % 7) {
        case 0: sum += 1;
        default: sum *= 3;
        case 5: sum += a; break;
        case 2: continue;
        case 3:
        case 4:
            if (sum > 9 && search(int[](5, 6, id, 8, 9), i, steps) < 0) break;
            sum -= b;
        }
        if (sum > 200) break;
    }
    do a += b; while (a < id || (a & 1) == 0);
    neighbours[id] = sum;
    barrier();
    int table[5] = int[](1, 3, 5, 7, 11);
    table[id % 5] += 2;
    results[4 * id] = neighbours[15 - id];
    results[4 * id + 1] = search(table, id, steps);
    results[4 * id + 2] = 100 * steps + a;
    results[4 * id + 3] = calls + results.length();
}
