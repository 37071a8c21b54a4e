// Constant folding and algebraic identities, applied to each instruction as it is built.
#pragma once

#include <span>

#include "ir/builder.h"

namespace tessera::ir {

// Returns a value that stands for the instruction, or kNoValue after putting the instruction in its canonical form.
// No identity changes a bit, except that a denormal or a NaN may pass through where arithmetic would have replaced it.
Value fold(Builder& builder, Instruction& instruction);

// The bits of a word that may be set, from a look at its nearest operands.
uint32_t possibleBits(std::span<const Instruction> code, Value value);

}  // namespace tessera::ir
