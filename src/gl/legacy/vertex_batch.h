// Collects the vertices of many glBegin and glEnd pairs, for immediate mode and display lists alike.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "gl/fixed/modes.h"
#include "gl/vertex/vertex_array.h"
#include "pipeline/state.h"
#include "support/growing_array.h"

namespace tessera::gl {

// A batch numbers material values after the current values.
constexpr unsigned kBatchMaterialSlot = kCurrentValues, kBatchSlots = kBatchMaterialSlot + kMaterialValues;

// A vertex is a row, with a column of four words for each slot that varies. The position is the first.
struct BatchLayout {
    uint64_t slots = 1;
    uint64_t withFourth = 0;  // slots whose last component is not always one
    unsigned width = 1;
    std::array<uint8_t, kBatchSlots> columns = {};
};

// The draws of a batch. Indexed ones count `indexOffset` from the start of `indices`.
struct DrawPlan {
    std::vector<pipeline::DrawCall> calls;
    std::vector<uint32_t> indices;
};

class VertexBatch {
public:
    bool empty() const { return count_ == 0; }
    uint32_t count() const { return count_; }
    const BatchLayout& layout() const { return layout_; }
    std::span<const Bits4> rows() const { return {rows_.data(), size_t{count_} * layout_.width}; }
    std::span<const Bits4> row(size_t vertex) const { return {rows_.data() + vertex * layout_.width, layout_.width}; }
    pipeline::Topology topology() const { return open_.topology; }  // of the latest begin()

    // A slot gets a column only when its value changes between vertices. All those so far have `previous`.
    void set(unsigned slot, const Bits4& value, const Bits4& previous) {
        if ((layout_.slots >> slot & 1) == 0) {
            if (count_ == 0 || value == previous) return;
            addColumn(slot, previous);
        }
        store(slot, value);
    }

    void addVertex(const Bits4& position) {
        store(0, position);
        const size_t start = size_t{count_} * layout_.width;
        rows_.makeRoom(start + layout_.width);
        for (unsigned column = 0; column < layout_.width; ++column) rows_[start + column] = next_[column];
        ++count_;
    }

    void begin(pipeline::Topology topology) { open_ = {topology, count_}; }
    void end();
    // In place of end(): removes the vertices since begin().
    std::vector<Bits4> takeOpenRows();

    void clear();

    // One draw for each series of equal topologies. With `renumbered`, vertex i is found in row renumbered[i].
    void planDraws(DrawPlan& plan, std::span<const uint32_t> renumbered = {}) const;

private:
    struct Run {
        pipeline::Topology topology = pipeline::Topology::Points;
        uint32_t first = 0, count = 0;
    };

    void store(unsigned slot, const Bits4& value) {
        next_[layout_.columns[slot]] = value;
        layout_.withFourth |= uint64_t{value[3] != std::bit_cast<uint32_t>(1.0f)} << slot;
    }
    void addColumn(unsigned slot, const Bits4& value);

    BatchLayout layout_;
    uint32_t count_ = 0;
    std::array<Bits4, kBatchSlots> next_ = {};
    GrowingArray<Bits4> rows_;
    std::vector<Run> runs_;
    Run open_;
};

}  // namespace tessera::gl
