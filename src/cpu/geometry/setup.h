// Clips, culls and sets up the primitives of one batch, and bins the shapes that are left.
#pragma once

#include <bit>

#include "cpu/geometry/assembly.h"
#include "cpu/geometry/bins.h"
#include "cpu/geometry/clipper.h"

namespace tessera::cpu {

// Linear functions of the distance in pixels from a point.
struct Surface {
    Point from;
    PlaneValues perX, perY, values;
};

class Setup {
public:
    // `stippleCount` carries the line stipple from one batch of a strip to the next.
    Setup(const Draw& draw, uint32_t drawIndex, const ShadedVertices& vertices, Chunk& chunk, uint32_t& stippleCount);

    // `ids` has a number for each primitive.
    void addPoints(std::span<const Primitive> primitives, const uint32_t* ids);
    void addLines(std::span<const Primitive> primitives, const uint32_t* ids);
    void addTriangles(std::span<const Primitive> primitives, const uint32_t* ids);

private:
    // The primitive that is being drawn.
    struct Source {
        std::array<const std::byte*, 4> vertices;  // as in PrimitiveRecord
        uint32_t id, flags;
    };

    const pipeline::VertexHeader& header(uint32_t slot) const { return vertices_.headers[slot]; }
    void begin(const std::array<uint16_t, 4>& slots, uint32_t id, uint32_t flags);

    void addOutline(const Primitive& primitive, uint32_t id, uint32_t outcodes);
    uint32_t visibleEdges(const Primitive& primitive) const;
    bool isCulled(int64_t area) const { return area == 0 || culls_[area < 0 ? 1 : 0]; }
    uint32_t facing(int64_t area) const {
        return (area < 0) == frontIsClockwise_ ? pipeline::primitive_flag::kFrontFacing : 0;
    }
    float depthOffset(const Surface& surface, float largestDepth) const;
    Bounds samplesWithin(Point low, Point high) const;
    void fillTriangle(const Corner& a, const Corner& b, const Corner& c, int64_t area, const Bounds& bounds);
    void fillSmoothTriangle(std::array<Corner, 3> corners, int64_t area, uint32_t edges);
    void fillConvex(std::span<const Point> counterclockwise, const PrimitiveFacts& facts);

    void drawLine(const Corner& from, const Corner& to);
    void drawAliasedLine(const Corner& from, const Corner& to);
    void drawRectangularLine(const Corner& from, const Corner& to);
    void forEachDash(int32_t length, FunctionRef<void(int32_t begin, int32_t end)> draw);

    void drawPoint(const std::byte* vertex, Corner center);

    // Records the source with these planes. `smoothing` is what PrimitiveRecord describes; none means whole coverage.
    PrimitiveFacts record(const Surface& surface, const Surface* smoothing = nullptr);
    [[gnu::always_inline]] void emit(const std::array<Edge, 3>& edges, const Bounds& bounds,
                                     const PrimitiveFacts& facts) {
        if (!bounds.empty()) chunk_.add({edges, bounds, facts}, layer_);
    }

    const Draw& draw_;
    const RasterSetup& raster_;
    const pipeline::VertexLayout& layout_;
    uint32_t drawIndex_;
    ShadedVertices vertices_;
    Chunk& chunk_;
    uint32_t& stippleCount_;
    bool perSample_, shades_, smooth_, frontIsClockwise_;
    std::array<bool, 2> culls_;  // counterclockwise, clockwise

    Source source_ = {};
    uint32_t layer_ = 0;
};

inline void Setup::begin(const std::array<uint16_t, 4>& slots, uint32_t id, uint32_t flags) {
    for (unsigned i = 0; i < 4; ++i) source_.vertices[i] = vertices_.data + size_t{slots[i]} * layout_.stride();
    source_.id = id;
    source_.flags = flags;
    if (raster_.layers > 1) {
        layer_ = componentOf(layout_, source_.vertices[pipeline::kProvokingCorner], pipeline::varying::kLayer, 0u);
        layer_ = layer_ < raster_.layers ? layer_ : 0;
    }
}

// The pixels with a sample in the box, whose right and top sides are open.
inline Bounds Setup::samplesWithin(Point low, Point high) const {
    const int32_t reach = perSample_ ? 3 * kSubpixels / 8 : 0;
    const auto first = [&](int32_t at) { return (at + kHalfPixel - 1 - reach) >> kSubpixelBits; };
    const auto last = [&](int32_t at) { return (at - kHalfPixel - 1 + reach) >> kSubpixelBits; };
    return {first(low.x), first(low.y), last(high.x), last(high.y)};
}

[[gnu::always_inline]] inline PrimitiveFacts Setup::record(const Surface& surface, const Surface* smoothing) {
    using pipeline::Planes;
    const int32_t x = surface.from.x >> kSubpixelBits, y = surface.from.y >> kSubpixelBits;
    const auto planesOf = [&](const Surface& each) {
        const float toX = static_cast<float>(x * kSubpixels + kHalfPixel - each.from.x) / kSubpixels;
        const float toY = static_cast<float>(y * kSubpixels + kHalfPixel - each.from.y) / kSubpixels;
        return std::array<PlaneValues, 3>{each.perX, each.perY, each.values + (each.perX * toX + each.perY * toY)};
    };
    const auto planes = planesOf(surface);
    PrimitiveFacts facts = {planes[0][pipeline::kDepth],
                            planes[1][pipeline::kDepth],
                            planes[2][pipeline::kDepth],
                            static_cast<int16_t>(x),
                            static_cast<int16_t>(y),
                            static_cast<uint16_t>(source_.flags),
                            0,
                            drawIndex_,
                            nullptr};
    if (!shades_) return facts;

    std::byte* memory = chunk_.arena().allocate(sizeof(pipeline::PrimitiveRecord) + (smooth_ ? sizeof(Planes) : 0));
    prefetchAfter(memory);
    facts.record = new (memory)
        pipeline::PrimitiveRecord{std::bit_cast<Planes>(planes), x, y, source_.flags, source_.id, source_.vertices};
    if (smooth_)
        new (memory + sizeof(pipeline::PrimitiveRecord))
            Planes(smoothing != nullptr ? std::bit_cast<Planes>(planesOf(*smoothing)) : Planes{{}, {}, {1, 1, 1, 1}});
    return facts;
}

}  // namespace tessera::cpu
