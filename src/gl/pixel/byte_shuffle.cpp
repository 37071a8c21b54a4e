#include "gl/pixel/byte_shuffle.h"

#if defined(__x86_64__)
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

#include <algorithm>
#include <cstring>

#include "support/wide_vectors.h"

namespace tessera::gl {
namespace {

struct VectorWalk {
    size_t vectors, fromStep, toStep;
};

#if defined(__x86_64__)
bool canShuffleVectors() { return hasWideVectors(); }

[[gnu::target("avx2")]] void shuffleVectors(const void* sources, const void* constants, const std::byte* from,
                                            std::byte* to, VectorWalk walk) {
    const __m128i order = _mm_loadu_si128(static_cast<const __m128i*>(sources));
    const __m128i filling = _mm_loadu_si128(static_cast<const __m128i*>(constants));
#pragma GCC unroll 4
    for (size_t i = 0; i < walk.vectors; ++i, from += walk.fromStep, to += walk.toStep) {
        const __m128i pixels = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
        _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm_or_si128(_mm_shuffle_epi8(pixels, order), filling));
    }
}
#else
bool canShuffleVectors() { return true; }

void shuffleVectors(const uint8_t* sources, const uint8_t* constants, const std::byte* from, std::byte* to,
                    VectorWalk walk) {
    const uint8x16_t order = vld1q_u8(sources), filling = vld1q_u8(constants);
    for (size_t i = 0; i < walk.vectors; ++i, from += walk.fromStep, to += walk.toStep) {
        const uint8x16_t pixels = vld1q_u8(reinterpret_cast<const uint8_t*>(from));
        vst1q_u8(reinterpret_cast<uint8_t*>(to), vorrq_u8(vqtbl1q_u8(pixels, order), filling));
    }
}
#endif

}  // namespace

ByteShuffle::ByteShuffle(size_t fromBytes, size_t toBytes)
    : fromBytes_(fromBytes), toBytes_(toBytes), pixelsPerVector_(kVectorBytes / std::max(fromBytes, toBytes)) {
    sources_.fill(kNoSource);
}

void ByteShuffle::move(size_t from, size_t to) {
    for (size_t pixel = 0; pixel < pixelsPerVector_; ++pixel)
        sources_[pixel * toBytes_ + to] = static_cast<uint8_t>(pixel * fromBytes_ + from);
}

void ByteShuffle::fill(uint8_t constant, size_t to) {
    for (size_t pixel = 0; pixel < pixelsPerVector_; ++pixel) constants_[pixel * toBytes_ + to] = constant;
}

// A vector reaches beyond its pixels, into those that are written next. So this stops short of the row's end, and
// returns how many pixels it has done.
size_t ByteShuffle::applyToVectors(const std::byte* from, std::byte* to, size_t count) const {
    const size_t smaller = std::min(fromBytes_, toBytes_), reach = (kVectorBytes + smaller - 1) / smaller;
    if (count < reach || !canShuffleVectors()) return 0;
    const size_t vectors = (count - reach) / pixelsPerVector_ + 1;
    shuffleVectors(sources_.data(), constants_.data(), from, to,
                   {vectors, pixelsPerVector_ * fromBytes_, pixelsPerVector_ * toBytes_});
    return vectors * pixelsPerVector_;
}

void ByteShuffle::apply(const std::byte* from, std::byte* to, size_t count) const {
    for (size_t pixel = applyToVectors(from, to, count); pixel < count; ++pixel) {
        for (size_t i = 0; i < toBytes_; ++i) {
            const bool isConstant = sources_[i] == kNoSource;
            to[pixel * toBytes_ + i] = isConstant ? std::byte{constants_[i]} : from[pixel * fromBytes_ + sources_[i]];
        }
    }
}

}  // namespace tessera::gl
