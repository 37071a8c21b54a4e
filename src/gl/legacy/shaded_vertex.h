// Vertices that the device has shaded, back on the host: for the raster position, selection and feedback.
#pragma once

#include <cstring>

#include "gl/context.h"
#include "gl/value.h"

namespace tessera::gl {

// The built-in outputs, numbered as pipeline::varying has them.
struct ShadedVertex : std::array<float, pipeline::varying::kGeneric> {
    static ShadedVertex initial();  // the raster position's first attributes

    Vector4 vector(unsigned first) const { return {at(first), at(first + 1), at(first + 2), at(first + 3)}; }
    void setVector(unsigned first, const Vector4& value);
    void clampColors();
};

// The view volume's planes and the user's, as a draw state enables them.
class ClipVolume {
public:
    static constexpr unsigned kPlanes = 6 + pipeline::kMaxClipDistances;

    explicit ClipVolume(const pipeline::DrawState& state);

    // Negative outside the plane; zero for one that is not enabled.
    float distance(const ShadedVertex& vertex, unsigned plane) const;
    bool contains(const ShadedVertex& vertex) const;
    // A bit for each of the four sides that the position is not inside of.
    static unsigned sidesOutside(const Vector4& position) {
        const auto [x, y, z, w] = position;
        return unsigned{!(w + x >= 0)} | unsigned{!(w - x >= 0)} << 1 | unsigned{!(w + y >= 0)} << 2 |
               unsigned{!(w - y >= 0)} << 3;
    }
    Vector4 toWindow(const ShadedVertex& vertex) const;  // the last is the clip w

private:
    const pipeline::RasterState& raster_;
    bool hasDistances_ = false;
    unsigned clipVertex_ = pipeline::varying::kPosition;
};

// Runs a draw as far as the rasteriser, and keeps the first `components` of each vertex of its points, lines or
// triangles. Nothing is drawn or counted.
class ShadedPrimitives {
public:
    ShadedPrimitives(pipeline::Device& device, pipeline::Queue& queue, pipeline::DrawState state,
                     const pipeline::DrawCall& call, unsigned components);

    pipeline::Topology topology() const { return topology_; }  // of the last stage
    unsigned verticesPerPrimitive() const;
    size_t size() const { return size_; }
    ShadedVertex operator[](size_t index) const;
    Vector4 position(size_t index) const {
        Vector4 position;
        std::memcpy(position.data(), vertices_ + index * stride_, sizeof position);
        return position;
    }

private:
    pipeline::Topology topology_;
    size_t stride_, size_ = 0;
    bool clampsColors_;
    std::shared_ptr<pipeline::Buffer> buffer_;
    const std::byte* vertices_ = nullptr;
};

}  // namespace tessera::gl
