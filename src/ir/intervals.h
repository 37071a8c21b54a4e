// Interval arithmetic: from bounds on a function's inputs to bounds on its results, as IR.
//
// Rounding to nearest never reverses the order of two numbers. So an operation that is monotonic in each operand takes
// its extremes where the operands do, even as it is computed, and the bounds need no margin for error.
#pragma once

#include <optional>
#include <vector>

#include "ir/typed.h"

namespace tessera::ir {

struct Interval {
    Float low, high;
    Bool holds;  // false where the value may be infinite or a NaN, and the limits mean nothing

    static Interval between(Float low, Float high);
};

// Copies `function` into the current builder, with an interval in place of each Input. Returns one for each component
// of Output, unless an operation without a rule here leads to it. A function with control flow has none at all.
std::vector<std::optional<Interval>> inlineOverIntervals(const Function& function,
                                                         FunctionRef<Interval(InputSlot)> input);

}  // namespace tessera::ir
