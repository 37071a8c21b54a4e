// Atomics. A processor changes one word at a time, and each change of a word that other cores want is slow. So the
// lanes that share an address first combine their operands, and change the word once. Each lane's result is then the
// old word combined with the operands of the lanes below it, just as if they had taken turns.
//
// A target supplies only an addition and a compare-and-exchange, on which the rest is built.
#include "codegen/jit/lowering.h"

namespace tessera::codegen {

using ir::AtomicOp;

namespace {

struct Combination {
    Code code;
    uint32_t identity;
};

// By AtomicOp, up to the exchanges, which have none.
constexpr Combination kCombinations[] = {{Code::IAdd, 0},
                                         {Code::IMin, 0x7fffffff},
                                         {Code::IMax, 0x80000000},
                                         {Code::UMin, ~0u},
                                         {Code::UMax, 0},
                                         {Code::And, ~0u},
                                         {Code::Or, 0},
                                         {Code::Xor, 0}};

}  // namespace

Virtual Lowering::variableFrom(Virtual initial) {
    const Virtual variable = newRegister({out_.registers[initial].bank, Source::Variable});
    assign(variable, Code::Copy, initial);
    return variable;
}

// Repeats the body while a variable has a bit for some lane, and clears the lowest after each turn.
void Lowering::forEachLane(Virtual lanes, FunctionRef<void()> body) {
    const uint32_t again = newLabel(), done = newLabel();
    emitFlow(Code::Loop, again);
    body();
    assign(lanes, Code::And, lanes, emit(Code::IAdd, Bank::Scalar, lanes, constant(Bank::Scalar, ~0u)));
    branch({Bank::Scalar, Condition::Equal, lanes, constant(Bank::Scalar, 0)}, done);
    emitFlow(Code::Jump, again);
    emitFlow(Code::Label, done);
}

Lowering::Mask Lowering::lowestOf(Virtual lanes) {
    const Virtual numbers = emit(Code::Lane, Bank::Vector);
    const Virtual lowest = emit(Code::FirstWhere, Bank::Scalar, numbers, lanes);
    return {emit(Code::IEqual, maskBank_, numbers, emit(Code::Splat, Bank::Vector, lowest))};
}

Virtual Lowering::combine(AtomicOp op, Bank bank, Virtual a, Virtual b) {
    if (op == AtomicOp::Exchange) return b;
    const bool isSigned = op == AtomicOp::IMin || op == AtomicOp::IMax;
    if (bank == Bank::Vector || (!isSigned && op != AtomicOp::UMin && op != AtomicOp::UMax))
        return emit(kCombinations[static_cast<size_t>(op)].code, bank, a, b);
    const bool least = op == AtomicOp::IMin || op == AtomicOp::UMin;
    return emit({.code = Code::Select,
                 .condition = isSigned ? Condition::Less : Condition::Below,
                 .operands = {a, b, least ? a : b, least ? b : a}});
}

Virtual Lowering::emitAtomic(AtomicOp op, Virtual address, Virtual operand, Virtual expected) {
    return emit(
        {.code = Code::Atomic, .variant = static_cast<uint8_t>(op), .operands = {address, operand, expected, kNone}});
}

// Returns the old word. One that would stay as it is, as a minimum mostly does, is only read.
Virtual Lowering::modifyWord(AtomicOp op, Virtual address, Virtual operand) {
    if (op == AtomicOp::Add) return emitAtomic(op, address, operand);
    const Virtual old = variableFrom(emit(Code::Load, Bank::Scalar, address));
    const uint32_t again = newLabel(), done = newLabel();
    emitFlow(Code::Loop, again);
    const Virtual wanted = combine(op, Bank::Scalar, old, operand);
    branch({Bank::Scalar, Condition::Equal, wanted, old}, done);
    const Virtual seen = emitAtomic(AtomicOp::CompareExchange, address, wanted, old);
    branch({Bank::Scalar, Condition::Equal, seen, old}, done);
    assign(old, Code::Copy, seen);
    emitFlow(Code::Jump, again);
    emitFlow(Code::Label, done);
    return old;
}

void Lowering::lowerAtomic(Value at) {
    const auto op = static_cast<AtomicOp>(code_[at].immediate);
    const std::array<Value, 4>& operands = code_[at].operands;
    const Virtual base = scalar(operands[0]), offsets = inOwnRegister(operands[1]);
    const Virtual values = inOwnRegister(operands[2]), active = activeLanes();
    const Virtual expected = op == AtomicOp::CompareExchange ? inOwnRegister(operands[3]) : kNone;
    const Virtual results = forms_[at].uses != 0 ? variableFrom(constant(Bank::Vector, 0)) : kNone;
    const Virtual pending = variableFrom(active != kNone ? emit(Code::Ballot, Bank::Scalar, active)
                                                         : constant(Bank::Scalar, (1u << set_.lanes) - 1));
    const auto first = [&](Virtual words, Virtual lanes) { return emit(Code::FirstWhere, Bank::Scalar, words, lanes); };
    const auto splat = [&](Virtual word) { return emit(Code::Splat, Bank::Vector, word); };
    const auto giveToLowest = [&](Virtual lanes, Virtual word) {
        if (results == kNone) return;
        const Mask where = lowestOf(lanes);
        assign(results, Code::Copy, select(where, splat(word), results, Bank::Vector));
    };

    forEachLane(pending, [&] {
        const Virtual offset = first(offsets, pending), address = emit(Code::Offset, Bank::Scalar, base, offset);
        const Virtual own = first(values, pending);
        if (op == AtomicOp::CompareExchange)
            return giveToLowest(pending, emitAtomic(op, address, own, first(expected, pending)));
        if (op == AtomicOp::Exchange) return giveToLowest(pending, modifyWord(op, address, own));

        Mask sharing = {emit(Code::IEqual, maskBank_, offsets, splat(offset))};
        if (active != kNone) sharing = both(sharing, {active});
        const Virtual group = variableFrom(emit(Code::Ballot, Bank::Scalar, sharing.bits));
        // The lowest lane stays, for forEachLane() to clear.
        const Virtual others = emit(Code::IAdd, Bank::Scalar, group, constant(Bank::Scalar, ~0u));
        assign(pending, Code::Xor, pending, emit(Code::And, Bank::Scalar, group, others));
        const Virtual total = variableFrom(constant(Bank::Scalar, kCombinations[static_cast<size_t>(op)].identity));
        forEachLane(group, [&] {
            giveToLowest(group, total);
            assign(total, Code::Copy, combine(op, Bank::Scalar, total, first(values, group)));
        });
        const Virtual old = modifyWord(op, address, total);
        if (results == kNone) return;
        assign(results, Code::Copy,
               select(sharing, combine(op, Bank::Vector, splat(old), results), results, Bank::Vector));
    });
    if (results != kNone) forms_[at].vector = emit(Code::Copy, Bank::Vector, results);
}

}  // namespace tessera::codegen
