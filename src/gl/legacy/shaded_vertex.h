// Vertices that the device has shaded, back on the host: for the raster position, selection and feedback.
#pragma once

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
    Vector4 toWindow(const ShadedVertex& vertex) const;  // the last is the clip w

private:
    const pipeline::RasterState& raster_;
    bool hasDistances_ = false;
    unsigned clipVertex_ = pipeline::varying::kPosition;
};

// Runs a draw as far as the rasteriser, and keeps the first `components` of each vertex of its points, lines or
// triangles. Nothing is drawn or counted. They are valid until the context's next.
class ShadedPrimitives {
public:
    ShadedPrimitives(Context& context, pipeline::Queue& queue, pipeline::DrawState state,
                     const pipeline::DrawCall& call, unsigned components);

    pipeline::Topology topology() const { return topology_; }  // of the last stage
    unsigned verticesPerPrimitive() const;
    size_t size() const { return size_; }
    ShadedVertex operator[](size_t index) const;
    // The first vertex of the next triangle from `first` on that is not wholly beyond one side of the view, or size().
    size_t skipTrianglesOutside(size_t first) const;

private:
    pipeline::Topology topology_;
    size_t stride_, size_ = 0;
    bool clampsColors_;
    std::shared_ptr<pipeline::Buffer> buffer_;
    const std::byte* vertices_ = nullptr;
};

}  // namespace tessera::gl
