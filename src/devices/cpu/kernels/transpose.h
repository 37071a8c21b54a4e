#pragma once

#include <span>

#include "ir/typed.h"

namespace tessera::cpu {

// Stores each lane's words side by side, and the next lane's `stride` bytes further on. Words come in fours.
void storeByLane(ir::Pointer destination, std::span<const ir::Int> words, size_t stride, unsigned lanes);

}  // namespace tessera::cpu
