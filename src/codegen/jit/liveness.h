// Where each virtual register is alive and used, by position in the code.
#pragma once

#include "codegen/jit/machine.h"

namespace tessera::codegen {

// From the first definition to the last mention, or to the end of a loop that may get there again.
struct LiveRange {
    uint32_t begin = 0, end = 0;
};

struct LabelPlace {
    uint32_t position = 0;
    uint32_t loopEnd = 0;  // the Jump back, for a loop
};

struct Liveness {
    explicit Liveness(const MachineFunction& function);

    std::vector<LiveRange> ranges;
    std::vector<LabelPlace> labels;
};

// Answers for positions that never decrease.
class NextUses {
public:
    static constexpr uint32_t kNever = ~0u;

    explicit NextUses(const MachineFunction& function);

    uint32_t after(Virtual value, uint32_t position) {
        uint32_t& cursor = cursors_[value];
        while (positions_[cursor] <= position) ++cursor;
        return positions_[cursor];
    }

private:
    std::vector<uint32_t> cursors_;
    std::vector<uint32_t> positions_;  // each register's uses, then kNever
};

}  // namespace tessera::codegen
