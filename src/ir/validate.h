// The rules that every function obeys.
#pragma once

#include <string>

#include "ir/function.h"

namespace tessera::ir {

// Describes the first instruction that breaks a rule of ops.def. Empty for a valid function.
std::string validate(const Function& function);

}  // namespace tessera::ir
