#include "support/half.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <cstring>

namespace tessera {
namespace {

// These two return how many they have converted. The processor's instructions give the same bits.
#if defined(__x86_64__)
[[gnu::target("f16c")]] size_t widenByEights(const std::byte* halves, std::byte* floats, size_t count) {
    for (size_t i = 0; i + 8 <= count; i += 8)
        _mm256_storeu_ps(reinterpret_cast<float*>(floats + 4 * i),
                         _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(halves + 2 * i))));
    return count / 8 * 8;
}

[[gnu::target("f16c")]] size_t narrowByEights(const std::byte* floats, std::byte* halves, size_t count) {
    for (size_t i = 0; i + 8 <= count; i += 8)
        _mm_storeu_si128(reinterpret_cast<__m128i*>(halves + 2 * i),
                         _mm256_cvtps_ph(_mm256_loadu_ps(reinterpret_cast<const float*>(floats + 4 * i)),
                                         _MM_FROUND_TO_NEAREST_INT));
    return count / 8 * 8;
}

bool hasInstructions() { return __builtin_cpu_supports("avx2"); }  // no processor has that without F16C
#else
size_t widenByEights(const std::byte*, std::byte*, size_t) { return 0; }
size_t narrowByEights(const std::byte*, std::byte*, size_t) { return 0; }
bool hasInstructions() { return false; }
#endif

}  // namespace

void halvesToFloats(const std::byte* halves, std::byte* floats, size_t count) {
    for (size_t i = hasInstructions() ? widenByEights(halves, floats, count) : 0; i < count; ++i) {
        uint16_t half = 0;
        std::memcpy(&half, halves + i * sizeof half, sizeof half);
        const float value = halfToFloat(half);
        std::memcpy(floats + i * sizeof value, &value, sizeof value);
    }
}

void floatsToHalves(const std::byte* floats, std::byte* halves, size_t count) {
    for (size_t i = hasInstructions() ? narrowByEights(floats, halves, count) : 0; i < count; ++i) {
        float value = 0;
        std::memcpy(&value, floats + i * sizeof value, sizeof value);
        const auto half = static_cast<uint16_t>(floatToHalf(value));
        std::memcpy(halves + i * sizeof half, &half, sizeof half);
    }
}

}  // namespace tessera
