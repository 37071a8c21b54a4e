// The reference implementation of the IR.
#pragma once

#include <array>

#include "ir/uniformity.h"

namespace tessera::ir {

// Runs a function that has no shader operations, an instruction at a time for a vector of lanes.
class Interpreter {
public:
    static constexpr unsigned kMaxLanes = 32;

    Interpreter(Function function, unsigned lanes);
    // Safe from several threads at once. Needs a FloatModeScope.
    void run(const std::array<const void*, 4>& parameters) const;

private:
    class Run;

    Function function_;
    Regions regions_;
    Uniformity uniformity_;
    unsigned lanes_;
    std::vector<Value> constants_;
    std::vector<uint32_t> firstSlots_;  // of each array's elements and double's high words, after those of the values
    size_t slotCount_;
};

}  // namespace tessera::ir
