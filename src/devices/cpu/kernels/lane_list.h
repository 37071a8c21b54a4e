// A list of words in memory, to which a vector appends one for each chosen lane without a branch.
#pragma once

#include "codegen/compile.h"
#include "ir/typed.h"

namespace tessera::cpu {

class LaneList {
public:
    static constexpr unsigned kLanesPerLookup = 8;

    // `words` has a vector to spare. A lane's word is `ofLane` of its number, below 2^16, plus what append() is given.
    // That function of a sum of eight and a smaller number is the sum of its values for those.
    LaneList(ir::Pointer words, unsigned lanes, FunctionRef<uint32_t(unsigned lane)> ofLane);

    // `chosen` has a bit for each lane, and none from `reach` on.
    void append(ir::Int chosen, ir::Int base, unsigned reach = codegen::kMaxLanes) const;
    void forEach(FunctionRef<void(ir::Pointer word)> visit) const;

private:
    ir::Pointer words_, wordTable_, byteTable_;
    unsigned lanes_;
    uint32_t ofUpperHalf_;
    ir::Variable<ir::Int> bytes_;
};

}  // namespace tessera::cpu
