// What the bits of S3TC and RGTC blocks mean, written once for two kinds of number: IR values, and the host's own.
// A part of a block has two end points, and for each texel an index into a palette between them.
#pragma once

#include "pipeline/formats/codecs/block.h"
#include "pipeline/formats/texel_rules.h"

namespace tessera::pipeline::rules {

template <class Int>
class S3tc {
public:
    // As a texel of RGBA8. `ends` is the first word of the part.
    static Int color(Int ends, Int index, codecs::Holes holes) {
        const Int first = ends & 0xffffu, second = ends >> 16u;
        const auto hasThirds = (holes == codecs::Holes::Never ? Int(0x10000u) : first) > second;
        const Blend blend(index, select(hasThirds, Int(3u), Int(2u)),
                          select(hasThirds, Int(reciprocal(3)), Int(reciprocal(2))));
        const auto channel = [&](unsigned lowest, unsigned bits) {
            return blend(widen(first >> lowest, bits), widen(second >> lowest, bits));
        };
        const Int opaque = 0xff000000u, hole = holes == codecs::Holes::Transparent ? Int(0u) : opaque;
        return select(index > blend.steps, hole, channel(11, 5) | channel(5, 6) << 8u | channel(0, 5) << 16u | opaque);
    }

    // Of DXT3, which has no palette.
    static Int explicitAlpha(Int bits) { return widen(bits, 4); }

    // As a byte. `ends` is the first word of the part. Signed values are raised by 128 meanwhile, which rounds them the
    // same way, since the number of steps is odd.
    static Int value(Int ends, Int index, bool isSigned) {
        const uint32_t bias = isSigned ? 0x80 : 0, lowest = isSigned ? 1 : 0;
        const Int first = (ends & 0xffu) ^ bias, second = (ends >> 8u & 0xffu) ^ bias;
        const auto hasSevenths = first > second;
        const Blend blend(index, select(hasSevenths, Int(7u), Int(5u)),
                          select(hasSevenths, Int(reciprocal(7)), Int(reciprocal(5))));
        const Int extreme = select(index == 6u, Int(lowest), Int(0xffu));
        return select(index > blend.steps, extreme, blend(max(first, Int(lowest)), max(second, Int(lowest)))) ^ bias;
    }

private:
    // Exact for the sums of a blend, which stay below 2^11.
    static constexpr uint32_t reciprocal(uint32_t steps) { return 0xffff / steps + 1; }

    static Int widen(Int field, unsigned bits) {
        const Int value = field & lowBits(bits);
        return value << (8 - bits) | value >> (2 * bits - 8);
    }

    // Indices 0 and 1 are the ends, and the following ones lie between them, rounded to nearest.
    struct Blend {
        Blend(Int index, Int count, Int inverse)
            : steps(count), step(select(index > 1u, index - 1u, index * count)), perStep(inverse) {}

        Int operator()(Int first, Int second) const {
            return (first * (steps - step) + second * step + (steps >> 1u)) * perStep >> 16u;
        }

        Int steps, step, perStep;
    };
};

}  // namespace tessera::pipeline::rules
