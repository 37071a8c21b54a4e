// Finds the vertices that a batch needs, so that each is shaded once.
#pragma once

#include <vector>

#include "devices/cpu/draw.h"
#include "devices/cpu/geometry/assembly.h"

namespace tessera::cpu {

class VertexCache {
public:
    // The span's positions count from the draw's position `start`.
    void gather(const Draw& draw, uint32_t start, const VertexSpan& span);

    // The vertices to shade.
    std::vector<uint32_t>& numbers() { return numbers_; }
    // Which of them is at each position, as assemble() takes it.
    const std::vector<uint16_t>& slots() const { return slots_; }

private:
    void listRange(uint32_t lowest, uint32_t count);
    void listDistinct();

    std::vector<uint32_t> indices_, numbers_;
    std::vector<uint16_t> slots_;
    // By the low bits of an index. An entry is checked before it is believed, so the table is never cleared.
    std::array<uint16_t, 4096> recent_ = {};
};

}  // namespace tessera::cpu
