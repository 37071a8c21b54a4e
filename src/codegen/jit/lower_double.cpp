// Doubles. One takes two vectors, with lanes 0 and 1 of each quad in the first and lanes 2 and 3 in the second. In that
// order, joining and splitting words never crosses a quad, and takes one instruction for each vector.
#include "codegen/jit/lowering.h"

namespace tessera::codegen {

void Lowering::lowerDouble(Value at) {
    const ir::Instruction& instruction = code_[at];
    Forms& forms = forms_[at];
    if (instruction.op == ir::Op::DoubleWord) {
        forms.vector = doubleWord(at);
        return;
    }

    std::array<Virtual, 2> parts = {};
    for (size_t part = 0; part < parts.size(); ++part) {
        MachineInstruction half = {
            .code = instruction.op == ir::Op::MakeDouble ? Code::Interleave : static_cast<Code>(instruction.op),
            .bank = Bank::Vector,
            .variant = static_cast<uint8_t>(part),
            .immediate = static_cast<int32_t>(instruction.immediate)};
        for (size_t i = 0; instruction.operands[i] != ir::kNoValue; ++i) {
            const Value operand = instruction.operands[i];
            half.operands[i] =
                part == 1 && code_[operand].type == ir::Type::Double ? forms_[operand].upper : vector(operand);
        }
        parts[part] = emit(half);
    }
    if (instruction.type == ir::Type::Double) {
        forms.vector = parts[0];
        forms.upper = parts[1];
        return;
    }
    forms.vector = emit(Code::Evens, Bank::Vector, parts[0], parts[1]);
    if (instruction.type == ir::Type::Bool && set_.hasMasks())
        forms.vector = emit(Code::ILess, Bank::Mask, forms.vector, constant(Bank::Vector, 0));
}

// Arithmetic gives only quiet NaNs, which the high word alone shows.
Virtual Lowering::doubleWord(Value at) {
    constexpr uint32_t kMagnitude = 0x7fffffff, kInfinity = 0x7ff00000;
    const Forms& wide = forms_[code_[at].operands[0]];
    const uint32_t index = code_[at].immediate;
    const Virtual high = emit(Code::Odds, Bank::Vector, wide.vector, wide.upper);
    const Virtual word = index == 1 ? high : emit(Code::Evens, Bank::Vector, wide.vector, wide.upper);
    const Virtual magnitude = emit(Code::And, Bank::Vector, high, constant(Bank::Vector, kMagnitude));
    const Mask isNan = {emit(Code::ILess, maskBank_, constant(Bank::Vector, kInfinity), magnitude)};
    return select(isNan, constant(Bank::Vector, static_cast<uint32_t>(ir::kDoubleNan >> 32 * index)), word,
                  Bank::Vector);
}

}  // namespace tessera::codegen
