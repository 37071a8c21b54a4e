#pragma once

#include <array>

#include "pipeline/resources/image.h"

namespace tessera::pipeline::rules {

// The mean of a pixel's samples, in each byte of a word: an IR value or an integer. A byte's upper six bits and its
// lower two are summed apart, so that no sum carries into the next byte.
template <class Word>
Word meanOfBytes(const std::array<Word, kMultisampleCount>& samples) {
    Word upper = 0u, lower = 0x02020202u;
    for (const Word sample : samples) {
        upper = upper + ((sample >> 2) & 0x3f3f3f3fu);
        lower = lower + (sample & 0x03030303u);
    }
    return upper + ((lower >> 2) & 0x03030303u);
}

}  // namespace tessera::pipeline::rules
