// Seeded random programs that use every operation a kernel may have.
#pragma once

#include <array>
#include <cstdint>

#include "ir/function.h"

namespace tessera::codegen {

// The first three parameters point to these members.
struct RandomProgramMemory {
    static constexpr uint32_t kWords = 1024, kOutputWords = 1 << 14;

    explicit RandomProgramMemory(uint32_t seed);
    bool operator==(const RandomProgramMemory&) const = default;

    std::array<uint32_t, kWords> input, scratch;
    std::array<uint32_t, kOutputWords> output = {};
};

// Where lanes are isolated, no result depends on what an inactive lane holds, so the optimiser must not change it.
enum class Lanes : uint8_t { Isolated, Interacting };

// A program for this many lanes keeps to what the PTX target allows.
constexpr unsigned kWarpLanes = 32;

ir::Function randomProgram(uint32_t seed, unsigned laneCount, Lanes lanes);

}  // namespace tessera::codegen
