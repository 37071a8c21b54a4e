// The part of Setup that gives clipped corners vertices of their own.
//
// A pixel's varying is the first vertex's value plus weighted differences to the other two, in floats. That is cheap,
// and lets clipping change only the weights. But where the first vertex lies far beyond what is seen, as on a ground
// plane that reaches the horizon, the sum cancels and few of its bits are left. Such a primitive gets a new vertex for
// each corner of its outline, worked out in doubles, and each part of it starts from the corner nearest to the eye.
#pragma once

#include "pipeline/geometry/setup.h"

namespace tessera::pipeline {

// Null if the source's own vertices will do, or if there is no room for new ones.
template <class Sink>
const std::byte* Setup<Sink>::makeClippedVertices(const Outline& outline) {
    if (!outline.losesPrecision) return nullptr;
    const VertexLayout& layout = in_.layout;
    std::byte* const made = sink_.allocateVertices(outline.count * layout.stride());
    if (made == nullptr) return nullptr;

    const auto original = [&](unsigned vertex, unsigned component) -> double {
        return componentOf(layout, source_.vertices[vertex], component, 0.0f);
    };
    for (unsigned component = 0; component < varying::kCount; ++component) {
        if (!layout.has(component)) continue;
        const double first = original(0, component);
        for (unsigned corner = 0; corner < outline.count; ++corner) {
            const Outline::Weights& weights = outline.weights[corner];
            double value = first;
            for (unsigned vertex = 1; vertex < 3; ++vertex) {
                const double perspective =
                    layout.isScreenLinear(component) ? original(vertex, varying::kPosition + 3) / weights.w : 1;
                value += weights.ofVertex[vertex - 1] * perspective * (original(vertex, component) - first);
            }
            const auto rounded = static_cast<float>(value);
            __builtin_memcpy(__builtin_assume_aligned(made + corner * layout.stride() + layout.offsetOf(component), 4),
                             &rounded, sizeof rounded);
        }
    }
    return made;
}

// Those corners of the outline. If vertices were `made` for it, they become the source's, the nearest first.
template <class Sink>
template <size_t kCount>
std::array<Corner, kCount> Setup<Sink>::takeCorners(const Outline& outline, const std::byte* made,
                                                    const std::array<unsigned, kCount>& numbers) {
    std::array<Corner, kCount> corners;
    unsigned nearest = 0;
    for (unsigned i = 0; i < kCount; ++i) {
        corners[i] = outline.corners[numbers[i]];
        if (corners[i].values[kInverseW] > corners[nearest].values[kInverseW]) nearest = i;
    }
    if (made == nullptr) return corners;
    for (unsigned vertex = 0; vertex < 3; ++vertex) {
        const unsigned i = (nearest + vertex) % kCount;
        source_.vertices[vertex] = made + numbers[i] * in_.layout.stride();
        if (vertex < kCount) corners[i].becomeVertex(vertex);
    }
    return corners;
}

}  // namespace tessera::pipeline
