// Which values differ between lanes, and where lanes part ways.
#pragma once

#include <vector>

#include "ir/regions.h"
#include "support/function_ref.h"

namespace tessera::ir {

// Every way of running a function takes its masks from here, so all agree on what an inactive lane holds.
class Uniformity {
public:
    Uniformity(const Function& function, const Regions& regions);
    // For a target whose lanes may each have pointers of their own. It says which Parameter, Input or System varies.
    Uniformity(const Function& function, const Regions& regions, FunctionRef<bool(const Instruction&)> sourceVaries);

    // A value or variable that may differ between lanes.
    bool isVarying(Value value) const { return flags_[value]; }
    // An If, Block or Loop at whose Else or End some lanes may wait for others; or an Exit that may cause such a wait.
    bool isDivergent(Value flow) const { return flags_[flow]; }
    // A Set that must spare the inactive lanes, because they can still read the variable. Any other writes all lanes.
    bool isMasked(Value set) const { return flags_[set]; }

private:
    std::vector<uint8_t> flags_;
};

}  // namespace tessera::ir
