#include "devices/cpu/kernels/transpose.h"

namespace tessera::cpu {
namespace {

using ir::Bool;
using ir::Int;
using ir::Word4;

// Within each quad, lane i of row j changes places with lane j of row i.
Word4 transposeQuads(Word4 rows) {
    for (const uint8_t distance : {1, 2}) {
        const Bool upper = (ir::laneIndex() & int32_t{distance}) != 0;
        const auto fromPartner = [&](Int row) {
            return quadSwizzle(row, {distance, uint8_t(1 ^ distance), uint8_t(2 ^ distance), uint8_t(3 ^ distance)});
        };
        const Word4 before = rows;
        for (unsigned row = 0; row < 4; ++row) {
            const Int crossed = fromPartner(before[row ^ distance]);
            rows[row] =
                (row & distance) != 0 ? select(upper, before[row], crossed) : select(upper, crossed, before[row]);
        }
    }
    return rows;
}

}  // namespace

void storeByLane(ir::Pointer destination, std::span<const Int> words, size_t stride, unsigned lanes) {
    for (size_t first = 0; first < words.size(); first += 4) {
        const Word4 byLane = transposeQuads({words[first], words[first + 1], words[first + 2], words[first + 3]});
        for (unsigned lane = 0; lane < lanes; ++lane)
            storeQuad(destination, lane / 4, byLane[lane % 4], {}, {lane * stride + 4 * first});
    }
}

}  // namespace tessera::cpu
