// Collects vertices, and turns them into as few draws as their topologies allow.
#include "gl/legacy/vertex_batch.h"

#include <algorithm>

namespace tessera::gl {
namespace {

using pipeline::Topology;

constexpr uint32_t kRestartIndex = ~0u;

// Zero if its primitives share vertices.
uint32_t verticesPerPrimitive(Topology topology) {
    switch (topology) {
    case Topology::Points: return 1;
    case Topology::Lines: return 2;
    case Topology::Triangles: return 3;
    case Topology::Quads:
    case Topology::LinesAdjacency: return 4;
    case Topology::TrianglesAdjacency: return 6;
    default: return 0;
    }
}

}  // namespace

void VertexBatch::addColumn(unsigned slot, const Bits4& value) {
    const size_t width = layout_.width;
    rows_.makeRoom(count_ * (width + 1));
    for (size_t row = count_; row-- > 0;) {
        for (size_t column = width; column-- > 0;) rows_[row * (width + 1) + column] = rows_[row * width + column];
        rows_[row * (width + 1) + width] = value;
    }
    layout_.slots |= uint64_t{1} << slot;
    layout_.columns[slot] = static_cast<uint8_t>(layout_.width++);
    store(slot, value);
}

void VertexBatch::end() {
    const uint32_t size = verticesPerPrimitive(open_.topology);
    if (size != 0) count_ -= (count_ - open_.first) % size;
    open_.count = count_ - open_.first;
    if (count_ == 0) clear();
    if (open_.count == 0) return;
    if (size != 0 && !runs_.empty() && runs_.back().topology == open_.topology)
        runs_.back().count += open_.count;
    else
        runs_.push_back(open_);
}

std::vector<Bits4> VertexBatch::takeOpenRows() {
    const std::span<const Bits4> open = rows().subspan(size_t{open_.first} * layout_.width);
    std::vector<Bits4> taken(open.begin(), open.end());
    count_ = open_.first;
    if (count_ == 0) clear();
    return taken;
}

void VertexBatch::clear() {
    layout_ = {};
    count_ = 0;
    runs_.clear();
}

void VertexBatch::planDraws(DrawPlan& plan, std::span<const uint32_t> renumbered) const {
    plan.calls.clear();
    plan.indices.clear();
    if (!renumbered.empty()) plan.indices.reserve(count_ + runs_.size());
    for (auto first = runs_.begin(), last = first; first != runs_.end(); first = last) {
        last = std::find_if(first, runs_.end(), [&](const Run& run) { return run.topology != first->topology; });
        if (last == first + 1 && renumbered.empty()) {
            plan.calls.push_back({.topology = first->topology, .first = first->first, .count = first->count});
            continue;
        }
        const size_t start = plan.indices.size();
        for (auto run = first; run != last; ++run) {
            if (run != first) plan.indices.push_back(kRestartIndex);
            for (uint32_t vertex = run->first; vertex < run->first + run->count; ++vertex)
                plan.indices.push_back(renumbered.empty() ? vertex : renumbered[vertex]);
        }
        plan.calls.push_back({.topology = first->topology,
                              .count = static_cast<uint32_t>(plan.indices.size() - start),
                              .indexOffset = start * sizeof(uint32_t),
                              .indexBytes = sizeof(uint32_t),
                              .restarts = last != first + 1,
                              .restartIndex = kRestartIndex});
    }
}

}  // namespace tessera::gl
