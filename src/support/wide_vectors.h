// Compiles a loop a second time, for the vectors that most processors have but the build may not assume.
#pragma once

namespace tessera {

#if defined(__x86_64__)
inline bool hasWideVectors() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

template <class Loop>
[[gnu::target("avx2,fma"), gnu::flatten]] void withAvx2(const Loop& loop) {
    loop();
}

// The compiler fuses and reorders nothing, so both copies give the same bits.
template <class Loop>
void withWideVectors(const Loop& loop) {
    hasWideVectors() ? withAvx2(loop) : loop();
}
#else
template <class Loop>
void withWideVectors(const Loop& loop) {
    loop();
}
#endif

}  // namespace tessera
