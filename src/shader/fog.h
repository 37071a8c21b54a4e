// The fog equations, which fixed function and the fog options of assembly programs share.
#pragma once

#include <cstdint>
#include <numbers>

#include "ir/math.h"

namespace tessera::pipeline {

enum class FogMode : uint8_t { Off, Linear, Exp, Exp2 };

// How much of a fragment's own colour is left, from 0 to 1. `scale` is 1 / (end - start).
inline ir::Float fogVisibility(FogMode mode, ir::Float distance, ir::Float density, ir::Float end, ir::Float scale) {
    constexpr float kExponent = -std::numbers::log2e_v<float>;
    if (mode == FogMode::Linear) return ir::saturate((end - distance) * scale);
    if (mode == FogMode::Exp) return ir::saturate(ir::exp2(density * kExponent * distance));
    const ir::Float rate = density * density * kExponent;
    return ir::saturate(ir::exp2(rate * (distance * distance)));
}

}  // namespace tessera::pipeline
