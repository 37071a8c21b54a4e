// Clips, culls and sets up primitives, and hands the shapes that are left to a device. The members are defined in
// setup_points.h, setup_lines.h, setup_polygons.h and setup_clipped.h.
#pragma once

#include <bit>

#include "pipeline/geometry/assembly.h"
#include "pipeline/geometry/clipper.h"
#include "pipeline/geometry/triangle_rules.h"

namespace tessera::pipeline {

// Linear functions of the distance in pixels from a point.
struct Surface {
    Point from;
    PlaneValues perX, perY, values;
};

// The primitive that is being drawn.
struct SourcePrimitive {
    std::array<const std::byte*, 4> vertices;  // as PrimitiveRecord::vertices
    uint32_t id, flags;
};

// A Sink has
//   Slot                                      the type of a primitive's corners
//   Record                                    what the shapes with equal planes share
//   Record record(source, x, y, planes, smoothing)    the parts of a PrimitiveRecord
//   void emit(shape, record, layer)           whose bounds are inside the framebuffer, and not empty
//   Clipper& clipper()
//   std::byte* allocateVertices(bytes)        which last as long as the records; null if no pixel will read them
template <class Sink>
class Setup {
public:
    using Primitive = PrimitiveOf<typename Sink::Slot>;

    // `stippleCount` carries the line stipple from one primitive of a strip to the next.
    Setup(const SetupInputs& inputs, Sink& sink, uint32_t& stippleCount)
        : in_(inputs),
          sink_(sink),
          stippleCount_(stippleCount),
          winding_(in_.raster.state),
          plain_(!in_.smooth && isFilled(in_.raster.state)) {}

    void addPoint(const Primitive& primitive, uint32_t id);
    void addLine(const Primitive& primitive, uint32_t id);
    // A triangle that is clipped, steep, smooth or not filled is not plain. It needs addOutline.
    bool addIfPlain(const Primitive& primitive, uint32_t id);
    void addOutline(const Primitive& primitive, uint32_t id);

private:
    using Record = typename Sink::Record;

    const VertexHeader& header(uint32_t slot) const { return in_.vertices.headers[slot]; }
    void begin(const std::array<uint32_t, 4>& slots, uint32_t id, uint32_t flags) {
        source_ = {{in_.vertex(slots[0]), in_.vertex(slots[1]), in_.vertex(slots[2]), in_.vertex(slots[3])}, id, flags};
        if (in_.raster.layers == 1) return;
        layer_ = in_.component(slots[kProvokingCorner], varying::kLayer, 0u);
        layer_ = layer_ < in_.raster.layers ? layer_ : 0;
    }

    // For a vertex of a point or a line.
    uint32_t outcodeOf(uint32_t slot) const {
        return in_.vertices.outcodes[slot] & ~(in_.raster.state.clipsPixelsToViewport ? outcode::kSides : 0);
    }
    // The union of a triangle's outcodes, and whether one plane has it all outside.
    std::pair<uint32_t, bool> classify(const Primitive& triangle) const {
        const uint32_t* outcodes = in_.vertices.outcodes;
        const uint32_t a = outcodes[triangle.corners[0]], b = outcodes[triangle.corners[1]],
                       c = outcodes[triangle.corners[2]];
        return {a | b | c, outcode::haveCommonPlane(a, b, c)};
    }
    // Whether the first corner is so much further from the eye than the other that varyings would drift.
    static bool isSteep(const Corner& first, const Corner& other) {
        return other.values[kInverseW] > kMostDistanceRatio * first.values[kInverseW];
    }
    const std::byte* makeClippedVertices(const Outline& outline);
    template <size_t kCount>
    std::array<Corner, kCount> takeCorners(const Outline& outline, const std::byte* made,
                                           const std::array<unsigned, kCount>& numbers);

    uint32_t visibleEdges(const Primitive& primitive) const;
    bool isCulled(int64_t area) const {
        return area == 0 || (area < 0 ? winding_.cullsClockwise : winding_.cullsCounterclockwise);
    }
    uint32_t facing(int64_t area) const {
        return (area < 0) == winding_.frontIsClockwise ? primitive_flag::kFrontFacing : 0;
    }
    float depthOffset(const Surface& surface, float largestDepth) const;
    Bounds samplesWithin(Point low, Point high) const;
    void fillTriangle(const Corner& a, const Corner& b, const Corner& c, int64_t area, const Bounds& bounds);
    void fillSmoothTriangle(std::array<Corner, 3> corners, int64_t area, uint32_t edges);
    void fillConvex(std::span<const Point> counterclockwise, const Record& facts);

    void drawLine(const Corner& from, const Corner& to);
    void drawAliasedLine(const Corner& from, const Corner& to);
    void drawRectangularLine(const Corner& from, const Corner& to);
    template <class Draw>
    void forEachDash(int32_t length, const Draw& draw);

    void drawPoint(uint32_t slot, Corner center);

    // Records the source with these planes. `smoothing` is what PrimitiveRecord describes; none means whole coverage.
    Record record(const Surface& surface, const Surface* smoothing = nullptr);
    [[gnu::always_inline]] void emit(const std::array<Edge, 3>& edges, const Bounds& bounds, const Record& facts) {
        if (!bounds.empty()) sink_.emit({edges, bounds}, facts, layer_);
    }

    SetupInputs in_;
    Sink& sink_;
    uint32_t& stippleCount_;
    Winding winding_;
    bool plain_;

    SourcePrimitive source_ = {};
    uint32_t layer_ = 0;
};

// The pixels with a sample in the box, whose right and top sides are open.
template <class Sink>
Bounds Setup<Sink>::samplesWithin(Point low, Point high) const {
    const unsigned samples = in_.samples;
    return {firstPixelFrom(low.x, samples), firstPixelFrom(low.y, samples), lastPixelBefore(high.x, samples),
            lastPixelBefore(high.y, samples)};
}

template <class Sink>
[[gnu::always_inline]] inline auto Setup<Sink>::record(const Surface& surface, const Surface* smoothing) -> Record {
    const int32_t x = surface.from.x >> kSubpixelBits, y = surface.from.y >> kSubpixelBits;
    const auto planesOf = [&](const Surface& each) {
        const auto toX = static_cast<float>(x * kSubpixels + kHalfPixel - each.from.x);
        const auto toY = static_cast<float>(y * kSubpixels + kHalfPixel - each.from.y);
        return std::bit_cast<Planes>(
            std::array<PlaneValues, 3>{each.perX, each.perY, movedBy(each.values, each.perX, each.perY, toX, toY)});
    };
    source_.flags |= in_.raster.view << primitive_flag::kViewShift;
    return sink_.record(source_, x, y, planesOf(surface),
                        smoothing != nullptr ? planesOf(*smoothing) : Planes{{}, {}, {1, 1, 1, 1}});
}

}  // namespace tessera::pipeline
