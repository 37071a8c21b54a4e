// The order of the passes.
#include "ir/optimize.h"

#include <cstdlib>

#include "ir/passes/passes.h"
#include "ir/text.h"
#include "ir/validate.h"
#include "support/text.h"

namespace tessera::ir {
namespace {

// Each round deals with one more level of nested branches and loops.
constexpr unsigned kMaxRounds = 8;

void check([[maybe_unused]] const Function& function, [[maybe_unused]] std::string_view when) {
#ifndef NDEBUG
    if (const std::string fault = validate(function); !fault.empty()) {
        logLine(text("{}invalid IR {}: {}", print(function), when, fault));
        std::abort();
    }
#endif
}

bool run(bool (*pass)(Function&), Function& function, std::string_view when) {
    const bool changed = pass(function);
    if (changed) check(function, when);
    return changed;
}

}  // namespace

Function optimize(const Function& input) {
    check(input, "as built");
    Function function = propagate(input);
    for (unsigned round = 1;; ++round) {
        check(function, "after propagation");
        bool changed = removeDeadCode(function);
        sinkDeclarations(function);
        check(function, "after removing dead code and sinking declarations");
        if (round == kMaxRounds) return function;
        changed |= run(splitArrays, function, "after splitting arrays");
        changed |= run(flattenBranches, function, "after flattening branches");
        changed |= run(unrollLoops, function, "after unrolling loops");
        if (!changed) return function;
        function = propagate(function);
    }
}

}  // namespace tessera::ir
