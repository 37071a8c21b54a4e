#pragma once

#include <algorithm>
#include <cmath>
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
    Bounds operator|(const Bounds& other) const {
        if (empty() || other.empty()) return empty() ? other : *this;
        return {std::min(left, other.left), std::min(bottom, other.bottom), std::max(right, other.right),
                std::max(top, other.top)};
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

// Where a draw's pixels may lie.
struct RasterAreas {
    Bounds scissor;   // within the framebuffer
    Bounds viewport;  // the pixels whose centres it holds, within the scissor

    static RasterAreas of(const RasterState& state, const Framebuffer& framebuffer) {
        const auto firstAfter = [](float edge) {
            return static_cast<int32_t>(std::ceil(std::clamp<float>(edge, 0, kMaxImageSize) - 0.5f));
        };
        const Viewport& view = state.viewport;
        const Bounds scissor = boundsWithin(framebuffer, state.scissor);
        const Bounds viewport =
            scissor & Bounds{firstAfter(view.x), firstAfter(view.y), firstAfter(view.x + view.width) - 1,
                             firstAfter(view.y + view.height) - 1};
        return {state.clipsPixelsToViewport ? viewport : scissor, viewport};
    }

    // Wide points and lines may reach beyond the viewport.
    Bounds reach(bool isFilledPolygon) const { return isFilledPolygon ? viewport : scissor; }
};

}  // namespace tessera::pipeline
