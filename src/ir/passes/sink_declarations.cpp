// Moves each variable's declaration as close to its first use as its meaning allows: into the innermost arm that holds
// every use, but into a loop only if a Set there comes before any Get. A variable that lives less long needs a register
// for less long, and fewer of its Sets need a mask.
#include <algorithm>

#include "ir/passes/passes.h"
#include "ir/passes/rewriter.h"
#include "ir/regions.h"

namespace tessera::ir {
namespace {

struct Uses {
    Value first = kNoValue, last = 0;
};

// The instruction that the declaration goes in front of.
Value newPlace(const Function& function, const Regions& regions, Value variable, Uses uses) {
    Value place = uses.first;
    while (!regions.contains(regions.armOf(place), uses.last)) place = regions.headOf(regions.armOf(place));
    if (function.code[place].op == Op::Set) return place;
    for (Value arm = regions.armOf(place); arm != regions.armOf(variable); arm = regions.armOf(arm)) {
        if (function.code[arm].op == Op::Loop) place = arm;
    }
    return place;
}

}  // namespace

void sinkDeclarations(Function& function) {
    const std::vector<Instruction>& code = function.code;
    std::vector<Uses> uses(code.size());
    for (Value i = 0; i < code.size(); ++i) {
        if (code[i].op != Op::Get && code[i].op != Op::Set) continue;
        Uses& span = uses[code[i].operands[0]];
        span = {std::min(span.first, i), i};
    }

    const Regions regions(function);
    std::vector<std::pair<Value, Value>> moves;  // place, then variable
    for (Value i = 0; i < code.size(); ++i) {
        if (uses[i].first != kNoValue) moves.emplace_back(newPlace(function, regions, i, uses[i]), i);
    }
    if (moves.empty()) return;
    std::ranges::sort(moves);

    std::vector<Value> order;
    order.reserve(code.size());
    auto move = moves.begin();
    for (Value i = 0; i < code.size(); ++i) {
        for (; move != moves.end() && move->first == i; ++move) order.push_back(move->second);
        if (uses[i].first == kNoValue) order.push_back(i);
    }
    rearrange(function, order);
}

}  // namespace tessera::ir
