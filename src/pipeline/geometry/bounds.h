#pragma once

#include <algorithm>
#include <cstdint>

#include "pipeline/state.h"

namespace tessera::pipeline {

// Pixels, with the limits included.
struct Bounds {
    int32_t left, bottom, right, top;

    bool empty() const { return left > right || bottom > top; }
    size_t area() const { return empty() ? 0 : size_t{1} * (right - left + 1) * (top - bottom + 1); }
    bool operator==(const Bounds&) const = default;
    Bounds operator&(const Bounds& other) const {
        return {std::max(left, other.left), std::max(bottom, other.bottom), std::min(right, other.right),
                std::min(top, other.top)};
    }
};

// The part of the rectangle that lies in the framebuffer.
inline Bounds boundsWithin(const Framebuffer& framebuffer, const Rect& rect) {
    const auto last = [](int32_t first, int32_t count, uint32_t limit) {
        return static_cast<int32_t>(std::clamp<int64_t>(int64_t{first} + count, 0, limit) - 1);
    };
    return {std::max(rect.x, 0), std::max(rect.y, 0), last(rect.x, rect.width, framebuffer.width),
            last(rect.y, rect.height, framebuffer.height)};
}

}  // namespace tessera::pipeline
