// Lanes are packed eight at a time, through a table with a row for each choice of them.
#include "devices/cpu/kernels/lane_list.h"

#include <bit>

#include "devices/cpu/kernels/block_tests.h"

namespace tessera::cpu {

using ir::Int;

LaneList::LaneList(ir::Pointer words, unsigned lanes, FunctionRef<uint32_t(unsigned)> ofLane)
    : words_(words), lanes_(lanes), ofUpperHalf_(ofLane(kLanesPerLookup)) {
    const unsigned group = std::min(lanes, kLanesPerLookup), rowWords = group / 2;
    std::vector<uint32_t> halves(((size_t{1} << group) + 1) * rowWords), bytes;
    for (uint32_t mask = 0; mask < 1u << group; ++mask) {
        uint32_t place = 0;
        for (uint32_t rest = mask; rest != 0; rest &= rest - 1, ++place)
            halves[mask * rowWords + place / 2] |= ofLane(std::countr_zero(rest)) << place % 2 * 16;
        bytes.push_back(4 * place);
    }
    wordTable_ = ir::table(halves);
    byteTable_ = ir::table(bytes);
}

void LaneList::append(Int chosen, Int base, unsigned reach) const {
    const unsigned group = std::min(lanes_, kLanesPerLookup);
    for (unsigned first = 0; first < std::min(lanes_, reach); first += group) {
        const Int mask = chosen >> first & 0xff;
        const Int words = loadLanes(wordTable_ + mask * (2 * group), given(0, 2)) + base;
        storeLanes(words_ + bytes_.get(), first == 0 ? words : words + ofUpperHalf_);
        bytes_.set(bytes_.get() + load(byteTable_, mask * 4, given(0)));
    }
}

void LaneList::forEach(FunctionRef<void(ir::Pointer)> visit) const {
    when(bytes_.get() != 0, [&] { forEachStep(0, bytes_.get() - 1, 4, [&](Int offset) { visit(words_ + offset); }); });
}

}  // namespace tessera::cpu
