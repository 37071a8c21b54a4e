// Constant folding and algebraic identities. A constant operand of a commutative operation goes second.
#include "ir/fold.h"

#include <optional>
#include <utility>

#include "ir/evaluate.h"
#include "ir/op_info.h"

namespace tessera::ir {
namespace {

constexpr uint32_t kOne = 0x3f800000, kSignMask = 0x80000000, kFraction = 0x007fffff;

uint32_t possibleBits(std::span<const Instruction> code, Value value, unsigned depth) {
    const Instruction& instruction = code[value];
    if (instruction.op == Op::Constant) return instruction.immediate;
    if (depth == 0) return ~0u;
    const auto operand = [&](unsigned i) { return possibleBits(code, instruction.operands[i], depth - 1); };
    const auto upTo = [](uint64_t limit) { return static_cast<uint32_t>(std::bit_ceil((limit & ~0u) + 1) - 1); };
    const auto bounded = [&](uint64_t limit) { return limit >> 32 != 0 ? ~0u : upTo(limit); };
    const auto count = [&]() -> std::optional<uint32_t> {
        const Instruction& second = code[instruction.operands[1]];
        return second.op == Op::Constant ? std::optional(second.immediate & 31) : std::nullopt;
    };
    switch (instruction.op) {
    case Op::And: return operand(0) & operand(1);
    case Op::Or:
    case Op::Xor: return operand(0) | operand(1);
    case Op::Select: return operand(1) | operand(2);
    case Op::UMin: return upTo(operand(0)) & upTo(operand(1));
    case Op::IAdd: return bounded(uint64_t{operand(0)} + operand(1));
    case Op::IMul: return bounded(uint64_t{operand(0)} * operand(1));
    case Op::ShiftLeft: return count() ? operand(0) << *count() : ~0u;
    case Op::ShiftRight: return count() ? operand(0) >> *count() : upTo(operand(0));
    case Op::FloatToHalf: return 0xffff;
    case Op::Lane: return 31;
    case Op::Load:
    case Op::LoadLanes:
    case Op::LoadQuads: return ~0u >> (32 - 8 * accessOf(instruction).size);
    default: return ~0u;
    }
}

class Folder {
public:
    Folder(Builder& builder, Instruction& instruction)
        : builder_(builder),
          instruction_(instruction),
          a(instruction.operands[0]),
          b(instruction.operands[1]),
          c(instruction.operands[2]) {}

    Value run() {
        const Op op = instruction_.op;
        if (isMemoryAccess(op)) return memory();
        if (isDoubleOp(op)) return doubles();
        if (!isLaneWise(op)) return other();
        if (isConstant(a) && (b == kNoValue || isConstant(b)) && (c == kNoValue || isConstant(c))) {
            return constant(evaluateConstant(instruction_, {bits(a), bits(b), bits(c)}));
        }
        if (isCommutative(op) && (isConstant(a) || (!isConstant(b) && a > b))) std::swap(a, b);
        if (hasTrait(op, trait::kFloating)) return floating();
        if (op == Op::Select) return select();
        return hasTrait(op, trait::kLogic) ? logic() : integer();
    }

private:
    Op opOf(Value value) const { return builder_[value].op; }
    Value operand(Value value, unsigned index) const { return builder_[value].operands[index]; }
    bool isConstant(Value value) const { return opOf(value) == Op::Constant; }
    uint32_t bits(Value value) const { return value == kNoValue ? 0 : builder_[value].immediate; }
    bool is(Value value, uint32_t constant) const { return isConstant(value) && bits(value) == constant; }
    bool withConstant(Value value, Op op) const { return opOf(value) == op && isConstant(operand(value, 1)); }
    uint32_t possible(Value value) const { return ir::possibleBits(builder_.code(), value); }
    Value constant(uint32_t word) { return builder_.constant(word, instruction_.type); }
    Value emit(Op op, Value x, Value y = kNoValue, Value z = kNoValue) {
        return builder_.emit({.op = op, .operands = {x, y, z, kNoValue}, .position = instruction_.position});
    }

    Value floating() {
        switch (instruction_.op) {
        case Op::FAdd:
            if (opOf(b) == Op::FNeg) return emit(Op::FSub, a, operand(b, 0));
            if (opOf(a) == Op::FNeg) return emit(Op::FSub, b, operand(a, 0));
            return is(b, kSignMask) ? a : kNoValue;
        case Op::FSub:
            if (opOf(b) == Op::FNeg) return emit(Op::FAdd, a, operand(b, 0));
            return is(b, 0) ? a : kNoValue;
        case Op::FMul:
            if (is(b, kOne | kSignMask)) return emit(Op::FNeg, a);
            if (opOf(a) == Op::FNeg && isConstant(b))
                return emit(Op::FMul, operand(a, 0), constant(bits(b) ^ kSignMask));
            if (is(b, 0) && isSmallMagnitude(a)) return b;
            return is(b, kOne) ? a : kNoValue;
        case Op::FDiv: return isConstant(b) && opOf(a) == Op::IntToFloat ? normalize() : divideByPowerOfTwo();
        case Op::Fma:
            if (is(b, kOne)) return emit(Op::FAdd, a, c);
            if (is(b, 0) && isSmallMagnitude(a)) return emit(Op::FAdd, c, b);
            if (is(b, kOne | kSignMask)) return emit(Op::FSub, c, a);
            return is(c, kSignMask) ? emit(Op::FMul, a, b) : kNoValue;
        case Op::FMin:
        case Op::FMax: return repeatsLimit() ? a : kNoValue;
        case Op::FNeg: return opOf(a) == Op::FNeg ? operand(a, 0) : kNoValue;
        case Op::FAbs:
            if (opOf(a) == Op::FNeg) a = operand(a, 0);
            return opOf(a) == Op::FAbs ? a : kNoValue;
        case Op::Floor:
        case Op::Ceil:
        case Op::Trunc:
        case Op::RoundEven: return isWhole(a) ? a : kNoValue;
        case Op::TruncToInt:
            if (opOf(a) == Op::RoundEven) return emit(Op::RoundToInt, operand(a, 0));
            if (opOf(a) == Op::Trunc) a = operand(a, 0);
            return kNoValue;
        default: return kNoValue;
        }
    }

    bool isWhole(Value value) const {
        return (opOf(value) >= Op::Floor && opOf(value) <= Op::RoundEven) || opOf(value) == Op::IntToFloat;
    }

    // It is finite and has no sign, as a normalised channel of a texel. Only then is its product with zero known, which
    // spares a filter the lookups that have no weight.
    bool isSmallMagnitude(Value value) const {
        if (withConstant(value, Op::FMul) && bits(operand(value, 1)) <= kOne) value = operand(value, 0);
        return opOf(value) == Op::IntToFloat && possible(operand(value, 0)) < kSignMask;
    }

    // A second saturation of a saturated value.
    bool repeatsLimit() const {
        const bool saturated = opOf(a) == Op::FMin && is(operand(a, 1), kOne) && opOf(operand(a, 0)) == Op::FMax &&
                               is(operand(operand(a, 0), 1), 0);
        return saturated && is(b, instruction_.op == Op::FMin ? kOne : 0);
    }

    Value divideByPowerOfTwo() {
        if (!isConstant(b) || (bits(b) & kFraction) != 0) return kNoValue;
        const uint32_t exponent = bits(b) >> 23 & 0xff;
        if (exponent < 1 || exponent > 253) return kNoValue;
        return emit(Op::FMul, a, constant((bits(b) & kSignMask) | (254 - exponent) << 23));
    }

    // A field of up to 24 bits over its largest value. With the reciprocal in two parts, each quotient rounds alike.
    Value normalize() {
        const auto divisor = std::bit_cast<float>(bits(b));
        const uint32_t largest = divisor >= 3 && divisor < 0x1p24f ? static_cast<uint32_t>(divisor) : 0;
        if (largest == 0 || static_cast<float>(largest) != divisor || !std::has_single_bit(largest + 1) ||
            possible(operand(a, 0)) > largest)
            return divideByPowerOfTwo();
        const auto high = static_cast<float>(1.0 / divisor), low = static_cast<float>(1.0 / divisor - high);
        const Value rest = emit(Op::FMul, a, constant(std::bit_cast<uint32_t>(low)));
        return emit(Op::Fma, a, constant(std::bit_cast<uint32_t>(high)), rest);
    }

    // (x op k1) op k2, for an associative operation.
    Value mergeConstants() {
        const Op op = instruction_.op;
        if (!isConstant(b) || !withConstant(a, op)) return kNoValue;
        const Value inner = operand(a, 0);
        return emit(op, inner, emit(op, operand(a, 1), b));
    }

    Value integer() {
        switch (instruction_.op) {
        case Op::IAdd: return is(b, 0) ? a : mergeConstants();
        case Op::ISub:
            if (a == b) return constant(0);
            return isConstant(b) ? emit(Op::IAdd, a, constant(-bits(b))) : kNoValue;
        case Op::IMul:
            if (is(b, 0)) return b;
            return powerOfTwoAsShift(Op::ShiftLeft);
        case Op::UDiv: return powerOfTwoAsShift(Op::ShiftRight);
        case Op::UMin:
            if (isConstant(b) && possible(a) <= bits(b)) return a;
            [[fallthrough]];
        case Op::IMin:
        case Op::IMax:
        case Op::UMax: return a == b ? a : mergeConstants();
        case Op::ShiftLeft:
        case Op::ShiftRight:
        case Op::ShiftRightSigned: return shift();
        case Op::IEqual: return a == b ? constant(1) : compareChoice();
        case Op::ILess: return a == b ? constant(0) : kNoValue;
        case Op::ULess: return a == b || is(b, 0) ? constant(0) : kNoValue;
        case Op::Add16:
        case Op::Sub16:
        case Op::AddSaturate8:
        case Op::SubSaturate8: return is(b, 0) ? a : kNoValue;
        case Op::PickBytes: return instruction_.immediate == 0x03020100 ? a : kNoValue;
        default: return kNoValue;
        }
    }

    Value powerOfTwoAsShift(Op shift) {
        if (!isConstant(b) || !std::has_single_bit(bits(b))) return kNoValue;
        return emit(shift, a, constant(static_cast<uint32_t>(std::countr_zero(bits(b)))));
    }

    Value shift() {
        if (is(a, 0)) return a;
        if (!isConstant(b)) return kNoValue;
        const uint32_t count = bits(b) & 31;
        if (count == 0) return a;
        if (withConstant(a, instruction_.op) && count + bits(operand(a, 1)) < 32) {
            return emit(instruction_.op, operand(a, 0), constant(count + bits(operand(a, 1))));
        }
        b = constant(count);
        return kNoValue;
    }

    // A bool that was stored as a word and is tested again.
    Value compareChoice() {
        if (!isConstant(b) || !withConstant(a, Op::Select) || !isConstant(operand(a, 2))) return kNoValue;
        const bool whenTrue = operand(a, 1) == b, whenFalse = operand(a, 2) == b;
        if (whenTrue == whenFalse) return constant(whenTrue);
        return whenTrue ? operand(a, 0) : emit(Op::Not, operand(a, 0));
    }

    Value logic() {
        const uint32_t ones = instruction_.type == Type::Bool ? 1 : ~0u;
        switch (instruction_.op) {
        case Op::And:
            if (a == b) return a;
            if (!isConstant(b)) return kNoValue;
            if (const uint32_t set = possible(a) & ones; (set & bits(b)) == 0 || (set & ~bits(b)) == 0) {
                return (set & bits(b)) == 0 ? constant(0) : a;
            }
            return mergeConstants();
        case Op::Or:
            if (a == b || is(b, 0)) return a;
            return is(b, ones) ? b : mergeConstants();
        case Op::Xor:
            if (a == b) return constant(0);
            if (is(b, ones)) return emit(Op::Not, a);
            return is(b, 0) ? a : mergeConstants();
        default: return opOf(a) == Op::Not ? operand(a, 0) : kNoValue;
        }
    }

    Value select() {
        if (isConstant(a)) return bits(a) != 0 ? b : c;
        if (opOf(a) == Op::Not) {
            a = operand(a, 0);
            std::swap(b, c);
        }
        if (opOf(b) == Op::Select && operand(b, 0) == a) b = operand(b, 1);
        if (opOf(c) == Op::Select && operand(c, 0) == a) c = operand(c, 2);
        if (b == c) return b;
        if (instruction_.type != Type::Bool) return kNoValue;
        if (isConstant(b)) return bits(b) != 0 ? emit(Op::Or, a, c) : emit(Op::And, emit(Op::Not, a), c);
        if (isConstant(c)) return bits(c) != 0 ? emit(Op::Or, emit(Op::Not, a), b) : emit(Op::And, a, b);
        return kNoValue;
    }

    // A constant double is one that is made of constant words.
    std::optional<uint64_t> wideConstant(Value value) const {
        if (value == kNoValue || isConstant(value)) return bits(value);
        if (!withConstant(value, Op::MakeDouble) || !isConstant(operand(value, 0))) return std::nullopt;
        return uint64_t{bits(operand(value, 1))} << 32 | bits(operand(value, 0));
    }

    bool isWordOfDouble(Value value, uint32_t word) const {
        return opOf(value) == Op::DoubleWord && bits(value) == word;
    }

    Value doubles() {
        // This keeps a chain of operations in the processor's own form.
        if (instruction_.op == Op::MakeDouble) {
            const bool rejoins = isWordOfDouble(a, 0) && isWordOfDouble(b, 1) && operand(a, 0) == operand(b, 0);
            return rejoins ? operand(a, 0) : kNoValue;
        }
        if (instruction_.op == Op::DoubleWord)
            return opOf(a) == Op::MakeDouble ? operand(a, instruction_.immediate) : kNoValue;
        const std::optional<uint64_t> x = wideConstant(a), y = wideConstant(b), z = wideConstant(c);
        if (!x || !y || !z) return kNoValue;
        const uint64_t result = evaluateConstantDouble(instruction_, {*x, *y, *z});
        if (instruction_.type != Type::Double) return constant(static_cast<uint32_t>(result));
        const Value low = builder_.constant(static_cast<uint32_t>(result));
        return emit(Op::MakeDouble, low, builder_.constant(static_cast<uint32_t>(result >> 32)));
    }

    // Moves the constant parts of an address into the immediate.
    Value memory() {
        const Op op = instruction_.op;
        foldCommonOffset();
        if ((op == Op::StoreLanes || op == Op::StoreQuad) && c != kNoValue && is(c, 1)) c = kNoValue;
        if ((op != Op::Load && op != Op::Store) || b == kNoValue) return kNoValue;
        if (isConstant(b) && addToOffset(b)) {
            b = kNoValue;
        } else if (withConstant(b, Op::IAdd) && bits(operand(b, 1)) < kSignMask && addToOffset(operand(b, 1))) {
            b = operand(b, 0);
        }
        return kNoValue;
    }

    void foldCommonOffset() {
        if (!withConstant(a, Op::Offset)) return;
        const Value bytes = operand(a, 1);
        std::array<Value, 4> operands = instruction_.operands;
        for (size_t i = 0; i < operands.size(); ++i) {
            if (operands[i] == kNoValue || !isAddress(instruction_.op, i)) continue;
            if (opOf(operands[i]) != Op::Offset || operand(operands[i], 1) != bytes) return;
            operands[i] = operand(operands[i], 0);
        }
        if (addToOffset(bytes)) instruction_.operands = operands;
    }

    bool addToOffset(Value bytes) {
        MemoryAccess access = accessOf(instruction_);
        const int64_t offset = int64_t{access.offset} + static_cast<int32_t>(bits(bytes));
        if (!fitsAccessOffset(offset)) return false;
        access.offset = static_cast<int32_t>(offset);
        instruction_.immediate = immediateOf(access);
        return true;
    }

    Value other() {
        switch (instruction_.op) {
        case Op::QuadSwizzle: return isConstant(a) || instruction_.immediate == 0xe4 ? a : kNoValue;
        case Op::Ballot: return is(a, 0) ? constant(0) : kNoValue;
        case Op::FirstWhere: return isConstant(a) ? a : kNoValue;
        case Op::Offset:
        case Op::OffsetQuadwords: return is(b, 0) ? a : kNoValue;
        case Op::Extract: return opOf(a) == Op::Tuple ? operand(a, instruction_.immediate) : kNoValue;
        default: return kNoValue;
        }
    }

    Builder& builder_;
    Instruction& instruction_;
    Value &a, &b, &c;
};

}  // namespace

Value fold(Builder& builder, Instruction& instruction) { return Folder(builder, instruction).run(); }

uint32_t possibleBits(std::span<const Instruction> code, Value value) { return possibleBits(code, value, 3); }

}  // namespace tessera::ir
