// The nesting of a function's regions.
#pragma once

#include <vector>

#include "ir/function.h"

namespace tessera::ir {

// An arm is what lies between an If, Else, Block or Loop and the next Else or End of the same depth, and is named after
// the instruction that opens it. kNoValue names the whole function.
class Regions {
public:
    explicit Regions(const Function& function);

    // The arm that holds an instruction. An Else or End lies in the same arm as its If, Block or Loop.
    Value armOf(Value value) const { return links_[value].arm; }
    // The Else or End that closes an arm.
    Value closerOf(Value arm) const { return links_[arm].closer; }
    // The If, Block or Loop of an arm or an End.
    Value headOf(Value value) const { return links_[value].head; }
    Value endOf(Value head) const {
        const Value closer = closerOf(head);
        return closerOf(closer) != kNoValue ? closerOf(closer) : closer;
    }
    bool contains(Value arm, Value value) const { return arm == kNoValue || (arm < value && value < closerOf(arm)); }

private:
    struct Links {
        Value arm = kNoValue, closer = kNoValue, head = kNoValue;
    };
    std::vector<Links> links_;
};

// For each variable, the last position at which a lane can still read it: its last Get, or the End of a loop that may
// run that Get again. Zero for a variable that is never read, and for every other instruction.
std::vector<Value> lastReads(const Function& function, const Regions& regions);

}  // namespace tessera::ir
