#include "ir/intervals.h"

#include <algorithm>
#include <limits>

#include "ir/op_info.h"

namespace tessera::ir {
namespace {

// What is known of a value: the value itself if no Input leads to it, or else an interval, or else nothing.
struct Knowledge {
    Value exact = kNoValue;
    std::optional<Interval> interval;

    bool isKnown() const { return exact != kNoValue || interval; }
    Interval bounds() const { return interval ? *interval : Interval::between(as<Float>(exact), as<Float>(exact)); }
};

Interval provided(Bool condition, Interval interval) {
    interval.holds = interval.holds & condition;
    return interval;
}

// `at` has the operands' ends for its extremes. An exact operand has only one.
Interval overCorners(const Interval& a, const Interval& b, FunctionRef<Interval(Float, Float)> at) {
    Interval hull = at(a.low, b.low);
    const auto include = [&](Float x, Float y) {
        const Interval corner = at(x, y);
        hull = {min(hull.low, corner.low), max(hull.high, corner.high)};
    };
    const bool aVaries = a.low.id != a.high.id, bVaries = b.low.id != b.high.id;
    if (aVaries) include(a.high, b.low);
    if (bVaries) include(a.low, b.high);
    if (aVaries && bVaries) include(a.high, b.high);
    return Interval::between(hull.low, hull.high);
}

// Absent operands have absent limits.
std::optional<Interval> applyRule(Op op, const Interval& a, const Interval& b, const Interval& c) {
    const auto apply = [&](Float x, Float y) { return as<Float>(Builder::current().emit(op, x.id, y.id)); };
    const auto binary = [&](Float x, Float y) { return Interval{apply(x, y), apply(x, y)}; };
    switch (op) {
    case Op::FAdd:
    case Op::FMin:
    case Op::FMax:
    case Op::Sqrt:
    case Op::Floor:
    case Op::Ceil:
    case Op::Trunc:
    case Op::RoundEven: return Interval::between(apply(a.low, b.low), apply(a.high, b.high));
    case Op::FSub: return Interval::between(a.low - b.high, a.high - b.low);
    case Op::FNeg: return Interval::between(-a.high, -a.low);
    case Op::FAbs: return Interval::between(max(max(a.low, -a.high), 0.0f), max(-a.low, a.high));
    case Op::FMul: return overCorners(a, b, binary);
    case Op::FDiv: return provided((b.low > 0.0f) | (b.high < 0.0f), overCorners(a, b, binary));
    case Op::Fma:
        return overCorners(a, b, [&](Float x, Float y) { return Interval{fma(x, y, c.low), fma(x, y, c.high)}; });
    default: return std::nullopt;
    }
}

std::optional<Interval> boundResult(const Instruction& instruction, const std::vector<Knowledge>& known) {
    if (instruction.type != Type::Word || !isLaneWise(instruction.op)) return std::nullopt;
    // Either arm of a selection may be taken.
    const bool selects = instruction.op == Op::Select;
    std::array<Interval, 3> operands;
    Bool holds(true);
    for (size_t i = selects ? 1 : 0; i < operands.size() && instruction.operands[i] != kNoValue; ++i) {
        const Knowledge& operand = known[instruction.operands[i]];
        if (!operand.isKnown()) return std::nullopt;
        operands[i] = operand.bounds();
        holds = holds & operands[i].holds;
    }
    const auto& [a, b, c] = operands;
    if (selects) return Interval{min(b.low, c.low), max(b.high, c.high), holds};
    const std::optional<Interval> result = applyRule(instruction.op, a, b, c);
    return result ? std::optional(provided(holds, *result)) : std::nullopt;
}

}  // namespace

Interval Interval::between(Float low, Float high) {
    return {low, high, abs(high - low) < std::numeric_limits<float>::infinity()};
}

std::vector<std::optional<Interval>> inlineOverIntervals(const Function& function,
                                                         FunctionRef<Interval(InputSlot)> input) {
    const auto isUnsupported = [](const Instruction& each) {
        return each.op != Op::Output && info(each.op).effect > Effect::Read;
    };
    if (std::ranges::any_of(function.code, isUnsupported)) return {};

    Builder& builder = Builder::current();
    const uint32_t dataBegin = builder.addData(function.data);
    std::vector<Knowledge> known;
    std::vector<std::optional<Interval>> outputs;
    for (const Instruction& instruction : function.code) {
        Knowledge result;
        Instruction copy = instruction;
        // What shaders write may have changed by the time that the function itself runs.
        bool isExact = !isShaderOp(instruction.op) || isShareable(instruction);
        for (Value& operand : copy.operands)
            if (operand != kNoValue) isExact &= (operand = known[operand].exact) != kNoValue;
        if (instruction.op == Op::Data) copy.immediate += dataBegin;

        if (instruction.op == Op::Input) {
            result.interval = input(std::bit_cast<InputSlot>(instruction.immediate));
        } else if (instruction.op == Op::Output) {
            outputs.resize(std::max<size_t>(outputs.size(), instruction.immediate + 1));
            const Knowledge& value = known[instruction.operands[0]];
            outputs[instruction.immediate] = value.isKnown() ? std::optional(value.bounds()) : std::nullopt;
        } else if (isExact) {
            result.exact = builder.emit(copy);
        } else {
            result.interval = boundResult(instruction, known);
        }
        known.push_back(result);
    }
    return outputs;
}

}  // namespace tessera::ir
