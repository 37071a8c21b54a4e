// How a thread finds its vertex or primitive.
#pragma once

#include "devices/cuda/kernels/warp.h"

namespace tessera::cuda {

inline const Batch& findBatch(const Round& round, Span batches, uint32_t Batch::*first, uint32_t number) {
    return round.batches[lastAtOrBefore(round.batches, batches, first, number)];
}

// OpenGL lets indices begin at any byte.
inline uint32_t readIndex(const Indices& indices, uint32_t position) {
    if (position >= indices.available) return 0;
    const std::byte* at = indices.data + size_t{position} * indices.bytes;
    const auto address = reinterpret_cast<uintptr_t>(at);
    const auto* words = reinterpret_cast<const uint32_t*>(at - address % 4);
    const uint32_t shift = address % 4 * 8, bits = 8 * indices.bytes;
    const uint32_t index = words[0] >> shift | (shift + bits > 32 ? words[1] << (32 - shift) : 0);
    return index & ~0u >> (32 - bits);
}

// Splits a number within a batch into an instance and the rest.
inline std::pair<uint32_t, uint32_t> splitInstance(const Batch& batch, uint32_t number, uint32_t perInstance) {
    if (batch.instances == 1) return {0, number};
    return {number / perInstance, number % perInstance};
}

struct NumberedPrimitive : PrimitiveOf<uint32_t> {
    uint32_t id;
};

// The batch's primitive of this number, as the client drew it.
template <bool kWithAdjacency>
[[gnu::always_inline]] inline NumberedPrimitive drawnPrimitive(const Batch& batch, const DrawRecord& draw,
                                                               uint32_t number) {
    const PrimitiveRange range = batch.range;
    const auto [instance, rest] = splitInstance(batch, number, range.count);
    const bool firstProvokes = draw.raster->state.firstVertexProvokes;
    const Positions positions = locate(range.topology, range.length, range.first + rest, firstProvokes);
    NumberedPrimitive primitive = {
        {positions.corners, firstProvokes ? positions.first : positions.last, positions.edges, positions.begins},
        batch.firstId + primitiveId(range.topology, range.first + rest)};
    if (!kWithAdjacency) primitive.dropAdjacency(cornerCount(range.topology));

    // Position 0 comes last. The limit also holds if a client changes indices that a draw is using.
    const Indices indices = draw.indices;
    const uint32_t firstOfInstance = instance * batch.vertexCount;
    const auto slotAt = [&](uint32_t position) {
        const uint32_t key = batch.byIndex ? readIndex(indices, batch.start + position) : position;
        return firstOfInstance + std::min(key - batch.lowest, batch.vertexCount - 1);
    };
#pragma unroll
    for (unsigned i = 0; i < (kWithAdjacency ? kMostCorners : 3); ++i)
        primitive.corners[i] = slotAt(primitive.corners[i]);
    primitive.provoking = slotAt(primitive.provoking);
    return primitive;
}

// The primitive that has one of the round's slots. A geometry shader has a slot for each vertex that it may emit, which
// holds the primitive that this vertex completes, if any.
struct SlotContents {
    const Batch& batch;
    const DrawRecord& draw;
    NumberedPrimitive primitive = {};
    bool exists = true;

    [[gnu::always_inline]] SlotContents(const Round& round, uint32_t slot)
        : batch(findBatch(round, {0, round.batchCount}, &Batch::firstSlot, slot)), draw(round.draws[batch.draw]) {
        const uint32_t number = slot - batch.firstSlot;
        if (draw.maxOutputVertices == 0) {
            primitive = drawnPrimitive<false>(batch, draw, number);
            return;
        }
        const uint32_t length = reinterpret_cast<const uint32_t*>(round.vertices + batch.stripLengths)[number];
        exists = length >= corners();
        if (!exists) return;
        const bool firstProvokes = draw.raster->state.firstVertexProvokes;
        const Positions at = locate(draw.outputTopology, length, length - corners(), firstProvokes);
        const uint32_t first = number + 1 - length;
        const uint32_t input = splitInstance(batch, number / draw.maxOutputVertices, batch.range.count).second;
        primitive = {{{first + at.corners[0], first + at.corners[1], first + at.corners[2]},
                      first + (firstProvokes ? at.first : at.last),
                      at.edges,
                      at.begins},
                     batch.firstId + primitiveId(batch.range.topology, batch.range.first + input)};
    }

    uint32_t corners() const { return static_cast<uint32_t>(draw.kind) + 1; }
};

}  // namespace tessera::cuda
