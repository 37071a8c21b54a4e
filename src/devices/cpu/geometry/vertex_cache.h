// Finds the vertices that a batch needs, so that each is shaded once.
#pragma once

#include <vector>

#include "devices/cpu/draw.h"
#include "devices/cpu/geometry/assembly.h"
#include "devices/cpu/geometry/strips.h"
#include "devices/cpu/kernels/jobs.h"

namespace tessera::cpu {

// The numbers of the vertices of some of a draw's triangles: three corners each, and as a fourth the provoking vertex.
// `ids` may be null.
void listVertices(const Draw& draw, const Strips& strips, std::span<const uint32_t> triangles, unsigned perTriangle,
                  uint32_t* numbers, uint32_t* ids);

class VertexCache {
public:
    // The span's positions count from the draw's position `start`.
    void gather(const Draw& draw, uint32_t start, const VertexSpan& span);
    // The positions are those of listVertices().
    void gather(const Draw& draw, const Strips& strips, std::span<const uint32_t> triangles, unsigned perTriangle,
                uint32_t* ids = nullptr);

    // The vertices to shade.
    std::vector<uint32_t>& numbers() { return numbers_; }
    // Which of them is at each position, as assemble() takes it.
    const std::vector<uint16_t>& slots() const { return slots_; }

private:
    void removeRepeats(uint32_t firstVertex, bool mayShadeMore);
    void listRange(uint32_t lowest, uint32_t count);
    void listDistinct();

    std::vector<uint32_t> indices_, numbers_;
    std::vector<uint16_t> slots_;
    // By the low bits of an index. An entry is checked before it is believed, so the table is never cleared.
    std::array<uint16_t, 4096> recent_ = {};
};

}  // namespace tessera::cpu
