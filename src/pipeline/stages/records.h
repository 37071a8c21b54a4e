// What the stages of a draw hand to each other: shaded vertices, and primitives that are ready for interpolation.
#pragma once

#include "shader/module.h"

namespace tessera::pipeline {

// Why a vertex lies outside.
namespace outcode {
constexpr uint32_t kSides = 0xf;  // left, right, bottom and top of the view volume
constexpr uint32_t kNear = 0x10, kFar = 0x20;
constexpr uint32_t kGuardBand = 0x40;  // or it has no finite window coordinates
constexpr unsigned kClipDistanceShift = 8, kCullDistanceShift = 16;

// Whether one plane has all three vertices outside.
constexpr bool haveCommonPlane(uint32_t a, uint32_t b, uint32_t c) { return (a & b & c & ~kGuardBand) != 0; }
}  // namespace outcode

// What primitive setup needs of a vertex. Pixels do not, so it is kept apart from the components.
struct VertexHeader {
    int32_t x, y;  // in sub-pixels; these four are meaningful inside the guard band
    float depth, inverseW;
    std::array<float, 4> position;
};

// Where a vertex keeps its components, which are packed in their order.
class VertexLayout {
public:
    VertexLayout() = default;
    explicit VertexLayout(const ComponentSet& components, const ComponentSet& screenLinear = {});

    const ComponentSet& components() const { return components_; }
    bool has(unsigned component) const { return components_[component]; }
    bool isScreenLinear(unsigned component) const { return screenLinear_[component]; }  // without perspective
    uint32_t offsetOf(unsigned component) const { return offsets_[component]; }
    uint32_t stride() const { return stride_; }  // a multiple of 16

private:
    ComponentSet components_, screenLinear_;
    std::array<uint16_t, varying::kCount> offsets_ = {};
    uint32_t stride_ = 0;
};

// Four linear functions of the distance in pixels from a primitive's reference pixel.
struct Planes {
    std::array<float, 4> perX, perY, origin;
};

// The planes of a PrimitiveRecord. The weights of the second and third vertex are divided by w. A point has one vertex
// three times, and so keeps its sprite coordinates in the weights.
using PlaneIndex = unsigned;
constexpr PlaneIndex kSecondWeight = 0, kThirdWeight = 1, kInverseW = 2, kDepth = 3;

namespace primitive_flag {
constexpr uint32_t kFrontFacing = 1;
constexpr uint32_t kFilledPolygon = 2;
constexpr uint32_t kPoint = 4;
constexpr uint32_t kRound = 8;
constexpr unsigned kViewShift = 4;  // four bits of viewport index
}  // namespace primitive_flag

constexpr unsigned kProvokingCorner = 3;

// Clipping mostly changes only the planes, so that attributes are not interpolated before a pixel needs them.
// In a draw with FragmentMode::smooth, more Planes follow: the coverage is the product of the four, each clamped to
// [0, 1], or for a round point the third less the length of the first two.
struct PrimitiveRecord {
    Planes planes;
    int32_t x, y;  // the reference pixel
    uint32_t flags, id;
    std::array<const std::byte*, 4> vertices;  // three corners, then the provoking vertex
};

}  // namespace tessera::pipeline
