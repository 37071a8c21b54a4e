// The optimiser.
#pragma once

#include "ir/function.h"

namespace tessera::ir {

// Promotes variables and arrays, unrolls short loops, propagates constants and removes dead code. Changes no result.
// Front ends run it on a shader, so that the inputs, uniforms and textures left in the code are the active ones.
Function optimize(const Function& function);

}  // namespace tessera::ir
