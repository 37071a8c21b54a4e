#pragma once

#include "ir/typed.h"
#include "pipeline/state.h"

namespace tessera::pipeline {

// The comparison of the alpha, stencil, depth and shadow tests, for floats or signed integers.
template <class T>
ir::Bool passes(Compare compare, T incoming, T stored) {
    switch (compare) {
    case Compare::Never: return ir::Bool(false);
    case Compare::Less: return incoming < stored;
    case Compare::Equal: return incoming == stored;
    case Compare::LessEqual: return incoming <= stored;
    case Compare::Greater: return incoming > stored;
    case Compare::NotEqual: return incoming != stored;
    case Compare::GreaterEqual: return incoming >= stored;
    case Compare::Always: break;
    }
    return ir::Bool(true);
}

}  // namespace tessera::pipeline
