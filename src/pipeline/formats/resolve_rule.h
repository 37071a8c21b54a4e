#pragma once

#include <bit>
#include <cstdint>

namespace tessera::pipeline::rules {

// The mean of a pixel's samples, in each byte of a word: an IR value or an integer. The even and the odd bytes are
// summed apart, so that no sum carries into the next.
template <class Word, class Fetch>
[[gnu::always_inline]] inline Word meanOfBytes(uint32_t samples, const Fetch& fetch) {
    constexpr uint32_t kEvenBytes = 0x00ff00ff;
    Word even = samples / 2 * 0x10001u, odd = even;
    for (uint32_t index = 0; index < samples; ++index) {
        const Word sample = fetch(index);
        even = even + (sample & kEvenBytes);
        odd = odd + ((sample >> 8) & kEvenBytes);
    }
    const int shift = std::countr_zero(samples);
    return ((even >> shift) & kEvenBytes) | ((odd << (8 - shift)) & ~kEvenBytes);
}

}  // namespace tessera::pipeline::rules
