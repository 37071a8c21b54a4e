// The meaning of the lane-wise operations, shared by constant folding and the interpreter.
#pragma once

#include "ir/function.h"

namespace tessera::ir {

// Applies the instruction to `lanes` words of each operand that it has. A bool is 0 or 1. Needs a FloatModeScope.
void evaluate(const Instruction& instruction, unsigned lanes, uint32_t* result, const uint32_t* first,
              const uint32_t* second, const uint32_t* third);

// One lane, in any floating-point mode.
uint32_t evaluateConstant(const Instruction& instruction, std::array<uint32_t, 3> operands);

// One lane of an operation on doubles, whose words and bools are zero-extended. The first needs a FloatModeScope.
uint64_t evaluateDouble(const Instruction& instruction, std::array<uint64_t, 3> operands);
uint64_t evaluateConstantDouble(const Instruction& instruction, std::array<uint64_t, 3> operands);

// What an atomic operation leaves in a word.
uint32_t evaluateAtomic(AtomicOp op, uint32_t old, uint32_t operand, uint32_t expected);

}  // namespace tessera::ir
