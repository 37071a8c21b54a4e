// Unrolls short loops into a block that repeats the body. The trip count comes from running the body on constants
// alone, until an Exit outside any nested region is certain. propagate() then removes the counter and its tests.
#include <algorithm>
#include <optional>

#include "ir/evaluate.h"
#include "ir/op_info.h"
#include "ir/passes/passes.h"
#include "ir/passes/rewriter.h"
#include "ir/regions.h"

namespace tessera::ir {
namespace {

constexpr unsigned kMaxTrips = 32, kMaxUnrolledCost = 1024;
constexpr size_t kMaxFunctionSize = 20000;

class TripCounter {
public:
    TripCounter(const Function& function, const Regions& regions)
        : code_(function.code), regions_(regions), known_(code_.size()) {}

    // How many copies of the body are needed, or zero to leave the loop alone.
    unsigned copiesFor(Value loop) {
        const Value end = regions_.closerOf(loop);
        unsigned cost = 1;
        for (Value i = loop + 1; i < end; ++i) {
            cost += costOf(code_[i].op);
            if (code_[i].op == Op::Get) known_[code_[i].operands[0]] = std::nullopt;
        }
        findInitialValues(loop);
        for (unsigned trips = 0; trips <= kMaxTrips && (trips <= 1 || trips * cost <= kMaxUnrolledCost); ++trips) {
            if (certainlyLeaves(loop, end)) return trips + 1;
        }
        return 0;
    }

private:
    std::optional<uint32_t> valueOf(Value value) const {
        return code_[value].op == Op::Constant ? code_[value].immediate : known_[value];
    }

    // Looks at the straight code just before the loop.
    void findInitialValues(Value loop) {
        Value first = loop;
        while (first > 0 && info(code_[first - 1].op).effect != Effect::Flow) --first;
        for (Value i = first; i < loop; ++i) {
            const auto& [a, b, c, d] = code_[i].operands;
            if (code_[i].op == Op::Variable) known_[i] = 0;
            if (code_[i].op == Op::Set) known_[a] = code_[b].op == Op::Constant ? valueOf(b) : std::nullopt;
        }
    }

    std::optional<uint32_t> compute(const Instruction& instruction, Value loop) const {
        if (instruction.type == Type::Pointer) return std::nullopt;
        if (instruction.op == Op::Get) return known_[instruction.operands[0]];
        if (instruction.op == Op::Variable) return 0;
        if (!isLaneWise(instruction.op)) return std::nullopt;
        std::array<uint32_t, 3> operands = {};
        for (size_t i = 0; i < operands.size() && instruction.operands[i] != kNoValue; ++i) {
            const std::optional<uint32_t> operand = inside(instruction.operands[i], loop);
            if (!operand) return std::nullopt;
            operands[i] = *operand;
        }
        return evaluateConstant(instruction, operands);
    }

    std::optional<uint32_t> inside(Value value, Value loop) const {
        return value > loop || code_[value].op == Op::Constant ? valueOf(value) : std::nullopt;
    }

    bool certainlyLeaves(Value loop, Value end) {
        for (Value i = loop + 1; i < end; ++i) {
            const auto& [a, b, c, d] = code_[i].operands;
            const bool nested = regions_.armOf(i) != loop;
            if (code_[i].op == Op::Set) {
                known_[a] = nested ? std::nullopt : inside(b, loop);
            } else if (!nested) {
                if (code_[i].op == Op::Exit && inside(b, loop) == 1u) return true;
                known_[i] = compute(code_[i], loop);
            }
        }
        return false;
    }

    const std::vector<Instruction>& code_;
    const Regions& regions_;
    std::vector<std::optional<uint32_t>> known_;
};

}  // namespace

bool unrollLoops(Function& function) {
    const std::vector<Instruction>& code = function.code;
    if (std::ranges::none_of(code, [](const Instruction& each) { return each.op == Op::Loop; })) return false;
    const Regions regions(function);
    TripCounter counter(function, regions);

    // Inner loops first: one that holds a loop chosen here waits for the next round, when its cost is known.
    std::vector<uint8_t> copies(code.size());
    size_t size = code.size();
    Value lastChosen = kNoValue;
    for (auto i = static_cast<Value>(code.size()); i-- > 0;) {
        if (code[i].op != Op::Loop || lastChosen < regions.closerOf(i)) continue;
        const unsigned count = counter.copiesFor(i);
        if (count == 0) continue;
        const size_t growth = (count - 1) * size_t{regions.closerOf(i) - i};
        if (growth != 0 && size + growth > kMaxFunctionSize) continue;
        copies[i] = static_cast<uint8_t>(count);
        size += growth;
        lastChosen = i;
    }
    if (lastChosen == kNoValue) return false;

    Rewriter out(function);
    for (Value i = 0; i < code.size(); ++i) {
        if (copies[i] == 0) {
            out.copy(i);
            continue;
        }
        out.replace(i, out.emit(Op::Block));
        for (unsigned copy = 1; copy < copies[i]; ++copy) {
            for (Value inner = i + 1; inner < regions.closerOf(i); ++inner) out.copy(inner);
        }
    }
    function = out.finish();
    return true;
}

}  // namespace tessera::ir
