// The IR as text, an instruction to a line:
//
//     %0 = param #1                       an immediate, where it is not zero
//     %1 = load %0 offset=8 stable        the fields of a MemoryAccess
//     %2 = fmul %1 0.5                    constants in place: 7, 0xff00, 0.5, true
//     %3 = var bool                       a type, where it is neither implied nor a word
//     store %0 _ %2                       an absent operand
//     tables 1 2 3                        Function::data
#pragma once

#include <string>
#include <string_view>

#include "ir/function.h"

namespace tessera::ir {

// Values are named after their positions, as validate() names them, or else counted from zero.
enum class Naming : uint8_t { ByPosition, Dense };
std::string print(const Function& function, Naming naming = Naming::ByPosition);

// Takes any names, and folds nothing. Throws std::invalid_argument, with the line and the cause.
Function parse(std::string_view source);

}  // namespace tessera::ir
