// Reads shaded vertices back through the device's capture, so that the vertex rules exist only as IR.
#include "gl/legacy/shaded_vertex.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "gl/draw/draw.h"
#include "gl/fixed/matrix.h"
#include "gl/legacy/legacy_state.h"

namespace tessera::gl {
namespace {

using pipeline::Topology;
namespace varying = pipeline::varying;

constexpr auto kAllComponents = [] {
    std::array<pipeline::CapturedComponent, varying::kGeneric> components;
    for (uint16_t i = 0; i < uint16_t{varying::kGeneric}; ++i) components[i] = {.component = i, .offset = 4u * i};
    return components;
}();

// At most how many vertices come out of a draw that has no stage after the vertex shader.
uint64_t mostVertices(const pipeline::DrawCall& call) {
    const bool isList =
        call.topology == Topology::Points || call.topology == Topology::Lines || call.topology == Topology::Triangles;
    return uint64_t{call.count} * call.instances * (isList ? 1 : 3);
}

// The bound on what tessellation or a geometry shader makes is far too high to allocate, so a first run counts.
uint64_t countPrimitives(Context& context, pipeline::Queue& queue, pipeline::DrawState state,
                         const pipeline::DrawCall& call) {
    const auto generated = context.device.createCounter();
    state.queries.primitivesGenerated = generated.get();
    queue.draw(state, {}, call);
    return queue.read(*generated);
}

// Memory that is used again is in the cache, and needs no new pages.
std::shared_ptr<pipeline::Buffer> bufferOfAtLeast(Context& context, size_t bytes) {
    constexpr size_t kLargestKept = 1 << 20;
    if (bytes > kLargestKept) return context.device.createBuffer(bytes);
    std::shared_ptr<pipeline::Buffer>& kept = context.legacy->shadedVertices;
    if (!kept || kept->size() < bytes) kept = context.device.createBuffer(std::bit_ceil(bytes));
    return kept;
}

}  // namespace

ShadedVertex ShadedVertex::initial() {
    ShadedVertex vertex = {};
    vertex.setVector(varying::kColor, {1, 1, 1, 1});
    vertex.setVector(varying::kColor + 4, {0, 0, 0, 1});
    for (unsigned first = varying::kTextureCoordinate; first < varying::kGeneric; first += 4) vertex[first + 3] = 1;
    return vertex;
}

void ShadedVertex::setVector(unsigned first, const Vector4& value) {
    std::copy(value.begin(), value.end(), begin() + first);
}

void ShadedVertex::clampColors() {
    for (unsigned i = varying::kColor; i < varying::kFog; ++i) at(i) = saturate(at(i));
}

ClipVolume::ClipVolume(const pipeline::DrawState& state) : raster_(state.raster) {
    const pipeline::ComponentSet& outputs = lastVertexStage(state)->usage().outputs;
    for (unsigned i = 0; i < pipeline::kMaxClipDistances; ++i) hasDistances_ |= outputs[varying::kClipDistance + i];
    if (outputs[varying::kClipVertex]) clipVertex_ = varying::kClipVertex;
}

float ClipVolume::distance(const ShadedVertex& vertex, unsigned plane) const {
    constexpr unsigned kNear = 4, kFirstUserPlane = 6;
    if (plane >= kFirstUserPlane) {
        const unsigned index = plane - kFirstUserPlane;
        if ((raster_.clipMask >> index & 1) == 0) return 0;
        return hasDistances_ ? vertex[varying::kClipDistance + index]
                             : dot(raster_.clipPlanes[index], vertex.vector(clipVertex_));
    }
    if (plane >= kNear && raster_.depthClamp) return 0;
    const float coordinate = vertex[plane / 2], w = vertex[3];
    if (plane == kNear && raster_.depthZeroToOne) return coordinate;
    return plane % 2 == 0 ? w + coordinate : w - coordinate;
}

bool ClipVolume::contains(const ShadedVertex& vertex) const {
    for (unsigned plane = 0; plane < kPlanes; ++plane)
        if (!(distance(vertex, plane) >= 0)) return false;
    return true;
}

Vector4 ClipVolume::toWindow(const ShadedVertex& vertex) const {
    const pipeline::Viewport& viewport = raster_.viewport;
    const double w = vertex[3] != 0 ? vertex[3] : 1;
    const double x = vertex[0] / w, y = vertex[1] / (raster_.flipY ? -w : w), z = vertex[2] / w;
    const double depth = saturate(raster_.depthZeroToOne ? z : (z + 1) / 2);
    return {static_cast<float>(viewport.x + (x + 1) / 2 * viewport.width),
            static_cast<float>(viewport.y + (y + 1) / 2 * viewport.height),
            static_cast<float>(viewport.near + depth * (viewport.far - viewport.near)), vertex[3]};
}

ShadedPrimitives::ShadedPrimitives(Context& context, pipeline::Queue& queue, pipeline::DrawState state,
                                   const pipeline::DrawCall& call, unsigned components)
    : topology_(rasterizedTopology(state, call.topology)),
      stride_(sizeof(float) * components),
      clampsColors_(state.raster.clampVertexColor) {
    state.framebuffer = {.width = 1, .height = 1};  // so that the draw neither waits for targets nor goes through tiles
    state.shaders[indexOf(pipeline::Stage::Fragment)] = nullptr;
    state.raster.discard = true;
    state.queries = {};
    state.capture = {};
    state.furtherStreams = {};

    constexpr uint64_t kMaxBytes = uint64_t{1} << 31;
    const uint64_t vertices = lastVertexStage(state) == state.shaders[indexOf(pipeline::Stage::Vertex)]
                                  ? mostVertices(call)
                                  : countPrimitives(context, queue, state, call) * verticesPerPrimitive();
    require(vertices < kMaxBytes / stride_, GL_OUT_OF_MEMORY, "{} vertices are too many to read back", vertices);
    if (vertices == 0) return;
    buffer_ = bufferOfAtLeast(context, vertices * stride_);
    const auto written = context.device.createCounter();
    state.capture = {.components = std::span(kAllComponents).first(components),
                     .buffers = {{{buffer_.get(), 0, vertices * stride_}}},
                     .strides = {static_cast<uint32_t>(stride_)},
                     .vertices = written.get()};
    size_ = queue.captureNow(state, call);
    if (size_ != 0) vertices_ = queue.access(*buffer_, 0, size_ * stride_, pipeline::Access::Read);
}

unsigned ShadedPrimitives::verticesPerPrimitive() const {
    switch (topology_) {
    case Topology::Points: return 1;
    case Topology::Lines:
    case Topology::LineLoop:
    case Topology::LineStrip:
    case Topology::LinesAdjacency:
    case Topology::LineStripAdjacency: return 2;
    default: return 3;
    }
}

ShadedVertex ShadedPrimitives::operator[](size_t index) const {
    ShadedVertex vertex = {};
    std::memcpy(vertex.data(), vertices_ + index * stride_, stride_);
    if (clampsColors_) vertex.clampColors();
    return vertex;
}

// The distances are those of ClipVolume, for the four sides at once.
size_t ShadedPrimitives::skipTrianglesOutside(size_t first) const {
    using Floats = float __attribute__((vector_size(16)));
    const auto insideOf = [&](size_t index) {
        Floats position;
        std::memcpy(&position, vertices_ + index * stride_, sizeof position);
        const Floats w = __builtin_shufflevector(position, position, 3, 3, 3, 3);
        return w + __builtin_shufflevector(position, -position, 0, 1, 4, 5) >= 0;
    };
    for (; first + 3 <= size_; first += 3) {
        const auto sides =
            std::bit_cast<std::array<uint64_t, 2>>(insideOf(first) | insideOf(first + 1) | insideOf(first + 2));
        if ((sides[0] & sides[1]) == ~uint64_t{0}) return first;
    }
    return size_;
}

}  // namespace tessera::gl
