// The nesting of a function's regions.
#include "ir/regions.h"

#include <algorithm>

#include "ir/op_info.h"

namespace tessera::ir {

Regions::Regions(const Function& function) : links_(function.code.size()) {
    Value arm = kNoValue;
    for (Value i = 0; i < links_.size(); ++i) {
        const Op op = function.code[i].op;
        if (op == Op::Else || op == Op::End) {
            links_[arm].closer = i;
            links_[i].head = links_[arm].head;
            arm = links_[arm].arm;
        }
        links_[i].arm = arm;
        if (opensRegion(op)) links_[i].head = i;
        if (opensRegion(op) || op == Op::Else) arm = i;
    }
}

std::vector<Value> lastReads(const Function& function, const Regions& regions) {
    std::vector<Value> last(function.code.size());
    for (Value i = 0; i < function.code.size(); ++i) {
        if (function.code[i].op != Op::Get) continue;
        const Value variable = function.code[i].operands[0];
        last[variable] = std::max(last[variable], i);
        for (Value arm = regions.armOf(i); arm != kNoValue && arm > variable; arm = regions.armOf(arm)) {
            if (function.code[arm].op == Op::Loop) last[variable] = std::max(last[variable], regions.closerOf(arm));
        }
    }
    return last;
}

}  // namespace tessera::ir
