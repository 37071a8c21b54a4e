// ASTC's sequences of integers, whose ranges need not be powers of two.
#pragma once

#include "pipeline/formats/codecs/wide_block.h"

namespace tessera::pipeline::codecs::astc {

// A range is an index into the list of 2, 3, 4, 5, 6, 8, 10, 12, 16 ... 256 levels. Weights use the first twelve.
constexpr unsigned kRangeCount = 21, kSmallestColorRange = 4;

unsigned sequenceBits(unsigned range, size_t count);

// The sequence begins at the lowest bit. Colours come out in [0, 255], and weights in [0, 64].
void takeColorValues(WideBlock bits, unsigned range, std::span<uint8_t> values);
void takeWeights(WideBlock bits, unsigned range, std::span<uint8_t> weights);

}  // namespace tessera::pipeline::codecs::astc
