// The advanced blend equations, as IR.
#pragma once

#include "ir/typed.h"
#include "pipeline/state.h"

namespace tessera::pipeline {

constexpr bool isAdvanced(BlendOp op) { return op >= BlendOp::Multiply; }

// Both colours are premultiplied by their alphas, and so is the result.
ir::Float4 blendAdvanced(BlendOp op, const ir::Float4& source, const ir::Float4& target);

}  // namespace tessera::pipeline
